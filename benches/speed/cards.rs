//! Writing and reading cards, beside one plain statement for each call.

use std::time::Duration;

use excerpta_harness::{Client, Reply};
use serde_json::{Value, json};
use sqlx::AssertSqlSafe;
use sqlx::types::Uuid;

use crate::contender::timed;
use crate::postgres::Postgres;
use crate::table::Table;
use crate::{Options, start_server};

/// Small calls take this many turns in each round.
pub const SMALL_CALLS: usize = 30;

/// The same columns and indexes as the service's.
const SCHEMA: &str = "
    set work_mem = '64MB';
    set jit = off;
    create table plain_cards (like cards including all);
    create table plain_tags (like card_tags including all);
    create table plain_citations (like citations including all)";

const INSERT_CARDS: &str = r#"
    insert into plain_cards (
        workspace_id, deck_id, created_at, updated_at, version, difficulty, cites,
        id, position, type, prompt, data, "references", tags
    )
    select $1, $2, 0, 0, 1, 'standard', array_remove(array[cited], null),
        id, position, type::card_type, prompt, data, refs, tags::text[]
    from unnest($3, $4, $5, $6, $7, $8, $9, $10) as sent (id, position, type, prompt, data, refs, tags, cited)"#;

/// Also writes the rows by which the service finds cards from a tag or an excerpt.
fn insert_all_rows() -> String {
    format!(
        "with cards as ({INSERT_CARDS} returning id, tags, cites),
             tagged as (insert into plain_tags (workspace_id, card_id, tag) select $1, id, unnest(tags) from cards)
         insert into plain_citations select $1, unnest(cites), id, 'card' from cards"
    )
}

/// Times a call that must succeed. The body is encoded first.
pub fn call(caller: &Client, method: &str, path: &str, body: &Value) -> (Duration, Reply) {
    let (call, bytes) = (caller.call(method, path), body.to_string());
    let (time, reply) = timed(|| if body.is_null() { call.send() } else { call.bytes(&bytes) });
    assert!(reply.status < 300, "{}", reply.text());
    (time, reply)
}

/// Times a call for a list that must have this many items.
pub fn list(caller: &Client, path: &str, count: usize) -> Duration {
    let (time, reply) = call(caller, "GET", path, &Value::Null);
    assert_eq!(reply.ok()["items"].as_array().unwrap().len(), count, "{path}");
    time
}

struct Plain {
    postgres: Postgres,
    workspace: Uuid,
    rows: i64,
}

impl Plain {
    fn insert(&mut self, statement: &str, cards: &[Value]) -> Duration {
        let deck: Uuid = cards[0]["deckId"].as_str().unwrap().parse().unwrap();
        let column = |text: fn(&Value) -> String| cards.iter().map(text).collect::<Vec<_>>();
        let cited = |card: &Value| {
            card["references"][0]["contentRef"].as_str().map(|cited| cited.parse::<Uuid>().unwrap())
        };
        let positions: Vec<i64> = (self.rows..).take(cards.len()).collect();
        self.rows += i64::try_from(cards.len()).unwrap();
        let query = (sqlx::query(AssertSqlSafe(statement)).bind(self.workspace).bind(deck))
            .bind(cards.iter().map(|_| Uuid::now_v7()).collect::<Vec<_>>())
            .bind(positions)
            .bind(column(|card| card["type"].as_str().unwrap().into()))
            .bind(column(|card| card["prompt"].to_string()))
            .bind(column(|card| card["data"].to_string()))
            .bind(column(|card| card.get("references").map_or("[]".into(), Value::to_string)))
            .bind(column(|card| card["tags"].to_string().replace('[', "{").replace(']', "}")))
            .bind(cards.iter().map(cited).collect::<Vec<_>>());
        self.postgres.time(query).0
    }

    fn select(&self, statement: &'static str, count: usize) -> Duration {
        let (time, rows) = self.postgres.time(sqlx::query(statement).bind(self.workspace));
        assert_eq!(rows.len(), count);
        time
    }
}

pub fn run(options: &Options) {
    let (server, mut corpus, mut table) = (start_server(), options.corpus(), Table::default());
    let owner = server.sign_up();
    let plugin = owner.provider_with("bench.cards", &["flashcards:read", "flashcards:write"]);
    let postgres = Postgres::connect(&server.database_url(), SCHEMA);
    let mut plain = Plain { postgres, workspace: owner.workspace_id.parse().unwrap(), rows: 0 };
    plugin.replace("book", corpus.items("book", options.size)).ok();
    let excerpts = plugin.pages("/v1/sources/book/items", 20_000).concat();

    for _ in 0..options.rounds {
        let deck = plugin.deck("Deck");
        let mut batch = |row, statement: &str, cards: &[Value]| {
            table.time(row, |side| {
                if side == 1 {
                    return plain.insert(statement, cards);
                }
                let (time, reply) = call(&plugin, "POST", "/v1/cards/batch", &json!({"cards": cards}));
                assert_eq!(reply.ok()["ids"].as_array().unwrap().len(), cards.len());
                server.wait_for_indexer("true");
                time
            });
        };
        batch("batch", INSERT_CARDS, &corpus.cards(&deck, options.size));
        let mut citing = corpus.cards(&deck, options.size);
        for (card, excerpt) in citing.iter_mut().zip(&excerpts) {
            card["references"] =
                json!([{"refType": "content", "contentRef": excerpt["ref"], "title": "Book"}]);
        }
        batch("batch, each citing an excerpt", INSERT_CARDS, &citing);
        batch("the same, beside all its rows", &insert_all_rows(), &citing);
        batch("batch of 100", INSERT_CARDS, &corpus.cards(&deck, 100));

        for card in corpus.cards(&deck, SMALL_CALLS) {
            let mut path = String::new();
            table.time("create one", |side| {
                if side == 1 {
                    return plain.insert(INSERT_CARDS, std::slice::from_ref(&card));
                }
                let (time, reply) = call(&plugin, "POST", "/v1/cards", &card);
                path = format!("/v1/cards/{}", reply.field("id"));
                time
            });
            table.time("read one", |side| match side {
                0 => call(&plugin, "GET", &path, &Value::Null).0,
                _ => plain.select("select * from plain_cards where workspace_id = $1 order by id limit 1", 1),
            });
            table.time("page of 100", |side| match side {
                0 => list(&plugin, "/v1/cards", 100),
                _ => plain
                    .select("select * from plain_cards where workspace_id = $1 order by id limit 100", 100),
            });
        }
    }
    table.print(["Excerpta", "Postgres alone"]);
    println!("peak memory: {} MB", server.peak_megabytes().unwrap_or_default());
}

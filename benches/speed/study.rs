//! Whether studying slows down as cards and reviews pile up.

use excerpta_harness::{Corpus, Server, User};
use serde_json::{Value, json};
use sqlx::Row;

use crate::cards::{SMALL_CALLS, call, list};
use crate::postgres::Postgres;
use crate::table::Table;
use crate::{Options, start_server};

const FEW_CARDS: usize = 200;
const DECKS: usize = 10;
const BATCH: usize = 20_000;

/// Gives five of every six cards six reviews, which leaves the new cards as scattered as they can be. Three
/// quarters of the others are overdue, but none in the first deck. A million requests would take too long.
const STUDY: &str = "
    insert into schedules (workspace_id, card_id, user_id, deck_id, suspended, memory, queued_for)
    select workspace_id, id, (select id from users), deck_id, false,
        ('review', 6, 0, epoch_ms(now() - interval '90 days'), due, 30, 5)::memory, due
    from (
        select *, epoch_ms(now() + (0.1 + random()) * interval '60 days' * case
            when n % 4 = 0 or deck_id = (select id from decks order by id limit 1) then 1 else -1
        end) as due
        from (select workspace_id, id, deck_id, row_number() over (order by id) as n from cards) as numbered
        where n % 6 <> 0
    ) as studied;

    insert into reviews (workspace_id, card_id, user_id, id, deck_id, number, rating, memory)
    select workspace_id, card_id, user_id, lpad(to_hex(row_number() over ()), 32, '0')::uuid, deck_id, number,
        'good', memory
    from schedules, generate_series(1, 6) as number;

    insert into deck_progress (workspace_id, deck_id, user_id, started_count, suspended_count, review_count)
    select workspace_id, deck_id, user_id, count(*), 0, 6 * count(*) from schedules group by 1, 2, 3;

    insert into due_days (workspace_id, deck_id, user_id, day, count)
    select workspace_id, deck_id, user_id, day_of(queued_for), count(*) from schedules group by 1, 2, 3, 4;

    insert into new_runs (workspace_id, deck_id, user_id, first, last)
    select workspace_id, deck_id, (select id from users), position, position from cards
    where not exists (select from schedules where card_id = id)
    union all
    select workspace_id, id, (select id from users), next_position, null from decks";

struct Student {
    server: Server,
    user: User,
    decks: Vec<String>,
    cards: Vec<String>,
}

impl Student {
    fn with(count: usize, corpus: &mut Corpus) -> Self {
        let server = start_server();
        let user = server.sign_up();
        let (decks, cards) = fill(&server, &user, count, corpus);
        Self { server, user, decks, cards }
    }
}

/// For the site's only user. Gives the ids of the decks and of the cards.
pub fn fill(server: &Server, user: &User, count: usize, corpus: &mut Corpus) -> (Vec<String>, Vec<String>) {
    let decks: Vec<String> = (0..DECKS).map(|number| user.deck(&format!("Deck {number}"))).collect();
    let mut cards = Vec::new();
    for deck in &decks {
        let mut written = corpus.cards(deck, count / DECKS);
        // As rare in any workspace, and all over it.
        written[0]["tags"] = json!(["rare"]);
        cards.extend(written.chunks(BATCH).flat_map(|batch| user.cards(batch.to_vec())));
    }
    server.sql(STUDY);
    server.wait_for_indexer("true");
    (decks, cards)
}

pub fn run(options: &Options) {
    let mut corpus = options.corpus();
    let students = [options.cards, FEW_CARDS].map(|count| Student::with(count, &mut corpus));
    let [many, _] = &students;
    let reviews: i64 = many.server.sql("select count(*) from reviews")[0].get(0);
    let due: u64 =
        many.user.list("/v1/decks").iter().map(|deck| deck["counts"]["due"].as_u64().unwrap()).sum();
    println!("{} cards in {DECKS} decks, {reviews} reviews, {due} cards due", many.cards.len());

    let (postgres, mut counts) =
        (Postgres::connect(&many.server.database_url(), "set jit = off"), Table::default());
    let workspace: sqlx::types::Uuid = many.user.workspace_id.parse().unwrap();
    for _ in 0..options.rounds * 3 {
        let group_by = "select deck_id, count(*) from cards where workspace_id = $1 group by deck_id";
        counts.time("deck list, with counts", |side| match side {
            0 => list(&many.user, "/v1/decks", DECKS),
            _ => postgres.time(sqlx::query(group_by).bind(workspace)).0,
        });
    }

    let mut table = Table::default();
    for _ in 0..options.rounds * SMALL_CALLS {
        let mut read = |row, path: &dyn Fn(&Student) -> String, count| {
            table.time(row, |side| list(&students[side].user, &path(&students[side]), count));
        };
        let last_deck = |student: &Student| student.decks[DECKS - 1].clone();
        read("due queue, 100", &|_| "/v1/reviews/due".into(), 100);
        read("due queue of a deck, 5", &|it| format!("/v1/reviews/due?limit=5&deckId={}", last_deck(it)), 5);
        read("new cards of a deck, 3", &|it| format!("/v1/reviews/due?limit=3&deckId={}", it.decks[0]), 3);
        read("page of cards, 100", &|_| "/v1/cards".into(), 100);
        read("cards of a deck, 10", &|it| format!("/v1/cards?limit=10&deckId={}", last_deck(it)), 10);
        read("cards of a rare tag, 10", &|_| "/v1/cards?tag=rare".into(), 10);
        read("cards of a type, 10", &|_| "/v1/cards?limit=10&type=boolean".into(), 10);
        read("review log, 100", &|_| "/v1/reviews?limit=100".into(), 100);

        // Every sixth card is new. Each review is undone, so that the queues stay as they are.
        let sixth = rand::random_range(0..options.cards / 6);
        for (row, offset) in [("review", 0), ("first review", 5)] {
            let card =
                |side: usize| &students[side].cards[sixth % (students[side].cards.len() / 6) * 6 + offset];
            let post = |side: usize, path: &str, body| call(&students[side].user, "POST", path, &body).0;
            table.time(row, |side| {
                post(side, &format!("/v1/cards/{}/reviews", card(side)), json!({"rating": "good"}))
            });
            table.time("undo", |side| post(side, "/v1/reviews/last/undo", Value::Null));
        }
    }
    table.print([&format!("{} cards", many.cards.len()), &format!("{FEW_CARDS} cards")]);
    counts.print(["Excerpta", "GROUP BY"]);
}

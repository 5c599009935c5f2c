//! Searches beside an `ILIKE` scan of the same rows, and the indexer beside a steady flow of syncs.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use excerpta_harness::{Corpus, User, encoded, source_path};
use serde_json::{Value, json};
use sqlx::Row;

use crate::cards::call;
use crate::contender::{Contender, Service, Verb, timed};
use crate::postgres::Postgres;
use crate::table::{Table, median_ms};
use crate::{Options, start_server};

const SOURCE_SIZE: usize = 2000;
const SYNC_INTERVAL: Duration = Duration::from_secs(2);

const SCHEMA: &str = "create table plain_excerpts (quote text not null, note text, title text not null)";
const INSERT: &str = "insert into plain_excerpts select *, $3 from unnest($1::text[], $2::text[])";
const SCAN: &str =
    "select count(*) from plain_excerpts where quote ilike $1 or note ilike $1 or title ilike $1";

/// Each excerpt's quote and note.
struct Texts(Vec<String>);

impl Texts {
    /// What a search for one term must find, by a plain reading of the contract.
    fn count(&self, term: &str) -> usize {
        let starts_a_word =
            |text: &str, at: usize| !text[..at].ends_with(|last: char| last.is_ascii_alphanumeric());
        let holds = |text: &&String| {
            text.match_indices(term).any(|(at, _)| !term.is_ascii() || starts_a_word(text, at))
        };
        self.0.iter().filter(holds).count()
    }

    /// The commonest first.
    fn by_frequency<'a, I: Iterator<Item = &'a str>>(&'a self, split: impl Fn(&'a str) -> I) -> Vec<&'a str> {
        let mut counts = HashMap::<&str, usize>::new();
        self.0
            .iter()
            .take(50_000)
            .flat_map(|text| split(text))
            .for_each(|term| *counts.entry(term).or_default() += 1);
        let mut terms: Vec<&str> = counts.keys().copied().collect();
        terms.sort_by_key(|term| (std::cmp::Reverse(counts[term]), *term));
        terms
    }
}

fn runs_of_hanzi(text: &str, length: usize) -> impl Iterator<Item = &str> {
    let runs = text.char_indices().filter_map(move |(at, _)| text.get(at..at + 3 * length));
    runs.filter(|run| run.chars().all(|character| !character.is_ascii()))
}

pub fn run(options: &Options) {
    let (server, mut corpus) = (start_server(), options.corpus());
    let owner = server.sign_up();
    let service = Service { server: &server, plugin: owner.provider("bench.reader") };
    let (postgres, mut texts) = (Postgres::connect(&server.database_url(), SCHEMA), Texts(Vec::new()));
    for key in (0..options.excerpts / SOURCE_SIZE).map(|number| number.to_string()) {
        let items = corpus.items(&key, SOURCE_SIZE);
        service.write(Verb::Replace, &key, &items);
        let [quotes, notes] =
            ["quote", "note"].map(|field| items.iter().map(|item| item[field].as_str()).collect::<Vec<_>>());
        postgres.time(sqlx::query(INSERT).bind(&quotes).bind(&notes).bind(&key));
        texts.0.extend(
            quotes
                .iter()
                .zip(&notes)
                .map(|(quote, note)| [quote.unwrap(), note.unwrap_or_default()].join("\n")),
        );
    }
    service.settle();
    server.sql("vacuum analyze plain_excerpts");
    compare_with_a_scan(options, &owner, &postgres, &texts);
    let size = "select sum(pg_total_relation_size(name))::bigint from unnest('{search_terms,search_pages}'::regclass[]) name";
    println!(
        "index: {} bytes for each excerpt",
        usize::try_from(server.sql(size)[0].get::<i64, _>(0)).unwrap() / texts.0.len()
    );
    follow_syncs(options, &owner, &service, &mut corpus);
    share_a_backlog(&service, &mut corpus, texts.0.len() + options.rounds * options.size);
    println!("peak memory: {} MB", server.peak_megabytes().unwrap_or_default());
}

fn search(owner: &User, term: &str) -> (Duration, usize) {
    let (time, reply) = call(owner, "GET", &format!("/v1/excerpts?q={}", encoded(term)), &Value::Null);
    let page = reply.ok();
    let total = page["total"].as_u64().unwrap().try_into().unwrap();
    assert_eq!(page["items"].as_array().unwrap().len(), 50.min(total));
    (time, total)
}

fn compare_with_a_scan(options: &Options, owner: &User, postgres: &Postgres, texts: &Texts) {
    let words = texts
        .by_frequency(|text| text.split(|it: char| !it.is_ascii_alphabetic()).filter(|word| word.len() > 1));
    let [singles, pairs] = [1, 2].map(|length| texts.by_frequency(|text| runs_of_hanzi(text, length)));
    let rare: Vec<_> = words.iter().skip(words.len() / 2).filter(|word| word.len() > 5).collect();
    // Taken from the text, a pair is as likely to be common as in a reader's own search.
    let in_text: Vec<_> =
        texts.0.iter().filter_map(|text| runs_of_hanzi(text, 2).nth(3)).take(options.rounds).collect();
    let mut table = Table::default();
    for round in 0..options.rounds {
        for (row, term) in [
            ("a rare word", *rare[round]),
            ("two hanzi, from the text", in_text[round]),
            ("the commonest two hanzi", pairs[0]),
            ("the commonest word", words[0]),
            ("the commonest hanzi", singles[0]),
            ("one letter", &words[round][..1]),
            ("no term", ""),
        ] {
            let expected = texts.count(term);
            table.time(row, |side| {
                if side == 0 {
                    return postgres.time(sqlx::query(SCAN).bind(format!("%{term}%"))).0;
                }
                let (time, total) = search(owner, term);
                // A traditional character also finds its simplified form.
                assert!(
                    total == expected || !term.is_ascii() && total > expected,
                    "{term}: {total} of {expected}"
                );
                time
            });
        }
    }
    table.print(["ILIKE scan", "search"]);
}

fn follow_syncs(options: &Options, owner: &User, service: &Service<'_>, corpus: &mut Corpus) {
    let (mut table, mut lags) = (Table::default(), Vec::new());
    let batches: Vec<_> =
        (0..options.rounds).map(|round| corpus.items(&format!("new-{round}"), options.size)).collect();
    for (round, mut items) in batches.into_iter().enumerate() {
        let (started, marker) = (Instant::now(), format!("marker{round}x"));
        items[0]["note"] = marker.as_str().into();
        let (syncing, _) = service.write(Verb::Replace, &format!("new-{round}"), &items);
        let (lag, searching) = timed(|| {
            let (searching, total) = search(owner, &marker);
            assert_eq!(total, 1);
            service.settle();
            searching
        });
        table.time("straight after a sync", |side| [searching, syncing][side]);
        lags.push(lag);
        std::thread::sleep(SYNC_INTERVAL.saturating_sub(started.elapsed()));
    }
    table.print(["search", "the sync"]);
    let slowest = lags.iter().max().unwrap().as_millis();
    println!(
        "with a sync every 2 s, each is indexed after {:.0} ms, and at most {slowest} ms",
        median_ms(lags)
    );
}

/// Renaming every source makes the indexer read every excerpt again.
fn share_a_backlog(service: &Service<'_>, corpus: &mut Corpus, size: usize) {
    let neighbour = service.server.sign_up();
    let (plugin, items) = (neighbour.provider("bench.reader"), corpus.items("book", 100));
    let (whole, shared) = timed(|| {
        for source in service.plugin.sources() {
            service
                .plugin
                .patch(&source_path(source["key"].as_str().unwrap()), json!({"title": "Renamed"}))
                .ok();
        }
        plugin.replace("book", items).ok();
        let (shared, ()) = timed(|| service.server.index(&neighbour));
        service.settle();
        shared
    });
    println!(
        "a backlog of {size} takes {} ms; another workspace's sync is indexed after {} ms",
        whole.as_millis(),
        shared.as_millis()
    );
}

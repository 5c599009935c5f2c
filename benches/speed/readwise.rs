//! The Readwise API beside the calls that do the same in ours.

use std::time::Duration;

use excerpta_harness::{Client, Server};
use serde_json::{Value, json};

use crate::contender::{Contender, Service, Verb, timed};
use crate::table::Table;
use crate::{Options, start_server};

const BOOKS: usize = 500;
const SMALL_CALLS: usize = 200;

/// As KOReader sends them, or with links as Readest does.
fn body(items: &[Value], first: usize, with_links: bool) -> String {
    let highlight = |(number, item): (usize, &Value)| {
        json!({
            // The same words in one book would be one highlight.
            "text": format!("{} {number}", item["quote"].as_str().unwrap()), "note": item["note"],
            "title": format!("Book {}", number % BOOKS), "author": "Author", "source_type": "bench", "category": "books",
            "location": number, "location_type": "page", "highlighted_at": "2021-05-03T18:10:53.000Z", "color": "yellow",
            "highlight_url": with_links.then(|| format!("https://example.com/notes/{number}")),
        })
    };
    json!({"highlights": (first..).zip(items).map(highlight).collect::<Vec<_>>()}).to_string()
}

/// One call for each body, into a new workspace.
fn post(server: &Server, bodies: &[String], size: usize) -> (Duration, Client) {
    let client = server.sign_up().install("app", &[]).readwise();
    let (time, answers) = timed(|| {
        bodies.iter().map(|body| client.call("POST", "/highlights/").bytes(body)).collect::<Vec<_>>()
    });
    let books = answers.last().unwrap().ok();
    let stored: u64 =
        books.as_array().unwrap().iter().map(|book| book["num_highlights"].as_u64().unwrap()).sum();
    assert_eq!(json!(stored), bodies.len() * size);
    server.wait_for_indexer("true");
    (time, client)
}

pub fn run(options: &Options) {
    let (server, size, mut table) = (start_server(), options.size, Table::default());
    let items = options.corpus().items("book", size * 10);
    for (with_links, usual, tenfold) in
        [(false, "by words", "by words: ten such calls"), (true, "by links", "by links: ten such calls")]
    {
        let bodies: Vec<_> =
            items.chunks(size).zip(0..).map(|(items, call)| body(items, call * size, with_links)).collect();
        for _ in 0..options.rounds {
            table.time(usual, |side| match side {
                0 => post(&server, &bodies[..1], size).0,
                _ => {
                    let service = Service::on(&server);
                    let (time, _) = service.write(Verb::Replace, "book", &items[..size]);
                    service.settle();
                    time
                }
            });
        }
        for _ in 0..options.rounds.div_ceil(3) {
            table.time(tenfold, |side| post(&server, &bodies[..[10, 1][side]], size).0);
        }
    }
    table.print(["POST", "a sync, or one"]);
    small_calls(&server, &items[..size]);
}

fn small_calls(server: &Server, items: &[Value]) {
    let (owner, mut table) = (server.sign_up(), Table::default());
    let plugin = owner.provider("app");
    let client = plugin.readwise();
    let id = client.call("POST", "/highlights/").bytes(body(items, 0, true)).ok()[0]["modified_highlights"]
        [0]
    .take();
    server.wait_for_indexer("true");
    println!("the first read after that: {:.1?}", timed(|| client.get("/books/?page_size=1").ok()).0);
    let excerpt = owner.get("/v1/excerpts?limit=1").ok()["items"][0]["ref"].take();
    let reads = [
        (
            "one highlight",
            format!("/highlights/{id}/"),
            format!("/v1/materials/{}", excerpt.as_str().unwrap()),
        ),
        ("1,000 highlights", "/highlights/?page_size=1000".into(), "/v1/excerpts?limit=1000".into()),
        ("100 books", "/books/".into(), "/v1/library/sources?limit=100".into()),
        ("an export of no change", "/export/?updatedAfter=2999-01-01".into(), "/v1/changes?limit=1".into()),
    ];
    for (row, theirs, ours) in reads {
        for _ in 0..SMALL_CALLS {
            table.time(row, |side| {
                let (time, answer) = timed(|| if side == 0 { client.get(&theirs) } else { owner.get(&ours) });
                assert_eq!(answer.status, 200);
                time
            });
        }
    }
    for (number, item) in (items.len()..).zip(items.chunks(1)).take(SMALL_CALLS) {
        let body = body(item, number, true);
        table.time("a new highlight", |side| match side {
            0 => timed(|| client.call("POST", "/highlights/").bytes(&body).ok()).0,
            _ => timed(|| plugin.upsert("book", item).ok()).0,
        });
    }
    table.print(["Readwise's", "ours"]);
}

/// Gives how many highlights there were on all pages.
pub fn export(client: &Client) -> usize {
    let (mut count, mut cursor) = (0, "0".to_owned());
    while cursor != "null" {
        let page = client.get(&format!("/export/?pageCursor={cursor}"));
        // Parsing it all would take the client longer than the server takes.
        count += page.text().matches(r#""is_discard":"#).count();
        cursor = page.text().split([':', ',']).nth(3).unwrap().into();
    }
    count
}

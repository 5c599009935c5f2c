//! Whether a search of the catalog slows down as the catalog grows.

use excerpta_harness::{Client, Corpus, Server, encoded, manifest};
use serde_json::{Value, json};

use crate::cards::{SMALL_CALLS, call};
use crate::table::Table;
use crate::{Options, start_server};

/// Every plugin has the first in its description, and one has the others.
const SEARCHES: [(&str, &str); 6] = [
    ("no term", ""),
    ("a word that all have", "highlights"),
    ("a name that one has", "marginalia"),
    ("a keyword that one has", "zettelkasten"),
    ("two hanzi that one has", "眉批"),
    ("a word that none has", "nowhere9"),
];

fn stock(corpus: &mut Corpus, count: usize) -> (Server, Client) {
    let server = start_server();
    let publishers: Vec<_> = (0..count.div_ceil(1000)).map(|_| server.administrator()).collect();
    for (number, item) in corpus.items("catalog", count).iter().enumerate() {
        let words = |length| item["quote"].as_str().unwrap().chars().take(length).collect::<String>();
        let mut plugin = manifest(&format!("bench.{number}"), "1.0.0");
        (plugin["name"], plugin["description"]) =
            (json!(words(16)), json!(format!("{} highlights", words(140))));
        if number == count / 2 {
            (plugin["name"], plugin["keywords"]) = (json!("Marginalia"), json!(["zettelkasten", "眉批"]));
        }
        publishers[number / 1000].release(&plugin);
    }
    let anyone = server.client();
    (server, anyone)
}

pub fn run(options: &Options) {
    let (mut corpus, mut table) = (options.corpus(), Table::default());
    let catalogs = [options.plugins, 10].map(|count| (count, stock(&mut corpus, count)));
    for _ in 0..options.rounds * SMALL_CALLS {
        for (index, (row, q)) in SEARCHES.into_iter().enumerate() {
            table.time(row, |side| {
                let (count, (_, anyone)) = &catalogs[side];
                let (time, reply) =
                    call(anyone, "GET", &format!("/v1/catalog?q={}", encoded(q)), &Value::Null);
                assert_eq!(
                    reply.ok()["items"].as_array().unwrap().len(),
                    [30.min(*count), 30.min(*count), 1, 1, 1, 0][index]
                );
                time
            });
        }
    }
    table.print([&format!("{} plugins", options.plugins), "10 plugins"]);
}

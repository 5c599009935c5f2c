//! Imports beside a first sync of as many items, and the memory that an export takes.

use excerpta_harness::Corpus;
use serde_json::Value;

use crate::contender::{Contender, Service, Verb, timed};
use crate::table::Table;
use crate::{Options, start_server};

const BOOKS: usize = 500;
const EXPORTED_SOURCES: usize = 50;

fn fields(item: &Value) -> [&str; 2] {
    ["quote", "note"].map(|name| item[name].as_str().unwrap_or_default())
}

fn clippings(items: &[Value]) -> String {
    let entry = |(number, item): (usize, &Value)| {
        let (book, start) = (number % BOOKS, number * 3);
        let entry = |heading: String, text| {
            format!(
                "Book {book} (Author)\r\n- Your {heading} | Added on Monday, May 3, 2021 6:10:53 PM\r\n\r\n{text}\r\n==========\r\n"
            )
        };
        let [quote, note] = fields(item);
        let note =
            (!note.is_empty()).then(|| entry(format!("Note on page 7 | Location {}", start + 1), note));
        entry(format!("Highlight on page 7 | Location {start}-{}", start + 1), quote)
            + &note.unwrap_or_default()
    };
    items.iter().enumerate().map(entry).collect()
}

fn rows(items: &[Value]) -> String {
    let row = |(number, item): (usize, &Value)| {
        let [quote, note] = fields(item).map(|text| text.replace('"', "\"\""));
        format!(
            "\"{quote}\",Book {},Author,\"{note}\",yellow,{number},2021-05-03 18:10:53+00:00\n",
            number % BOOKS
        )
    };
    let rows: String = items.iter().enumerate().map(row).collect();
    format!("Highlight,Book Title,Book Author,Note,Color,Location,Highlighted at\n{rows}")
}

pub fn run(options: &Options) {
    let (server, mut corpus, mut table) = (start_server(), options.corpus(), Table::default());
    let import = |format: &str, file: &str, count: usize| {
        let owner = server.sign_up();
        let (time, report) = timed(|| owner.import(format, file));
        assert_eq!(report.ok()["inserted"], count);
        server.wait_for_indexer("true");
        time
    };
    type Spell = fn(&[Value]) -> String;
    let formats: [(_, Spell, _); 2] =
        [("kindle", clippings, "kindle: ten times as many"), ("csv", rows, "csv: ten times as many")];
    for (format, spell, tenfold) in formats {
        let items = corpus.items("book", options.size * 10);
        let [usual, large] = [&items[..options.size], &items].map(spell);
        for _ in 0..options.rounds {
            table.time(format, |side| match side {
                0 => import(format, &usual, options.size),
                _ => {
                    let service = Service::on(&server);
                    let (time, _) = service.write(Verb::Replace, "book", &items[..options.size]);
                    service.settle();
                    time
                }
            });
        }
        for _ in 0..options.rounds.div_ceil(3) {
            table.time(tenfold, |side| {
                [(&large, items.len()), (&usual, options.size)]
                    .map(|(file, count)| move || import(format, file, count))[side]()
            });
        }
    }
    table.print(["import", "a sync, or a tenth"]);
    println!("peak memory: {} MB", server.peak_megabytes().unwrap_or_default());
    export(options, &mut corpus);
}

fn export(options: &Options, corpus: &mut Corpus) {
    let server = start_server();
    let (owner, launcher) = (server.sign_up(), server.launcher.clone());
    let plugin = owner.provider("reader");
    for key in (0..EXPORTED_SOURCES).map(|number| format!("book-{number}")) {
        plugin.replace(&key, corpus.items(&key, options.size)).ok();
    }
    server.wait_for_indexer("true");
    // A new process, whose peak the syncs have not raised.
    drop(server);
    let server = launcher.serve();
    let (owner, before) = (owner.at(&server.address), server.megabytes().unwrap_or_default());
    let added = || server.peak_megabytes().unwrap_or_default() - before;
    let [.., whole] = ["csv", "markdown", "excerpta"].map(|format| {
        let (time, file) = timed(|| owner.export(format));
        println!(
            "export {format}: {} MB in {time:.1?}; the server has added {} MB",
            file.len() >> 20,
            added()
        );
        file
    });
    for turn in ["the first", "the next"] {
        let (time, count) = timed(|| crate::readwise::export(&plugin.at(&server.address).readwise()));
        assert_eq!(count, EXPORTED_SOURCES * options.size);
        println!("{turn} Readwise export: {time:.1?}; the server has added {} MB", added());
    }
    let (time, report) = timed(|| server.sign_up().import("excerpta", whole));
    assert_eq!(report.ok()["inserted"], EXPORTED_SOURCES * options.size);
    println!(
        "import of those {} excerpts: {time:.1?}; the server has added {} MB",
        EXPORTED_SOURCES * options.size,
        added()
    );
}

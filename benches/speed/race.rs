//! The work of a plugin, given to two contenders in turn.

use std::time::Duration;

use excerpta_harness::Corpus;
use serde_json::Value;

use crate::Options;
use crate::contender::Verb::{self, Patch, Replace};
use crate::contender::{Contender, quotes_of};
use crate::table::Table;

const BOOKS: usize = 100;

type Book = (String, Vec<Value>);

pub struct Race<'a> {
    contenders: [&'a dyn Contender; 2],
    table: Table,
}

impl<'a> Race<'a> {
    pub fn run(contenders: [&'a dyn Contender; 2], options: &Options, corpus: &mut Corpus) -> Table {
        let mut race = Self { contenders, table: Table::default() };
        for round in 0..options.rounds {
            race.large_source(corpus, &format!("large-{round}"), options.size);
            race.library(corpus, round, options.book_size);
        }
        race.table
    }

    fn large_source(&mut self, corpus: &mut Corpus, key: &str, size: usize) {
        let mut items = corpus.items(key, size);
        let only = |items: &[Value]| [(key.to_owned(), items.to_vec())];
        self.write("large: first sync", Replace, &only(&items), size);
        self.write("large: unchanged", Replace, &only(&items), 0);
        self.write("large: unchanged, reordered", Replace, &only(&[&items[1..], &items[..1]].concat()), 0);
        corpus.edit(&mut items, size / 100);
        self.write("large: 1% edited", Replace, &only(&items), size / 100);
        corpus.edit(&mut items, size);
        self.write("large: all edited", Replace, &only(&items), size);
        self.read("large: read", &only(&items));
        self.write("large: emptied", Replace, &only(&[]), size);
        self.write("large: restored", Replace, &only(&items), size);

        let mut scattered: Vec<Value> = items.iter().step_by(size / 10).take(10).cloned().collect();
        corpus.edit(&mut scattered, 10);
        self.write("large: patch of 10", Patch, &only(&scattered), 10);
    }

    fn library(&mut self, corpus: &mut Corpus, round: usize, size: usize) {
        let keys = (0..BOOKS).map(|book| format!("book-{round}-{book}"));
        let mut books: Vec<Book> = keys.map(|key| (key.clone(), corpus.items(&key, size))).collect();
        self.write("library: first sync", Replace, &books, size);
        self.write("library: unchanged", Replace, &books, 0);
        books.iter_mut().for_each(|(_, items)| corpus.edit(items, 1));
        self.write("library: one edit each", Replace, &books, 1);
        self.read("library: read", &books);
        books.iter_mut().for_each(|(key, items)| *items = corpus.items(key, 1));
        self.write("library: one new item each", Patch, &books, 1);
    }

    fn write(&mut self, row: &'static str, verb: Verb, books: &[Book], changes: usize) {
        self.time(row, books, |contender, (key, items)| {
            let (time, changed) = contender.write(verb, key, items);
            assert_eq!(changed, changes, "{row}");
            time
        });
    }

    fn read(&mut self, row: &'static str, books: &[Book]) {
        self.time(row, books, |contender, (key, items)| {
            let (time, quotes) = contender.read(key);
            assert!(quotes == quotes_of(items), "{row}");
            time
        });
    }

    fn time(&mut self, row: &'static str, books: &[Book], call: impl Fn(&dyn Contender, &Book) -> Duration) {
        self.table.time(row, |side| {
            let time = books.iter().map(|book| call(self.contenders[side], book)).sum();
            self.contenders[side].settle();
            time
        });
    }
}

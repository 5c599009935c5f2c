//! Whether a call's time grows with the rest of the library.

use sqlx::Row;

use crate::contender::{Contender, Service, Verb};
use crate::race::Race;
use crate::{Options, start_server};

const SOURCES: usize = 500;
const ITEMS_EACH: usize = 2000;

pub fn run(options: &Options) {
    let servers = [start_server(), start_server()];
    let [full, empty] = servers.each_ref().map(Service::on);
    let mut corpus = options.corpus();
    for key in (0..SOURCES).map(|number| format!("shelf-{number}")) {
        assert_eq!(full.write(Verb::Replace, &key, &corpus.items(&key, ITEMS_EACH)).1, ITEMS_EACH);
    }
    full.settle();
    let bytes: i64 = servers[0].sql("select pg_database_size(current_database())")[0].get(0);
    println!("{} bytes on disk for each excerpt", usize::try_from(bytes).unwrap() / (SOURCES * ITEMS_EACH));
    Race::run([&full, &empty], options, &mut corpus).print(["1,000,000", "empty"]);
}

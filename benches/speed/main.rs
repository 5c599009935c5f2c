//! Times the release build over HTTP. Every figure is a ratio of two things that were measured in
//! turns in one run, and every answer is checked. docs/performance.md has the method.

#![expect(clippy::unwrap_used, reason = "a failure here should end the benchmark")]

mod assistant;
mod baseline;
mod cards;
mod catalog;
mod contender;
mod crowd;
mod exchange;
mod history;
mod load;
mod postgres;
mod race;
mod readwise;
mod replay;
mod routes;
mod sandbox;
mod scale;
mod search;
mod study;
mod table;

use clap::{Parser, ValueEnum};
use excerpta_harness::{Corpus, IdStyle, Launcher, Server};

use crate::baseline::Baseline;
use crate::contender::Service;
use crate::race::Race;

#[derive(Parser)]
struct Options {
    /// The default is all of them
    scenarios: Vec<Scenario>,
    #[arg(long, default_value_t = 7)]
    rounds: usize,
    /// Items in the large source, and cards in a batch
    #[arg(long, default_value_t = 20_000)]
    size: usize,
    /// Items in each of the library's 100 books
    #[arg(long, default_value_t = 100)]
    book_size: usize,
    /// Cards in the large workspace, which has five times as many reviews
    #[arg(long, default_value_t = 200_000)]
    cards: usize,
    /// Excerpts in the workspace that is searched
    #[arg(long, default_value_t = 200_000)]
    excerpts: usize,
    /// Plugins in the large catalog
    #[arg(long, default_value_t = 10_000)]
    plugins: usize,
    /// How long the load runs beside the large tenant. Alone it runs as long, up to three minutes
    #[arg(long, default_value_t = 60)]
    seconds: u64,
    /// Use ids like UUIDs, in place of `source:item`
    #[arg(long)]
    random_ids: bool,
    #[arg(long, default_value_t = rand::random(), hide_default_value = true)]
    seed: u64,
    /// Cargo passes this
    #[arg(long, hide = true)]
    bench: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Scenario {
    /// The service beside Postgres alone running a plain upsert
    Sync,
    /// A workspace of a million excerpts beside an empty one
    Scale,
    /// Memory, and a small call's wait, while 32 large calls arrive at once
    Crowd,
    /// A paged replace, an undo, an erasure and the feed, beside a replace
    History,
    /// Imports of 500 books beside a first sync, and exports of a million excerpts
    Exchange,
    /// The Readwise API, beside the calls that do the same in ours
    Readwise,
    /// Tools over MCP beside REST, and a long conversation beside a short one
    Assistant,
    /// A custom tool beside starting Node on it
    Sandbox,
    /// Searches beside an ILIKE scan, and the indexer beside a flow of syncs
    Search,
    /// Cards through the service, beside one plain statement
    Cards,
    /// A workspace of many cards and reviews, beside one of 200 cards
    Study,
    /// A search of a large catalog, beside one of 10 plugins
    Catalog,
    /// 1,000 tenants' small calls at a fixed rate, without and beside one tenant's large syncs
    Load,
    /// Those small calls as fast as they go, beside pgbench running their statements
    Throughput,
    /// Every route in a large workspace, beside an empty one
    Routes,
}

impl Options {
    fn corpus(&self) -> Corpus {
        Corpus::new(self.seed, if self.random_ids { IdStyle::Random } else { IdStyle::Prefixed })
    }
}

fn start_server() -> Server {
    Launcher::with_open_signup(env!("CARGO_BIN_EXE_excerpta")).serve()
}

fn sync(options: &Options) {
    let server = start_server();
    let (baseline, service) = (Baseline::beside(&server), Service::on(&server));
    Race::run([&baseline, &service], options, &mut options.corpus()).print(["Postgres alone", "Excerpta"]);
}

fn main() {
    let options = Options::parse();
    println!("seed {}, {} rounds", options.seed, options.rounds);
    let chosen = if options.scenarios.is_empty() { Scenario::value_variants() } else { &options.scenarios };
    for scenario in chosen {
        println!("\n{}", scenario.to_possible_value().unwrap().get_help().unwrap());
        match scenario {
            Scenario::Sync => sync(&options),
            Scenario::Scale => scale::run(&options),
            Scenario::Crowd => crowd::run(&options),
            Scenario::History => history::run(&options),
            Scenario::Exchange => exchange::run(&options),
            Scenario::Readwise => readwise::run(&options),
            Scenario::Assistant => assistant::run(&options),
            Scenario::Sandbox => sandbox::run(),
            Scenario::Search => search::run(&options),
            Scenario::Cards => cards::run(&options),
            Scenario::Catalog => catalog::run(&options),
            Scenario::Load => load::run(&options),
            Scenario::Throughput => load::throughput(&options),
            Scenario::Routes => routes::run(&options),
            Scenario::Study => study::run(&options),
        }
    }
}

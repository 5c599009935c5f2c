//! Tests of the real binary, through its API, on real Postgres. Most share one server, where each
//! is a new tenant.

#![expect(clippy::unwrap_used, reason = "a failure here should fail the test")]

mod accounts;
mod actions;
mod authorization;
mod backups;
mod bodies;
mod card_rules;
mod card_sessions;
mod cards;
mod center;
mod changes;
mod concurrency;
mod conversations;
mod cookie;
mod crashes;
mod custom_tools;
mod devices;
mod erasing;
mod exports;
mod generation;
mod history;
mod http;
mod idempotency;
mod imports;
mod indexer;
mod installations;
mod items;
mod kindle;
mod limits;
mod materials;
mod mcp;
mod model;
mod network;
mod outbound;
mod packages;
mod permissions;
mod program;
mod quota;
mod readwise;
mod readwise_model;
mod replacements;
mod reviews;
mod sandbox;
mod schema;
mod search;
mod search_model;
mod spec;
mod storage;
mod study_model;
mod syncing;
mod tools;
mod torture;
mod validation;
mod workspaces;

use std::sync::LazyLock;

use excerpta_harness::{Launcher, ModelServer, Plugin, Server};
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};

const DAY: i64 = 86_400_000;
const LONG_AGO: i64 = 1_600_000_000_000;
const BINARY: &str = env!("CARGO_BIN_EXE_excerpta");

static SERVER: LazyLock<Server> = LazyLock::new(|| own_server().stopped_at_exit());
/// The one address that the servers may call out to.
static MODELS: LazyLock<ModelServer> = LazyLock::new(ModelServer::start);

/// For a test that stops the server, or changes the whole site.
fn own_server() -> Server {
    Launcher::with_open_signup(BINARY)
        .on_any_database()
        .set("EXCERPTA_OUTBOUND_ALLOW", &MODELS.address)
        .serve()
}

/// A registered plugin in a workspace of its own.
fn reader() -> Plugin {
    SERVER.sign_up().provider("reader")
}

fn quote(id: &str) -> Value {
    json!({"externalId": id, "quote": format!("The words of {id}.")})
}

fn quotes(ids: &[&str]) -> Vec<Value> {
    ids.iter().map(|id| quote(id)).collect()
}

/// Items whose ids are `0`, `1` and so on, all with this quote.
fn numbered(count: usize, text: &str) -> Vec<Value> {
    (0..count).map(|number| json!({"externalId": number.to_string(), "quote": text})).collect()
}

fn with(mut object: Value, field: &str, value: impl Into<Value>) -> Value {
    object[field] = value.into();
    object
}

/// One field of each object.
fn column(objects: &[Value], field: &str) -> Vec<Value> {
    objects.iter().map(|object| object[field].clone()).collect()
}

/// The text of nodes, with `[]` for each blank.
fn text_of(nodes: &Value) -> String {
    match nodes {
        Value::Array(nodes) => nodes.iter().map(text_of).collect(),
        blank if blank["type"] == "flashcard-blank" => "[]".into(),
        node => node["text"].as_str().map_or_else(|| text_of(&node["children"]), String::from),
    }
}

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(2027), failure_persistence: None, ..Config::default() }
}

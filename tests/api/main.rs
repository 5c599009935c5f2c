//! Tests of the real binary, through its API, on real Postgres. Most share one server, where each
//! is a new tenant.

#![expect(clippy::unwrap_used, reason = "a failure here should fail the test")]

mod accounts;
mod authorization;
mod bodies;
mod concurrency;
mod crashes;
mod history;
mod http;
mod installations;
mod items;
mod model;
mod program;
mod spec;
mod syncing;
mod validation;
mod workspaces;

use std::sync::LazyLock;

use excerpta_harness::{Launcher, Plugin, Server};
use serde_json::{Value, json};

const BINARY: &str = env!("CARGO_BIN_EXE_excerpta");

static SERVER: LazyLock<Server> = LazyLock::new(|| own_server().stopped_at_exit());

/// For a test that stops the server, or changes the whole site.
fn own_server() -> Server {
    Launcher::with_open_signup(BINARY).serve()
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

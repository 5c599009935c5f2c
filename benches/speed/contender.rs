//! One side of a race, and the service as such a side.

use std::time::{Duration, Instant};

use excerpta_harness::{Plugin, Server, source_path};
use serde_json::{Value, json};

#[derive(Clone, Copy, PartialEq)]
pub enum Verb {
    Replace,
    Patch,
}

/// Only the call itself is timed: not encoding what is sent, and not decoding what comes back.
pub trait Contender {
    /// Gives the time, and how many excerpts changed.
    fn write(&self, verb: Verb, key: &str, items: &[Value]) -> (Duration, usize);
    /// Gives the time, and the quotes.
    fn read(&self, key: &str) -> (Duration, Vec<Value>);
    /// Waits for the work that its calls have left behind, which the other side must not pay for.
    fn settle(&self) {}
}

pub fn timed<T>(call: impl FnOnce() -> T) -> (Duration, T) {
    let started = Instant::now();
    let result = call();
    (started.elapsed(), result)
}

pub fn quotes_of(items: &[Value]) -> Vec<Value> {
    items.iter().map(|item| item["quote"].clone()).collect()
}

pub struct Service<'a> {
    pub server: &'a Server,
    pub plugin: Plugin,
}

impl<'a> Service<'a> {
    pub fn on(server: &'a Server) -> Self {
        Self { server, plugin: server.sign_up().provider("bench.reader") }
    }
}

impl Contender for Service<'_> {
    fn settle(&self) {
        self.server.wait_for_indexer("true");
    }

    fn write(&self, verb: Verb, key: &str, items: &[Value]) -> (Duration, usize) {
        let (method, list) = if verb == Verb::Replace { ("PUT", "items") } else { ("PATCH", "upsert") };
        let body =
            format!(r#"{{"title":{},"{list}":{}}}"#, json!(key), serde_json::to_string(items).unwrap());
        let call = self.plugin.call(method, &source_path(key));
        let (time, reply) = timed(|| call.bytes(&body));
        let [inserted, updated, deleted, _] = reply.counts();
        (time, (inserted + updated + deleted).try_into().unwrap())
    }

    fn read(&self, key: &str) -> (Duration, Vec<Value>) {
        let (time, reply) = timed(|| self.plugin.get(&format!("{}/items", source_path(key))));
        (time, quotes_of(reply.ok()["items"].as_array().unwrap()))
    }
}

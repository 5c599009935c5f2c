//! What a paged replace, an undo, an erasure and the feed cost, beside a replace.

use serde_json::{Value, json};

use crate::cards::call;
use crate::contender::{Contender, Service, Verb};
use crate::table::Table;
use crate::{Options, start_server};

const PAGES: usize = 10;

pub fn run(options: &Options) {
    let (server, mut corpus, mut table) = (start_server(), options.corpus(), Table::default());
    let owner = server.sign_up();
    let service = Service { server: &server, plugin: owner.provider("bench.reader") };
    let plugin = &service.plugin;
    for round in 0..options.rounds {
        let [paged, whole] = ["paged", "whole"].map(|name| format!("{name}-{round}"));
        let id = plugin.post(&format!("/v1/sources/{paged}/replacements"), json!({})).field("id");
        let stage = |number: usize, items: Vec<Value>| {
            call(plugin, "PUT", &format!("/v1/replacements/{id}/pages/{number}"), &json!({"items": items})).0
        };
        (1..PAGES).for_each(|number| _ = stage(number, corpus.items(&paged, options.size)));
        let staging = stage(PAGES, corpus.items(&paged, options.size));

        let mut items = corpus.items(&whole, options.size);
        let (first_sync, _) = service.write(Verb::Replace, &whole, &items);
        service.settle();
        let total = json!({"total": PAGES * options.size});
        let (committing, reply) = call(plugin, "POST", &format!("/v1/replacements/{id}/commit"), &total);
        assert_eq!(reply.ok()["inserted"], total["total"]);
        service.settle();
        table.time("stage a page", |side| [staging, first_sync][side]);
        table.time("commit 10 pages", |side| [committing, first_sync][side]);

        corpus.edit(&mut items, options.size);
        for (row, items) in [("undo: all edited", &items[..]), ("undo: emptied", &[])] {
            let (replacing, _) = service.write(Verb::Replace, &whole, items);
            service.settle();
            let sync = owner.get("/v1/syncs?limit=1").ok()["items"][0]["id"].take();
            let (undoing, reply) =
                call(&owner, "POST", &format!("/v1/syncs/{}/undo", sync.as_str().unwrap()), &Value::Null);
            assert_eq!(reply.ok()["updated"], options.size);
            service.settle();
            table.time(row, |side| [undoing, replacing][side]);
        }

        let (listing, reply) = call(&owner, "GET", "/v1/changes?limit=20000", &Value::Null);
        assert_eq!(
            reply.ok()["items"].as_array().unwrap().len(),
            20_000.min(((round + 1) * PAGES + 1) * options.size)
        );
        table.time("feed: 20,000 that exist", |side| [listing, first_sync][side]);
        let cursor = owner.get("/v1/changes?cursor=now").field("nextCursor");
        let (erasing, reply) =
            call(&owner, "DELETE", &format!("/v1/library/sources/bench.reader/{whole}"), &Value::Null);
        assert_eq!(reply.ok()["excerptCount"], options.size);
        service.settle();
        table.time("erase a source", |side| [erasing, first_sync][side]);
        let (following, reply) =
            call(&owner, "GET", &format!("/v1/changes?limit=20000&cursor={cursor}"), &Value::Null);
        assert_eq!(reply.ok()["items"].as_array().unwrap().len(), 20_000.min(options.size));
        table.time("feed: 20,000 changes", |side| [following, first_sync][side]);
    }
    table.print(["this call", "a replace"]);
    println!("peak memory: {} MB", server.peak_megabytes().unwrap_or_default());
}

//! The change feed and its stream.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::thread;

use excerpta_harness::{Client, User, qa};
use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use serde_json::{Value, json};

use crate::concurrency::at_once;
use crate::history::undo;
use crate::model::KEYS;
use crate::search::mark;
use crate::{SERVER, column, numbered, quote, quotes};

/// Reads the feed to its end, and gives each change's type and id.
pub fn follow(caller: &Client, cursor: &mut String, limit: usize) -> Vec<(String, String)> {
    let mut changes = Vec::new();
    loop {
        let page = caller.get(&format!("/v1/changes?limit={limit}&cursor={cursor}")).ok();
        let text = |value: &Value| value.as_str().unwrap().to_owned();
        changes.extend(
            page["items"].as_array().unwrap().iter().map(|item| (text(&item["type"]), text(&item["id"]))),
        );
        *cursor = text(&page["nextCursor"]);
        if page["hasMore"] == false {
            return changes;
        }
    }
}

fn types(changes: &[(String, String)]) -> String {
    changes.iter().map(|(r#type, _)| &**r#type).collect::<Vec<_>>().join(" ")
}

fn one_of_each(owner: &User, plugin_id: &str) {
    owner.provider(plugin_id).replace("book", [quote("a")]).ok();
    owner.post("/v1/notes", json!({"title": "Mine"})).ok();
    owner.card(qa(&owner.deck("Deck"), "Why?"));
}

#[test]
fn the_feed_lists_what_exists_and_then_each_change() {
    let owner = SERVER.sign_up();
    assert_eq!(follow(&owner, &mut String::new(), 1), []);
    one_of_each(&owner, "reader");
    let (reader, mut cursor) = (owner.new_token("reader"), String::new());
    let existing = follow(&owner, &mut cursor, 1);
    assert_eq!(types(&existing), "excerpt note deck card");
    let [excerpt, note, deck, card] = existing.try_into().unwrap();

    let mut expect = |expected: &[&(String, String)]| {
        assert_eq!(Vec::from_iter(&follow(&owner, &mut cursor, 1)), expected)
    };
    reader.replace("book", [quote("a")]).ok();
    reader.put("/v1/provider", json!({"label": "reader"})).ok();
    owner.review(&card.1, "good", None).ok();
    expect(&[]);
    mark(&owner, &excerpt.1, json!({"tags": ["a"]}));
    reader.patch("/v1/sources/book", json!({"author": "Thoreau"})).ok();
    reader.put("/v1/provider", json!({"label": "Renamed"})).ok();
    reader.replace("book", []).ok();
    expect(&[&excerpt; 4]);
    owner.delete(&format!("/v1/notes/{}", note.1)).ok();
    owner.delete(&format!("/v1/decks/{}?withCards=true", deck.1)).ok();
    expect(&[&note, &card, &deck]);
}

#[test]
fn a_large_sync_is_paged_whole() {
    let owner = SERVER.sign_up();
    let (reader, now) = (owner.provider("reader"), owner.get("/v1/changes?cursor=now").field("nextCursor"));
    reader.replace("book", numbered(3000, &"x".repeat(200))).ok();
    for limit in [399, 400, 1000, 20_000] {
        let ids: Vec<_> = follow(&owner, &mut now.clone(), limit).into_iter().map(|(_, id)| id).collect();
        assert_eq!(column(&reader.items("book"), "ref"), ids);
    }
}

#[test]
fn a_plugin_follows_what_it_may_read_and_starts_again_when_it_may_read_more() {
    let owner = SERVER.sign_up();
    let plugin = owner.install("mirror", &["materials:read", "flashcards:read"]);
    let grant = |permissions: &[&str]| {
        owner.patch("/v1/installations/mirror", json!({"permissions": permissions})).ok()
    };
    one_of_each(&owner, "first");
    let mut cursor = String::new();
    assert_eq!(types(&follow(&plugin, &mut cursor, 3)), "excerpt note deck card");

    grant(&["flashcards:read"]);
    one_of_each(&owner, "second");
    assert_eq!(types(&follow(&plugin, &mut cursor, 1)), "deck deck card");
    grant(&["materials:read"]);
    plugin.get(&format!("/v1/changes?cursor={cursor}")).problem(410, "cursor_expired");
    assert_eq!(types(&follow(&plugin, &mut String::new(), 9)), "excerpt excerpt note note");
    for (caller, cursor) in [(&*SERVER.sign_up(), &*cursor), (&*owner, "nonsense")] {
        caller.get(&format!("/v1/changes?cursor={cursor}")).problem(400, "invalid_parameter");
    }
}

/// Everything that the feed is about, by id.
type Mirror = BTreeMap<String, Value>;

fn catch_up(caller: &Client, cursor: &mut String, mirror: &mut Mirror) {
    for (r#type, id) in follow(caller, cursor, 7) {
        let path = if ["deck", "card"].contains(&&*r#type) { r#type + "s" } else { "materials".into() };
        match caller.get(&format!("/v1/{path}/{id}")) {
            gone if gone.status == 404 => mirror.remove(&id),
            found => mirror.insert(id, found.ok()),
        };
    }
}

fn everything(caller: &Client) -> Mirror {
    let lists = ["excerpts", "excerpts?state=hidden", "excerpts?state=removed", "notes", "decks", "cards"];
    let keyed = |mut thing: Value| {
        thing.as_object_mut().unwrap().remove("matches");
        (thing.get("ref").unwrap_or(&thing["id"]).as_str().unwrap().to_owned(), thing)
    };
    lists.iter().flat_map(|list| caller.pages(&format!("/v1/{list}"), 1000).concat()).map(keyed).collect()
}

/// What it aims at may be gone or erased by then, so it may be refused.
fn write_at_random(owner: &User, plugin: &Client, random: &mut StdRng) {
    let (key, text) = (KEYS.choose(random).unwrap(), random.random::<u16>().to_string());
    let ids: Vec<&str> = ["1", "2", "3", "4", "5", "6"].into_iter().filter(|_| random.random()).collect();
    let step = random.random_range(0..14);
    let mut any = |list: &str, id: &str| {
        owner.get(&format!("/v1/{list}")).ok()["items"]
            .as_array()
            .unwrap()
            .choose(random)
            .map_or("none".into(), |it| it[id].as_str().unwrap().to_owned())
    };
    let reply = match step {
        0..3 => plugin.put(&format!("/v1/sources/{key}"), json!({"title": text, "items": quotes(&ids)})),
        3 => plugin.patch(&format!("/v1/sources/{key}"), json!({"remove": ids})),
        4 => undo(owner, &any("syncs", "id")),
        5 => owner.patch(
            &format!("/v1/excerpts/{}", any("excerpts", "ref")),
            json!({"tags": [text], "hidden": ids.len() > 3}),
        ),
        6 => owner.post(&format!("/v1/materials/{}/actions/card", any("excerpts", "ref")), json!({})),
        7 => owner.post(&format!("/v1/materials/{}/actions/flashcard", any("excerpts", "ref")), json!({})),
        8 => owner.patch(&format!("/v1/cards/{}", any("cards", "id")), json!({"deckId": any("decks", "id")})),
        9 => owner.delete(&format!("/v1/cards/{}", any("cards", "id"))),
        10 => owner.delete(&format!("/v1/decks/{}?withCards=true", any("decks", "id"))),
        11 => owner.patch(&format!("/v1/notes/{}", any("notes", "ref")), json!({"title": text})),
        12 => plugin.put("/v1/provider", json!({"label": text})),
        _ => {
            assert!(owner.delete(&format!("/v1/library/sources/0/{key}")).status < 500);
            owner.delete(&format!("/v1/library/erased-sources/0/{key}"))
        }
    };
    assert!(reply.status < 500, "{step}: {}", reply.text());
}

#[test]
fn a_mirror_that_follows_concurrent_writers_on_two_nodes_equals_the_database() {
    let (owner, second_node) = (SERVER.sign_up(), SERVER.second_node());
    let plugins = ["0", "1"].map(|id| owner.provider(id));
    let reader = owner.install("mirror", &["materials:read", "flashcards:read"]);
    let (mut mirror, mut cursor) = (Mirror::new(), String::new());
    for round in 0..3 {
        let is_writing = AtomicBool::new(true);
        thread::scope(|scope| {
            scope.spawn(|| {
                while is_writing.load(SeqCst) {
                    catch_up(&reader, &mut cursor, &mut mirror);
                }
            });
            let writers = scope.spawn(|| {
                at_once(4, |writer| {
                    let node = if writer < 2 { &SERVER.address } else { &second_node.address };
                    let mut random = StdRng::seed_from_u64(round * 4 + writer as u64);
                    (0..20).for_each(|_| {
                        write_at_random(&owner.at(node), &plugins[writer % 2].at(node), &mut random)
                    });
                })
            });
            let outcome = writers.join();
            is_writing.store(false, SeqCst);
            outcome.unwrap();
        });
        catch_up(&reader, &mut cursor, &mut mirror);
        assert_eq!(mirror, everything(&reader));
    }
    SERVER.index(&owner);
    assert!(mirror.len() > 10 && mirror == everything(&reader));
}

#[test]
fn a_stream_hears_another_node_resumes_and_closes_with_its_token() {
    let (owner, second_node) = (SERVER.sign_up(), SERVER.second_node());
    let listener = owner.provider_with("listener", &["materials:read"]);
    let there = listener.at(&second_node.address);
    let first = listener.excerpt(quote("first"));
    let named = |id: &str| json!([{"type": "excerpt", "id": id}]);

    let mut events = there.events("/v1/changes/stream");
    assert_eq!(events.next().unwrap().data["items"], named(&first));
    owner.deck("Unseen");
    let second = listener.excerpt(quote("second"));
    let heard = events.next().unwrap();
    assert_eq!(heard.data["items"], named(&second));
    drop(events);

    let third = listener.excerpt(quote("third"));
    let mut events =
        there.with_header("Last-Event-ID", &heard.id.unwrap()).events("/v1/changes/stream?cursor=now");
    assert_eq!(events.next().unwrap().data["items"], named(&third));
    owner.delete(&format!("/v1/installations/listener/tokens/{}", listener.token_id)).ok();
    owner.post("/v1/notes", json!({"title": "Too late"})).ok();
    assert_eq!(
        events.map(|event| (event.name, event.data["code"].clone())).collect::<Vec<_>>(),
        [("closed".into(), json!("token_invalid"))]
    );
}

#[test]
fn streams_are_limited_and_end_when_the_node_stops() {
    let (owner, node) = (SERVER.sign_up(), SERVER.second_node());
    let owner = owner.at(&node.address);
    let streams: Vec<_> = (0..32).map(|_| owner.events("/v1/changes/stream?cursor=now")).collect();
    owner.get("/v1/changes/stream").problem(429, "too_many_streams");
    drop(node);
    assert!(streams.into_iter().all(|events| events.count() == 1));
}

//! How much a workspace may store.

use excerpta_harness::{Corpus, IdStyle, Launcher, User, qa, wait_until};
use serde_json::json;
use sqlx::Row;

use crate::history::undo;
use crate::program::{complaint, printed};
use crate::replacements::Staging;
use crate::{BINARY, SERVER, own_server, with};

fn stored_bytes(member: &User) -> f64 {
    member.get("/v1/workspaces/current/usage").ok()["storedBytes"].as_f64().unwrap()
}

#[test]
fn a_full_workspace_takes_nothing_more_but_can_be_read_reviewed_and_emptied() {
    let server = Launcher::with_open_signup(BINARY).set("EXCERPTA_WORKSPACE_MEGABYTES", "2").serve();
    let (owner, mut corpus) = (server.sign_up(), Corpus::new(1, IdStyle::Prefixed));
    let (plugin, deck) = (owner.provider("reader"), owner.deck("Deck"));
    let card = owner.card(qa(&deck, "Why?"));
    let mut sync = |key: &str| plugin.replace(key, corpus.items(key, 100));
    let accepted = (0..200).take_while(|number| sync(&number.to_string()).status == 200).count();
    assert!(
        plugin
            .replace("more", corpus.items("more", 2000))
            .problem(409, "storage_full")
            .contains("of its 2 MB")
    );
    assert!((1.8e6..2.6e6).contains(&stored_bytes(&owner)), "{}", stored_bytes(&owner));
    assert_eq!(plugin.sources().len(), accepted);
    server.sign_up().provider("reader").replace("book", corpus.items("book", 100)).ok();

    let set_quota =
        |megabytes| printed(server.launcher.run(&["admin", "set-quota", &owner.workspace_id, megabytes]));
    set_quota("1");
    wait_until("it is full", || (plugin.put("/v1/storage/key", json!(1)).status == 409).then_some(()));
    let refusals = [
        owner.post("/v1/notes", json!({"markdown": "long ".repeat(20_000)})),
        owner.post("/v1/decks", json!({"name": "Another"})),
        owner.post("/v1/cards", qa(&deck, "And?")),
        owner.patch(&format!("/v1/cards/{card}"), json!({"prompt": "Why not?"})),
        plugin.put("/v1/storage/key", json!(1)),
        plugin.post("/v1/card-sessions", json!({"content": "A passage."})),
        Staging::begin(&plugin, "staged", json!({})).page(0, &corpus.items("staged", 1)),
    ];
    refusals.iter().for_each(|refusal| drop(refusal.problem(409, "storage_full")));
    owner.review(&card, "good", None).ok();
    let undone = undo(&owner, &plugin.replace("0", []).field("syncId")).field("syncId");
    undo(&owner, &undone).problem(409, "storage_full");

    set_quota("100");
    wait_until("there is room", || {
        (owner.post("/v1/decks", json!({"name": "Another"})).status == 201).then_some(())
    });
    owner.delete("/v1/library/plugins/reader").ok();
    assert!(stored_bytes(&owner) < 300_000.0, "{}", stored_bytes(&owner));
    let unknown = "00000000-0000-0000-0000-000000000001";
    assert!(complaint(server.launcher.run(&["admin", "set-quota", unknown, "1"])).contains("no workspace"));
}

#[test]
fn the_usage_is_near_what_the_database_grows_by() {
    let server = own_server();
    let size = || server.sql("select pg_database_size(current_database())::float8")[0].get::<f64, _>(0);
    let (owner, mut corpus) = (server.sign_up(), Corpus::new(1, IdStyle::Prefixed));
    let before = size();
    owner.provider("reader").replace("book", corpus.items("book", 20_000)).ok();
    owner.cards(corpus.cards(&owner.deck("Deck"), 3000));
    server.index(&owner);
    let ratio = stored_bytes(&owner) / (size() - before);
    assert!((0.75..1.25).contains(&ratio), "{ratio}");
}

#[test]
fn a_card_takes_its_share_of_the_usage_wherever_it_goes() {
    let owner = SERVER.sign_up();
    let [first, second] = ["First", "Second"].map(|name| owner.deck(name));
    let before = stored_bytes(&owner);
    let tens_of_kilobytes = || ((stored_bytes(&owner) - before) / 10_000.0).round();
    let padded = |bytes: usize| json!({"answer": "a", "padding": "x".repeat(bytes)});
    let card = owner.card(with(qa(&first, "Why?"), "data", padded(100_000)));
    let path = format!("/v1/cards/{card}");
    assert_eq!(tens_of_kilobytes(), 10.0);
    owner.patch(&path, json!({"deckId": second, "data": padded(200_000)})).ok();
    owner.delete(&format!("/v1/decks/{first}")).ok();
    assert_eq!(tens_of_kilobytes(), 20.0);
    (0..30).for_each(|_| drop(owner.review(&card, "again", None).ok()));
    assert_eq!(tens_of_kilobytes(), 21.0);
    owner.delete(&path).ok();
    assert_eq!(tens_of_kilobytes(), 0.0);
}

#[test]
fn one_user_cannot_multiply_the_quota_without_end() {
    let user = SERVER.sign_up();
    let create = || user.post("/v1/workspaces", json!({"name": "More"}));
    (1..100).for_each(|_| drop(create().ok()));
    create().problem(409, "too_many_workspaces");
}

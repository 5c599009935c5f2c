//! Requests that are sent again with an `Idempotency-Key`.

use excerpta_harness::{Client, qa};
use serde_json::json;

use crate::concurrency::at_once;
use crate::{SERVER, with};

pub fn keyed(caller: &Client, key: &str) -> Client {
    caller.with_header("Idempotency-Key", key)
}

#[test]
fn the_same_request_is_done_once_even_on_two_nodes_at_once() {
    let (owner, second_node) = (SERVER.sign_up(), SERVER.second_node());
    let deck = owner.deck("Deck");
    let card = owner.card(qa(&deck, "Why?"));
    let requests = [
        ("/v1/decks".into(), json!({"name": "New"})),
        ("/v1/notes".into(), json!({"title": "New"})),
        ("/v1/cards".into(), qa(&deck, "How?")),
        ("/v1/cards/batch".into(), json!({"cards": [qa(&deck, "Who?"), qa(&deck, "When?")]})),
        (format!("/v1/cards/{card}/reviews"), json!({"rating": "good"})),
    ];
    for (path, body) in &requests {
        let nodes = [&SERVER.address, &second_node.address].map(|address| keyed(&owner, path).at(address));
        let answers = at_once(4, |index| {
            let reply = nodes[index % 2].post(path, body.clone());
            (reply.status, reply.header("etag").map(String::from), reply.ok())
        });
        assert_eq!((answers[0].0, &answers), (201, &vec![answers[0].clone(); 4]));
    }
    assert_eq!(
        ["decks", "notes", "cards", "reviews"].map(|list| owner.list(&format!("/v1/{list}")).len()),
        [2, 1, 4, 1]
    );
}

#[test]
fn a_key_belongs_to_one_caller_and_one_successful_request_for_a_day() {
    let owner = SERVER.sign_up();
    let plugin = owner.install("plugin", &["flashcards:write"]);
    let card = qa(&owner.deck("Deck"), "Why?");
    let send = |caller: &Client| keyed(caller, "key").card(card.clone());
    keyed(&plugin, "key").post("/v1/cards", with(card.clone(), "deckId", "nonsense")).pointers();

    let first = send(&plugin);
    assert_eq!(send(&owner.new_token("plugin")), first);
    assert_ne!(send(&owner), first);
    keyed(&plugin, "key")
        .post("/v1/cards", with(card.clone(), "prompt", "How?"))
        .problem(422, "idempotency_key_reused");
    keyed(&plugin, "key").post("/v1/decks", json!({"name": "New"})).problem(422, "idempotency_key_reused");
    keyed(&plugin, &"k".repeat(256)).post("/v1/cards", card.clone()).problem(400, "invalid_parameter");

    SERVER.sql(&format!(
        "update stored_answers set expires_at = now() where workspace_id = '{}'",
        owner.workspace_id
    ));
    let second = send(&plugin);
    assert!(second != first && send(&plugin) == second);
}

//! What each permission opens to a plugin, and no more.

use excerpta_harness::{Line, qa};
use serde_json::{Value, json};

use crate::{MODELS, SERVER, quote};

const READ: &[&str] = &["list decks", "get deck", "list cards", "get card", "search cards", "follow changes"];
const MATERIALS: &[&str] = &[
    "follow changes",
    "get other's excerpt",
    "get user's note",
    "list notes",
    "search excerpts",
    "search notes",
    "list tags",
];
const MANAGE: &[&str] = &["change deck", "change card", "delete card", "delete deck"];
const WRITE: &[&str] = &["create deck", "create card", "create batch", "make flashcard"];
const GENERATE: &[&str] = &["generate", "open AI session"];

fn open_to(permissions: &[&str]) -> Vec<&'static str> {
    let owner = SERVER.sign_up();
    MODELS.script([Line::says_a_card()]).assign_to(&owner);
    let plugin = owner.provider_with("plugin", permissions);
    let (own, other) = (plugin.excerpt(quote("own")), owner.provider("other").excerpt(quote("other")));
    let (deck, empty) = (owner.deck("Deck"), owner.deck("Empty"));
    let (card, new) = (owner.card(qa(&deck, "Why?")), qa(&deck, "How?"));
    let note = owner.post("/v1/notes", json!({"title": "Mine"})).field("ref");
    let none = Value::Null;
    let calls = [
        ("list decks", "GET /v1/decks".into(), &none),
        ("get deck", format!("GET /v1/decks/{deck}"), &none),
        ("list cards", "GET /v1/cards".into(), &none),
        ("get card", format!("GET /v1/cards/{card}"), &none),
        ("search cards", "GET /v1/cards/search".into(), &none),
        ("follow changes", "GET /v1/changes".into(), &none),
        ("change deck", format!("PATCH /v1/decks/{deck}"), &json!({"name": "Renamed"})),
        ("change card", format!("PATCH /v1/cards/{card}"), &json!({"tags": ["a"]})),
        ("delete card", format!("DELETE /v1/cards/{card}"), &none),
        ("delete deck", format!("DELETE /v1/decks/{empty}"), &none),
        ("generate", "POST /v1/cards/generate".into(), &json!({"content": "Text."})),
        ("open AI session", "POST /v1/card-sessions".into(), &json!({"mode": "ai", "content": "Text."})),
        ("create deck", "POST /v1/decks".into(), &json!({"name": "New"})),
        ("create card", "POST /v1/cards".into(), &new),
        ("create batch", "POST /v1/cards/batch".into(), &json!({"cards": [new]})),
        ("make flashcard", format!("POST /v1/materials/{own}/actions/flashcard"), &json!({})),
        (
            "generate and save",
            "POST /v1/cards/generate-and-save".into(),
            &json!({"content": "Text.", "deckId": deck}),
        ),
        ("get other's excerpt", format!("GET /v1/materials/{other}"), &none),
        ("get user's note", format!("GET /v1/materials/{note}"), &none),
        ("list notes", "GET /v1/notes".into(), &none),
        ("search excerpts", "GET /v1/excerpts".into(), &none),
        ("search notes", "GET /v1/notes/search".into(), &none),
        ("list tags", "GET /v1/library/tags".into(), &none),
        ("hide own excerpt", format!("PATCH /v1/excerpts/{own}"), &json!({"hidden": true})),
        ("act on other's excerpt", format!("POST /v1/materials/{other}/actions/card"), &json!({})),
        ("change note", format!("PATCH /v1/notes/{note}"), &json!({"title": "Its"})),
        ("list due cards", "GET /v1/reviews/due".into(), &none),
        ("list models", "GET /v1/ai/models".into(), &none),
        ("raise quota", "PUT /v1/ai/quotas/plugin".into(), &json!({"requestsPerDay": 999})),
    ];
    let succeeds = |(_, request, body): &&(&str, String, &Value)| {
        let (method, path) = request.split_once(' ').unwrap();
        let call = plugin.call(method, path);
        let status = if body.is_null() { call.send() } else { call.json(body) }.status;
        assert!([200, 201, 204, 403, 404].contains(&status), "{request}: {status}");
        status < 300
    };
    calls.iter().filter(succeeds).map(|(name, ..)| *name).collect()
}

#[test]
fn each_permission_opens_its_own_calls() {
    assert_eq!(open_to(&[]), [""; 0]);
    assert_eq!(open_to(&["materials:read"]), MATERIALS);
    assert_eq!(open_to(&["flashcards:read"]), READ);
    assert_eq!(open_to(&["flashcards:write"]), WRITE);
    assert_eq!(open_to(&["flashcards:manage"]), [READ, MANAGE].concat());
    assert_eq!(open_to(&["ai:flashcardGeneration"]), GENERATE);
    let both = ["ai:flashcardGeneration", "flashcards:write"];
    assert_eq!(open_to(&both), [GENERATE, WRITE, &["generate and save"]].concat());
}

#[test]
fn a_card_that_is_held_back_does_not_outlive_its_grant() {
    let owner = SERVER.sign_up();
    let plugin = owner.install("plugin", &["flashcards:write"]);
    let finish = crate::bodies::hold_back("POST /v1/cards", &plugin, "", &qa(&owner.deck("Deck"), "Why?"));
    owner.patch("/v1/installations/plugin", json!({"permissions": []})).ok();
    std::thread::sleep(std::time::Duration::from_millis(1100));

    assert!(finish().contains("permission_denied"));
    assert!(owner.list("/v1/cards").is_empty());
}

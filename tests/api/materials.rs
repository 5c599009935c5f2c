//! Refs, notes and citations.

use excerpta_harness::qa;
use serde_json::{Value, json};

use crate::{SERVER, column, quote, with};

pub fn citing(card: Value, material: &str) -> Value {
    with(card, "references", json!([{"refType": "content", "contentRef": material, "title": "Source"}]))
}

#[test]
fn a_ref_resolves_after_removal_a_move_disabling_and_uninstalling() {
    let owner = SERVER.sign_up();
    let reader = owner.provider("reader");
    let item = json!({"externalId": "n1", "quote": "Words.", "note": "Mine.", "time": -5, "anchor": {"z": "\0", "a": 1}});
    let excerpt = reader.excerpt(item.clone());
    let path = format!("/v1/materials/{excerpt}");
    let mut expected = json!({
        "kind": "excerpt", "ref": excerpt, "externalId": "n1", "quote": "Words.", "note": "Mine.", "location": null,
        "url": null, "color": null, "time": -5, "anchor": item["anchor"], "deleted": false, "pluginId": "reader",
        "hidden": false, "tags": [],
        "label": "reader", "source": {"key": "book", "title": "", "author": null, "url": null}, "openUrl": null,
    });
    assert_eq!(reader.get(&path).ok(), expected);

    reader.put("/v1/sources/other", json!({"title": "Other", "items": [item]})).ok();
    expected["source"] = json!({"key": "other", "title": "Other", "author": null, "url": null});
    assert_eq!(owner.get(&path).ok(), expected);

    reader.replace("other", []).ok();
    expected["deleted"] = true.into();
    owner.patch("/v1/installations/reader", json!({"enabled": false})).ok();
    assert_eq!(owner.get(&path).ok(), expected);
    owner.delete("/v1/installations/reader").ok();
    assert_eq!(owner.get(&path).ok(), expected);
}

#[test]
fn an_excerpt_opens_by_the_template_else_its_url_else_its_sources() {
    let reader = crate::reader();
    let item = json!({"externalId": "a/b {sourceKey}", "quote": "Words."});
    let path = format!("/v1/materials/{}", reader.excerpt(item.clone()));
    reader.patch("/v1/sources/book", json!({"url": "https://example.com/book"})).ok();
    assert_eq!(reader.get(&path).field("openUrl"), "https://example.com/book");
    reader.excerpt(with(item, "url", "https://example.com/page"));
    assert_eq!(reader.get(&path).field("openUrl"), "https://example.com/page");
    reader
        .put("/v1/provider", json!({"label": "R", "openUrl": "https://example.com/{sourceKey}#{externalId}"}))
        .ok();
    assert_eq!(reader.get(&path).field("openUrl"), "https://example.com/book#a%2Fb%20%7BsourceKey%7D");
}

#[test]
fn a_question_is_written_answered_and_deleted() {
    let owner = SERVER.sign_up();
    let created = owner.post("/v1/notes", json!({"kind": "question", "title": "Why?", "markdown": "a\0b"}));
    let (note, path) = (created.ok(), format!("/v1/notes/{}", created.field("ref")));
    assert_eq!(
        (created.status, &note["status"], &note["markdown"]),
        (201, &json!("open"), &json!("a\u{fffd}b"))
    );
    assert_eq!(owner.get(&path.replace("notes", "materials")).ok(), note);
    owner.post("/v1/notes", json!({"markdown": "A card."})).ok();

    let editor = owner.with_header("If-Match", created.header("etag").unwrap());
    let answered = editor.patch(&path, json!({"status": "answered", "markdown": "Because."})).ok();
    editor.patch(&path, json!({"title": "Lost?"})).problem(412, "precondition_failed");
    editor.delete(&path).problem(412, "precondition_failed");
    assert_eq!((&answered["title"], &answered["version"]), (&json!("Why?"), &json!(2)));
    assert_eq!(owner.list("/v1/notes?status=answered"), [answered]);
    assert_eq!(column(&owner.list("/v1/notes?kind=card"), "markdown"), ["A card."]);
    assert_eq!(owner.pages("/v1/notes", 1).len(), 2);

    owner.delete(&path).ok();
    owner.get(&path).problem(404, "not_found");
}

#[test]
fn a_bad_note_is_refused_at_its_fields() {
    let owner = SERVER.sign_up();
    let (own, foreign) = (owner.provider("reader").excerpt(quote("a")), crate::reader().excerpt(quote("a")));
    let refused = |note| owner.post("/v1/notes", note).pointers();
    assert_eq!(refused(json!({"title": " ", "status": "open"})), ["/status", "/markdown"]);
    assert_eq!(refused(json!({"title": "T", "cites": [own, foreign, "nonsense"]})), ["/cites/1", "/cites/2"]);
    assert_eq!(refused(json!({"title": "x".repeat(501), "cites": vec![&own; 1001]})), ["/title", "/cites"]);
    assert!(
        owner.list("/v1/notes").is_empty()
            && owner.list(&format!("/v1/materials/{own}/citations")).is_empty()
    );

    let path = format!("/v1/notes/{}", owner.post("/v1/notes", json!({"title": "T"})).field("ref"));
    assert_eq!(owner.patch(&path, json!({"kind": "question"})).pointers(), ["/kind"]);
}

#[test]
fn an_excerpt_lists_what_cites_it_to_those_who_may_read_that() {
    let owner = SERVER.sign_up();
    let reader = owner.provider("reader");
    let (excerpt, deck) = (reader.excerpt(quote("a")), owner.deck("Deck"));
    let path = format!("/v1/materials/{excerpt}/citations");
    let note = owner.post("/v1/notes", json!({"title": "Mine", "cites": [excerpt, excerpt]})).field("ref");
    let cards = owner.cards(vec![citing(qa(&deck, "Why?"), &excerpt); 3]);
    let its_note = reader.post(&format!("/v1/materials/{excerpt}/actions/card"), json!({})).field("ref");

    assert_eq!(owner.ids(&path, 2), [&*note, &cards[0], &cards[1], &cards[2], &its_note]);
    assert_eq!(column(&owner.list(&path), "type"), ["note", "card", "card", "card", "note"]);
    assert_eq!(reader.ids(&path, 2), [its_note.as_str()]);

    owner.patch(&format!("/v1/notes/{note}"), json!({"cites": []})).ok();
    owner.delete(&format!("/v1/notes/{its_note}")).ok();
    owner.patch(&format!("/v1/cards/{}", cards[0]), json!({"references": []})).ok();
    owner.delete(&format!("/v1/cards/{}", cards[1])).ok();
    assert_eq!(owner.ids(&path, 2), cards[2..]);
    owner.delete(&format!("/v1/decks/{deck}?withCards=true")).ok();
    assert!(owner.list(&path).is_empty());
}

#[test]
fn a_plugin_cites_only_what_it_may_read() {
    let owner = SERVER.sign_up();
    let plugin = owner.provider_with("plugin", &["flashcards:write", "flashcards:manage"]);
    let (own, other) = (plugin.excerpt(quote("a")), owner.provider("other").excerpt(quote("a")));
    let its_note = plugin.post(&format!("/v1/materials/{own}/actions/card"), json!({})).field("ref");
    let users_note = owner.post(&format!("/v1/materials/{own}/actions/question"), json!({})).field("ref");
    let card = qa(&owner.deck("Deck"), "Why?");

    let cards = [&own, &other, &its_note, &users_note, "nonsense"].map(|cited| citing(card.clone(), cited));
    let refused = plugin.post("/v1/cards/batch", json!({"cards": cards})).pointers();
    assert_eq!(refused, [1, 3, 4].map(|index| format!("/cards/{index}/references/0/contentRef")));

    let path = format!("/v1/cards/{}", owner.card(cards[1].clone()));
    assert_eq!(plugin.patch(&path, json!({"tags": ["a"]})).ok()["references"], cards[1]["references"]);
    assert_eq!(plugin.patch(&path, cards[3].clone()).pointers(), ["/references/0/contentRef"]);
}

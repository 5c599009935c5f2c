//! Keeping decks and cards.

use excerpta_harness::qa;
use serde_json::{Value, json};

use crate::concurrency::at_once;
use crate::{LONG_AGO, SERVER, column, text_of, with};

pub fn paragraph(text: &str) -> Value {
    json!([{"type": "paragraph", "children": [{"type": "formatted", "text": text}]}])
}

pub fn option(id: &str, is_correct: bool) -> Value {
    json!({"id": id, "label": format!("Option {id}"), "isCorrect": is_correct})
}

pub fn blank_node(id: &str, answer: &str) -> Value {
    json!({"type": "flashcard-blank", "blankId": id, "answer": answer, "children": [{"text": ""}]})
}

#[test]
fn each_type_reads_back_as_it_was_sent_and_outlives_its_plugin() {
    let owner = SERVER.sign_up();
    let plugin = owner.install("plugin", &["flashcards:write"]);
    let deck = plugin.deck("Deck");
    let types = [
        ("qa", json!({"answer": " 力 ", "hint": "F", "explanation": null, "unknown": [1.5]})),
        ("boolean", json!({"booleanAnswer": false, "referenceNotes": "p. 3"})),
        (
            "cloze",
            json!({"blanks": [{"id": "1", "placeholder": "?", "answer": "ma", "alternativeAnswers": ["am"]}]}),
        ),
        (
            "single-choice",
            json!({"options": [option("a", true), with(option("b", false), "explanation", "No.")]}),
        ),
        ("multiple-choice", json!({"options": [option("a", true), option("b", true)]})),
    ];
    let sent = types.map(|(r#type, data)| {
        json!({
            "deckId": deck, "type": r#type, "prompt": paragraph("F = ?"), "data": data, "tags": ["物理", "a,b"],
            "detail": [{"type": "whiteboard", "shapes": {"z": [null]}, "children": [{"text": "", "glow": 1}]}],
            "difficulty": "advanced", "references": [{"refType": "custom", "customContent": paragraph("F"), "title": "T"}],
        })
    });
    let created = sent.clone().map(|card| plugin.post("/v1/cards", card).ok());
    owner.delete("/v1/installations/plugin").ok();

    assert_eq!(owner.list("/v1/cards"), created);
    for (sent, created) in sent.iter().zip(&created) {
        sent.as_object().unwrap().iter().for_each(|(field, value)| assert_eq!(created[field], *value));
        assert_eq!(owner.post("/v1/cards", created.clone()).ok()["data"], sent["data"]);
    }
    assert_eq!(owner.get(&format!("/v1/decks/{deck}")).ok()["cardCount"], 10);
}

#[test]
fn markdown_reads_back_as_nodes_and_its_html_as_text() {
    let owner = SERVER.sign_up();
    let deck = owner.deck("Deck");
    let nodes = |markdown| owner.post("/v1/cards", qa(&deck, markdown)).ok()["prompt"].take();
    let leaf = |text| json!({"type": "formatted", "text": text});

    assert_eq!(nodes("a < b ____ [c] $x_1 * y_1 * z$"), paragraph("a < b ____ [c] $x_1 * y_1 * z$"));
    assert_eq!(nodes("<script>x</script>"), paragraph("<script>x</script>"));
    assert_eq!(nodes("[x](javascript:alert(1))"), paragraph("x"));
    assert_eq!(text_of(&nodes("Energy[^1]\n\n[^1]: Joules")), "Energy[^1]Joules");
    let link = json!({"type": "link", "url": "https://example.com", "children": [leaf("d")]});
    let expected = json!([
        {"type": "heading", "level": 2, "children": [leaf("a "), with(leaf("b"), "bold", true)]},
        {"type": "bulleted-list", "children": [{"type": "list-item", "children": [with(leaf("c"), "code", true), link]}]},
    ]);
    assert_eq!(nodes("## a **b**\n- `c`[d](https://example.com)"), expected);
}

#[test]
fn blank_nodes_supply_the_blanks_even_of_a_changed_prompt() {
    let owner = SERVER.sign_up();
    let prompt =
        |answer| json!([{"type": "p", "children": [blank_node("x", answer), blank_node("x", answer)]}]);
    let card =
        json!({"deckId": owner.deck("Deck"), "type": "cloze", "prompt": prompt("ma"), "data": {"hint": "H"}});
    let path = format!("/v1/cards/{}", owner.card(card));
    assert_eq!(owner.get(&path).ok()["data"], json!({"hint": "H", "blanks": [{"id": "x", "answer": "ma"}]}));

    let changed = owner.patch(&path, json!({"prompt": prompt("mv")})).ok();
    assert_eq!(changed["data"], json!({"hint": "H", "blanks": [{"id": "x", "answer": "mv"}]}));
    let sent_back = owner.patch(&path, with(changed, "prompt", prompt("mg"))).ok();
    assert_eq!(sent_back["data"]["blanks"], json!([{"id": "x", "answer": "mg"}]));
}

#[test]
fn cards_are_filtered_and_paged_as_they_are_tagged_and_moved() {
    let owner = SERVER.sign_up();
    let (first, second) = (owner.deck("First"), owner.deck("Second"));
    let tagged = |deck, tags: &[&str]| with(qa(deck, "Why?"), "tags", tags);
    let boolean =
        with(with(tagged(&second, &["a"]), "type", "boolean"), "data", json!({"booleanAnswer": true}));
    let ids = owner.cards([
        tagged(&first, &["a", "a"]),
        tagged(&first, &["A", "b"]),
        boolean,
        tagged(&second, &["b"]),
    ]);
    let found = |filter: &str| -> Vec<usize> {
        let found = owner.ids(&format!("/v1/cards?{filter}"), 1);
        found.iter().map(|id| ids.iter().position(|other| other == id).unwrap()).collect()
    };
    assert_eq!([found(""), found("tag=a"), found("type=qa")], [vec![0, 1, 2, 3], vec![0, 2], vec![0, 1, 3]]);
    assert_eq!([found("tag=a&type=boolean"), found(&format!("deckId={second}&tag=b&type=qa"))], [[2], [3]]);
    assert!(found("deckId=nonsense").is_empty());

    owner.patch(&format!("/v1/cards/{}", ids[0]), json!({"deckId": second, "tags": ["b"]})).ok();
    assert_eq!(
        [found(&format!("deckId={second}")), found("tag=a"), found("tag=b")],
        [vec![2, 3, 0], vec![2], vec![0, 1, 3]]
    );
    assert_eq!(column(&owner.pages("/v1/decks", 1).concat(), "cardCount"), [1, 3]);
    for filter in ["type=essay", "tag=%00", "limit=1001"] {
        owner.get(&format!("/v1/cards?{filter}")).problem(400, "invalid_parameter");
    }
}

#[test]
fn a_page_of_large_cards_ends_early_and_misses_none() {
    let owner = SERVER.sign_up();
    let ids =
        owner.cards(vec![with(qa(&owner.deck("Deck"), ""), "prompt", paragraph(&"x".repeat(250_000))); 40]);
    assert_eq!(owner.pages("/v1/cards", 100).iter().map(Vec::len).collect::<Vec<_>>(), [34, 6]);
    assert_eq!(owner.ids("/v1/cards", 100), ids);
}

#[test]
fn of_editors_who_read_the_same_version_only_one_writes() {
    let owner = SERVER.sign_up();
    let deck = owner.deck("Deck");
    for (path, field) in [
        (format!("/v1/cards/{}", owner.card(qa(&deck, "Why?"))), "detail"),
        (format!("/v1/decks/{deck}"), "name"),
    ] {
        let editor = owner.with_header("If-Match", owner.get(&path).header("etag").unwrap());
        let mut replies = at_once(4, |index| editor.patch(&path, json!({field: format!("Edit {index}")})));
        replies.sort_by_key(|reply| reply.status);
        assert_eq!(replies.iter().map(|reply| reply.status).collect::<Vec<_>>(), [200, 412, 412, 412]);
        editor.delete(&path).problem(412, "precondition_failed");
        let stored = owner.get(&path);
        assert_eq!((stored.ok(), stored.header("etag")), (replies[0].ok(), replies[0].header("etag")));
    }
}

#[test]
fn a_change_keeps_what_it_does_not_name_and_must_leave_a_good_card() {
    let owner = SERVER.sign_up();
    let path = format!("/v1/cards/{}", owner.card(with(qa(&owner.deck("Deck"), "Why?"), "detail", "More.")));
    let before = owner.get(&path).ok();
    assert_eq!(
        owner.patch(&path, json!({"type": "boolean", "promt": "?"})).pointers(),
        ["/promt", "/data/booleanAnswer"]
    );
    assert_eq!(
        owner.patch(&path, json!({"deckId": SERVER.sign_up().deck("Theirs"), "tags": ["a"]})).pointers(),
        ["/deckId"]
    );
    assert_eq!((owner.get(&path).ok(), &owner.list("/v1/decks")[0]["cardCount"]), (before, &json!(1)));

    let changed =
        owner.patch(&path, json!({"type": "boolean", "data": {"booleanAnswer": true}, "detail": null})).ok();
    assert_eq!((text_of(&changed["prompt"]).as_str(), &changed["detail"]), ("Why?", &Value::Null));
    assert_eq!(owner.list("/v1/cards?type=boolean"), [changed]);
}

#[test]
fn a_deck_with_cards_is_deleted_only_with_them() {
    let owner = SERVER.sign_up();
    let (deck, other) = (owner.deck("Deck"), owner.deck("Other"));
    let ids = owner.cards([&deck, &other].map(|deck| with(qa(deck, "Why?"), "tags", json!(["a"]))));
    ids.iter().for_each(|card| drop(owner.review(card, "good", Some(LONG_AGO)).ok()));

    owner.delete(&format!("/v1/decks/{deck}")).problem(409, "deck_not_empty");
    assert_eq!(owner.delete(&format!("/v1/decks/{deck}?withCards=true")).status, 204);
    for list in ["/v1/cards", "/v1/cards?tag=a", "/v1/reviews/due"] {
        assert_eq!(owner.ids(list, 9), ids[1..]);
    }
    assert_eq!(column(&owner.list("/v1/reviews"), "cardId"), ids[1..]);
    let tags = SERVER.sql(&format!("select from card_tags where workspace_id = '{}'", owner.workspace_id));
    assert_eq!(tags.len(), 1);
}

#[test]
fn a_batch_is_stored_in_order_or_not_at_all() {
    let owner = SERVER.sign_up();
    let deck = owner.deck("Deck");
    let mut cards: Vec<Value> = (0..1500).map(|index| qa(&deck, &format!("Card {index}"))).collect();
    let ids = owner.cards(cards.clone());
    let stored = owner.pages("/v1/cards", 1000).concat();
    assert_eq!(column(&stored, "id"), ids);
    assert!(stored.iter().zip(&cards).all(|(stored, sent)| text_of(&stored["prompt"]) == sent["prompt"]));

    let refused = |cards: &[Value]| owner.post("/v1/cards/batch", json!({"cards": cards})).pointers();
    cards[1499]["deckId"] = SERVER.sign_up().deck("Theirs").into();
    assert_eq!(refused(&cards), ["/cards/1499/deckId"]);
    (cards[3], cards[1100]["prompt"]) = (json!([]), json!(" "));
    assert_eq!(refused(&cards), ["/cards/3", "/cards/1100/prompt"]);
    assert_eq!(refused(&vec![json!({}); 20_001]), ["/cards"]);
    assert_eq!(refused(&vec![json!({}); 20_000]).len(), 100);
    assert_eq!(owner.list("/v1/decks")[0]["cardCount"], 1500);
    assert!(owner.cards([]).is_empty());
}

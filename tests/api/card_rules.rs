//! What a card is refused for, and what is mended instead.

use excerpta_harness::qa;
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::cards::{blank_node, option, paragraph};
use crate::{SERVER, seeded, text_of, with};

fn nested(depth: usize) -> Value {
    (0..depth).fold(json!([{"text": "Deep."}]), |children, _| json!([{"type": "list", "children": children}]))
}

#[test]
fn each_rule_of_a_type_has_its_pointer() {
    let owner = SERVER.sign_up();
    let card = qa(&owner.deck("Deck"), "Why?");
    let (right, wrong, blank) = (option("a", true), option("b", false), json!({"id": "1", "answer": "A"}));
    let many: Vec<_> = (0..51).map(|id| option(&id.to_string(), true)).collect();
    let cases: [(&str, Value, &[&str]); _] = [
        ("qa", json!(null), &[""]),
        ("qa", json!({}), &["/answer"]),
        ("qa", json!({"answer": " \n", "hint": 1}), &["/hint", "/answer"]),
        ("qa", json!({"answer": "长".repeat(20_001)}), &["/answer"]),
        ("boolean", json!({"booleanAnswer": "true"}), &["/booleanAnswer"]),
        ("cloze", json!({}), &["/blanks"]),
        ("cloze", json!({"blanks": []}), &["/blanks"]),
        (
            "cloze",
            json!({"blanks": [blank, blank, {"id": "2", "answer": ""}]}),
            &["/blanks/1/id", "/blanks/2/answer"],
        ),
        (
            "cloze",
            json!({"blanks": [with(blank.clone(), "alternativeAnswers", json!(["B", " "]))]}),
            &["/blanks/0/alternativeAnswers/1"],
        ),
        ("single-choice", json!({"options": [right]}), &["/options"]),
        ("single-choice", json!({"options": [right, option("b", true)]}), &["/options"]),
        ("single-choice", json!({"options": [right, option("a", false)]}), &["/options/1/id"]),
        ("single-choice", json!({"options": [right, option("\0", false)]}), &["/options/1/id"]),
        (
            "single-choice",
            json!({"options": [right, with(wrong.clone(), "label", " ")]}),
            &["/options/1/label"],
        ),
        (
            "single-choice",
            json!({"options": [["a", "A", true], {}]}),
            &["/options/0", "/options/1/id", "/options/1/label", "/options/1/isCorrect"],
        ),
        ("multiple-choice", json!({"options": [wrong, option("c", false)]}), &["/options"]),
        ("multiple-choice", json!({"options": many}), &["/options"]),
    ];
    for (r#type, data, pointers) in cases {
        let refused =
            owner.post("/v1/cards", with(with(card.clone(), "type", r#type), "data", data)).pointers();
        assert_eq!(refused, pointers.iter().map(|pointer| format!("/data{pointer}")).collect::<Vec<_>>());
    }
    assert!(owner.list("/v1/cards").is_empty());
}

#[test]
fn each_rule_of_a_field_has_its_pointer() {
    let owner = SERVER.sign_up();
    let card = qa(&owner.deck("Deck"), "Why?");
    let deep_attribute = (0..100).fold(json!(0), |inner, _| json!([inner]));
    let cases = [
        ("deckId", json!(null), ""),
        ("deckId", json!("nonsense"), ""),
        ("type", json!("essay"), ""),
        ("difficulty", json!("hard"), ""),
        ("tag", json!("misspelt"), ""),
        ("prompt", json!([]), ""),
        ("prompt", paragraph(" "), ""),
        ("prompt", json!({"text": "Why?"}), ""),
        ("prompt", json!([{"type": "p", "children": [{"text": 1}]}]), "/0/children/0/text"),
        ("prompt", json!([{"type": "p", "text": "Why?"}]), "/0/children"),
        ("prompt", nested(31), ""),
        ("prompt", json!(">".repeat(31) + "Why?"), ""),
        ("prompt", json!("x".repeat(50_001)), ""),
        ("prompt", json!("x\n\n".repeat(16_000)), ""),
        ("prompt", paragraph(&"x".repeat(256 << 10)), ""),
        ("detail", json!([{"type": "p", "children": [], "deep": deep_attribute}]), ""),
        ("tags", json!(["a", " "]), "/1"),
        ("tags", json!(vec!["a"; 51]), ""),
        ("references", json!([{"refType": "web"}]), "/0/refType"),
        ("references", json!([{"refType": "custom", "title": "T"}]), "/0/customContent"),
    ];
    for (field, value, rest) in cases {
        assert_eq!(
            owner.post("/v1/cards", with(card.clone(), field, value)).pointers(),
            [format!("/{field}{rest}")]
        );
    }
    owner.card(with(card.clone(), "prompt", nested(30)));

    let cloze =
        with(with(card, "type", "cloze"), "prompt", json!([blank_node("x", "A"), blank_node("x", "B")]));
    assert_eq!(owner.post("/v1/cards", cloze.clone()).pointers(), ["/prompt/1/blankId"]);
    let other_blanks = with(cloze, "data", json!({"blanks": [{"id": "y", "answer": "A"}]}));
    assert_eq!(owner.post("/v1/cards", other_blanks).pointers(), ["/prompt/0/blankId", "/prompt/1/blankId"]);
    assert_eq!(owner.post("/v1/decks", json!({"name": " "})).pointers(), ["/name"]);
}

#[test]
fn nul_and_half_an_emoji_become_the_replacement_character() {
    let owner = SERVER.sign_up();
    let damaged = |body: Value| body.to_string().replace('§', r"a\u0000\ud83d😀");
    let deck = owner.call("POST", "/v1/decks").bytes(damaged(json!({"name": "§"})));
    let card = json!({"deckId": deck.field("id"), "type": "qa", "prompt": "§", "detail": paragraph("§"), "data": {"answer": "§"}, "tags": ["§"]});
    owner.call("POST", "/v1/cards/batch").bytes(damaged(json!({"cards": [card]}))).ok();

    let stored = &owner.list("/v1/cards")[0];
    let texts = [
        deck.field("name").into(),
        text_of(&stored["prompt"]).into(),
        text_of(&stored["detail"]).into(),
        stored["data"]["answer"].clone(),
        stored["tags"][0].clone(),
    ];
    assert_eq!(texts, ["a\u{fffd}\u{fffd}😀"; 5]);
}

#[test]
fn a_body_that_is_broken_or_endlessly_deep_is_refused() {
    let owner = SERVER.sign_up();
    let card = qa(&owner.deck("Deck"), "§").to_string();
    let deep = card.replace("\"§\"", &("[".repeat(200_000) + &"]".repeat(200_000)));
    assert_eq!(owner.call("POST", "/v1/cards").bytes(&deep).pointers(), ["/prompt"]);
    assert_eq!(
        owner.call("POST", "/v1/cards/batch").bytes(format!("{{\"cards\":[{deep}]}}")).pointers(),
        ["/cards/0/prompt"]
    );
    for (path, body) in [("/v1/cards", &*card.replace('}', "")), ("/v1/cards/batch", "{\"cards\":[]} x")] {
        owner.call("POST", path).bytes(body).problem(400, "malformed_body");
    }
    assert_eq!(owner.post("/v1/cards/batch", json!({"cards": {}})).pointers(), ["/cards"]);
}

#[test]
fn any_markdown_is_refused_or_gives_nodes_that_can_be_sent_again() {
    let owner = SERVER.sign_up();
    let deck = owner.deck("Deck");
    let piece = prop_oneof![
        r#"[-+=#>*_`~|$&<\[\]()!\\"]{1,3}"#,
        "[ \n]{1,4}",
        "[a-c1]{1,3}",
        r"\]\(http://a\)|\n\|a\|\n\|-\|\n|1\. |<b>"
    ];
    proptest!(seeded(64), |(pieces in prop::collection::vec(piece, 1..24))| {
        let reply = owner.post("/v1/cards", qa(&deck, &pieces.concat()));
        if reply.status == 201 {
            prop_assert_eq!(&owner.post("/v1/cards", reply.ok()).ok()["prompt"], &reply.ok()["prompt"]);
        } else {
            prop_assert_eq!(reply.pointers(), ["/prompt"]);
        }
    });
}

#[test]
fn the_key_that_serde_reserves_is_refused_wherever_json_is_kept() {
    let owner = SERVER.sign_up();
    let plugin = owner.provider_with("plugin", &["flashcards:write"]);
    let send = |method, path, body: Value| {
        plugin
            .call(method, path)
            .bytes(body.to_string().replace("reserved", "$serde_json::private::RawValue"))
    };
    let cloze = |data| json!({"deckId": "", "type": "cloze", "prompt": [blank_node("x", "A")], "data": data});
    let patch = json!({"upsert": [with(crate::quote("a"), "anchor", json!({"reserved": "x"}))]});

    send("PATCH", "/v1/sources/book", patch).problem(400, "malformed_body");
    send("POST", "/v1/cards", cloze(json!({"reserved": "x"}))).problem(400, "malformed_body");
    // It comes first only once the supplied blanks are put last.
    assert_eq!(
        send("POST", "/v1/cards", cloze(json!({"blanks": null, "reserved": "x"}))).pointers(),
        ["/data"]
    );
}

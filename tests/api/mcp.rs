//! `/mcp`, and its built-in tools.

use excerpta_harness::Client;
use serde_json::{Value, json};

use crate::{SERVER, column, numbered, quote, with};

#[track_caller]
fn answer(client: &Client, tool: &str, arguments: Value) -> Value {
    serde_json::from_str(&client.call_tool(tool, arguments).unwrap().unwrap()).unwrap()
}

#[track_caller]
fn refusal(client: &Client, tool: &str, arguments: Value) -> String {
    client.call_tool(tool, arguments).unwrap().unwrap_err()
}

#[test]
fn a_client_finds_an_excerpt_and_makes_a_note_and_cards_of_it() {
    let owner = SERVER.sign_up();
    let excerpt = owner
        .provider("reader")
        .excerpt(json!({"externalId": "1", "quote": "学而时习之", "location": "p. 1"}));
    let client = owner.mcp_client(true);
    let found = answer(&client, "search_excerpts", json!({"query": "时习", "sourceKey": "", "cursor": ""}));
    assert_eq!(
        found,
        json!({"total": 1, "hits": [{"ref": excerpt, "quote": "学而时习之", "source": "book", "location": "p. 1"}]})
    );
    assert_eq!(
        answer(&client, "read_material", json!({"ref": excerpt})),
        owner.get(&format!("/v1/materials/{excerpt}")).ok()
    );
    assert_eq!(answer(&client, "list_sources", json!({}))["items"][0]["key"], "book");

    let note = answer(&client, "run_action", json!({"ref": excerpt, "action": "card", "title": "Learning"}))
        ["ref"]
        .take();
    assert_eq!(answer(&client, "search_notes", json!({"query": "learn"}))["hits"][0]["ref"], note);
    let deck = answer(&client, "create_deck", json!({"name": "论语"}))["id"].take();
    let card = answer(
        &client,
        "create_card",
        json!({"deckId": deck, "type": "qa", "prompt": "Who?", "data": {"answer": "孔子"}}),
    );
    assert_eq!(owner.list("/v1/cards"), [card]);
    assert_eq!(answer(&client, "list_decks", json!({}))["items"], json!(owner.list("/v1/decks")));
}

#[test]
fn a_search_pages_and_cuts_long_texts() {
    let owner = SERVER.sign_up();
    owner.provider("reader").replace("book", numbered(3, &"word ".repeat(1000))).ok();
    let first = answer(&owner, "search_excerpts", json!({"query": "word", "limit": 2}));
    let second = answer(
        &owner,
        "search_excerpts",
        json!({"query": "word", "limit": 2, "cursor": first["nextCursor"]}),
    );
    assert_eq!((second["hits"].as_array().unwrap().len(), &second["nextCursor"]), (1, &Value::Null));
    assert!(second["hits"][0]["quote"].as_str().unwrap().ends_with("word …"));
}

#[test]
fn bad_arguments_are_an_error_result_that_names_the_field() {
    let owner = SERVER.sign_up();
    assert!(refusal(&owner, "search_excerpts", json!({})).contains("query"));
    assert!(
        refusal(&owner, "search_excerpts", json!({"query": "a", "limit": 0})).contains("arguments/limit")
    );
    assert!(refusal(&owner, "search_excerpts", json!({"query": "a", "cursor": "x"})).contains("cursor"));
    assert!(refusal(&owner, "list_decks", json!({"dek": 1})).contains("dek"));
    let card = json!({"deckId": owner.deck("Deck"), "type": "qa", "prompt": " ", "data": {"answer": ""}});
    let broken = refusal(&owner, "create_card", card);
    assert!(broken.contains("/prompt") && broken.contains("/data/answer"), "{broken}");
    for tool in ["search_excerpts", "search_notes", "list_sources"] {
        answer(&owner, tool, json!({"query": "\0"}));
    }
    let posted = |body: &str| {
        owner.call("POST", "/mcp").header("Accept", "application/json, text/event-stream").bytes(body).status
    };
    assert!(
        ["", "{", "[]", "{}", &"[".repeat(9999)].map(posted).iter().all(|status| (400..500).contains(status))
    );
    assert_eq!((posted(&" ".repeat(2 << 20)), owner.get("/mcp").status), (413, 405));
}

#[test]
fn a_plugin_reads_only_its_own_and_another_tenant_nothing() {
    let owner = SERVER.sign_up();
    let excerpt = json!({"ref": owner.provider("reader").excerpt(quote("a"))});
    for caller in [&*owner.provider("other"), &*SERVER.sign_up()] {
        assert_eq!(refusal(caller, "read_material", excerpt.clone()), "There is no such material.");
        refusal(caller, "run_action", with(excerpt.clone(), "action", "card"));
    }
}

#[test]
fn annotations_tell_a_client_what_to_ask_about() {
    let owner = SERVER.sign_up();
    let _calls = owner.install("reader", &[]).offer_tools("group", &["tool"]);
    let listed = owner.mcp("tools/list", json!({})).ok();
    let hints = |name: &str| {
        let tool =
            listed["result"]["tools"].as_array().unwrap().iter().find(|tool| tool["name"] == name).unwrap();
        ["readOnlyHint", "destructiveHint"].map(|hint| tool["annotations"][hint].as_bool().unwrap())
    };
    assert_eq!(
        ["list_decks", "create_card", "group__tool"].map(hints),
        [[true, false], [false, false], [false, true]]
    );
}

#[test]
fn a_clients_token_dies_when_it_is_revoked_or_its_member_leaves() {
    let owner = SERVER.sign_up();
    let editor = owner.add_member("editor");
    let [revoked, kept] = [(); 2]
        .map(|()| editor.with_token(&editor.post("/v1/mcp-tokens", json!({"name": "a"})).field("token")));
    assert!(!kept.tool_names().contains(&"create_card".into()));
    let tokens = editor.list("/v1/mcp-tokens");
    assert_eq!(column(&tokens, "lastUsedAt").iter().map(Value::is_null).collect::<Vec<_>>(), [true, false]);

    let status = |client: &Client| client.mcp("tools/list", json!({})).status;
    editor.delete(&format!("/v1/mcp-tokens/{}", tokens[0]["id"].as_str().unwrap())).ok();
    editor.delete("/v1/sessions/current").ok();
    assert_eq!([status(&revoked), status(&kept)], [401, 200]);
    owner.delete(&format!("/v1/members/{}", editor.id)).ok();
    assert_eq!(status(&kept), 401);
}

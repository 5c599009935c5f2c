//! A plugin proposes, and the user confirms.

use std::thread;

use excerpta_harness::{Client, Line, Reply, qa};
use serde_json::{Value, json};

use crate::cards::paragraph;
use crate::generation::GRANT;
use crate::{MODELS, SERVER, column, own_server, with};

/// Gives its path.
fn open(plugin: &Client, session: Value) -> String {
    format!(
        "/v1/card-sessions/{}",
        plugin.post("/v1/card-sessions", with(session, "content", "F = ma")).field("id")
    )
}

fn close(caller: &Client, session: &str, status: &str) -> Reply {
    caller.post(&format!("{session}/close"), json!({"status": status}))
}

#[test]
fn a_plugin_with_no_permission_gets_the_cards_that_the_user_saved() {
    let owner = SERVER.sign_up();
    let (plugin, deck) = (owner.install("plugin", &[]), owner.deck("Deck"));
    owner.card(qa(&deck, "Not for the plugin."));
    let session = open(&plugin, json!({"title": "Newton", "deckId": deck}));
    assert!(
        plugin.get(&session).field("url").starts_with(&format!("http://{}/card-sessions/", SERVER.address))
    );
    plugin.post("/v1/card-sessions", json!({"content": "More."})).problem(409, "session_already_open");
    assert!(session.ends_with(&plugin.ids("/v1/card-sessions", 1)[0]));

    let done = thread::scope(|scope| {
        let waiting = scope.spawn(|| plugin.get(&format!("{session}?wait=60")).ok());
        for card in
            [with(qa("", "Why?"), "deckId", Value::Null), with(qa(&deck, "How?"), "references", json!([]))]
        {
            owner.post(&format!("{session}/cards"), card).ok();
        }
        close(&plugin, &session, "completed").problem(403, "permission_denied");
        close(&owner, &session, "completed").ok();
        waiting.join().unwrap()
    });
    let cards = done["cards"].as_array().unwrap();
    assert_eq!((&done["status"], &cards[..]), (&json!("completed"), &owner.list("/v1/cards")[1..]));
    let itself = json!([{"refType": "custom", "customContent": paragraph("F = ma"), "title": "Newton"}]);
    assert_eq!(column(cards, "references"), [itself, json!([])]);
    owner.install("other", &["flashcards:read"]).get(&session).problem(404, "not_found");
}

#[test]
fn cancelling_keeps_what_was_saved_and_takes_no_more() {
    let owner = SERVER.sign_up();
    let (plugin, card) = (owner.install("plugin", &[]), qa(&owner.deck("Deck"), "Why?"));
    let session = open(&plugin, json!({}));
    let save = |card| owner.post(&format!("{session}/cards"), card);
    assert_eq!(save(with(card.clone(), "deckId", Value::Null)).pointers(), ["/deckId"]);
    let saved = save(card.clone()).ok();

    assert_eq!(close(&plugin, &session, "cancelled").ok(), close(&owner, &session, "cancelled").ok());
    save(card).problem(409, "session_closed");
    close(&owner, &session, "completed").problem(409, "session_closed");
    assert_eq!(
        (plugin.get(&session).ok()["cards"].take(), owner.list("/v1/cards")),
        (json!([saved]), vec![saved])
    );
    assert_ne!(open(&plugin, json!({})), session);
}

#[test]
fn a_session_ends_when_it_is_idle_or_its_plugin_may_not_go_on() {
    let owner = SERVER.sign_up();
    let (plugin, card) = (owner.install("plugin", &[GRANT]), qa(&owner.deck("Deck"), "Why?"));
    let idle_for = |minutes: u8| {
        let workspace = &owner.workspace_id;
        SERVER.sql(&format!("update card_sessions set active_at = to_timestamp(epoch_ms(active_at) / 1000 - 60 * {minutes}) where workspace_id = '{workspace}'"))
    };
    let session = open(&plugin, json!({}));
    for caller in [&*owner, &*plugin] {
        idle_for(40);
        assert_eq!(caller.get(&session).field("status"), "open");
    }
    idle_for(40);
    assert_eq!(plugin.get(&format!("{session}?wait=60")).field("status"), "cancelled");

    for (mode, change) in [("ai", json!({"permissions": []})), ("manual", json!({"enabled": false}))] {
        let session = open(&plugin, json!({"mode": mode}));
        owner.patch("/v1/installations/plugin", change).ok();
        owner.patch("/v1/installations/plugin", json!({"enabled": true, "permissions": [GRANT]})).ok();
        assert!(plugin.list("/v1/card-sessions").is_empty());
        owner.post(&format!("{session}/cards"), card.clone()).problem(409, "session_closed");
    }
}

#[test]
fn a_bad_proposal_is_refused() {
    let owner = SERVER.sign_up();
    let plugin = owner.install("plugin", &[]);
    let propose = |session| plugin.post("/v1/card-sessions", session);
    let reference =
        json!({"refType": "content", "contentRef": owner.provider("other").excerpt(crate::quote("a"))});
    let foreign =
        json!({"content": "F", "deckId": SERVER.sign_up().deck("Theirs"), "references": [reference]});
    assert_eq!(propose(foreign).pointers(), ["/deckId", "/references/0/contentRef"]);
    assert_eq!(propose(json!({"content": "F", "mode": "magic"})).pointers(), ["/mode"]);
    propose(json!({"content": paragraph(" ")})).problem(422, "content_blank");
    plugin.get(&format!("{}?wait=301", open(&plugin, json!({})))).problem(400, "invalid_parameter");
}

#[test]
fn an_ai_session_drafts_on_the_plugins_quota_until_it_closes() {
    let owner = SERVER.sign_up();
    let plugin = owner.install("plugin", &[GRANT]);
    let draft = |session: &str| owner.call("POST", &format!("{session}/drafts")).send();
    MODELS.script([Line::says_a_card()]).assign_to(&owner);
    let manual = open(&plugin, json!({}));
    draft(&manual).problem(409, "session_manual");
    close(&plugin, &manual, "cancelled").ok();

    let session = open(&plugin, json!({"mode": "ai", "deckId": owner.deck("Deck")}));
    let saved = owner.post(&format!("{session}/cards"), draft(&session).ok()["drafts"][0].take()).ok();
    assert_eq!(saved["references"][0]["customContent"], paragraph("F = ma"));
    assert_eq!(column(&owner.list("/v1/ai/quotas"), "requestsToday"), [1]);

    let model = MODELS.script([Line::SaysLater(String::new())]).assign_to(&owner);
    thread::scope(|scope| {
        scope.spawn(|| draft(&session).problem(409, "session_closed"));
        model.wait_until_asked();
        close(&plugin, &session, "cancelled").ok();
    });
    model.wait_until_hung_up_on();
}

#[test]
fn a_wait_is_answered_when_the_service_stops() {
    let mut server = own_server();
    let plugin = server.sign_up().install("plugin", &[]);
    let path = format!("{}?wait=300", open(&plugin, json!({})));
    let waiting = thread::spawn(move || plugin.get(&path).field("status"));
    excerpta_harness::wait_until("the plugin waits", || {
        server.sql("select from pg_stat_activity where query like 'select id from live_card_sessions%'").pop()
    });
    server.signal(nix::sys::signal::Signal::SIGTERM);
    assert_eq!(waiting.join().unwrap(), "open");
    assert!(server.wait().success() && !server.log().contains("did not finish in time"));
}

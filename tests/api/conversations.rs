//! Conversations, with a scripted model.

use excerpta_harness::{Conversation, Line, Script, User, wait_until};
use nix::sys::signal::Signal;
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::{MODELS, SERVER, column, quote, seeded};

fn with_model(member: &User, lines: impl Into<Vec<Line>>) -> (Conversation, Script) {
    (member.converse(), MODELS.script(lines).assign_for("chat", member))
}

fn of_type(events: &[Value], r#type: &str) -> Vec<Value> {
    events.iter().filter(|event| event["type"] == r#type).cloned().collect()
}

/// Each event in a few words.
fn outline(events: &[Value]) -> Vec<String> {
    let line = |event: &Value| {
        let detail = ["text", "status", "reason", "decision"].iter().find_map(|field| event[field].as_str());
        format!("{} {}", event["type"].as_str().unwrap(), detail.unwrap_or_default()).trim_end().to_owned()
    };
    events.iter().map(line).collect()
}

fn results(events: &[Value]) -> Vec<Value> {
    column(&of_type(events, "tool/result"), "result")
}

fn sent(model: &Script, request: usize) -> Vec<Value> {
    model.requests()[request]["body"]["messages"].as_array().unwrap()[1..].to_vec()
}

#[test]
fn a_turn_searches_and_answers_with_citations() {
    let owner = SERVER.sign_up();
    let excerpt = owner.provider("reader").excerpt(quote("simplicity"));
    let answer = format!("Simplify [[{excerpt}]], or not [[{}]].", owner.id);
    let (chat, model) = with_model(
        &owner,
        [Line::calls(&[("search_excerpts", r#"{"query":"simplicity"}"#)]), Line::writes(&answer)],
    );
    let events = chat.ask("What of simplicity?");
    assert_eq!(
        outline(&events),
        [
            "turn/start",
            "user/message What of simplicity?",
            "step/start",
            "tool/call preparing",
            "tool/call started",
            "tool/result",
            "step/start",
            &format!("assistant/message {answer}"),
            "turn/end completed",
        ]
    );
    assert_eq!(json!(column(&events, "nodeId")), json!([1, 2, 3, 4, 4, 4, 7, 7, 1]));
    assert_eq!((&events[7]["cites"], &events[5]["call"]), (&json!([excerpt]), &events[4]["call"]));

    let result = &events[5]["result"];
    assert_eq!(
        (&result["render"]["version"], &result["render"]["data"]["hits"][0]["ref"]),
        (&json!(1), &json!(excerpt))
    );
    let [_, call, tool] = &sent(&model, 1)[..] else { panic!() };
    assert_eq!(
        *tool,
        json!({"role": "tool", "tool_call_id": call["tool_calls"][0]["id"], "content": result["content"]})
    );
    assert_eq!(owner.list("/v1/conversations")[0]["title"], "What of simplicity?");
}

#[test]
fn text_streams_to_another_node_and_a_reload_shows_the_same() {
    let (chat, model) = with_model(&SERVER.sign_up(), [Line::writes_and_waits("学而", "时习之")]);
    let node = SERVER.second_node();
    let stream = chat.member.at(&node.address).events(&format!("{}/stream", chat.path));
    let mut live =
        stream.flat_map(|message| message.data.as_array().unwrap().clone()).map(|mut it| it["event"].take());
    chat.send("Go on", "queue").ok();
    let mut seen: Vec<Value> = live.by_ref().take(4).collect();
    assert_eq!((&seen[3]["text"], &chat.events()), (&json!("学而"), &seen));

    model.release();
    seen.extend(live.take(3));
    seen.retain(|event| event["type"] != "assistant/delta");
    assert_eq!((&seen[3]["text"], &chat.settled()), (&json!("学而时习之"), &seen));
}

#[test]
fn a_message_during_a_turn_steers_it_or_waits_for_the_next() {
    let Line::Streams(call) = Line::calls(&[("list_decks", "")]) else { panic!() };
    let (chat, model) = with_model(
        &SERVER.sign_up(),
        [Line::Streams([vec![Value::Null], call].concat()), Line::writes("Done.")],
    );
    chat.send("First", "queue").ok();
    model.wait_until_asked();
    chat.send("Later", "queue").ok();
    chat.send("Now", "steer").ok();
    let last = chat.member.get(&format!("{}/events?limit=1", chat.path)).ok();
    assert_eq!(json!(column(last["items"].as_array().unwrap(), "number")), json!([5, 4]));

    model.release();
    assert_eq!(
        outline(&chat.settled())[8..],
        [
            "user/message Now",
            "step/start",
            "assistant/message Done.",
            "turn/end completed",
            "turn/start",
            "user/message Later",
            "step/start",
            "assistant/message Done.",
            "turn/end completed",
        ]
    );
    assert_eq!(column(&sent(&model, 2), "role"), ["user", "assistant", "tool", "user", "assistant", "user"]);
}

#[test]
fn a_cancelled_turn_keeps_its_text_and_hangs_up_on_the_model() {
    let (chat, model) = with_model(&SERVER.sign_up(), [Line::writes_and_waits("So far", " and no further")]);
    chat.send("Go", "queue").ok();
    chat.wait_for("assistant/delta");
    chat.cancel();
    assert_eq!(outline(&chat.settled())[3..], ["assistant/message So far", "turn/end cancelled"]);
    model.wait_until_hung_up_on();
}

#[test]
fn a_tool_that_writes_waits_for_the_member() {
    let owner = SERVER.sign_up();
    let create = Line::calls(&[("create_deck", r#"{"name":"Deck"}"#)]);
    let (chat, _) =
        with_model(&owner, [create.clone(), create.clone(), create.clone(), create, Line::writes("Done.")]);
    chat.send("Make decks", "queue").ok();
    for (decision, decks_before) in [("deny", 0), ("allow", 0), ("always", 1)] {
        wait_until("it asks", || chat.events().pop().filter(|event| event["status"] == "asking"));
        assert_eq!(owner.list("/v1/decks").len(), decks_before);
        chat.decide(decision);
    }
    assert_eq!(column(&results(&chat.settled()), "isError"), [true, false, false, false]);
    owner
        .post(&format!("{}/decisions", chat.path), json!({"nodeId": 4, "decision": "allow"}))
        .problem(409, "call_not_asking");
}

#[test]
fn always_allow_ends_with_the_plugins_version_and_is_no_other_plugins() {
    let owner = SERVER.sign_up();
    let plugin = owner.install("reader", &[]);
    let mut calls = plugin.offer_tools("words", &["define"]);
    let [define, done] = [Line::calls(&[("words__define", "{}")]), Line::writes("Done.")];
    let (chat, model) = with_model(&owner, [define.clone(), done, define]);
    chat.send("Define", "queue").ok();
    chat.decide("always");
    let render = json!({"version": 2, "data": {"secret": "for the card"}});
    plugin.answer_call(&calls.next().unwrap().data, json!({"content": "to learn", "render": render})).ok();
    assert_eq!(results(&chat.settled())[0]["render"], render);
    assert!(!json!(sent(&model, 1)).to_string().contains("for the card"));

    let is_allowed = |index: usize| owner.list("/v1/tool-groups")[index]["tools"][0]["alwaysAllowed"] == true;
    let _calls = plugin.offer_tools("words", &["define"]);
    owner.install("twin", &[]).register_tools("words", &["define"]);
    assert_eq!([is_allowed(1), is_allowed(2)], [true, false]);
    owner
        .patch(
            "/v1/installations/reader",
            json!({"manifest": {"id": "reader", "name": "R", "version": "1.0.1"}}),
        )
        .ok();
    assert!(!is_allowed(1));

    // What the member was asked about is what runs, or nothing does.
    chat.send("Again", "queue").ok();
    wait_until("it asks", || chat.events().pop().filter(|event| event["status"] == "asking"));
    owner
        .patch(
            "/v1/installations/reader",
            json!({"manifest": {"id": "reader", "name": "R", "version": "2.0.0"}}),
        )
        .ok();
    chat.decide("allow");
    let second = wait_until("the call ends", || results(&chat.events()).get(1).cloned());
    assert!(second["content"].as_str().unwrap().contains("changed"));
    chat.cancel();
}

#[test]
fn cancelling_a_turn_cancels_its_call() {
    let owner = SERVER.sign_up();
    let mut calls = owner.install("reader", &[]).offer_tools("words", &["define"]);
    let (chat, _) = with_model(&owner, [Line::calls(&[("words__define", "{}"), ("list_decks", "{}")])]);
    chat.send("Define", "queue").ok();
    chat.decide("allow");
    assert_eq!(calls.next().unwrap().name, "call");
    chat.cancel();
    assert_eq!(calls.next().unwrap().name, "cancel");
    assert_eq!(
        column(&results(&chat.settled()), "content"),
        [
            "The user cancelled the turn while the tool ran. It may have had its effect.",
            "The user cancelled the turn before the tool ran.",
        ]
    );
}

#[test]
fn malformed_calls_are_error_results_that_the_model_reads() {
    let huge = json!({"query": "x".repeat(100_000)}).to_string();
    let calls = [
        ("search_excerpts", "{\"query\": \0"),
        ("search_excerpts", "[]"),
        ("search_excerpts", &huge),
        ("no such\0tool", "{}"),
    ];
    let (chat, model) = with_model(&SERVER.sign_up(), [Line::calls(&calls), Line::writes("Sorry.")]);
    assert_eq!(chat.ask("Go").last().unwrap()["reason"], "completed");
    let messages = sent(&model, 1);
    for (message, cause) in messages[2..].iter().zip(["not JSON", "schema", "64 KiB", "no tool"]) {
        assert!(message["content"].as_str().unwrap().contains(cause), "{message}");
    }
    assert!(
        messages[1]["tool_calls"]
            .as_array()
            .unwrap()
            .iter()
            .all(|call| call["function"]["arguments"] == "{}")
    );
}

#[test]
fn a_turn_ends_at_its_limit_of_steps() {
    let (chat, model) = with_model(&SERVER.sign_up(), [Line::calls(&[("list_decks", "{}")])]);
    assert_eq!(
        (&chat.ask("Go").last().unwrap()["reason"], model.requests().len()),
        (&json!("step_limit"), 12)
    );
    let pages = chat.member.pages(&format!("{}/events", chat.path), 7).concat();
    assert_eq!(column(&pages, "event").into_iter().rev().collect::<Vec<_>>(), chat.events());
}

#[test]
fn a_model_that_fails_ends_the_turn_and_the_next_goes_on() {
    let owner = SERVER.sign_up();
    owner.converse().send("Go", "queue").problem(409, "model_not_assigned");
    let failures = [
        Line::Answers(500, r#"{"error": {"message": "Overloaded"}}"#.into()),
        Line::Answers(200, "<html>".into()),
    ];
    let (chat, _) = with_model(&owner, [&failures[..], &[Line::Says("Not streamed.".into())]].concat());
    let end = chat.ask("One").pop().unwrap();
    assert!(end["code"] == "model_failed" && end["detail"].as_str().unwrap().contains("Overloaded"));
    assert_eq!(chat.ask("Two").pop().unwrap()["reason"], "failed");
    assert!(outline(&chat.ask("Three")).contains(&"assistant/message Not streamed.".into()));
}

#[test]
fn a_turn_whose_node_dies_is_ended_and_the_queue_goes_on() {
    for signal in [Signal::SIGTERM, Signal::SIGKILL] {
        let (chat, _) =
            with_model(&SERVER.sign_up(), [Line::writes_and_waits("So far", ""), Line::writes("Next.")]);
        let mut node = SERVER.second_node();
        chat.at(&node.address).send("One", "queue").ok();
        chat.wait_for("assistant/delta");
        chat.send("Two", "queue").ok();
        node.signal(signal);
        node.wait();
        let lines = outline(&chat.settled());
        assert_eq!(
            lines[4..8],
            ["assistant/message So far", "turn/end interrupted", "turn/start", "user/message Two"]
        );
        assert_eq!(lines.last().unwrap(), "turn/end completed");
    }
}

#[test]
fn a_turn_stops_when_its_conversation_or_its_member_is_gone() {
    let owner = SERVER.sign_up();
    for is_deleted in [true, false] {
        let (chat, model) = with_model(&owner.add_member("viewer"), [Line::writes_and_waits("So far", "")]);
        chat.send("Go", "queue").ok();
        chat.wait_for("assistant/delta");
        chat.member.delete(if is_deleted { &chat.path } else { "/v1/sessions/current" }).ok();
        model.wait_until_hung_up_on();
    }
}

#[test]
fn old_turns_are_left_out_whole_once_they_no_longer_fit() {
    let (chat, model) = with_model(&SERVER.sign_up(), [Line::writes(&"x".repeat(25_000))]);
    for text in ["1", "2", "3", "4", "5"] {
        chat.ask(text);
    }
    let asked: Vec<_> = sent(&model, 4).into_iter().filter(|it| it["role"] == "user").collect();
    assert_eq!(column(&asked, "content"), ["3", "4", "5"]);
}

#[test]
fn large_results_do_not_push_out_what_was_said() {
    let owner = SERVER.sign_up();
    let note =
        owner.post("/v1/notes", json!({"title": "Long", "markdown": "word ".repeat(18_000)})).field("ref");
    let arguments = json!({"ref": note}).to_string();
    let reads = Line::calls(&[("read_material", &*arguments); 3]);
    let (chat, model) = with_model(&owner, [Line::writes("Noted."), reads, Line::writes("Read.")]);
    for text in ["I study Thoreau.", "Read it.", "Go on."] {
        chat.ask(text);
    }
    let last = sent(&model, 3);
    let contents =
        |role| last.iter().filter(move |it| it["role"] == role).map(|it| it["content"].as_str().unwrap());
    assert_eq!(contents("user").collect::<Vec<_>>(), ["I study Thoreau.", "Read it.", "Go on."]);
    assert_eq!(contents("tool").map(|it| it.contains("left out")).collect::<Vec<_>>(), [true, false, false]);
}

#[test]
fn an_empty_answer_fails_its_turn_and_the_messages_are_joined() {
    let (chat, model) = with_model(&SERVER.sign_up(), [Line::writes(""), Line::writes("Yes.")]);
    assert_eq!(of_type(&chat.ask("One?"), "turn/end")[0]["code"], "model_failed");
    chat.ask("Two?");
    assert_eq!(sent(&model, 1).last().unwrap()["content"], "One?\n\nTwo?");
}

proptest! {
    #![proptest_config(seeded(8))]

    #[test]
    fn the_log_stays_whole_whatever_the_member_does(acts in prop::collection::vec(0..4_u8, 5..20)) {
        let lines = [Line::calls(&[("list_decks", "{}"), ("nothing", "{")]), Line::writes("Some words.")];
        let (chat, _) = with_model(&SERVER.sign_up(), lines.iter().cycle().take(99).cloned().collect::<Vec<_>>());
        let mut texts = vec![json!("first")];
        chat.send("first", "queue").ok();
        for (number, act) in acts.into_iter().enumerate() {
            match act {
                0 => chat.cancel(),
                1 => _ = chat.events(),
                _ => {
                    chat.send(&number.to_string(), if act == 2 { "queue" } else { "steer" }).ok();
                    texts.push(json!(number.to_string()));
                }
            }
        }
        let events = chat.settled();
        let nodes = |r#type| column(&of_type(&events, r#type), "nodeId");
        let mut calls = nodes("tool/call");
        calls.sort_by_key(Value::as_i64);
        calls.dedup();
        prop_assert_eq!((calls, nodes("turn/start")), (nodes("tool/result"), nodes("turn/end")));
        let mut delivered = column(&of_type(&events, "user/message"), "text");
        for list in [&mut delivered, &mut texts] {
            list.sort_by_key(Value::to_string);
        }
        prop_assert_eq!(delivered, texts);
    }
}

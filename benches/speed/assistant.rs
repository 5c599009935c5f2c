//! Tools over MCP beside the same calls in REST, and opening a long conversation beside a short one.

use std::thread;

use excerpta_harness::{Client, Conversation, Launcher, Line, ModelServer, Reply, User};
use serde_json::{Value, json};

use crate::Options;
use crate::contender::timed;
use crate::table::{Table, median_ms};

const CALLS: usize = 500;
const LONG_EVENTS: u64 = 10_000;

pub fn run(options: &Options) {
    let models = ModelServer::start();
    let launcher = Launcher::with_open_signup(env!("CARGO_BIN_EXE_excerpta"));
    let server = launcher.set("EXCERPTA_OUTBOUND_ALLOW", &models.address).serve();
    let (owner, mut corpus) = (server.sign_up(), options.corpus());
    let items = corpus.items("book", options.size);
    owner.provider("reader").replace("book", &items).ok();
    server.wait_for_indexer("true");
    let word = items.iter().find_map(|it| it["quote"].as_str()?.split(' ').nth(2)).unwrap();
    tools(&owner, word);
    conversations(&owner, &models, word);
}

fn call(client: &Client, tool: &str, arguments: &Value) -> Reply {
    client.mcp("tools/call", json!({"name": tool, "arguments": arguments}))
}

fn tools(owner: &User, word: &str) {
    let (client, mut table) = (owner.mcp_client(true), Table::default());
    let excerpt = owner.get("/v1/excerpts?limit=1").ok()["items"][0]["ref"].as_str().unwrap().to_owned();
    let card =
        json!({"deckId": owner.deck("Deck"), "type": "qa", "prompt": "Why?", "data": {"answer": "So."}});
    let rows = [
        ("search_excerpts", json!({"query": word}), format!("/v1/excerpts?q={word}&limit=10")),
        ("read_material", json!({"ref": excerpt}), format!("/v1/materials/{excerpt}")),
        ("list_sources", json!({}), "/v1/library/sources/search".into()),
        ("list_decks", json!({}), "/v1/decks".into()),
        ("create_card", card, "/v1/cards".into()),
    ];
    for (tool, arguments, path) in rows {
        for _ in 0..CALLS {
            table.time(tool, |side| {
                let (time, answer) = timed(|| match side {
                    0 => call(&client, tool, &arguments),
                    _ if tool == "create_card" => owner.call("POST", &path).json(&arguments),
                    _ => owner.get(&path),
                });
                assert!(answer.ok()["result"]["isError"] == false || side == 1);
                time
            });
        }
    }
    table.print(["MCP", "REST"]);

    let plugin = owner.new_token("reader");
    let calls = plugin.offer_tools("words", &["echo"]);
    thread::scope(|scope| {
        scope.spawn(|| {
            for call in calls.filter(|event| event.name == "call").take(CALLS) {
                plugin.answer_call(&call.data, json!({"content": "echo"})).ok();
            }
        });
        let times =
            (0..CALLS).map(|_| timed(|| client.call_tool("words__echo", json!({})).unwrap().unwrap()).0);
        println!("a plugin's tool, there and back: {:.2} ms", median_ms(times.collect()));
    });
}

fn conversations(owner: &User, models: &ModelServer, word: &str) {
    let turn = [
        Line::calls(&[("search_excerpts", &json!({"query": word}).to_string())]),
        Line::writes("It is so, and so."),
    ];
    let last =
        |chat: &Conversation| owner.get(&format!("{}/events?limit=1", chat.path)).ok()["items"][0].clone();
    let [long, short] = [LONG_EVENTS, 10].map(|length| {
        let (chat, mut times) = (owner.converse(), Vec::new());
        while last(&chat)["number"].as_u64() < Some(length) {
            models.script(turn.clone()).assign_for("chat", owner);
            let stream = owner.events(&format!(
                "{}/stream?after={}",
                chat.path,
                last(&chat)["number"].as_u64().unwrap_or(0)
            ));
            let mut events = stream.map(|message| message.data.to_string());
            times.push(
                timed(|| (chat.send("What of it?", "queue").ok(), events.find(|it| it.contains("turn/end"))))
                    .0,
            );
        }
        println!("a turn with one search, up to {length} events: {:.1} ms", median_ms(times));
        chat
    });
    let mut table = Table::default();
    for _ in 0..CALLS {
        table.time("opening it", |side| {
            let chat = [&long, &short][side];
            let (time, answers) =
                timed(|| [owner.get(&chat.path), owner.get(&format!("{}/events", chat.path))]);
            assert!(answers.iter().all(|answer| answer.status == 200));
            time
        });
    }
    table.print(["10,000 events", "10 events"]);
}

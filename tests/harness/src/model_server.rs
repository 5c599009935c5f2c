//! A scripted stand-in for an OpenAI-compatible server, on loopback. The outside MCP server shares its address.

use std::collections::HashMap;
use std::convert::Infallible;
use std::sync::{Arc, Mutex};

use axum::Router;
use axum::extract::{Path, State};
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::sse::Event;
use axum::response::{IntoResponse, Response, Sse};
use futures_util::{StreamExt, stream};
use serde_json::{Value, json};
use tokio::sync::SetOnce;
use uuid::Uuid;

use crate::{Client, wait_until};

type Scripts = Arc<Mutex<HashMap<String, Script>>>;

pub struct ModelServer {
    pub address: String,
    scripts: Scripts,
}

#[derive(Clone)]
pub enum Line {
    /// A completion with this text, which costs 50 tokens.
    Says(String),
    /// The same, once the script is released.
    SaysLater(String),
    Answers(u16, String),
    RedirectsTo(String),
    /// A stream with each of these as a chunk's `delta`. At a `null` it waits until the script is released.
    Streams(Vec<Value>),
}

impl Line {
    pub const CARD: &str = r#"{"type": "qa", "prompt": "What is F?", "data": {"answer": "ma"}}"#;

    pub fn writes(text: &str) -> Self {
        Self::Streams(text.split_inclusive(' ').map(|word| json!({"content": word})).collect())
    }

    pub fn writes_and_waits(start: &str, end: &str) -> Self {
        Self::Streams(vec![json!({"content": start}), Value::Null, json!({"content": end})])
    }

    /// Each call's arguments come in two pieces.
    pub fn calls(calls: &[(&str, &str)]) -> Self {
        let deltas = calls.iter().enumerate().flat_map(|(index, (name, arguments))| {
            let (start, end) = arguments.split_at(arguments.floor_char_boundary(arguments.len() / 2));
            [
                json!({"tool_calls": [{"index": index, "id": format!("id{index}"), "function": {"name": name, "arguments": start}}]}),
                json!({"tool_calls": [{"index": index, "function": {"arguments": end}}]}),
            ]
        });
        Self::Streams(deltas.collect())
    }

    pub fn says_a_card() -> Self {
        Self::Says(format!("{{\"cards\": [{}]}}", Self::CARD))
    }
}

/// One model. It gives its lines in turn, and the last for ever.
#[derive(Clone)]
pub struct Script {
    pub base_url: String,
    lines: Vec<Line>,
    /// Each with its `authorization` and its `body`.
    requests: Arc<Mutex<Vec<Value>>>,
    released: Arc<SetOnce<()>>,
    /// Each request holds a clone while it waits.
    waiting: Arc<()>,
}

impl ModelServer {
    pub fn start() -> Self {
        let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        listener.set_nonblocking(true).unwrap();
        let server =
            Self { address: listener.local_addr().unwrap().to_string(), scripts: Scripts::default() };
        let route = axum::routing::post(complete);
        let router =
            Router::new().route("/{script}/v1/chat/completions", route).with_state(server.scripts.clone());
        let router = router.merge(crate::tool_server::routes());
        std::thread::spawn(move || {
            let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
            runtime.block_on(async {
                axum::serve(tokio::net::TcpListener::from_std(listener).unwrap(), router).await
            })
        });
        server
    }

    pub fn tool_server_url(&self) -> String {
        format!("http://{}/mcp", self.address)
    }

    pub fn script(&self, lines: impl Into<Vec<Line>>) -> Script {
        let name = Uuid::new_v4().to_string();
        let script = Script {
            base_url: format!("http://{}/{name}/v1", self.address),
            lines: lines.into(),
            requests: Arc::default(),
            released: Arc::default(),
            waiting: Arc::default(),
        };
        self.scripts.lock().unwrap().insert(name, script.clone());
        script
    }
}

impl Script {
    pub fn assign_to(self, member: &Client) -> Self {
        self.assign_for("flashcardGeneration", member)
    }

    pub fn assign_for(self, purpose: &str, member: &Client) -> Self {
        member
            .put(&format!("/v1/ai/models/{purpose}"), json!({"baseUrl": self.base_url, "model": "scripted"}))
            .ok();
        self
    }

    pub fn requests(&self) -> Vec<Value> {
        self.requests.lock().unwrap().clone()
    }

    pub fn wait_until_asked(&self) {
        wait_until("the model is asked", || self.requests().pop());
    }

    pub fn wait_until_hung_up_on(&self) {
        // The test and the server keep one each.
        wait_until("the service hangs up", || (Arc::strong_count(&self.waiting) == 2).then_some(()));
    }

    pub fn release(&self) {
        self.released.set(()).unwrap();
    }
}

async fn complete(
    State(scripts): State<Scripts>,
    Path(name): Path<String>,
    headers: HeaderMap,
    body: String,
) -> Response {
    let script = scripts.lock().unwrap()[&name].clone();
    let authorization = headers.get(header::AUTHORIZATION).map(|value| value.to_str().unwrap());
    let line = {
        let mut requests = script.requests.lock().unwrap();
        requests.push(
            json!({"authorization": authorization, "body": serde_json::from_str::<Value>(&body).unwrap()}),
        );
        &script.lines[requests.len().min(script.lines.len()) - 1]
    };
    if let Line::SaysLater(_) = line {
        script.released.wait().await;
    }
    match line.clone() {
        Line::Says(text) | Line::SaysLater(text) => {
            let choice = json!({"message": {"role": "assistant", "content": text}});
            axum::Json(json!({"choices": [choice], "usage": {"total_tokens": 50}})).into_response()
        }
        Line::Streams(deltas) => {
            let chunks = stream::iter(deltas).then(move |delta| {
                let script = script.clone();
                async move {
                    if delta.is_null() {
                        script.released.wait().await;
                    }
                    json!({"choices": [{"delta": delta}]}).to_string()
                }
            });
            let events = chunks
                .chain(stream::iter(["[DONE]".into()]))
                .map(|data| Ok::<_, Infallible>(Event::default().data(data)));
            Sse::new(events).into_response()
        }
        Line::Answers(status, body) => (StatusCode::from_u16(status).unwrap(), body).into_response(),
        Line::RedirectsTo(url) => (StatusCode::TEMPORARY_REDIRECT, [(header::LOCATION, url)]).into_response(),
    }
}

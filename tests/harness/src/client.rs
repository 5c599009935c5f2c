//! An HTTP client on kept-alive connections.

use std::io::BufReader;
use std::time::Duration;

use serde_json::Value;
use ureq::Agent;
use ureq::http::{HeaderMap, Request, request};

use crate::Events;

#[derive(Clone)]
pub struct Client {
    agent: Agent,
    address: String,
    headers: Vec<(&'static str, String)>,
    token: Option<String>,
}

pub struct Call<'a> {
    agent: &'a Agent,
    request: request::Builder,
}

pub struct Reply {
    pub status: u16,
    headers: HeaderMap,
    pub body: Vec<u8>,
}

impl Client {
    pub fn new(address: &str) -> Self {
        let config = Agent::config_builder()
            .http_status_as_error(false)
            .max_redirects(0)
            .proxy(None)
            .timeout_global(Some(Duration::from_secs(120)));
        Self { agent: config.build().into(), address: address.into(), headers: Vec::new(), token: None }
    }

    pub fn with_token(&self, token: &str) -> Self {
        Self { token: Some(token.into()), ..Self::new(&self.address) }
    }

    /// The same caller, as a client of the Readwise API.
    pub fn readwise(&self) -> Self {
        let mut client = Self { address: format!("{}/api/v2", self.address), token: None, ..self.clone() };
        client.headers.extend(self.token.as_ref().map(|token| ("Authorization", format!("Token {token}"))));
        client
    }

    pub fn with_header(&self, name: &'static str, value: &str) -> Self {
        let mut client = self.clone();
        client.headers.push((name, value.into()));
        client
    }

    /// The same caller, at another node or after a restart.
    pub fn at(&self, address: &str) -> Self {
        Self { address: address.into(), ..self.clone() }
    }

    pub fn token(&self) -> &str {
        self.token.as_deref().unwrap()
    }

    pub fn call(&self, method: &str, path: &str) -> Call<'_> {
        let request = Request::builder().method(method).uri(format!("http://{}{path}", self.address));
        let authorization = self.token.as_ref().map(|token| ("Authorization", format!("Bearer {token}")));
        let call = Call { agent: &self.agent, request };
        self.headers.iter().chain(&authorization).fold(call, |call, (name, value)| call.header(name, value))
    }

    pub fn get(&self, path: &str) -> Reply {
        self.call("GET", path).send()
    }

    pub fn delete(&self, path: &str) -> Reply {
        self.call("DELETE", path).send()
    }

    pub fn post(&self, path: &str, body: Value) -> Reply {
        self.call("POST", path).json(&body)
    }

    pub fn put(&self, path: &str, body: Value) -> Reply {
        self.call("PUT", path).json(&body)
    }

    pub fn patch(&self, path: &str, body: Value) -> Reply {
        self.call("PATCH", path).json(&body)
    }

    /// Opens a stream that must be given.
    pub fn events(&self, path: &str) -> Events {
        let Call { agent, request } = self.call("GET", path);
        let response = agent.run(request.body(()).unwrap()).unwrap();
        assert_eq!(response.headers()["content-type"], "text/event-stream");
        Events(BufReader::new(response.into_body().into_reader()))
    }

    /// The items of a list that fits on one page.
    pub fn list(&self, path: &str) -> Vec<Value> {
        let mut page = self.get(path).ok();
        assert_eq!(page["nextCursor"], Value::Null);
        serde_json::from_value(page["items"].take()).unwrap()
    }

    /// Each page of a list.
    pub fn pages(&self, path: &str, limit: usize) -> Vec<Vec<Value>> {
        let mut pages = Vec::new();
        let mut cursor = String::new();
        loop {
            let separator = if path.contains('?') { '&' } else { '?' };
            let mut page = self.get(&format!("{path}{separator}limit={limit}{cursor}")).ok();
            pages.push(serde_json::from_value(page["items"].take()).unwrap());
            match page["nextCursor"].as_str() {
                Some(next) => cursor = format!("&cursor={next}"),
                None => return pages,
            }
        }
    }
}

impl Call<'_> {
    pub fn header(self, name: &str, value: &str) -> Self {
        Self { request: self.request.header(name, value), ..self }
    }

    pub fn send(self) -> Reply {
        self.try_send(()).unwrap()
    }

    pub fn json(self, body: &Value) -> Reply {
        self.bytes(body.to_string())
    }

    pub fn bytes(self, body: impl AsRef<[u8]>) -> Reply {
        self.header("Content-Type", "application/json").try_send(body.as_ref()).unwrap()
    }

    /// Sends the body in chunks, without announcing its length.
    pub fn chunked(self, mut body: &[u8]) -> Reply {
        self.try_send(ureq::SendBody::from_reader(&mut body)).unwrap()
    }

    pub fn try_send(self, body: impl ureq::AsSendBody) -> Result<Reply, ureq::Error> {
        let (head, mut body) = self.agent.run(self.request.body(body)?)?.into_parts();
        let body = match body.mime_type() {
            // It has no end, so its first event stands for it.
            Some("text/event-stream") => {
                Events(BufReader::new(body.into_reader())).next().unwrap().data.to_string().into()
            }
            _ => body.with_config().limit(u64::MAX).read_to_vec()?,
        };
        Ok(Reply { status: head.status.as_u16(), headers: head.headers, body })
    }
}

impl Reply {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name).map(|value| value.to_str().unwrap())
    }

    pub fn text(&self) -> &str {
        str::from_utf8(&self.body).unwrap()
    }

    pub fn json(&self) -> Value {
        if self.body.is_empty() { Value::Null } else { serde_json::from_slice(&self.body).unwrap() }
    }

    /// The body of an answer that must be a success.
    #[track_caller]
    pub fn ok(&self) -> Value {
        assert!((200..300).contains(&self.status), "{}: {}", self.status, self.text());
        self.json()
    }

    /// A string in the body of an answer that must be a success.
    #[track_caller]
    pub fn field(&self, name: &str) -> String {
        self.ok()[name].as_str().unwrap().into()
    }

    /// The detail of an answer that must be whole problem details with this status and code.
    #[track_caller]
    pub fn problem(&self, status: u16, code: &str) -> String {
        let problem = self.json();
        assert_eq!((self.status, problem["code"].as_str()), (status, Some(code)), "{problem}");
        assert_eq!(self.header("content-type"), Some("application/problem+json"));
        assert_eq!(problem["status"], status);
        assert_eq!(problem["requestId"], self.header("x-request-id").unwrap());
        assert!(problem["title"].is_string());
        problem["detail"].as_str().unwrap().into()
    }

    /// The pointers of an answer that must be a 422.
    #[track_caller]
    pub fn pointers(&self) -> Vec<String> {
        self.problem(422, "validation_failed");
        let pointer = |error: &Value| error["pointer"].as_str().unwrap().to_owned();
        self.json()["errors"].as_array().unwrap().iter().map(pointer).collect()
    }
}

//! MCP clients, plugins with tools, and conversations.

use serde_json::{Value, json};

use crate::{Client, Events, Reply, User, wait_until};

impl Client {
    pub fn mcp(&self, method: &str, params: Value) -> Reply {
        let request = json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params});
        self.call("POST", "/mcp").header("Accept", "application/json, text/event-stream").json(&request)
    }

    pub fn tool_names(&self) -> Vec<String> {
        let listed = self.mcp("tools/list", json!({})).ok();
        listed["result"]["tools"]
            .as_array()
            .unwrap()
            .iter()
            .map(|tool| tool["name"].as_str().unwrap().into())
            .collect()
    }

    /// Its text, as `Err` for an error result. `None` if there is no such tool.
    pub fn call_tool(&self, name: &str, arguments: Value) -> Option<Result<String, String>> {
        let answer = self.mcp("tools/call", json!({"name": name, "arguments": arguments})).ok();
        let text = answer["result"]["content"][0]["text"].as_str()?.into();
        Some(if answer["result"]["isError"] == true { Err(text) } else { Ok(text) })
    }

    /// Registers tools that take a `text`.
    pub fn register_tools(&self, key: &str, names: &[&str]) {
        let schema = json!({"type": "object", "properties": {"text": {"type": "string"}}});
        let tools: Vec<_> = names
            .iter()
            .map(|name| json!({"name": name, "description": "", "inputSchema": schema}))
            .collect();
        self.put(&format!("/v1/mcp/groups/{key}"), json!({"name": key, "tools": tools})).ok();
    }

    /// The same, and gives the stream of their calls.
    pub fn offer_tools(&self, key: &str, names: &[&str]) -> Events {
        self.register_tools(key, names);
        let mut calls = self.events(&format!("/v1/mcp/groups/{key}/calls"));
        assert_eq!(calls.next().unwrap().name, "ready");
        calls
    }

    pub fn answer_call(&self, call: &Value, result: Value) -> Reply {
        self.put(&format!("/v1/mcp/calls/{}", call["id"].as_str().unwrap()), result)
    }
}

impl User {
    pub fn mcp_client(&self, may_write: bool) -> Client {
        self.with_token(
            &self.post("/v1/mcp-tokens", json!({"name": "test", "mayWrite": may_write})).field("token"),
        )
    }

    pub fn install_tool(&self, place: &str, source: &str, grant: &[&str]) -> Reply {
        self.post("/v1/tools", json!({"source": source, "place": place, "grant": grant}))
    }

    pub fn converse(&self) -> Conversation {
        Conversation {
            member: self.clone(),
            path: format!("/v1/conversations/{}", self.post("/v1/conversations", json!({})).field("id")),
        }
    }
}

#[derive(Clone)]
pub struct Conversation {
    pub member: User,
    pub path: String,
}

impl Conversation {
    pub fn at(&self, address: &str) -> Self {
        Self { member: self.member.at(address), ..self.clone() }
    }

    pub fn send(&self, text: &str, mode: &str) -> Reply {
        self.member.post(&format!("{}/messages", self.path), json!({"text": text, "mode": mode}))
    }

    pub fn cancel(&self) {
        self.member.call("POST", &format!("{}/cancellation", self.path)).send().ok();
    }

    /// Waits for a call that asks.
    pub fn decide(&self, decision: &str) {
        let asking =
            wait_until("a call asks", || self.events().pop().filter(|event| event["status"] == "asking"));
        self.member
            .post(
                &format!("{}/decisions", self.path),
                json!({"nodeId": asking["nodeId"], "decision": decision}),
            )
            .ok();
    }

    /// The history, the oldest first.
    pub fn events(&self) -> Vec<Value> {
        self.member
            .list(&format!("{}/events?limit=500", self.path))
            .into_iter()
            .rev()
            .map(|mut it| it["event"].take())
            .collect()
    }

    pub fn wait_for(&self, r#type: &str) -> Value {
        wait_until(r#type, || self.events().into_iter().rfind(|event| event["type"] == r#type))
    }

    /// The history once no turn is under way.
    pub fn settled(&self) -> Vec<Value> {
        wait_until("the turn ends", || {
            Some(self.events()).filter(|events| events.last().is_some_and(|last| last["type"] == "turn/end"))
        })
    }

    pub fn ask(&self, text: &str) -> Vec<Value> {
        self.send(text, "queue").ok();
        self.settled()
    }
}

/// A custom tool with an optional `text`. `permissions` is a list's inside, and `result` an expression.
pub fn tool_source(name: &str, permissions: &str, result: &str) -> String {
    format!(
        "import {{ toolHelper }} from '@excerpta/tools';
        import {{ z }} from 'zod';
        export default toolHelper({{
            name: '{name}', description: 'A tool.', permissions: [{permissions}],
            inputSchema: z.object({{ text: z.string().default('usual') }}),
            execute: async ({{ text }}: {{ text: string }}, context) => {result},
        }});"
    )
}

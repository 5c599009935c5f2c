//! A step of a conversation: the model's answer as it is written, with the tools that it calls.

use std::pin::pin;
use std::time::Duration;

use eventsource_stream::{EventStreamError, Eventsource};
use excerpta_foundation::outbound::{Failure, Limits};
use excerpta_foundation::{Result, json};
use futures_util::StreamExt;
use serde_json::Value;

use crate::chat::{Model, complaint_in};

/// Each token comes in an envelope of about 300 bytes.
const LIMITS: Limits = Limits { time: Duration::from_secs(600), answer_bytes: 8 << 20 };

pub enum Piece<'a> {
    Text(&'a str),
    /// A call begins. They count from 0.
    Call {
        name: &'a str,
    },
    Arguments {
        call: usize,
        text: &'a str,
    },
}

impl Model<'_> {
    /// `messages` and `tools` are as OpenAI takes them. Dropping the future ends the request.
    pub async fn converse(
        &self,
        messages: &Value,
        tools: &[Value],
        mut take: impl FnMut(Piece<'_>),
    ) -> Result<()> {
        // Some servers refuse an empty list.
        let tools =
            if tools.is_empty() { String::new() } else { format!(r#","tools":{}"#, Value::from(tools)) };
        let options = format!(r#""stream":true{tools}"#);
        let explain = |failure| self.explain(failure, &LIMITS);
        let answer = self.post(messages, [options.clone(), options], &LIMITS).await.map_err(explain)?;
        let mut calls = Vec::new();
        if !(answer.status().is_success() && answer.is_event_stream()) {
            let answer = self.completion(&answer.whole().await.map_err(explain)?)?;
            read_delta(&answer["choices"][0]["message"], &mut calls, &mut take);
            return self.finished(&answer);
        }

        let mut events = pin!(answer.pieces().eventsource());
        while let Some(event) = events.next().await {
            let data = match event {
                Ok(event) if event.data == "[DONE]" => return Ok(()),
                Ok(event) => json::parse_repaired(&event.data).unwrap_or_default(),
                Err(EventStreamError::Transport(failure)) => return Err(explain(failure)),
                Err(_) => break,
            };
            if !data["error"].is_null() {
                return Err(self.failed("failed while it answered", complaint_in(&data)));
            }
            read_delta(&data["choices"][0]["delta"], &mut calls, &mut take);
            if data["choices"][0]["finish_reason"].as_str().is_some_and(|reason| !reason.is_empty()) {
                return self.finished(&data);
            }
        }
        Err(explain(Failure::BrokeOff))
    }

    fn finished(&self, last: &Value) -> Result<()> {
        match last["choices"][0]["finish_reason"].as_str() {
            Some("length") => Err(self.failed("stopped at its limit of length", None)),
            Some("content_filter") => Err(self.failed("withheld the rest of its answer", None)),
            _ => Ok(()),
        }
    }
}

/// `calls` holds the `index` and the `id` of each so far. Some servers leave one out, or give all calls the same.
fn read_delta(delta: &Value, calls: &mut Vec<(Value, Value)>, take: &mut impl FnMut(Piece<'_>)) {
    if let Some(text) = delta["content"].as_str() {
        take(Piece::Text(text));
    }
    for part in delta["tool_calls"].as_array().into_iter().flatten() {
        let name = part["function"]["name"].as_str().unwrap_or_default();
        let is_its_start = |(index, id): &(Value, Value)| {
            *index == part["index"]
                && (name.is_empty() || (*id == part["id"] && !(index.is_null() && id.is_null())))
        };
        let call = calls.iter().rposition(is_its_start).unwrap_or_else(|| {
            take(Piece::Call { name });
            calls.push((part["index"].clone(), part["id"].clone()));
            calls.len() - 1
        });
        match &part["function"]["arguments"] {
            Value::String(text) => take(Piece::Arguments { call, text }),
            Value::Null => {}
            other => take(Piece::Arguments { call, text: &other.to_string() }),
        }
    }
}

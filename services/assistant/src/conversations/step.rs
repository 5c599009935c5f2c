//! One request to the model. Its answer goes into the log as it comes.

use std::pin::pin;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use excerpta_foundation::error::Kind;
use excerpta_foundation::heavy::run_heavy;
use excerpta_foundation::{Error, Result};
use excerpta_models::{Model, Piece, Purpose};

use super::event::{Call, CallStatus, CalledTool, Event, NodeId};
use super::turn::Turn;
use super::{history, prompt};
use crate::tools::MAX_ARGUMENTS_BYTES;
use crate::tools::registry::{self, Tool};

const WRITING_INTERVAL: Duration = Duration::from_millis(100);
/// More than a turn has, deltas aside.
const EVENTS_READ: i64 = 1000;
const HEAVY_EVENTS: usize = 100;
/// What comes after these is dropped.
const MAX_CALLS: usize = 16;
const MAX_TEXT_BYTES: usize = 200_000;
const MAX_NAME_BYTES: usize = 200;

/// The answer so far.
#[derive(Default)]
struct Draft {
    text: String,
    calls: Vec<Call>,
    /// How much of the text is in the log, and the nodes of the calls that are.
    logged_bytes: usize,
    nodes: Vec<NodeId>,
}

impl Turn {
    /// Gives whether the model called tools, and so has more to say.
    pub async fn take_step(&self, step: u8) -> Result<bool> {
        let caller = self.caller().await?;
        let model = Model::of(caller.tenant().app(), &caller, Purpose::Chat).await?;
        let tools = registry::tools(&caller, None).await?;
        let mut log = self.log().await?;
        log.reserve(0).await?;
        log.steer().await?;
        let node = log.add(|node_id| Event::StepStart { node_id, step, model: model.name.clone() });
        log.commit().await?;

        let latest = history::latest(&caller, self.conversation, None, EVENTS_READ).await?.events;
        let (messages, offered) =
            (run_heavy(latest.len() > HEAVY_EVENTS, || prompt::messages(&latest))?, prompt::tools(&tools));
        drop(latest);
        let draft = Mutex::new(Draft::default());
        let answered = {
            let mut answer =
                pin!(model.converse(&messages, &offered, |piece| locked(&draft).take(piece, node, &tools)));
            loop {
                let answered = tokio::time::timeout(WRITING_INTERVAL, &mut answer).await;
                self.write_out(node, &draft).await?;
                if let Ok(answered) = answered {
                    break answered;
                }
            }
        };
        answered?;

        let Draft { text, calls, nodes, .. } = draft.into_inner().unwrap_or_else(PoisonError::into_inner);
        // After a call, a model may rightly have nothing to add.
        if step == 1 && calls.is_empty() && text.trim().is_empty() {
            return Err(Error::new(Kind::Upstream, "model_failed", "The model gave an empty answer."));
        }
        let mut log = self.log().await?;
        log.add_answer(node, text).await?;
        log.commit().await?;
        for (node_id, call) in nodes.iter().copied().zip(calls) {
            self.call_tool(node_id, call).await?;
        }
        Ok(!nodes.is_empty())
    }

    async fn write_out(&self, node_id: NodeId, draft: &Mutex<Draft>) -> Result<()> {
        if !locked(draft).has_news() {
            return Ok(());
        }
        let mut log = self.log().await?;
        {
            let Draft { text, calls, logged_bytes, nodes } = &mut *locked(draft);
            if text.len() > *logged_bytes {
                log.add(|_| Event::AssistantDelta { node_id, text: text[*logged_bytes..].into() });
                *logged_bytes = text.len();
            }
            for call in &calls[nodes.len()..] {
                let call = Call { arguments: String::new(), ..call.clone() };
                nodes.push(log.add(|node_id| Event::ToolCall {
                    node_id,
                    status: CallStatus::Preparing,
                    call,
                }));
            }
        }
        log.commit().await
    }
}

fn locked(draft: &Mutex<Draft>) -> MutexGuard<'_, Draft> {
    draft.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Draft {
    fn has_news(&self) -> bool {
        self.text.len() > self.logged_bytes || self.calls.len() > self.nodes.len()
    }

    fn take(&mut self, piece: Piece<'_>, step: NodeId, tools: &[Tool]) {
        match piece {
            Piece::Text(text) => append(&mut self.text, text, MAX_TEXT_BYTES),
            Piece::Call { name } if self.calls.len() < MAX_CALLS => {
                let tool = tools.iter().find(|tool| tool.name == name).map(|tool| CalledTool {
                    group_id: tool.group.id.clone(),
                    owner: tool.group.plugin_name.as_ref().unwrap_or(&tool.group.name).clone(),
                    name: tool.definition().name.clone(),
                });
                let name = name[..name.floor_char_boundary(MAX_NAME_BYTES)].into();
                self.calls.push(Call { step, name, tool, arguments: String::new() });
            }
            Piece::Call { .. } => {}
            Piece::Arguments { call, text } => {
                if let Some(call) = self.calls.get_mut(call) {
                    // A character past the limit shows that it was passed.
                    append(&mut call.arguments, text, MAX_ARGUMENTS_BYTES + char::MAX.len_utf8());
                }
            }
        }
    }
}

fn append(text: &mut String, more: &str, limit: usize) {
    text.push_str(&more[..more.floor_char_boundary(limit - text.len())]);
}

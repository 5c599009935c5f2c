//! A call that the model made: checked, put to the member if need be, run, and logged.

use std::time::Duration;

use excerpta_foundation::Result;
use excerpta_foundation::caller::WATCH_INTERVAL;
use serde_json::{Value, json};

use super::event::{Call, CallStatus, CalledTool, Decision, Event, NodeId};
use super::history;
use super::turn::Turn;
use crate::tools::built_in::Context;
use crate::tools::registry::{self, Tool};
use crate::tools::{MAX_ARGUMENTS_BYTES, MAX_CONTENT_BYTES, Outcome, Render, choices, running};
use crate::wake::Waiter;

const PATIENCE: Duration = Duration::from_secs(3600);
/// Of the data of the built-in tools' cards.
const CARD_VERSION: i32 = 1;

impl Turn {
    pub async fn call_tool(&self, node_id: NodeId, call: Call) -> Result<()> {
        let result = self.outcome_of(node_id, &call).await?;
        let mut log = self.log().await?;
        // The tool has run, so its result is kept even past the quota. The next step is refused.
        log.reserve(result.content.len()).await.ok();
        log.add(|_| Event::ToolResult { node_id, call, result });
        log.commit().await
    }

    async fn outcome_of(&self, node_id: NodeId, call: &Call) -> Result<Outcome> {
        let unknown =
            || Outcome::error(format!("There is no tool called `{}`, or it is switched off.", call.name));
        let Some(called) = &call.tool else { return Ok(unknown()) };
        let Some((mut context, mut tool)) = self.find(called).await? else { return Ok(unknown()) };
        let arguments = match read_arguments(&call.arguments)
            .and_then(|it| running::check_arguments(&tool, &it).map(|()| it))
        {
            Ok(arguments) => arguments,
            Err(refusal) => return Ok(refusal),
        };
        if tool.needs_confirmation {
            let (version, decision) = (tool.version(), self.ask(node_id, call).await?);
            match decision {
                Some(Decision::Allow) => {}
                Some(Decision::Always) => {
                    choices::set(&context.caller, &called.group_id, &called.name, None, Some(Some(version)))
                        .await?
                }
                Some(Decision::Deny) => {
                    return Ok(Outcome::error(
                        "The user declined this call. Do not make it again unless they ask.",
                    ));
                }
                None => return Ok(Outcome::error("The user did not answer whether to allow this call.")),
            }
            match self.find(called).await?.filter(|(_, now)| now.version() == version) {
                Some(now) => (context, tool) = now,
                None => {
                    return Ok(Outcome::error(
                        "The tool changed or went away while the user was asked. It did not run.",
                    ));
                }
            }
        }
        self.announce(node_id, CallStatus::Started, call).await?;
        let outcome = running::run(&context, &tool, &arguments).await;
        Ok(if tool.group.built_in(tool.definition()).is_some() { with_card(outcome) } else { outcome })
    }

    /// As things are now, which an earlier call of the step may have waited long for.
    async fn find(&self, called: &CalledTool) -> Result<Option<(Context, Tool)>> {
        let caller = self.caller().await?;
        let tool = registry::tools(&caller, Some(&called.group_id))
            .await?
            .into_iter()
            .find(|it| it.definition().name == called.name);
        Ok(tool.map(|tool| (Context { caller, ..self.context }, tool)))
    }

    async fn announce(&self, node_id: NodeId, status: CallStatus, call: &Call) -> Result<i32> {
        let mut log = self.log().await?;
        let number = log.add(|_| Event::ToolCall { node_id, status, call: call.clone() });
        log.commit().await.map(|()| number)
    }

    /// `None` if the member takes too long.
    async fn ask(&self, node_id: NodeId, call: &Call) -> Result<Option<Decision>> {
        let mut waiter = Waiter::on(self.conversation);
        let mut seen = self.announce(node_id, CallStatus::Asking, call).await?;
        let decided = async {
            loop {
                waiter.wait(WATCH_INTERVAL).await;
                for row in history::news(&self.context.caller, self.conversation, seen).await?.events {
                    if let Event::ToolDecision { decision, .. } = row.parsed()? {
                        return Ok(decision);
                    }
                    seen = row.number;
                }
            }
        };
        tokio::time::timeout(PATIENCE, decided).await.ok().transpose()
    }
}

fn read_arguments(text: &str) -> Result<Value, Outcome> {
    match text.trim() {
        _ if text.len() > MAX_ARGUMENTS_BYTES => Err(running::too_long()),
        "" => Ok(json!({})),
        text => serde_json::from_str(text)
            .map_err(|error| Outcome::error(format!("The arguments are not JSON: {error}."))),
    }
}

/// A built-in tool's content is JSON, and its card draws the same.
fn with_card(mut outcome: Outcome) -> Outcome {
    if outcome.content.len() > MAX_CONTENT_BYTES {
        outcome.content.truncate(outcome.content.floor_char_boundary(MAX_CONTENT_BYTES));
        outcome.content += "… (The rest is left out for its size.)";
    } else if !outcome.is_error {
        outcome.render =
            serde_json::from_str(&outcome.content).ok().map(|data| Render { version: CARD_VERSION, data });
    }
    outcome
}

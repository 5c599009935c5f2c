//! What a conversation's log holds. These are stored as JSON, so their names are a format.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use uuid::Uuid;

use crate::tools::Outcome;

/// A message, a turn, a step or a call: the number of the first event that belongs to it.
pub type NodeId = i32;

#[derive(Serialize, Deserialize, ToSchema)]
#[serde(tag = "type", rename_all_fields = "camelCase")]
#[schema(as = ConversationEvent)]
pub enum Event {
    /// A message that came during a turn. A `user/message` with `queuedAs` follows once the model gets it.
    #[serde(rename = "user/queued")]
    #[schema(title = "UserQueuedEvent", rename_all = "camelCase")]
    UserQueued { node_id: i32, text: String, mode: Mode },
    #[serde(rename = "user/message")]
    #[schema(title = "UserMessageEvent", rename_all = "camelCase")]
    UserMessage { node_id: i32, text: String, queued_as: Option<i32> },
    #[serde(rename = "turn/start")]
    #[schema(title = "TurnStartEvent", rename_all = "camelCase")]
    TurnStart { node_id: i32 },
    /// One request to the model. Its text has the same node.
    #[serde(rename = "step/start")]
    #[schema(title = "StepStartEvent", rename_all = "camelCase")]
    StepStart { node_id: i32, step: u8, model: String },
    /// More of a step's text. The history leaves it out once the `assistant/message` is there.
    #[serde(rename = "assistant/delta")]
    #[schema(title = "AssistantDeltaEvent", rename_all = "camelCase")]
    AssistantDelta { node_id: i32, text: String },
    /// A step's whole text. It cites as `[[ref]]`, and `cites` has those of the refs that name an excerpt.
    #[serde(rename = "assistant/message")]
    #[schema(title = "AssistantMessageEvent", rename_all = "camelCase")]
    AssistantMessage {
        node_id: i32,
        text: String,
        #[schema(value_type = Vec<String>)]
        cites: Vec<Uuid>,
    },
    #[serde(rename = "tool/call")]
    #[schema(title = "ToolCallEvent", rename_all = "camelCase")]
    ToolCall { node_id: i32, status: CallStatus, call: Call },
    #[serde(rename = "tool/decision")]
    #[schema(title = "ToolDecisionEvent", rename_all = "camelCase")]
    ToolDecision { node_id: i32, decision: Decision },
    /// It repeats its call, which may be on an earlier page.
    #[serde(rename = "tool/result")]
    #[schema(title = "ToolResultEvent", rename_all = "camelCase")]
    ToolResult { node_id: i32, call: Call, result: Outcome },
    /// With `failed`, the error's `code` and `detail`.
    #[serde(rename = "turn/end")]
    #[schema(title = "TurnEndEvent", rename_all = "camelCase")]
    TurnEnd { node_id: i32, reason: EndReason, code: Option<String>, detail: Option<String> },
}

/// What a message does that comes during a turn: it waits for the next, or joins this one at its next step.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
#[schema(as = MessageMode)]
pub enum Mode {
    #[default]
    Queue,
    Steer,
}

/// The model is writing the arguments, the member is asked, or the tool runs.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum CallStatus {
    Preparing,
    Asking,
    Started,
}

#[derive(Clone, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = ToolCall)]
pub struct Call {
    /// The node of the step that made it.
    pub step: i32,
    /// As the model called it.
    pub name: String,
    /// Absent if there is no such tool.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub tool: Option<CalledTool>,
    /// As the model wrote them, which need not be JSON. Empty while it is preparing.
    pub arguments: String,
}

#[derive(Clone, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct CalledTool {
    pub group_id: String,
    /// The plugin's name, or else the group's.
    pub owner: String,
    /// Within its group.
    pub name: String,
}

/// `always` also allows later calls, until the tool or its plugin's version changes.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
#[schema(as = CallDecision)]
pub enum Decision {
    Allow,
    Always,
    Deny,
}

/// `interrupted`: its node stopped.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = TurnEndReason)]
pub enum EndReason {
    Completed,
    Cancelled,
    StepLimit,
    Failed,
    Interrupted,
}

/// The refs between `[[` and `]]`, each once. Models also put several there, or a word before one.
pub fn refs_in(text: &str) -> Vec<Uuid> {
    let citations = text.split("[[").skip(1).filter_map(|rest| Some(rest.split_once("]]")?.0));
    let words =
        citations.flat_map(|citation| citation.split(|it: char| !it.is_ascii_hexdigit() && it != '-'));
    let mut refs: Vec<Uuid> =
        words.filter(|word| word.len() == 36).filter_map(|word| word.parse().ok()).collect();
    refs.sort_unstable();
    refs.dedup();
    refs
}

//! Conversations.

use axum::Json;
use axum::http::{HeaderMap, StatusCode};
use axum::response::Response;
use excerpta_foundation::body::Form;
use excerpta_foundation::caller::{Allowed, Viewer};
use excerpta_foundation::paging::Page;
use excerpta_foundation::params::{Filter, Id, Path};
use excerpta_foundation::text::TextRule;
use excerpta_foundation::validation::{Validate, Violations};
use excerpta_foundation::write::Lock;
use excerpta_foundation::{Error, Result, text_rules};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use crate::conversations::event::{Decision, Mode};
use crate::conversations::history::{self, EventPaging, LoggedEvent};
use crate::conversations::{self, Conversation, ConversationPaging};
use crate::tools::built_in::Context;

text_rules! {
    /// A conversation's title.
    ConversationTitle = TextRule::up_to(200);
    /// What the member says.
    MessageText = TextRule::up_to(30_000).not_blank();
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
pub struct ConversationPath {
    /// The conversation's id.
    #[param(value_type = String)]
    id: Id,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"title": "Thoreau on work"})))]
struct ConversationFields {
    #[schema(value_type = Option<ConversationTitle>)]
    title: Option<String>,
}

impl Validate for ConversationFields {
    fn validate(&self, violations: &mut Violations) {
        violations.check("/title", ConversationTitle::RULE.check_optional(self.title.as_deref()));
    }
}

/// Start a conversation
///
/// No other member sees it.
#[utoipa::path(
    post, path = "/v1/conversations", operation_id = "createConversation", tag = "Conversations",
    security(("userToken" = ["viewer"])), request_body = ConversationFields,
    responses((status = 201, description = "The conversation, with no events.", body = Conversation)),
)]
pub async fn create(member: Allowed<Viewer>, body: Form) -> Result<(StatusCode, Json<Conversation>)> {
    let title = body.valid::<ConversationFields>()?.title.unwrap_or_default();
    let id = member.write(Lock::Member, async |write| conversations::create(write, &title).await).await?;
    Ok((StatusCode::CREATED, Json(conversations::get(&member, id).await?)))
}

/// List your conversations
#[utoipa::path(
    get, path = "/v1/conversations", operation_id = "listConversations", tag = "Conversations",
    security(("userToken" = ["viewer"])), params(ConversationPaging),
    responses((status = 200, description = "The conversations, that of the latest turn first.", body = Page<Conversation>)),
)]
pub async fn list(member: Allowed<Viewer>, paging: ConversationPaging) -> Result<Json<Page<Conversation>>> {
    conversations::list(&member, &paging).await.map(Json)
}

/// Read a conversation
#[utoipa::path(
    get, path = "/v1/conversations/{id}", operation_id = "getConversation", tag = "Conversations",
    security(("userToken" = ["viewer"])), params(ConversationPath),
    responses((status = 200, description = "The conversation.", body = Conversation)),
)]
pub async fn get(member: Allowed<Viewer>, Path(path): Path<ConversationPath>) -> Result<Json<Conversation>> {
    conversations::get(&member, *path.id).await.map(Json)
}

/// Rename a conversation
#[utoipa::path(
    patch, path = "/v1/conversations/{id}", operation_id = "updateConversation", tag = "Conversations",
    security(("userToken" = ["viewer"])), params(ConversationPath), request_body = ConversationFields,
    responses((status = 200, description = "The conversation.", body = Conversation)),
)]
pub async fn rename(
    member: Allowed<Viewer>,
    Path(path): Path<ConversationPath>,
    body: Form,
) -> Result<Json<Conversation>> {
    match body.valid::<ConversationFields>()?.title {
        Some(title) => conversations::rename(&member, *path.id, &title).await.map(Json),
        None => conversations::get(&member, *path.id).await.map(Json),
    }
}

/// Delete a conversation
#[utoipa::path(
    delete, path = "/v1/conversations/{id}", operation_id = "deleteConversation", tag = "Conversations",
    security(("userToken" = ["viewer"])), params(ConversationPath),
    responses((status = 204, description = "It is gone, and its turn stops.")),
)]
pub async fn delete(member: Allowed<Viewer>, Path(path): Path<ConversationPath>) -> Result<StatusCode> {
    conversations::delete(&member, *path.id).await.map(|()| StatusCode::NO_CONTENT)
}

/// Page through a conversation from its end
///
/// Deltas are left out once their whole message is there. The first page also has the messages that still wait,
/// however old, and the deltas of a text that is being written.
#[utoipa::path(
    get, path = "/v1/conversations/{id}/events", operation_id = "listConversationEvents", tag = "Conversations",
    security(("userToken" = ["viewer"])), params(ConversationPath, EventPaging),
    responses((status = 200, description = "The events, the newest first.", body = Page<LoggedEvent>)),
)]
pub async fn list_events(
    context: Context,
    Path(path): Path<ConversationPath>,
    paging: EventPaging,
) -> Result<Json<Page<LoggedEvent>>> {
    history::page(&context, *path.id, paging).await.map(Json)
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Start {
    /// The number of the last event that you have. The default is 0.
    #[param(nullable = false, minimum = 0)]
    after: Option<i32>,
}

/// Follow a conversation's events as they come
///
/// Each message is a list of events, the oldest first, with the last one's number as its id. The first comes at once.
/// When the service cannot go on, a last event `closed` has the `code` and `detail`.
#[utoipa::path(
    get, path = "/v1/conversations/{id}/stream", operation_id = "streamConversation", tag = "Conversations",
    security(("userToken" = ["viewer"])),
    params(
        ConversationPath, Start,
        ("Last-Event-ID" = Option<String>, Header, nullable = false, description = "Resumes there, whatever `after` says."),
    ),
    responses(
        (status = 200, description = "Server-sent events.", content_type = "text/event-stream", body = String, example = "id: 0\ndata: []\n\n"),
        (status = 429, description = "`too_many_streams`: you have 32 open."),
    ),
)]
pub async fn stream(
    context: Context,
    Path(path): Path<ConversationPath>,
    Filter(start): Filter<Start>,
    headers: HeaderMap,
) -> Result<Response> {
    let resumed = headers.get("Last-Event-ID").map(|id| id.to_str().ok().and_then(|id| id.parse().ok()));
    let after = resumed.unwrap_or(Some(start.after.unwrap_or(0))).filter(|after| *after >= 0);
    let after = after.ok_or_else(|| Error::bad_parameter("after", "must be the number of an event, or 0"))?;
    conversations::stream::open(context, *path.id, after).await
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"text": "What does Thoreau say of work?"})))]
struct NewMessage {
    #[schema(value_type = MessageText)]
    text: String,
    mode: Option<Mode>,
}

impl Validate for NewMessage {
    fn validate(&self, violations: &mut Violations) {
        violations.check("/text", MessageText::RULE.check(&self.text));
    }
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(examples(json!({"nodeId": 2})))]
pub struct SentMessage {
    /// Of its `user/message`, or during a turn of its `user/queued`.
    node_id: i32,
}

/// Send a message
///
/// It begins a turn of your `chat` model, of at most 12 steps. During a turn it waits for the next, or with the `mode`
/// `steer` joins this one at its next step. The answer comes as events.
#[utoipa::path(
    post, path = "/v1/conversations/{id}/messages", operation_id = "sendMessage", tag = "Conversations",
    security(("userToken" = ["viewer"])), params(ConversationPath), request_body = NewMessage,
    responses(
        (status = 201, description = "The message is in the log.", body = SentMessage),
        (status = 409, description = "`model_not_assigned`. `queue_full`: 20 messages wait."),
        (status = 429, description = "`too_many_turns`: 8 of your conversations have one under way."),
    ),
)]
pub async fn send(
    mut context: Context,
    Path(path): Path<ConversationPath>,
    body: Form,
) -> Result<(StatusCode, Json<SentMessage>)> {
    let NewMessage { text, mode } = body.valid()?;
    context.confirm().await?;
    let node_id = conversations::send(&context, *path.id, text, mode.unwrap_or_default()).await?;
    Ok((StatusCode::CREATED, Json(SentMessage { node_id })))
}

/// Cancel the turn under way
///
/// Its `turn/end` follows. A message that waits then begins the next.
#[utoipa::path(
    post, path = "/v1/conversations/{id}/cancellation", operation_id = "cancelTurn", tag = "Conversations",
    security(("userToken" = ["viewer"])), params(ConversationPath),
    responses((status = 204, description = "It is being cancelled, or there was none.")),
)]
pub async fn cancel(context: Context, Path(path): Path<ConversationPath>) -> Result<StatusCode> {
    conversations::cancel(&context, *path.id).await.map(|()| StatusCode::NO_CONTENT)
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[schema(examples(json!({"nodeId": 4, "decision": "deny"})))]
struct NewDecision {
    /// Of the `tool/call` whose `status` is `asking`.
    node_id: i32,
    decision: Decision,
}

impl Validate for NewDecision {}

/// Allow or deny a call
#[utoipa::path(
    post, path = "/v1/conversations/{id}/decisions", operation_id = "decideCall", tag = "Conversations",
    security(("userToken" = ["viewer"])), params(ConversationPath), request_body = NewDecision,
    responses(
        (status = 204, description = "The decision is in the log."),
        (status = 409, description = "`call_not_asking`: it was decided already, or its turn is over."),
    ),
)]
pub async fn decide(
    mut context: Context,
    Path(path): Path<ConversationPath>,
    body: Form,
) -> Result<StatusCode> {
    let NewDecision { node_id, decision } = body.valid()?;
    context.confirm().await?;
    conversations::decide(&context, *path.id, node_id, decision).await.map(|()| StatusCode::NO_CONTENT)
}

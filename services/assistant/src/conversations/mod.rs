//! Conversations. Each is a log of events that only grows, and belongs to one member.

mod calling;
pub mod event;
pub mod history;
mod log;
mod prompt;
mod step;
pub mod stream;
mod turn;

use excerpta_foundation::caller::Caller;
use excerpta_foundation::error::Kind;
use excerpta_foundation::paging::{Page, Paging};
use excerpta_foundation::slots::Slots;
use excerpta_foundation::write::Write;
use excerpta_foundation::{Error, Result};
use excerpta_models::{Model, Purpose};
use serde::Serialize;
use utoipa::ToSchema;
use uuid::Uuid;

use self::event::{Decision, EndReason, Event, Mode, NodeId};
use self::log::Log;
use self::turn::Turn;
use crate::tools::built_in::Context;

const MAX_WAITING: usize = 20;
const TURNS: Slots =
    Slots { count: 8, code: "too_many_turns", work: "conversations of yours with a turn under way" };

pub type ConversationPaging = Paging<Uuid, 1000, 50>;

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(examples(json!({
    "id": "01a4f2c0-3b7d-7a11-8c52-9e0d4f6a7b38", "title": "What does Thoreau say of work?", "isRunning": false,
    "createdAt": 1_798_408_000_000_i64, "updatedAt": 1_798_408_000_000_i64,
})))]
pub struct Conversation {
    #[schema(value_type = String)]
    id: Uuid,
    /// Unless one is given, the start of the first message.
    title: String,
    /// Whether a turn is under way.
    is_running: bool,
    created_at: i64,
    updated_at: i64,
    #[serde(skip)]
    revision: Uuid,
}

pub async fn create(write: &mut Write<'_>, title: &str) -> Result<Uuid> {
    write.reserve(1, title.len()).await?;
    let created = sqlx::query_scalar!(
        "insert into conversations (workspace_id, id, user_id, title, revision)
         select workspace_id, $3, user_id, $4, $3 from members where workspace_id = $1 and user_id = $2 returning id",
        write.workspace_id,
        write.caller.user_id(),
        Uuid::now_v7(),
        title,
    );
    created.fetch_optional(&mut *write.connection).await?.ok_or_else(|| Error::not_found("workspace"))
}

/// The one with the id `only`, and up to `limit` whose revisions are at most `highest`.
async fn select(caller: &Caller, only: Option<Uuid>, highest: Uuid, limit: i64) -> Result<Vec<Conversation>> {
    let conversations = sqlx::query_as!(
        Conversation,
        r#"select id as "id!", title as "title!", revision as "revision!", turn is not null and leased_until > now() as "is_running!",
               epoch_ms(created_at) as "created_at!", epoch_ms(updated_at) as "updated_at!"
           from (
               select * from conversations where workspace_id = $1 and id = $3 and user_id = $2
               union all
               (select * from conversations where workspace_id = $1 and user_id = $2 and revision <= $4 order by revision desc limit $5)
           ) as chosen"#,
        caller.workspace_id(),
        caller.user_id(),
        only,
        highest,
        limit,
    );
    caller.tenant().fetch_all(conversations).await
}

pub async fn get(caller: &Caller, id: Uuid) -> Result<Conversation> {
    select(caller, Some(id), Uuid::nil(), 0).await?.pop().ok_or_else(|| Error::not_found("conversation"))
}

pub async fn list(caller: &Caller, paging: &ConversationPaging) -> Result<Page<Conversation>> {
    Ok(paging
        .page(select(caller, None, paging.highest_id(), paging.rows_to_fetch()).await?, |it| it.revision))
}

pub async fn rename(caller: &Caller, id: Uuid, title: &str) -> Result<Conversation> {
    sqlx::query!(
        "update conversations set title = $4 where workspace_id = $1 and id = $2 and user_id = $3",
        caller.workspace_id(),
        id,
        caller.user_id(),
        title,
    )
    .execute(caller.tenant().pool())
    .await?;
    get(caller, id).await
}

/// A turn under way finds it gone, and stops.
pub async fn delete(caller: &Caller, id: Uuid) -> Result<()> {
    let deleted = sqlx::query!(
        "delete from conversations where workspace_id = $1 and id = $2 and user_id = $3 returning id",
        caller.workspace_id(),
        id,
        caller.user_id(),
    );
    caller.tenant().fetch_all(deleted).await?.pop().map(drop).ok_or_else(|| Error::not_found("conversation"))
}

/// Gives the message's node.
pub async fn send(context: &Context, id: Uuid, text: String, mode: Mode) -> Result<NodeId> {
    let caller = &context.caller;
    recover(context, id).await?;
    Model::of(caller.tenant().app(), caller, Purpose::Chat).await?;
    let mut log = Log::open(caller, id).await?;
    log.reserve(text.len()).await?;
    if log.state.turn.is_none() {
        let (slot, turn) = (TURNS.take(caller.user_id())?, log.begin_turn(text, None));
        log.commit().await?;
        Turn { context: context.clone(), conversation: id, id: turn }.spawn(Some(slot));
        return Ok(turn + 1);
    }
    if log.state.waiting.len() >= MAX_WAITING {
        return Err(Error::new(
            Kind::Conflict,
            "queue_full",
            format!("{MAX_WAITING} messages are waiting already."),
        ));
    }
    let node = log.add(|node_id| Event::UserQueued { node_id, text, mode });
    log.commit().await.map(|()| node)
}

/// With no turn under way it does nothing.
pub async fn cancel(context: &Context, id: Uuid) -> Result<()> {
    let mut log = Log::open(&context.caller, id).await?;
    log.state.is_cancelled = log.state.turn.is_some();
    log.commit().await?;
    recover(context, id).await
}

pub async fn decide(context: &Context, id: Uuid, node_id: NodeId, decision: Decision) -> Result<()> {
    recover(context, id).await?;
    let mut log = Log::open(&context.caller, id).await?;
    if log.state.asking != Some(node_id) {
        return Err(Error::new(
            Kind::Conflict,
            "call_not_asking",
            "This call is not waiting for a decision.",
        ));
    }
    log.add(|_| Event::ToolDecision { node_id, decision });
    log.commit().await
}

/// Ends a turn whose node has died, and takes the next one on. Whoever reads or writes a conversation does this.
pub async fn recover(context: &Context, id: Uuid) -> Result<()> {
    let mut log = Log::open(&context.caller, id).await?;
    if log.state.is_abandoned {
        let next = log.end_turn(EndReason::Interrupted, None).await?;
        log.commit().await?;
        if let Some(turn) = next {
            Turn { context: context.clone(), conversation: id, id: turn }.spawn(None);
        }
    }
    Ok(())
}

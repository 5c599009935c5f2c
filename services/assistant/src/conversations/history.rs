//! Reads a conversation's log: from its end, or onwards.

use std::cmp::Reverse;

use excerpta_foundation::caller::Caller;
use excerpta_foundation::paging::{PAGE_BYTES, Page, Paging};
use excerpta_foundation::{Error, Result};
use serde::Serialize;
use serde_json::value::RawValue;
use sqlx::PgConnection;
use utoipa::ToSchema;
use uuid::Uuid;

use super::event::Event;
use crate::tools::built_in::Context;

pub type EventPaging = Paging<i32, 500, 50>;

const STREAMED_AT_ONCE: i64 = 500;
const STREAMED_BYTES: i64 = 1 << 20;

#[derive(Debug, sqlx::Type)]
#[sqlx(type_name = "logged_event")]
pub struct Row {
    pub number: i32,
    at: i64,
    event: String,
}

#[derive(Serialize, ToSchema)]
#[schema(examples(json!({
    "number": 2, "at": 1_798_408_000_000_i64,
    "event": {"type": "user/message", "nodeId": 2, "text": "What does Thoreau say of work?", "queuedAs": null},
})))]
pub struct LoggedEvent {
    /// From 1, without a gap.
    pub number: i32,
    at: i64,
    #[schema(value_type = Event)]
    event: Box<RawValue>,
}

impl Row {
    pub fn parsed(&self) -> Result<Event> {
        Ok(serde_json::from_str(&self.event).map_err(anyhow::Error::from)?)
    }

    pub fn logged(self) -> Result<LoggedEvent> {
        Ok(LoggedEvent {
            number: self.number,
            at: self.at,
            event: RawValue::from_string(self.event).map_err(anyhow::Error::from)?,
        })
    }
}

/// Both the newest first.
pub struct Latest {
    /// All but the deltas.
    pub events: Vec<Row>,
    /// What is not over yet: the deltas of the text that is being written, and the messages that wait.
    pub open: Vec<Row>,
    is_abandoned: bool,
}

pub async fn latest(caller: &Caller, id: Uuid, before: Option<i32>, limit: i64) -> Result<Latest> {
    let latest = sqlx::query_file_as!(
        Latest,
        "src/conversations/latest.sql",
        caller.workspace_id(),
        id,
        caller.user_id(),
        before.unwrap_or(i32::MAX),
        limit,
        i64::try_from(PAGE_BYTES).unwrap_or_default(),
    );
    caller.tenant().fetch_all(latest).await?.pop().ok_or_else(|| Error::not_found("conversation"))
}

/// The newest first. The first page also has what is still open, so that it shows how things stand.
pub async fn page(context: &Context, id: Uuid, mut paging: EventPaging) -> Result<Page<LoggedEvent>> {
    let before = Some(paging.after).filter(|before| *before > 0);
    let mut found = latest(&context.caller, id, before, paging.limit.into()).await?;
    if found.is_abandoned {
        super::recover(context, id).await?;
        found = latest(&context.caller, id, before, paging.limit.into()).await?;
    }
    let Latest { mut events, open, .. } = found;
    paging.shrink_to(events.iter().map(|row| row.event.len()));
    let next_cursor = paging.cut(&mut events, |row| row.number);
    events.extend(open);
    events.sort_by_key(|row| Reverse(row.number));
    events.dedup_by_key(|row| row.number);
    Page::new(events, next_cursor).try_map(Row::logged)
}

pub struct News {
    pub events: Vec<Row>,
    pub last: i32,
    pub is_running: bool,
    pub is_abandoned: bool,
}

pub async fn news(caller: &Caller, id: Uuid, after: i32) -> Result<News> {
    let news = sqlx::query_as!(
        News,
        r#"select last, turn is not null as "is_running!", turn is not null and leased_until < now() as "is_abandoned!",
               array(
                   select (number, at, event)::logged_event from (
                       select *, sum(octet_length(event)) over (order by number) - octet_length(event) as before
                       from conversation_events where workspace_id = $1 and conversation_id = $2 and number > $4
                       order by number limit $5
                   ) as next
                   where before < $6 order by number
               ) as "events!: Vec<Row>"
           from conversations where workspace_id = $1 and id = $2 and user_id = $3"#,
        caller.workspace_id(),
        id,
        caller.user_id(),
        after,
        STREAMED_AT_ONCE,
        STREAMED_BYTES,
    );
    caller.tenant().fetch_all(news).await?.pop().ok_or_else(|| Error::not_found("conversation"))
}

pub(super) async fn after(
    transaction: &mut PgConnection,
    workspace_id: Uuid,
    id: Uuid,
    number: i32,
) -> Result<Vec<Event>> {
    let rows = sqlx::query_as!(
        Row,
        "select number, at, event from conversation_events
         where workspace_id = $1 and conversation_id = $2 and number > $3 order by number",
        workspace_id,
        id,
        number,
    );
    rows.fetch_all(transaction).await?.iter().map(Row::parsed).collect()
}

pub(super) async fn numbered(
    transaction: &mut PgConnection,
    workspace_id: Uuid,
    id: Uuid,
    numbers: &[i32],
) -> Result<Vec<Event>> {
    let rows = sqlx::query_as!(
        Row,
        "select number, at, event from unnest($3::integer[]) as wanted, lateral (
             select * from conversation_events where workspace_id = $1 and conversation_id = $2 and number = wanted limit 1
         ) as found",
        workspace_id,
        id,
        numbers,
    );
    rows.fetch_all(transaction).await?.iter().map(Row::parsed).collect()
}

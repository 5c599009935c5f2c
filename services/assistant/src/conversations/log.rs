//! Adds to a conversation's log, under its row's lock, and keeps the row's summary in step.

use std::collections::BTreeMap;

use excerpta_foundation::caller::Caller;
use excerpta_foundation::quota::BYTES_OF_A_ROW;
use excerpta_foundation::secret::now_ms;
use excerpta_foundation::text::TextRule;
use excerpta_foundation::{Error, Result};
use sqlx::PgTransaction;
use uuid::Uuid;

use super::event::{Call, CallStatus, EndReason, Event, Mode, NodeId, refs_in};
use super::history;
use crate::tools::Outcome;
use crate::wake;

/// A turn whose node has not renewed it for this many seconds is abandoned.
pub const LEASE_SECONDS: f64 = 10.0;
const TITLE_START: TextRule = TextRule::up_to(80);

/// A row of `conversations`, whose columns the migration explains.
pub struct State {
    title: String,
    revision: Uuid,
    last: i32,
    settled: i32,
    pub waiting: Vec<NodeId>,
    pub turn: Option<NodeId>,
    step: Option<NodeId>,
    pub is_abandoned: bool,
    pub is_cancelled: bool,
    pub asking: Option<NodeId>,
}

/// Nothing is written unless it is committed.
pub struct Log<'a> {
    caller: &'a Caller,
    id: Uuid,
    transaction: PgTransaction<'static>,
    pub state: State,
    added: Vec<Event>,
}

impl<'a> Log<'a> {
    pub async fn open(caller: &'a Caller, id: Uuid) -> Result<Self> {
        let mut transaction = caller.tenant().pool().begin().await?;
        let state = sqlx::query_as!(
            State,
            r#"select title, revision, last, settled, waiting, turn, step, is_cancelled, asking,
                   turn is not null and leased_until < now() as "is_abandoned!"
               from conversations where workspace_id = $1 and id = $2 and user_id = $3 for no key update"#,
            caller.workspace_id(),
            id,
            caller.user_id(),
        );
        let state =
            state.fetch_optional(&mut *transaction).await?.ok_or_else(|| Error::not_found("conversation"))?;
        Ok(Self { caller, id, transaction, state, added: Vec::new() })
    }

    /// `event` is given its own number, for an event that starts a node. This gives that number too.
    pub fn add(&mut self, event: impl FnOnce(NodeId) -> Event) -> NodeId {
        let state = &mut self.state;
        state.last += 1;
        let event = event(state.last);
        match &event {
            Event::UserQueued { node_id, .. } => state.waiting.push(*node_id),
            Event::UserMessage { queued_as, text, .. } => {
                state.waiting.retain(|waiting| Some(*waiting) != *queued_as);
                if state.title.is_empty() {
                    state.title = TITLE_START.cut(text.trim().lines().next().unwrap_or_default()).into();
                }
            }
            Event::TurnStart { node_id } => (state.turn, state.revision) = (Some(*node_id), Uuid::now_v7()),
            Event::StepStart { node_id, .. } => (state.step, state.settled) = (Some(*node_id), state.last),
            Event::AssistantMessage { .. } => state.settled = state.last,
            Event::ToolCall { node_id, status: CallStatus::Asking, .. } => state.asking = Some(*node_id),
            Event::ToolDecision { .. } | Event::ToolResult { .. } => state.asking = None,
            Event::TurnEnd { .. } => (state.turn, state.step, state.is_cancelled) = (None, None, false),
            Event::AssistantDelta { .. } | Event::ToolCall { .. } => {}
        }
        self.added.push(event);
        self.state.last
    }

    pub async fn reserve(&mut self, bytes: usize) -> Result<()> {
        self.caller.tenant().reserve(&mut self.transaction, bytes + BYTES_OF_A_ROW).await
    }

    pub fn begin_turn(&mut self, text: String, queued_as: Option<NodeId>) -> NodeId {
        let turn = self.add(|node_id| Event::TurnStart { node_id });
        self.add(|node_id| Event::UserMessage { node_id, text, queued_as });
        turn
    }

    /// Gives the model the messages that were sent to steer it.
    pub async fn steer(&mut self) -> Result<()> {
        for (queued_as, text, _) in
            self.waiting().await?.into_iter().filter(|(.., mode)| *mode == Mode::Steer)
        {
            self.add(|node_id| Event::UserMessage { node_id, text, queued_as: Some(queued_as) });
        }
        Ok(())
    }

    pub async fn add_answer(&mut self, node_id: NodeId, text: String) -> Result<()> {
        let mut cites = refs_in(&text);
        if !cites.is_empty() {
            let missing = excerpta_excerpts::missing_among(
                &mut self.transaction,
                self.caller.workspace_id(),
                cites.clone(),
                None,
            )
            .await?;
            cites.retain(|cited| missing.binary_search(cited).is_err());
        }
        if !text.is_empty() {
            self.add(|_| Event::AssistantMessage { node_id, text, cites });
        }
        Ok(())
    }

    /// Ends the turn with every node in it, however far it came. If a message waits, it begins the next turn and gives it.
    pub async fn end_turn(&mut self, reason: EndReason, error: Option<Error>) -> Result<Option<NodeId>> {
        let Some(node_id) = self.state.turn else { return Ok(None) };
        if let Some(step) = self.state.step.filter(|_| reason != EndReason::Completed) {
            self.end_step(step, reason).await?;
        }
        let (code, detail) = error.map(|error| (error.code().into(), error.detail().into())).unzip();
        self.add(|_| Event::TurnEnd { node_id, reason, code, detail });
        Ok(self
            .waiting()
            .await?
            .into_iter()
            .next()
            .map(|(queued_as, text, _)| self.begin_turn(text, Some(queued_as))))
    }

    async fn end_step(&mut self, step: NodeId, reason: EndReason) -> Result<()> {
        let (mut unsettled, mut open) = (String::new(), BTreeMap::<NodeId, (CallStatus, Call)>::new());
        for event in history::after(&mut self.transaction, self.caller.workspace_id(), self.id, step).await? {
            match event {
                Event::AssistantDelta { text, .. } => unsettled += &text,
                Event::AssistantMessage { .. } => unsettled.clear(),
                Event::ToolCall { node_id, status, call } => _ = open.insert(node_id, (status, call)),
                Event::ToolResult { node_id, .. } => _ = open.remove(&node_id),
                _ => {}
            }
        }
        self.add_answer(step, unsettled).await?;
        let cause =
            if reason == EndReason::Cancelled { "The user cancelled the turn" } else { "The turn broke off" };
        for (node_id, (status, call)) in open {
            let when = match status {
                CallStatus::Started => "while the tool ran. It may have had its effect",
                _ => "before the tool ran",
            };
            self.add(|_| Event::ToolResult {
                node_id,
                call,
                result: Outcome::error(format!("{cause} {when}.")),
            });
        }
        Ok(())
    }

    async fn waiting(&mut self) -> Result<Vec<(NodeId, String, Mode)>> {
        if self.state.waiting.is_empty() {
            return Ok(Vec::new());
        }
        let events = history::numbered(
            &mut self.transaction,
            self.caller.workspace_id(),
            self.id,
            &self.state.waiting,
        )
        .await?;
        let message = |event| match event {
            Event::UserQueued { node_id, text, mode } => Some((node_id, text, mode)),
            _ => None,
        };
        Ok(events.into_iter().filter_map(message).collect())
    }

    pub async fn commit(mut self) -> Result<()> {
        let (workspace_id, state) = (self.caller.workspace_id(), &self.state);
        let begins_turn = self.added.iter().any(|event| matches!(event, Event::TurnStart { .. }));
        let are_deltas: Vec<bool> =
            self.added.iter().map(|event| matches!(event, Event::AssistantDelta { .. })).collect();
        let events = self
            .added
            .iter()
            .map(serde_json::to_string)
            .collect::<Result<Vec<_>, _>>()
            .map_err(anyhow::Error::from)?;
        let bytes: usize = events.iter().map(|event| event.len() + BYTES_OF_A_ROW).sum();
        sqlx::query!(
            "insert into conversation_events (workspace_id, conversation_id, number, at, is_delta, event)
             select $1, $2, $3::integer - cardinality($5::text[]) + place, $4, is_delta, event
             from unnest($5::text[], $6::boolean[]) with ordinality as added (event, is_delta, place)",
            workspace_id,
            self.id,
            state.last,
            now_ms(),
            &events,
            &are_deltas,
        )
        .execute(&mut *self.transaction)
        .await?;
        sqlx::query!(
            "update conversations
             set title = $3, revision = $4, last = $5, settled = $6, waiting = $7, turn = $8, step = $9, is_cancelled = $10,
                 asking = $11, bytes = bytes + $12, updated_at = now(),
                 leased_until = coalesce(now() + $13 * interval '1 second', leased_until)
             where workspace_id = $1 and id = $2",
            workspace_id,
            self.id,
            state.title,
            state.revision,
            state.last,
            state.settled,
            &state.waiting,
            state.turn,
            state.step,
            state.is_cancelled,
            state.asking,
            i64::try_from(bytes).unwrap_or_default(),
            begins_turn.then_some(LEASE_SECONDS),
        )
        .execute(&mut *self.transaction)
        .await?;
        self.transaction.commit().await?;
        wake::ring(self.id);
        Ok(())
    }
}

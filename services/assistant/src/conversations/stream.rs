//! A conversation's events as they come.

use std::time::Duration;

use axum::response::Response;
use axum::response::sse::Event;
use excerpta_foundation::slots::{Slot, Slots};
use excerpta_foundation::{Error, Result, sse};
use uuid::Uuid;

use super::history::{self, News, Row};
use crate::tools::built_in::Context;
use crate::wake::Waiter;

const STREAMS: Slots = Slots { count: 32, code: "too_many_streams", work: "streams of yours open" };
/// For what another node writes.
const WHILE_RUNNING: Duration = Duration::from_millis(100);
const WHILE_IDLE: Duration = Duration::from_secs(1);

struct Follower {
    context: Context,
    id: Uuid,
    seen: i32,
    waiter: Waiter,
    pause: Duration,
    _slot: Slot,
}

pub async fn open(context: Context, id: Uuid, after: i32) -> Result<Response> {
    let (app, _slot) = (context.caller.tenant().app().clone(), STREAMS.take(context.caller.user_id())?);
    let mut follower =
        Follower { context, id, seen: after, waiter: Waiter::on(id), pause: Duration::ZERO, _slot };
    let first = follower.read().await?;
    Ok(sse::stream(app, follower.message(first)?, follower))
}

impl Follower {
    async fn read(&mut self) -> Result<Vec<Row>> {
        let News { events, last, is_running, is_abandoned } =
            history::news(&self.context.caller, self.id, self.seen).await?;
        if self.seen > last {
            return Err(Error::bad_parameter(
                "after",
                "must be the number of one of the conversation's events",
            ));
        }
        if is_abandoned {
            super::recover(&self.context, self.id).await?;
        }
        self.seen = events.last().map_or(self.seen, |event| event.number);
        self.pause = match is_running {
            _ if self.seen < last => Duration::ZERO,
            true => WHILE_RUNNING,
            false => WHILE_IDLE,
        };
        Ok(events)
    }

    fn message(&self, events: Vec<Row>) -> Result<Event> {
        let events = events.into_iter().map(Row::logged).collect::<Result<Vec<_>>>()?;
        Ok(Event::default().id(self.seen.to_string()).json_data(events).map_err(anyhow::Error::from)?)
    }
}

impl sse::Events for Follower {
    async fn next(&mut self) -> Result<Event> {
        loop {
            self.waiter.wait(self.pause).await;
            let events = self.read().await?;
            if !events.is_empty() || self.context.caller.tenant().is_due_for_a_check() {
                self.context.caller = self.context.caller.authenticate_again().await?;
            }
            if !events.is_empty() {
                return self.message(events);
            }
        }
    }
}

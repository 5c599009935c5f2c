//! Answers that are server-sent events.

use std::convert::Infallible;

use axum::response::sse::{Event, KeepAlive};
use axum::response::{IntoResponse, Response, Sse};
use futures_util::{StreamExt, stream};
use serde_json::json;

use crate::{App, Error, Result};

pub trait Events: Send + 'static {
    fn next(&mut self) -> impl Future<Output = Result<Event>> + Send;
}

/// It ends when the service stops, or at an error, with an event `closed` that has its `code` and `detail`.
pub fn stream(app: App, first: Event, rest: impl Events) -> Response {
    let rest = stream::unfold(Some((app, rest)), async |state| {
        let (app, mut events) = state?;
        let event = tokio::select! {
            event = events.next() => event,
            () = app.stopping() => return None,
        };
        Some(match event {
            Ok(event) => (event, Some((app, events))),
            Err(reason) => (farewell(reason), None),
        })
    });
    let events = Sse::new(stream::iter([first]).chain(rest).map(Ok::<_, Infallible>));
    // Without it, nginx holds events back.
    ([("X-Accel-Buffering", "no")], events.keep_alive(KeepAlive::default())).into_response()
}

fn farewell(reason: Error) -> Event {
    let reason = reason.logged("a stream");
    let data = json!({"code": reason.code(), "detail": reason.detail()});
    Event::default().event("closed").data(data.to_string())
}

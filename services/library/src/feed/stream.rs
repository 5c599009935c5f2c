//! The feed as server-sent events: one for each page.

use std::convert::Infallible;
use std::time::Duration;

use axum::response::sse::Event;
use excerpta_foundation::caller::Allowed;
use excerpta_foundation::error::describe;
use excerpta_foundation::{App, Error, Result};
use futures_util::{Stream, StreamExt, stream};
use serde_json::json;
use tokio::sync::watch;

use super::cursor::Cursor;
use super::page::{self, ChangePage};
use super::{FollowChanges, watchers};

const PAGE_SIZE: u16 = 1000;
/// While nothing changes. The caller is also checked before each page.
const CHECK_INTERVAL: Duration = Duration::from_secs(1);

struct Follower {
    app: App,
    caller: Allowed<FollowChanges>,
    cursor: Cursor,
    last_change: watch::Receiver<i64>,
    has_more: bool,
}

/// The first page is read before the answer starts, so that a bad cursor is an ordinary error.
pub async fn open(
    app: App,
    caller: Allowed<FollowChanges>,
    mut cursor: Cursor,
) -> Result<impl Stream<Item = Result<Event, Infallible>>> {
    let last_change = watchers::watch(&caller)?;
    let first = page::next(&caller, &mut cursor, PAGE_SIZE).await?;
    let follower = Follower { app, caller, cursor, last_change, has_more: first.has_more };
    let rest = stream::unfold(Some(follower), async |follower| {
        let mut follower = follower?;
        let app = follower.app.clone();
        let page = tokio::select! {
            page = follower.next_page() => page,
            () = app.stopping() => return None,
        };
        Some(match page {
            Ok(page) => (event_of(&page), Some(follower)),
            Err(reason) => (farewell(reason), None),
        })
    });
    Ok(stream::iter([event_of(&first)]).chain(rest).map(Ok))
}

impl Follower {
    async fn next_page(&mut self) -> Result<ChangePage> {
        loop {
            let seen = self.cursor.seen;
            let grown = self.last_change.wait_for(|last| *last > seen);
            let has_news = self.has_more || tokio::time::timeout(CHECK_INTERVAL, grown).await.is_ok();
            self.caller = self.caller.renewed().await?;
            self.cursor.narrow_to(&self.caller)?;
            if has_news {
                let page = page::next(&self.caller, &mut self.cursor, PAGE_SIZE).await?;
                // A reader that was told of more must also be told that there was none.
                if std::mem::replace(&mut self.has_more, page.has_more) || !page.items.is_empty() {
                    return Ok(page);
                }
            }
        }
    }
}

fn event_of(page: &ChangePage) -> Event {
    Event::default().id(&page.next_cursor).data(json!(page).to_string())
}

fn farewell(reason: Error) -> Event {
    let data = json!({"code": reason.code(), "detail": reason.detail()});
    if !reason.is_refusal() {
        tracing::error!(cause = describe(&reason.into()), "a stream broke off");
    }
    Event::default().event("closed").data(data.to_string())
}

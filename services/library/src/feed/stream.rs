//! The feed as server-sent events: one for each page.

use std::time::Duration;

use axum::response::Response;
use axum::response::sse::Event;
use excerpta_foundation::caller::Allowed;
use excerpta_foundation::{App, Result, sse};
use serde_json::json;
use tokio::sync::watch;

use super::cursor::Cursor;
use super::page::{self, ChangePage};
use super::{FollowChanges, watchers};

const PAGE_SIZE: u16 = 1000;
/// While nothing changes. The caller is also checked before each page.
const CHECK_INTERVAL: Duration = Duration::from_secs(1);

struct Follower {
    caller: Allowed<FollowChanges>,
    cursor: Cursor,
    last_change: watch::Receiver<i64>,
    has_more: bool,
}

/// The first page is read before the answer starts, so that a bad cursor is an ordinary error.
pub async fn open(app: App, caller: Allowed<FollowChanges>, mut cursor: Cursor) -> Result<Response> {
    let last_change = watchers::watch(&caller)?;
    let first = page::next(&caller, &mut cursor, PAGE_SIZE).await?;
    Ok(sse::stream(app, event_of(&first), Follower { caller, cursor, last_change, has_more: first.has_more }))
}

impl sse::Events for Follower {
    async fn next(&mut self) -> Result<Event> {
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
                    return Ok(event_of(&page));
                }
            }
        }
    }
}

fn event_of(page: &ChangePage) -> Event {
    Event::default().id(&page.next_cursor).data(json!(page).to_string())
}

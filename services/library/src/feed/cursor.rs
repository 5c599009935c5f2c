//! A reader's place in the feed. Clients keep cursors, so the postcard encoding of [`Cursor`] is a format.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use excerpta_foundation::caller::Caller;
use excerpta_foundation::changes::Subject;
use excerpta_foundation::error::Kind;
use excerpta_foundation::{Error, Result};
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::visible_to;

#[derive(Serialize, Deserialize)]
pub struct Cursor {
    workspace_id: Uuid,
    /// The site's, which a restore changes.
    pub timeline: Uuid,
    /// What the reader has been told of so far.
    pub subjects: Vec<Subject>,
    /// The number of the last change that the reader needs no telling of.
    pub seen: i64,
    /// While what exists is being listed, the last thing that was.
    pub listed: Option<(Subject, Uuid)>,
}

impl Cursor {
    /// `sent` is a cursor, `now`, or nothing for the very start.
    pub async fn resolve(caller: &Caller, sent: Option<&str>) -> Result<Self> {
        let (workspace_id, subjects) = (caller.workspace_id(), visible_to(caller));
        if let Some(text) = sent.filter(|text| *text != "now") {
            let cursor =
                URL_SAFE_NO_PAD.decode(text).ok().and_then(|bytes| postcard::from_bytes(&bytes).ok());
            return cursor.filter(|cursor: &Self| cursor.workspace_id == workspace_id).ok_or_else(|| {
                Error::bad_parameter(
                    "cursor",
                    "or `Last-Event-ID` must be a `nextCursor` of this workspace's feed",
                )
            });
        }
        let log = sqlx::query!(
            r#"select timeline, coalesce(last, 0) as "last!" from site left join change_logs on workspace_id = $1"#,
            workspace_id
        );
        let log = caller.tenant().fetch_all(log).await?.remove(0);
        let listed = subjects.first().filter(|_| sent.is_none()).map(|first| (*first, Uuid::nil()));
        Ok(Self { workspace_id, timeline: log.timeline, subjects, seen: log.last, listed })
    }

    /// A reader that is granted more has missed the past of it.
    pub fn narrow_to(&mut self, caller: &Caller) -> Result<()> {
        let visible = visible_to(caller);
        if !visible.iter().all(|subject| self.subjects.contains(subject)) {
            return Err(expired("The plugin may read more than when it got this cursor."));
        }
        self.subjects = visible;
        Ok(())
    }

    pub fn encode(&self) -> String {
        URL_SAFE_NO_PAD.encode(postcard::to_stdvec(self).expect("a Vec takes any bytes"))
    }
}

pub fn expired(cause: &str) -> Error {
    Error::new(
        Kind::Gone,
        "cursor_expired",
        format!("{cause} Start again with no cursor, and drop what that does not list."),
    )
}

//! Reads the next page of the feed.

use std::collections::HashSet;

use excerpta_foundation::Result;
use excerpta_foundation::caller::Caller;
use excerpta_foundation::changes::{ENTRIES_PER_RUN, Run, Subject};
use serde::Serialize;
use utoipa::ToSchema;
use uuid::Uuid;

use super::cursor::{Cursor, expired};

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(examples(json!({
    "items": [{"type": "excerpt", "id": "5f0c1e7a-94b2-3d68-e1a7-0b9c4f62d835"}],
    "nextCursor": "EAGk8MJ7HnxVnQpByeB6VbMEAAECAwIA", "hasMore": false,
})))]
pub struct ChangePage {
    pub items: Vec<Changed>,
    /// Keep it once the items are dealt with, and send it as `cursor` next time.
    pub next_cursor: String,
    /// Whether to ask again at once.
    pub has_more: bool,
}

/// Something to read again. If that gives a 404, it was deleted or erased.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, ToSchema)]
pub struct Changed {
    #[schema(inline)]
    r#type: Subject,
    /// For an excerpt or a note, its ref.
    #[schema(value_type = String)]
    id: Uuid,
}

/// Moves the cursor past the page.
pub async fn next(caller: &Caller, cursor: &mut Cursor, limit: u16) -> Result<ChangePage> {
    cursor.narrow_to(caller)?;
    let mut items = list_existing(caller, cursor, limit.into()).await?;
    let room = usize::from(limit) - items.len();
    let log = sqlx::query!(
        r#"with first as (
               select last from changes where workspace_id = $1 and last > $2 and subject = any($3)
               order by last limit 1
           ), page as (
               select last, (subject, group_id, entries, is_searched)::change_run as run from changes
               where workspace_id = $1 and subject = any($3)
                   and last between (select last from first) and (select last from first) + $4
               order by last
           )
           select timeline, coalesce(last, 0) as "last!", coalesce(forgotten, 0) as "forgotten!",
               array(select last from page) as "ends!", array(select run from page) as "runs!: Vec<Run>"
           from site left join change_logs on workspace_id = $1"#,
        caller.workspace_id(),
        cursor.seen,
        &cursor.subjects as &[Subject],
        i64::from(limit) + i64::from(ENTRIES_PER_RUN),
    );
    let log = caller.tenant().fetch_all(log).await?.remove(0);
    if cursor.seen < log.forgotten {
        return Err(expired("The changes after this cursor have expired."));
    }
    if cursor.timeline != log.timeline || cursor.seen > log.last {
        return Err(expired("The database has gone back to a backup since this cursor was made."));
    }

    let numbered = log.ends.iter().zip(&log.runs).flat_map(|(end, run)| {
        let locators = run.locators();
        let first = end - i64::try_from(locators.len()).unwrap_or_default() + 1;
        (first..).zip(locators.map(|locator| Changed { r#type: run.subject, id: locator.id }))
    });
    let (seen, mut named) = (cursor.seen, HashSet::new());
    for (number, changed) in numbered.filter(|(number, _)| *number > seen).take(room) {
        items.extend(named.insert(changed).then_some(changed));
        cursor.seen = number;
    }
    if log.runs.is_empty() {
        cursor.seen = log.last;
    }
    Ok(ChangePage {
        items,
        next_cursor: cursor.encode(),
        has_more: cursor.listed.is_some() || cursor.seen < log.last,
    })
}

/// Fills the page unless the list ends. What changes meanwhile is in the log too, which follows.
async fn list_existing(caller: &Caller, cursor: &mut Cursor, limit: usize) -> Result<Vec<Changed>> {
    let mut items = Vec::new();
    while let Some((subject, after)) = cursor.listed.filter(|_| items.len() < limit) {
        if cursor.subjects.contains(&subject) {
            let ids = sqlx::query!(
                r#"(select ref as "id!" from excerpt_locations
                       where $2::change_subject = 'excerpt' and workspace_id = $1 and ref > $3 order by ref limit $4)
                   union all (select ref from notes where $2 = 'note' and workspace_id = $1 and ref > $3 order by ref limit $4)
                   union all (select id from decks where $2 = 'deck' and workspace_id = $1 and id > $3 order by id limit $4)
                   union all (select id from cards where $2 = 'card' and workspace_id = $1 and id > $3 order by id limit $4)"#,
                caller.workspace_id(),
                subject as Subject,
                after,
                i64::try_from(limit - items.len()).unwrap_or_default(),
            );
            items.extend(
                caller.tenant().fetch_all(ids.map(|row| Changed { r#type: subject, id: row.id })).await?,
            );
        }
        cursor.listed = match items.get(limit - 1) {
            Some(last) => Some((subject, last.id)),
            None => cursor.subjects.iter().find(|later| **later > subject).map(|next| (*next, Uuid::nil())),
        };
    }
    Ok(items)
}

//! Follows every workspace's change log, a bounded step at a time, the one that has waited longest first.
//!
//! A step is one transaction that also records how far it came, so a crash loses only that step. Any number
//! of nodes may take steps.

use std::time::Duration;

use excerpta_foundation::changes::{Locator, Run};
use excerpta_foundation::database::Database;
use excerpta_foundation::error::describe;
use excerpta_foundation::{App, Result};
use sqlx::{Executor, PgConnection};
use tokio::sync::watch;
use tokio::time::timeout;
use uuid::Uuid;

use super::update::Update;
use crate::corpus::Corpus;

const WORKSPACES_PER_ROUND: u16 = 1000;
const CHANGES_PER_STEP: i64 = 24_000;
/// Writes that follow one another within this time are indexed together, and are not slowed by it.
const LULL: Duration = Duration::from_millis(25);
/// The longest wait for a lull, and for a look at what other nodes have left.
const PATIENCE: Duration = Duration::from_secs(1);
/// The words of what was edited or deleted leave the index after this many days at the latest.
const STALE_DAYS: f64 = 7.0;

pub async fn run_indexer(app: App, corpora: &'static [&'static Corpus]) {
    let mut local_changes = app.local_changes();
    loop {
        local_changes.mark_unchanged();
        match serve_queue(app.site_database(), corpora).await {
            Ok(true) => {}
            Ok(false) => wait_for_a_lull(&mut local_changes).await,
            Err(error) => {
                tracing::warn!(cause = describe(&error.into()), "cannot index");
                tokio::time::sleep(PATIENCE).await;
            }
        }
    }
}

async fn wait_for_a_lull(changes: &mut watch::Receiver<()>) {
    if timeout(PATIENCE, changes.changed()).await.is_ok() {
        timeout(PATIENCE, async { while timeout(LULL, changes.changed()).await.is_ok() {} }).await.ok();
    }
}

/// Takes one step for each workspace that is waiting now, and says whether any has a backlog.
async fn serve_queue(database: &Database, corpora: &[&Corpus]) -> Result<bool> {
    let waiting = sqlx::query_scalar!(
        "select workspace_id from change_logs where index_due_at <= now() order by index_due_at limit $1",
        i64::from(WORKSPACES_PER_ROUND),
    );
    let waiting = waiting.fetch_all(database.pool()).await?;
    let mut has_backlog = waiting.len() == usize::from(WORKSPACES_PER_ROUND);
    for workspace_id in waiting {
        let mut connection = database.warm().await?;
        connection.execute("begin; set local synchronous_commit = off").await?;
        // Putting it off keeps other nodes away, and a workspace whose step fails from holding up the rest.
        let claim = sqlx::query!(
            "update change_logs set index_due_at = now() + interval '5 seconds'
             where workspace_id = $1 and index_due_at <= now()",
            workspace_id,
        );
        let is_claimed = claim.execute(&mut *connection).await?.rows_affected() > 0;
        connection.execute("commit").await?;
        if !is_claimed {
            connection.keep();
            continue;
        }

        connection.execute("begin; set local synchronous_commit = off").await?;
        match step(&mut connection, workspace_id, corpora).await {
            Ok(is_behind) => has_backlog |= is_behind,
            Err(error) => {
                tracing::warn!(workspace = %workspace_id, cause = describe(&error.into()), "cannot index");
                continue;
            }
        }
        connection.execute("commit").await?;
        connection.keep();
    }
    Ok(has_backlog)
}

/// Says whether there is a further step's worth to do.
async fn step(transaction: &mut PgConnection, workspace_id: Uuid, corpora: &[&Corpus]) -> Result<bool> {
    let lock = sqlx::query_scalar!(
        r#"select pg_try_advisory_xact_lock(index_lock_of($1)) as "taken!""#,
        workspace_id
    );
    if !lock.fetch_one(&mut *transaction).await? {
        return Ok(false);
    }
    let work = sqlx::query_file!("src/index/step.sql", workspace_id, CHANGES_PER_STEP, STALE_DAYS);
    let Some(mut work) = work.fetch_optional(&mut *transaction).await? else { return Ok(false) };
    for corpus in corpora {
        if work.stale.is_some() || work.runs.iter().any(|run| run.subject == corpus.subject) {
            let mut update = Update::begin(transaction, workspace_id, corpus).await?;
            let taken = update.refresh(&work.runs).await?;
            if taken < work.runs.len() {
                work.runs.truncate(taken);
                (work.through, work.is_behind) = (Some(work.ends[taken - 1]), true);
            }
            update.retire(work.stale.unwrap_or_default()).await?;
            update.finish().await?;
        }
    }
    let is_behind = work.is_behind || work.stale.is_some();
    sqlx::query!(
        "update change_logs set indexed = greatest(indexed, $2),
             index_due_at = case when $3 or last > greatest(indexed, $2) then (select now()) end
         where workspace_id = $1",
        workspace_id,
        work.through,
        is_behind,
    )
    .execute(transaction)
    .await?;
    Ok(is_behind)
}

/// Takes documents out of the index at once, in the transaction that has erased them. `groups` are all that
/// may ever have held them.
pub async fn purge(
    transaction: &mut PgConnection,
    workspace_id: Uuid,
    corpus: &Corpus,
    mut groups: Vec<Uuid>,
    is_erased: impl Fn(&Locator) -> bool,
) -> Result<()> {
    sqlx::query!("select from pg_advisory_xact_lock(index_lock_of($1))", workspace_id)
        .execute(&mut *transaction)
        .await?;
    groups.sort_unstable();
    let mut update = Update::begin(transaction, workspace_id, corpus).await?;
    update.purge(&groups, is_erased).await?;
    update.finish().await
}

pub async fn wake_for_stale_segments(database: &Database) -> Result<()> {
    sqlx::query!(
        "update change_logs set index_due_at = now() where index_due_at is null and workspace_id = any(array(
             select workspace_id from search_segments where stale_since < now() - $1 * interval '1 day'
         ))",
        STALE_DAYS,
    )
    .execute(database.pool())
    .await?;
    Ok(())
}

//! Forgets old syncs and the old end of the change log. A workspace is visited about once a day.

use excerpta_foundation::Result;
use excerpta_foundation::database::Database;
use excerpta_foundation::error::describe;
use excerpta_foundation::secret::now_ms;
use uuid::Uuid;

const DAY_MS: i64 = 86_400_000;

pub async fn expire_history(database: &Database, kept_days: u16) -> Result<()> {
    let cutoff = now_ms() - i64::from(kept_days) * DAY_MS;
    let due = sqlx::query_scalar!(
        "select workspace_id from change_logs where oldest_at < from_epoch_ms($1)",
        cutoff - DAY_MS
    );
    for workspace_id in due.fetch_all(database.pool()).await? {
        if let Err(error) = expire(database, workspace_id, cutoff).await {
            tracing::warn!(workspace = %workspace_id, cause = describe(&error.into()), "cannot expire history");
        }
    }
    Ok(())
}

/// The log goes last, because it says that the workspace is due. What the indexer has yet to read stays.
async fn expire(database: &Database, workspace_id: Uuid, cutoff: i64) -> Result<()> {
    excerpta_excerpts::expire_syncs(database, workspace_id, cutoff).await?;
    sqlx::query!(
        "with kept as (
             select last, changed_at from changes
             where workspace_id = $1 and (
                 changed_at >= from_epoch_ms($2) or last > (select indexed from change_logs where workspace_id = $1)
             )
             order by last limit 1
         ), moment as (select now()), gone as (
             delete from changes
             where workspace_id = $1 and last < all(select last from kept)
             returning last
         )
         update change_logs
         set forgotten = greatest(forgotten, (select max(last) from gone)),
             oldest_at = case when last > greatest(forgotten, (select max(last) from gone))
                 then coalesce((select changed_at from kept), (table moment))
             end
         where workspace_id = $1",
        workspace_id,
        cutoff,
    )
    .execute(database.pool())
    .await?;
    Ok(())
}

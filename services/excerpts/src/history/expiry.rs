//! Ends the history of syncs at a time. Excerpts themselves never expire.

use excerpta_foundation::Result;
use excerpta_foundation::database::Database;
use sqlx::Connection;
use uuid::Uuid;

use super::forget;
use crate::store::write;

/// What one transaction takes on, so that the plugin's syncs never wait for long.
const MOST_SYNCS: i64 = 1000;
const MOST_STEPS: i32 = 100_000;

/// Forgets the syncs from before `cutoff`, and the old versions that only they knew of.
pub async fn expire_syncs(database: &Database, workspace_id: Uuid, cutoff: i64) -> Result<()> {
    loop {
        let oldest = sqlx::query!(
            r#"select id, plugin_id, inserted + updated + deleted as "steps!", synced_at < from_epoch_ms($2) as "is_due!"
               from syncs where workspace_id = $1 order by id limit $3"#,
            workspace_id,
            cutoff,
            MOST_SYNCS,
        );
        let oldest = oldest.fetch_all(database.pool()).await?;
        let due = oldest.iter().filter(|sync| sync.is_due);
        let Some(plugin_id) = due.clone().map(|sync| &sync.plugin_id).next() else { return Ok(()) };
        let mut steps = 0;
        let chosen = due.filter(|sync| sync.plugin_id == *plugin_id).take_while(|sync| {
            steps += sync.steps;
            steps - sync.steps < MOST_STEPS
        });
        let chosen: Vec<Uuid> = chosen.map(|sync| sync.id).collect();

        let mut connection = database.warm().await?;
        let mut transaction = connection.begin().await?;
        write::lock(&mut transaction, workspace_id, plugin_id).await?;
        forget::whole_syncs(&mut transaction, workspace_id, &chosen).await?;
        transaction.commit().await?;
        connection.keep();
    }
}

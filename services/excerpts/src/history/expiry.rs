//! Ends the history of syncs at a time. Excerpts themselves never expire.

use excerpta_foundation::Result;
use excerpta_foundation::database::Database;
use sqlx::{Connection, PgConnection};
use uuid::Uuid;

use super::forget;
use crate::store::write;

/// What one transaction takes on, which bounds its memory and the wait of the plugin's syncs.
const MOST_SYNCS: i64 = 1000;
const MOST_STEPS: i32 = 500_000;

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
        expire(&mut connection, workspace_id, plugin_id, &chosen).await?;
        connection.keep();
    }
}

/// The long part, which reads all of the sources' history, comes before the lock. Only an undo of one of these
/// syncs can make one of their texts needed again meanwhile, and then nothing is done this time round.
async fn expire(
    connection: &mut PgConnection,
    workspace_id: Uuid,
    plugin_id: &str,
    syncs: &[Uuid],
) -> Result<()> {
    let undos = count_undos(connection, workspace_id, syncs).await?;
    let mut freed = forget::texts_of(connection, workspace_id, syncs).await?;
    forget::spare_needed(connection, workspace_id, &mut freed, syncs).await?;

    let mut transaction = connection.begin().await?;
    write::lock(&mut transaction, workspace_id, plugin_id).await?;
    if count_undos(&mut transaction, workspace_id, syncs).await? == undos {
        // A source that was erased and written afresh has other text at the same addresses.
        let still_theirs = forget::texts_of(&mut transaction, workspace_id, syncs).await?;
        freed.retain(|text| still_theirs.contains(text));
        forget::blank_all(&mut transaction, workspace_id, freed).await?;
        sqlx::query!("select count(delete_sync($1, id)) from unnest($2::uuid[]) as id", workspace_id, syncs)
            .fetch_one(&mut *transaction)
            .await?;
    }
    Ok(transaction.commit().await?)
}

async fn count_undos(
    connection: &mut PgConnection,
    workspace_id: Uuid,
    syncs: &[Uuid],
) -> Result<Option<i64>> {
    let undos = sqlx::query_scalar!(
        "select sum((select count(*) from syncs where workspace_id = $1 and undoes = undone))::bigint
         from unnest($2::uuid[]) as undone",
        workspace_id,
        syncs,
    );
    Ok(undos.fetch_one(connection).await?)
}

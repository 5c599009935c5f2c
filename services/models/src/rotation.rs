//! Moves the stored API keys from the old secret to the current one.

use excerpta_foundation::{App, Result};
use uuid::Uuid;

use crate::assignments::Purpose;

const KEYS_AT_ONCE: i64 = 1000;

/// Afterwards no key needs the old secret, unless a node that still seals with it stores one.
pub async fn reseal_keys(app: &App) -> Result<()> {
    let (pool, secret) = (app.site_database().pool(), app.secret());
    let mut after = secret.has_old().then_some(Uuid::nil());
    while let Some(last) = after {
        let rows = sqlx::query!(
            r#"select workspace_id, user_id, purpose as "purpose: Purpose", base_url, sealed_key as "sealed_key!"
               from model_assignments where workspace_id > $1 and sealed_key is not null
               order by workspace_id fetch first ($2::bigint) rows with ties"#,
            last,
            KEYS_AT_ONCE,
        );
        let rows = rows.fetch_all(pool).await?;
        after = rows.last().map(|row| row.workspace_id);
        for row in rows {
            let sealed_for = row.purpose.of_key(row.workspace_id, row.user_id, &row.base_url);
            let Some(resealed) = secret.reseal(&row.sealed_key, &sealed_for)? else { continue };
            // The member may have stored another key meanwhile.
            let update = sqlx::query!(
                "update model_assignments set sealed_key = $4
                 where workspace_id = $1 and user_id = $2 and sealed_key = $3",
                row.workspace_id,
                row.user_id,
                row.sealed_key,
                resealed,
            );
            update.execute(pool).await?;
        }
    }
    Ok(())
}

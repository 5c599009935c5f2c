//! The OAuth device flow (RFC 8628): a plugin shows a code, an owner approves it, and the plugin has its token.
//! `oauth` is the plugin's side, and `approval` the user's.

pub mod approval;
mod oauth;

use excerpta_foundation::Result;
use excerpta_foundation::database::Database;

pub use self::oauth::routes as oauth_routes;

pub const DEVICE_PAGE_PATH: &str = "/device";

#[derive(Debug, Clone, Copy, PartialEq, sqlx::Type)]
#[sqlx(type_name = "device_request_status", rename_all = "lowercase")]
enum Status {
    Pending,
    Approved,
    Denied,
}

/// An approved request that was never redeemed takes its token with it.
pub async fn forget_old_device_requests(database: &Database) -> Result<()> {
    sqlx::query!(
        "with old as (delete from device_requests where expires_at < now() - interval '1 hour' returning approved_in, token_id)
         delete from plugin_tokens where (workspace_id, id) in (table old)"
    )
    .execute(database.pool())
    .await?;
    Ok(())
}

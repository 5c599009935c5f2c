//! The list of a workspace's syncs.

use excerpta_foundation::caller::Tenant;
use excerpta_foundation::paging::{Page, Paging};
use excerpta_foundation::{Error, Result};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use uuid::Uuid;

use crate::plan::Counts;
use crate::rules::SourceKey;

const LISTED_SOURCES: i64 = 10;

pub type SyncPaging = Paging<Uuid, 200, 50>;

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = Sync, examples(json!({
    "id": "01a4f0e7-90d2-7b61-8e3f-c25a7d104b96", "syncedAt": 1_798_408_000_000_i64, "pluginId": "example.reader",
    "label": "Example reader", "tokenName": "laptop", "userId": null, "undoes": null, "undoneBy": null,
    "inserted": 0, "updated": 0, "deleted": 40, "moved": 0, "massRemoval": true,
    "sources": [{"key": "walden", "title": "Walden", "liveBefore": 41, "liveAfter": 1, "lost": 40}],
})))]
pub struct SyncRecord {
    #[schema(value_type = String)]
    id: Uuid,
    synced_at: i64,
    /// The plugin whose excerpts it changed.
    plugin_id: String,
    label: String,
    /// The plugin's token that sent it, while that exists.
    #[schema(required)]
    token_name: Option<String>,
    /// The member who made it, if it is an undo or an import.
    #[schema(value_type = Option<String>, required)]
    user_id: Option<Uuid>,
    /// The sync that it took back.
    #[schema(value_type = Option<String>, required)]
    undoes: Option<Uuid>,
    /// The latest sync that took it back.
    #[schema(value_type = Option<String>, required)]
    undone_by: Option<Uuid>,
    #[serde(flatten)]
    counts: Counts,
    /// Whether it removed or moved away more than half of a source.
    mass_removal: bool,
    /// Up to 10 of those that it changed, with those that lost most of their excerpts first.
    sources: Vec<SyncedSource>,
}

#[derive(Debug, Serialize, ToSchema, sqlx::Type)]
#[serde(rename_all = "camelCase")]
#[sqlx(type_name = "synced_source")]
struct SyncedSource {
    key: String,
    title: String,
    /// How many of its excerpts were live.
    live_before: i32,
    live_after: i32,
    /// Those that were live before, and were removed or moved away.
    lost: i32,
}

#[derive(Default, Deserialize, IntoParams)]
#[serde(rename_all = "camelCase")]
#[into_params(parameter_in = Query)]
pub struct SyncFilter {
    /// Only the syncs of this plugin's excerpts.
    #[param(nullable = false)]
    plugin_id: Option<String>,
    /// With `pluginId`: only those that changed this source.
    #[param(value_type = SourceKey, inline, required = false)]
    source_key: Option<String>,
    /// Only those that are marked so, or only those that are not. With `sourceKey`, for that source.
    #[param(nullable = false)]
    mass_removal: Option<bool>,
}

/// The latest first.
pub async fn list(tenant: &Tenant, filter: &SyncFilter, paging: &SyncPaging) -> Result<Page<SyncRecord>> {
    for (name, text) in [("pluginId", &filter.plugin_id), ("sourceKey", &filter.source_key)] {
        SourceKey::RULE.check_parameter(name, text.as_deref())?;
    }
    if filter.source_key.is_some() && filter.plugin_id.is_none() {
        return Err(Error::bad_parameter(
            "sourceKey",
            "needs `pluginId`, because each plugin has its own keys",
        ));
    }
    let syncs = select(tenant, filter, [Uuid::nil(), paging.highest_id()], paging.rows_to_fetch()).await?;
    Ok(paging.page(syncs, |sync| sync.id))
}

pub async fn get(tenant: &Tenant, id: Uuid) -> Result<SyncRecord> {
    select(tenant, &SyncFilter::default(), [id, id], 1).await?.pop().ok_or_else(|| Error::not_found("sync"))
}

async fn select(
    tenant: &Tenant,
    filter: &SyncFilter,
    [first, last]: [Uuid; 2],
    limit: i64,
) -> Result<Vec<SyncRecord>> {
    let syncs = sqlx::query_file_as!(
        SyncRecord,
        "src/history/syncs.sql",
        tenant.workspace_id(),
        first,
        last,
        filter.plugin_id,
        filter.source_key,
        filter.mass_removal,
        limit,
        LISTED_SOURCES,
    );
    tenant.fetch_all(syncs).await
}

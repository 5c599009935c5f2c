//! A book, paper or page: its key, its details, and the lists of them.

use excerpta_foundation::Result;
use excerpta_foundation::caller::{Plugin, Tenant};
use excerpta_foundation::paging::{Page, Paging, PagingByName, Pair};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use uuid::Uuid;

use crate::rules::SourceKey;

/// A source's key that breaks no rule.
pub struct Key(String);

impl Key {
    pub fn new(key: String) -> Result<Self> {
        SourceKey::RULE.check_parameter("key", key.as_str())?;
        Ok(Self(key))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

/// A row of `sources`, whose columns the migration explains.
#[derive(Default)]
pub struct Source {
    pub id: Uuid,
    /// `None` until it is first stored.
    pub revision: Option<Uuid>,
    pub fingerprint: Option<Uuid>,
    pub key: String,
    pub details: Details,
    pub live_count: i32,
    pub place_count: i32,
    pub vacancy_count: i32,
    pub chunk_count: i32,
    pub is_erased: bool,
}

#[derive(Default, Clone, PartialEq, Serialize, Deserialize)]
pub struct Details {
    pub title: String,
    pub author: Option<String>,
    pub url: Option<String>,
}

#[derive(Serialize, ToSchema)]
#[schema(as = Source, examples(json!({
    "key": "walden", "title": "Walden", "author": "Henry David Thoreau", "url": null, "count": 1,
})))]
pub struct ListedSource {
    key: String,
    title: String,
    #[schema(required)]
    author: Option<String>,
    #[schema(required)]
    url: Option<String>,
    /// How many of its items are live.
    count: i32,
}

pub async fn list(plugin: &Plugin, paging: &PagingByName) -> Result<Page<ListedSource>> {
    let sources = sqlx::query_as!(
        ListedSource,
        "select key, title, author, url, live_count as count
         from sources where workspace_id = $1 and plugin_id = $2 and key > $3 and erased_at is null
         order by key limit $4",
        plugin.tenant.workspace_id(),
        plugin.id,
        paging.after,
        paging.rows_to_fetch(),
    )
    .fetch_all(plugin.tenant.pool())
    .await?;
    Ok(paging.page(sources, |source| source.key.clone()))
}

/// Its key is a plugin's id and a source's key.
pub type LibraryPaging = Paging<Pair<String, String>>;

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(examples(json!({
    "pluginId": "example.reader", "label": "Example reader", "installed": true, "removedCount": 0,
    "key": "walden", "title": "Walden", "author": "Henry David Thoreau", "url": null, "count": 1,
})))]
pub struct LibrarySource {
    plugin_id: String,
    /// The provider's name for itself.
    label: String,
    /// Whether the plugin still is.
    installed: bool,
    #[serde(flatten)]
    source: ListedSource,
    /// How many of its items are marked removed.
    removed_count: i32,
}

pub async fn list_all(tenant: &Tenant, paging: &LibraryPaging) -> Result<Page<LibrarySource>> {
    let Pair(plugin_id, key) = &paging.after;
    let sources = sqlx::query!(
        r#"select plugin_id, key, title, author, url, live_count,
               place_count - vacancy_count - live_count as "removed_count!",
               (select label from providers where workspace_id = $1 and plugin_id = s.plugin_id) as "label!",
               exists (select from installations where workspace_id = $1 and plugin_id = s.plugin_id) as "installed!"
           from sources s
           where workspace_id = $1 and key is not null and (plugin_id, key) > ($2, $3) and erased_at is null
           order by plugin_id, key limit $4"#,
        tenant.workspace_id(),
        plugin_id,
        key,
        paging.rows_to_fetch(),
    );
    let sources = sources.map(|row| LibrarySource {
        plugin_id: row.plugin_id,
        label: row.label,
        installed: row.installed,
        source: ListedSource {
            key: row.key,
            title: row.title,
            author: row.author,
            url: row.url,
            count: row.live_count,
        },
        removed_count: row.removed_count,
    });
    Ok(paging.page(tenant.fetch_all(sources).await?, |it| Pair(it.plugin_id.clone(), it.source.key.clone())))
}

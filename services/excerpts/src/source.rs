//! A book, paper or page: its key, its details, and a plugin's list of them.

use excerpta_foundation::Result;
use excerpta_foundation::caller::Plugin;
use excerpta_foundation::paging::{Page, PagingByName};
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
    pub key: String,
    pub title: String,
    #[schema(required)]
    pub author: Option<String>,
    #[schema(required)]
    pub url: Option<String>,
    /// How many of its items are live.
    pub count: i32,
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

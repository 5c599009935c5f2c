//! Every plugin's sources, as a member lists and finds them.

use std::cmp::Reverse;

use excerpta_foundation::caller::Tenant;
use excerpta_foundation::heavy::run_heavy;
use excerpta_foundation::paging::{Page, Paging, Pair};
use excerpta_foundation::{Error, Result};
use excerpta_search::{PlainQuery, PlainText};
use serde::Serialize;
use utoipa::ToSchema;
use uuid::Uuid;

use crate::rules::SourceKey;
use crate::source::{Key, ListedSource};

const HEAVY_SOURCES: usize = 1000;

/// Its key is a plugin's id and a source's key.
pub type LibraryPaging = Paging<Pair<String, String>>;
/// Its key is a source's revision, which grows with time, and its id.
pub type LatestPaging = Paging<Pair<Uuid, Uuid>, 1000, 50>;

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
    #[serde(skip)]
    last_written: (Uuid, Uuid),
}

pub async fn list(tenant: &Tenant, paging: &LibraryPaging) -> Result<Page<LibrarySource>> {
    let sources = select(tenant, &[], &paging.after, paging.rows_to_fetch()).await?;
    Ok(paging.page(sources, |it| Pair(it.plugin_id.clone(), it.source.key.clone())))
}

pub async fn get(tenant: &Tenant, plugin_id: &str, key: &Key) -> Result<LibrarySource> {
    SourceKey::RULE.check_parameter("pluginId", plugin_id)?;
    let found = sqlx::query!(
        "select id from sources where workspace_id = $1 and plugin_id = $2 and key = $3",
        tenant.workspace_id(),
        plugin_id,
        key.as_str(),
    );
    let ids = tenant.fetch_all(found.map(|row| row.id)).await?;
    select(tenant, &ids, &Pair::default(), 0).await?.pop().ok_or_else(|| Error::not_found("source"))
}

/// No index serves this: one on `revision` would cost every sync.
pub async fn search(tenant: &Tenant, q: Option<&str>, paging: &LatestPaging) -> Result<Page<LibrarySource>> {
    let query = PlainQuery::parse(excerpta_search::checked(q)?);
    let Pair(revision, id) = paging.after;
    let candidates = sqlx::query!(
        r#"select id, revision, coalesce(nullif(title, ''), key) as "name!", coalesce(author, '') as "author!"
           from sources where workspace_id = $1 and (revision, id) < ($2, $3) and erased_at is null
           order by revision desc, id desc limit $4"#,
        tenant.workspace_id(),
        if revision.is_nil() { Uuid::max() } else { revision },
        id,
        q.is_none_or(|q| q.trim().is_empty()).then(|| paging.rows_to_fetch()),
    );
    let candidates = tenant.fetch_all(candidates).await?;
    let mut found: Vec<_> = run_heavy(candidates.len() > HEAVY_SOURCES, || {
        let matching = candidates.iter().filter(|it| query.matches(&PlainText::of([&*it.name, &it.author])));
        matching.take(usize::from(paging.limit) + 1).collect()
    });
    let next_cursor = paging.cut(&mut found, |it| Pair(it.revision, it.id));
    let ids: Vec<Uuid> = found.iter().map(|it| it.id).collect();
    let mut sources = select(tenant, &ids, &Pair::default(), 0).await?;
    sources.sort_unstable_by_key(|source| Reverse(source.last_written));
    Ok(Page::new(sources, next_cursor))
}

async fn select(
    tenant: &Tenant,
    ids: &[Uuid],
    Pair(plugin_id, key): &Pair<String, String>,
    limit: i64,
) -> Result<Vec<LibrarySource>> {
    let sources = sqlx::query_file!("src/shelf.sql", tenant.workspace_id(), ids, plugin_id, key, limit);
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
        last_written: (row.revision, row.id),
    });
    tenant.fetch_all(sources).await
}

//! Finds excerpts by ref. A ref resolves for ever: after a removal, a move and an uninstall.

use std::collections::HashSet;

use anyhow::Context;
use excerpta_foundation::Result;
use excerpta_foundation::caller::Tenant;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use sqlx::PgConnection;
use utoipa::ToSchema;
use uuid::Uuid;

use crate::chunks::TextAddress;
use crate::roster::Block;
use crate::routes::schemas::anchor;
use crate::store::texts;

const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// An excerpt, and where it comes from.
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Excerpt {
    #[schema(inline)]
    kind: Kind,
    #[serde(flatten)]
    pub item: Item,
    /// Names this excerpt for good: a removal, a move and a reinstall all keep it.
    #[schema(value_type = String)]
    pub r#ref: Uuid,
    /// Whether it is marked removed.
    deleted: bool,
    pub plugin_id: String,
    /// The provider's name for itself.
    label: String,
    pub source: Origin,
    /// Opens it at its origin: the provider's `openUrl`, else the item's `url`, else its source's.
    #[schema(required)]
    pub open_url: Option<String>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "lowercase")]
enum Kind {
    Excerpt,
}

/// What a plugin sent, with `null` for what was absent.
#[derive(Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = ItemFields)]
pub struct Item {
    external_id: String,
    pub quote: String,
    #[schema(required)]
    note: Option<String>,
    #[schema(required)]
    pub location: Option<String>,
    #[schema(required)]
    url: Option<String>,
    #[schema(required)]
    color: Option<String>,
    #[schema(required)]
    time: Option<i64>,
    #[schema(schema_with = anchor)]
    anchor: Box<RawValue>,
}

impl Item {
    /// The reader's note, if it says anything.
    pub fn comment(&self) -> Option<&str> {
        self.note.as_deref().map(str::trim).filter(|note| !note.is_empty())
    }
}

/// The source that holds an excerpt now.
#[derive(Serialize, ToSchema)]
pub struct Origin {
    pub key: String,
    pub title: String,
    #[schema(required)]
    pub author: Option<String>,
    #[schema(required)]
    pub url: Option<String>,
}

impl Origin {
    /// What to call it: a source need not have a title.
    pub fn name(&self) -> &str {
        Some(self.title.trim()).filter(|title| !title.is_empty()).unwrap_or(self.key.trim())
    }
}

/// Whichever plugin wrote it: the caller decides who may see it.
pub async fn find(tenant: &Tenant, excerpt: Uuid) -> Result<Option<Excerpt>> {
    let place = sqlx::query!(
        r#"select s.id, s.plugin_id, s.key, s.title, s.author, s.url, p.label, p.open_url, (
               select entries from roster_blocks
               where workspace_id = $1 and source_id = l.source_id and number = l.block
           ) as "block!"
           from excerpt_locations l,
               lateral (select * from sources where workspace_id = $1 and id = l.source_id limit 1) s,
               lateral (select * from providers where workspace_id = $1 and plugin_id = s.plugin_id limit 1) p
           where l.workspace_id = $1 and l.ref = $2"#,
        tenant.workspace_id(),
        excerpt,
    );
    let Some(place) = tenant.fetch_all(place).await?.pop() else { return Ok(None) };
    let mut entries = Block::decode(&place.block)?.into_entries();
    let (_, entry) =
        entries.find(|(_, entry)| entry.excerpt == excerpt).context("a block lacks its excerpt")?;
    let item = read_item(tenant, place.id, entry.state.text).await?;

    let template = place.open_url.filter(|template| !template.is_empty());
    let registered = template.map(|template| fill_in(&template, &place.key, &item.external_id));
    Ok(Some(Excerpt {
        open_url: registered.or_else(|| item.url.clone()).or_else(|| place.url.clone()),
        kind: Kind::Excerpt,
        item,
        r#ref: excerpt,
        deleted: entry.state.removed,
        plugin_id: place.plugin_id,
        label: place.label,
        source: Origin { key: place.key, title: place.title, author: place.author, url: place.url },
    }))
}

async fn read_item(tenant: &Tenant, source_id: Uuid, address: TextAddress) -> Result<Item> {
    let mut connection = tenant.warm_connection().await?;
    let parse = |_, text: &[u8]| Ok(serde_json::from_slice(text)?);
    let items = texts::read(&mut connection, tenant.workspace_id(), &[(source_id, address)], parse).await;
    Ok(connection.finish(items)?.pop().context("an item was not read")?)
}

fn fill_in(template: &str, source_key: &str, external_id: &str) -> String {
    let encoded = |text| utf8_percent_encode(text, RESERVED).to_string();
    template.replace("{sourceKey}", &encoded(source_key)).replace("{externalId}", &encoded(external_id))
}

/// Those of the refs that name no excerpt, or with `of_plugin` none of that plugin's.
pub async fn missing_among(
    connection: &mut PgConnection,
    workspace_id: Uuid,
    refs: Vec<Uuid>,
    of_plugin: Option<&str>,
) -> Result<Vec<Uuid>> {
    let sources = sqlx::query_scalar!(
        r#"select array(
               select (select source_id from excerpt_locations where workspace_id = $1 and ref = wanted)
               from unnest($2::uuid[]) as wanted
           ) as "sources!: Vec<Option<Uuid>>""#,
        workspace_id,
        &refs,
    );
    let sources = sources.fetch_one(&mut *connection).await?;
    let mut reachable: HashSet<Uuid> = sources.iter().flatten().copied().collect();
    if let Some(plugin_id) = of_plugin {
        let own = sqlx::query_scalar!(
            r#"select wanted as "id!" from unnest($2::uuid[]) as wanted
               where (select plugin_id from sources where workspace_id = $1 and id = wanted) = $3"#,
            workspace_id,
            &Vec::from_iter(reachable),
            plugin_id,
        );
        reachable = own.fetch_all(connection).await?.into_iter().collect();
    }
    let missing =
        refs.into_iter().zip(sources).filter(|(_, source)| source.is_none_or(|id| !reachable.contains(&id)));
    Ok(missing.map(|(excerpt, _)| excerpt).collect())
}

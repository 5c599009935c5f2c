//! Finds excerpts by ref. A ref resolves until it is erased: after a removal, a move and an uninstall.

use std::collections::HashSet;

use excerpta_foundation::Result;
use excerpta_foundation::caller::Tenant;
use excerpta_foundation::changes::Locator;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use sqlx::PgConnection;
use utoipa::ToSchema;
use uuid::Uuid;

use crate::routes::schemas::{anchor, excerpt_example};
use crate::store::located::{self, Located, Wanted};

const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// An excerpt, and where it comes from.
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(examples(json!(excerpt_example())))]
pub struct Excerpt {
    #[schema(inline)]
    kind: Kind,
    #[serde(flatten)]
    pub item: Item,
    /// Names this excerpt until it is erased: a removal, a move and a reinstall all keep it.
    #[schema(value_type = String)]
    pub r#ref: Uuid,
    /// Whether it is marked removed.
    deleted: bool,
    #[serde(skip)]
    pub(crate) locator: Locator,
    /// This and `tags` are the user's own. To a plugin without `materials:read`, every excerpt looks unmarked.
    hidden: bool,
    tags: Vec<String>,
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
    pub(crate) note: Option<String>,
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

impl Excerpt {
    fn new(found: &Located<'_>, item: Item) -> Self {
        let source = found.source;
        let template = source.open_url.as_deref().filter(|template| !template.is_empty());
        let registered = template.map(|template| fill_in(template, &source.key, &item.external_id));
        Self {
            open_url: registered.or_else(|| item.url.clone()).or_else(|| source.url.clone()),
            kind: Kind::Excerpt,
            item,
            r#ref: found.locator.id,
            locator: found.locator,
            deleted: found.removed,
            hidden: found.hidden,
            tags: found.tags.into(),
            plugin_id: source.plugin_id.clone(),
            label: source.label.clone(),
            source: Origin {
                key: source.key.clone(),
                title: source.title.clone(),
                author: source.author.clone(),
                url: source.url.clone(),
            },
        }
    }

    /// For a plugin that may read only what it wrote itself.
    pub fn without_marks(self) -> Self {
        Self { hidden: false, tags: Vec::new(), ..self }
    }
}

/// Whichever plugin wrote it: the caller decides who may see it.
pub async fn find(tenant: &Tenant, excerpt: Uuid) -> Result<Option<Excerpt>> {
    let mut connection = tenant.warm_connection().await?;
    let found = read(&mut connection, tenant.workspace_id(), Wanted::Ref(excerpt)).await;
    Ok(connection.finish(found)?.pop())
}

pub(crate) async fn read(
    connection: &mut PgConnection,
    workspace_id: Uuid,
    wanted: Wanted<'_>,
) -> Result<Vec<Excerpt>> {
    let mut excerpts = Vec::new();
    let keep = |found: &Located<'_>, text: &[u8]| {
        excerpts.push(Excerpt::new(found, serde_json::from_slice(text)?));
        Ok(())
    };
    located::visit(connection, workspace_id, wanted, keep).await.map(|()| excerpts)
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
    let sources = sources_of(connection, workspace_id, &refs).await?;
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

/// For each ref, the id of the source that holds it.
pub async fn sources_of(
    connection: &mut PgConnection,
    workspace_id: Uuid,
    refs: &[Uuid],
) -> Result<Vec<Option<Uuid>>> {
    let sources = sqlx::query_scalar!(
        r#"select array(
               select (select source_id from excerpt_locations where workspace_id = $1 and ref = wanted)
               from unnest($2::uuid[]) as wanted
           ) as "sources!: Vec<Option<Uuid>>""#,
        workspace_id,
        refs,
    );
    Ok(sources.fetch_one(connection).await?)
}

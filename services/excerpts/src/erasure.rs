//! Erases sources for good: their excerpts, old versions, history and words in the index. Each leaves its
//! key behind, and takes no writes until the user allows it again.

use excerpta_foundation::caller::Tenant;
use excerpta_foundation::changes::{Locator, Subject};
use excerpta_foundation::error::Kind;
use excerpta_foundation::heavy::Turn;
use excerpta_foundation::paging::{Page, Pair};
use excerpta_foundation::queue::Front;
use excerpta_foundation::write::Write;
use excerpta_foundation::{Error, Result};
use futures_util::future::OptionFuture;
use serde::Serialize;
use utoipa::ToSchema;
use uuid::Uuid;

use crate::history::forget;
use crate::provider::Ids;
use crate::rules::SourceKey;
use crate::search::EXCERPTS;
use crate::shelf::LibraryPaging;
use crate::store::{survey, write};

/// One of a plugin's sources, or without a key all of them.
pub struct Scope {
    pub plugin_id: String,
    pub key: Option<String>,
}

impl Scope {
    fn check(&self) -> Result<()> {
        SourceKey::RULE.check_parameter("pluginId", self.plugin_id.as_str())?;
        SourceKey::RULE.check_parameter("key", self.key.as_deref())
    }
}

/// An erasure that has waited for the plugin's syncs on this node.
pub struct Erasure<'a> {
    scope: &'a Scope,
    /// A plugin that only used its storage has no line.
    _front: Option<Front>,
    _turn: Turn,
}

pub struct Erased {
    pub source_count: usize,
    /// In order.
    pub refs: Vec<Uuid>,
}

impl<'a> Erasure<'a> {
    pub async fn prepare(tenant: &Tenant, scope: &'a Scope) -> Result<Self> {
        scope.check()?;
        let plugin = sqlx::query!(
            "select (select hash_key from providers where workspace_id = $1 and plugin_id = $2)
             from plugin_data where workspace_id = $1 and plugin_id = $2",
            tenant.workspace_id(),
            scope.plugin_id,
        );
        let plugin = tenant.fetch_all(plugin).await?.pop().ok_or_else(|| Error::not_found("plugin"))?;
        let front = OptionFuture::from(plugin.hash_key.map(|key| Ids::keyed_by(key).wait_in_line())).await;
        Ok(Self { scope, _front: front, _turn: Turn::wait().await? })
    }

    pub async fn run(&self, write: &mut Write<'_>, dry_run: bool) -> Result<Erased> {
        let (Scope { plugin_id, key }, workspace_id) = (self.scope, write.workspace_id);
        if !dry_run {
            // A commit locks its replacement before the provider, so this must too.
            sqlx::query!(
                "delete from replacements where workspace_id = $1 and plugin_id = $2 and ($3::text is null or key = $3)",
                workspace_id,
                plugin_id,
                key.as_deref(),
            )
            .execute(&mut *write.connection)
            .await?;
        }
        write::lock(write.connection, workspace_id, plugin_id).await?;
        let sources = sqlx::query!(
            r#"select id, $3::text is null or key = $3 as "is_chosen!", vacancy_count > 0 as "was_left!" from sources
               where workspace_id = $1 and plugin_id = $2 and key is not null and erased_at is null
                   and ($3 is null or key = $3 or vacancy_count > 0)
               order by id"#,
            workspace_id,
            plugin_id,
            key.as_deref(),
        );
        let sources = sources.fetch_all(&mut *write.connection).await?;
        let chosen: Vec<Uuid> =
            sources.iter().filter(|source| source.is_chosen).map(|source| source.id).collect();
        if key.is_some() && chosen.is_empty() {
            return Err(Error::not_found("source"));
        }
        let locators = survey::locators_in(write.connection, workspace_id, &chosen).await?;
        let mut refs: Vec<Uuid> = locators.iter().map(|locator| locator.id).collect();
        refs.sort_unstable();
        if dry_run {
            return Ok(Erased { source_count: chosen.len(), refs });
        }

        // Moves leave an excerpt's old versions in other sources, and name this one in their history.
        let involved: Vec<Uuid> = sources.iter().map(|source| source.id).collect();
        if key.is_some() && sources.iter().any(|source| source.was_left) {
            forget::erased_steps(write.connection, workspace_id, &involved, [&chosen, &refs]).await?;
        }
        sqlx::query!("select from erase_sources($1, $2, $3)", workspace_id, &chosen, &refs)
            .execute(&mut *write.connection)
            .await?;
        let is_erased =
            |it: &Locator| chosen.binary_search(&it.group).is_ok() || refs.binary_search(&it.id).is_ok();
        excerpta_search::purge(write.connection, workspace_id, &EXCERPTS, involved, is_erased).await?;
        write.changes.add(Subject::Excerpt, locators);
        Ok(Erased { source_count: chosen.len(), refs })
    }
}

pub fn blocked() -> Error {
    let detail = "The user has erased this source. It takes no writes until they allow it again.";
    Error::new(Kind::Conflict, "source_erased", detail)
}

pub async fn allow(write: &mut Write<'_>, scope: &Scope) -> Result<()> {
    scope.check()?;
    let allowed = sqlx::query!(
        "delete from sources
         where workspace_id = $1 and plugin_id = $2 and key is not null and ($3::text is null or key = $3)
             and erased_at is not null",
        write.workspace_id,
        scope.plugin_id,
        scope.key,
    );
    match allowed.execute(&mut *write.connection).await?.rows_affected() {
        0 => Err(Error::not_found("erased source")),
        _ => Ok(()),
    }
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(examples(json!({
    "pluginId": "example.reader", "label": "Example reader", "key": "walden", "erasedAt": 1_798_408_000_000_i64,
})))]
pub struct ErasedSource {
    plugin_id: String,
    /// The provider's name for itself.
    label: String,
    key: String,
    erased_at: i64,
}

pub async fn list(tenant: &Tenant, paging: &LibraryPaging) -> Result<Page<ErasedSource>> {
    let sources = sqlx::query_as!(
        ErasedSource,
        r#"select plugin_id, key, epoch_ms(erased_at) as "erased_at!",
               (select label from providers where workspace_id = $1 and plugin_id = s.plugin_id) as "label!"
           from sources s
           where workspace_id = $1 and key is not null and (plugin_id, key) > ($2, $3) and erased_at is not null
           order by plugin_id, key limit $4"#,
        tenant.workspace_id(),
        paging.after.0,
        paging.after.1,
        paging.rows_to_fetch(),
    );
    Ok(paging.page(tenant.fetch_all(sources).await?, |it| Pair(it.plugin_id.clone(), it.key.clone())))
}

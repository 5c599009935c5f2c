//! Erasing a source or a plugin's data, and allowing it again.

use axum::Json;
use axum::http::StatusCode;
use excerpta_excerpts::erasure::{self, ErasedSource, Erasure, Scope};
use excerpta_excerpts::{LibraryPaging, LibrarySourcePath, Options};
use excerpta_foundation::Result;
use excerpta_foundation::audit::{Action, Event};
use excerpta_foundation::caller::{Allowed, Member, Owner, Viewer};
use excerpta_foundation::paging::Page;
use excerpta_foundation::params::{Path, Query};
use excerpta_foundation::write::{Lock, Write, lift_time_limit};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use uuid::Uuid;

#[derive(Deserialize, IntoParams)]
#[serde(rename_all = "camelCase")]
#[into_params(parameter_in = Path)]
pub struct PluginPath {
    /// The plugin need not be installed any more.
    #[param(example = "example.reader")]
    plugin_id: String,
}

impl From<PluginPath> for Scope {
    fn from(PluginPath { plugin_id }: PluginPath) -> Self {
        Self { plugin_id, key: None }
    }
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(examples(json!({
    "dryRun": false, "sourceCount": 1, "excerptCount": 41, "keptInNotes": ["01a4f2b1-0d7e-7c39-b2a4-5f61e9c8d073"], "keptInCards": [],
})))]
pub struct ErasureReport {
    /// If so, nothing was erased.
    dry_run: bool,
    source_count: usize,
    /// Removed ones too.
    excerpt_count: usize,
    /// The refs of the notes that cite one of them or were made from one. They stay, with what they quote.
    #[schema(value_type = Vec<String>)]
    kept_in_notes: Vec<Uuid>,
    /// The ids of such cards.
    #[schema(value_type = Vec<String>)]
    kept_in_cards: Vec<Uuid>,
}

/// Erase a source for good
///
/// Its excerpts, their old versions, marks and history are deleted, and nothing undoes that. Only its key
/// stays: the plugin's writes to it get `source_erased` until you allow it again.
#[utoipa::path(
    delete, path = "/v1/library/sources/{pluginId}/{key}", operation_id = "eraseSource", tag = "Erasing",
    security(("userToken" = ["owner"])), params(LibrarySourcePath, Options),
    responses((status = 200, description = "What was erased, and what keeps a copy.", body = ErasureReport)),
)]
pub async fn erase_source(
    owner: Allowed<Owner>,
    Path(path): Path<LibrarySourcePath>,
    Query(options): Query<Options>,
) -> Result<Json<ErasureReport>> {
    erase(&owner, &path.into(), options.dry_run).await.map(Json)
}

/// Erase a plugin's data for good
///
/// Each of its sources is erased and blocked, and its storage and card sessions are deleted. It stays installed, and may
/// write new sources.
#[utoipa::path(
    delete, path = "/v1/library/plugins/{pluginId}", operation_id = "erasePluginData", tag = "Erasing",
    security(("userToken" = ["owner"])), params(PluginPath, Options),
    responses((status = 200, description = "What was erased, and what keeps a copy.", body = ErasureReport)),
)]
pub async fn erase_plugin(
    owner: Allowed<Owner>,
    Path(path): Path<PluginPath>,
    Query(options): Query<Options>,
) -> Result<Json<ErasureReport>> {
    erase(&owner, &path.into(), options.dry_run).await.map(Json)
}

async fn erase(owner: &Allowed<Owner>, scope: &Scope, dry_run: bool) -> Result<ErasureReport> {
    let erasure = Erasure::prepare(owner.tenant(), scope).await?;
    let erased = owner.write(Lock::Workspace, async |write| {
        lift_time_limit(write.connection).await?;
        let erased = erasure.run(write, dry_run).await?;
        if !dry_run {
            erase_the_rest(write, scope).await?;
            record(write, Action::DataErased, scope, Some(erased.refs.len())).await?;
        }
        let (kept_in_notes, kept_in_cards) = copies_of(write, &erased.refs).await?;
        Ok(ErasureReport {
            dry_run,
            source_count: erased.source_count,
            excerpt_count: erased.refs.len(),
            kept_in_notes,
            kept_in_cards,
        })
    });
    erased.await
}

/// What a plugin has besides its sources.
async fn erase_the_rest(write: &mut Write<'_>, scope: &Scope) -> Result<()> {
    let Scope { plugin_id, key: None } = scope else { return Ok(()) };
    sqlx::query!(
        "delete from card_sessions where workspace_id = $1 and plugin_id = $2",
        write.workspace_id,
        plugin_id
    )
    .execute(&mut *write.connection)
    .await?;
    excerpta_plugins::erase_storage(write, plugin_id).await
}

async fn record(
    write: &mut Write<'_>,
    action: Action,
    scope: &Scope,
    excerpt_count: Option<usize>,
) -> Result<()> {
    let event = Event { source_key: scope.key.clone(), excerpt_count, ..action.on_plugin(&scope.plugin_id) };
    event.record(write.connection, write.workspace_id, write.caller.user_id()).await
}

/// Notes, and cards.
async fn copies_of(write: &mut Write<'_>, excerpts: &[Uuid]) -> Result<(Vec<Uuid>, Vec<Uuid>)> {
    let copies = sqlx::query!(
        r#"select distinct citer as "id!", citer_type = 'note' as "is_note!" from unnest($2::uuid[]) as excerpt, lateral (
               select citer, citer_type from citations where workspace_id = $1 and cited = excerpt
               union all select ref, 'note' from notes where workspace_id = $1 and made_from = excerpt
               union all select id, 'card' from cards where workspace_id = $1 and made_from = excerpt
               offset 0
           ) as copies
           order by 1"#,
        write.workspace_id,
        excerpts,
    );
    let copies = copies.fetch_all(&mut *write.connection).await?;
    let ids = |of_notes| copies.iter().filter(|copy| copy.is_note == of_notes).map(|copy| copy.id).collect();
    Ok((ids(true), ids(false)))
}

/// List the erased sources
///
/// These are the ones that are still blocked.
#[utoipa::path(
    get, path = "/v1/library/erased-sources", operation_id = "listErasedSources", tag = "Erasing",
    security(("userToken" = ["viewer"])), params(LibraryPaging),
    responses((status = 200, description = "The sources, by plugin id and key.", body = Page<ErasedSource>)),
)]
pub async fn list_erased(viewer: Member<Viewer>, paging: LibraryPaging) -> Result<Json<Page<ErasedSource>>> {
    erasure::list(&viewer.tenant, &paging).await.map(Json)
}

/// Allow an erased source again
///
/// The plugin's next write starts it afresh.
#[utoipa::path(
    delete, path = "/v1/library/erased-sources/{pluginId}/{key}", operation_id = "allowSource", tag = "Erasing",
    security(("userToken" = ["owner"])), params(LibrarySourcePath),
    responses((status = 204, description = "The source is no longer blocked.")),
)]
pub async fn allow_source(owner: Allowed<Owner>, Path(path): Path<LibrarySourcePath>) -> Result<StatusCode> {
    allow(&owner, &path.into()).await
}

/// Allow all of a plugin's erased sources again
#[utoipa::path(
    delete, path = "/v1/library/erased-sources/{pluginId}", operation_id = "allowPluginSources", tag = "Erasing",
    security(("userToken" = ["owner"])), params(PluginPath),
    responses((status = 204, description = "None of them is blocked.")),
)]
pub async fn allow_plugin(owner: Allowed<Owner>, Path(path): Path<PluginPath>) -> Result<StatusCode> {
    allow(&owner, &path.into()).await
}

async fn allow(owner: &Allowed<Owner>, scope: &Scope) -> Result<StatusCode> {
    let allowed = owner.write(Lock::Workspace, async |write| {
        erasure::allow(write, scope).await?;
        record(write, Action::SourcesAllowed, scope, None).await
    });
    allowed.await.map(|()| StatusCode::NO_CONTENT)
}

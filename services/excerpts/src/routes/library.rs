//! The user's view of every plugin's sources and syncs.

use axum::Json;
use excerpta_foundation::Result;
use excerpta_foundation::caller::{Allowed, Editor, Member, Viewer};
use excerpta_foundation::paging::Page;
use excerpta_foundation::params::{Filter, Id, Path, Query};
use serde::Deserialize;
use utoipa::IntoParams;

use super::write::{Options, SyncResult};
use crate::erasure::Scope;
use crate::history::changes::{self, ChangePaging, ExcerptChange};
use crate::history::syncs::{self, SyncFilter, SyncPaging, SyncRecord};
use crate::history::undo;
use crate::shelf::{self, LatestPaging, LibraryPaging, LibrarySource};
use crate::source::Key;

/// List every plugin's sources
///
/// Those of plugins that were uninstalled are listed too.
#[utoipa::path(
    get, path = "/v1/library/sources", operation_id = "listLibrarySources", tag = "Library",
    security(("userToken" = ["viewer"])), params(LibraryPaging),
    responses((status = 200, description = "The sources, by plugin id and key.", body = Page<LibrarySource>)),
)]
pub async fn list_sources(
    viewer: Member<Viewer>,
    paging: LibraryPaging,
) -> Result<Json<Page<LibrarySource>>> {
    shelf::list(&viewer.tenant, &paging).await.map(Json)
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct SourceTerms {
    /// Looks in the title and the author, as in any search. A source with no title goes by its key.
    #[param(nullable = false, max_length = 500)]
    q: Option<String>,
}

/// Search every plugin's sources
#[utoipa::path(
    get, path = "/v1/library/sources/search", operation_id = "searchLibrarySources", tag = "Library",
    security(("userToken" = ["viewer"])), params(SourceTerms, LatestPaging),
    responses((status = 200, description = "The sources, the last written first.", body = Page<LibrarySource>)),
)]
pub async fn search_sources(
    viewer: Member<Viewer>,
    Filter(terms): Filter<SourceTerms>,
    paging: LatestPaging,
) -> Result<Json<Page<LibrarySource>>> {
    shelf::search(&viewer.tenant, terms.q.as_deref(), &paging).await.map(Json)
}

#[derive(Deserialize, IntoParams)]
#[serde(rename_all = "camelCase")]
#[into_params(parameter_in = Path)]
pub struct LibrarySourcePath {
    #[param(example = "example.reader")]
    plugin_id: String,
    /// The source's key, percent-encoded.
    #[param(example = "walden")]
    key: String,
}

impl From<LibrarySourcePath> for Scope {
    fn from(LibrarySourcePath { plugin_id, key }: LibrarySourcePath) -> Self {
        Self { plugin_id, key: Some(key) }
    }
}

/// Read any plugin's source
#[utoipa::path(
    get, path = "/v1/library/sources/{pluginId}/{key}", operation_id = "getLibrarySource", tag = "Library",
    security(("userToken" = ["viewer"])), params(LibrarySourcePath),
    responses((status = 200, description = "The source.", body = LibrarySource)),
)]
pub async fn get_source(
    viewer: Member<Viewer>,
    Path(path): Path<LibrarySourcePath>,
) -> Result<Json<LibrarySource>> {
    shelf::get(&viewer.tenant, &path.plugin_id, &Key::new(path.key)?).await.map(Json)
}

/// List the syncs
///
/// A call that changed no excerpt is not a sync.
#[utoipa::path(
    get, path = "/v1/syncs", operation_id = "listSyncs", tag = "Library",
    security(("userToken" = ["viewer"])), params(SyncFilter, SyncPaging),
    responses((status = 200, description = "The syncs, the latest first.", body = Page<SyncRecord>)),
)]
pub async fn list_syncs(
    viewer: Member<Viewer>,
    Query(filter): Query<SyncFilter>,
    paging: SyncPaging,
) -> Result<Json<Page<SyncRecord>>> {
    syncs::list(&viewer.tenant, &filter, &paging).await.map(Json)
}

#[derive(Deserialize, IntoParams)]
#[serde(rename_all = "camelCase")]
#[into_params(parameter_in = Path)]
pub struct SyncPath {
    #[param(value_type = String)]
    sync_id: Id,
}

/// Read a sync
#[utoipa::path(
    get, path = "/v1/syncs/{syncId}", operation_id = "getSync", tag = "Library",
    security(("userToken" = ["viewer"])), params(SyncPath),
    responses((status = 200, description = "The sync.", body = SyncRecord)),
)]
pub async fn get_sync(viewer: Member<Viewer>, Path(path): Path<SyncPath>) -> Result<Json<SyncRecord>> {
    syncs::get(&viewer.tenant, *path.sync_id).await.map(Json)
}

/// List what a sync changed
///
/// A page ends early once it holds 8 MiB.
#[utoipa::path(
    get, path = "/v1/syncs/{syncId}/changes", operation_id = "listSyncChanges", tag = "Library",
    security(("userToken" = ["viewer"])), params(SyncPath, ChangePaging),
    responses((status = 200, description = "Each excerpt, before and after.", body = Page<ExcerptChange>)),
)]
pub async fn list_changes(
    viewer: Member<Viewer>,
    Path(path): Path<SyncPath>,
    paging: ChangePaging,
) -> Result<Json<Page<ExcerptChange>>> {
    changes::list(&viewer.tenant, *path.sync_id, paging).await.map(Json)
}

/// Undo a sync
///
/// The excerpts that it touched are as before it, and those that it created are marked removed. The undo
/// is a sync too, and can be undone.
#[utoipa::path(
    post, path = "/v1/syncs/{syncId}/undo", operation_id = "undoSync", tag = "Library",
    security(("userToken" = ["editor"])), params(SyncPath, Options),
    responses(
        (status = 200, description = "What the undo changed.", body = SyncResult),
        (status = 409, description = "`sync_superseded`: an excerpt is no longer as the sync left it."),
    ),
)]
pub async fn undo_sync(
    editor: Allowed<Editor>,
    Path(path): Path<SyncPath>,
    Query(options): Query<Options>,
) -> Result<Json<SyncResult>> {
    let (counts, sync_id) = undo::undo(&editor, *path.sync_id, options.dry_run).await?;
    Ok(Json(SyncResult { counts, sync_id }))
}

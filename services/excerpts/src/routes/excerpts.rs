//! Searching every plugin's excerpts, and the user's marks on them.

use axum::Json;
use excerpta_foundation::Result;
use excerpta_foundation::body::Form;
use excerpta_foundation::caller::{Allowed, Editor, ReadAllMaterials};
use excerpta_foundation::paging::{Page, PagingByName};
use excerpta_foundation::params::{Filter, Id, Path};
use excerpta_foundation::write::Lock;
use excerpta_search::{Found, Results, SearchPaging, SearchTerms};

use super::schemas::{self, FoundExcerpt};
use crate::lookup::Excerpt;
use crate::marks::{self, MarksChange, UsedTag};
use crate::search::{self, ExcerptFilter};

/// List or search the excerpts
///
/// `q` looks in the quote, the note, and the source's title and author. What a sync wrote is found by the
/// very next search. A page ends early once it holds 8 MiB.
#[utoipa::path(
    get, path = "/v1/excerpts", operation_id = "searchExcerpts", tag = "Library",
    security(("userToken" = ["viewer"]), ("pluginToken" = ["materials:read"])),
    params(SearchTerms, ExcerptFilter, SearchPaging),
    responses((status = 200, description = "The excerpts, the best first.", body = Results<FoundExcerpt>)),
)]
pub async fn search(
    caller: Allowed<ReadAllMaterials>,
    Filter(terms): Filter<SearchTerms>,
    Filter(filter): Filter<ExcerptFilter>,
    paging: SearchPaging,
) -> Result<Json<Results<Found<Excerpt>>>> {
    search::search(caller.tenant(), terms, filter, paging).await.map(Json)
}

/// Hide or tag an excerpt
///
/// No sync overwrites either, and the plugin reads its items back as before.
#[utoipa::path(
    patch, path = "/v1/excerpts/{ref}", operation_id = "markExcerpt", tag = "Library",
    security(("userToken" = ["editor"])), params(("ref" = String, Path, description = "The excerpt's `ref`.")),
    request_body = schemas::ExcerptMarks,
    responses((status = 200, description = "The excerpt.", body = Excerpt)),
)]
pub async fn mark(editor: Allowed<Editor>, Path(excerpt): Path<Id>, body: Form) -> Result<Json<Excerpt>> {
    let change = body.read(MarksChange::read)?;
    editor.write(Lock::Workspace, async |write| marks::change(write, *excerpt, change).await).await.map(Json)
}

/// List the tags on excerpts
#[utoipa::path(
    get, path = "/v1/library/tags", operation_id = "listExcerptTags", tag = "Library",
    security(("userToken" = ["viewer"]), ("pluginToken" = ["materials:read"])), params(PagingByName),
    responses((status = 200, description = "The tags, by their code points.", body = Page<UsedTag>)),
)]
pub async fn list_tags(
    caller: Allowed<ReadAllMaterials>,
    paging: PagingByName,
) -> Result<Json<Page<UsedTag>>> {
    marks::list_tags(caller.tenant(), &paging).await.map(Json)
}

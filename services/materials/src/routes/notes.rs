//! Writing and reading notes.

use axum::Json;
use axum::http::StatusCode;
use excerpta_foundation::body::Form;
use excerpta_foundation::caller::{Allowed, Anyone, Editor, ReadAllMaterials};
use excerpta_foundation::etag::{Preconditions, Tagged};
use excerpta_foundation::idempotency::{Answer, IdempotencyKey};
use excerpta_foundation::paging::{Page, PagingOfTexts};
use excerpta_foundation::params::{Filter, Path, Query};
use excerpta_foundation::write::Lock;
use excerpta_foundation::{Error, Result};
use excerpta_search::{Found, Match, Results, SearchPaging, SearchTerms};
use serde::Serialize;
use utoipa::ToSchema;
use uuid::Uuid;

use super::RefPath;
use crate::notes::{self, Note, NoteFields, NoteFilter};
use crate::search::{self, SearchedNote};

type NotePaging = PagingOfTexts<Uuid>;

/// Write a note
///
/// It needs a `title` or `markdown`.
#[utoipa::path(
    post, path = "/v1/notes", operation_id = "createNote", tag = "Materials",
    security(("userToken" = ["editor"])), params(IdempotencyKey), request_body = NoteFields,
    responses((status = 201, description = "The note.", body = Note)),
)]
pub async fn create(editor: Allowed<Editor>, key: IdempotencyKey, body: Form) -> Result<Answer> {
    let fields = body.valid()?;
    key.attempt(&editor, body.as_bytes())
        .write(Lock::Workspace, async |write| {
            Answer::created_with_etag(&notes::create(write, fields, None).await?)
        })
        .await
}

/// List the notes
#[utoipa::path(
    get, path = "/v1/notes", operation_id = "listNotes", tag = "Materials",
    security(("userToken" = ["viewer"]), ("pluginToken" = ["materials:read"])), params(NoteFilter, NotePaging),
    responses((status = 200, description = "The notes, oldest first.", body = Page<Note>)),
)]
pub async fn list(
    caller: Allowed<ReadAllMaterials>,
    Query(filter): Query<NoteFilter>,
    paging: NotePaging,
) -> Result<Json<Page<Note>>> {
    Ok(Json(notes::list(&caller, filter, paging).await?))
}

#[derive(Serialize, ToSchema)]
#[schema(examples(json!({
    "ref": "01a4f2b1-0d7e-7c39-b2a4-5f61e9c8d073", "kind": "card", "status": null, "title": "Simplify what?",
    "markdown": "", "cites": [], "version": 1, "createdAt": 1_798_408_000_000_i64, "updatedAt": 1_798_408_000_000_i64,
    "matches": [{"field": "title", "start": 0, "end": 8}],
})))]
struct FoundNote {
    #[serde(flatten)]
    note: Note,
    /// Up to 200, in `title` and `markdown`.
    matches: Vec<Match>,
}

/// Search the notes
#[utoipa::path(
    get, path = "/v1/notes/search", operation_id = "searchNotes", tag = "Materials",
    security(("userToken" = ["viewer"]), ("pluginToken" = ["materials:read"])),
    params(SearchTerms, NoteFilter, SearchPaging),
    responses((status = 200, description = "The notes, the best first.", body = Results<FoundNote>)),
)]
pub async fn search(
    caller: Allowed<ReadAllMaterials>,
    Filter(terms): Filter<SearchTerms>,
    Filter(filter): Filter<NoteFilter>,
    paging: SearchPaging,
) -> Result<Json<Results<Found<SearchedNote>>>> {
    search::search(caller.tenant(), terms, filter, paging).await.map(Json)
}

/// Read a note
///
/// A plugin reads the notes that it made, and with `materials:read` the rest too.
#[utoipa::path(
    get, path = "/v1/notes/{ref}", operation_id = "getNote", tag = "Materials",
    security(("userToken" = ["viewer"]), ("pluginToken" = [])), params(RefPath),
    responses((status = 200, description = "The note.", body = Note)),
)]
pub async fn get(caller: Allowed<Anyone>, Path(path): Path<RefPath>) -> Result<Tagged<Note>> {
    notes::find_readable(&caller, *path.r#ref).await?.map(Tagged).ok_or_else(|| Error::not_found("note"))
}

/// Change a note
///
/// Fields that the call does not name stay as they are.
#[utoipa::path(
    patch, path = "/v1/notes/{ref}", operation_id = "updateNote", tag = "Materials",
    security(("userToken" = ["editor"])), params(RefPath, Preconditions), request_body = NoteFields,
    responses((status = 200, description = "The note.", body = Note)),
)]
pub async fn update(
    editor: Allowed<Editor>,
    Path(path): Path<RefPath>,
    guard: Preconditions,
    body: Form,
) -> Result<Tagged<Note>> {
    let fields = body.valid()?;
    let note =
        editor.write(Lock::Workspace, async |write| notes::update(write, *path.r#ref, &guard, fields).await);
    note.await.map(Tagged)
}

/// Delete a note
#[utoipa::path(
    delete, path = "/v1/notes/{ref}", operation_id = "deleteNote", tag = "Materials",
    security(("userToken" = ["editor"])), params(RefPath, Preconditions),
    responses((status = 204, description = "The note is gone.")),
)]
pub async fn delete(
    editor: Allowed<Editor>,
    Path(path): Path<RefPath>,
    guard: Preconditions,
) -> Result<StatusCode> {
    editor.write(Lock::Workspace, async |write| notes::delete(write, *path.r#ref, &guard).await).await?;
    Ok(StatusCode::NO_CONTENT)
}

//! Resolving a ref, and acting on it.

use axum::response::{IntoResponse, Response};
use axum::{Extension, Json};
use excerpta_excerpts::{Excerpt, excerpt_example};
use excerpta_foundation::Result;
use excerpta_foundation::body::Form;
use excerpta_foundation::caller::{Allowed, Anyone};
use excerpta_foundation::etag::Tagged;
use excerpta_foundation::language::Language;
use excerpta_foundation::paging::{Page, PagingById};
use excerpta_foundation::params::{Id, Path};
use serde::Serialize;
use utoipa::ToSchema;

use super::RefPath;
use crate::actions::{self, Act, ActionOptions, ActionResult, Actions};
use crate::citations::{self, Citation};
use crate::material::Material;
use crate::notes::Note;

/// An excerpt or a note, by its `kind`.
#[derive(ToSchema, Serialize)]
#[serde(untagged)]
#[schema(
    as = Material,
    discriminator(property_name = "kind", mapping(
        ("excerpt" = "#/components/schemas/Excerpt"),
        ("card" = "#/components/schemas/Note"),
        ("question" = "#/components/schemas/Note"),
    )),
    examples(json!(excerpt_example())),
)]
#[expect(dead_code, reason = "only the spec reads it")]
enum MaterialSchema {
    Excerpt(Box<Excerpt>),
    Note(Note),
}

/// Resolve a ref
///
/// It works for removed and moved excerpts, and for those of uninstalled plugins. A plugin reads its
/// own excerpts and the notes that it made from them, and with `materials:read` the rest too.
#[utoipa::path(
    get, path = "/v1/materials/{ref}", operation_id = "getMaterial", tag = "Materials",
    security(("userToken" = ["viewer"]), ("pluginToken" = [])), params(RefPath),
    responses((status = 200, description = "The excerpt or note.", body = MaterialSchema)),
)]
pub async fn get(caller: Allowed<Anyone>, Path(path): Path<RefPath>) -> Result<Response> {
    Ok(match Material::find(&caller, *path.r#ref).await? {
        Material::Excerpt(excerpt) => Json(excerpt).into_response(),
        Material::Note(note) => Tagged(note).into_response(),
    })
}

/// List what cites a material
///
/// A plugin sees only the notes and cards that it may read.
#[utoipa::path(
    get, path = "/v1/materials/{ref}/citations", operation_id = "listCitations", tag = "Materials",
    security(("userToken" = ["viewer"]), ("pluginToken" = [])), params(RefPath, PagingById),
    responses((status = 200, description = "The notes and cards, oldest first.", body = Page<Citation>)),
)]
pub async fn list_citations(
    caller: Allowed<Anyone>,
    Path(path): Path<RefPath>,
    paging: PagingById,
) -> Result<Json<Page<Citation>>> {
    Material::find(&caller, *path.r#ref).await?;
    Ok(Json(citations::list(&caller, *path.r#ref, &paging).await?))
}

#[derive(Serialize, ToSchema)]
#[schema(as = Action, examples(json!({"id": "card", "label": "Make a note"})))]
pub struct ListedAction {
    id: &'static str,
    /// In the language of `Accept-Language`.
    label: &'static str,
}

/// List the actions on a material
///
/// These are the ones that this caller may run. A note has none.
#[utoipa::path(
    get, path = "/v1/materials/{ref}/actions", operation_id = "listActions", tag = "Materials",
    security(("userToken" = ["viewer"]), ("pluginToken" = [])), params(RefPath, Language),
    responses((status = 200, description = "The actions, on one page.", body = Page<ListedAction>)),
)]
pub async fn list_actions(
    caller: Allowed<Anyone>,
    Path(path): Path<RefPath>,
    language: Language,
    Extension(all): Extension<Actions>,
) -> Result<Json<Page<ListedAction>>> {
    let Material::Excerpt(excerpt) = Material::find(&caller, *path.r#ref).await? else {
        return Ok(Json(Page::only(Vec::new())));
    };
    let allowed = all.iter().filter(|action| actions::check(**action, &caller, &excerpt).is_ok());
    let listed = allowed.map(|action| ListedAction { id: action.id(), label: action.label(language) });
    Ok(Json(Page::only(listed.collect())))
}

/// Run an action on an excerpt
///
/// `card` makes a note that quotes it, `question` an open question, and `flashcard` a card that cites
/// it. Run again, an action gives the same one while that exists. A plugin acts only on its own
/// excerpts, and needs `flashcards:write` for `flashcard`.
#[utoipa::path(
    post, path = "/v1/materials/{ref}/actions/{id}", operation_id = "runAction", tag = "Materials",
    security(("userToken" = ["editor"]), ("pluginToken" = [])),
    params(RefPath, ("id" = String, Path, description = "The action's id.", example = "card"), Language),
    request_body = ActionOptions,
    responses((status = 200, description = "What it made.", body = ActionResult)),
)]
pub async fn run_action(
    caller: Allowed<Act>,
    Path((material, id)): Path<(Id, String)>,
    language: Language,
    Extension(all): Extension<Actions>,
    body: Form,
) -> Result<Json<ActionResult>> {
    actions::run(&caller, all, *material, &id, &body, language).await.map(Json)
}

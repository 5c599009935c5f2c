//! Decks.

use axum::Json;
use axum::http::StatusCode;
use excerpta_foundation::Result;
use excerpta_foundation::body::Form;
use excerpta_foundation::caller::{Allowed, CreateCards, ManageCards, ReadCards};
use excerpta_foundation::etag::{Preconditions, Tagged};
use excerpta_foundation::idempotency::{Answer, IdempotencyKey};
use excerpta_foundation::paging::{Page, PagingById};
use excerpta_foundation::params::{Path, Query};
use excerpta_foundation::write::Lock;
use serde::Deserialize;
use utoipa::IntoParams;

use super::IdPath;
use crate::decks::{self, Deck, DeckChange, NewDeck};

/// Create a deck
#[utoipa::path(
    post, path = "/v1/decks", operation_id = "createDeck", tag = "Flashcards",
    security(("userToken" = ["editor"]), ("pluginToken" = ["flashcards:write"])),
    params(IdempotencyKey), request_body = NewDeck,
    responses((status = 201, description = "The deck.", body = Deck)),
)]
pub async fn create(caller: Allowed<CreateCards>, key: IdempotencyKey, body: Form) -> Result<Answer> {
    let deck = body.valid()?;
    key.attempt(&caller, body.as_bytes())
        .write(Lock::Workspace, async |write| Answer::created_with_etag(&decks::create(write, deck).await?))
        .await
}

/// List the decks, with their counts
#[utoipa::path(
    get, path = "/v1/decks", operation_id = "listDecks", tag = "Flashcards",
    security(("userToken" = ["viewer"]), ("pluginToken" = ["flashcards:read"])), params(PagingById),
    responses((status = 200, description = "The decks, oldest first.", body = Page<Deck>)),
)]
pub async fn list(caller: Allowed<ReadCards>, paging: PagingById) -> Result<Json<Page<Deck>>> {
    Ok(Json(decks::list(&caller, &paging).await?))
}

/// Read a deck
#[utoipa::path(
    get, path = "/v1/decks/{id}", operation_id = "getDeck", tag = "Flashcards",
    security(("userToken" = ["viewer"]), ("pluginToken" = ["flashcards:read"])), params(IdPath),
    responses((status = 200, description = "The deck.", body = Deck)),
)]
pub async fn get(caller: Allowed<ReadCards>, Path(path): Path<IdPath>) -> Result<Tagged<Deck>> {
    decks::get(&caller, *path.id).await.map(Tagged)
}

/// Rename or describe a deck
#[utoipa::path(
    patch, path = "/v1/decks/{id}", operation_id = "updateDeck", tag = "Flashcards",
    security(("userToken" = ["editor"]), ("pluginToken" = ["flashcards:manage"])),
    params(IdPath, Preconditions), request_body = DeckChange,
    responses((status = 200, description = "The deck.", body = Deck)),
)]
pub async fn update(
    caller: Allowed<ManageCards>,
    Path(path): Path<IdPath>,
    guard: Preconditions,
    body: Form,
) -> Result<Tagged<Deck>> {
    let change = body.valid()?;
    caller
        .write(Lock::Workspace, async |write| decks::update(write, *path.id, &guard, change).await)
        .await
        .map(Tagged)
}

#[derive(Deserialize, IntoParams)]
#[serde(rename_all = "camelCase")]
#[into_params(parameter_in = Query)]
pub struct Deletion {
    /// Delete its cards too, with every member's reviews of them.
    #[serde(default)]
    with_cards: bool,
}

/// Delete a deck
#[utoipa::path(
    delete, path = "/v1/decks/{id}", operation_id = "deleteDeck", tag = "Flashcards",
    security(("userToken" = ["editor"]), ("pluginToken" = ["flashcards:manage"])),
    params(IdPath, Deletion, Preconditions),
    responses(
        (status = 204, description = "The deck is gone."),
        (status = 409, description = "`deck_not_empty`: it has cards, and `withCards` is not set."),
    ),
)]
pub async fn delete(
    caller: Allowed<ManageCards>,
    Path(path): Path<IdPath>,
    Query(Deletion { with_cards }): Query<Deletion>,
    guard: Preconditions,
) -> Result<StatusCode> {
    caller
        .write(Lock::Workspace, async |write| decks::delete(write, *path.id, &guard, with_cards).await)
        .await?;
    Ok(StatusCode::NO_CONTENT)
}

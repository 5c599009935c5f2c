//! Cards.

use axum::Json;
use axum::http::StatusCode;
use excerpta_foundation::Result;
use excerpta_foundation::body::{Form, MAX_BATCH_BYTES, Upload};
use excerpta_foundation::caller::{Allowed, CreateCards, ManageCards, ReadCards};
use excerpta_foundation::etag::{Preconditions, Tagged};
use excerpta_foundation::idempotency::{Answer, IdempotencyKey};
use excerpta_foundation::paging::Page;
use excerpta_foundation::params::{Filter, Path, Query};
use excerpta_foundation::queue;
use excerpta_foundation::write::Lock;
use excerpta_search::{Found, Results, SearchPaging, SearchTerms};
use serde::Serialize;
use utoipa::ToSchema;
use uuid::Uuid;

use super::{IdPath, card_schemas, schemas};
use crate::cards::{self, Card, CardFilter, CardPaging, SearchedCard};
use crate::content::{NewCard, batch};

/// Create a card
///
/// It belongs to the workspace, and stays when the plugin that made it is uninstalled.
#[utoipa::path(
    post, path = "/v1/cards", operation_id = "createCard", tag = "Flashcards",
    security(("userToken" = ["editor"]), ("pluginToken" = ["flashcards:write"])),
    params(IdempotencyKey), request_body = card_schemas::NewCard,
    responses((status = 201, description = "The card.", body = card_schemas::Card)),
)]
pub async fn create(caller: Allowed<CreateCards>, key: IdempotencyKey, body: Form) -> Result<Answer> {
    let card = body.read(NewCard::read)?;
    key.attempt(&caller, body.as_bytes())
        .write(Lock::Workspace, async |write| {
            Answer::created_with_etag(&cards::create(write, card, None).await?)
        })
        .await
}

#[derive(Serialize, ToSchema)]
#[schema(examples(json!({"ids": ["01a4f2b3-6c10-7d42-9a55-0e8b7c3f21d6"]})))]
struct CreatedCards {
    /// In the order of `cards`.
    #[schema(value_type = Vec<String>)]
    ids: Vec<Uuid>,
}

/// Create many cards, all or none
#[utoipa::path(
    post, path = "/v1/cards/batch", operation_id = "createCards", tag = "Flashcards",
    security(("userToken" = ["editor"]), ("pluginToken" = ["flashcards:write"])),
    params(IdempotencyKey), request_body = schemas::CardBatch,
    responses(
        (status = 201, description = "The cards' ids.", body = CreatedCards),
        (status = 413, description = "`body_too_large`: more than 64 MiB once decoded."),
    ),
)]
pub async fn create_batch(
    caller: Allowed<CreateCards>,
    key: IdempotencyKey,
    body: Upload<MAX_BATCH_BYTES>,
) -> Result<Answer> {
    // A workspace's batches line up before they take a turn, so that they hold only one between them.
    let _front = queue::wait("batch", caller.workspace_id()).await;
    let (document, _turn) = body.decode().await?;
    let attempt = document.inspect(|bytes| key.attempt(&caller, bytes));
    let cards = document.read(batch::read)?;
    let answer = attempt.write(Lock::Workspace, async |write| {
        let cards = cards::create_all(write, cards, Some("cards")).await?;
        Answer::created(&CreatedCards { ids: cards.iter().map(|card| card.id).collect() })
    });
    answer.await
}

/// List cards
///
/// A page ends early once it holds 8 MiB.
#[utoipa::path(
    get, path = "/v1/cards", operation_id = "listCards", tag = "Flashcards",
    security(("userToken" = ["viewer"]), ("pluginToken" = ["flashcards:read"])), params(CardFilter, CardPaging),
    responses((
        status = 200, description = "The cards, oldest first. A deck's are in the order that they came into it.",
        body = Page<card_schemas::Card>,
    )),
)]
pub async fn list(
    caller: Allowed<ReadCards>,
    Query(filter): Query<CardFilter>,
    paging: CardPaging,
) -> Result<Json<Page<Card>>> {
    Ok(Json(cards::list(&caller, filter, paging).await?))
}

/// Search the cards
#[utoipa::path(
    get, path = "/v1/cards/search", operation_id = "searchCards", tag = "Flashcards",
    security(("userToken" = ["viewer"]), ("pluginToken" = ["flashcards:read"])),
    params(SearchTerms, CardFilter, SearchPaging),
    responses((status = 200, description = "The cards, the best first.", body = Results<card_schemas::Card>)),
)]
pub async fn search(
    caller: Allowed<ReadCards>,
    Filter(terms): Filter<SearchTerms>,
    Filter(filter): Filter<CardFilter>,
    paging: SearchPaging,
) -> Result<Json<Results<Found<SearchedCard>>>> {
    cards::search(caller.tenant(), terms, filter, paging).await.map(Json)
}

/// Read a card
#[utoipa::path(
    get, path = "/v1/cards/{id}", operation_id = "getCard", tag = "Flashcards",
    security(("userToken" = ["viewer"]), ("pluginToken" = ["flashcards:read"])), params(IdPath),
    responses((status = 200, description = "The card.", body = card_schemas::Card)),
)]
pub async fn get(caller: Allowed<ReadCards>, Path(path): Path<IdPath>) -> Result<Tagged<Card>> {
    cards::get(&caller, *path.id).await.map(Tagged)
}

/// Change a card, or move it to another deck
///
/// Each field that the call names is replaced whole, and the result must be a good card. Its reviews stay.
#[utoipa::path(
    patch, path = "/v1/cards/{id}", operation_id = "updateCard", tag = "Flashcards",
    security(("userToken" = ["editor"]), ("pluginToken" = ["flashcards:manage"])),
    params(IdPath, Preconditions), request_body = card_schemas::CardChange,
    responses((status = 200, description = "The card.", body = card_schemas::Card)),
)]
pub async fn update(
    caller: Allowed<ManageCards>,
    Path(path): Path<IdPath>,
    guard: Preconditions,
    change: Form,
) -> Result<Tagged<Card>> {
    caller
        .write(Lock::Workspace, async |write| cards::update(write, *path.id, &guard, &change).await)
        .await
        .map(Tagged)
}

/// Delete a card, with every member's reviews of it
#[utoipa::path(
    delete, path = "/v1/cards/{id}", operation_id = "deleteCard", tag = "Flashcards",
    security(("userToken" = ["editor"]), ("pluginToken" = ["flashcards:manage"])), params(IdPath, Preconditions),
    responses((status = 204, description = "The card is gone.")),
)]
pub async fn delete(
    caller: Allowed<ManageCards>,
    Path(path): Path<IdPath>,
    guard: Preconditions,
) -> Result<StatusCode> {
    caller.write(Lock::Workspace, async |write| cards::delete(write, *path.id, &guard).await).await?;
    Ok(StatusCode::NO_CONTENT)
}

//! Generating cards directly.

use axum::extract::State;
use excerpta_foundation::body::Form;
use excerpta_foundation::caller::{Allowed, CreateCards, GenerateCards, Right};
use excerpta_foundation::idempotency::{Answer, IdempotencyKey};
use excerpta_foundation::write::Lock;
use excerpta_foundation::{App, Result};
use serde::Serialize;

use super::schemas;
use crate::cards::{self, Card};
use crate::content::passage::Passage;
use crate::generation::{self, Drafts, FailedDraft};

/// Have the user's model draft cards
///
/// A plugin spends the model of the member who made its token, within that member's quota for it. If it
/// loses its grant or is disabled meanwhile, the call ends with a 403.
#[utoipa::path(
    post, path = "/v1/cards/generate", operation_id = "generateCards", tag = "Generation",
    security(("userToken" = ["viewer"]), ("pluginToken" = ["ai:flashcardGeneration"])),
    params(IdempotencyKey), request_body = schemas::Passage,
    responses(
        (status = 200, description = "The drafts. Nothing is saved.", body = schemas::Drafts),
        (status = 409, description = "`model_not_assigned`."),
        (status = 422, description = "`content_blank`."),
        schemas::GenerationFailures,
    ),
)]
pub async fn generate(
    caller: Allowed<GenerateCards>,
    State(app): State<App>,
    key: IdempotencyKey,
    body: Form,
) -> Result<Answer> {
    let (passage, ()) = Passage::from_form(&body, &[], |_| ())?;
    key.attempt(&caller, body.as_bytes())
        .prepare_and_write(draft(&app, &caller, &passage), Lock::Member, async |_, drafts| {
            Answer::ok(&drafts)
        })
        .await
}

#[derive(Serialize)]
struct Saved {
    cards: Vec<Card>,
    failed: Vec<FailedDraft>,
}

/// Generate cards, and save them
///
/// A draft that breaks a rule is reported, and the rest are saved. With an `Idempotency-Key`, a retry
/// neither asks the model nor saves again.
#[utoipa::path(
    post, path = "/v1/cards/generate-and-save", operation_id = "generateAndSaveCards", tag = "Generation",
    security(("userToken" = ["editor"]), ("pluginToken" = ["ai:flashcardGeneration", "flashcards:write"])),
    params(IdempotencyKey), request_body = schemas::PassageForDeck,
    responses(
        (status = 200, description = "The cards, and the drafts that failed.", body = schemas::SavedCards),
        (status = 409, description = "`model_not_assigned`."),
        (status = 422, description = "`content_blank`."),
        schemas::GenerationFailures,
    ),
)]
pub async fn generate_and_save(
    caller: Allowed<(GenerateCards, CreateCards)>,
    State(app): State<App>,
    key: IdempotencyKey,
    body: Form,
) -> Result<Answer> {
    let (passage, _) = Passage::from_form(&body, &[], |body| body.required("deckId").is_some())?;
    key.attempt(&caller, body.as_bytes())
        .prepare_and_write(
            draft(&app, &caller, &passage),
            Lock::Workspace,
            async |write, Drafts { drafts, failed }| {
                Answer::ok(&Saved { cards: cards::create_all(write, drafts, None).await?, failed })
            },
        )
        .await
}

/// The passage's deck and refs are checked first, so that a bad one costs nothing.
async fn draft<R: Right>(app: &App, caller: &Allowed<R>, passage: &Passage) -> Result<Drafts> {
    caller.write(Lock::Member, async |write| passage.check(write).await).await?;
    generation::generate(app, caller, passage, caller.plugin_id()).await
}

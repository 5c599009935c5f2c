//! Review. All of it is the calling member's own, and needs no more than a viewer's role.

use axum::Json;
use excerpta_foundation::Result;
use excerpta_foundation::body::{Form, Valid};
use excerpta_foundation::caller::{Allowed, Viewer};
use excerpta_foundation::idempotency::{Answer, IdempotencyKey};
use excerpta_foundation::paging::{Page, PagingById, PagingOfTexts};
use excerpta_foundation::params::{Id, Path, Query};
use excerpta_foundation::validation::Validate;
use excerpta_foundation::write::Lock;
use serde::Deserialize;
use utoipa::{IntoParams, ToSchema};
use uuid::Uuid;

use super::{IdPath, card_schemas};
use crate::cards;
use crate::review::activity::{self, StudyDay};
use crate::review::grading::{self, Grade, TypedAnswers};
use crate::review::log::{self, NewReview, Review};
use crate::review::queue::{self, QueuePaging, ScheduledCard};
use crate::review::schedule::{self, Schedule};
use crate::review::settings::{self, StudySettings, StudySettingsChange};

type SuspendedPaging = PagingOfTexts<Uuid>;

#[derive(Deserialize, IntoParams)]
#[serde(rename_all = "camelCase")]
#[into_params(parameter_in = Query)]
pub struct DeckFilter {
    /// Only the cards of this deck.
    #[param(value_type = String, required = false)]
    deck_id: Option<Id>,
}

/// List the cards that are due
///
/// Those that have waited longest come first. Then come each deck's new cards, as far as the daily limit
/// has room for them.
#[utoipa::path(
    get, path = "/v1/reviews/due", operation_id = "listDueCards", tag = "Review",
    security(("userToken" = ["viewer"])), params(DeckFilter, QueuePaging),
    responses((status = 200, description = "The cards, each with your schedule.", body = Page<card_schemas::Card>)),
)]
pub async fn list_due(
    member: Allowed<Viewer>,
    Query(filter): Query<DeckFilter>,
    paging: QueuePaging,
) -> Result<Json<Page<ScheduledCard>>> {
    Ok(Json(queue::due(&member, filter.deck_id.map(|id| *id), paging).await?))
}

/// Count your reviews by day
#[utoipa::path(
    get, path = "/v1/reviews/days", operation_id = "listStudyDays", tag = "Review",
    security(("userToken" = ["viewer"])), params(DeckFilter),
    responses((status = 200, description = "The last 30 days, today and the next 30.", body = Page<StudyDay>)),
)]
pub async fn list_days(
    member: Allowed<Viewer>,
    Query(filter): Query<DeckFilter>,
) -> Result<Json<Page<StudyDay>>> {
    Ok(Json(Page::only(activity::days(&member, filter.deck_id.map(|id| *id)).await?)))
}

/// Review a card
///
/// It is scheduled by FSRS-6, with the default weights and a retention of 0.9.
#[utoipa::path(
    post, path = "/v1/cards/{id}/reviews", operation_id = "reviewCard", tag = "Review",
    security(("userToken" = ["viewer"])), params(IdPath, IdempotencyKey), request_body = NewReview,
    responses(
        (status = 201, description = "The review, and when the card is due again.", body = Review),
        (status = 409, description = "`card_suspended`."),
    ),
)]
pub async fn record(
    member: Allowed<Viewer>,
    Path(card): Path<IdPath>,
    key: IdempotencyKey,
    body: Form,
) -> Result<Answer> {
    let review = body.valid()?;
    key.attempt(&member, body.as_bytes())
        .write(Lock::Member, async |write| Answer::created(&log::record(write, *card.id, review).await?))
        .await
}

/// Grade the answers typed into a cloze card
///
/// Case, width and outer spaces make no difference, and an alternative answer is as good. It records nothing.
#[utoipa::path(
    post, path = "/v1/cards/{id}/grade", operation_id = "gradeCard", tag = "Review",
    security(("userToken" = ["viewer"])), params(IdPath), request_body = TypedAnswers,
    responses(
        (status = 200, description = "The grade of each blank.", body = Grade),
        (status = 409, description = "`not_a_cloze`."),
    ),
)]
pub async fn grade(member: Allowed<Viewer>, Path(card): Path<IdPath>, body: Form) -> Result<Json<Grade>> {
    grading::grade(&cards::get(&member, *card.id).await?, body.valid()?).map(Json)
}

#[derive(Deserialize, IntoParams)]
#[serde(rename_all = "camelCase")]
#[into_params(parameter_in = Query)]
pub struct LogFilter {
    /// Only the reviews of this card.
    #[param(value_type = String, required = false)]
    card_id: Option<Id>,
}

/// List your reviews
#[utoipa::path(
    get, path = "/v1/reviews", operation_id = "listReviews", tag = "Review",
    security(("userToken" = ["viewer"])), params(LogFilter, PagingById),
    responses((status = 200, description = "The reviews, from the one that was sent last.", body = Page<Review>)),
)]
pub async fn list(
    member: Allowed<Viewer>,
    Query(filter): Query<LogFilter>,
    paging: PagingById,
) -> Result<Json<Page<Review>>> {
    Ok(Json(log::list(&member, filter.card_id.map(|id| *id), &paging).await?))
}

/// Undo a review
///
/// It leaves the log, and the card's schedule is as it was before.
#[utoipa::path(
    post, path = "/v1/reviews/{id}/undo", operation_id = "undoReview", tag = "Review", security(("userToken" = ["viewer"])),
    params(("id" = String, Path, description = "The review's id, or `last`.", example = "last"), IdempotencyKey),
    responses(
        (status = 200, description = "The card, with your schedule.", body = card_schemas::Card),
        (status = 409, description = "`review_superseded`: it is not the card's last."),
    ),
)]
pub async fn undo(member: Allowed<Viewer>, Path(id): Path<String>, key: IdempotencyKey) -> Result<Answer> {
    let id = (id != "last").then(|| *Id::new(&id));
    key.attempt(&member, b"")
        .write(Lock::Member, async |write| Answer::ok(&log::undo(write, id).await?))
        .await
}

/// Read your schedule for a card
#[utoipa::path(
    get, path = "/v1/cards/{id}/schedule", operation_id = "getSchedule", tag = "Review",
    security(("userToken" = ["viewer"])), params(IdPath),
    responses((status = 200, description = "The schedule.", body = Schedule)),
)]
pub async fn get_schedule(member: Allowed<Viewer>, Path(card): Path<IdPath>) -> Result<Json<Schedule>> {
    schedule::get(&member, *card.id).await.map(Json)
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"suspended": true})))]
pub struct ScheduleChange {
    suspended: bool,
}

impl Validate for ScheduleChange {}

/// Suspend a card for yourself, or take it up again
#[utoipa::path(
    patch, path = "/v1/cards/{id}/schedule", operation_id = "updateSchedule", tag = "Review",
    security(("userToken" = ["viewer"])), params(IdPath), request_body = ScheduleChange,
    responses((status = 200, description = "The schedule.", body = Schedule)),
)]
pub async fn update_schedule(
    member: Allowed<Viewer>,
    Path(card): Path<IdPath>,
    Valid(change): Valid<ScheduleChange>,
) -> Result<Json<Schedule>> {
    member
        .write(Lock::Member, async |write| schedule::suspend(write, *card.id, change.suspended).await)
        .await
        .map(Json)
}

/// List the cards that you have suspended
#[utoipa::path(
    get, path = "/v1/reviews/suspended", operation_id = "listSuspendedCards", tag = "Review",
    security(("userToken" = ["viewer"])), params(SuspendedPaging),
    responses((status = 200, description = "The cards, oldest first, each with your schedule.", body = Page<card_schemas::Card>)),
)]
pub async fn list_suspended(
    member: Allowed<Viewer>,
    paging: SuspendedPaging,
) -> Result<Json<Page<ScheduledCard>>> {
    queue::suspended(&member, paging).await.map(Json)
}

/// Read your daily limit
#[utoipa::path(
    get, path = "/v1/reviews/settings", operation_id = "getStudySettings", tag = "Review", security(("userToken" = ["viewer"])),
    responses((status = 200, description = "Your settings in this workspace.", body = StudySettings)),
)]
pub async fn get_settings(member: Allowed<Viewer>) -> Result<Json<StudySettings>> {
    settings::find(member.tenant().pool(), &member).await.map(Json)
}

/// Change your daily limit, or your time zone
#[utoipa::path(
    patch, path = "/v1/reviews/settings", operation_id = "updateStudySettings", tag = "Review",
    security(("userToken" = ["viewer"])), request_body = StudySettingsChange,
    responses((status = 200, description = "Your settings in this workspace.", body = StudySettings)),
)]
pub async fn update_settings(member: Allowed<Viewer>, body: Form) -> Result<Json<StudySettings>> {
    let change = body.valid()?;
    member.write(Lock::Member, async |write| settings::update(write, change).await).await.map(Json)
}

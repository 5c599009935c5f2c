//! Recording a review, taking it back, and the log of them.

use excerpta_foundation::caller::Caller;
use excerpta_foundation::error::Kind;
use excerpta_foundation::paging::{Page, PagingById};
use excerpta_foundation::secret::now_ms;
use excerpta_foundation::validation::{Validate, Violations};
use excerpta_foundation::write::Write;
use excerpta_foundation::{Error, Result};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use uuid::Uuid;

use super::memory::{self, DAY_MS, Memory, Rating};
use super::queue::ScheduledCard;
use super::schedule::Standing;
use crate::cards;

/// In 1973. A smaller time was meant as seconds.
pub(super) const EARLIEST_REVIEW: i64 = 100_000_000_000;

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(examples(json!({
    "id": "01a4f2b4-1f6a-7a88-8c07-d3925be04c19", "cardId": "01a4f2b3-6c10-7d42-9a55-0e8b7c3f21d6", "rating": "good",
    "state": "review", "reviewCount": 1, "lapses": 0, "reviewedAt": 1_798_408_000_000_i64, "due": 1_798_580_800_000_i64,
    "stability": 2.3065, "memoryDifficulty": 2.118_104,
})))]
pub struct Review {
    #[schema(value_type = String)]
    id: Uuid,
    #[schema(value_type = String)]
    card_id: Uuid,
    rating: Rating,
    #[serde(flatten)]
    memory: Memory,
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[schema(examples(json!({"rating": "good"})))]
pub struct NewReview {
    rating: Rating,
    /// For a review that was made earlier. It cannot be before the card's last, or more than a day from now.
    /// A fraction is cut off.
    #[schema(minimum = 100_000_000_000_i64)]
    reviewed_at: Option<f64>,
}

impl NewReview {
    #[expect(
        clippy::cast_possible_truncation,
        reason = "the fraction is to be cut off, and the cast saturates"
    )]
    fn reviewed_at(&self) -> Option<i64> {
        self.reviewed_at.map(|time| time as i64)
    }
}

impl Validate for NewReview {
    fn validate(&self, violations: &mut Violations) {
        if self.reviewed_at().is_some_and(|time| !(EARLIEST_REVIEW..=now_ms() + DAY_MS).contains(&time)) {
            violations.add("/reviewedAt", "must be in milliseconds since 1970, and at most a day from now");
        }
    }
}

pub async fn record(write: &mut Write<'_>, card_id: Uuid, review: NewReview) -> Result<Review> {
    let before = Standing::find(write.connection, write.caller, card_id).await?;
    if before.suspended {
        return Err(Error::new(Kind::Conflict, "card_suspended", "You have suspended this card."));
    }
    let (rating, reviewed_at) = (review.rating, review.reviewed_at().unwrap_or_else(|| before.now()));
    if let Some(last) = before.memory.filter(|last| reviewed_at < last.reviewed_at) {
        let rule = format!("must not be before the card's last review, at {}", last.reviewed_at);
        return Err(Error::invalid("/reviewedAt", rule));
    }
    let memory = memory::outcomes(before.memory, reviewed_at)?[rating as usize];
    let id = Uuid::now_v7();
    sqlx::query!(
        "with logged as (
             insert into reviews (workspace_id, user_id, card_id, id, deck_id, number, rating, memory)
             select $1, $2, $3, $4, deck_id, ($6::memory).review_count, $5, $6
             from cards where workspace_id = $1 and id = $3
         )
         select from store_schedule($1, $2, $3, false, $6)",
        write.workspace_id,
        write.caller.user_id(),
        card_id,
        id,
        rating as Rating,
        memory as Memory,
    )
    .execute(&mut *write.connection)
    .await?;
    Ok(Review { id, card_id, rating, memory })
}

/// Takes back the review with this id, or with none the member's latest.
pub async fn undo(write: &mut Write<'_>, id: Option<Uuid>) -> Result<ScheduledCard> {
    let undone = sqlx::query!(
        r#"with review as (
               select card_id, number from reviews where workspace_id = $1 and user_id = $2 and id between $3 and $4
               order by id desc limit 1
           )
           delete from reviews r
           where workspace_id = $1 and user_id = $2 and (card_id, number) = (select card_id, number from review)
           returning card_id, number, (
               select memory from reviews
               where workspace_id = $1 and card_id = r.card_id and user_id = $2 and number = r.number - 1
           ) as "memory_before: Memory""#,
        write.workspace_id,
        write.caller.user_id(),
        id.unwrap_or(Uuid::nil()),
        id.unwrap_or(Uuid::max()),
    );
    let undone =
        undone.fetch_optional(&mut *write.connection).await?.ok_or_else(|| Error::not_found("review"))?;
    let standing = Standing::find(write.connection, write.caller, undone.card_id).await?;
    if standing.memory.is_some_and(|memory| memory.review_count != undone.number) {
        let detail = "The card has been reviewed since. Undo the later review first.";
        return Err(Error::new(Kind::Conflict, "review_superseded", detail));
    }
    let standing = Standing { memory: undone.memory_before, ..standing };
    standing.store(write, undone.card_id).await?;
    ScheduledCard::new(cards::find(write.connection, write.workspace_id, undone.card_id).await?, standing)
}

/// The latest first.
pub async fn list(member: &Caller, card: Option<Uuid>, paging: &PagingById) -> Result<Page<Review>> {
    let reviews = sqlx::query_as!(
        Review,
        r#"(
               select id as "id!", card_id as "card_id!", rating as "rating!: _", memory as "memory!: _"
               from reviews where $3::uuid is null and workspace_id = $1 and user_id = $2 and id <= $4
               order by id desc limit $5
           ) union all (
               select id, card_id, rating, memory from (
                   select * from reviews where workspace_id = $1 and card_id = $3 and user_id = $2 offset 0
               ) as of_card
               where id <= $4 order by id desc limit $5
           )"#,
        member.workspace_id(),
        member.user_id(),
        card,
        paging.highest_id(),
        paging.rows_to_fetch(),
    );
    Ok(paging.page(member.tenant().fetch_all(reviews).await?, |review| review.id))
}

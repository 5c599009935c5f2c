//! A member's reviews as an export holds them. An import trusts only their ratings and times, and works the rest out.

use excerpta_foundation::copy::Copy;
use excerpta_foundation::secret::now_ms;
use excerpta_foundation::write::Write;
use excerpta_foundation::{Error, Result};
use serde::{Deserialize, Serialize};
use uuid::{Builder, Uuid};

use super::log::EARLIEST_REVIEW;
use super::memory::{self, DAY_MS, Memory, Rating};

#[derive(Serialize)]
pub struct ExportedReview {
    pub rating: Rating,
    #[serde(flatten)]
    pub memory: Memory,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct WrittenReview {
    rating: Rating,
    reviewed_at: i64,
}

/// What a member has done with one card.
pub struct Study {
    suspended: bool,
    reviews: Vec<ExportedReview>,
}

impl Study {
    /// `None` if they have done nothing.
    pub fn replay(suspended: bool, written: &[WrittenReview]) -> Result<Option<Self>> {
        let (mut study, latest) = (Self { suspended, reviews: Vec::new() }, now_ms() + 2 * DAY_MS);
        for (index, &WrittenReview { rating, reviewed_at }) in written.iter().enumerate() {
            let before = study.memory();
            if !(before.map_or(EARLIEST_REVIEW, |before| before.reviewed_at)..=latest).contains(&reviewed_at)
            {
                let rule =
                    "must be in milliseconds since 1970, after the review before it, and not in the future";
                return Err(Error::invalid(format!("/reviews/{index}/reviewedAt"), rule));
            }
            study.reviews.push(ExportedReview {
                rating,
                memory: memory::outcomes(before, reviewed_at)?[rating as usize],
            });
        }
        Ok((suspended || !written.is_empty()).then_some(study))
    }

    pub fn review_count(&self) -> usize {
        self.reviews.len()
    }

    fn memory(&self) -> Option<Memory> {
        self.reviews.last().map(|review| review.memory)
    }
}

/// Each study comes after its card and that card's deck. The caller must not have started any of them.
pub async fn store(
    write: &mut Write<'_>,
    studies: &[(Uuid, Uuid, Study)],
    review_count: usize,
) -> Result<()> {
    write.reserve(review_count, 0).await?;
    let (member, now) = (write.caller.user_id(), now_ms());
    let statement = "copy reviews (workspace_id, user_id, card_id, id, deck_id, number, rating, memory) from stdin binary";
    let mut copy = Copy::start(write.connection, statement).await?;
    for (card, deck, study) in studies {
        for ExportedReview { rating, memory } in &study.reviews {
            let id = id_of(memory, now);
            copy.row(&[&write.workspace_id, &member, card, &id, deck, &memory.review_count, rating, memory])
                .await?;
        }
    }
    copy.finish().await?;

    let (cards, (suspensions, memories)): (Vec<_>, (Vec<_>, Vec<_>)) =
        studies.iter().map(|(card, _, study)| (*card, (study.suspended, study.memory()))).unzip();
    sqlx::query!(
        "select from generate_subscripts($3::uuid[], 1) as i,
             store_schedule($1, $2, ($3)[i], ($4::boolean[])[i], ($5::memory[])[i])",
        write.workspace_id,
        member,
        &cards,
        &suspensions,
        &memories as &[Option<Memory>],
    )
    .execute(&mut *write.connection)
    .await?;
    Ok(())
}

/// The log is in the order of ids, so one starts with its review's time and number.
fn id_of(memory: &Memory, now: i64) -> Uuid {
    let [.., a, b, c, d, e, f, g] = Uuid::new_v4().into_bytes();
    let [.., high, low] = memory.review_count.to_be_bytes();
    Builder::from_unix_timestamp_millis(
        memory.reviewed_at.min(now).unsigned_abs(),
        &[high, low, 0, a, b, c, d, e, f, g],
    )
    .into_uuid()
}

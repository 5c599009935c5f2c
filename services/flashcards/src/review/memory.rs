//! How well a member knows a card, and what a rating does to that. FSRS-6 gives the stability, the
//! difficulty and the interval in days. The short steps after a miss, and the rounding, are ours.

use std::sync::LazyLock;

use anyhow::Context;
use fsrs::{FSRS, ItemState, MemoryState};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

const RETENTION: f32 = 0.9;
const MINUTE_MS: i64 = 60_000;
pub const DAY_MS: i64 = 24 * 60 * MINUTE_MS;
const AGAIN_STEP_MS: i64 = 10 * MINUTE_MS;
const HARD_STEP_MS: i64 = 60 * MINUTE_MS;
const MAX_DAYS: i64 = 36_500;

static MODEL: LazyLock<FSRS> = LazyLock::new(FSRS::default);

#[derive(Debug, Clone, Copy, Serialize, Deserialize, ToSchema, sqlx::Type)]
#[serde(rename_all = "lowercase")]
#[sqlx(type_name = "rating", rename_all = "lowercase")]
pub enum Rating {
    Again,
    Hard,
    Good,
    Easy,
}

/// A card is `learning` after a miss at its first review, and `relearning` after a later one.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, ToSchema, sqlx::Type)]
#[serde(rename_all = "lowercase")]
#[sqlx(type_name = "study_state", rename_all = "lowercase")]
pub enum StudyState {
    #[default]
    New,
    Learning,
    Review,
    Relearning,
}

/// Where a member stands with a card after a review.
#[derive(Debug, Clone, Copy, Serialize, ToSchema, sqlx::Type)]
#[serde(rename_all = "camelCase")]
#[sqlx(type_name = "memory")]
pub struct Memory {
    pub state: StudyState,
    pub review_count: i32,
    /// How often the card was missed after it had been learnt.
    lapses: i32,
    pub reviewed_at: i64,
    pub due: i64,
    /// The days until the chance of recall has fallen to 90%.
    stability: f32,
    /// From 1 to 10.
    #[serde(rename = "memoryDifficulty")]
    difficulty: f32,
}

/// What each rating would make of a card, in the order of [`Rating`]. `before` is `None` for a new card.
pub fn outcomes(before: Option<Memory>, reviewed_at: i64) -> anyhow::Result<[Memory; 4]> {
    use StudyState::{Learning, New, Relearning, Review};

    let elapsed_days = before.map_or(0, |before| (reviewed_at - before.reviewed_at) / DAY_MS);
    let known = before.map(|Memory { stability, difficulty, .. }| MemoryState { stability, difficulty });
    let next = MODEL.next_states(known, RETENTION, elapsed_days.try_into()?).context("scheduling")?;

    let (was, review_count, lapses) = before.map_or((New, 0, 0), |it| (it.state, it.review_count, it.lapses));
    let outcome = |next: &ItemState, state, interval: i64| Memory {
        state,
        review_count: review_count + 1,
        lapses: lapses + i32::from((was, state) == (Review, Relearning)),
        reviewed_at,
        due: reviewed_at + interval,
        stability: next.memory.stability,
        difficulty: next.memory.difficulty,
    };
    // A better rating always waits at least a day longer.
    let mut days = 0;
    let mut learnt = |next: &ItemState| {
        days = whole_days(next.interval).max(days + 1).min(MAX_DAYS);
        outcome(next, Review, days * DAY_MS)
    };
    Ok([
        outcome(
            &next.again,
            if matches!(was, New | Learning) { Learning } else { Relearning },
            AGAIN_STEP_MS,
        ),
        if matches!(was, New | Review) { learnt(&next.hard) } else { outcome(&next.hard, was, HARD_STEP_MS) },
        learnt(&next.good),
        learnt(&next.easy),
    ])
}

#[expect(clippy::cast_possible_truncation, reason = "it is rounded, and the cast saturates")]
fn whole_days(days: f32) -> i64 {
    days.round() as i64
}

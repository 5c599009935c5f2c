//! How many reviews a member did, and has coming, on each day around today.

use excerpta_foundation::Result;
use excerpta_foundation::caller::Caller;
use excerpta_foundation::secret::now_ms;
use serde::Serialize;
use utoipa::ToSchema;
use uuid::Uuid;

use super::memory::DAY_MS;

const DAYS_EACH_WAY: i32 = 30;

#[derive(Serialize, ToSchema)]
#[schema(examples(json!({"date": "2027-01-02", "done": 12, "due": 3})))]
pub struct StudyDay {
    /// In your `timeZone`.
    date: String,
    done: i64,
    /// Today's include the overdue. New cards are not counted.
    due: i64,
}

pub async fn days(member: &Caller, deck: Option<Uuid>) -> Result<Vec<StudyDay>> {
    // An id starts with the time that its review was sent, which is at most a day before `reviewedAt`.
    let earliest_sent = now_ms() - i64::from(DAYS_EACH_WAY + 3) * DAY_MS;
    let lowest_id = Uuid::from_u128(u128::from(earliest_sent.unsigned_abs()) << 80);
    let days = sqlx::query_file_as!(
        StudyDay,
        "src/review/activity.sql",
        member.workspace_id(),
        member.user_id(),
        deck,
        DAYS_EACH_WAY,
        lowest_id,
    );
    member.tenant().fetch_all(days).await
}

//! A member's schedule for one card.

use excerpta_foundation::caller::Caller;
use excerpta_foundation::secret::now_ms;
use excerpta_foundation::write::Write;
use excerpta_foundation::{Error, Result};
use serde::Serialize;
use sqlx::PgConnection;
use utoipa::ToSchema;
use uuid::Uuid;

use super::memory::{self, Memory, StudyState};

/// What is stored. A new card has no memory.
#[derive(Clone, Copy)]
pub struct Standing {
    pub suspended: bool,
    pub memory: Option<Memory>,
}

/// The calling member's own.
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(examples(json!({
    "state": "new", "suspended": false, "due": null, "lastReview": null,
    "intervals": {"again": 600_000, "hard": 86_400_000, "good": 172_800_000, "easy": 691_200_000},
})))]
pub struct Schedule {
    state: StudyState,
    /// A suspended card is in no queue.
    suspended: bool,
    /// `null` for a new card, which is due at once.
    #[schema(required)]
    due: Option<i64>,
    #[schema(required)]
    last_review: Option<Memory>,
    intervals: Intervals,
}

/// For each rating, the milliseconds until the card would be due again if it were reviewed now.
#[derive(Serialize, ToSchema)]
struct Intervals {
    again: i64,
    hard: i64,
    good: i64,
    easy: i64,
}

impl Standing {
    pub async fn find(connection: &mut PgConnection, member: &Caller, card: Uuid) -> Result<Self> {
        let found = sqlx::query_as!(
            Self,
            r#"select coalesce(suspended, false) as "suspended!", memory as "memory?: Memory"
               from cards c left join schedules s on s.workspace_id = $1 and s.card_id = $2 and s.user_id = $3
               where c.workspace_id = $1 and c.id = $2"#,
            member.workspace_id(),
            card,
            member.user_id(),
        );
        found.fetch_optional(connection).await?.ok_or_else(|| Error::not_found("card"))
    }

    pub async fn store(self, write: &mut Write<'_>, card: Uuid) -> Result<()> {
        sqlx::query!(
            "select from store_schedule($1, $2, $3, $4, $5)",
            write.workspace_id,
            write.caller.user_id(),
            card,
            self.suspended,
            self.memory as Option<Memory>,
        )
        .execute(&mut *write.connection)
        .await?;
        Ok(())
    }

    /// Now, unless the last review came from a clock that runs ahead.
    pub fn now(self) -> i64 {
        self.memory.map_or(0, |memory| memory.reviewed_at).max(now_ms())
    }

    pub fn schedule(self) -> Result<Schedule> {
        let now = self.now();
        let [again, hard, good, easy] = memory::outcomes(self.memory, now)?.map(|outcome| outcome.due - now);
        Ok(Schedule {
            state: self.memory.map(|memory| memory.state).unwrap_or_default(),
            suspended: self.suspended,
            due: self.memory.map(|memory| memory.due),
            last_review: self.memory,
            intervals: Intervals { again, hard, good, easy },
        })
    }
}

pub async fn get(member: &Caller, card: Uuid) -> Result<Schedule> {
    let mut connection = member.tenant().warm_connection().await?;
    let standing = Standing::find(&mut connection, member, card).await;
    connection.finish(standing)?.schedule()
}

pub async fn suspend(write: &mut Write<'_>, card: Uuid, suspended: bool) -> Result<Schedule> {
    let standing = Standing { suspended, ..Standing::find(write.connection, write.caller, card).await? };
    standing.store(write, card).await?;
    standing.schedule()
}

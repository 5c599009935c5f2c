//! The cards that a member has to review, and those that they have put aside.

use excerpta_foundation::Result;
use excerpta_foundation::caller::Caller;
use excerpta_foundation::paging::{Page, PagingOfTexts, Pair};
use excerpta_foundation::secret::now_ms;
use serde::Serialize;
use uuid::Uuid;

use super::memory::Memory;
use super::schedule::{Schedule, Standing};
use crate::cards::Card;

/// Its key is a due time and a card's id. New cards follow with the latest time there is, their deck's
/// id and their position.
pub type QueuePaging = PagingOfTexts<Pair<i64, Pair<Uuid, i64>>>;

#[derive(Serialize)]
pub struct ScheduledCard {
    #[serde(flatten)]
    card: Card,
    schedule: Schedule,
}

impl ScheduledCard {
    pub fn new(card: Card, standing: Standing) -> Result<Self> {
        Ok(Self { card, schedule: standing.schedule()? })
    }
}

pub async fn due(member: &Caller, deck: Option<Uuid>, paging: QueuePaging) -> Result<Page<ScheduledCard>> {
    let Pair(due, Pair(id, position)) = paging.after;
    let queue = sqlx::query_file!(
        "src/review/queue.sql",
        member.workspace_id(),
        member.user_id(),
        deck,
        now_ms(),
        due,
        id,
        position,
        paging.rows_to_fetch(),
    );
    let queue = queue.map(|row| {
        (
            Pair(row.due, Pair(row.id, row.position)),
            (row.card, Standing { suspended: false, memory: row.memory }),
        )
    });
    with_schedules(paging.fetch(member.tenant(), queue, |(card, _)| card.bytes()).await?)
}

pub async fn suspended(member: &Caller, paging: PagingOfTexts<Uuid>) -> Result<Page<ScheduledCard>> {
    let cards = sqlx::query!(
        r#"select memory as "memory: Memory",
               (select cards from cards where workspace_id = $1 and id = card_id) as "card!: Card"
           from schedules where workspace_id = $1 and user_id = $2 and suspended and card_id > $3
           order by card_id limit $4"#,
        member.workspace_id(),
        member.user_id(),
        paging.after,
        paging.rows_to_fetch(),
    );
    let cards = cards.map(|row| (row.card.id, (row.card, Standing { suspended: true, memory: row.memory })));
    with_schedules(paging.fetch(member.tenant(), cards, |(card, _)| card.bytes()).await?)
}

fn with_schedules(page: Page<(Card, Standing)>) -> Result<Page<ScheduledCard>> {
    page.try_map(|(card, standing)| ScheduledCard::new(card, standing))
}

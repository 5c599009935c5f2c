//! A sync's record, by excerpt. It is stored by source, where a move is two changes.

use anyhow::Context;
use excerpta_foundation::Result;
use excerpta_foundation::body::run_heavy;
use foldhash::{HashMap, HashMapExt};
use sqlx::PgConnection;
use uuid::Uuid;

use crate::chunks::TextAddress;
use crate::roster::{Change, State};

const HEAVY_BYTES: usize = 64 << 10;

/// What a sync did to one excerpt.
#[derive(Clone, Copy)]
pub struct Step {
    pub excerpt: Uuid,
    /// `None` if the sync created it.
    pub before: Option<Spot>,
    pub after: Spot,
}

/// Where an excerpt was, and in what state.
#[derive(Clone, Copy)]
pub struct Spot {
    pub source_id: Uuid,
    pub place: i32,
    pub state: State,
}

impl Spot {
    pub fn text(self) -> (Uuid, TextAddress) {
        (self.source_id, self.state.text)
    }
}

/// In the order of the places that the sync left them in. An unknown sync has none.
pub async fn steps(connection: &mut PgConnection, workspace_id: Uuid, sync_id: Uuid) -> Result<Vec<Step>> {
    let sources = sqlx::query!(
        "select source_id, changes from sync_changes where workspace_id = $1 and sync_id = $2 order by source_id",
        workspace_id,
        sync_id,
    );
    let sources = sources.fetch_all(connection).await?;
    run_heavy(sources.iter().map(|source| source.changes.len()).sum::<usize>() > HEAVY_BYTES, || {
        let (mut steps, mut departures) = (Vec::new(), HashMap::new());
        for source in &sources {
            let changes: Vec<Change> =
                postcard::from_bytes(&source.changes).context("reading a sync's changes")?;
            for Change { place, excerpt, before, after } in changes {
                let spot = |state| Spot { source_id: source.source_id, place, state };
                match after {
                    Some(after) => steps.push(Step { excerpt, before: before.map(spot), after: spot(after) }),
                    None => departures.extend(before.map(|before| (excerpt, spot(before)))),
                }
            }
        }
        for step in &mut steps {
            step.before = step.before.or_else(|| departures.get(&step.excerpt).copied());
        }
        Ok(steps)
    })
}

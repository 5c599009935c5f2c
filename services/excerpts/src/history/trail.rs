//! A sync's record: for each source, the steps that ended there, end to end. They are stored uncompressed,
//! so a page of them is read by its offset.
//!
//! [`Stored`] and [`DetailsChange`] are encoded with postcard, so their fields and their order are a format.

use anyhow::Context;
use excerpta_foundation::Result;
use excerpta_foundation::heavy::run_heavy;
use excerpta_foundation::paging::Pair;
use foldhash::HashMap;
use serde::{Deserialize, Serialize};
use sqlx::PgConnection;
use uuid::Uuid;

use crate::chunks::TextAddress;
use crate::roster::{Change, Roster, State};
use crate::source::Details;

const HEAVY_BYTES: usize = 64 << 10;
/// No stored step is longer.
const MAX_STEP_BYTES: i32 = 100;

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

impl Step {
    pub fn spots(&self) -> impl Iterator<Item = Spot> + use<> {
        self.before.into_iter().chain([self.after])
    }

    pub fn texts(&self) -> impl Iterator<Item = (Uuid, TextAddress)> + use<> {
        self.spots().map(Spot::text)
    }
}

impl Spot {
    pub fn text(self) -> (Uuid, TextAddress) {
        (self.source_id, self.state.text)
    }
}

/// A step's source, its offset there, and its excerpt, which shows that the offset is right.
pub type Position = Pair<Uuid, Pair<i32, Uuid>>;

#[derive(Serialize, Deserialize)]
struct Stored {
    excerpt: Uuid,
    place: i32,
    after: State,
    before: Option<State>,
    /// The source and place that it came from, if it moved.
    origin: Option<(Uuid, i32)>,
}

#[derive(Serialize, Deserialize)]
pub struct DetailsChange {
    pub before: Details,
    pub after: Details,
}

/// For each roster, its steps. One that excerpts only moved away from has none.
pub fn encode(rosters: &[Roster]) -> anyhow::Result<Vec<Vec<u8>>> {
    let departures = rosters.iter().flat_map(|roster| {
        let departed = roster.changes().iter().filter(|change| change.after.is_none());
        departed.map(|change| (change.excerpt, (change.before, (roster.source.id, change.place))))
    });
    let departures: HashMap<_, _> = departures.collect();
    let encode_step = |bytes, &Change { place, excerpt, before, after }| {
        let Some(after) = after else { return Ok(bytes) };
        let (left, origin) = departures.get(&excerpt).copied().unzip();
        postcard::to_extend(&Stored { excerpt, place, after, before: left.unwrap_or(before), origin }, bytes)
    };
    let encoded = rosters.iter().map(|roster| roster.changes().iter().try_fold(Vec::new(), encode_step));
    Ok(encoded.collect::<Result<_, _>>()?)
}

/// Appends the step as if its sync had created the excerpt.
pub fn encode_as_insert(Step { excerpt, after, .. }: &Step, bytes: Vec<u8>) -> postcard::Result<Vec<u8>> {
    postcard::to_extend(
        &Stored { excerpt: *excerpt, place: after.place, after: after.state, before: None, origin: None },
        bytes,
    )
}

/// Takes the first step off `bytes`.
fn take_step(bytes: &mut &[u8], source_id: Uuid) -> postcard::Result<Step> {
    let (Stored { excerpt, place, after, before, origin }, rest) = postcard::take_from_bytes(bytes)?;
    *bytes = rest;
    let (old_source, old_place) = origin.unwrap_or((source_id, place));
    let before = before.map(|state| Spot { source_id: old_source, place: old_place, state });
    Ok(Step { excerpt, before, after: Spot { source_id, place, state: after } })
}

/// Each of a source's steps, with its bytes.
pub fn steps_in(mut bytes: &[u8], source_id: Uuid) -> impl Iterator<Item = anyhow::Result<(Step, &[u8])>> {
    std::iter::from_fn(move || {
        let start = bytes;
        let step = (!start.is_empty())
            .then(|| take_step(&mut bytes, source_id).context("reading a sync's record"))?;
        Some(step.map(|step| (step, &start[..start.len() - bytes.len()])))
    })
}

pub struct Trail {
    pub steps: Vec<Step>,
    /// By source, for those whose details the sync changed too.
    pub details: HashMap<Uuid, DetailsChange>,
}

pub async fn whole(connection: &mut PgConnection, workspace_id: Uuid, sync_id: Uuid) -> Result<Trail> {
    let sources = sqlx::query!(
        "select source_id, steps, details from sync_changes where workspace_id = $1 and sync_id = $2",
        workspace_id,
        sync_id,
    );
    let sources = sources.fetch_all(connection).await?;
    let decode = || {
        let mut trail = Trail { steps: Vec::new(), details: HashMap::default() };
        for source in &sources {
            for step in steps_in(&source.steps, source.source_id) {
                trail.steps.push(step?.0);
            }
            if let Some(details) = &source.details {
                trail.details.insert(source.source_id, postcard::from_bytes(details)?);
            }
        }
        anyhow::Ok(trail)
    };
    let is_heavy = sources.iter().map(|source| source.steps.len()).sum::<usize>() > HEAVY_BYTES;
    Ok(run_heavy(is_heavy, decode)?)
}

/// Up to `count` steps after a position, each with its own. `None` if this sync has no step there.
pub async fn part(
    connection: &mut PgConnection,
    workspace_id: Uuid,
    sync_id: Uuid,
    Pair(mut source_id, Pair(mut offset, last_excerpt)): Position,
    count: u16,
) -> Result<Option<Vec<(Step, Position)>>> {
    let repeated = usize::from(!last_excerpt.is_nil() || offset != 0);
    let (mut steps, wanted) = (Vec::new(), usize::from(count) + repeated);
    while steps.len() < wanted {
        let source = sqlx::query!(
            r#"select source_id, start as "start!", substring(steps from start + 1 for $5) as "bytes!"
               from sync_changes, lateral (select case when source_id = $3 then $4::integer else 0 end as start) s
               where workspace_id = $1 and sync_id = $2 and source_id >= $3 and start between 0 and length(steps) - 1
               order by source_id limit 1"#,
            workspace_id,
            sync_id,
            source_id,
            offset,
            (i32::from(count) + 1) * MAX_STEP_BYTES,
        );
        let Some(source) = source.fetch_optional(&mut *connection).await? else { break };
        (source_id, offset) = (source.source_id, source.start);
        let mut bytes = source.bytes.as_slice();
        while !bytes.is_empty() && steps.len() < wanted {
            let left = bytes.len();
            let Ok(step) = take_step(&mut bytes, source_id) else { return Ok(None) };
            steps.push((step, Pair(source_id, Pair(offset, step.excerpt))));
            offset += i32::try_from(left - bytes.len()).context("a step is too long")?;
        }
    }
    let is_in_place = repeated == 0 || steps.first().is_some_and(|(step, _)| step.excerpt == last_excerpt);
    Ok(is_in_place.then(|| steps.split_off(repeated)))
}

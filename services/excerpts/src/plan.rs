//! The diff: a pure function from what is stored, and a batch or an undo, to what must be written.

use excerpta_foundation::quota::BYTES_OF_A_ROW;
use foldhash::HashMap;
use serde::Serialize;
use utoipa::ToSchema;
use uuid::Uuid;

use crate::batch::{Batch, Item, Wish};
use crate::chunks::{Layout, NewChunk};
use crate::roster::{Entry, PLACES_PER_BLOCK, Roster, State};

/// For each excerpt: its place in the roster, its location, its step and its entry in the change log.
pub const BYTES_OF_A_CHANGE: usize = 200;

/// What is stored, as of one moment.
pub struct Survey {
    pub target: Roster,
    /// The plugin's other sources that were found to hold an id of the batch.
    pub others: Vec<Roster>,
}

pub struct Plan {
    pub counts: Counts,
    /// The sources to write, the targets first.
    pub rosters: Vec<Roster>,
    pub chunks: Vec<NewChunk>,
    /// Excerpts that the survey found nowhere.
    pub added: Vec<Arrival>,
    pub relocated: Vec<Arrival>,
}

/// An excerpt that is new to a source, and the block of its place there.
#[derive(sqlx::Type)]
#[sqlx(type_name = "location_write")]
pub struct Arrival {
    pub excerpt: Uuid,
    pub source_id: Uuid,
    pub block: i32,
}

/// What an undo makes of one excerpt. It takes `place` only if it is now in another source.
pub struct Reversal {
    pub source_id: Uuid,
    pub place: i32,
    pub entry: Entry,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, ToSchema, sqlx::Type)]
#[sqlx(type_name = "sync_counts")]
pub struct Counts {
    /// Items that are new to this source, moved ones included.
    pub inserted: i32,
    /// Items that were overwritten or restored.
    pub updated: i32,
    /// Items that were marked removed.
    pub deleted: i32,
    /// Items that came from another of the plugin's sources.
    pub moved: i32,
}

#[derive(Clone, Copy, PartialEq)]
enum Found {
    Nowhere,
    Here,
    Elsewhere,
}

impl Survey {
    pub fn among(mut others: Vec<Roster>, target_id: Uuid, key: &str) -> Self {
        let target = match others.iter().position(|roster| roster.source.id == target_id) {
            Some(index) => others.swap_remove(index),
            None => Roster::unwritten(target_id, key),
        };
        Self { target, others }
    }
}

impl Plan {
    pub fn new(Survey { target, others }: Survey, batch: &Batch) -> Self {
        Self::spanning(vec![target], others, batch)
    }

    /// There is a target for each of the batch's parts.
    pub fn spanning(mut targets: Vec<Roster>, mut others: Vec<Roster>, batch: &Batch) -> Self {
        let mut counts = Counts::default();
        let mut layouts: Vec<_> = targets.iter().map(|target| Layout::after(&target.source)).collect();
        let mut found = vec![Found::Nowhere; batch.items().len()];

        for ((target, layout), part) in targets.iter_mut().zip(&mut layouts).zip(batch.parts()) {
            target.revise(|stored| {
                let revised = match batch.wish_for(stored.excerpt) {
                    Wish::Remove => with_removed(stored, true),
                    Wish::Write(index) if part.items.contains(&index) => {
                        found[index] = Found::Here;
                        match &batch.items()[index] {
                            item if item.digest == stored.digest => with_removed(stored, false),
                            item => new_entry(item, layout),
                        }
                    }
                    wish => stays(wish, &mut found).then_some(stored)?,
                };
                counts.add_revision(stored, revised);
                Some(revised)
            });
        }

        for other in &mut others {
            other.revise(|stored| stays(batch.wish_for(stored.excerpt), &mut found).then_some(stored));
        }
        others.retain(|other| !other.changes().is_empty());
        for origin in &mut others {
            origin.source.fingerprint = None;
        }

        let (mut added, mut relocated, mut chunks) = (Vec::new(), Vec::new(), Vec::new());
        for ((target, mut layout), part) in targets.iter_mut().zip(layouts).zip(batch.parts()) {
            for index in part.items.clone().filter(|index| found[*index] != Found::Here) {
                let item = &batch.items()[index];
                let block =
                    target.append(with_removed(new_entry(item, &mut layout), batch.is_archived(item)));
                let arrival = Arrival { excerpt: item.excerpt, source_id: target.source.id, block };
                counts.inserted += 1;
                if found[index] == Found::Elsewhere {
                    counts.moved += 1;
                    relocated.push(arrival);
                } else {
                    added.push(arrival);
                }
            }
            target.source.details = batch.details_after(part, &target.source.details);
            target.source.chunk_count = layout.chunk_count;
            target.source.fingerprint = batch.fingerprint();
            chunks.extend(layout.chunks);
        }
        targets.extend(others);
        Self { counts, rosters: targets, chunks, added, relocated }
    }

    /// `rosters` must hold each excerpt where it is, and each place that one returns to.
    pub fn undoing(mut rosters: Vec<Roster>, reversals: &[Reversal]) -> anyhow::Result<Self> {
        let by_excerpt: HashMap<Uuid, &Reversal> =
            reversals.iter().map(|it| (it.entry.excerpt, it)).collect();
        let (mut counts, mut returning) = (Counts::default(), HashMap::<Uuid, Vec<_>>::default());
        for roster in &mut rosters {
            let here = roster.source.id;
            roster.revise(|stored| match by_excerpt.get(&stored.excerpt) {
                None => Some(stored),
                Some(reversal) if reversal.source_id == here => {
                    counts.add_revision(stored, reversal.entry);
                    Some(reversal.entry)
                }
                Some(Reversal { source_id, place, entry }) => {
                    returning.entry(*source_id).or_default().push((*place, *entry));
                    None
                }
            });
        }
        let mut relocated = Vec::new();
        for roster in &mut rosters {
            let source_id = roster.source.id;
            let arrivals = returning.remove(&source_id).unwrap_or_default();
            let arrival = |&(place, entry): &(i32, Entry)| Arrival {
                excerpt: entry.excerpt,
                source_id,
                block: place / PLACES_PER_BLOCK,
            };
            relocated.extend(arrivals.iter().map(arrival));
            roster.refill(arrivals)?;
            // The plugin's next replace must be compared with what is really stored.
            roster.source.fingerprint = None;
        }
        counts.moved = relocated.len().try_into()?;
        counts.inserted = counts.moved;
        Ok(Self { counts, rosters, chunks: Vec::new(), added: Vec::new(), relocated })
    }

    /// About what storing it takes. What compression saves, the search index takes.
    pub fn bytes(&self) -> usize {
        let changed: usize = self.rosters.iter().map(|roster| roster.changes().len()).sum();
        let text: usize = self.chunks.iter().map(|chunk| chunk.length).sum();
        text + changed * BYTES_OF_A_CHANGE + self.rosters.len() * BYTES_OF_A_ROW
    }

    /// Removing is always allowed, or a full workspace could not follow its sources.
    pub fn needs_room(&self) -> bool {
        self.counts.deleted == 0 || self.counts.inserted + self.counts.updated > 0
    }

    pub fn changes_excerpts(&self) -> bool {
        self.counts != Counts::default()
    }
}

impl Counts {
    fn add_revision(&mut self, stored: Entry, revised: Entry) {
        if revised != stored {
            *if revised.state.removed { &mut self.deleted } else { &mut self.updated } += 1;
        }
    }
}

/// Whether an excerpt stays in a source that the batch does not write it to.
fn stays(wish: Wish, found: &mut [Found]) -> bool {
    match wish {
        Wish::Keep | Wish::Remove => {}
        Wish::Archive(index) => found[index] = Found::Here,
        Wish::Write(index) => found[index] = Found::Elsewhere,
    }
    !matches!(wish, Wish::Write(_))
}

fn with_removed(entry: Entry, removed: bool) -> Entry {
    Entry { state: State { removed, ..entry.state }, ..entry }
}

fn new_entry(item: &Item, layout: &mut Layout) -> Entry {
    let state = State { text: layout.add(item.text.clone()), removed: false };
    Entry { excerpt: item.excerpt, digest: item.digest, state }
}

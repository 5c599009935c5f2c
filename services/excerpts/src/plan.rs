//! The diff: a pure function from what is stored and a batch to what must be written.

use serde::Serialize;
use utoipa::ToSchema;
use uuid::Uuid;

use crate::batch::{Batch, Item, Wish};
use crate::chunks::{Layout, NewChunk};
use crate::roster::{Entry, Roster, State};

/// What is stored, as of one moment.
pub struct Survey {
    pub target: Roster,
    /// The plugin's other sources that were found to hold an id of the batch.
    pub others: Vec<Roster>,
}

pub struct Plan {
    pub counts: Counts,
    pub target: Roster,
    pub details_changed: bool,
    /// The sources that excerpts move away from.
    pub origins: Vec<Roster>,
    pub chunks: Vec<NewChunk>,
    /// Excerpts that the survey found nowhere.
    pub added: Vec<Arrival>,
    pub relocated: Vec<Arrival>,
}

/// An excerpt that is new to the target, and the block of its place there.
pub struct Arrival {
    pub excerpt: Uuid,
    pub block: i32,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, ToSchema, sqlx::Type)]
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

impl Plan {
    pub fn new(Survey { mut target, mut others }: Survey, batch: &Batch) -> Self {
        let mut counts = Counts::default();
        let mut layout = Layout::after(target.source.chunk_count);
        let mut found = vec![Found::Nowhere; batch.items().len()];

        target.revise(|stored| {
            let revised = match batch.wish_for(stored.excerpt) {
                Wish::Keep => stored,
                Wish::Remove => with_removed(stored, true),
                Wish::Write(index) => {
                    found[index] = Found::Here;
                    match &batch.items()[index] {
                        item if item.digest == stored.digest => with_removed(stored, false),
                        item => new_entry(item, &mut layout),
                    }
                }
            };
            if revised != stored {
                *if revised.state.removed { &mut counts.deleted } else { &mut counts.updated } += 1;
            }
            Some(revised)
        });

        for other in &mut others {
            other.revise(|stored| match batch.wish_for(stored.excerpt) {
                Wish::Keep | Wish::Remove => Some(stored),
                Wish::Write(index) => {
                    found[index] = Found::Elsewhere;
                    None
                }
            });
        }
        others.retain(|other| !other.changes().is_empty());
        for origin in &mut others {
            origin.source.fingerprint = None;
        }

        let (mut added, mut relocated) = (Vec::new(), Vec::new());
        for (item, found) in batch.items().iter().zip(found).filter(|(_, found)| *found != Found::Here) {
            let arrival =
                Arrival { excerpt: item.excerpt, block: target.append(new_entry(item, &mut layout)) };
            counts.inserted += 1;
            if found == Found::Elsewhere {
                counts.moved += 1;
                relocated.push(arrival);
            } else {
                added.push(arrival);
            }
        }

        let details = batch.details_after(&target.source.details);
        let exists = target.source.place_count > 0;
        let details_changed = exists && details != target.source.details;
        target.source.details = details;
        target.source.chunk_count = layout.chunk_count;
        target.source.fingerprint = batch.fingerprint();
        Self { counts, target, details_changed, origins: others, chunks: layout.chunks, added, relocated }
    }

    pub fn changes_excerpts(&self) -> bool {
        self.counts != Counts::default()
    }
}

fn with_removed(entry: Entry, removed: bool) -> Entry {
    Entry { state: State { removed, ..entry.state }, ..entry }
}

fn new_entry(item: &Item, layout: &mut Layout) -> Entry {
    let state = State { text: layout.add(item.text.clone()), removed: false };
    Entry { excerpt: item.excerpt, digest: item.digest, state }
}

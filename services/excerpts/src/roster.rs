//! A source's roster: a place for each excerpt, in the order first written. It holds all that a
//! diff needs and none of the text, at about 45 bytes a place.
//!
//! A [`Block`] is stored with postcard, so its fields and their order are a format.

use anyhow::Context;
use excerpta_foundation::changes::Locator;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use crate::chunks::TextAddress;
use crate::source::{Details, Source};

pub const PLACES_PER_BLOCK: i32 = 64;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    /// The excerpt's ref.
    pub excerpt: Uuid,
    /// Equal for equal content, however it was spelt.
    pub digest: Uuid,
    pub state: State,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct State {
    pub text: TextAddress,
    pub removed: bool,
}

/// A run of places that is read and written as one value. A place is vacant once its excerpt has
/// moved to another source.
#[derive(Serialize, Deserialize)]
pub struct Block {
    pub number: i32,
    places: Vec<Option<Entry>>,
}

/// What a sync did to one place. Old text stays where it is, so this is all that undo needs.
pub struct Change {
    pub place: i32,
    pub excerpt: Uuid,
    /// `None` if the excerpt arrived with this sync.
    pub before: Option<State>,
    /// `None` if it moved away.
    pub after: Option<State>,
}

impl Block {
    pub fn decode(bytes: &[u8]) -> anyhow::Result<Self> {
        postcard::from_bytes(bytes).context("reading a roster block")
    }

    /// The entries, each with its place.
    pub fn into_entries(self) -> impl Iterator<Item = (i32, Entry)> {
        (self.first_place()..).zip(self.places).filter_map(|(place, entry)| Some((place, entry?)))
    }

    pub fn into_states(self, source_id: Uuid) -> impl Iterator<Item = (Locator, State)> {
        self.into_entries()
            .map(move |(place, it)| (Locator { group: source_id, place, id: it.excerpt }, it.state))
    }

    fn first_place(&self) -> i32 {
        self.number * PLACES_PER_BLOCK
    }
}

/// A source, with the blocks of its roster that a sync needs, and the changes made to them so far.
pub struct Roster {
    pub source: Source,
    /// As they were read.
    pub stored_details: Details,
    /// In order. To append, they must include the source's last.
    blocks: Vec<Block>,
    changes: Vec<Change>,
}

impl Roster {
    pub fn new(source: Source, blocks: Vec<Block>) -> Self {
        Self { stored_details: source.details.clone(), source, blocks, changes: Vec::new() }
    }

    pub fn unwritten(id: Uuid, key: &str) -> Self {
        Self::new(Source { id, key: key.into(), ..Source::default() }, Vec::new())
    }

    /// Whether a source that is already stored gets another title, author or URL.
    pub fn is_renamed(&self) -> bool {
        self.source.revision.is_some() && self.stored_details != self.source.details
    }

    pub fn places_at_hand(&self) -> usize {
        self.blocks.iter().map(|block| block.places.len()).sum()
    }

    pub fn entries(&self) -> impl Iterator<Item = Entry> {
        self.blocks.iter().flat_map(|block| block.places.iter().flatten().copied())
    }

    pub fn locators(&self) -> impl Iterator<Item = Locator> {
        let places = self.blocks.iter().flat_map(|block| (block.first_place()..).zip(&block.places));
        places.filter_map(|(place, entry)| {
            Some(Locator { group: self.source.id, place, id: entry.as_ref()?.excerpt })
        })
    }

    /// Puts in each entry's place what `decide` gives for it.
    pub fn revise(&mut self, mut decide: impl FnMut(Entry) -> Option<Entry>) {
        for block in &mut self.blocks {
            for (place, held) in (block.first_place()..).zip(&mut block.places) {
                let Some(before) = *held else { continue };
                *held = decide(before);
                if *held != Some(before) {
                    let after = held.map(|entry| entry.state);
                    self.changes.push(Change {
                        place,
                        excerpt: before.excerpt,
                        before: Some(before.state),
                        after,
                    });
                    self.source.vacancy_count += i32::from(after.is_none());
                }
            }
        }
    }

    /// Gives the number of the block that the entry went into.
    pub fn append(&mut self, entry: Entry) -> i32 {
        let place = self.source.place_count;
        let number = place / PLACES_PER_BLOCK;
        match self.blocks.last_mut() {
            Some(last) if last.number == number => last.places.push(Some(entry)),
            _ => self.blocks.push(Block { number, places: vec![Some(entry)] }),
        }
        self.source.place_count += 1;
        self.changes.push(Change { place, excerpt: entry.excerpt, before: None, after: Some(entry.state) });
        number
    }

    /// Brings excerpts back to the places that they once left, whose blocks must be at hand.
    pub fn refill(&mut self, returning: impl IntoIterator<Item = (i32, Entry)>) -> anyhow::Result<()> {
        for (place, entry) in returning {
            let block =
                self.blocks.binary_search_by_key(&(place / PLACES_PER_BLOCK), |block| block.number).ok();
            let held = block.and_then(|block| {
                self.blocks[block].places.get_mut((place % PLACES_PER_BLOCK).unsigned_abs() as usize)
            });
            *held.filter(|held| held.is_none()).context("an excerpt's old place is not vacant")? =
                Some(entry);
            self.source.vacancy_count -= 1;
            self.changes.push(Change {
                place,
                excerpt: entry.excerpt,
                before: None,
                after: Some(entry.state),
            });
        }
        self.changes.sort_by_key(|change| change.place);
        Ok(())
    }

    /// In the order of their places.
    pub fn changes(&self) -> &[Change] {
        &self.changes
    }

    pub fn changed_locators(&self) -> impl Iterator<Item = Locator> {
        self.changes.iter().map(|change| Locator {
            group: self.source.id,
            place: change.place,
            id: change.excerpt,
        })
    }

    pub fn changed_blocks(&self) -> impl Iterator<Item = &Block> {
        self.blocks.iter().filter(|block| {
            let block_of = |change: &Change| change.place / PLACES_PER_BLOCK;
            self.changes.binary_search_by_key(&block.number, block_of).is_ok()
        })
    }

    /// How many excerpts are live once the changes are stored.
    pub fn live_count_after(&self) -> i32 {
        let gained: i32 = self.changes.iter().map(Change::gain).sum();
        self.source.live_count + gained
    }

    /// How many live excerpts the changes remove or move away.
    pub fn lost_count(&self) -> i32 {
        self.changes.iter().map(|change| i32::from(change.gain() < 0)).sum()
    }
}

impl Change {
    /// What it adds to its source's count of live excerpts.
    fn gain(&self) -> i32 {
        let live = |state: Option<State>| i32::from(state.is_some_and(|state| !state.removed));
        live(self.after) - live(self.before)
    }
}

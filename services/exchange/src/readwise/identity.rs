//! Which stored highlight an entry means: the one with its link, or else the one with its words.
//!
//! An entry's own id is a hash of its link, or without one of its book and its words. While all of a book's
//! highlights have their own ids, of one kind, no other highlight can be meant. The source's fingerprint says so,
//! and only a book without it is read. `links` keeps the exceptions that reach beyond a book. The ids are a format.

use excerpta_excerpts::import::Shelf;
use foldhash::{HashMap, HashSet};
use uuid::Uuid;
use xxhash_rust::xxh3::xxh3_128;

use super::entry::{Entries, Entry, link_of};
use crate::highlight::Highlight;
use crate::import::naming::external_id;

const ALL_BY_LINK: Uuid = Uuid::from_u128(1);
const ALL_BY_WORDS: Uuid = Uuid::from_u128(2);

pub fn hash_of_link(link: &str) -> u128 {
    xxh3_128(link.as_bytes())
}

/// For a link that no longer names the highlight which was made with it.
pub fn unused_id() -> String {
    format!("link:{}", Uuid::new_v4().simple())
}

#[derive(Clone, Copy)]
pub struct Identity {
    words: u128,
    pub link: Option<u128>,
}

impl Identity {
    pub fn new(text: &str, link: Option<&str>) -> Self {
        Self { words: xxh3_128(text.trim().as_bytes()), link: link.map(hash_of_link) }
    }

    pub fn own_id(self, shelf: &Shelf) -> String {
        self.link.map_or_else(|| external_id(shelf, self.words), |link| format!("link:{link:032x}"))
    }

    /// Of a book whose highlights are all named as this one is.
    pub fn fingerprint(self) -> Uuid {
        if self.link.is_some() { ALL_BY_LINK } else { ALL_BY_WORDS }
    }
}

/// The highlights of one book that its entries may mean.
pub struct Candidates {
    wanted: HashSet<u128>,
    wanted_ids: HashSet<String>,
    known: HashMap<String, Known>,
    by_link: HashMap<u128, String>,
    by_words: HashMap<u128, Vec<String>>,
    /// While what was seen so far bears it out.
    pub fingerprint: Option<Uuid>,
}

struct Known {
    text: String,
    link: Option<String>,
    is_removed: bool,
}

impl Candidates {
    pub fn for_entries(shelf: &Shelf, entries: &Entries, fingerprint: Option<Uuid>) -> Self {
        let identities = || entries.iter().map(|entry| entry.identity);
        let (known, by_link, by_words) = Default::default();
        Self {
            wanted: identities().flat_map(|it| it.link.into_iter().chain([it.words])).collect(),
            wanted_ids: identities().map(|it| it.own_id(shelf)).collect(),
            known,
            by_link,
            by_words,
            fingerprint,
        }
    }

    pub fn consider(&mut self, shelf: &Shelf, stored: Highlight, is_removed: bool) {
        let link = link_of(&stored);
        let identity = Identity::new(&stored.quote, link.as_deref());
        self.fingerprint
            .take_if(|it| *it != identity.fingerprint() || stored.external_id != identity.own_id(shelf));
        let is_wanted =
            identity.link.into_iter().chain([identity.words]).any(|hash| self.wanted.contains(&hash));
        if is_wanted || self.wanted_ids.contains(&stored.external_id) {
            self.remember(stored.external_id, identity, Known { text: stored.quote, link, is_removed });
        }
    }

    /// Gives the id that the entry is to be stored under. `linked` is the one that `links` has for it.
    pub fn settle(&mut self, shelf: &Shelf, entry: &mut Entry, linked: Option<&String>) -> String {
        let identity = entry.identity;
        let own = linked.cloned().unwrap_or_else(|| identity.own_id(shelf));
        let by_link = identity.link.and_then(|link| self.by_link.get(&link));
        // The same words under two links are at two places.
        let twins = self.by_words.get(&identity.words).into_iter().flatten();
        let twins = twins.filter(|id| identity.link.is_none() || self.known[*id].link.is_none());
        let by_words = twins.min_by_key(|id| self.known[*id].is_removed);
        let is_own_live = self.known.get(&own).is_some_and(|known| !known.is_removed);
        let id = by_link.or(is_own_live.then_some(&own)).or(by_words).unwrap_or(&own).clone();
        if let Some(known) = self.known.get(&id).filter(|_| identity.link.is_none()) {
            // A client that sends its book again does not take back an edit.
            entry.fields.text = Some(known.text.clone());
        } else {
            let known =
                Known { text: entry.text().into(), link: entry.fields.link.clone(), is_removed: false };
            self.remember(id.clone(), identity, known);
        }
        id
    }

    fn remember(&mut self, id: String, identity: Identity, known: Known) {
        self.by_link.extend(identity.link.map(|link| (link, id.clone())));
        let twins = self.by_words.entry(identity.words).or_default();
        // Of those with a link, only the first live one can be meant.
        if identity.link.is_none()
            || twins.last().is_none_or(|last| self.known[last].is_removed && !known.is_removed)
        {
            twins.push(id.clone());
        }
        self.known.insert(id, known);
    }
}

//! Which stored highlight an entry means: the one with its link, or else the one with its words.
//!
//! An entry's own id is a hash of its link, or without one of its book and its words. While all of a book's
//! highlights have their own ids, of one kind, no other highlight can be meant. The source's fingerprint says so,
//! and only a book without it is read. The ids are a format.

use excerpta_excerpts::import::Shelf;
use foldhash::{HashMap, HashSet};
use uuid::Uuid;
use xxhash_rust::xxh3::xxh3_128;

use super::entry::{Entries, Entry, link_of};
use crate::highlight::Highlight;
use crate::import::naming::external_id;

const ALL_BY_LINK: Uuid = Uuid::from_u128(1);
const ALL_BY_WORDS: Uuid = Uuid::from_u128(2);

#[derive(Clone, Copy)]
pub struct Identity {
    words: u128,
    link: Option<u128>,
}

impl Identity {
    pub fn new(text: &str, link: Option<&str>) -> Self {
        Self { words: xxh3_128(text.trim().as_bytes()), link: link.map(|link| xxh3_128(link.as_bytes())) }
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

    pub fn consider(&mut self, shelf: &Shelf, stored: Highlight) {
        let link = link_of(&stored);
        let identity = Identity::new(&stored.quote, link.as_deref());
        self.fingerprint
            .take_if(|it| *it != identity.fingerprint() || stored.external_id != identity.own_id(shelf));
        let is_wanted =
            identity.link.into_iter().chain([identity.words]).any(|hash| self.wanted.contains(&hash));
        if is_wanted || self.wanted_ids.contains(&stored.external_id) {
            self.remember(stored.external_id, identity, Known { text: stored.quote, link });
        }
    }

    /// Gives the id that the entry is to be stored under.
    pub fn settle(&mut self, shelf: &Shelf, entry: &mut Entry) -> String {
        let identity = entry.identity;
        let own = identity.own_id(shelf);
        let by_link = identity.link.and_then(|link| self.by_link.get(&link));
        // The same words under two links are at two places.
        let mut twins = self.by_words.get(&identity.words).into_iter().flatten();
        let by_words = twins.find(|id| identity.link.is_none() || self.known[*id].link.is_none());
        let id =
            by_link.or(self.known.contains_key(&own).then_some(&own)).or(by_words).unwrap_or(&own).clone();
        if let Some(known) = self.known.get(&id).filter(|_| identity.link.is_none()) {
            // A client that sends its book again does not take back an edit.
            (entry.fields.text, entry.fields.link) = (Some(known.text.clone()), known.link.clone());
        } else {
            self.remember(
                id.clone(),
                identity,
                Known { text: entry.text().into(), link: entry.fields.link.clone() },
            );
        }
        id
    }

    fn remember(&mut self, id: String, identity: Identity, known: Known) {
        self.by_link.extend(identity.link.map(|link| (link, id.clone())));
        let twins = self.by_words.entry(identity.words).or_default();
        // Past the first, only those without a link can be meant.
        if twins.is_empty() || identity.link.is_none() {
            twins.push(id.clone());
        }
        self.known.insert(id, known);
    }
}

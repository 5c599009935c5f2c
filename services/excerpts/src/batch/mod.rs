//! What one call asks for. A [`Batch`] exists only when all of it is valid.

mod anchor;
mod item;
mod parse;

use std::ops::Range;
use std::sync::Arc;

use excerpta_foundation::Result;
use foldhash::HashMap;
use uuid::Uuid;
use xxhash_rust::xxh3::xxh3_128;

use crate::provider::Ids;
use crate::source::Details;

#[derive(Clone, Copy)]
enum Verb {
    /// The request's hash goes with it, to be stored.
    Replace {
        fingerprint: Uuid,
    },
    Patch,
}

pub struct Batch {
    verb: Verb,
    details: NamedDetails,
    items: Vec<Item>,
    /// Every item as the JSON that is stored and read back, end to end.
    text: Arc<Vec<u8>>,
    /// By ref, for each excerpt that the call names.
    wishes: HashMap<Uuid, Wish>,
}

pub struct Item {
    /// Its ref.
    pub excerpt: Uuid,
    pub digest: Uuid,
    /// Its part of the batch's text.
    pub text: Range<usize>,
}

/// What a batch wants for one excerpt.
#[derive(Clone, Copy)]
pub enum Wish {
    Keep,
    Remove,
    /// Make it the item at this index.
    Write(usize),
}

/// The outer `None` is a field that the call does not name, and the inner one a `null`.
#[derive(Default)]
struct NamedDetails {
    title: Option<Option<String>>,
    author: Option<Option<String>>,
    url: Option<Option<String>>,
}

impl Batch {
    pub fn replacing(body: &str, fingerprint: Uuid, ids: Ids) -> Result<Self> {
        parse::parse(body, Verb::Replace { fingerprint }, ids)
    }

    pub fn patching(body: &str, ids: Ids) -> Result<Self> {
        parse::parse(body, Verb::Patch, ids)
    }

    pub fn items(&self) -> &[Item] {
        &self.items
    }

    pub fn text(&self) -> &Arc<Vec<u8>> {
        &self.text
    }

    pub fn named_excerpts(&self) -> Vec<Uuid> {
        self.wishes.keys().copied().collect()
    }

    pub fn is_replace(&self) -> bool {
        self.fingerprint().is_some()
    }

    pub fn fingerprint(&self) -> Option<Uuid> {
        match self.verb {
            Verb::Replace { fingerprint } => Some(fingerprint),
            Verb::Patch => None,
        }
    }

    pub fn wish_for(&self, excerpt: Uuid) -> Wish {
        let unnamed = if self.is_replace() { Wish::Remove } else { Wish::Keep };
        self.wishes.get(&excerpt).copied().unwrap_or(unnamed)
    }

    pub fn details_after(&self, stored: &Details) -> Details {
        let unnamed = match self.verb {
            Verb::Replace { .. } if self.items.is_empty() => return stored.clone(),
            Verb::Replace { .. } => Details::default(),
            Verb::Patch => stored.clone(),
        };
        let NamedDetails { title, author, url } = &self.details;
        Details {
            title: title.clone().map_or(unnamed.title, Option::unwrap_or_default),
            author: author.clone().unwrap_or(unnamed.author),
            url: url.clone().unwrap_or(unnamed.url),
        }
    }
}

/// The hash that decides "unchanged". Stored digests depend on it.
pub fn digest(bytes: &[u8]) -> Uuid {
    Uuid::from_u128(xxh3_128(bytes))
}

//! What one call asks for. A [`Batch`] exists only when all of it is valid.

mod anchor;
mod item;
mod outline;

use std::borrow::Cow;
use std::ops::Range;
use std::sync::mpsc;

use excerpta_foundation::Result;
use excerpta_foundation::heavy;
use excerpta_foundation::validation::{Checked, Violations};
use foldhash::{HashMap, HashMapExt};
use uuid::Uuid;
use xxhash_rust::xxh3::xxh3_128;

pub use self::item::{Item, digest_of_stored};
use self::outline::{Group, Outline};
use crate::provider::Ids;
use crate::rules::{Author, Title};
use crate::source::Details;

#[derive(Clone, Copy, PartialEq)]
enum Verb {
    Replace,
    Patch,
    /// The two parts of a paged replace.
    Begin,
    Stage,
}

impl Verb {
    /// The field that holds the call's items.
    fn list(self) -> &'static str {
        match self {
            Self::Replace | Self::Begin | Self::Stage => "items",
            Self::Patch => "upsert",
        }
    }
}

pub struct Batch {
    verb: Verb,
    /// The hash of a replace's body, to be stored with the source.
    fingerprint: Option<Uuid>,
    /// One for each source. Only an import has several.
    parts: Vec<Part>,
    items: Vec<Item>,
    /// By ref, for each excerpt that the call names.
    wishes: HashMap<Uuid, Wish>,
}

pub struct Part {
    details: NamedDetails,
    /// The indexes of its items.
    pub items: Range<usize>,
}

/// What a batch wants for one excerpt.
#[derive(Clone, Copy)]
pub enum Wish {
    Keep,
    Remove,
    /// Make it the item at this index.
    Write(usize),
    /// Store the item at this index as removed, unless the excerpt exists.
    Archive(usize),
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
        Ok(Self { fingerprint: Some(fingerprint), ..Self::read(body, Verb::Replace, ids)? })
    }

    pub fn patching(body: &str, ids: Ids) -> Result<Self> {
        Self::read(body, Verb::Patch, ids)
    }

    /// The details that a paged replace begins with.
    pub fn details(body: &str, ids: Ids) -> Result<Details> {
        let batch = Self::read(body, Verb::Begin, ids)?;
        Ok(batch.details_after(&batch.parts[0], &Details::default()))
    }

    pub fn page(body: &str, ids: Ids) -> Result<Self> {
        Self::read(body, Verb::Stage, ids)
    }

    /// A replace with the items of all pages. If an id occurs twice, it gives that as JSON.
    pub fn staged(Details { title, author, url }: Details, items: Vec<Item>) -> Result<Self, String> {
        let mut wishes = HashMap::with_capacity(items.len());
        for (index, item) in items.iter().enumerate() {
            if wishes.insert(item.excerpt, Wish::Write(index)).is_some() {
                let stored: serde_json::Value = serde_json::from_slice(&item.text).unwrap_or_default();
                return Err(stored["externalId"].to_string());
            }
        }
        let details = NamedDetails { title: Some(Some(title)), author: Some(author), url: Some(url) };
        let parts = vec![Part { details, items: 0..items.len() }];
        Ok(Self { verb: Verb::Replace, fingerprint: None, parts, items, wishes })
    }

    /// A patch of several sources. Each item comes with whether it is removed, and no two may share a ref.
    /// Of the details, it changes those that are given.
    pub fn importing(sources: impl IntoIterator<Item = (Option<Details>, Vec<(Item, bool)>)>) -> Self {
        let (mut parts, mut items, mut wishes) = (Vec::new(), Vec::new(), HashMap::new());
        for (details, own) in sources {
            let details = details.map_or_else(NamedDetails::default, |Details { title, author, url }| {
                NamedDetails { title: Some(Some(title)), author: author.map(Some), url: url.map(Some) }
            });
            parts.push(Part { details, items: items.len()..items.len() + own.len() });
            wishes.reserve(own.len());
            for (item, is_removed) in own {
                wishes
                    .insert(item.excerpt, if is_removed { Wish::Archive } else { Wish::Write }(items.len()));
                items.push(item);
            }
        }
        Self { verb: Verb::Patch, fingerprint: None, parts, items, wishes }
    }

    fn read(body: &str, verb: Verb, ids: Ids) -> Result<Self> {
        let mut violations = Violations::default();
        let (outline, items) = outline_and_items(body, verb, ids, &mut violations)?;
        let details = NamedDetails::read(&outline, &mut violations);

        let mut wishes = HashMap::with_capacity(items.len() + outline.removals.len());
        for (index, item) in items.iter().enumerate() {
            if item.as_ref().is_some_and(|item| wishes.insert(item.excerpt, Wish::Write(index)).is_some()) {
                violations.add(
                    format_args!("/{}/{index}/externalId", verb.list()),
                    "must differ from that of every earlier item",
                );
            }
        }
        for (index, raw) in outline.removals.iter().enumerate() {
            let pointer = format_args!("/remove/{index}");
            if let Some(id) = violations.check(pointer, item::external_id(raw))
                && let Wish::Write(_) = wishes.entry(ids.excerpt(&id)).or_insert(Wish::Remove)
            {
                violations.add(pointer, "must not also be in `upsert`");
            }
        }
        violations.into_result()?;
        let parts = vec![Part { details, items: 0..items.len() }];
        Ok(Self { verb, fingerprint: None, parts, items: items.into_iter().flatten().collect(), wishes })
    }

    pub fn parts(&self) -> &[Part] {
        &self.parts
    }

    pub fn items(&self) -> &[Item] {
        &self.items
    }

    pub fn named_count(&self) -> usize {
        self.wishes.len()
    }

    pub fn named_excerpts(&self) -> Vec<Uuid> {
        self.wishes.keys().copied().collect()
    }

    pub fn is_replace(&self) -> bool {
        self.verb == Verb::Replace
    }

    pub fn fingerprint(&self) -> Option<Uuid> {
        self.fingerprint
    }

    pub fn wish_for(&self, excerpt: Uuid) -> Wish {
        let unnamed = if self.is_replace() { Wish::Remove } else { Wish::Keep };
        self.wishes.get(&excerpt).copied().unwrap_or(unnamed)
    }

    pub fn is_archived(&self, item: &Item) -> bool {
        !self.is_replace() && matches!(self.wish_for(item.excerpt), Wish::Archive(_))
    }

    pub fn details_after(&self, part: &Part, stored: &Details) -> Details {
        let unnamed = match self.verb {
            Verb::Replace if self.items.is_empty() => return stored.clone(),
            Verb::Replace | Verb::Begin | Verb::Stage => Details::default(),
            Verb::Patch => stored.clone(),
        };
        let NamedDetails { title, author, url } = &part.details;
        Details {
            title: title.clone().map_or(unnamed.title, Option::unwrap_or_default),
            author: author.clone().unwrap_or(unnamed.author),
            url: url.clone().unwrap_or(unnamed.url),
        }
    }
}

/// Other cores read the items of a long list while this one is still finding the rest.
fn outline_and_items<'a>(
    body: &'a str,
    verb: Verb,
    ids: Ids,
    violations: &mut Violations,
) -> Result<(Outline<'a>, Vec<Option<Item>>)> {
    let (sender, receiver) = mpsc::channel();
    let read = |group: &Group<'_>| sender.send(item::read_group(group, verb.list(), ids)).unwrap_or_default();
    let outline = heavy::fan_out(|jobs| {
        let outline = Outline::of(body, verb, violations, &|group| jobs.add(move || read(&group)));
        outline.inspect(|outline| read(&outline.last_group))
    })?;

    let mut groups: Vec<_> = receiver.try_iter().collect();
    groups.sort_unstable_by_key(|group| group.first_index);
    let mut items = Vec::with_capacity(groups.iter().map(|group| group.items.len()).sum());
    for group in groups {
        items.extend(group.items);
        violations.append(group.violations);
    }
    Ok((outline, items))
}

impl NamedDetails {
    fn read(outline: &Outline<'_>, violations: &mut Violations) -> Self {
        let mut check = |pointer, named: Option<Checked<Option<Cow<'_, str>>>>| {
            Some(violations.check(pointer, named?)?.map(String::from))
        };
        Self {
            title: check("/title", outline.title.map(|raw| item::prose(raw, &Title::RULE))),
            author: check("/author", outline.author.map(|raw| item::prose(raw, &Author::RULE))),
            url: check("/url", outline.url.map(item::url)),
        }
    }
}

/// The hash that decides "unchanged". Stored digests depend on it.
pub fn digest(bytes: &[u8]) -> Uuid {
    Uuid::from_u128(xxh3_128(bytes))
}

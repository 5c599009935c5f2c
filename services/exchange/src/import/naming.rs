//! Keys and ids for files that have none. A later import must come to the same ones, so they are a format.

use excerpta_excerpts::Details;
use excerpta_excerpts::import::Shelf;
use excerpta_excerpts::rules::{Author, SourceKey, Title};
use excerpta_foundation::text::without_nul;
use foldhash::HashSet;
use xxhash_rust::xxh3::{Xxh3, xxh3_64, xxh3_128};

use crate::highlight::Highlight;

pub const UNTITLED: &str = "Quotes";

/// Named as a Kindle names it, or else by its URL.
pub fn shelf(title: &str, author: &str, url: Option<String>) -> Shelf {
    let [title, author] = [title, author].map(str::trim);
    let name = if title.is_empty() { url.as_deref().unwrap_or(UNTITLED) } else { title };
    let key = if author.is_empty() { name.into() } else { format!("{name} ({author})") };
    shelf_at(&key, title, author, url)
}

pub fn shelf_at(key: &str, title: &str, author: &str, url: Option<String>) -> Shelf {
    let author = Some(without_nul(Author::RULE.cut(author))).filter(|author| !author.is_empty());
    let details = Details { title: without_nul(Title::RULE.cut(title)), author, url };
    Shelf { key: fitted(key), details, fingerprint: None }
}

/// A key or an id as it is, or if it breaks the rule, its start and its hash.
pub fn fitted(name: &str) -> String {
    match SourceKey::RULE.check(name) {
        Ok(()) => name.into(),
        Err(_) => {
            format!(
                "{}…{:032x}",
                without_nul(&name[..name.floor_char_boundary(400)]),
                xxh3_128(name.as_bytes())
            )
        }
    }
}

/// The ids of one source share a stem, which keeps their refs together.
pub fn external_id(shelf: &Shelf, identity: u128) -> String {
    format!("{:016x}:{identity:032x}", xxh3_64(shelf.key.as_bytes()))
}

pub fn hash_of(parts: &[&[u8]]) -> u128 {
    let mut hash = Xxh3::new();
    for part in parts {
        hash.update(&(part.len() as u64).to_le_bytes());
        hash.update(part);
    }
    hash.digest128()
}

/// Tells apart the entries of a file that have the same words at the same place.
#[derive(Default)]
pub struct Namesakes(HashSet<u128>);

impl Namesakes {
    /// The first keeps the plain id, so that its note can change. One that repeats another gives `None`.
    pub fn id_of(&mut self, shelf: &Shelf, place: &[u8], highlight: &Highlight) -> Option<String> {
        let plain = hash_of(&[shelf.key.as_bytes(), place, highlight.quote.as_bytes()]);
        let [note, location, url, color] =
            [&highlight.note, &highlight.location, &highlight.url, &highlight.color]
                .map(|field| field.as_deref().unwrap_or_default().as_bytes());
        let time = highlight.time.unwrap_or_default().to_le_bytes();
        let whole = hash_of(&[&plain.to_le_bytes(), note, location, url, color, &time]);
        self.0.insert(whole).then(|| external_id(shelf, if self.0.insert(plain) { plain } else { whole }))
    }
}

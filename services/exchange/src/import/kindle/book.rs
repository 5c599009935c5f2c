//! Turns a book's clippings into excerpts: one for all versions of a highlight, with its notes.

use std::sync::Arc;

use excerpta_excerpts::Walked;
use excerpta_excerpts::import::{Row, Shelf};
use excerpta_excerpts::rules::Comment;
use foldhash::{HashMap, HashSet};

use super::heading::{Span, Unit};
use super::resizing::{Neighbourhood, Version, are_one};
use crate::highlight::{Highlight, anchor_of};
use crate::import::naming::{external_id, hash_of};
use crate::import::sink::row;

/// A note and its highlight that were made in one go are written within this time.
const SAME_MOMENT_MS: u64 = 5000;
const BETWEEN_NOTES: &str = "\n\n";

pub struct Book {
    pub shelf: Arc<Shelf>,
    /// In the order of the file.
    pub clippings: Vec<Clipping>,
}

pub struct Clipping {
    pub line: u64,
    /// Counts all entries of the file.
    pub order: u32,
    pub is_note: bool,
    pub span: Option<Span>,
    pub location: Option<String>,
    pub time: Option<i64>,
    pub text: String,
}

/// A highlight with the notes on it, or a note that has none.
struct Passage<'a> {
    /// Of its first version, which a longer copy of the file still has.
    id: String,
    /// The last is how it stands. There is none once it has grown into another.
    versions: Vec<&'a Clipping>,
    note: String,
}

/// An excerpt from an earlier import.
struct Stored {
    highlight: Highlight,
    span: Option<Span>,
}

impl Clipping {
    fn version(&self) -> Version<'_> {
        (self.span, &self.text)
    }

    fn id(&self, shelf: &Shelf) -> String {
        let place = self.span.map_or_else(
            || self.location.clone().unwrap_or_default().into_bytes(),
            |Span { unit, start, end }| [unit as u32, start, end].map(u32::to_le_bytes).concat(),
        );
        external_id(shelf, hash_of(&[&[u8::from(self.is_note)], &place, self.text.as_bytes()]))
    }

    /// The lower, the likelier it is that the note was made on this highlight.
    fn distance_from(&self, note: &Self) -> Option<(bool, bool, u32)> {
        let is_at_once = self.time.zip(note.time).is_some_and(|(a, b)| a.abs_diff(b) <= SAME_MOMENT_MS);
        let (span, entries_apart) = (self.span?, self.order.abs_diff(note.order));
        // A page has room for many things.
        (span.unit == Unit::Location || is_at_once || entries_apart == 1).then_some((
            !is_at_once,
            span.end != note.span?.end,
            entries_apart,
        ))
    }
}

/// `stored` are the excerpts that these books have already.
pub fn rows_of(books: Vec<Book>, stored: &[Walked]) -> anyhow::Result<Vec<Row>> {
    let mut by_book = HashMap::<&str, Vec<Stored>>::default();
    for excerpt in stored {
        let highlight = Highlight::stored(&excerpt.text)?;
        let span = highlight.anchor.as_ref().and_then(|anchor| serde_json::from_str(anchor.get()).ok());
        by_book.entry(&excerpt.source.key).or_default().push(Stored { highlight, span });
    }
    let rows = books.iter().flat_map(|book| {
        let stored = by_book.get(&*book.shelf.key).map_or(&[][..], Vec::as_slice);
        let passages = book.passages(stored);
        let matches = match_up(&passages, stored);
        passages
            .into_iter()
            .zip(matches)
            .filter_map(|(passage, stored)| passage.into_row(&book.shelf, stored))
    });
    Ok(rows.collect())
}

impl Book {
    fn passages(&self, stored: &[Stored]) -> Vec<Passage<'_>> {
        let (mut passages, mut by_id) = (Vec::<Passage<'_>>::new(), HashMap::default());
        let mut find_or_begin = |passages: &mut Vec<Passage<'_>>, clipping: &Clipping| {
            *by_id.entry(clipping.id(&self.shelf)).or_insert_with_key(|id| {
                passages.push(Passage { id: id.clone(), versions: Vec::new(), note: String::new() });
                passages.len() - 1
            })
        };

        let mut written = Neighbourhood::default();
        for highlight in self.clippings.iter().filter(|it| !it.is_note) {
            let is_former = |index: &usize| {
                passages[*index].versions.last().is_some_and(|it| are_one(it.version(), highlight.version()))
            };
            let mut formers: Vec<usize> = written.around(highlight.span).filter(is_former).collect();
            formers.sort_unstable();
            let index = formers.first().copied().unwrap_or_else(|| find_or_begin(&mut passages, highlight));
            for swallowed in formers.into_iter().filter(|other| *other != index) {
                let versions = std::mem::take(&mut passages[swallowed].versions);
                passages[index].versions.extend(versions);
            }
            passages[index].versions.push(highlight);
            written.add(highlight.span, index);
        }

        let versions = passages
            .iter()
            .enumerate()
            .flat_map(|(index, it)| it.versions.iter().map(move |version| (index, *version)));
        let (versions, mut places): (Vec<_>, _) = (versions.collect(), Neighbourhood::default());
        versions.iter().enumerate().for_each(|(number, (_, version))| places.add(version.span, number));
        // A note stays where an earlier import has put it.
        let stored_notes: HashMap<&str, &str> = stored
            .iter()
            .map(|it| (&*it.highlight.external_id, it.highlight.note.as_deref().unwrap_or_default()))
            .collect();
        for note in self.clippings.iter().filter(|it| it.is_note) {
            let under = places.around(note.span).map(|number| versions[number]);
            let is_on = |index: usize| {
                stored_notes.get(&*passages[index].id).is_some_and(|notes| has_note(notes, &note.text))
            };
            let nearest = under
                .filter_map(|(index, version)| Some(((!is_on(index), version.distance_from(note)?), index)))
                .min();
            let nearest =
                nearest.filter(|_| stored.is_empty() || !stored_notes.contains_key(&*note.id(&self.shelf)));
            if !nearest.is_some_and(|(_, index)| add_note(&mut passages[index].note, &note.text)) {
                let index = find_or_begin(&mut passages, note);
                passages[index].versions.push(note);
            }
        }
        passages.retain(|passage| !passage.versions.is_empty());
        passages
    }
}

fn has_note(notes: &str, note: &str) -> bool {
    let framed = |text: &str| [BETWEEN_NOTES, text, BETWEEN_NOTES].concat();
    framed(notes).contains(&framed(note))
}

/// Whether the notes have it now. There may be no room.
fn add_note(notes: &mut String, note: &str) -> bool {
    if !has_note(notes, note) {
        let joined = if notes.is_empty() { note.into() } else { [notes, BETWEEN_NOTES, note].concat() };
        if Comment::RULE.check(&joined).is_err() {
            return false;
        }
        *notes = joined;
    }
    true
}

/// For each passage, its excerpt: the one with its id, or else one that it is a version of, as after the file was cleared.
fn match_up<'a>(passages: &[Passage<'_>], stored: &'a [Stored]) -> Vec<Option<&'a Stored>> {
    let by_id: HashMap<&str, usize> =
        stored.iter().enumerate().map(|(index, it)| (&*it.highlight.external_id, index)).collect();
    let mut taken: HashSet<usize> =
        passages.iter().filter_map(|passage| by_id.get(&*passage.id).copied()).collect();
    let mut places = Neighbourhood::default();
    stored
        .iter()
        .enumerate()
        .filter(|(index, _)| !taken.contains(index))
        .for_each(|(index, it)| places.add(it.span, index));
    let mut former_of = |version: &&Clipping| {
        let is_former = |index: &usize| {
            are_one((stored[*index].span, &stored[*index].highlight.quote), version.version())
        };
        places.around(version.span).filter(is_former).find(|index| taken.insert(*index))
    };
    let index_of = |passage: &Passage<'_>| {
        by_id
            .get(&*passage.id)
            .copied()
            .or_else(|| passage.versions.iter().rev().filter(|it| !it.is_note).find_map(&mut former_of))
    };
    passages.iter().map(index_of).map(|index| index.map(|index| &stored[index])).collect()
}

impl Passage<'_> {
    fn into_row(self, shelf: &Arc<Shelf>, stored: Option<&Stored>) -> Option<Row> {
        let last = self.versions.last()?;
        let mut highlight = Highlight {
            external_id: self.id,
            quote: last.text.clone(),
            location: last.location.clone(),
            time: last.time,
            anchor: last.span.as_ref().and_then(anchor_of),
            ..Highlight::default()
        };
        let mut note = self.note;
        if let Some(Stored { highlight: stored, .. }) = stored {
            highlight.external_id.clone_from(&stored.external_id);
            // An older copy of the file takes nothing back.
            if last.time.is_some() && stored.time > last.time {
                (highlight.quote, highlight.location) = (stored.quote.clone(), stored.location.clone());
                (highlight.time, highlight.anchor) = (stored.time, stored.anchor.clone());
            }
            let mut both = stored.note.clone().unwrap_or_default();
            if !both.is_empty()
                && note.split(BETWEEN_NOTES).filter(|it| !it.is_empty()).all(|it| add_note(&mut both, it))
            {
                note = both;
            }
        }
        highlight.note = Some(note).filter(|note| !note.is_empty());
        Some(row(last.line, shelf, &highlight))
    }
}

//! Where a reader puts what it finds. It is handed over in rounds of a bounded size.

use std::sync::Arc;

use excerpta_excerpts::import::{Row, Shelf};
use excerpta_excerpts::rules::{Color, Comment, Location, WebUrl};
use excerpta_flashcards::transfer::{ArrivingCard, DeckRecord};
use excerpta_foundation::tags::{MAX_TAGS, Tag};
use excerpta_foundation::text::TextRule;
use excerpta_materials::transfer::NoteRecord;

use super::file::Failure;
use super::kindle::Book;
use super::report::{Cause, Remarks};
use crate::archive::PluginRecord;
use crate::highlight::Highlight;

const ROUND_BYTES: usize = 16 << 20;
/// What an entry takes in a round, besides its text.
const ENTRY_BYTES: usize = 300;
/// An import remembers up to about 150 bytes of each.
const MAX_ENTRIES: usize = 5_000_000;
pub const NOTE_WAS_CUT: &str = "The note is too long, and came in without its end.";

pub enum Round {
    /// The rows that follow are its own.
    Plugin(PluginRecord),
    Rows(Vec<Row>),
    Clippings(Vec<Book>),
    Notes(Vec<NoteRecord>),
    Decks(Vec<DeckRecord>),
    Cards(Vec<ArrivingCard>),
    End(Remarks),
}

pub struct Sink<'a> {
    send: &'a mut dyn FnMut(Round) -> Result<(), Failure>,
    open: Option<Round>,
    bytes: usize,
    entry_count: usize,
    pub remarks: Remarks,
}

impl<'a> Sink<'a> {
    pub fn new(send: &'a mut dyn FnMut(Round) -> Result<(), Failure>) -> Self {
        Self { send, open: None, bytes: 0, entry_count: 0, remarks: Remarks::default() }
    }

    /// Joins the round to the open one, if they are of a kind.
    pub fn add(&mut self, round: Round, entries: usize, text_bytes: usize) -> Result<(), Failure> {
        self.entry_count += entries;
        if self.entry_count > MAX_ENTRIES {
            return Err(Failure::of(
                "file_invalid",
                format!("The file has more than {MAX_ENTRIES} entries. Split it."),
            ));
        }
        match (self.open.as_mut().filter(|_| self.bytes < ROUND_BYTES), round) {
            (Some(Round::Rows(open)), Round::Rows(more)) => open.extend(more),
            (Some(Round::Clippings(open)), Round::Clippings(more)) => open.extend(more),
            (Some(Round::Notes(open)), Round::Notes(more)) => open.extend(more),
            (Some(Round::Decks(open)), Round::Decks(more)) => open.extend(more),
            (Some(Round::Cards(open)), Round::Cards(more)) => open.extend(more),
            (_, other) => {
                self.bytes = 0;
                self.open.replace(other).map_or(Ok(()), &mut self.send)?;
            }
        }
        self.bytes += entries * ENTRY_BYTES + text_bytes;
        Ok(())
    }

    pub fn add_row(&mut self, row: Row) -> Result<(), Failure> {
        // Each row may have a source of its own.
        let Shelf { key, details, .. } = &*row.shelf;
        let texts = [&row.item, key, &details.title]
            .into_iter()
            .chain(&details.author)
            .chain(&details.url)
            .chain(&row.tags);
        let bytes = texts.map(String::len).sum();
        self.add(Round::Rows(vec![row]), 1, bytes)
    }

    /// A field that breaks its rule does not cost the text.
    pub fn spare_text(&mut self, line: u64, highlight: &mut Highlight) {
        let Highlight { location, url, color, note, .. } = highlight;
        self.drop_if_broken(line, "location", location, &Location::RULE);
        self.drop_if_broken(line, "URL", url, &WebUrl::RULE);
        self.drop_if_broken(line, "colour", color, &Color::RULE);
        if let Some(note) = note.as_mut().filter(|note| Comment::RULE.cut(note).len() < note.len()) {
            note.truncate(Comment::RULE.cut(note).len());
            self.remarks.add(line, Cause::FieldDropped, NOTE_WAS_CUT);
        }
    }

    pub fn drop_if_broken(&mut self, line: u64, name: &str, field: &mut Option<String>, rule: &TextRule) {
        if let Err(rule) = rule.check_optional(field.as_deref()) {
            self.remarks.add(
                line,
                Cause::FieldDropped,
                format!("It came in without its {name}, which {rule}."),
            );
            *field = None;
        }
    }

    pub fn good_tags(&mut self, line: u64, tags: Vec<String>) -> Vec<String> {
        let mut good = Vec::new();
        for tag in tags {
            if Tag::RULE.check(&tag).is_err() || good.len() == MAX_TAGS {
                self.remarks.add(
                    line,
                    Cause::FieldDropped,
                    "It came in without a tag that is too long, or one too many.",
                );
            } else if !good.contains(&tag) {
                good.push(tag);
            }
        }
        good
    }

    pub fn finish(self) -> Result<(), Failure> {
        self.open.into_iter().chain([Round::End(self.remarks)]).try_for_each(self.send)
    }
}

pub fn row(line: u64, shelf: &Arc<Shelf>, highlight: &Highlight) -> Row {
    let item = serde_json::to_string(highlight).expect("it has only string keys");
    Row {
        line,
        shelf: shelf.clone(),
        item,
        former_ref: None,
        removed: false,
        hidden: false,
        tags: Vec::new(),
    }
}

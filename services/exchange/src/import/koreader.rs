//! KOReader's JSON export, of one book or of all, read a book at a time.

use std::cell::Cell;
use std::fmt;
use std::io::{self, BufReader, Read};
use std::sync::Arc;

use excerpta_foundation::json::JsonString;
use serde::de::{self, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::file::{Failure, File};
use super::naming::{self, Namesakes};
use super::report::Cause;
use super::sink::{Sink, row};
use crate::highlight::{Highlight, anchor_of};

const MAX_BOOK_BYTES: usize = 64 << 20;
const MAX_BOOK_ENTRIES: usize = 500_000;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Book {
    title: Option<Scalar>,
    author: Option<Scalar>,
    entries: Option<Entries>,
}

/// Lua has one type for lists and tables, and writes an empty one as `{}`.
struct Entries(Vec<Entry>);

#[derive(Default, Deserialize)]
#[serde(default)]
struct Entry {
    text: Option<Scalar>,
    note: Option<Scalar>,
    page: Option<Scalar>,
    chapter: Option<Scalar>,
    color: Option<Scalar>,
    /// In seconds.
    time: Option<Scalar>,
}

/// A page is a number or a label, and Lua has `false` for what is missing.
type Scalar = Box<RawValue>;

fn text(field: Option<Scalar>) -> Option<String> {
    let field = field?;
    let number = || field.get().starts_with(|first: char| first.is_ascii_digit()).then(|| field.get().into());
    let text = JsonString::decode(field.get()).map(JsonString::repaired).or_else(number)?;
    Some(text.trim().to_owned()).filter(|text| !text.is_empty())
}

struct Reading<'a, 's> {
    sink: &'a mut Sink<'s>,
    namesakes: Namesakes,
    entry_count: u64,
    room: &'a Cell<usize>,
    failure: Option<Failure>,
}

/// Ends early once one book has taken all its room.
struct Bounded<'a, R>(R, &'a Cell<usize>);

impl<R: Read> Read for Bounded<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let most = buffer.len().min(self.1.get());
        self.0.read(&mut buffer[..most]).inspect(|count| self.1.set(self.1.get() - count))
    }
}

pub fn read(file: &dyn File, sink: &mut Sink<'_>) -> Result<(), Failure> {
    let room = &Cell::new(MAX_BOOK_BYTES);
    let mut json = serde_json::Deserializer::from_reader(BufReader::new(Bounded(file.text(), room)));
    let mut reading = Reading { sink, namesakes: Namesakes::default(), entry_count: 0, room, failure: None };
    let Err(error) = json.deserialize_map(&mut reading).and_then(|()| json.end()) else { return Ok(()) };
    let line = error.line() as u64;
    Err(match reading.failure {
        Some(failure) => failure,
        None if room.get() == 0 => {
            Failure::at(line, &format!("a book is longer than {} MiB.", MAX_BOOK_BYTES >> 20))
        }
        None if error.is_io() => Failure::Io(error.into()),
        None if error.to_string().starts_with("invalid unicode") => Failure::undecodable(line),
        None => Failure::of("file_invalid", format!("The file is not as KOReader writes it: {error}.")),
    })
}

impl Reading<'_, '_> {
    fn add<E: de::Error>(&mut self, book: Book) -> Result<(), E> {
        self.room.set(MAX_BOOK_BYTES);
        let [title, author] = [book.title, book.author].map(|field| text(field).unwrap_or_default());
        // Several authors stand on a line each.
        let shelf = Arc::new(naming::shelf(&title, &author.replace('\n', ", "), None));
        for entry in book.entries.into_iter().flat_map(|entries| entries.0) {
            self.entry_count += 1;
            let Some(mut highlight) = entry.into_highlight() else {
                self.sink.remarks.add(self.entry_count, Cause::Empty, "It has no text.");
                continue;
            };
            self.sink.spare_text(self.entry_count, &mut highlight);
            // The page changes with the size of the type, and the time never.
            let place = highlight.time.map(|time| time.to_string()).or_else(|| highlight.location.clone());
            match self.namesakes.id_of(&shelf, place.unwrap_or_default().as_bytes(), &highlight) {
                Some(id) => highlight.external_id = id,
                None => {
                    self.sink.remarks.add(self.entry_count, Cause::Repeated, "It repeats an earlier entry.");
                    continue;
                }
            }
            self.failure = self.sink.add_row(row(self.entry_count, &shelf, &highlight)).err();
            if self.failure.is_some() {
                return Err(E::custom("stopped"));
            }
        }
        Ok(())
    }
}

impl Entry {
    fn into_highlight(self) -> Option<Highlight> {
        #[derive(Serialize)]
        struct Anchor<'a> {
            page: Option<&'a str>,
            chapter: Option<&'a str>,
        }

        let [quote, mut note, page, chapter, color, time] =
            [self.text, self.note, self.page, self.chapter, self.color, self.time].map(text);
        let chapter = chapter.as_deref().map(|chapter| &chapter[..chapter.floor_char_boundary(400)]);
        let location =
            chapter.map(String::from).into_iter().chain(page.as_ref().map(|page| format!("p. {page}")));
        Some(Highlight {
            quote: quote.or_else(|| note.take())?,
            note,
            location: location.reduce(|chapter, page| format!("{chapter}, {page}")),
            color,
            time: time.and_then(|time| time.split('.').next()?.parse().ok()).map(in_ms),
            anchor: anchor_of(&Anchor { page: page.as_deref(), chapter }),
            ..Highlight::default()
        })
    }
}

impl<'de> Visitor<'de> for &mut Reading<'_, '_> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a book, or a list of books")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<(), A::Error> {
        let mut book = Book::default();
        while let Some(name) = fields.next_key::<String>()? {
            match &*name {
                "documents" => fields.next_value_seed(&mut *self)?,
                "title" => book.title = fields.next_value()?,
                "author" => book.author = fields.next_value()?,
                "entries" => book.entries = fields.next_value()?,
                _ => drop(fields.next_value::<de::IgnoredAny>()?),
            }
        }
        self.add(book)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut books: A) -> Result<(), A::Error> {
        while let Some(book) = books.next_element()? {
            self.add(book)?;
        }
        Ok(())
    }
}

impl<'de> DeserializeSeed<'de> for &mut Reading<'_, '_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Deserialize<'de> for Entries {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Self(Vec::new()))
    }
}

impl<'de> Visitor<'de> for Entries {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "a list of at most {MAX_BOOK_ENTRIES} entries")
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut entries: A) -> Result<Self, A::Error> {
        while let Some(entry) = entries.next_element()? {
            if self.0.len() == MAX_BOOK_ENTRIES {
                return Err(de::Error::invalid_length(MAX_BOOK_ENTRIES + 1, &self));
            }
            self.0.push(entry);
        }
        Ok(self)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<Self, A::Error> {
        match fields.next_key::<de::IgnoredAny>()? {
            None => Ok(self),
            Some(_) => Err(de::Error::invalid_type(de::Unexpected::Map, &self)),
        }
    }
}

/// KOReader counts seconds. As seconds, a count of milliseconds would be past the year 5000.
fn in_ms(time: i64) -> i64 {
    if time.unsigned_abs() < 100_000_000_000 { time * 1000 } else { time }
}

//! A Kindle's `My Clippings.txt`: a log to which the device appends every highlight, note and bookmark.

mod book;
mod heading;
mod resizing;

use excerpta_excerpts::rules::Comment;
use excerpta_foundation::text::without_nul;
use foldhash::HashMap;
use xxhash_rust::xxh3::xxh3_64;

use self::book::Clipping;
pub use self::book::{Book, rows_of};
use self::heading::{Heading, Kind};
use super::file::{Failure, File, Lines, MAX_ENTRY_BYTES};
use super::naming;
use super::report::Cause;
use super::sink::{NOTE_WAS_CUT, Round, Sink};

/// A book's clippings lie all over the file. A larger file is read several times, for some of its books each time.
const BYTES_OF_A_PASS: u64 = 48 << 20;
const MAX_HELD_BYTES: usize = 256 << 20;
const CLIPPING_BYTES: usize = 200;
const LIMIT_WORDS: [&str; 11] =
    ["limi", "lími", "maxim", "máxim", "massim", "grenze", "лимит", "предел", "огранич", "上限", "限制"];

fn is_separator(line: &str) -> bool {
    let line = line.trim();
    line.len() >= 10 && line.bytes().all(|byte| byte == b'=')
}

pub fn is_start(text: &str) -> bool {
    let is_closed = text.lines().any(is_separator) || text.lines().count() < 10;
    is_closed && text.lines().take(1000).any(|line| Heading::read(line).is_some())
}

pub fn read(file: &dyn File, sink: &mut Sink<'_>) -> Result<(), Failure> {
    let passes = file.length()? / BYTES_OF_A_PASS + 1;
    for number in 0..passes {
        let mut pass = Pass { number, passes, books: Vec::new(), indexes: HashMap::default(), held_bytes: 0 };
        pass.run(file, sink)?;
        for book in pass.books {
            let (count, bytes) = (book.clippings.len(), book.clippings.iter().map(|it| it.text.len()).sum());
            sink.add(Round::Clippings(vec![book]), count, bytes)?;
        }
    }
    Ok(())
}

struct Pass {
    number: u64,
    passes: u64,
    books: Vec<Book>,
    /// By title line.
    indexes: HashMap<String, usize>,
    held_bytes: usize,
}

impl Pass {
    fn run(&mut self, file: &dyn File, sink: &mut Sink<'_>) -> Result<(), Failure> {
        let (mut lines, mut entry, mut first_line) = (Lines::of(file), String::new(), 1);
        for order in 0.. {
            let is_last = loop {
                match lines.next()? {
                    Some((_, line)) if !is_separator(line) => entry.extend([line, "\n"]),
                    other => break other.is_none(),
                }
                if entry.len() as u64 > MAX_ENTRY_BYTES {
                    return Err(Failure::too_long(first_line));
                }
            };
            self.add(&entry, first_line, order, sink);
            if self.held_bytes > MAX_HELD_BYTES {
                return Err(Failure::at(first_line, "one book has too many clippings. Split the file."));
            }
            if is_last {
                break;
            }
            entry.clear();
            first_line = lines.number + 1;
        }
        Ok(())
    }

    fn add(&mut self, entry: &str, first_line: u64, order: u32, sink: &mut Sink<'_>) {
        let Some(Entry { lines_above, title, heading, text }) = Entry::find(entry) else {
            if self.number == 0 && !entry.trim().is_empty() {
                sink.remarks.add(
                    first_line,
                    Cause::Unreadable,
                    "It has no line that says what it is, and where.",
                );
            }
            return;
        };
        if xxh3_64(title.as_bytes()) % self.passes != self.number {
            return;
        }
        let line = first_line + lines_above;
        let (kept, is_cut) = without_placeholder(text);
        match heading.kind {
            Kind::Bookmark => return sink.remarks.add(line, Cause::Bookmark, "It is a bookmark."),
            Kind::Highlight if is_cut && kept.is_empty() => {
                return sink.remarks.add(
                    line,
                    Cause::ClippingLimit,
                    "The Kindle left its text out, at the book's clipping limit.",
                );
            }
            _ if text.is_empty() => return sink.remarks.add(line, Cause::Empty, "It has no text."),
            _ => {}
        }
        let time = heading.time();
        if time.is_none() {
            sink.remarks.add(
                line,
                Cause::DateUnreadable,
                "It came in without its date, which cannot be read.",
            );
        }
        let is_note = heading.kind == Kind::Note;
        let kept = if is_note { Comment::RULE.cut(text) } else { kept };
        if is_note && kept.len() < text.len() {
            sink.remarks.add(line, Cause::FieldDropped, NOTE_WAS_CUT);
        }
        let text = without_nul(kept);
        self.held_bytes += text.len() + CLIPPING_BYTES;
        let location = heading.location();
        self.book(title).clippings.push(Clipping {
            line,
            order,
            is_note,
            span: heading.span,
            location,
            time,
            text,
        });
    }

    fn book(&mut self, title: &str) -> &mut Book {
        let index = self.indexes.get(title).copied().unwrap_or_else(|| {
            let (name, author) = split_author(title);
            self.books.push(Book { shelf: naming::shelf(name, author, None).into(), clippings: Vec::new() });
            self.indexes.insert(title.into(), self.books.len() - 1);
            self.books.len() - 1
        });
        &mut self.books[index]
    }
}

struct Entry<'a> {
    lines_above: u64,
    title: &'a str,
    heading: Heading<'a>,
    text: &'a str,
}

impl<'a> Entry<'a> {
    /// The title is the last line above the heading that is not blank.
    fn find(entry: &'a str) -> Option<Self> {
        let (mut title, mut lines_above, mut rest) = ("", 0, entry);
        for (number, line) in (0..).zip(entry.split_inclusive('\n')) {
            rest = &rest[line.len()..];
            if let Some(heading) = Heading::read(line) {
                return Some(Self { lines_above, title, heading, text: rest.trim() });
            }
            if !line.trim().is_empty() {
                (title, lines_above) = (line.trim(), number);
            }
        }
        None
    }
}

/// The author is in the last pair of brackets, which may hold others.
fn split_author(line: &str) -> (&str, &str) {
    let Some(inside) = line.strip_suffix(')') else { return (line, "") };
    let mut depth = 1;
    let opener = inside.bytes().rposition(|byte| {
        depth += i32::from(byte == b')') - i32::from(byte == b'(');
        depth == 0
    });
    opener.filter(|at| *at > 0).map_or((line, ""), |at| (&line[..at], &inside[at + 1..]))
}

/// Past a publisher's limit, a Kindle writes a sentence in angle brackets, in its own language. That may follow some
/// of the text.
fn without_placeholder(text: &str) -> (&str, bool) {
    let bracketed = text.strip_suffix(['>', '＞', '〉']).and_then(|text| text.rsplit_once(['<', '＜', '〈']));
    let is_placeholder = |(_, sentence): &(&str, &str)| {
        let sentence = sentence.to_lowercase();
        sentence.len() >= 20
            && !sentence.contains(['=', '\n'])
            && LIMIT_WORDS.iter().any(|word| sentence.contains(word))
    };
    bracketed.filter(is_placeholder).map_or((text, false), |(before, _)| (before.trim_end(), true))
}

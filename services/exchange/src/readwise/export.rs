//! `GET /export/`. A book is never split between pages, since a client may write one file for each. So a page has
//! no largest size, and goes through a file.

use std::io::Write;

use super::books::{self, Book, BookFilter, Library};
use super::highlights::{self, HighlightFilter, Stretch, Whole};
use super::time::{Period, Time};
use crate::export::{Snapshot, wait};

const BOOKS_PER_PAGE: usize = 1000;
/// A page ends with the book that passes this.
const HIGHLIGHTS_PER_PAGE: i32 = 10_000;
const HIGHLIGHTS_AT_ONCE: u16 = 1000;
const BYTES_AT_ONCE: i32 = 4 << 20;

pub struct Export {
    pub library: Library,
    pub plugin_id: String,
    pub ids: Option<Vec<i64>>,
    pub updated_after: Option<Time>,
    pub with_deleted: bool,
    /// The id of the page's first book.
    pub cursor: i64,
}

impl Export {
    pub fn write(&self, snapshot: &mut Snapshot<'_>, out: &mut dyn Write) -> anyhow::Result<()> {
        let updated = Period { after: self.updated_after, before: None };
        let filter = BookFilter {
            ids: self.ids.as_deref(),
            plugin_id: (!snapshot.may_read_all).then_some(&self.plugin_id),
            updated,
            with_deleted: self.with_deleted,
            first_id: Some(self.cursor),
            limit: Some(i64::try_from(BOOKS_PER_PAGE)? + 1),
            ..BookFilter::default()
        };
        let books::Found { count, mut books } =
            wait(books::find(snapshot.connection, snapshot.workspace_id, &filter))?;
        let next = books.drain(page_length(&books)..).next().map(|book| book.id);
        write!(out, r#"{{"count":{count},"nextPageCursor":{},"results":["#, serde_json::json!(next))?;

        let book_ids: Vec<i64> = books.iter().map(|book| book.id).collect();
        let filter =
            HighlightFilter { updated, with_deleted: self.with_deleted, ..HighlightFilter::default() };
        let mut unread =
            Unread { filter, book_ids: &book_ids, first_place: 0, skipped: 0, at_hand: Vec::new() };
        for (number, book) in books.into_iter().enumerate() {
            let (id, mut separator) = (book.id, "");
            let head = serde_json::to_string(&book.exported(&self.library))?;
            write!(
                out,
                r#"{}{},"highlights":["#,
                if number == 0 { "" } else { "," },
                &head[..head.len() - 1]
            )?;
            while let Some(highlight) = unread.next_of(id, snapshot)? {
                out.write_all(std::mem::replace(&mut separator, ",").as_bytes())?;
                out.write_all(&serde_json::to_vec(
                    &highlight.exported(&self.library, snapshot.may_read_all),
                )?)?;
            }
            out.write_all(b"]}")?;
        }
        Ok(out.write_all(b"]}")?)
    }
}

fn page_length(books: &[Book]) -> usize {
    let (mut length, mut highlights) = (0, 0);
    while length < books.len().min(BOOKS_PER_PAGE) && highlights < HIGHLIGHTS_PER_PAGE {
        highlights += books[length].live_count;
        length += 1;
    }
    length
}

/// The highlights that a page has yet to write.
struct Unread<'a> {
    filter: HighlightFilter,
    book_ids: &'a [i64],
    first_place: i32,
    skipped: i64,
    /// In reverse, so that the next is popped.
    at_hand: Vec<Whole>,
}

impl Unread<'_> {
    fn next_of(&mut self, book_id: i64, snapshot: &mut Snapshot<'_>) -> anyhow::Result<Option<Whole>> {
        while self.at_hand.is_empty() && !self.book_ids.is_empty() {
            self.read_on(snapshot)?;
        }
        Ok(self.at_hand.pop_if(|next| next.listing.book_id == book_id))
    }

    fn read_on(
        &mut self,
        Snapshot { connection, workspace_id, .. }: &mut Snapshot<'_>,
    ) -> anyhow::Result<()> {
        let Self { book_ids, first_place, skipped, .. } = *self;
        let stretch = Stretch { book_ids, first_place, skipped, length: HIGHLIGHTS_AT_ONCE.into() };
        let mut listings = wait(highlights::listings(connection, *workspace_id, self.filter, stretch))?;
        let fitting = highlights::count_within(&listings, BYTES_AT_ONCE);
        let may_go_on = fitting < listings.len() || fitting == usize::from(HIGHLIGHTS_AT_ONCE);
        listings.truncate(fitting);
        self.book_ids = &[];
        if let Some(last) = listings.last().filter(|_| may_go_on) {
            self.book_ids = &book_ids[book_ids.partition_point(|id| *id < last.book_id)..];
            self.first_place = last.place;
            // What was erased shares its place with what was written after.
            let at_last_place =
                listings.iter().filter(|it| (it.book_id, it.place) == (last.book_id, last.place));
            self.skipped = at_last_place.count().try_into()?;
            if (book_ids[0], first_place) == (last.book_id, last.place) {
                self.skipped += skipped;
            }
        }
        self.at_hand = wait(highlights::with_text(connection, *workspace_id, listings))?;
        self.at_hand.reverse();
        Ok(())
    }
}

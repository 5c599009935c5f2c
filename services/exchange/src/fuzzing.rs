//! This crate's parsers, for `make fuzz`. Each takes any input, and panics only on a fault.

use std::io::{self, Read};

use crate::import::dates::Date;
use crate::import::file::File;
use crate::import::sink::{Round, Sink};
use crate::import::{Format, kindle, read};
use crate::spreadsheet::{cell_of_tags, guarded, tags_in, unguarded};

impl File for &[u8] {
    fn open(&self) -> Box<dyn Read + '_> {
        Box::new(*self)
    }

    fn length(&self) -> io::Result<u64> {
        Ok(self.len() as u64)
    }
}

pub fn file(bytes: &[u8]) {
    let mut take = |round| {
        if let Round::Clippings(books) = round {
            assert!(kindle::rows_of(books, &[]).is_ok_and(|rows| !rows.is_empty()));
        }
        Ok(())
    };
    if let Ok(format) = Format::of(&bytes, None) {
        read(format, &bytes, None, Sink::new(&mut take)).ok();
    }
}

/// What an export writes in a cell is read back.
pub fn cell(text: &str) {
    Date::read(text);
    assert_eq!(unguarded(&guarded(text)), text);
    let tags: Vec<String> = text.split('|').map(String::from).collect();
    assert_eq!(tags_in(&cell_of_tags(&tags)), tags);
}

pub fn readwise(text: &str) {
    for entry in crate::readwise::entry::read_entries(text).unwrap_or_default() {
        assert!(!entry.into_item(String::new()).quote.trim().is_empty());
    }
    crate::readwise::entry::read_patch(text).ok();
}

//! Finds a CSV file's header, and reads the cells of its rows by column.

use std::cmp::Reverse;
use std::io::{self, BufRead, Read};

use csv::{ByteRecord, ErrorKind, Reader, ReaderBuilder, StringRecord};

use super::file::{Failure, File, MAX_ENTRY_BYTES};
use crate::spreadsheet::{COLUMNS, Column, unguarded};

/// A title and empty rows may stand above the header.
const ROWS_SEARCHED: usize = 50;
const COLUMNS_SEARCHED: usize = 200;

pub struct Header {
    delimiter: u8,
    /// How many rows there are above it.
    index: usize,
    width: usize,
    /// By [`Column`].
    places: [Option<usize>; COLUMNS.len()],
    /// The names of the columns that are not read.
    pub unused: Vec<String>,
}

impl Header {
    /// The first of the rows that name the most columns. With one column, a tab spares the commas in its text.
    pub fn find(start: &str) -> Option<Self> {
        let rows = |delimiter| {
            let records = reader(start.as_bytes(), delimiter).into_records().take(ROWS_SEARCHED);
            records
                .map_while(Result::ok)
                .enumerate()
                .map(move |(index, names)| Self::of(delimiter, index, &names))
        };
        let headers = b"\t,;|".iter().copied().flat_map(rows).filter(|header| header.has(Column::Quote));
        headers.min_by_key(|header| Reverse(header.known_count()))
    }

    /// Of two names for one column, the one that is listed first counts.
    fn of(delimiter: u8, index: usize, names: &StringRecord) -> Self {
        let width = names.len();
        let names = || names.iter().enumerate().take(COLUMNS_SEARCHED);
        let mut known: Vec<_> =
            names().filter_map(|(place, name)| Some((Column::named(name)?, place))).collect();
        known.sort_by_key(|((_, rank), _)| *rank);
        let mut places = [None; COLUMNS.len()];
        for ((column, _), place) in known {
            places[column as usize].get_or_insert(place);
        }
        let unused =
            names().filter(|(place, name)| !name.trim().is_empty() && !places.contains(&Some(*place)));
        let unused = unused.map(|(_, name)| name.trim().chars().take(40).collect()).collect();
        Self { delimiter, index, width, places, unused }
    }

    pub fn known_count(&self) -> usize {
        self.places.iter().flatten().count()
    }

    pub fn has(&self, column: Column) -> bool {
        self.places[column as usize].is_some()
    }

    /// An export's cells are exact. Other files have been through spreadsheets and editors.
    pub fn is_own(&self) -> bool {
        self.has(Column::ExternalId) && self.has(Column::SourceKey)
    }
}

fn reader<R: Read>(text: R, delimiter: u8) -> Reader<R> {
    ReaderBuilder::new().delimiter(delimiter).has_headers(false).flexible(true).from_reader(text)
}

/// Gives the parser a line at a time. Its own count of lines starts a row at the empty ones before it.
struct Numbered<'a> {
    text: Box<dyn BufRead + 'a>,
    lines_passed: u64,
    last_byte: u8,
    /// The row that is being read, as it is written, and its first line.
    row: Vec<u8>,
    first_line: u64,
}

impl Read for Numbered<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.row.len() as u64 > MAX_ENTRY_BYTES {
            return Ok(0);
        }
        let at_hand = self.text.fill_buf()?;
        let count =
            memchr::memchr2(b'\r', b'\n', at_hand).map_or(at_hand.len(), |at| at + 1).min(buffer.len());
        buffer[..count].copy_from_slice(&at_hand[..count]);
        self.text.consume(count);
        let Some(&last) = buffer[..count].last() else { return Ok(0) };
        if self.row.is_empty() {
            self.first_line = self.lines_passed + 1;
        }
        if !self.row.is_empty() || !matches!(buffer[0], b'\r' | b'\n') {
            self.row.extend_from_slice(&buffer[..count]);
        }
        let ends_a_pair = count == 1 && (self.last_byte, last) == (b'\r', b'\n');
        self.lines_passed += u64::from(matches!(last, b'\r' | b'\n') && !ends_a_pair);
        self.last_byte = last;
        Ok(count)
    }
}

/// The rows below the header.
pub struct Rows<'a> {
    pub header: &'a Header,
    reader: Reader<Numbered<'a>>,
    pub record: StringRecord,
    pub line: u64,
}

impl<'a> Rows<'a> {
    pub fn of(file: &'a dyn File, header: &'a Header) -> Self {
        let text =
            Numbered { text: file.text(), lines_passed: 0, last_byte: 0, row: Vec::new(), first_line: 0 };
        let mut reader = reader(text, header.delimiter);
        (0..=header.index).for_each(|_| {
            reader.get_mut().row.clear();
            reader.read_byte_record(&mut ByteRecord::new()).ok();
        });
        Self { header, line: reader.get_ref().first_line, reader, record: StringRecord::new() }
    }

    pub fn advance(&mut self) -> Result<bool, Failure> {
        self.reader.get_mut().row.clear();
        let read = self.reader.read_record(&mut self.record);
        self.line = self.reader.get_ref().first_line;
        match read.map_err(csv::Error::into_kind) {
            _ if self.reader.get_ref().row.len() as u64 > MAX_ENTRY_BYTES => {
                Err(Failure::too_long(self.line))
            }
            Ok(has_more) => self.check_shape().map(|()| has_more),
            Err(ErrorKind::Io(error)) => Err(error.into()),
            Err(_) => Err(Failure::undecodable(self.line)),
        }
    }

    pub fn cell(&self, column: Column) -> &str {
        let cell =
            self.header.places[column as usize].and_then(|place| self.record.get(place)).unwrap_or_default();
        // After a space, the parser takes quotation marks for text.
        let requoted = || cell.strip_prefix(" \"")?.strip_suffix('"').filter(|inside| !inside.contains('"'));
        if self.header.is_own() { unguarded(cell) } else { requoted().unwrap_or(cell).trim() }
    }

    pub fn text(&self, column: Column) -> Option<String> {
        let cell = Some(self.cell(column)).filter(|cell| !cell.is_empty())?;
        Some(if self.header.is_own() || !cell.contains('\r') {
            cell.into()
        } else {
            cell.replace("\r\n", "\n")
        })
    }

    /// Rows that a stray quotation mark has run together, or that a separator has torn apart, would be garbled.
    fn check_shape(&mut self) -> Result<(), Failure> {
        let Header { width, delimiter, .. } = *self.header;
        let written = &self.reader.get_ref().row;
        if !is_well_quoted(written, delimiter) {
            let written = String::from_utf8_lossy(written);
            // Programs that write tabs often quote nothing.
            if delimiter != b'\t' || written.trim_end().contains(['\r', '\n']) {
                let cause = "a quotation mark opens a cell here, and none closes it at its end. Within a cell, write it twice.";
                return Err(Failure::at(self.line, cause));
            }
            self.record = written.trim_end_matches(['\r', '\n']).split('\t').collect();
        }
        if self.record.iter().skip(width).any(|cell| !cell.trim().is_empty()) {
            let cause = format!(
                "the row has more cells than the header's {width}. Put quotation marks around a cell that holds `{}`.",
                char::from(delimiter).escape_default(),
            );
            return Err(Failure::at(self.line, &cause));
        }
        Ok(())
    }
}

/// The parser forgives both a cell that is never closed, and text after a closing mark.
fn is_well_quoted(mut row: &[u8], delimiter: u8) -> bool {
    loop {
        let is_quoted = row.starts_with(b"\"");
        while let Some(inside) = row.strip_prefix(b"\"") {
            let Some(end) = memchr::memchr(b'"', inside) else { return false };
            row = &inside[end + 1..];
        }
        let end = memchr::memchr(delimiter, row);
        if is_quoted && !row[..end.unwrap_or(row.len())].trim_ascii().is_empty() {
            return false;
        }
        let Some(end) = end else { return true };
        row = &row[end + 1..];
    }
}

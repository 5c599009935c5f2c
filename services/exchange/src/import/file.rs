//! A file as text, and what can go wrong in reading it.

use std::io::{self, BufRead, BufReader, ErrorKind, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;
use excerpta_foundation::Error;
use excerpta_foundation::body::Streamed;

/// For a line, a row or a clipping.
pub const MAX_ENTRY_BYTES: u64 = 16 << 20;

/// Bytes that can be read more than once.
pub trait File {
    fn open(&self) -> Box<dyn Read + '_>;

    fn length(&self) -> io::Result<u64>;

    /// As UTF-8, which is still to be checked.
    fn text(&self) -> Box<dyn BufRead + '_> {
        let decoded = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(self.open());
        Box::new(BufReader::with_capacity(64 << 10, decoded))
    }
}

impl File for Streamed {
    fn open(&self) -> Box<dyn Read + '_> {
        self.open()
    }

    fn length(&self) -> io::Result<u64> {
        self.length()
    }
}

pub enum Failure {
    Io(io::Error),
    Refused(Error),
    /// The import has ended for another reason.
    Unwanted,
}

impl Failure {
    /// `cause` is a sentence.
    pub fn of(code: &'static str, cause: impl Into<String>) -> Self {
        Self::Refused(Error::unprocessable(code, cause.into()))
    }

    pub fn at(line: u64, cause: &str) -> Self {
        Self::of("file_invalid", format!("Line {line}: {cause}"))
    }

    pub fn undecodable(line: u64) -> Self {
        let advice = "Save the file as UTF-8. In Excel that is Save As, and then “CSV UTF-8”.";
        Self::of("file_not_utf8", format!("Line {line} is not UTF-8. {advice}"))
    }

    pub fn too_long(line: u64) -> Self {
        Self::at(line, &format!("the entry that starts here is longer than {} MiB.", MAX_ENTRY_BYTES >> 20))
    }

    pub fn explain(self, body: &Streamed) -> Error {
        match self {
            Self::Io(error) => body.explain(error),
            Self::Refused(error) => error,
            Self::Unwanted => anyhow::anyhow!("an import was given up").into(),
        }
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::Io(error)
    }
}

pub struct Lines<'a> {
    text: Box<dyn BufRead + 'a>,
    line: String,
    /// Of the line that was read last, from 1.
    pub number: u64,
}

impl<'a> Lines<'a> {
    pub fn of(file: &'a dyn File) -> Self {
        Self { text: file.text(), line: String::new(), number: 0 }
    }

    /// Without its line break. Files that were joined have a byte-order mark at each seam.
    pub fn next(&mut self) -> Result<Option<(u64, &str)>, Failure> {
        self.line.clear();
        self.number += 1;
        match self.text.by_ref().take(MAX_ENTRY_BYTES).read_line(&mut self.line) {
            Ok(0) => Ok(None),
            Ok(count) if count as u64 == MAX_ENTRY_BYTES => Err(Failure::too_long(self.number)),
            Ok(_) => Ok(Some((
                self.number,
                self.line.trim_end_matches(['\r', '\n']).trim_start_matches('\u{feff}'),
            ))),
            Err(error) if error.kind() == ErrorKind::InvalidData => Err(Failure::undecodable(self.number)),
            Err(error) => Err(error.into()),
        }
    }
}

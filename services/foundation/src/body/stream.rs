//! A body that is read as a stream, as often as need be. Reading blocks.

use std::io::{self, ErrorKind, Read};

use flate2::read::MultiGzDecoder;

use super::spool::{Saved, disk_failure};
use super::{malformed, too_large};
use crate::Error;

pub struct Streamed {
    pub(super) saved: Saved,
    pub(super) gzipped: bool,
    pub(super) limit: usize,
}

struct Sent<'a> {
    saved: &'a Saved,
    offset: usize,
}

struct Inflated<'a> {
    decoder: MultiGzDecoder<Sent<'a>>,
    room: usize,
}

impl Streamed {
    /// Give its errors to [`Self::explain`].
    pub fn open(&self) -> Box<dyn Read + '_> {
        let sent = Sent { saved: &self.saved, offset: 0 };
        match self.gzipped {
            true => Box::new(Inflated { decoder: MultiGzDecoder::new(sent), room: self.limit }),
            false => Box::new(sent),
        }
    }

    pub fn may_exceed(&self, bytes: usize) -> bool {
        self.gzipped || self.saved.length > bytes
    }

    /// Once decoded.
    pub fn length(&self) -> io::Result<u64> {
        if self.gzipped { io::copy(&mut self.open(), &mut io::sink()) } else { Ok(self.saved.length as u64) }
    }

    pub fn explain(&self, error: io::Error) -> Error {
        match error.kind() {
            ErrorKind::FileTooLarge => too_large(self.limit),
            ErrorKind::InvalidInput | ErrorKind::UnexpectedEof => {
                malformed(format!("The body is not valid gzip: {error}."))
            }
            _ => disk_failure(error),
        }
    }
}

impl Read for Sent<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.saved.read_at(buffer, self.offset).inspect(|count| self.offset += count)
    }
}

impl Read for Inflated<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.decoder.read(buffer)?;
        self.room = self.room.checked_sub(count).ok_or(ErrorKind::FileTooLarge)?;
        Ok(count)
    }
}

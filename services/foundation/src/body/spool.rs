//! Holds a body while it arrives and waits: in memory while the process has some to spare, and
//! otherwise in a nameless temporary file. Nobody waits for room, so a slow client delays only itself.

use std::io::SeekFrom;

use tokio::fs::File;
use tokio::io::{AsyncReadExt, AsyncSeekExt, AsyncWriteExt};
use tokio::sync::{Semaphore, SemaphorePermit};

use super::{MAX_SMALL_BYTES, busy};
use crate::{Error, Result};

/// In bytes, for the whole process. A small body draws on neither.
static MEMORY: Semaphore = Semaphore::const_new(64 << 20);
static DISK: Semaphore = Semaphore::const_new(4 << 30);

pub(super) struct Spool {
    /// What the client said it would send, or 0.
    announced: usize,
    length: usize,
    start: Vec<u8>,
    rest: Option<File>,
    memory: Share,
    disk: Share,
}

/// A part of a budget. It grows with the bytes that have really arrived.
#[derive(Default)]
struct Share(Option<SemaphorePermit<'static>>);

impl Share {
    fn try_grow(&mut self, budget: &'static Semaphore, bytes: usize) -> bool {
        let Ok(more) = budget.try_acquire_many(u32::try_from(bytes).unwrap_or(u32::MAX)) else {
            return false;
        };
        match &mut self.0 {
            Some(held) => held.merge(more),
            None => self.0 = Some(more),
        }
        true
    }
}

impl Spool {
    pub(super) fn expecting(announced: usize) -> Self {
        let start = Vec::with_capacity(announced.min(MAX_SMALL_BYTES));
        Self { announced, length: 0, start, rest: None, memory: Share::default(), disk: Share::default() }
    }

    pub(super) fn len(&self) -> usize {
        self.length
    }

    /// The whole body, if it is small.
    pub(super) fn small(&self) -> Option<&[u8]> {
        (self.length <= MAX_SMALL_BYTES).then_some(&self.start)
    }

    pub(super) async fn append(&mut self, piece: &[u8]) -> Result<()> {
        self.length += piece.len();
        if self.length <= MAX_SMALL_BYTES {
            self.start.extend_from_slice(piece);
        } else if self.rest.is_none() && self.memory.try_grow(&MEMORY, piece.len()) {
            self.start.reserve_exact(self.announced.saturating_sub(self.start.len()));
            self.start.extend_from_slice(piece);
            // From a fast client there is always more to read, and small calls would wait for all of it.
            tokio::task::yield_now().await;
        } else if self.disk.try_grow(&DISK, piece.len()) {
            let file = match &mut self.rest {
                Some(file) => file,
                None => self.rest.insert(tempfile::tempfile().map_err(disk_failure)?.into()),
            };
            file.write_all(piece).await.map_err(disk_failure)?;
        } else {
            return Err(busy());
        }
        Ok(())
    }

    /// Gives the budgets back: from here on a [`Turn`](super::Turn) accounts for a large body.
    pub(super) async fn into_bytes(mut self) -> Result<Vec<u8>> {
        if let Some(mut file) = self.rest {
            self.start.reserve_exact(self.length - self.start.len());
            file.flush().await.map_err(disk_failure)?;
            file.seek(SeekFrom::Start(0)).await.map_err(disk_failure)?;
            file.read_to_end(&mut self.start).await.map_err(disk_failure)?;
        }
        Ok(self.start)
    }
}

fn disk_failure(cause: std::io::Error) -> Error {
    Error {
        cause: Some(anyhow::Error::new(cause).context("spooling a body to the temporary folder")),
        ..busy()
    }
}

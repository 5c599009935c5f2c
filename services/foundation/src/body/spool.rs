//! Holds a body while it arrives and waits: in memory while the process has some to spare, and
//! otherwise in a nameless temporary file. Nobody waits for room, so a slow client delays only itself.

use std::io;
use std::os::unix::fs::FileExt;

use tokio::fs::File;
use tokio::io::AsyncWriteExt;
use tokio::sync::{Semaphore, SemaphorePermit};

use super::{MAX_SMALL_BYTES, busy};
use crate::heavy::run_heavy;
use crate::{Error, Result};

/// In bytes, for the whole process. A small body draws on neither.
static MEMORY: Semaphore = Semaphore::const_new(64 << 20);
static DISK: Semaphore = Semaphore::const_new(4 << 30);

pub(super) struct Spool {
    /// What the client said it would send, or 0.
    announced: usize,
    length: usize,
    store: Store,
}

enum Store {
    Memory(Vec<u8>, Share),
    Disk(File, Share),
}

/// A whole body, which keeps its share while it is read.
pub(super) struct Saved {
    place: Place,
    pub length: usize,
    _share: Share,
}

enum Place {
    Memory(Vec<u8>),
    Disk(std::fs::File),
}

impl Saved {
    pub(super) fn read_at(&self, buffer: &mut [u8], offset: usize) -> io::Result<usize> {
        match &self.place {
            Place::Memory(bytes) => io::Read::read(&mut &bytes[offset..], buffer),
            Place::Disk(file) => file.read_at(buffer, offset as u64),
        }
    }
}

/// A part of a budget.
#[derive(Default)]
struct Share(Option<SemaphorePermit<'static>>);

impl Share {
    fn try_grow_to(&mut self, bytes: usize, budget: &'static Semaphore) -> bool {
        let lacking = bytes.saturating_sub(self.0.as_ref().map_or(0, SemaphorePermit::num_permits));
        let Ok(more) = budget.try_acquire_many(u32::try_from(lacking).unwrap_or(u32::MAX)) else {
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
        let bytes = Vec::with_capacity(announced.min(MAX_SMALL_BYTES));
        Self { announced, length: 0, store: Store::Memory(bytes, Share::default()) }
    }

    pub(super) fn len(&self) -> usize {
        self.length
    }

    /// The whole body, if it is small.
    pub(super) fn small(&self) -> Option<&[u8]> {
        match &self.store {
            Store::Memory(bytes, _) if self.length <= MAX_SMALL_BYTES => Some(bytes),
            _ => None,
        }
    }

    pub(super) async fn append(&mut self, piece: &[u8]) -> Result<()> {
        self.length += piece.len();
        if self.length > MAX_SMALL_BYTES {
            // From a fast client there is always more to read, and small calls would wait for all of it.
            tokio::task::yield_now().await;
            self.make_room().await?;
        }
        match &mut self.store {
            Store::Memory(bytes, _) => bytes.extend_from_slice(piece),
            Store::Disk(file, _) => write(file, piece).await?,
        }
        Ok(())
    }

    async fn make_room(&mut self) -> Result<()> {
        if let Store::Memory(bytes, share) = &mut self.store {
            let expected = self.length.max(self.announced);
            if share.try_grow_to(expected, &MEMORY) {
                bytes.reserve(expected - bytes.len());
            } else {
                let mut file = File::from(tempfile::tempfile().map_err(disk_failure)?);
                write(&mut file, bytes).await?;
                self.store = Store::Disk(file, Share::default());
            }
        }
        // Only what has really arrived counts here, so announcing much and stalling takes nothing.
        if let Store::Disk(_, share) = &mut self.store
            && !share.try_grow_to(self.length, &DISK)
        {
            return Err(busy());
        }
        Ok(())
    }

    pub(super) async fn save(self) -> Saved {
        match self.store {
            Store::Memory(bytes, _share) => {
                Saved { place: Place::Memory(bytes), length: self.length, _share }
            }
            Store::Disk(file, _share) => {
                Saved { place: Place::Disk(file.into_std().await), length: self.length, _share }
            }
        }
    }

    /// Gives its share back: from here on a [`Turn`](crate::heavy::Turn) accounts for a large body.
    pub(super) async fn into_bytes(self) -> Result<Vec<u8>> {
        match self.store {
            Store::Memory(bytes, _) => Ok(bytes),
            Store::Disk(file, _) => read_back(file, self.length).await.map_err(disk_failure),
        }
    }
}

async fn write(file: &mut File, bytes: &[u8]) -> Result<()> {
    // Each write under way takes a thread, and a crowd of uploads would start hundreds.
    static WRITERS: Semaphore = Semaphore::const_new(2);
    let _writer = WRITERS.acquire().await;
    file.write_all(bytes).await.map_err(disk_failure)?;
    file.flush().await.map_err(disk_failure)
}

async fn read_back(file: File, length: usize) -> io::Result<Vec<u8>> {
    let file = file.into_std().await;
    run_heavy(true, move || {
        let mut bytes = vec![0; length];
        file.read_exact_at(&mut bytes, 0).map(|()| bytes)
    })
}

pub(super) fn disk_failure(cause: io::Error) -> Error {
    let cause = anyhow::Error::new(cause).context("spooling a body to the temporary folder");
    Error { cause: Some(cause), ..busy() }
}

//! The text of a source's excerpts: JSON objects laid end to end, in zstd frames that are never
//! rewritten by a sync. Postgres's cost goes by rows and bytes, and this spends few of either.

use std::cell::RefCell;
use std::ops::Range;

use anyhow::Context;
use bytes::Bytes;
use serde::{Deserialize, Serialize};
use uuid::Uuid;
use zstd::bulk::{Compressor, Decompressor};
use zstd::zstd_safe::get_frame_content_size;

use crate::source::Source;

/// A chunk is closed once it holds this much. Reading one excerpt means inflating its chunk.
const CHUNK_BYTES: usize = 32 << 10;
const COMPRESSION_LEVEL: i32 = 1;

thread_local! {
    // Setting one up costs more than a small chunk does.
    static COMPRESSOR: RefCell<Compressor<'static>> = RefCell::default();
    static DECOMPRESSOR: RefCell<Decompressor<'static>> = RefCell::default();
}

/// Where one version of an excerpt's text is, among its source's chunks.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct TextAddress {
    pub chunk: i32,
    pub start: usize,
    pub length: usize,
}

impl TextAddress {
    pub fn range(self) -> Range<usize> {
        self.start..self.start + self.length
    }

    pub fn within(self, chunk: &[u8]) -> anyhow::Result<&[u8]> {
        chunk.get(self.range()).context("a text chunk is too short")
    }
}

/// A chunk to be stored.
pub struct NewChunk {
    pub source_id: Uuid,
    pub number: i32,
    pieces: Vec<Bytes>,
    pub length: usize,
}

/// Gives out addresses in new chunks.
pub struct Layout {
    source_id: Uuid,
    pub chunks: Vec<NewChunk>,
    /// How many chunks the source has, the new ones included.
    pub chunk_count: i32,
}

impl Layout {
    pub fn after(source: &Source) -> Self {
        Self { source_id: source.id, chunks: Vec::new(), chunk_count: source.chunk_count }
    }

    pub fn add(&mut self, piece: Bytes) -> TextAddress {
        let mut open = self.chunks.pop_if(|last| last.length < CHUNK_BYTES).unwrap_or_else(|| {
            self.chunk_count += 1;
            NewChunk {
                source_id: self.source_id,
                number: self.chunk_count - 1,
                pieces: Vec::new(),
                length: 0,
            }
        });
        let address = TextAddress { chunk: open.number, start: open.length, length: piece.len() };
        open.length += piece.len();
        open.pieces.push(piece);
        self.chunks.push(open);
        address
    }
}

impl NewChunk {
    pub fn compress(&self) -> anyhow::Result<Vec<u8>> {
        compress(&self.pieces.concat())
    }
}

pub fn compress(plain: &[u8]) -> anyhow::Result<Vec<u8>> {
    let compressed = COMPRESSOR.with_borrow_mut(|compressor| {
        compressor.set_compression_level(COMPRESSION_LEVEL)?;
        compressor.include_checksum(true)?;
        compressor.compress(plain)
    });
    compressed.context("compressing text")
}

pub fn decompress(compressed: &[u8]) -> anyhow::Result<Vec<u8>> {
    let length = get_frame_content_size(compressed).ok().flatten().context("a text chunk is damaged")?;
    let length = usize::try_from(length)?;
    let plain = DECOMPRESSOR.with_borrow_mut(|decompressor| decompressor.decompress(compressed, length));
    plain.context("reading a text chunk")
}

//! Reads a source's items back as JSON, without parsing them.
//!
//! The roster is read at one moment, and the text that it points to never changes. So the text can
//! follow a window at a time, and a slow reader holds neither a connection nor much memory.

use std::collections::VecDeque;
use std::io::Write;

use anyhow::Context;
use excerpta_foundation::Result;
use excerpta_foundation::caller::{Plugin, Tenant};
use excerpta_foundation::etag::Revision;
use excerpta_foundation::paging::Paging;
use uuid::Uuid;

use crate::chunks::{self, TextAddress};
use crate::provider::Ids;
use crate::roster::{Block, Entry, PLACES_PER_BLOCK};
use crate::rules::MAX_ENTRIES;
use crate::source::Key;
use crate::store::texts;

const WINDOW_BYTES: usize = 1 << 20;
/// A source with no more chunks than this comes whole with its roster, which saves a round trip.
const PREFETCHED_CHUNKS: i32 = 16;

/// Its key is the number of places that earlier pages have passed.
pub type ItemPaging = Paging<u32, MAX_ENTRIES>;

/// One page of items, to be taken in windows.
pub struct ItemPage {
    pub revision: Revision<Uuid>,
    tenant: Tenant,
    source_id: Uuid,
    unsent: VecDeque<Entry>,
    /// Compressed, and indexed by number: a source's chunks are numbered from 0 without a gap.
    prefetched: Option<Vec<Vec<u8>>>,
    next_cursor: Option<String>,
    progress: Progress,
}

#[derive(PartialEq)]
enum Progress {
    Unopened,
    Open,
    Closed,
}

/// Room in a window for the text at `address`.
struct Gap {
    address: TextAddress,
    at: usize,
}

impl ItemPage {
    pub async fn find(plugin: Plugin, key: &Key, paging: &ItemPaging) -> Result<Self> {
        let ids = Ids::of(&plugin);
        let mut page = Self {
            revision: Revision(None),
            tenant: plugin.tenant,
            source_id: Uuid::nil(),
            unsent: VecDeque::new(),
            prefetched: None,
            next_cursor: None,
            progress: Progress::Unopened,
        };
        if let Some(ids) = ids {
            page.source_id = ids.source(key.as_str());
            page.read_roster(paging).await?;
        }
        Ok(page)
    }

    async fn read_roster(&mut self, paging: &ItemPaging) -> Result<()> {
        let mut connection = self.tenant.warm_connection().await?;
        let source = sqlx::query!(
            r#"select revision, array(
                   select entries from roster_blocks
                   where workspace_id = $1 and source_id = $2
                       and number between $3::bigint / $5::integer and ($3 + $4 + vacancy_count) / $5
                   order by number
               ) as "blocks!",
               case when chunk_count <= $6 then array(
                   select compressed from text_chunks
                   where workspace_id = $1 and source_id = $2 order by number
               ) end as chunks
               from sources where workspace_id = $1 and id = $2"#,
            self.tenant.workspace_id(),
            self.source_id,
            i64::from(paging.after),
            paging.rows_to_fetch(),
            PLACES_PER_BLOCK,
            PREFETCHED_CHUNKS,
        )
        .fetch_optional(&mut *connection)
        .await;
        let Some(source) = connection.finish(source)? else { return Ok(()) };

        let mut entries = Vec::new();
        for bytes in &source.blocks {
            let passed = |(place, entry): (i32, Entry)| (place.unsigned_abs() + 1, entry);
            entries.extend(
                Block::decode(bytes)?.into_entries().map(passed).filter(|(passed, _)| *passed > paging.after),
            );
        }
        self.revision = Revision(Some(source.revision));
        self.prefetched = source.chunks;
        self.next_cursor = paging.cut(&mut entries, |(passed, _)| *passed);
        self.unsent = entries.into_iter().map(|(_, entry)| entry).collect();
        Ok(())
    }

    pub fn is_finished(&self) -> bool {
        self.progress == Progress::Closed
    }

    /// The next part of the answer.
    pub async fn next_window(&mut self) -> Result<Vec<u8>> {
        let (mut window, mut gaps) = self.lay_out_window().context("laying out items")?;
        match &self.prefetched {
            Some(chunks) => fill_from(chunks, &mut window, &mut gaps)?,
            None => self.fetch_and_fill(&mut window, &gaps).await?,
        }
        Ok(window)
    }

    /// Writes everything but the stored text, and leaves gaps for that.
    fn lay_out_window(&mut self) -> std::io::Result<(Vec<u8>, Vec<Gap>)> {
        let (mut window, mut gaps) = (Vec::new(), Vec::new());
        if self.progress == Progress::Unopened {
            window.extend_from_slice(br#"{"items":["#);
            self.progress = Progress::Open;
        }
        while window.len() < WINDOW_BYTES
            && let Some(Entry { excerpt, state, .. }) = self.unsent.pop_front()
        {
            // The stored object's closing brace is left off, so that two more fields can follow.
            let address = TextAddress { length: state.text.length - 1, ..state.text };
            gaps.push(Gap { address, at: window.len() });
            window.resize(window.len() + address.length, 0);
            let separator = if self.unsent.is_empty() { "" } else { "," };
            write!(window, r#","ref":"{excerpt}","deleted":{}}}{separator}"#, state.removed)?;
        }
        if self.unsent.is_empty() {
            write!(window, r#"],"nextCursor":{}}}"#, serde_json::json!(self.next_cursor))?;
            self.progress = Progress::Closed;
        }
        Ok((window, gaps))
    }

    async fn fetch_and_fill(&self, window: &mut [u8], gaps: &[Gap]) -> Result<()> {
        if gaps.is_empty() {
            return Ok(());
        }
        let wanted: Vec<_> = gaps.iter().map(|gap| (self.source_id, gap.address)).collect();
        let fill = |index: usize, text: &[u8]| {
            gaps[index].fill(window, text);
            Ok(())
        };
        let mut connection = self.tenant.warm_connection().await?;
        let filled = texts::visit(&mut connection, self.tenant.workspace_id(), &wanted, fill).await;
        connection.finish(filled)
    }
}

fn fill_from(prefetched: &[Vec<u8>], window: &mut [u8], gaps: &mut [Gap]) -> anyhow::Result<()> {
    gaps.sort_unstable_by_key(|gap| gap.address.chunk);
    for gaps in gaps.chunk_by(|a, b| a.address.chunk == b.address.chunk) {
        let compressed = prefetched.get(gaps[0].address.chunk.unsigned_abs() as usize);
        let chunk = chunks::decompress(compressed.context("a text chunk is missing")?)?;
        for gap in gaps {
            gap.fill(window, gap.address.within(&chunk)?);
        }
    }
    Ok(())
}

impl Gap {
    fn fill(&self, window: &mut [u8], text: &[u8]) {
        window[self.at..self.at + text.len()].copy_from_slice(text);
    }
}

//! Reads whole sources in order, a few megabytes at a time.

use std::collections::VecDeque;
use std::mem::take;
use std::sync::Arc;

use excerpta_foundation::Result;
use foldhash::HashMap;
use sqlx::PgConnection;
use uuid::Uuid;

use super::located::{self, Holder};
use super::texts;
use crate::chunks::TextAddress;
use crate::roster::{Block, PLACES_PER_BLOCK};

const BLOCKS_AT_ONCE: usize = 128;
const WINDOW_BYTES: usize = 4 << 20;

/// By plugin, key and place. The caller's transaction must hold the sources still.
pub struct Walk {
    workspace_id: Uuid,
    unread_blocks: VecDeque<(Uuid, i32)>,
    without_text: VecDeque<(Walked, TextAddress)>,
}

pub struct Walked {
    pub source: Arc<Holder>,
    pub r#ref: Uuid,
    pub removed: bool,
    pub hidden: bool,
    pub tags: Vec<String>,
    /// The item, as a JSON object.
    pub text: Vec<u8>,
}

impl Walk {
    /// Over these sources, or else all.
    pub async fn begin(
        transaction: &mut PgConnection,
        workspace_id: Uuid,
        only: Option<&[Uuid]>,
    ) -> Result<Self> {
        let sources = sqlx::query!(
            r#"select id as "id!", place_count as "place_count!" from (
                   select * from sources where workspace_id = $1 and $2::uuid[] is null
                   union all
                   select found.* from unnest($2) as wanted,
                       lateral (select * from sources where workspace_id = $1 and id = wanted limit 1) as found
               ) as chosen
               where place_count > 0 order by plugin_id, key"#,
            workspace_id,
            only,
        );
        let unread_blocks = sources.fetch_all(transaction).await?.into_iter().flat_map(|source| {
            (0..=(source.place_count - 1) / PLACES_PER_BLOCK).map(move |number| (source.id, number))
        });
        Ok(Self { workspace_id, unread_blocks: unread_blocks.collect(), without_text: VecDeque::new() })
    }

    /// `None` at the end.
    pub async fn next(&mut self, transaction: &mut PgConnection) -> Result<Option<Vec<Walked>>> {
        while self.without_text.is_empty() {
            if self.unread_blocks.is_empty() {
                return Ok(None);
            }
            self.read_blocks(transaction).await?;
        }
        let (mut window, mut addresses, mut bytes) = (Vec::new(), Vec::new(), 0);
        while bytes < WINDOW_BYTES
            && let Some((excerpt, address)) = self.without_text.pop_front()
        {
            bytes += address.length;
            addresses.push((excerpt.source.id, address));
            window.push(excerpt);
        }
        let fill = |index: usize, text: &[u8]| {
            window[index].text = text.into();
            Ok(())
        };
        texts::visit(transaction, self.workspace_id, &addresses, fill).await.map(|()| Some(window))
    }

    async fn read_blocks(&mut self, transaction: &mut PgConnection) -> Result<()> {
        let wanted: Vec<_> =
            self.unread_blocks.drain(..self.unread_blocks.len().min(BLOCKS_AT_ONCE)).collect();
        let mut holders = located::holders(transaction, self.workspace_id, None, &wanted).await?;
        holders.sort_by(|a, b| (&a.plugin_id, &a.key).cmp(&(&b.plugin_id, &b.key)));
        for mut holder in holders {
            let mut marks: HashMap<_, _> =
                take(&mut holder.marks).into_iter().map(|it| (it.excerpt, (it.hidden, it.tags))).collect();
            let blocks = take(&mut holder.blocks).into_iter().map(|bytes| Block::decode(&bytes));
            let mut blocks = blocks.collect::<Result<Vec<_>, _>>()?;
            blocks.sort_by_key(|block| block.number);
            let source = Arc::new(holder);
            for (_, entry) in blocks.into_iter().flat_map(Block::into_entries) {
                let (hidden, tags) = marks.remove(&entry.excerpt).unwrap_or_default();
                let (r#ref, removed) = (entry.excerpt, entry.state.removed);
                let excerpt =
                    Walked { source: source.clone(), r#ref, removed, hidden, tags, text: Vec::new() };
                self.without_text.push_back((excerpt, entry.state.text));
            }
        }
        Ok(())
    }
}

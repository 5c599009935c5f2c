//! What a segment knows of each document besides its terms. The postcard encoding of [`Stored`] is a format.

use anyhow::Context;
use excerpta_foundation::Result;
use excerpta_foundation::changes::Locator;
use futures_util::TryStreamExt;
use serde::{Deserialize, Serialize};
use sqlx::PgConnection;
use uuid::Uuid;

use crate::corpus::Document;

pub const RECORDS_PER_PAGE: u32 = 128;

pub struct Record {
    pub locator: Locator,
    pub time: Option<i64>,
    /// Of its searched text, in bytes.
    pub length: usize,
    /// Of the whole thing.
    pub bytes: usize,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    /// `None` if it is that of the record before.
    group: Option<Uuid>,
    place: i32,
    id: Uuid,
    time: Option<i64>,
    length: usize,
    bytes: usize,
}

impl Record {
    pub fn of(&Document { locator, time, bytes, texts, .. }: &Document<'_>) -> Self {
        Self { locator, time, length: texts.iter().map(|text| text.len()).sum(), bytes }
    }
}

pub fn encode(records: &[Record]) -> postcard::Result<Vec<u8>> {
    let mut last_group = Uuid::nil();
    let stored =
        records.iter().map(|&Record { locator: Locator { group, place, id }, time, length, bytes }| {
            let group = (std::mem::replace(&mut last_group, group) != group).then_some(group);
            Stored { group, place, id, time, length, bytes }
        });
    postcard::to_stdvec(&stored.collect::<Vec<_>>())
}

fn decode(page: &[u8]) -> postcard::Result<Vec<Record>> {
    let mut last_group = Uuid::nil();
    let record = |Stored { group, place, id, time, length, bytes }| {
        last_group = group.unwrap_or(last_group);
        Record { locator: Locator { group: last_group, place, id }, time, length, bytes }
    };
    Ok(postcard::from_bytes::<Vec<Stored>>(page)?.into_iter().map(record).collect())
}

/// Gives `visit` each page's records, with its index in `wanted`, which pairs a segment with a page's number.
pub async fn visit(
    connection: &mut PgConnection,
    workspace_id: Uuid,
    wanted: &[(Uuid, u32)],
    mut visit: impl FnMut(usize, Vec<Record>),
) -> Result<()> {
    if wanted.is_empty() {
        return Ok(());
    }
    let (segments, numbers): (Vec<_>, Vec<_>) =
        wanted.iter().map(|(segment, number)| (*segment, number.cast_signed())).unzip();
    let mut pages = sqlx::query_scalar!(
        r#"select (
               select records from search_pages
               where workspace_id = $1 and segment_id = wanted.segment and number = wanted.number
           ) as "records!"
           from unnest($2::uuid[], $3::integer[]) as wanted (segment, number)"#,
        workspace_id,
        &segments,
        &numbers,
    )
    .fetch(connection);
    for index in 0.. {
        let Some(page) = pages.try_next().await? else { break };
        visit(index, decode(&page).context("reading a page of the index")?);
    }
    Ok(())
}

/// A bit for each document of a segment that has changed since.
#[derive(Debug, sqlx::Type)]
#[sqlx(transparent)]
pub struct Dead(Vec<u8>);

impl Dead {
    pub fn contains(&self, document: u32) -> bool {
        self.0.get(document as usize / 8).is_some_and(|byte| byte >> (document % 8) & 1 == 1)
    }

    pub fn insert(&mut self, document: u32) {
        let index = document as usize / 8;
        self.0.resize(self.0.len().max(index + 1), 0);
        self.0[index] |= 1 << (document % 8);
    }

    pub fn count(&self) -> u32 {
        self.0.iter().map(|byte| byte.count_ones()).sum()
    }
}

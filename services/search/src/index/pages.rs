//! What a segment knows of each document besides its terms. The postcard encodings of [`Stored`] and
//! [`Bounds`] are formats.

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
    pub bytes: usize,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    /// `None` if it is that of the record before.
    group: Option<Uuid>,
    place: i32,
    id: Uuid,
    time: Option<i64>,
    bytes: usize,
}

/// The least and the greatest of what a page holds.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Bounds {
    pub locators: [Locator; 2],
    pub times: [Option<i64>; 2],
}

impl Record {
    pub fn of(&Document { locator, time, bytes, .. }: &Document<'_>) -> Self {
        Self { locator, time, bytes }
    }
}

impl Bounds {
    pub fn of(page: &[Record]) -> Option<Self> {
        let (locators, times) = (page.iter().map(|it| it.locator), page.iter().map(|it| it.time));
        Some(Self {
            locators: [locators.clone().min()?, locators.max()?],
            times: [times.clone().min()?, times.max()?],
        })
    }

    pub fn decode_all(bytes: &[u8]) -> anyhow::Result<Vec<Self>> {
        postcard::from_bytes(bytes).context("reading a segment's bounds")
    }
}

pub fn has_between<T: Ord>(sorted: &[T], [least, greatest]: [T; 2]) -> bool {
    sorted.get(sorted.partition_point(|it| *it < least)).is_some_and(|it| *it <= greatest)
}

pub fn encode(records: &[Record]) -> postcard::Result<Vec<u8>> {
    let mut last_group = Uuid::nil();
    let stored = records.iter().map(|&Record { locator: Locator { group, place, id }, time, bytes }| {
        let group = (std::mem::replace(&mut last_group, group) != group).then_some(group);
        Stored { group, place, id, time, bytes }
    });
    postcard::to_stdvec(&stored.collect::<Vec<_>>())
}

fn decode(page: &[u8]) -> postcard::Result<Vec<Record>> {
    let mut last_group = Uuid::nil();
    let record = |Stored { group, place, id, time, bytes }| {
        last_group = group.unwrap_or(last_group);
        Record { locator: Locator { group: last_group, place, id }, time, bytes }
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

//! Reads the index for a search.

use anyhow::Context;
use excerpta_foundation::Result;
use excerpta_foundation::changes::{Locator, Run, Subject};
use excerpta_foundation::heavy::run_heavy;
use futures_util::TryStreamExt;
use sqlx::PgConnection;
use uuid::Uuid;

use super::pages::{self, Bounds, Dead, RECORDS_PER_PAGE, Record};
use crate::corpus::Corpus;
use crate::matching::{self, Hit};
use crate::query::{Lists, Query};
use crate::spot;

const HEAVY_BYTES: usize = 128 << 10;
const TIDY_LOCATORS: usize = 50_000;

/// Where things have changed since the indexer last came, in order.
pub async fn unindexed(
    snapshot: &mut PgConnection,
    workspace_id: Uuid,
    subject: Subject,
) -> Result<Vec<Locator>> {
    let mut runs = sqlx::query_as!(
        Run,
        r#"select subject as "subject: _", group_id, entries, is_searched from changes
           where workspace_id = $1 and subject = $2 and is_searched
               and last > (select indexed from change_logs where workspace_id = $1)"#,
        workspace_id,
        subject as Subject,
    )
    .fetch(snapshot);
    let (mut locators, mut distinct) = (Vec::new(), TIDY_LOCATORS);
    while let Some(run) = runs.try_next().await? {
        locators.extend(run.locators());
        // A backlog may name the same things many times over.
        if locators.len() > 2 * distinct {
            run_heavy(true, || sort_distinct(&mut locators));
            distinct = locators.len().max(TIDY_LOCATORS);
        }
    }
    sort_distinct(&mut locators);
    Ok(locators)
}

pub fn sort_distinct(locators: &mut Vec<Locator>) {
    locators.sort();
    locators.dedup();
}

/// The matches in one page of a segment that are not marked dead.
pub struct PageHits {
    segment_id: Uuid,
    pub bounds: Bounds,
    pub hits: Vec<Hit>,
}

/// Gives `visit` the record and score of each hit.
pub async fn visit_records(
    snapshot: &mut PgConnection,
    workspace_id: Uuid,
    wanted: &[PageHits],
    mut visit: impl FnMut(&Record, f32),
) -> Result<()> {
    let numbers: Vec<_> = wanted.iter().map(|page| (page.segment_id, page_of(&page.hits[0]))).collect();
    let visit_page = |index: usize, records: Vec<Record>| {
        wanted[index]
            .hits
            .iter()
            .for_each(|hit| visit(&records[(hit.document % RECORDS_PER_PAGE) as usize], hit.score));
    };
    pages::visit(snapshot, workspace_id, &numbers, visit_page).await
}

fn page_of(hit: &Hit) -> u32 {
    hit.document / RECORDS_PER_PAGE
}

pub async fn hits(
    snapshot: &mut PgConnection,
    workspace_id: Uuid,
    corpus: &Corpus,
    query: &Query,
) -> Result<Vec<PageHits>> {
    let (least, greatest) = query.ranges();
    let mut segments =
        sqlx::query_file!("src/index/lookup.sql", workspace_id, corpus.subject as Subject, &least, &greatest)
            .fetch(snapshot);
    let mut found = Vec::new();
    while let Some(segment) = segments.try_next().await? {
        let is_heavy = segment.rows.len() > HEAVY_BYTES;
        let mut hits = run_heavy(is_heavy, || {
            let lists = lists_in(&segment.rows, query, segment.lengths.len())?;
            anyhow::Ok(matching::hits(query, corpus.fields, &lists, &segment.lengths))
        })?;
        hits.retain(|hit| !segment.dead.contains(hit.document));
        let bounds = if hits.is_empty() { Vec::new() } else { Bounds::decode_all(&segment.bounds)? };
        found.extend(hits.chunk_by(|a, b| page_of(a) == page_of(b)).map(|hits| PageHits {
            segment_id: segment.id,
            bounds: bounds[page_of(&hits[0]) as usize],
            hits: hits.into(),
        }));
    }
    Ok(found)
}

/// Leaves out the spots of documents that a shorter list has ruled out, which is most of a common term's.
fn lists_in(mut rows: &[u8], query: &Query, documents: usize) -> anyhow::Result<Lists> {
    let mut lists = query.empty_lists();
    let mut packed: Vec<_> = (0..lists.len()).map(|key| (key, Vec::new())).collect();
    while !rows.is_empty() {
        let (term, spots): (&str, &[u8]);
        ((term, spots), rows) = postcard::take_from_bytes(rows).context("reading a row of terms")?;
        query.keys_of(term).for_each(|(key, is_partial)| packed[key].1.push((spots, is_partial)));
    }
    packed.sort_by_cached_key(|(key, parts)| {
        (query.excluded.contains(key), parts.iter().map(|(spots, _)| spots.len()).sum::<usize>())
    });
    let mut wanted = vec![true; documents];
    for (key, parts) in packed {
        let list = &mut lists[key];
        parts
            .into_iter()
            .try_for_each(|(spots, is_partial)| spot::unpack(spots, is_partial, &wanted, list))?;
        if !query.excluded.contains(&key) {
            if list.is_empty() {
                break;
            }
            wanted.fill(false);
            list.iter().for_each(|spot| wanted[spot.document() as usize] = true);
        }
    }
    // A prefix has gathered the lists of many words.
    query.prefix_keys().for_each(|key| lists[key].sort_unstable());
    Ok(lists)
}

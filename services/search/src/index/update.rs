//! Changes one corpus's segments, under the workspace's index lock.
//!
//! Segments are never merged as they stand. One that is small or mostly dead is retired, and its living
//! documents are read again into the next.

use excerpta_foundation::Result;
use excerpta_foundation::changes::{Locator, Run, Subject};
use excerpta_foundation::heavy::Slice;
use sqlx::PgConnection;
use uuid::Uuid;

use super::draft::Draft;
use super::lookup::sort_distinct;
use super::pages::{self, Bounds, Dead, RECORDS_PER_PAGE, has_between};
use crate::corpus::Corpus;

/// About 25,000 excerpts. A draft is stored once a load has taken it past this.
const SEGMENT_BYTES: usize = 4 << 20;
const STEP_BYTES: usize = 2 * SEGMENT_BYTES;
const LOADED_AT_ONCE: usize = 200;
const HEAVY_DOCUMENTS: usize = 2000;

pub struct Update<'a> {
    transaction: &'a mut PgConnection,
    workspace_id: Uuid,
    corpus: &'a Corpus,
    segments: Vec<Segment>,
    draft: Draft,
    bytes_stored: usize,
    /// Not in a purge, which a caller waits for.
    gives_way: bool,
}

struct Segment {
    id: Uuid,
    document_count: u32,
    byte_count: usize,
    dead: Dead,
    /// For each page.
    bounds: Vec<Bounds>,
    has_new_dead: bool,
}

impl Segment {
    fn living_bytes(&self) -> usize {
        self.byte_count * (self.document_count - self.dead.count()) as usize / self.document_count as usize
    }
}

impl<'a> Update<'a> {
    pub async fn begin(
        transaction: &'a mut PgConnection,
        workspace_id: Uuid,
        corpus: &'a Corpus,
    ) -> Result<Self> {
        let rows = sqlx::query!(
            r#"select id, length(lengths) as "document_count!", byte_count, dead as "dead: Dead", bounds
               from search_segments where workspace_id = $1 and subject = $2"#,
            workspace_id,
            corpus.subject as Subject,
        );
        let mut segments = Vec::new();
        for row in rows.fetch_all(&mut *transaction).await? {
            segments.push(Segment {
                id: row.id,
                document_count: row.document_count.cast_unsigned(),
                byte_count: row.byte_count.cast_unsigned() as usize,
                dead: row.dead,
                bounds: Bounds::decode_all(&row.bounds)?,
                has_new_dead: false,
            });
        }
        Ok(Self {
            transaction,
            workspace_id,
            corpus,
            segments,
            draft: Draft::default(),
            bytes_stored: 0,
            gives_way: true,
        })
    }

    /// Indexes what the first of the runs name, in place of what was there. It gives how many of them it took:
    /// fewer than all, if their documents are large.
    pub async fn refresh(&mut self, runs: &[Run]) -> Result<usize> {
        let (mut taken, mut changed) = (0, Vec::new());
        while taken < runs.len() && self.bytes_stored < STEP_BYTES {
            let more = &runs[taken..runs.len().min(2 * taken + 1)];
            let of_corpus =
                more.iter().filter(|run| run.subject == self.corpus.subject).flat_map(Run::locators);
            let mut fresh: Vec<_> =
                of_corpus.filter(|locator| changed.binary_search(locator).is_err()).collect();
            sort_distinct(&mut fresh);
            self.add(&fresh).await?;
            changed.extend(fresh);
            changed.sort();
            taken += more.len();
        }
        let is_changed = |locator: &Locator| changed.binary_search(locator).is_ok();
        for (segment, document) in self.find(|range| has_between(&changed, range), is_changed).await? {
            self.segments[segment].dead.insert(document);
            self.segments[segment].has_new_dead = true;
        }
        Ok(taken)
    }

    /// Leaves no word of the documents that are erased, among those that these groups have ever held.
    pub async fn purge(
        &mut self,
        sorted_groups: &[Uuid],
        is_erased: impl Fn(&Locator) -> bool,
    ) -> Result<()> {
        self.gives_way = false;
        let found =
            self.find(|range| has_between(sorted_groups, range.map(|it| it.group)), is_erased).await?;
        let mut holders: Vec<Uuid> = found.iter().map(|(segment, _)| self.segments[*segment].id).collect();
        holders.dedup();
        for id in holders {
            self.retire(id).await?;
        }
        Ok(())
    }

    pub async fn retire(&mut self, id: Uuid) -> Result<()> {
        let Some(segment) = self.segments.extract_if(.., |segment| segment.id == id).next() else {
            return Ok(());
        };
        let wanted: Vec<_> =
            (0..segment.document_count.div_ceil(RECORDS_PER_PAGE)).map(|page| (id, page)).collect();
        let mut living = Vec::new();
        pages::visit(self.transaction, self.workspace_id, &wanted, |index, records| {
            let numbered = (wanted[index].1 * RECORDS_PER_PAGE..).zip(records);
            living.extend(
                numbered.filter(|(number, _)| !segment.dead.contains(*number)).map(|(_, it)| it.locator),
            );
        })
        .await?;
        sqlx::query!(
            "with terms as (delete from search_terms where workspace_id = $1 and segment_id = $3),
                 pages as (delete from search_pages where workspace_id = $1 and segment_id = $3)
             delete from search_segments where workspace_id = $1 and subject = $2 and id = $3",
            self.workspace_id,
            self.corpus.subject as Subject,
            id,
        )
        .execute(&mut *self.transaction)
        .await?;
        living.sort_unstable();
        self.add(&living).await
    }

    pub async fn finish(mut self) -> Result<()> {
        while let Some(id) = self.next_to_retire() {
            self.retire(id).await?;
        }
        for segment in self.segments.iter().filter(|segment| segment.has_new_dead) {
            sqlx::query!(
                "update search_segments set dead = $4, stale_since = least(stale_since, now())
                 where workspace_id = $1 and subject = $2 and id = $3",
                self.workspace_id,
                self.corpus.subject as Subject,
                segment.id,
                &segment.dead as &Dead,
            )
            .execute(&mut *self.transaction)
            .await?;
        }
        self.draft.store(self.transaction, self.workspace_id, self.corpus.subject).await
    }

    /// A segment joins a draft of at least half its size, so a document is read again only a few times.
    fn next_to_retire(&self) -> Option<Uuid> {
        let room = SEGMENT_BYTES.saturating_sub(self.draft.bytes).min(2 * self.draft.bytes);
        let is_due = |it: &&Segment| it.living_bytes() <= room || 2 * it.dead.count() >= it.document_count;
        self.segments
            .iter()
            .filter(is_due)
            .min_by_key(|segment| segment.living_bytes())
            .map(|segment| segment.id)
    }

    async fn add(&mut self, locators: &[Locator]) -> Result<()> {
        let is_heavy = locators.len() > HEAVY_DOCUMENTS && self.gives_way;
        for locators in locators.chunks(LOADED_AT_ONCE) {
            let (slice, draft) = (Slice::begin(), &mut self.draft);
            (self.corpus.load)(self.transaction, self.workspace_id, locators, &mut |document| {
                draft.add(document)
            })
            .await?;
            if draft.bytes >= SEGMENT_BYTES {
                self.bytes_stored += draft.bytes;
                std::mem::take(draft).store(self.transaction, self.workspace_id, self.corpus.subject).await?;
            }
            if is_heavy {
                slice.give_way().await;
            }
        }
        Ok(())
    }

    /// Gives the index of its segment and its number there for each document that is wanted, dead or not.
    /// `may_hold` rules pages out by their least and greatest locators.
    async fn find(
        &mut self,
        may_hold: impl Fn([Locator; 2]) -> bool,
        is_wanted: impl Fn(&Locator) -> bool,
    ) -> Result<Vec<(usize, u32)>> {
        let (mut wanted, mut owners, mut found) = (Vec::new(), Vec::new(), Vec::new());
        for (index, segment) in self.segments.iter().enumerate() {
            for (page, _) in (0..).zip(&segment.bounds).filter(|(_, bounds)| may_hold(bounds.locators)) {
                wanted.push((segment.id, page));
                owners.push(index);
            }
        }
        pages::visit(self.transaction, self.workspace_id, &wanted, |index, records| {
            let numbered = (wanted[index].1 * RECORDS_PER_PAGE..).zip(records);
            let chosen = numbered.filter(|(_, record)| is_wanted(&record.locator));
            found.extend(chosen.map(|(number, _)| (owners[index], number)));
        })
        .await?;
        Ok(found)
    }
}

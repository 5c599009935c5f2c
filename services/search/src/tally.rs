//! Counts a search's matches and shortlists the best, from a scan of what is not indexed and from the index.

use excerpta_foundation::Result;
use excerpta_foundation::changes::Locator;
use sqlx::PgConnection;
use uuid::Uuid;

use crate::corpus::{self, Document};
use crate::index::{self, Bounds, PageHits, Record, has_between};
use crate::matching;
use crate::ranking::{Rank, Shortlist};
use crate::search::Search;

const SCANNED_AT_ONCE: usize = 8192;

pub struct Tally<'a> {
    search: &'a Search,
    pub shortlist: Shortlist,
    pub total: usize,
}

impl<'a> Tally<'a> {
    pub fn new(search: &'a Search, shortlist: Shortlist) -> Self {
        Self { search, shortlist, total: 0 }
    }

    pub async fn take(&mut self, snapshot: &mut PgConnection, workspace_id: Uuid) -> Result<()> {
        let Search { corpus, query, terms } = self.search;
        let unindexed = index::unindexed(snapshot, workspace_id, corpus.subject).await?;
        self.scan(snapshot, workspace_id, &unindexed).await?;

        let mut pages = index::hits(snapshot, workspace_id, corpus, query).await?;
        pages.retain(|page| terms.overlaps(page.bounds.times));
        let (certain, doubtful): (Vec<_>, Vec<_>) =
            pages.into_iter().partition(|PageHits { bounds, .. }| {
                bounds.times.iter().all(|time| terms.overlaps([*time; 2]))
                    && !has_between(&unindexed, bounds.locators)
            });
        let count_if_current = |record: &Record, score| {
            if unindexed.binary_search(&record.locator).is_err() {
                self.count(record, score);
            }
        };
        index::visit_records(snapshot, workspace_id, &doubtful, count_if_current).await?;
        self.total += certain.iter().map(|page| page.hits.len()).sum::<usize>();
        self.shortlist_from(snapshot, workspace_id, certain).await
    }

    async fn scan(
        &mut self,
        snapshot: &mut PgConnection,
        workspace_id: Uuid,
        locators: &[Locator],
    ) -> Result<()> {
        let Search { corpus, query, .. } = self.search;
        let (mut lists, mut buffer) = (query.empty_lists(), String::new());
        let mut judge = |document: &Document<'_>| {
            lists.iter_mut().for_each(Vec::clear);
            document.visit_facets(0, &mut buffer, |facet, spot| query.note(facet, spot, &mut lists));
            if !query.terms.is_empty()
                && query.admits(&lists)
                && query.may_occur_in(document.texts, &mut buffer)
            {
                corpus::visit_tokens(document.texts, 0, &mut buffer, |token, spot| {
                    query.note(token.folded, spot, &mut lists)
                });
            }
            for hit in matching::hits(query, corpus.fields, &lists, &[document.length()]) {
                self.count(&Record::of(document), hit.score);
            }
        };
        for locators in locators.chunks(SCANNED_AT_ONCE) {
            (corpus.load)(snapshot, workspace_id, locators, &mut judge).await?;
        }
        Ok(())
    }

    /// Reads the most promising pages first, and stops once no other could reach the shortlist.
    async fn shortlist_from(
        &mut self,
        snapshot: &mut PgConnection,
        workspace_id: Uuid,
        pages: Vec<PageHits>,
    ) -> Result<()> {
        let mut pages: Vec<_> =
            pages.into_iter().filter_map(|page| Some((self.best_hope(&page)?, page))).collect();
        pages.sort_unstable_by_key(|(hope, _)| *hope);
        let (mut pages, mut at_once) = (pages.into_iter().peekable(), self.shortlist.room);
        loop {
            let hopeful =
                std::iter::from_fn(|| pages.next_if(|(hope, _)| self.shortlist.has_room_for(*hope)));
            let wanted: Vec<_> = hopeful.map(|(_, page)| page).take(at_once).collect();
            if wanted.is_empty() {
                return Ok(());
            }
            index::visit_records(snapshot, workspace_id, &wanted, |record, score| self.offer(record, score))
                .await?;
            at_once *= 4;
        }
    }

    /// No hit of the page that may come after the cursor can rank better than this.
    fn best_hope(&self, page: &PageHits) -> Option<Rank> {
        let Bounds { locators: [least, greatest], times: [oldest, newest] } = page.bounds;
        let scores = page.hits.iter().map(|hit| hit.score);
        let ahead = scores.filter(|score| self.rank(*score, oldest, greatest) > self.shortlist.after);
        ahead.reduce(f32::max).map(|score| self.rank(score, newest, least))
    }

    fn count(&mut self, record: &Record, score: f32) {
        if self.search.terms.overlaps([record.time; 2]) {
            self.total += 1;
            self.offer(record, score);
        }
    }

    fn offer(&mut self, record: &Record, score: f32) {
        self.shortlist.offer(self.rank(score, record.time, record.locator), record.bytes);
    }

    fn rank(&self, score: f32, time: Option<i64>, locator: Locator) -> Rank {
        Rank::of(score, time, locator, self.search.terms.order.unwrap_or_default())
    }
}

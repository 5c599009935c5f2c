//! One search, from its parameters to its page of results.

use excerpta_foundation::body::MAX_SMALL_BYTES;
use excerpta_foundation::caller::Tenant;
use excerpta_foundation::changes::Locator;
use excerpta_foundation::database::BEGIN_SNAPSHOT;
use excerpta_foundation::heavy::run_heavy;
use excerpta_foundation::paging::{Paging, Pair};
use excerpta_foundation::{Error, Result, queue};
use serde::{Deserialize, Serialize};
use sqlx::{Executor, PgConnection};
use utoipa::{IntoParams, ToSchema};
use xxhash_rust::xxh3::xxh3_64;

use crate::corpus::{Corpus, Facet, Searchable};
use crate::matching::{self, Match};
use crate::query::Query;
use crate::ranking::{Order, Rank, Shortlist};
use crate::tally::Tally;

const MAX_QUERY_LENGTH: usize = 500;
const MAX_REPEATS: usize = 40;
const MAX_OFFSET: usize = 100_000;

/// Its key starts with a hash of the search, so that another search refuses it.
pub type SearchPaging = Paging<Pair<u64, Rank>, 1000, 50>;

#[derive(Default, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct SearchTerms {
    /// Every term must occur. A term matches whole words and their beginnings, and any run of Chinese,
    /// Japanese or Korean. Quotation marks make a phrase. Case, accents, width and traditional forms make no
    /// difference.
    #[param(nullable = false, max_length = 500)]
    q: Option<String>,
    /// Only from this time on, in milliseconds: an excerpt's `time`, or the `updatedAt` of a note or card.
    #[param(nullable = false)]
    since: Option<i64>,
    /// Only before this time.
    #[param(nullable = false)]
    before: Option<i64>,
    /// `relevance`, the default, puts the newest first among equals. `written` is the order first written,
    /// a source at a time.
    #[param(inline, nullable = false)]
    pub(crate) order: Option<Order>,
    /// How many results the first page passes over, for a list that can be scrolled to any place. With a
    /// `cursor` it makes no difference.
    #[param(nullable = false, maximum = 100_000)]
    offset: Option<usize>,
}

impl SearchTerms {
    pub fn of(q: &str) -> Self {
        Self { q: Some(q.into()), ..Self::default() }
    }

    /// Whether the period may hold a time from the first to the second. `None` is in no period, and before all.
    pub(crate) fn overlaps(&self, [oldest, newest]: [Option<i64>; 2]) -> bool {
        self.since.is_none_or(|since| newest >= Some(since))
            && self.before.is_none_or(|before| newest.is_some() && oldest < Some(before))
    }
}

/// One page of what a search found.
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Results<T> {
    pub items: Vec<T>,
    /// Send it as `cursor`, with the same search, to get the next page. It is `null` on the last.
    #[schema(required)]
    pub next_cursor: Option<String>,
    /// How many there are on all pages.
    pub total: usize,
}

#[derive(Serialize)]
pub struct Found<T> {
    #[serde(flatten)]
    pub thing: T,
    matches: Vec<Match>,
}

pub struct Search {
    pub(crate) corpus: &'static Corpus,
    pub(crate) query: Query,
    pub(crate) terms: SearchTerms,
}

pub fn checked(q: Option<&str>) -> Result<&str> {
    let too_long =
        || Error::bad_parameter("q", format!("must be at most {MAX_QUERY_LENGTH} characters long"));
    Some(q.unwrap_or_default()).filter(|typed| typed.chars().count() <= MAX_QUERY_LENGTH).ok_or_else(too_long)
}

impl Search {
    pub fn new(corpus: &'static Corpus, terms: SearchTerms) -> Result<Self> {
        let query = Query::parse(checked(terms.q.as_deref())?);
        if query.most_repeats() > MAX_REPEATS {
            return Err(Error::bad_parameter(
                "q",
                format!("must not have one word or character more than {MAX_REPEATS} times"),
            ));
        }
        if terms.offset > Some(MAX_OFFSET) {
            return Err(Error::bad_parameter("offset", format!("must be at most {MAX_OFFSET}")));
        }
        Ok(Self { corpus, query, terms })
    }

    /// Keeps only what has this facet, if a value is given.
    pub fn only(mut self, name: &'static str, value: Option<&str>) -> Self {
        let key = value.map(|value| self.query.facet_key(Facet(name, value)));
        self.query.required.extend(key);
        self
    }

    pub fn without(mut self, facet: Facet<'_>) -> Self {
        let key = self.query.facet_key(facet);
        self.query.excluded.push(key);
        self
    }

    /// `read` gives the things at some locators, in any order.
    pub async fn run<T: Searchable + Send>(
        &self,
        tenant: &Tenant,
        mut paging: SearchPaging,
        read: impl AsyncFnOnce(&mut PgConnection, &[Locator]) -> Result<Vec<T>>,
    ) -> Result<Results<Found<T>>> {
        let SearchTerms { since, before, order, .. } = self.terms;
        let own_hash = xxh3_64(
            format!("{} {:?}", self.query.describe(), (since, before, order.unwrap_or_default())).as_bytes(),
        );
        let Pair(sent_hash, after) = paging.after;
        if after != Rank::default() && sent_hash != own_hash {
            return Err(Error::bad_parameter(
                "cursor",
                "must be a `nextCursor` of a search with the same parameters",
            ));
        }
        // A workspace's searches line up, so that they hold one connection between them.
        let _front = queue::wait("search", tenant.workspace_id()).await;
        let mut connection = tenant.warm_connection().await?;
        connection.execute(BEGIN_SNAPSHOT).await?;
        let offset = self.terms.offset.filter(|_| after == Rank::default()).unwrap_or(0);
        let mut tally = Tally::new(self, Shortlist::new(after, offset + usize::from(paging.limit) + 1));
        tally.take(&mut connection, tenant.workspace_id()).await?;

        let (total, mut chosen) = (tally.total, tally.shortlist.into_sorted());
        chosen.drain(..offset.min(chosen.len()));
        paging.shrink_to(chosen.iter().map(|(_, bytes)| *bytes));
        let next_cursor = paging.cut(&mut chosen, |(rank, _)| Pair(own_hash, *rank));
        let is_heavy = chosen.iter().map(|(_, bytes)| bytes).sum::<usize>() > MAX_SMALL_BYTES;
        let mut chosen: Vec<Rank> = chosen.into_iter().map(|(rank, _)| rank).collect();
        chosen.sort_unstable_by_key(|rank| rank.locator);
        let locators: Vec<Locator> = chosen.iter().map(|rank| rank.locator).collect();
        let mut things =
            if locators.is_empty() { Vec::new() } else { read(&mut connection, &locators).await? };
        connection.execute("commit").await?;
        connection.keep();

        things
            .sort_by_cached_key(|thing| locators.binary_search(&thing.locator()).map(|index| chosen[index]));
        let highlight = |thing: T| Found {
            matches: matching::matches(&self.query, self.corpus.fields, thing.texts()),
            thing,
        };
        let items = run_heavy(is_heavy, || things.into_iter().map(highlight).collect());
        Ok(Results { items, next_cursor, total })
    }
}

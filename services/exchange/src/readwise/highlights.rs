//! Excerpts, as highlights: the mirror says which, and their text is read where it is stored.

use excerpta_excerpts::{Wanted, visit_excerpts};
use excerpta_foundation::changes::Locator;
use excerpta_foundation::{Error, Result};
use foldhash::HashMap;
use serde::Serialize;
use sqlx::PgConnection;
use uuid::Uuid;

use super::books::Library;
use super::entry::{Anchor, link_of};
use super::paging::Paging;
use super::tags::Tag;
use super::time::{Period, Time};
use super::{Client, MAX_ID, mirror, only_plugin};
use crate::highlight::Highlight;

/// A page that goes by its number cannot end early.
const MAX_PAGE_BYTES: i32 = 16 << 20;

/// A row of `readwise_highlights`.
#[derive(Debug, sqlx::Type)]
#[sqlx(type_name = "readwise_highlight")]
pub struct Listing {
    pub id: i64,
    pub r#ref: Uuid,
    pub book_id: i64,
    pub source_id: Uuid,
    pub created_at: Time,
    pub updated_at: Time,
    pub highlighted_at: Option<Time>,
    pub place: i32,
    pub is_deleted: bool,
    pub bytes: i32,
}

#[derive(Clone, Copy, Default)]
pub struct HighlightFilter {
    pub updated: Period,
    pub highlighted: Period,
    pub with_deleted: bool,
}

/// A stretch of the highlights of some books, which it takes in their order.
pub struct Stretch<'a> {
    pub book_ids: &'a [i64],
    /// These two are for the first book.
    pub first_place: i32,
    pub skipped: i64,
    pub length: i64,
}

/// The fields that the lists and the export call the same.
#[derive(Serialize)]
struct Shared {
    id: i64,
    text: String,
    note: String,
    location: Option<i64>,
    location_type: String,
    color: String,
    highlighted_at: Option<Time>,
    created_at: Time,
    url: Option<String>,
    book_id: i64,
    external_id: (),
    tags: Vec<Tag>,
}

#[derive(Serialize)]
pub struct ListedHighlight {
    #[serde(flatten)]
    shared: Shared,
    updated: Time,
}

#[derive(Serialize)]
pub struct ExportedHighlight {
    #[serde(flatten)]
    shared: Shared,
    is_deleted: bool,
    updated_at: Time,
    end_location: Option<i64>,
    is_favorite: bool,
    is_discard: bool,
    readwise_url: String,
}

/// A listing with its text. One that was erased has none.
pub struct Whole {
    pub listing: Listing,
    item: Highlight,
    pub tags: Vec<Tag>,
    is_hidden: bool,
}

/// A live highlight that the client may read, and the plugin that wrote it.
pub async fn locate(client: &Client, id: i64) -> Result<(Listing, String)> {
    mirror::catch_up(client).await?;
    let found = sqlx::query!(
        r#"select (id, ref, book_id, source_id, created_at, updated_at, highlighted_at, place, is_deleted, bytes)::readwise_highlight
               as "listing!: Listing", plugin_id
           from readwise_highlights,
               lateral (select plugin_id from readwise_books where workspace_id = $1 and id = book_id limit 1) as book
           where workspace_id = $1 and id = $2 and not is_deleted and ($3::text is null or plugin_id = $3)"#,
        client.workspace_id(),
        id,
        only_plugin(client),
    );
    let found = client.tenant().fetch_all(found).await?.pop().ok_or_else(|| Error::not_found("highlight"))?;
    Ok((found.listing, found.plugin_id))
}

pub async fn one(client: &Client, id: i64) -> Result<Whole> {
    let (listing, _) = locate(client, id).await?;
    let mut connection = client.tenant().warm_connection().await?;
    let found = with_text(&mut connection, client.workspace_id(), vec![listing]).await;
    connection.finish(found)?.pop().ok_or_else(|| Error::not_found("highlight"))
}

/// Gives how many there are on all pages, too.
pub async fn list(
    client: &Client,
    book_id: Option<i64>,
    filter: HighlightFilter,
    paging: &Paging,
) -> Result<(i64, Vec<Whole>)> {
    mirror::catch_up(client).await?;
    let (mut total, mut book_ids, mut skipped) = (0, Vec::new(), 0);
    for (id, count) in count_by_book(client, book_id, filter).await? {
        if count > 0 && total + count > paging.offset() && total < paging.offset() + paging.size {
            skipped = skipped.max(paging.offset() - total);
            book_ids.push(id);
        }
        total += count;
    }
    let stretch = Stretch { book_ids: &book_ids, first_place: 0, skipped, length: paging.size };
    let mut connection = client.tenant().warm_connection().await?;
    let found = async {
        let listings = listings(&mut connection, client.workspace_id(), filter, stretch).await?;
        if count_within(&listings, MAX_PAGE_BYTES) < listings.len() {
            let cause =
                format!("must be smaller: this page would hold more than {} MiB", MAX_PAGE_BYTES >> 20);
            return Err(Error::bad_parameter("page_size", cause));
        }
        with_text(&mut connection, client.workspace_id(), listings).await
    }
    .await;
    Ok((total, connection.finish(found)?))
}

/// Each book that may have a highlight which passes the filter, the oldest first, with how many it has.
async fn count_by_book(
    client: &Client,
    book_id: Option<i64>,
    filter: HighlightFilter,
) -> Result<Vec<(i64, i64)>> {
    let counts = sqlx::query!(
        r#"select id, case when coalesce($4, $5, $6, $7::bigint) is null then live_count else (
                   select count(*) from readwise_highlights
                   where workspace_id = $1 and book_id = b.id and place >= 0 and not is_deleted
                       and ($4::bigint is null or updated_at > $4) and ($5::bigint is null or updated_at < $5)
                       and ($6::bigint is null or highlighted_at > $6) and ($7::bigint is null or highlighted_at < $7)
               ) end as "count!"
           from readwise_books b
           where workspace_id = $1 and id between coalesce($2::bigint, 0) and coalesce($2, $8)
               and ($3::text is null or plugin_id = $3)
               and ($4 is null or updated_at > $4) and ($6 is null or last_highlight_at > $6)
           order by created_at, id"#,
        client.workspace_id(),
        book_id,
        only_plugin(client),
        filter.updated.after as _,
        filter.updated.before as _,
        filter.highlighted.after as _,
        filter.highlighted.before as _,
        MAX_ID,
    );
    client.tenant().fetch_all(counts.map(|book| (book.id, book.count))).await
}

pub async fn listings(
    connection: &mut PgConnection,
    workspace_id: Uuid,
    filter: HighlightFilter,
    stretch: Stretch<'_>,
) -> Result<Vec<Listing>> {
    let listings = sqlx::query_as!(
        Listing,
        r#"select id, ref, book_id, source_id, created_at as "created_at: Time", updated_at as "updated_at: Time",
               highlighted_at as "highlighted_at: Time", place, is_deleted, bytes
           from unnest($2::bigint[]) with ordinality as books (book, turn), lateral (
               select * from readwise_highlights
               where workspace_id = $1 and book_id = book and place >= 0
                   and place >= case when turn = 1 then $3 else 0 end and ($6 or not is_deleted)
                   and ($7::bigint is null or updated_at > $7) and ($8::bigint is null or updated_at < $8)
                   and ($9::bigint is null or highlighted_at > $9) and ($10::bigint is null or highlighted_at < $10)
               order by place, ref offset case when turn = 1 then $4::bigint else 0 end limit $5
           ) as listed
           limit $5"#,
        workspace_id,
        stretch.book_ids,
        stretch.first_place,
        stretch.skipped,
        stretch.length,
        filter.with_deleted,
        filter.updated.after as _,
        filter.updated.before as _,
        filter.highlighted.after as _,
        filter.highlighted.before as _,
    );
    Ok(listings.fetch_all(connection).await?)
}

/// How many of the first have no more than `room` bytes of text between them.
pub fn count_within(listings: &[Listing], mut room: i32) -> usize {
    let fits = |listing: &&Listing| {
        room -= listing.bytes;
        room >= 0
    };
    listings.iter().take_while(fits).count()
}

/// It leaves out a live one that has just moved or been erased. The next call finds what became of it.
pub async fn with_text(
    connection: &mut PgConnection,
    workspace_id: Uuid,
    listings: Vec<Listing>,
) -> Result<Vec<Whole>> {
    let mut locators: Vec<Locator> =
        listings.iter().map(|it| Locator { group: it.source_id, place: it.place, id: it.r#ref }).collect();
    locators.sort_unstable();
    let mut stored = HashMap::default();
    visit_excerpts(connection, workspace_id, Wanted::At(&locators), |found, text| {
        let tags = found.tags.iter().map(|name| Tag::named(name)).collect();
        stored.insert(found.locator.id, (Highlight::stored(text)?, tags, found.hidden));
        Ok(())
    })
    .await?;
    let whole = listings.into_iter().filter_map(|listing| {
        let (item, tags, is_hidden) =
            stored.remove(&listing.r#ref).or(listing.is_deleted.then(Default::default))?;
        Some(Whole { listing, item, tags, is_hidden })
    });
    Ok(whole.collect())
}

impl Whole {
    pub fn listed(self) -> ListedHighlight {
        ListedHighlight { updated: self.listing.updated_at, shared: self.into_shared() }
    }

    /// That the user has hidden it is for a plugin that may read all.
    pub fn exported(self, library: &Library, may_read_all: bool) -> ExportedHighlight {
        ExportedHighlight {
            is_deleted: self.listing.is_deleted,
            updated_at: self.listing.updated_at,
            end_location: self.item.location.as_deref().and_then(numbers_in).and_then(|(_, end)| end),
            is_favorite: self.tags.iter().any(|tag| tag.name == "favorite"),
            is_discard: self.is_hidden && may_read_all,
            readwise_url: library.link(&[("excerpt", &self.listing.r#ref.to_string())]),
            shared: self.into_shared(),
        }
    }

    fn into_shared(self) -> Shared {
        let Self { listing: Listing { id, book_id, created_at, .. }, item, tags, .. } = self;
        let (location_type, url) = (Anchor::of(&item).location_type, link_of(&item));
        Shared {
            id,
            text: item.quote,
            note: item.note.unwrap_or_default(),
            location: item.location.as_deref().and_then(numbers_in).map(|(start, _)| start),
            location_type: location_type.filter(|it| !it.is_empty()).unwrap_or_else(|| "order".into()),
            color: item.color.unwrap_or_default(),
            highlighted_at: item.time.and_then(Time::of_ms),
            created_at,
            url,
            book_id,
            external_id: (),
            tags,
        }
    }
}

/// The number or the range that a location ends in, as in `12`, `p. 12`, `第12页`, `3 of 250` and `loc. 100-102`.
fn numbers_in(location: &str) -> Option<(i64, Option<i64>)> {
    let whole = |text: &str| {
        text.split('.').next()?.parse().ok().filter(|it: &i64| it.unsigned_abs() <= MAX_ID.unsigned_abs())
    };
    if let Some(number) = whole(location).filter(|_| location.parse::<f64>().is_ok()) {
        return Some((number, None));
    }
    let location = location.split(" of ").next()?.replace(", ", " ").replace(',', "");
    let last = location
        .rsplit(' ')
        .map(|word| word.trim_matches(|it: char| !it.is_ascii_digit()))
        .find(|it| !it.is_empty())?;
    let (start, end) = last.split_once(['-', '–']).map_or((last, None), |(start, end)| (start, whole(end)));
    Some((whole(start)?, end))
}

//! `POST /highlights/`: one sync over all the books that it names.

use std::mem::take;
use std::sync::Arc;

use excerpta_excerpts::Walk;
use excerpta_excerpts::erasure::blocked;
use excerpta_excerpts::import::{Import, Refusal, Row, Shelf, Writer};
use excerpta_foundation::body::{MAX_BATCH_BYTES, Upload};
use excerpta_foundation::error::Kind;
use excerpta_foundation::heavy::{map_on_all_cores, run_heavy};
use excerpta_foundation::write::{Lock, Write};
use excerpta_foundation::{App, Error, Result, queue};
use foldhash::{HashMap, HashSet};
use serde::Serialize;
use uuid::Uuid;

use super::books::{self, BookFilter, Library, ListedBook};
use super::entry::{Entries, Entry, Facts, read_entries};
use super::identity::Candidates;
use super::links::{self, Link};
use super::time::Time;
use super::{Client, id_of};
use crate::highlight::Highlight;
use crate::import::naming::UNTITLED;
use crate::import::sink::row;

/// What `links` has for a call.
type Linked = HashMap<u128, String>;

#[derive(Serialize)]
pub struct TouchedBook {
    #[serde(flatten)]
    book: ListedBook,
    modified_highlights: Vec<i64>,
}

/// The entries of one book.
struct Draft {
    source_id: Uuid,
    shelf: Shelf,
    facts: Facts,
    entries: Entries,
    /// Only for a book in which an entry may mean another highlight than that of its own id.
    candidates: Option<Candidates>,
}

#[derive(sqlx::Type)]
#[sqlx(type_name = "readwise_book_facts")]
struct BookFacts {
    id: i64,
    source_id: Uuid,
    is_changed: bool,
    last_highlight_at: Option<Time>,
    category: Option<String>,
    source_type: Option<String>,
    cover_url: Option<String>,
}

#[derive(Default)]
struct Settled {
    rows: Vec<Row>,
    books: Vec<BookFacts>,
    links: Vec<Link>,
    /// By book.
    highlight_ids: HashMap<i64, Vec<i64>>,
}

pub async fn create(app: &App, client: &Client, body: Upload<MAX_BATCH_BYTES>) -> Result<Vec<TouchedBook>> {
    let _front = queue::wait("import", client.workspace_id()).await;
    let (body, turn) = body.decode().await?;
    let (entries, is_heavy) = (body.read(read_entries)?, turn.is_some());
    let library = Library::of(app, client.workspace_id());
    let created = client.write(Lock::Workspace, async |write| {
        let mut import = begin(write).await?;
        let writer = import.writer();
        let linked = links::find(write, entries.iter().filter_map(|entry| entry.identity.link)).await?;
        let mut drafts = run_heavy(is_heavy, || drafts_of(entries, &writer, &linked));
        find_candidates(write, &mut drafts).await?;
        let Settled { rows, books, links, mut highlight_ids } =
            run_heavy(is_heavy, || settle(drafts, &writer, &linked));
        links::keep(write, links).await?;
        if let Some((_, refusal)) = import.add(write, &writer, rows).await?.pop() {
            return Err(match refusal {
                Refusal::BrokenRule(rule) => {
                    Error::invalid("/highlights", format!("has one that is too large: {rule}"))
                }
                Refusal::SourceErased => blocked(),
                Refusal::Repeated => anyhow::anyhow!("a highlight was settled twice").into(),
            });
        }
        let touched = describe(write, books).await?.into_iter().map(|book| TouchedBook {
            modified_highlights: highlight_ids.remove(&book.id).unwrap_or_default(),
            book: book.listed(&library),
        });
        Ok(touched.collect())
    });
    created.await
}

/// A first write registers the provider, under the installation's name.
pub async fn begin(write: &mut Write<'_>) -> Result<Import> {
    let plugin_id = write.caller.plugin_id().unwrap_or_default();
    let name = sqlx::query_scalar!(
        "select name from installations where workspace_id = $1 and plugin_id = $2",
        write.workspace_id,
        plugin_id,
    );
    let name = name.fetch_optional(&mut *write.connection).await?;
    Import::begin(write, plugin_id, name.as_deref().unwrap_or(plugin_id), false).await
}

fn linked_id<'a>(linked: &'a Linked, entry: &Entry) -> Option<&'a String> {
    linked.get(&entry.identity.link?)
}

fn drafts_of(entries: Entries, writer: &Writer, linked: &Linked) -> Vec<Draft> {
    let (mut drafts, mut indexes) = (Vec::new(), HashMap::default());
    for mut entry in entries {
        let (source_id, fingerprint) = (writer.source_id(&entry.shelf.key), entry.identity.fingerprint());
        let index = *indexes.entry(source_id).or_insert_with(|| {
            let shelf = Shelf { fingerprint: Some(fingerprint), ..entry.shelf.clone() };
            drafts.push(Draft {
                source_id,
                shelf,
                facts: Facts::default(),
                entries: Vec::new(),
                candidates: None,
            });
            drafts.len() - 1
        });
        let draft = &mut drafts[index];
        draft.shelf.fingerprint.take_if(|it| *it != fingerprint || linked_id(linked, &entry).is_some());
        draft.shelf.details.url = draft.shelf.details.url.take().or(entry.shelf.details.url.take());
        draft.facts.update(take(&mut entry.facts));
        draft.entries.push(entry);
    }
    drafts
}

async fn find_candidates(write: &mut Write<'_>, drafts: &mut [Draft]) -> Result<()> {
    let source_ids: Vec<Uuid> = drafts.iter().map(|draft| draft.source_id).collect();
    let stored = sqlx::query!(
        r#"select id, fingerprint, erased_at is not null as "is_erased!" from unnest($2::uuid[]) as wanted,
               lateral (select * from sources where workspace_id = $1 and id = wanted limit 1) as found"#,
        write.workspace_id,
        &source_ids,
    );
    let stored: HashMap<_, _> = stored
        .fetch_all(&mut *write.connection)
        .await?
        .into_iter()
        .map(|source| (source.id, source))
        .collect();
    let mut to_read = HashMap::default();
    for Draft { source_id, shelf, entries, candidates, .. } in drafts {
        let stored = stored.get(source_id);
        if stored.is_some_and(|source| source.is_erased) {
            let detail =
                format!("The user has erased `{}`. It takes no writes until they allow it again.", shelf.key);
            return Err(Error::new(Kind::Conflict, blocked().code(), detail));
        }
        // Highlights with no title come from many pages, and each new URL would count as a change to them all.
        shelf.details.url.take_if(|_| stored.is_some() && shelf.key == UNTITLED);
        if shelf.fingerprint.is_none() || stored.is_some_and(|source| source.fingerprint != shelf.fingerprint)
        {
            let candidates = candidates.insert(Candidates::for_entries(shelf, entries, shelf.fingerprint));
            to_read.extend(stored.map(|source| (source.id, (&*shelf, candidates))));
        }
    }
    if to_read.is_empty() {
        return Ok(());
    }
    let source_ids: Vec<Uuid> = to_read.keys().copied().collect();
    let mut walk = Walk::begin(write.connection, write.workspace_id, Some(&source_ids)).await?;
    while let Some(window) = walk.next(write.connection).await? {
        run_heavy(true, || {
            window.iter().try_for_each(|stored| {
                let Some((shelf, candidates)) = to_read.get_mut(&stored.source.id) else { return Ok(()) };
                Highlight::stored(&stored.text).map(|item| candidates.consider(shelf, item, stored.removed))
            })
        })?;
    }
    Ok(())
}

fn settle(drafts: Vec<Draft>, writer: &Writer, linked: &Linked) -> Settled {
    let (mut settled, mut indexes) = (Settled::default(), HashMap::<Uuid, usize>::default());
    let mut highlights: Vec<Option<(usize, String, Box<Entry>)>> = Vec::new();
    let mut shelves = Vec::new();
    for (book, Draft { source_id, mut shelf, facts, entries, mut candidates }) in
        drafts.into_iter().enumerate()
    {
        let (mut ids, mut last_highlight_at) = (Vec::new(), None);
        for mut entry in entries {
            let external_id = match &mut candidates {
                Some(candidates) => {
                    let linked = linked_id(linked, &entry);
                    let id = candidates.settle(&shelf, &mut entry, linked);
                    let is_exception =
                        linked.map_or_else(|| id != entry.identity.own_id(&shelf), |linked| id != *linked);
                    let hash = entry.identity.link.filter(|_| is_exception);
                    settled.links.extend(hash.map(|hash| Link { hash, source_id, external_id: id.clone() }));
                    id
                }
                None => entry.identity.own_id(&shelf),
            };
            let excerpt = writer.ref_of(&external_id);
            let index = *indexes.entry(excerpt).or_insert_with(|| {
                highlights.push(None);
                highlights.len() - 1
            });
            let earlier = highlights[index].take();
            ids.extend(earlier.as_ref().is_none_or(|(other, ..)| *other != book).then(|| id_of(excerpt)));
            if let Some((.., earlier)) = earlier {
                entry.follow(*earlier);
            }
            last_highlight_at = last_highlight_at.max(entry.time.map(Time::ms).and_then(Time::of_ms));
            highlights[index] = Some((book, external_id, entry));
        }
        shelf.fingerprint = candidates.map_or(shelf.fingerprint, |candidates| candidates.fingerprint);
        shelves.push(Arc::new(shelf));
        let (id, Facts { category, source_type, cover_url }) = (id_of(source_id), facts);
        let category = category.map(String::from);
        settled.highlight_ids.insert(id, ids);
        settled.books.push(BookFacts {
            id,
            source_id,
            is_changed: false,
            last_highlight_at,
            category,
            source_type,
            cover_url,
        });
    }
    let highlights: Vec<_> = highlights.into_iter().flatten().collect();
    // A link that one call sends for two books ends in the later, and may leave the other with nothing.
    let written: HashSet<usize> = highlights.iter().map(|(book, ..)| *book).collect();
    let mut books = 0..;
    settled.books.retain(|_| books.next().is_some_and(|book| written.contains(&book)));
    let row_of = |(book, external_id, entry): (usize, String, Box<Entry>)| {
        row(0, &shelves[book], &entry.into_item(external_id))
    };
    settled.rows = map_on_all_cores(highlights, row_of).collect();
    settled
}

/// Stores the books' facts, and reads the books back in that order.
async fn describe(write: &mut Write<'_>, mut facts: Vec<BookFacts>) -> Result<Vec<books::Book>> {
    let changed: HashSet<Uuid> = write.changes.runs().iter().map(|run| run.group_id).collect();
    facts.iter_mut().for_each(|book| book.is_changed = changed.contains(&book.source_id));
    let covers = facts.iter().filter_map(|book| book.cover_url.as_ref().filter(|_| book.is_changed));
    write.reserve(0, covers.map(String::len).sum()).await?;
    sqlx::query!(
        "select from describe_readwise_books($1, $2, $3)",
        write.workspace_id,
        write.caller.plugin_id(),
        &facts as &[BookFacts],
    )
    .execute(&mut *write.connection)
    .await?;

    let ids: Vec<i64> = facts.iter().map(|book| book.id).collect();
    let mut books = books::find(write.connection, write.workspace_id, &BookFilter::of_ids(&ids)).await?.books;
    let places: HashMap<i64, usize> = ids.iter().copied().zip(0..).collect();
    books.sort_by_key(|book| places.get(&book.id));
    Ok(books)
}

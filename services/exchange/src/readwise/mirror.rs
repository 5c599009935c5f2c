//! Brings the mirror up to the change log, in steps that each commit. A highlight is dated by its entry in the log,
//! so it makes no difference when this runs.

use excerpta_excerpts::{Wanted, locators_in, sources_of, visit_excerpts};
use excerpta_foundation::changes::{ENTRIES_PER_RUN, Locator, Run};
use excerpta_foundation::heavy::Turn;
use excerpta_foundation::write::{Lock, Write};
use excerpta_foundation::{Result, queue};
use foldhash::HashMap;
use serde::Deserialize;
use uuid::Uuid;

use super::highlights::Listing;
use super::time::Time;
use super::{Client, id_of};

const ENTRIES_PER_STEP: i32 = 20_000;
const HEAVY_BACKLOG: i64 = 2000;

#[derive(sqlx::Type)]
#[sqlx(type_name = "readwise_book_change")]
struct BookChange {
    id: i64,
    source_id: Uuid,
    created_at: Time,
    updated_at: Time,
}

/// What one step looks at.
#[derive(Default)]
struct Step {
    locators: Vec<Locator>,
    /// The first and the last change, by ref and by source.
    excerpts: HashMap<Uuid, [Time; 2]>,
    sources: HashMap<Uuid, [Time; 2]>,
    seen: i64,
    relisted_to: Option<Uuid>,
}

#[derive(Deserialize)]
struct Dated {
    time: Option<i64>,
}

/// After it, the mirror has every change that is dated before the call.
pub async fn catch_up(client: &Client) -> Result<()> {
    let state = sqlx::query!(
        r#"select target as "target!", backlog as "backlog!", is_relisting as "is_relisting!" from readwise_backlog($1)"#,
        client.workspace_id(),
    );
    let state = client.tenant().fetch_all(state).await?.remove(0);
    if state.backlog == 0 && !state.is_relisting {
        return Ok(());
    }
    let _front = queue::wait("mirror", client.workspace_id()).await;
    loop {
        let _turn = Turn::wait_if(state.is_relisting || state.backlog > HEAVY_BACKLOG).await?;
        if client.write(Lock::Workspace, async |write| advance(write).await).await? >= Some(state.target) {
            return Ok(());
        }
    }
}

/// Gives how far it has come in the log, unless it is still listing the sources.
async fn advance(write: &mut Write<'_>) -> Result<Option<i64>> {
    let log = sqlx::query!(
        r#"with mirror as (
               select coalesce(max(seen), 0) as seen from readwise_mirrors where workspace_id = $1
           ), page as (
               select last, epoch_us(changed_at) as time, (subject, group_id, entries, is_searched)::change_run as run
               from changes
               where workspace_id = $1 and last > (table mirror) and last <= (table mirror) + $2
               order by last
           )
           select (table mirror) as "seen!", forgotten, coalesce((select max(last) from page), last) as "reached!",
               (select relisted_to from readwise_mirrors where workspace_id = $1),
               epoch_us(coalesce(oldest_at, now())) as "kept_since!: Time",
               array(select time from page where (run).subject = 'excerpt') as "times!: Vec<Time>",
               array(select run from page where (run).subject = 'excerpt') as "runs!: Vec<Run>"
           from change_logs where workspace_id = $1"#,
        write.workspace_id,
        i64::from(ENTRIES_PER_STEP) + i64::from(ENTRIES_PER_RUN),
    );
    let log = log.fetch_one(&mut *write.connection).await?;
    let mut step = Step { seen: log.seen.max(log.forgotten), ..Step::default() };
    match if log.seen < log.forgotten { Some(Uuid::nil()) } else { log.relisted_to } {
        // What has expired was changed before the oldest change that is kept.
        Some(after) => step.relist(write, after, log.kept_since).await?,
        None => {
            step.seen = log.reached;
            log.runs.iter().zip(log.times).for_each(|(run, time)| step.add(run.locators(), time));
        }
    }
    step.store(write).await?;
    Ok(step.relisted_to.is_none().then_some(step.seen))
}

impl Step {
    fn add(&mut self, locators: impl IntoIterator<Item = Locator>, time: Time) {
        for locator in locators {
            self.excerpts.entry(locator.id).or_insert([time; 2])[1] = time;
            self.sources.entry(locator.group).or_insert([time; 2])[1] = time;
            self.locators.push(locator);
        }
    }

    /// Takes the next sources whole, with what the mirror has of them, which may be gone.
    async fn relist(&mut self, write: &mut Write<'_>, after: Uuid, time: Time) -> Result<()> {
        let sources = sqlx::query_scalar!(
            r#"select id as "id!" from (
                   select id, sum(max(size)) over (order by id) - max(size) as before from (
                       select id, place_count as size from sources where workspace_id = $1 and id > $2
                       union all
                       select source_id, live_count from readwise_books where workspace_id = $1 and source_id > $2
                   ) as known
                   group by id
               ) as placed
               where before < $3 order by id"#,
            write.workspace_id,
            after,
            i64::from(ENTRIES_PER_STEP),
        );
        let sources = sources.fetch_all(&mut *write.connection).await?;
        let book_ids: Vec<i64> = sources.iter().copied().map(id_of).collect();
        let mirrored = sqlx::query_as!(
            Locator,
            r#"select source as "group!", place, ref as id from unnest($2::uuid[], $3::bigint[]) as books (source, book),
                   lateral (
                       select place, ref from readwise_highlights
                       where workspace_id = $1 and book_id = book and place >= 0 and not is_deleted offset 0
                   ) as mirrored"#,
            write.workspace_id,
            &sources,
            &book_ids,
        );
        self.add(mirrored.fetch_all(&mut *write.connection).await?, time);
        self.add(locators_in(write.connection, write.workspace_id, &sources).await?, time);
        self.sources.extend(sources.iter().map(|source| (*source, [time; 2])));
        self.relisted_to = sources.last().copied();
        Ok(())
    }

    fn listing(
        &self,
        Locator { group, place, id }: Locator,
        highlighted_at: Option<Time>,
        is_deleted: bool,
        bytes: i32,
    ) -> Listing {
        let [created_at, updated_at] = self.excerpts[&id];
        let book_id = id_of(group);
        Listing {
            id: id_of(id),
            r#ref: id,
            book_id,
            source_id: group,
            created_at,
            updated_at,
            highlighted_at,
            place,
            is_deleted,
            bytes,
        }
    }

    async fn store(&mut self, write: &mut Write<'_>) -> Result<()> {
        self.locators.sort_unstable();
        self.locators.dedup();
        let mut listings = HashMap::default();
        visit_excerpts(write.connection, write.workspace_id, Wanted::At(&self.locators), |found, text| {
            let time = serde_json::from_slice::<Dated>(text)?.time.and_then(Time::of_ms);
            listings.insert(
                found.locator.id,
                self.listing(found.locator, time, found.removed, text.len().try_into()?),
            );
            Ok(())
        })
        .await?;

        // One that is at none of its places was erased, or has moved on.
        let missing: Vec<&Locator> =
            self.locators.iter().filter(|it| !listings.contains_key(&it.id)).collect();
        let (mut departed, mut erased) = (Vec::new(), HashMap::default());
        if !missing.is_empty() {
            let refs: Vec<Uuid> = missing.iter().map(|locator| locator.id).collect();
            for (locator, home) in
                missing.into_iter().zip(sources_of(write.connection, write.workspace_id, &refs).await?)
            {
                let listing = self.listing(*locator, None, true, 0);
                match home {
                    Some(_) => departed.push(listing),
                    None => _ = erased.insert(locator.id, listing),
                }
            }
        }

        let mut listings: Vec<Listing> = listings.into_values().collect();
        listings.sort_unstable_by_key(|listing| (listing.book_id, listing.place));
        let books = self.sources.iter().map(|(&source_id, &[created_at, updated_at])| BookChange {
            id: id_of(source_id),
            source_id,
            created_at,
            updated_at,
        });
        sqlx::query!(
            "select from advance_readwise_mirror($1, $2, $3, $4, $5, $6, $7)",
            write.workspace_id,
            self.seen,
            self.relisted_to,
            &listings as &[Listing],
            &departed as &[Listing],
            &erased.into_values().collect::<Vec<_>>() as &[Listing],
            &books.collect::<Vec<_>>() as &[BookChange],
        )
        .execute(&mut *write.connection)
        .await?;
        Ok(())
    }
}

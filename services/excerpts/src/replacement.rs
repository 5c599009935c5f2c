//! Paged replace: pages are checked and staged as they come, and the commit is one ordinary replace.

use anyhow::Context;
use bytes::Bytes;
use excerpta_foundation::body::{MAX_BATCH_BYTES, Upload};
use excerpta_foundation::database::Database;
use excerpta_foundation::error::Kind;
use excerpta_foundation::etag::{Preconditions, Revision};
use excerpta_foundation::heavy::{Turn, run_heavy};
use excerpta_foundation::quota::BYTES_OF_A_ROW;
use excerpta_foundation::{Error, Result};
use futures_util::TryStreamExt;
use sqlx::{Connection, PgConnection};
use uuid::Uuid;

use crate::batch::{Batch, Item};
use crate::plan::Counts;
use crate::provider::Provider;
use crate::rules::{MAX_REPLACEMENTS, MAX_STAGED_BYTES, MAX_STAGED_ITEMS};
use crate::source::{Details, Key};
use crate::sync::{self, HEAVY_PLACES, Outcome, SyncCall};
use crate::{chunks, erasure};

/// The stored format of a page, with postcard and zstd.
type PackedItem<'a> = (Uuid, Uuid, &'a [u8]);

pub async fn begin(provider: &Provider, key: &Key, details: Details) -> Result<Uuid> {
    provider.plugin.confirm().await?;
    let erased = sqlx::query!(
        "select id from sources where workspace_id = $1 and id = $2 and erased_at is not null",
        provider.workspace_id(),
        provider.ids.source(key.as_str()),
    );
    if !provider.plugin.tenant.fetch_all(erased).await?.is_empty() {
        return Err(erasure::blocked());
    }
    let begun = sqlx::query_scalar!(
        "with oldest as (
             delete from replacements where workspace_id = $1 and plugin_id = $2 and counts is null and id <= (
                 select id from replacements where workspace_id = $1 and plugin_id = $2 and counts is null
                 order by id desc offset $8::bigint - 1 limit 1
             )
         )
         insert into replacements (workspace_id, plugin_id, id, key, title, author, url)
         select $1, plugin_id, $3, $4, $5, $6, $7
         from installations where workspace_id = $1 and plugin_id = $2 for key share
         returning id",
        provider.workspace_id(),
        provider.plugin.id,
        Uuid::now_v7(),
        key.as_str(),
        details.title,
        details.author,
        details.url,
        MAX_REPLACEMENTS,
    );
    begun
        .fetch_optional(provider.plugin.tenant.pool())
        .await?
        .ok_or_else(|| Error::not_found("installed plugin"))
}

pub async fn stage(provider: &Provider, id: Uuid, number: i32, body: Upload<MAX_BATCH_BYTES>) -> Result<()> {
    let _front = provider.ids.wait_in_line().await;
    let (body, turn) = body.decode().await?;
    let page = body.read(|text| Page::of(number, Batch::page(text, provider.ids)?.items()))?;
    let mut connection = provider.connect().await?;
    let stored = page.store(&mut connection, provider, id).await;
    sync::disconnect(connection, turn, stored)
}

struct Page {
    number: i32,
    item_count: i32,
    text_bytes: i64,
    packed: Vec<u8>,
}

impl Page {
    fn of(number: i32, items: &[Item]) -> Result<Self> {
        let packed: Vec<PackedItem<'_>> =
            items.iter().map(|item| (item.excerpt, item.digest, &*item.text)).collect();
        let packed = postcard::to_stdvec(&packed).context("packing a page")?;
        Ok(Self {
            number,
            item_count: items.len().try_into().context("counting a page")?,
            text_bytes: packed.len().try_into().context("counting a page")?,
            packed: chunks::compress(&packed)?,
        })
    }

    async fn store(&self, connection: &mut PgConnection, provider: &Provider, id: Uuid) -> Result<()> {
        let mut transaction = connection.begin().await?;
        if Replacement::lock(&mut transaction, provider, id).await?.counts.is_some() {
            return Err(Error::new(Kind::Conflict, "replacement_committed", "It takes no more pages."));
        }
        provider.plugin.tenant.reserve(&mut transaction, self.packed.len() + BYTES_OF_A_ROW).await?;
        let staged = sqlx::query!(
            "with earlier as (
                 select item_count, text_bytes from replacement_pages
                 where workspace_id = $1 and replacement_id = $2 and number = $3
             ), page as (
                 insert into replacement_pages (workspace_id, replacement_id, number, item_count, text_bytes, packed)
                 values ($1, $2, $3, $4, $5, $6)
                 on conflict (workspace_id, replacement_id, number)
                 do update set item_count = $4, text_bytes = $5, packed = $6
             )
             update replacements
             set item_count = item_count + $4 - coalesce((select item_count from earlier), 0),
                 text_bytes = text_bytes + $5 - coalesce((select text_bytes from earlier), 0)
             where workspace_id = $1 and id = $2
             returning item_count, text_bytes",
            provider.workspace_id(),
            id,
            self.number,
            self.item_count,
            self.text_bytes,
            self.packed,
        );
        let staged = staged.fetch_one(&mut *transaction).await?;
        if staged.item_count > MAX_STAGED_ITEMS || staged.text_bytes > MAX_STAGED_BYTES {
            let limits = format!("{MAX_STAGED_ITEMS} items or {} MiB", MAX_STAGED_BYTES >> 20);
            return Err(Error::invalid("/items", format!("would make the pages hold more than {limits}")));
        }
        Ok(transaction.commit().await?)
    }
}

struct Replacement {
    key: String,
    title: String,
    author: Option<String>,
    url: Option<String>,
    item_count: i32,
    text_bytes: i64,
    /// Set by its commit, as the next two are.
    counts: Option<Counts>,
    sync_id: Option<Uuid>,
    revision: Option<Uuid>,
}

impl Replacement {
    async fn lock(connection: &mut PgConnection, provider: &Provider, id: Uuid) -> Result<Self> {
        let found = sqlx::query_as!(
            Self,
            r#"select key, title, author, url, item_count, text_bytes, counts as "counts: _", sync_id, revision
               from replacements where workspace_id = $1 and id = $2 and plugin_id = $3 and expires_at > now()
               for no key update"#,
            provider.workspace_id(),
            id,
            provider.plugin.id,
        );
        found.fetch_optional(connection).await?.ok_or_else(|| Error::not_found("replacement"))
    }

    fn is_heavy(&self) -> bool {
        self.item_count.unsigned_abs() as usize > HEAVY_PLACES || self.text_bytes > 1 << 20
    }
}

pub struct Commit {
    pub provider: Provider,
    pub id: Uuid,
    /// How many items the plugin knows that it has sent.
    pub total: i64,
    pub dry_run: bool,
    pub preconditions: Preconditions,
}

impl Commit {
    pub async fn run(self) -> Result<Outcome> {
        let Self { provider, id, total, dry_run, preconditions } = self;
        let _front = provider.ids.wait_in_line().await;
        let mut connection = provider.connect().await?;
        let found = Replacement::lock(&mut connection, &provider, id).await;
        let found = connection.finish(found)?;
        let turn = Turn::wait_if(found.is_heavy()).await?;

        let call = SyncCall { provider, key: Key::new(found.key)?, dry_run, preconditions };
        let mut connection = call.provider.connect().await?;
        let outcome = commit(&mut connection, &call, id, total).await;
        call.provider.plugin.tenant.announce_changes();
        sync::disconnect(connection, turn, outcome)
    }
}

async fn commit(connection: &mut PgConnection, call: &SyncCall, id: Uuid, total: i64) -> Result<Outcome> {
    let mut transaction = connection.begin().await?;
    let replacement = Replacement::lock(&mut transaction, &call.provider, id).await?;
    if i64::from(replacement.item_count) != total {
        let rule = format!("must be the number of items in the pages, which is {}", replacement.item_count);
        return Err(Error::invalid("/total", rule));
    }
    if let Some(counts) = replacement.counts {
        transaction.commit().await?;
        return Ok(Outcome {
            counts,
            sync_id: replacement.sync_id.filter(|_| !call.dry_run),
            revision: Revision(replacement.revision),
        });
    }
    let is_heavy = replacement.is_heavy();
    let items = staged_items(&mut transaction, &call.provider, id, is_heavy).await?;
    let details = Details { title: replacement.title, author: replacement.author, url: replacement.url };
    let batch = run_heavy(is_heavy, || Batch::staged(details, items));
    let batch =
        batch.map_err(|id| Error::invalid("/total", format!("counts the `externalId` {id} on two pages")))?;

    let outcome = call.replace_in(&mut transaction, &batch).await?;
    if !call.dry_run {
        sqlx::query!(
            "with pages as (delete from replacement_pages where workspace_id = $1 and replacement_id = $2)
             update replacements set counts = $3, sync_id = $4, revision = $5 where workspace_id = $1 and id = $2",
            call.provider.workspace_id(),
            id,
            outcome.counts as Counts,
            outcome.sync_id,
            outcome.revision.0,
        )
        .execute(&mut *transaction)
        .await?;
    }
    transaction.commit().await?;
    Ok(outcome)
}

async fn staged_items(
    connection: &mut PgConnection,
    provider: &Provider,
    id: Uuid,
    is_heavy: bool,
) -> Result<Vec<Item>> {
    let mut pages = sqlx::query_scalar!(
        "select packed from replacement_pages where workspace_id = $1 and replacement_id = $2 order by number",
        provider.workspace_id(),
        id,
    )
    .fetch(connection);
    let mut items = Vec::new();
    while let Some(packed) = pages.try_next().await? {
        let page = Bytes::from(run_heavy(is_heavy, || chunks::decompress(&packed))?);
        let packed: Vec<PackedItem<'_>> = postcard::from_bytes(&page).context("reading a staged page")?;
        items.extend(packed.into_iter().map(|(excerpt, digest, text)| Item {
            excerpt,
            digest,
            text: page.slice_ref(text),
        }));
    }
    Ok(items)
}

pub async fn forget_expired_replacements(database: &Database) -> Result<()> {
    sqlx::query!("delete from replacements where expires_at < now()").execute(database.pool()).await?;
    Ok(())
}

//! Stores a plan. A small one is a single call of `store_plan`. A large one makes that call in a
//! transaction and sends its bulk after it by `COPY`, while another thread compresses the text.

use anyhow::Context;
use excerpta_foundation::Result;
use excerpta_foundation::caller::Caller;
use excerpta_foundation::changes::{Changes, Locator, Run, Subject};
use excerpta_foundation::copy::Copy;
use excerpta_foundation::database::breaks_constraint;
use excerpta_foundation::heavy::spawn_heavy;
use sqlx::{Connection, PgConnection};
use tokio::sync::mpsc;
use uuid::Uuid;

use super::survey;
use crate::history::trail::{self, DetailsChange};
use crate::import::ALL_PLUGINS;
use crate::plan::{Arrival, Counts, Plan};
use crate::provider::{Provider, neighbourhood};
use crate::roster::Roster;

/// From this many chunks on, `COPY` is worth its extra round trips.
const BULK_CHUNKS: usize = 10;
const ARRIVALS_PER_SLICE: usize = 4096;

/// A plan, in the shapes that `store_plan` takes.
pub struct Rows {
    counts: Option<Counts>,
    sources: Vec<SourceWrite>,
    blocks: Vec<PartWrite>,
    chunks: Vec<PartWrite>,
    added: Vec<Arrival>,
    relocated: Vec<Arrival>,
    bulk: Option<Bulk>,
    changed: Vec<Locator>,
    /// The sources whose details change, and so every excerpt in them.
    renamed: Vec<Uuid>,
}

/// What goes by `COPY` instead.
struct Bulk {
    added: Vec<Arrival>,
    chunks: mpsc::UnboundedReceiver<anyhow::Result<PartWrite>>,
    chunk_count: usize,
}

#[derive(sqlx::Type)]
#[sqlx(type_name = "source_write")]
struct SourceWrite {
    id: Uuid,
    planned_from: Option<Uuid>,
    fingerprint: Option<Uuid>,
    key: String,
    title: String,
    author: Option<String>,
    url: Option<String>,
    live_before: i32,
    live_count: i32,
    lost: i32,
    place_count: i32,
    vacancy_count: i32,
    chunk_count: i32,
    steps: Option<Vec<u8>>,
    details: Option<Vec<u8>>,
}

/// A roster block or a text chunk.
#[derive(sqlx::Type)]
#[sqlx(type_name = "part_write")]
struct PartWrite {
    source_id: Uuid,
    number: i32,
    bytes: Vec<u8>,
}

/// Who is writing, and to which plugin's excerpts.
pub struct Author<'a> {
    pub workspace_id: Uuid,
    pub plugin_id: &'a str,
    token_id: Option<Uuid>,
    user_id: Option<Uuid>,
    /// The sync that the member takes back.
    undoes: Option<Uuid>,
}

impl<'a> Author<'a> {
    pub fn of(provider: &'a Provider) -> Self {
        let plugin = &provider.plugin;
        Self {
            workspace_id: provider.workspace_id(),
            plugin_id: &plugin.id,
            token_id: Some(plugin.token_id),
            user_id: None,
            undoes: None,
        }
    }

    pub fn caller(caller: &Caller, plugin_id: &'a str, undoes: Option<Uuid>) -> Self {
        let (token_id, user_id) = match caller {
            Caller::Member(member) => (None, Some(member.user.id)),
            Caller::Plugin(plugin) => (Some(plugin.token_id), None),
        };
        Self { workspace_id: caller.workspace_id(), plugin_id, token_id, user_id, undoes }
    }
}

impl Rows {
    pub fn of(plan: Plan) -> anyhow::Result<Self> {
        let mut rows = Self {
            counts: plan.changes_excerpts().then_some(plan.counts),
            sources: Vec::new(),
            blocks: Vec::new(),
            chunks: Vec::new(),
            added: Vec::new(),
            relocated: in_index_order(plan.relocated),
            bulk: None,
            changed: plan.rosters.iter().flat_map(Roster::changed_locators).collect(),
            renamed: Vec::new(),
        };
        let chunk_count = plan.chunks.len();
        let chunks = plan.chunks.into_iter().map(|chunk| {
            Ok(PartWrite { source_id: chunk.source_id, number: chunk.number, bytes: chunk.compress()? })
        });
        let added = in_index_order(plan.added);
        if chunk_count < BULK_CHUNKS {
            rows.chunks = chunks.collect::<Result<_, _>>()?;
            rows.added = added;
        } else {
            rows.bulk = Some(Bulk { added, chunks: in_background(chunks), chunk_count });
        }
        for (steps, roster) in trail::encode(&plan.rosters)?.into_iter().zip(plan.rosters) {
            rows.add_source(roster, steps)?;
        }
        Ok(rows)
    }

    fn add_source(&mut self, roster: Roster, steps: Vec<u8>) -> anyhow::Result<()> {
        for block in roster.changed_blocks() {
            let bytes = postcard::to_stdvec(block)?;
            self.blocks.push(PartWrite { source_id: roster.source.id, number: block.number, bytes });
        }
        let steps = Some(steps).filter(|_| !roster.changes().is_empty());
        let (live_count, lost) = (roster.live_count_after(), roster.lost_count());
        let is_renamed = roster.is_renamed();
        self.renamed.extend(is_renamed.then_some(roster.source.id));
        let (source, before) = (roster.source, roster.stored_details);
        let details =
            is_renamed.then(|| postcard::to_stdvec(&DetailsChange { before, after: source.details.clone() }));
        let details = details.transpose()?;
        self.sources.push(SourceWrite {
            id: source.id,
            planned_from: source.revision,
            fingerprint: source.fingerprint,
            key: source.key,
            title: source.details.title,
            author: source.details.author,
            url: source.details.url,
            live_before: source.live_count,
            live_count,
            lost,
            place_count: source.place_count,
            vacancy_count: source.vacancy_count,
            chunk_count: source.chunk_count,
            steps,
            details,
        });
        Ok(())
    }

    /// Gives the new revision, or `None` if what the plan was made from is not what is stored.
    pub async fn store(mut self, connection: &mut PgConnection, author: &Author<'_>) -> Result<Option<Uuid>> {
        let revision = Uuid::now_v7();
        let changes = self.changes(connection, author.workspace_id).await?;
        let stored = match self.bulk {
            None => self.call(connection, author, revision, &changes).await,
            Some(_) => self.store_in_bulk(connection, author, revision, &changes).await,
        };
        match stored {
            Ok(()) => Ok(Some(revision)),
            Err(error) if is_overtaken(&error) => Ok(None),
            Err(error) => Err(error.into()),
        }
    }

    /// Stores a part of a sync, in the caller's transaction and under its lock. The caller logs the changes.
    pub async fn store_part(
        mut self,
        transaction: &mut PgConnection,
        author: &Author<'_>,
        sync_id: Uuid,
    ) -> Result<Changes> {
        let changes = self.changes(transaction, author.workspace_id).await?;
        self.store_unlogged(transaction, author, sync_id).await?;
        Ok(changes)
    }

    async fn changes(&mut self, connection: &mut PgConnection, workspace_id: Uuid) -> Result<Changes> {
        let (mut changes, mut changed) = (Changes::default(), std::mem::take(&mut self.changed));
        if !self.renamed.is_empty() {
            changed.extend(survey::locators_in(connection, workspace_id, &self.renamed).await?);
            changed.sort();
            changed.dedup();
        }
        changes.add(Subject::Excerpt, changed);
        Ok(changes)
    }

    async fn call(
        &self,
        connection: &mut PgConnection,
        author: &Author<'_>,
        revision: Uuid,
        changes: &Changes,
    ) -> sqlx::Result<()> {
        sqlx::query!(
            "select store_plan($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13)",
            author.workspace_id,
            author.plugin_id,
            author.token_id,
            author.user_id,
            author.undoes,
            revision,
            self.counts as Option<Counts>,
            &self.sources as &[SourceWrite],
            &self.blocks as &[PartWrite],
            &self.chunks as &[PartWrite],
            &self.added as &[Arrival],
            &self.relocated as &[Arrival],
            changes.runs() as &[Run],
        )
        .execute(connection)
        .await
        .map(drop)
    }

    async fn store_unlogged(
        self,
        transaction: &mut PgConnection,
        author: &Author<'_>,
        revision: Uuid,
    ) -> sqlx::Result<()> {
        self.call(transaction, author, revision, &Changes::default()).await?;
        match self.bulk {
            Some(bulk) => bulk.copy(transaction, author.workspace_id).await,
            None => Ok(()),
        }
    }

    async fn store_in_bulk(
        self,
        connection: &mut PgConnection,
        author: &Author<'_>,
        revision: Uuid,
        changes: &Changes,
    ) -> sqlx::Result<()> {
        let mut transaction = connection.begin().await?;
        self.store_unlogged(&mut transaction, author, revision).await?;
        changes.log(&mut transaction, author.workspace_id).await?;
        transaction.commit().await
    }
}

impl Bulk {
    async fn copy(mut self, transaction: &mut PgConnection, workspace_id: Uuid) -> sqlx::Result<()> {
        let statement = "copy excerpt_locations (workspace_id, ref, source_id, block) from stdin binary";
        let mut copy = Copy::start(transaction, statement).await?;
        for Arrival { excerpt, source_id, block } in &self.added {
            copy.row(&[&workspace_id, excerpt, source_id, block]).await?;
        }
        copy.finish().await?;

        let statement = "copy text_chunks (workspace_id, source_id, number, compressed) from stdin binary";
        let mut copy = Copy::start(transaction, statement).await?;
        for _ in 0..self.chunk_count {
            let chunk = self.chunks.recv().await.context("compression stopped early").flatten();
            let chunk = chunk.map_err(|error| sqlx::Error::Encode(error.into()))?;
            copy.row(&[&workspace_id, &chunk.source_id, &chunk.number, &chunk.bytes]).await?;
        }
        copy.finish().await
    }
}

/// Keeps the provider's other writers out until the transaction ends.
pub async fn lock(transaction: &mut PgConnection, workspace_id: Uuid, plugin_id: &str) -> Result<()> {
    sqlx::query!(
        "select from providers where workspace_id = $1 and (plugin_id = $2 or $3) order by plugin_id for no key update",
        workspace_id,
        plugin_id,
        plugin_id == ALL_PLUGINS,
    )
    .execute(transaction)
    .await?;
    Ok(())
}

/// Sorted just enough to visit each part of the index once. A full sort would leave its pages half empty.
fn in_index_order(mut arrivals: Vec<Arrival>) -> Vec<Arrival> {
    // A very large source's part would not stay in the processor's cache, so it is visited in slices.
    let slice_bits = (arrivals.len() / ARRIVALS_PER_SLICE).checked_ilog2().unwrap_or(0);
    arrivals.sort_unstable_by_key(|arrival| neighbourhood(arrival.excerpt, slice_bits));
    arrivals
}

/// Runs an iterator on another thread, until its end or until the receiver is dropped.
fn in_background<T: Send + 'static>(
    mut items: impl Iterator<Item = T> + Send + 'static,
) -> mpsc::UnboundedReceiver<T> {
    let (sender, receiver) = mpsc::unbounded_channel();
    spawn_heavy(move || _ = items.all(|item| sender.send(item).is_ok()));
    receiver
}

fn is_overtaken(error: &sqlx::Error) -> bool {
    const SERIALIZATION_FAILURE: &str = "40001";
    let code = error.as_database_error().and_then(|error| error.code());
    code.is_some_and(|code| code == SERIALIZATION_FAILURE)
        || ["excerpt_locations_pkey", "sources_pkey", "sources_by_key"]
            .iter()
            .any(|key| breaks_constraint(error, key))
}

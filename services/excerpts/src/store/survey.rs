//! Reads what a plan is made from. Each survey is one statement, so it sees one moment.

use excerpta_foundation::Result;
use excerpta_foundation::changes::Locator;
use excerpta_foundation::heavy::run_heavy;
use futures_util::TryStreamExt;
use sqlx::PgConnection;
use uuid::Uuid;

use crate::batch::Batch;
use crate::plan::Survey;
use crate::provider::Provider;
use crate::roster::{Block, PLACES_PER_BLOCK, Roster, State};
use crate::source::{Details, Key, Source};

const HEAVY_BLOCKS: usize = 500;

/// Each block's source, and its number there.
pub type Blocks = (Vec<Uuid>, Vec<i32>);

struct Row {
    id: Uuid,
    revision: Uuid,
    fingerprint: Option<Uuid>,
    key: String,
    title: String,
    author: Option<String>,
    url: Option<String>,
    live_count: i32,
    place_count: i32,
    vacancy_count: i32,
    chunk_count: i32,
    is_erased: bool,
    blocks: Vec<Vec<u8>>,
}

/// The target alone, with its whole roster unless it already has this fingerprint.
pub async fn target(
    connection: &mut PgConnection,
    provider: &Provider,
    key: &Key,
    fingerprint: Option<Uuid>,
) -> Result<Survey> {
    let id = provider.ids.source(key.as_str());
    let rows = sqlx::query_as!(
        Row,
        r#"select id, revision, fingerprint, key, title, author, url,
               live_count, place_count, vacancy_count, chunk_count, erased_at is not null as "is_erased!",
               case when fingerprint = $3 then '{}' else array(
                   select entries from roster_blocks
                   where workspace_id = $1 and source_id = $2 order by number
               ) end as "blocks!"
           from sources where workspace_id = $1 and id = $2"#,
        provider.workspace_id(),
        id,
        fingerprint,
    )
    .fetch_all(connection)
    .await?;
    Ok(Survey::among(rosters_of(rows)?, id, key.as_str()))
}

/// Every block, of any source, that holds an excerpt which the batch names. Of the target it adds
/// the last block for a patch, and all blocks for a replace.
pub async fn all_named(
    connection: &mut PgConnection,
    provider: &Provider,
    key: &Key,
    batch: &Batch,
) -> Result<Survey> {
    let id = provider.ids.source(key.as_str());
    let target = (&[id][..], batch.is_replace());
    let rows =
        named(connection, provider.workspace_id(), &batch.named_excerpts(), target, &Blocks::default())
            .await?;
    Ok(Survey::among(rosters_of(rows)?, id, key.as_str()))
}

/// The last block of each of these sources, and the blocks that hold these excerpts.
pub async fn for_import(
    connection: &mut PgConnection,
    workspace_id: Uuid,
    targets: &[Uuid],
    excerpts: &[Uuid],
) -> Result<Vec<Roster>> {
    rosters_of(named(connection, workspace_id, excerpts, (targets, false), &Blocks::default()).await?)
}

/// The blocks that hold these excerpts, and the `others`.
pub async fn holding(
    connection: &mut PgConnection,
    workspace_id: Uuid,
    excerpts: &[Uuid],
    others: &Blocks,
) -> Result<Vec<Roster>> {
    rosters_of(named(connection, workspace_id, excerpts, (&[], false), others).await?)
}

/// Gives `visit` every excerpt of the sources, a block at a time.
pub async fn visit_whole(
    connection: &mut PgConnection,
    workspace_id: Uuid,
    sources: &[Uuid],
    mut visit: impl FnMut(Locator, State),
) -> Result<()> {
    let mut blocks = sqlx::query!(
        "select block.* from unnest($2::uuid[]) as source, lateral (
             select source_id, entries from roster_blocks
             where workspace_id = $1 and source_id = source order by number
         ) as block",
        workspace_id,
        sources,
    )
    .fetch(connection);
    while let Some(block) = blocks.try_next().await? {
        Block::decode(&block.entries)?
            .into_states(block.source_id)
            .for_each(|(locator, state)| visit(locator, state));
    }
    Ok(())
}

pub async fn locators_in(
    connection: &mut PgConnection,
    workspace_id: Uuid,
    sources: &[Uuid],
) -> Result<Vec<Locator>> {
    let mut locators = Vec::new();
    visit_whole(connection, workspace_id, sources, |locator, _| locators.push(locator))
        .await
        .map(|()| locators)
}

/// It reads all of each target, or only the last block.
async fn named(
    connection: &mut PgConnection,
    workspace_id: Uuid,
    excerpts: &[Uuid],
    (targets, is_whole): (&[Uuid], bool),
    (other_sources, other_numbers): &Blocks,
) -> sqlx::Result<Vec<Row>> {
    sqlx::query_file_as!(
        Row,
        "src/store/survey_named.sql",
        workspace_id,
        targets,
        excerpts,
        is_whole,
        PLACES_PER_BLOCK,
        other_sources,
        other_numbers
    )
    .fetch_all(connection)
    .await
}

fn rosters_of(rows: Vec<Row>) -> Result<Vec<Roster>> {
    let is_heavy = rows.iter().map(|row| row.blocks.len()).sum::<usize>() > HEAVY_BLOCKS;
    run_heavy(is_heavy, || rows.into_iter().map(Row::into_roster).collect())
}

impl Row {
    fn into_roster(self) -> Result<Roster> {
        let blocks = self.blocks.into_iter().map(|bytes| Block::decode(&bytes)).collect::<Result<_, _>>()?;
        let source = Source {
            id: self.id,
            revision: Some(self.revision),
            fingerprint: self.fingerprint,
            key: self.key,
            details: Details { title: self.title, author: self.author, url: self.url },
            live_count: self.live_count,
            place_count: self.place_count,
            vacancy_count: self.vacancy_count,
            chunk_count: self.chunk_count,
            is_erased: self.is_erased,
        };
        Ok(Roster::new(source, blocks))
    }
}

//! Drops steps from the record, and blanks the text that nothing else points to. Whoever writes here has the
//! provider's lock.

use anyhow::Context;
use excerpta_foundation::Result;
use foldhash::HashSet;
use futures_util::TryStreamExt;
use sqlx::PgConnection;
use uuid::Uuid;

use super::trail::{self, Spot};
use crate::chunks::{self, TextAddress};
use crate::store::survey;

pub type Texts = HashSet<(Uuid, TextAddress)>;

/// Every text that the syncs' steps name.
pub async fn texts_of(connection: &mut PgConnection, workspace_id: Uuid, syncs: &[Uuid]) -> Result<Texts> {
    let mut texts = Texts::default();
    visit_records(connection, workspace_id, &[], syncs, |_, source_id, steps| {
        trail::steps_in(steps, source_id)
            .try_for_each(|step| step.map(|(step, _)| texts.extend(step.texts())))
    })
    .await?;
    Ok(texts)
}

/// Takes erased excerpts and sources out of the syncs that changed any of `involved`. Both lists are in order.
pub async fn erased_steps(
    transaction: &mut PgConnection,
    workspace_id: Uuid,
    involved: &[Uuid],
    [sources, excerpts]: [&[Uuid]; 2],
) -> Result<()> {
    let (mut freed, mut shortened) = (Texts::default(), Vec::new());
    let is_erased = |spot: Spot| sources.binary_search(&spot.source_id).is_ok();
    visit_records(transaction, workspace_id, involved, &[], |sync_id, source_id, steps| {
        let mut kept = Vec::new();
        for step in trail::steps_in(steps, source_id) {
            let (step, bytes) = step?;
            if is_erased(step.after) || excerpts.binary_search(&step.excerpt).is_ok() {
                freed.extend(step.texts());
            } else if step.before.is_some_and(is_erased) {
                kept = trail::encode_as_insert(&step, kept)?;
            } else {
                kept.extend_from_slice(bytes);
            }
        }
        shortened.extend((kept != steps).then_some((sync_id, source_id, kept)));
        Ok(())
    })
    .await?;
    for (sync_id, source_id, steps) in shortened {
        sqlx::query!(
            "update sync_changes set steps = $4 where workspace_id = $1 and sync_id = $2 and source_id = $3",
            workspace_id,
            sync_id,
            source_id,
            steps,
        )
        .execute(&mut *transaction)
        .await?;
        sqlx::query!("select from tidy_sync($1, $2)", workspace_id, sync_id)
            .execute(&mut *transaction)
            .await?;
    }
    spare_needed(transaction, workspace_id, &mut freed, &[]).await?;
    blank_all(transaction, workspace_id, freed).await
}

/// Takes out of `freed` what a roster needs, or any sync but those that are `going`. An undo points the roster at
/// old text again, and a later step may name the same text as an earlier.
pub async fn spare_needed(
    connection: &mut PgConnection,
    workspace_id: Uuid,
    freed: &mut Texts,
    going: &[Uuid],
) -> Result<()> {
    let sources_of =
        |texts: &Texts| Vec::from_iter(HashSet::from_iter(texts.iter().map(|(source, _)| *source)));
    survey::visit_whole(connection, workspace_id, &sources_of(freed), |locator, state| {
        freed.remove(&(locator.group, state.text));
    })
    .await?;
    visit_records(connection, workspace_id, &sources_of(freed), &[], |sync_id, source_id, steps| {
        for step in trail::steps_in(if going.contains(&sync_id) { &[] } else { steps }, source_id) {
            step?.0.texts().for_each(|text| _ = freed.remove(&text));
        }
        Ok(())
    })
    .await
}

pub async fn blank_all(transaction: &mut PgConnection, workspace_id: Uuid, freed: Texts) -> Result<()> {
    let mut freed = Vec::from_iter(freed);
    freed.sort_unstable_by_key(|(source_id, address)| (*source_id, address.chunk));
    for texts in freed.chunk_by(|a, b| (a.0, a.1.chunk) == (b.0, b.1.chunk)) {
        blank(transaction, workspace_id, texts).await?;
    }
    Ok(())
}

/// The texts are of one chunk. It keeps its length, so that the other addresses hold, and zeros take no room.
async fn blank(
    transaction: &mut PgConnection,
    workspace_id: Uuid,
    texts: &[(Uuid, TextAddress)],
) -> Result<()> {
    let (source_id, number) = (texts[0].0, texts[0].1.chunk);
    let stored = sqlx::query_scalar!(
        "select compressed from text_chunks where workspace_id = $1 and source_id = $2 and number = $3",
        workspace_id,
        source_id,
        number,
    );
    let mut chunk = chunks::decompress(&stored.fetch_one(&mut *transaction).await?)?;
    for (_, address) in texts {
        chunk.get_mut(address.range()).context("a text chunk is too short")?.fill(0);
    }
    sqlx::query!(
        "update text_chunks set compressed = $4 where workspace_id = $1 and source_id = $2 and number = $3",
        workspace_id,
        source_id,
        number,
        chunks::compress(&chunk)?,
    )
    .execute(transaction)
    .await?;
    Ok(())
}

/// Gives `visit` the sync, source and steps of each row of `syncs`, and of the syncs that changed any of
/// `sources`. A step that moved an excerpt away is in the row of the source that it went to.
async fn visit_records(
    transaction: &mut PgConnection,
    workspace_id: Uuid,
    sources: &[Uuid],
    syncs: &[Uuid],
    mut visit: impl FnMut(Uuid, Uuid, &[u8]) -> anyhow::Result<()>,
) -> Result<()> {
    let mut rows = sqlx::query!(
        "select record.* from (
             select distinct unnest(array(
                 select sync_id from sync_changes where workspace_id = $1 and source_id = source
             )) as id
             from unnest($2::uuid[]) as source
             union all select unnest($3::uuid[])
         ) as sync, lateral (
             select sync_id, source_id, steps from sync_changes where workspace_id = $1 and sync_id = sync.id offset 0
         ) as record",
        workspace_id,
        sources,
        syncs,
    )
    .fetch(transaction);
    while let Some(row) = rows.try_next().await? {
        visit(row.sync_id, row.source_id, &row.steps)?;
        tokio::task::yield_now().await;
    }
    Ok(())
}

//! Drops steps from the record, and blanks the text that nothing else points to. The caller has the
//! provider's lock.

use anyhow::Context;
use excerpta_foundation::Result;
use foldhash::HashSet;
use futures_util::TryStreamExt;
use sqlx::PgConnection;
use uuid::Uuid;

use super::trail::{self, Step};
use crate::chunks::{self, TextAddress};
use crate::store::survey;

type Texts = HashSet<(Uuid, TextAddress)>;

pub async fn whole_syncs(transaction: &mut PgConnection, workspace_id: Uuid, syncs: &[Uuid]) -> Result<()> {
    let mut freed = Texts::default();
    for sync_id in syncs {
        let rows = sqlx::query!(
            "with sync as (delete from syncs where workspace_id = $1 and id = $2)
             delete from sync_changes where workspace_id = $1 and sync_id = $2 returning source_id, steps",
            workspace_id,
            sync_id,
        );
        for row in rows.fetch_all(&mut *transaction).await? {
            trail::visit(&row.steps, row.source_id, |step, _| freed.extend(step.texts()))?;
        }
    }
    blank_unless_needed(transaction, workspace_id, freed).await
}

/// Looks at the syncs that changed any of `sources`.
pub async fn chosen_steps(
    transaction: &mut PgConnection,
    workspace_id: Uuid,
    sources: &[Uuid],
    is_chosen: impl Fn(&Step) -> bool,
) -> Result<()> {
    let (mut freed, mut shortened) = (Texts::default(), Vec::new());
    visit_records(transaction, workspace_id, sources, |sync_id, source_id, steps| {
        let mut kept = Vec::new();
        trail::visit(steps, source_id, |step, bytes| match is_chosen(&step) {
            true => freed.extend(step.texts()),
            false => kept.extend_from_slice(bytes),
        })?;
        shortened.extend((kept.len() < steps.len()).then_some((sync_id, source_id, kept)));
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
        sqlx::query!("select from drop_if_stepless($1, $2)", workspace_id, sync_id)
            .execute(&mut *transaction)
            .await?;
    }
    blank_unless_needed(transaction, workspace_id, freed).await
}

/// An undo points the roster at old text again, and a later step may name the same text as an earlier.
async fn blank_unless_needed(
    transaction: &mut PgConnection,
    workspace_id: Uuid,
    mut freed: Texts,
) -> Result<()> {
    let sources_of =
        |texts: &Texts| Vec::from_iter(HashSet::from_iter(texts.iter().map(|(source, _)| *source)));
    survey::visit_whole(transaction, workspace_id, &sources_of(&freed), |locator, state| {
        freed.remove(&(locator.group, state.text));
    })
    .await?;
    visit_records(transaction, workspace_id, &sources_of(&freed), |_, source_id, steps| {
        trail::visit(steps, source_id, |step, _| step.texts().for_each(|text| _ = freed.remove(&text)))
    })
    .await?;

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

/// Gives `visit` the sync, source and steps of each row of the syncs that changed any of `sources`. A step that
/// moved an excerpt away is in the row of the source that it went to.
async fn visit_records(
    transaction: &mut PgConnection,
    workspace_id: Uuid,
    sources: &[Uuid],
    mut visit: impl FnMut(Uuid, Uuid, &[u8]) -> anyhow::Result<()>,
) -> Result<()> {
    let mut rows = sqlx::query!(
        "select record.* from (
             select distinct unnest(array(
                 select sync_id from sync_changes where workspace_id = $1 and source_id = source
             )) as id
             from unnest($2::uuid[]) as source
         ) as sync, lateral (
             select sync_id, source_id, steps from sync_changes where workspace_id = $1 and sync_id = sync.id offset 0
         ) as record",
        workspace_id,
        sources,
    )
    .fetch(transaction);
    while let Some(row) = rows.try_next().await? {
        visit(row.sync_id, row.source_id, &row.steps)?;
    }
    Ok(())
}

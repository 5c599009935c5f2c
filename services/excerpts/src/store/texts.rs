//! Reads versions of excerpts by their addresses, each chunk once.

use anyhow::Context;
use excerpta_foundation::{Error, Result};
use futures_util::TryStreamExt;
use sqlx::PgConnection;
use uuid::Uuid;

use crate::chunks::{self, TextAddress};

/// Gives `visit` each text with its index in `wanted`, which pairs a source with an address in it.
pub async fn visit(
    connection: &mut PgConnection,
    workspace_id: Uuid,
    wanted: &[(Uuid, TextAddress)],
    mut visit: impl FnMut(usize, &[u8]) -> anyhow::Result<()>,
) -> Result<()> {
    if wanted.is_empty() {
        return Ok(());
    }
    let chunk_of = |index: &usize| (wanted[*index].0, wanted[*index].1.chunk);
    let mut indexes: Vec<usize> = (0..wanted.len()).collect();
    indexes.sort_by_key(chunk_of);
    let by_chunk: Vec<&[usize]> = indexes.chunk_by(|a, b| chunk_of(a) == chunk_of(b)).collect();
    let (sources, numbers): (Vec<_>, Vec<_>) = by_chunk.iter().map(|indexes| chunk_of(&indexes[0])).unzip();
    let mut chunks = sqlx::query_scalar!(
        "select (
             select compressed from text_chunks
             where workspace_id = $1 and source_id = wanted.source and number = wanted.number
         )
         from unnest($2::uuid[], $3::integer[]) as wanted (source, number)",
        workspace_id,
        &sources,
        &numbers,
    )
    .fetch(connection);

    let mut unvisited = by_chunk.into_iter();
    while let Some(compressed) = chunks.try_next().await? {
        // The source was erased after its roster was read.
        let chunk = chunks::decompress(&compressed.ok_or_else(|| Error::not_found("source"))?)?;
        for &index in unvisited.next().context("a text chunk was not asked for")? {
            visit(index, wanted[index].1.within(&chunk)?)?;
        }
        // Rows that have arrived already would keep other requests from this thread.
        tokio::task::yield_now().await;
    }
    Ok(())
}

/// What `read` makes of each text, in the order of `wanted`.
pub async fn read<T>(
    connection: &mut PgConnection,
    workspace_id: Uuid,
    wanted: &[(Uuid, TextAddress)],
    mut read: impl FnMut(usize, &[u8]) -> anyhow::Result<T>,
) -> Result<Vec<T>> {
    let mut values: Vec<Option<T>> = wanted.iter().map(|_| None).collect();
    visit(connection, workspace_id, wanted, |index, text| {
        read(index, text).map(|value| values[index] = Some(value))
    })
    .await?;
    Ok(values.into_iter().flatten().collect())
}

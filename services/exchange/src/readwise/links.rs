//! The exceptions to the rule that a link names the highlight whose id is made from it.

use excerpta_foundation::Result;
use excerpta_foundation::write::Write;
use foldhash::HashMap;
use uuid::Uuid;

pub struct Link {
    pub hash: u128,
    pub source_id: Uuid,
    /// Of the highlight that it names.
    pub external_id: String,
}

/// By hash. Most plugins have none, and then none is looked for.
pub async fn find(
    write: &mut Write<'_>,
    hashes: impl Iterator<Item = u128>,
) -> Result<HashMap<u128, String>> {
    let hashes: Vec<Uuid> = hashes.map(Uuid::from_u128).collect();
    if hashes.is_empty() {
        return Ok(HashMap::default());
    }
    let found = sqlx::query!(
        "select link, external_id from unnest($3::uuid[]) as wanted, lateral (
             select * from readwise_links where workspace_id = $1 and plugin_id = $2 and link = wanted limit 1
         ) as found
         where exists (select from readwise_links where workspace_id = $1 and plugin_id = $2)",
        write.workspace_id,
        write.caller.plugin_id(),
        &hashes,
    );
    Ok(found
        .fetch_all(&mut *write.connection)
        .await?
        .into_iter()
        .map(|it| (it.link.as_u128(), it.external_id))
        .collect())
}

/// Of two with one hash, the later counts.
pub async fn keep(write: &mut Write<'_>, links: Vec<Link>) -> Result<()> {
    if links.is_empty() {
        return Ok(());
    }
    write.reserve(links.len(), 0).await?;
    let links: HashMap<_, _> =
        links.into_iter().map(|it| (Uuid::from_u128(it.hash), (it.source_id, it.external_id))).collect();
    let (hashes, (sources, external_ids)): (Vec<_>, (Vec<_>, Vec<_>)) = links.into_iter().unzip();
    sqlx::query!(
        "insert into readwise_links (workspace_id, plugin_id, link, source_id, external_id)
         select $1, $2, * from unnest($3::uuid[], $4::uuid[], $5::text[])
         on conflict (workspace_id, plugin_id, link) do update set source_id = excluded.source_id, external_id = excluded.external_id",
        write.workspace_id,
        write.caller.plugin_id(),
        &hashes,
        &sources,
        &external_ids,
    )
    .execute(&mut *write.connection)
    .await?;
    Ok(())
}

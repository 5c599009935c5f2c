//! What a sync changed, excerpt by excerpt, with the text before and after.

use excerpta_foundation::caller::Tenant;
use excerpta_foundation::database::BEGIN_SNAPSHOT;
use excerpta_foundation::paging::{Page, Paging, bad_cursor};
use excerpta_foundation::{Error, Result};
use foldhash::HashMap;
use serde::Serialize;
use sqlx::{Connection, PgConnection};
use utoipa::ToSchema;
use uuid::Uuid;

use super::trail::{self, Position, Spot, Step};
use crate::lookup::Item;
use crate::store::texts;

pub type ChangePaging = Paging<Position, 1000, 100>;

#[derive(Serialize, ToSchema)]
#[schema(examples(json!({
    "ref": "5f0c1e7a-94b2-3d68-e1a7-0b9c4f62d835", "change": "inserted", "before": null,
    "after": {
        "sourceKey": "walden", "deleted": false, "externalId": "walden:1", "quote": "Simplify, simplify.",
        "note": null, "location": null, "url": null, "color": null, "time": null, "anchor": null,
    },
})))]
pub struct ExcerptChange {
    #[schema(value_type = String)]
    r#ref: Uuid,
    change: ChangeKind,
    /// `null` if the sync created the excerpt.
    #[schema(required)]
    before: Option<ExcerptVersion>,
    after: ExcerptVersion,
}

/// An excerpt that was `moved` or `restored` may have been edited too.
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "lowercase")]
enum ChangeKind {
    Inserted,
    Updated,
    Deleted,
    Restored,
    Moved,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct ExcerptVersion {
    source_key: String,
    deleted: bool,
    #[serde(flatten)]
    item: Item,
}

pub async fn list(tenant: &Tenant, sync_id: Uuid, paging: ChangePaging) -> Result<Page<ExcerptChange>> {
    let mut connection = tenant.warm_connection().await?;
    // Expiry or erasing may blank the text after the steps are read.
    let mut snapshot = connection.begin_with(BEGIN_SNAPSHOT).await?;
    let page = read_page(&mut snapshot, tenant.workspace_id(), sync_id, paging).await;
    snapshot.rollback().await?;
    connection.finish(page)
}

async fn read_page(
    connection: &mut PgConnection,
    workspace_id: Uuid,
    sync_id: Uuid,
    mut paging: ChangePaging,
) -> Result<Page<ExcerptChange>> {
    let steps = trail::part(connection, workspace_id, sync_id, paging.after, paging.limit + 1).await?;
    let mut steps = steps.ok_or_else(bad_cursor)?;
    if steps.is_empty() {
        return Err(if paging.after.0.is_nil() { Error::not_found("sync") } else { bad_cursor() });
    }
    paging.shrink_to(steps.iter().map(|(step, _)| step.spots().map(|spot| spot.state.text.length).sum()));
    steps.truncate(usize::from(paging.limit) + 1);

    let spots: Vec<Spot> = steps.iter().flat_map(|(step, _)| step.spots()).collect();
    let mut versions = versions_at(connection, workspace_id, &spots).await?.into_iter();
    paging.page(steps, |(_, position)| *position).try_map(|(step, _)| {
        let before = step.before.and_then(|_| versions.next());
        let after = versions.next().ok_or_else(|| anyhow::anyhow!("a version was not read"))?;
        Ok(ExcerptChange { r#ref: step.excerpt, change: kind_of(&step), before, after })
    })
}

fn kind_of(Step { before, after, .. }: &Step) -> ChangeKind {
    match before {
        None => ChangeKind::Inserted,
        Some(before) if before.source_id != after.source_id => ChangeKind::Moved,
        Some(_) if after.state.removed => ChangeKind::Deleted,
        Some(before) if before.state.removed => ChangeKind::Restored,
        Some(_) => ChangeKind::Updated,
    }
}

async fn versions_at(
    connection: &mut PgConnection,
    workspace_id: Uuid,
    spots: &[Spot],
) -> Result<Vec<ExcerptVersion>> {
    let mut sources: Vec<Uuid> = spots.iter().map(|spot| spot.source_id).collect();
    sources.sort_unstable();
    sources.dedup();
    let keys = sqlx::query_scalar!(
        r#"select (select key from sources where workspace_id = $1 and id = wanted) as "key!"
           from unnest($2::uuid[]) as wanted"#,
        workspace_id,
        &sources,
    );
    let keys = keys.fetch_all(&mut *connection).await?;
    let keys: HashMap<Uuid, String> = sources.into_iter().zip(keys).collect();

    let wanted: Vec<_> = spots.iter().map(|spot| spot.text()).collect();
    let versions = texts::read(connection, workspace_id, &wanted, |index, text| {
        let Spot { source_id, state, .. } = spots[index];
        Ok(ExcerptVersion {
            source_key: keys[&source_id].clone(),
            deleted: state.removed,
            item: serde_json::from_slice(text)?,
        })
    });
    versions.await
}

//! Hiding and tags: the user's own layer. It is kept beside an excerpt's location, so a move takes it along
//! and no sync overwrites it.

use excerpta_foundation::body::{Field, Object};
use excerpta_foundation::caller::Tenant;
use excerpta_foundation::changes::Subject;
use excerpta_foundation::paging::{Page, PagingByName};
use excerpta_foundation::tags::read_tags;
use excerpta_foundation::write::Write;
use excerpta_foundation::{Error, Result};
use serde::Serialize;
use utoipa::ToSchema;
use uuid::Uuid;

use crate::lookup::{self, Excerpt};
use crate::store::located::Wanted;

pub struct MarksChange {
    pub hidden: Option<bool>,
    pub tags: Option<Vec<String>>,
}

impl MarksChange {
    pub fn read(change: Object<'_>) -> Option<Self> {
        change.allow_only(&["hidden", "tags"], &[]);
        Some(Self {
            hidden: change.optional("hidden").and_then(Field::boolean),
            tags: change.optional("tags").and_then(read_tags),
        })
    }
}

pub async fn change(write: &mut Write<'_>, excerpt: Uuid, change: MarksChange) -> Result<Excerpt> {
    // This also locks the row, so the excerpt cannot move before its locator is logged.
    sqlx::query!(
        "update excerpt_locations set hidden = coalesce($3, hidden, false), tags = coalesce($4, tags, '{}')
         where workspace_id = $1 and ref = $2",
        write.workspace_id,
        excerpt,
        change.hidden,
        change.tags.as_deref(),
    )
    .execute(&mut *write.connection)
    .await?;
    let marked = lookup::read(write.connection, write.workspace_id, Wanted::Ref(excerpt)).await?.pop();
    let marked = marked.ok_or_else(|| Error::not_found("excerpt"))?;
    write.changes.add(Subject::Excerpt, [marked.locator]);
    Ok(marked)
}

#[derive(Serialize, ToSchema)]
#[schema(examples(json!({"name": "simplicity", "count": 12})))]
pub struct UsedTag {
    name: String,
    /// How many excerpts have it, hidden and removed ones too.
    count: i64,
}

pub async fn list_tags(tenant: &Tenant, paging: &PagingByName) -> Result<Page<UsedTag>> {
    let tags = sqlx::query_as!(
        UsedTag,
        r#"select tag collate "C" as "name!", count(*) as "count!" from excerpt_locations, unnest(tags) as tag
           where workspace_id = $1 and tags is not null and tag collate "C" > $2
           group by 1 order by 1 limit $3"#,
        tenant.workspace_id(),
        paging.after,
        paging.rows_to_fetch(),
    );
    Ok(paging.page(tenant.fetch_all(tags).await?, |tag| tag.name.clone()))
}

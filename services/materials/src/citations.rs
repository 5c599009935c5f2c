//! What notes and cards cite, kept so that a material can list them.

use std::collections::HashSet;

use excerpta_foundation::Result;
use excerpta_foundation::caller::{Caller, ReadAllMaterials, ReadCards};
use excerpta_foundation::copy::Copy;
use excerpta_foundation::paging::{Page, PagingById};
use excerpta_foundation::write::Write;
use serde::Serialize;
use utoipa::ToSchema;
use uuid::Uuid;

use crate::material::may_read;

/// The broken rule of a ref that [`uncitable`] gives.
pub const MUST_BE_CITABLE: &str = "must be the ref of an excerpt or note that you may read";

#[derive(Clone, Copy, Serialize, ToSchema, sqlx::Type)]
#[serde(rename_all = "lowercase")]
#[sqlx(type_name = "citer_type", rename_all = "lowercase")]
pub enum CiterType {
    Note,
    Card,
}

/// A note or a flashcard that cites a material.
#[derive(Serialize, ToSchema)]
#[schema(examples(json!({"type": "card", "id": "01a4f2b3-6c10-7d42-9a55-0e8b7c3f21d6"})))]
pub struct Citation {
    r#type: CiterType,
    /// The note's ref, or the card's id.
    #[schema(value_type = String)]
    id: Uuid,
}

/// Those of the refs that name nothing which the caller may read.
pub async fn uncitable(write: &mut Write<'_>, mut refs: Vec<Uuid>) -> Result<HashSet<Uuid>> {
    refs.sort_unstable();
    refs.dedup();
    if !refs.is_empty() {
        let only_of = write.caller.plugin_id().filter(|_| !write.caller.may::<ReadAllMaterials>());
        refs = excerpta_excerpts::missing_among(write.connection, write.workspace_id, refs, only_of).await?;
    }
    if !refs.is_empty() {
        let notes = sqlx::query!(
            "select note.ref, note.made_by from unnest($2::uuid[]) as wanted,
                 lateral (select ref, made_by from notes where workspace_id = $1 and ref = wanted limit 1) note",
            write.workspace_id,
            &refs,
        );
        let notes = notes.fetch_all(&mut *write.connection).await?.into_iter();
        let readable = notes.filter(|note| may_read(write.caller, note.made_by.as_deref()));
        let readable: HashSet<Uuid> = readable.map(|note| note.r#ref).collect();
        refs.retain(|wanted| !readable.contains(wanted));
    }
    Ok(refs.into_iter().collect())
}

/// Records pairs of a cited ref and its citer.
pub async fn add(write: &mut Write<'_>, citer_type: CiterType, mut pairs: Vec<(Uuid, Uuid)>) -> Result<()> {
    if pairs.is_empty() {
        return Ok(());
    }
    pairs.sort_unstable();
    pairs.dedup();
    let statement = "copy citations (workspace_id, cited, citer, citer_type) from stdin binary";
    let mut copy = Copy::start(write.connection, statement).await?;
    for (cited, citer) in &pairs {
        copy.row(&[&write.workspace_id, cited, citer, &citer_type]).await?;
    }
    Ok(copy.finish().await?)
}

/// The citers that the caller may read.
pub(crate) async fn list(caller: &Caller, cited: Uuid, paging: &PagingById) -> Result<Page<Citation>> {
    let citations = sqlx::query_as!(
        Citation,
        r#"select citer_type as "type: _", citer as id from citations
           where workspace_id = $1 and cited = $2 and citer > $3 and case citer_type
               when 'card' then $5
               when 'note' then $6 or $7 = (select made_by from notes where workspace_id = $1 and ref = citer)
           end
           order by citer limit $4"#,
        caller.workspace_id(),
        cited,
        paging.after,
        paging.rows_to_fetch(),
        caller.may::<ReadCards>(),
        caller.may::<ReadAllMaterials>(),
        caller.plugin_id(),
    );
    Ok(paging.page(caller.tenant().fetch_all(citations).await?, |citation| citation.id))
}

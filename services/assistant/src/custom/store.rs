//! The tools of a workspace, and of each member.

use excerpta_foundation::caller::{Caller, Owner, Right};
use excerpta_foundation::error::Kind;
use excerpta_foundation::write::Write;
use excerpta_foundation::{Error, Result};
use serde_json::json;
use uuid::Uuid;

use super::files::folder_of;
use super::{Details, Installed, Place, ToolPermission};

/// In each place.
const MAX_TOOLS: i64 = 50;

/// The id that the place's rows have, if the caller may change them.
pub fn holder(caller: &Caller, place: Place) -> Result<Uuid> {
    match place {
        Place::Site => {
            Err(Error::permission_denied("Only the operator changes the site's tools, in their folder."))
        }
        Place::Workspace => Owner::check(caller).map(|()| caller.workspace_id()),
        Place::User => Ok(caller.user_id()),
    }
}

/// The workspace's come first.
pub async fn list(caller: &Caller) -> Result<Vec<Installed>> {
    let rows = sqlx::query!(
        "select user_id, version, details, granted from custom_tools
         where workspace_id = $1 and holder_id in ($1, $2) order by user_id nulls first, name",
        caller.workspace_id(),
        caller.user_id(),
    );
    let tools = caller.tenant().fetch_all(rows).await?.into_iter().map(|row| {
        anyhow::Ok(Installed {
            place: if row.user_id.is_some() { Place::User } else { Place::Workspace },
            details: serde_json::from_str(&row.details)?,
            granted: serde_json::from_str(&row.granted)?,
            version: row.version,
            is_shadowed: false,
        })
    });
    Ok(tools.collect::<anyhow::Result<_>>()?)
}

/// Of that very version, so that no other code runs with its grant.
pub async fn source_of(caller: &Caller, tool: &Installed) -> Result<String> {
    let found = sqlx::query!(
        "select source from custom_tools where workspace_id = $1 and holder_id in ($1, $2) and name = $3 and version = $4",
        caller.workspace_id(),
        caller.user_id(),
        tool.details.name,
        tool.version,
    );
    caller
        .tenant()
        .fetch_all(found)
        .await?
        .pop()
        .map(|row| row.source)
        .ok_or_else(|| Error::not_found("tool"))
}

/// It takes the place of a tool of its name, and keeps that one's files.
pub async fn install(
    write: &mut Write<'_>,
    place: Place,
    source: &str,
    details: &Details,
    granted: &[ToolPermission],
) -> Result<()> {
    let holder_id = holder(write.caller, place)?;
    write.reserve(1, source.len()).await?;
    let stored = sqlx::query!(
        "insert into custom_tools (workspace_id, holder_id, name, user_id, version, source, details, granted)
         select $1, $2, $3, nullif($2::uuid, $1::uuid), $4, $5, $6, $7
         where (select count(*) from custom_tools where workspace_id = $1 and holder_id = $2 and name <> $3) < $8
         on conflict (workspace_id, holder_id, name) do update set version = $4, source = $5, details = $6, granted = $7",
        write.workspace_id,
        holder_id,
        details.name,
        Uuid::new_v4(),
        source,
        json!(details).to_string(),
        json!(granted).to_string(),
        MAX_TOOLS,
    );
    match stored.execute(&mut *write.connection).await?.rows_affected() {
        0 => Err(Error::new(
            Kind::Conflict,
            "too_many_tools",
            format!("There are already {MAX_TOOLS} tools there."),
        )),
        _ => Ok(()),
    }
}

/// Its files go too.
pub async fn remove(write: &mut Write<'_>, place: Place, name: &str) -> Result<()> {
    let holder_id = holder(write.caller, place)?;
    sqlx::query!(
        "delete from custom_tools where workspace_id = $1 and holder_id = $2 and name = $3",
        write.workspace_id,
        holder_id,
        name
    )
    .execute(&mut *write.connection)
    .await?;
    sqlx::query!(
        "delete from tool_files where workspace_id = $1 and $2 in (workspace_id, user_id) and folder = $3",
        write.workspace_id,
        holder_id,
        folder_of(&place.group_id(), name),
    )
    .execute(&mut *write.connection)
    .await?;
    Ok(())
}

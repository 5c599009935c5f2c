//! A member's switches, and the tools that they always allow. A plugin's token goes by those of its maker.

use std::collections::HashMap;

use excerpta_foundation::Result;
use excerpta_foundation::caller::Caller;
use excerpta_foundation::quota::BYTES_OF_A_ROW;
use uuid::Uuid;

use super::Definition;
use super::registry::Group;

/// Stands for a group's own switch.
pub const WHOLE_GROUP: &str = "";

/// By group and tool: whether it is on, and the version that is always allowed.
pub struct Choices(HashMap<(String, String), (bool, Option<Uuid>)>);

impl Choices {
    pub async fn of(caller: &Caller) -> Result<Self> {
        let rows = sqlx::query!(
            "select group_id, tool, enabled, allowed_version from tool_choices where workspace_id = $1 and user_id = $2",
            caller.workspace_id(),
            caller.user_id(),
        );
        let rows = rows.map(|row| ((row.group_id, row.tool), (row.enabled, row.allowed_version)));
        Ok(Self(caller.tenant().fetch_all(rows).await?.into_iter().collect()))
    }

    fn get(&self, group_id: &str, tool: &str) -> (bool, Option<Uuid>) {
        self.0.get(&(group_id.into(), tool.into())).copied().unwrap_or((true, None))
    }

    /// The one switch.
    pub fn is_enabled(&self, group_id: &str, tool: &str) -> bool {
        self.get(group_id, tool).0
    }

    /// The tool's switch and its group's.
    pub fn is_on(&self, group_id: &str, tool: &str) -> bool {
        self.is_enabled(group_id, WHOLE_GROUP) && self.is_enabled(group_id, tool)
    }

    pub fn always_allows(&self, group: &Group, tool: &Definition) -> bool {
        self.get(&group.id, &tool.name).1.is_some_and(|allowed| allowed == group.version_of(tool))
    }
}

/// `None` leaves that part as it is.
pub async fn set(
    caller: &Caller,
    group_id: &str,
    tool: &str,
    enabled: Option<bool>,
    allowed_version: Option<Option<Uuid>>,
) -> Result<()> {
    let mut connection = caller.tenant().pool().acquire().await?;
    // A full workspace can still switch a tool off.
    if enabled != Some(false) && allowed_version != Some(None) {
        caller.tenant().reserve(&mut connection, BYTES_OF_A_ROW).await?;
    }
    let (sets_version, version) = (allowed_version.is_some(), allowed_version.flatten());
    sqlx::query!(
        "insert into tool_choices as stored (workspace_id, user_id, group_id, tool, enabled, allowed_version)
         select workspace_id, user_id, $3, $4, coalesce($5, true), $7 from members where workspace_id = $1 and user_id = $2
         on conflict (workspace_id, user_id, group_id, tool) do update set
             enabled = coalesce($5, stored.enabled), allowed_version = case when $6 then $7 else stored.allowed_version end",
        caller.workspace_id(),
        caller.user_id(),
        group_id,
        tool,
        enabled,
        sets_version,
        version,
    )
    .execute(&mut *connection)
    .await?;
    Ok(())
}

//! Which tools' results a plugin's own module draws.

use axum::Json;
use axum::http::StatusCode;
use excerpta_foundation::caller::{Allowed, AnyPlugin, Member, Plugin, Viewer};
use excerpta_foundation::error::Kind;
use excerpta_foundation::paging::Page;
use excerpta_foundation::params::Path;
use excerpta_foundation::write::Lock;
use excerpta_foundation::{Error, Result};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use crate::tools::{ToolName, groups};

/// For each plugin.
const MAX_RENDERERS: i64 = 200;

#[derive(Deserialize, IntoParams)]
#[serde(rename_all = "camelCase")]
#[into_params(parameter_in = Path)]
pub struct RendererPath {
    /// Names the group within the plugin.
    #[param(value_type = ToolName, inline, example = "weather")]
    key: String,
    #[param(value_type = ToolName, inline, example = "forecast")]
    tool_name: String,
}

impl RendererPath {
    fn group_id(&self, plugin_id: &str) -> Result<String> {
        ToolName::RULE.check_parameter("key", self.key.as_str())?;
        ToolName::RULE.check_parameter("toolName", self.tool_name.as_str())?;
        Ok(groups::id_of(plugin_id, &self.key))
    }
}

/// Have the plugin's module draw a tool's results
///
/// It holds for old results too, and while the plugin's process is away.
#[utoipa::path(
    put, path = "/v1/mcp/groups/{key}/renderers/{toolName}", operation_id = "registerToolRenderer", tag = "Plugin tools",
    security(("pluginToken" = [])), params(RendererPath),
    responses((status = 204, description = "It is on."), (status = 409, description = "`too_many_renderers`: the plugin has 200.")),
)]
pub async fn register(plugin: Allowed<AnyPlugin>, Path(path): Path<RendererPath>) -> Result<StatusCode> {
    let plugin_id = plugin.plugin_id().unwrap_or_default();
    let group_id = path.group_id(plugin_id)?;
    let registered = plugin.write(Lock::Member, async |write| {
        let registered = sqlx::query!(
            "insert into tool_renderers (workspace_id, group_id, tool, plugin_id)
             select workspace_id, $2, $3, plugin_id from installations
             where workspace_id = $1 and plugin_id = $4 and $5 > (
                 select count(*) from tool_renderers where workspace_id = $1 and plugin_id = $4 and (group_id, tool) <> ($2, $3)
             )
             on conflict (workspace_id, group_id, tool) do update set plugin_id = $4",
            write.workspace_id,
            group_id,
            path.tool_name,
            plugin_id,
            MAX_RENDERERS,
        );
        match registered.execute(&mut *write.connection).await?.rows_affected() {
            0 => Err(Error::new(Kind::Conflict, "too_many_renderers", format!("The plugin has {MAX_RENDERERS} renderers already."))),
            _ => Ok(StatusCode::NO_CONTENT),
        }
    });
    registered.await
}

/// Go back to the generic card for a tool
#[utoipa::path(
    delete, path = "/v1/mcp/groups/{key}/renderers/{toolName}", operation_id = "unregisterToolRenderer", tag = "Plugin tools",
    security(("pluginToken" = [])), params(RendererPath),
    responses((status = 204, description = "It is off.")),
)]
pub async fn unregister(plugin: Plugin, Path(path): Path<RendererPath>) -> Result<StatusCode> {
    sqlx::query!(
        "delete from tool_renderers where workspace_id = $1 and group_id = $2 and tool = $3",
        plugin.tenant.workspace_id(),
        path.group_id(&plugin.id)?,
        path.tool_name,
    )
    .execute(plugin.tenant.pool())
    .await?;
    Ok(StatusCode::NO_CONTENT)
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(examples(json!({"groupId": "example.reader~weather", "toolName": "forecast", "pluginId": "example.reader"})))]
pub struct ToolRenderer {
    group_id: String,
    tool_name: String,
    /// For `getRendererModule`.
    plugin_id: String,
}

/// List the tools that enabled plugins draw themselves
#[utoipa::path(
    get, path = "/v1/tool-renderers", operation_id = "listToolRenderers", tag = "Tools", security(("userToken" = ["viewer"])),
    responses((status = 200, description = "The renderers, on one page.", body = Page<ToolRenderer>)),
)]
pub async fn list(viewer: Member<Viewer>) -> Result<Json<Page<ToolRenderer>>> {
    let renderers = sqlx::query_as!(
        ToolRenderer,
        "select group_id, tool as tool_name, plugin_id from tool_renderers r
         where workspace_id = $1 and (select enabled from installations where workspace_id = $1 and plugin_id = r.plugin_id)
         order by group_id, tool",
        viewer.tenant.workspace_id(),
    );
    Ok(Json(Page::only(viewer.tenant.fetch_all(renderers).await?)))
}

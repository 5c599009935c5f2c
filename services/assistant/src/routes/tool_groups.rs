//! A member's groups of tools: switches, outside servers and connections.

use axum::Json;
use axum::http::StatusCode;
use excerpta_foundation::body::Valid;
use excerpta_foundation::caller::{Allowed, Caller, Viewer};
use excerpta_foundation::paging::Page;
use excerpta_foundation::params::Path;
use excerpta_foundation::text::TextRule;
use excerpta_foundation::validation::{Validate, Violations};
use excerpta_foundation::write::Lock;
use excerpta_foundation::{Error, Result};
use serde::Deserialize;
use utoipa::{IntoParams, ToSchema};
use uuid::Uuid;

use super::group_view::{ToolGroup, check_manager};
use crate::tools::ToolGroupName;
use crate::tools::choices::{self, Choices, WHOLE_GROUP};
use crate::tools::endpoint::Endpoint;
use crate::tools::groups::{self, NewGroup};
use crate::tools::registry::{self, Group, Home};

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
pub struct GroupPath {
    /// The group's id.
    #[param(example = "excerpta")]
    id: String,
}

impl GroupPath {
    async fn group(&self, caller: &Caller) -> Result<Group> {
        TextRule::up_to(300).check_parameter("id", self.id.as_str())?;
        registry::group(caller, &self.id).await
    }

    async fn managed(&self, caller: &Caller) -> Result<Group> {
        let group = self.group(caller).await?;
        check_manager(caller, &group).map(|()| group)
    }
}

/// List your groups of tools
///
/// These are the built-in ones, custom ones, your own servers, and for an editor or owner those of enabled plugins.
#[utoipa::path(
    get, path = "/v1/tool-groups", operation_id = "listToolGroups", tag = "Tools", security(("userToken" = ["viewer"])),
    responses((status = 200, description = "The groups, on one page.", body = Page<ToolGroup>)),
)]
pub async fn list(member: Allowed<Viewer>) -> Result<Json<Page<ToolGroup>>> {
    let (groups, choices) = (registry::groups(&member, None).await?, Choices::of(&member).await?);
    Ok(Json(Page::only(groups.into_iter().map(|group| ToolGroup::new(&member, group, &choices)).collect())))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"name": "Dictionary", "server": {"url": "https://mcp.example.com/mcp"}})))]
pub struct NewToolServer {
    #[schema(value_type = ToolGroupName)]
    name: String,
    server: Endpoint,
}

impl Validate for NewToolServer {
    fn validate(&self, violations: &mut Violations) {
        violations.check("/name", ToolGroupName::RULE.check(&self.name));
        self.server.validate("/server", violations);
    }
}

/// Add an outside MCP server of your own
///
/// No other member sees it. The service asks it for its tools at once, and `state` and `log` say how that went.
#[utoipa::path(
    post, path = "/v1/tool-groups", operation_id = "addToolServer", tag = "Tools",
    security(("userToken" = ["viewer"])), request_body = NewToolServer,
    responses(
        (status = 201, description = "The group.", body = ToolGroup),
        (status = 409, description = "`too_many_groups`: you have 20."),
    ),
)]
pub async fn add_server(
    member: Allowed<Viewer>,
    Valid(new): Valid<NewToolServer>,
) -> Result<(StatusCode, Json<ToolGroup>)> {
    let id = &groups::id_of("", &Uuid::now_v7().to_string());
    let endpoint = new.server.seal(member.tenant(), id, "/server").await?;
    let group = NewGroup { id, name: &new.name, description: None, tools: &[], endpoint: Some(&endpoint) };
    member.write(Lock::Member, async |write| groups::store(write, group).await).await?;
    groups::list_server(member.tenant(), id).await?;
    Ok((StatusCode::CREATED, ToolGroup::read(&member, id).await?))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"enabled": true})))]
pub struct ToolGroupSwitch {
    enabled: bool,
}

impl Validate for ToolGroupSwitch {}

/// Switch a group on or off for yourself
///
/// It holds in your conversations and for your tokens at `/mcp`, and cancels calls under way.
#[utoipa::path(
    patch, path = "/v1/tool-groups/{id}", operation_id = "switchToolGroup", tag = "Tools",
    security(("userToken" = ["viewer"])), params(GroupPath), request_body = ToolGroupSwitch,
    responses((status = 200, description = "The group.", body = ToolGroup)),
)]
pub async fn switch_group(
    member: Allowed<Viewer>,
    Path(path): Path<GroupPath>,
    Valid(switch): Valid<ToolGroupSwitch>,
) -> Result<Json<ToolGroup>> {
    let member = member.renewed().await?;
    choices::set(&member, &path.group(&member).await?.id, WHOLE_GROUP, Some(switch.enabled), None).await?;
    ToolGroup::read(&member, &path.id).await
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[schema(examples(json!({"enabled": true})))]
pub struct ToolSwitch {
    enabled: Option<bool>,
    /// Whether it runs in your conversations without a question. That ends when the tool or its plugin's version changes.
    always_allowed: Option<bool>,
}

impl Validate for ToolSwitch {}

/// Switch a tool for yourself
#[utoipa::path(
    patch, path = "/v1/tool-groups/{id}/tools/{toolName}", operation_id = "switchTool", tag = "Tools",
    security(("userToken" = ["viewer"])), request_body = ToolSwitch,
    params(GroupPath, ("toolName" = String, Path, description = "Its name in the group.", example = "list_decks")),
    responses((status = 200, description = "The group.", body = ToolGroup)),
)]
pub async fn switch_tool(
    member: Allowed<Viewer>,
    Path((id, name)): Path<(String, String)>,
    Valid(switch): Valid<ToolSwitch>,
) -> Result<Json<ToolGroup>> {
    let member = member.renewed().await?;
    let group = GroupPath { id }.group(&member).await?;
    let version = group.version_of(group.definition(&name)?);
    choices::set(
        &member,
        &group.id,
        &name,
        switch.enabled,
        switch.always_allowed.map(|always| always.then_some(version)),
    )
    .await?;
    ToolGroup::read(&member, &group.id).await
}

impl Validate for Endpoint {
    fn validate(&self, violations: &mut Violations) {
        Endpoint::validate(self, "", violations);
    }
}

/// Set an outside server's URL and headers
///
/// It sets both, so that no header goes to a URL that it was not given for. For a plugin's server it takes an owner, and
/// holds in place of what the plugin registers.
#[utoipa::path(
    put, path = "/v1/tool-groups/{id}/server", operation_id = "setToolServer", tag = "Tools",
    security(("userToken" = ["viewer"])), params(GroupPath), request_body = Endpoint,
    responses((status = 200, description = "The group, after its server was asked for its tools.", body = ToolGroup)),
)]
pub async fn set_server(
    member: Allowed<Viewer>,
    Path(path): Path<GroupPath>,
    Valid(endpoint): Valid<Endpoint>,
) -> Result<Json<ToolGroup>> {
    let group = path.managed(&member).await?;
    let Home::Server(_) = group.home else { return Err(Error::not_found("outside server in this group")) };
    let endpoint = endpoint.seal(member.tenant(), &group.id, "").await?;
    let set = member.write(Lock::Member, async |write| {
        check_manager(write.caller, &group)?;
        groups::set_endpoint(write, &group.id, &endpoint).await
    });
    set.await?;
    groups::list_server(member.tenant(), &group.id).await?;
    ToolGroup::read(&member, &group.id).await
}

/// Connect a group again
///
/// An outside server is asked for its tools. A plugin that is connected is told to start the group afresh.
#[utoipa::path(
    post, path = "/v1/tool-groups/{id}/connection", operation_id = "reconnectToolGroup", tag = "Tools",
    security(("userToken" = ["viewer"])), params(GroupPath),
    responses((status = 200, description = "The group.", body = ToolGroup)),
)]
pub async fn reconnect(member: Allowed<Viewer>, Path(path): Path<GroupPath>) -> Result<Json<ToolGroup>> {
    groups::reconnect(&member, &path.managed(&member).await?).await?;
    ToolGroup::read(&member, &path.id).await
}

/// Remove a group
///
/// For a plugin's it takes an owner, and the plugin can register it again, with its own URL and headers.
#[utoipa::path(
    delete, path = "/v1/tool-groups/{id}", operation_id = "removeToolGroup", tag = "Tools",
    security(("userToken" = ["viewer"])), params(GroupPath),
    responses((status = 204, description = "It is gone.")),
)]
pub async fn remove(member: Allowed<Viewer>, Path(path): Path<GroupPath>) -> Result<StatusCode> {
    let group = path.managed(&member).await?;
    member
        .write(Lock::Member, async |write| groups::remove(write, &group).await)
        .await
        .map(|()| StatusCode::NO_CONTENT)
}

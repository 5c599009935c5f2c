//! A plugin's side of its tools.

use std::collections::HashSet;

use axum::http::StatusCode;
use axum::response::Response;
use excerpta_foundation::Result;
use excerpta_foundation::body::Form;
use excerpta_foundation::caller::{Allowed, AnyPlugin, Plugin};
use excerpta_foundation::heavy::{Turn, run_heavy};
use excerpta_foundation::params::{Id, Path};
use excerpta_foundation::validation::{Validate, Violations};
use excerpta_foundation::write::Lock;
use serde::Deserialize;
use utoipa::{IntoParams, ToSchema};

use crate::tools::endpoint::Endpoint;
use crate::tools::groups::{self, NewGroup};
use crate::tools::{Definition, MAX_TOOLS, Outcome, ToolDescription, ToolGroupName, ToolName, relay};

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
pub struct GroupKeyPath {
    /// Names the group within the plugin.
    #[param(value_type = ToolName, inline, example = "weather")]
    key: String,
}

impl GroupKeyPath {
    pub fn group_id(&self, plugin_id: &str) -> Result<String> {
        ToolName::RULE.check_parameter("key", self.key.as_str()).map(|()| groups::id_of(plugin_id, &self.key))
    }
}

/// It has either `tools` or `server`.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"name": "Weather", "tools": [{
    "name": "forecast", "description": "Gives tomorrow's weather in a city.",
    "inputSchema": {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]},
}]})))]
struct ToolGroupRegistration {
    #[schema(value_type = ToolGroupName)]
    name: String,
    #[schema(value_type = Option<ToolDescription>)]
    description: Option<String>,
    /// They run in the plugin, and are offered while it holds `streamToolCalls` open.
    #[schema(max_items = 100)]
    tools: Option<Vec<Definition>>,
    /// An outside server, which the service connects to.
    server: Option<Endpoint>,
}

impl Validate for ToolGroupRegistration {
    fn validate(&self, violations: &mut Violations) {
        violations.check("/name", ToolGroupName::RULE.check(&self.name));
        violations.check("/description", ToolDescription::RULE.check_optional(self.description.as_deref()));
        match (&self.tools, &self.server) {
            (Some(tools), None) if tools.len() > MAX_TOOLS => {
                violations.add("/tools", format!("must have at most {MAX_TOOLS} entries"))
            }
            (Some(tools), None) => {
                let mut names = HashSet::new();
                for (index, tool) in tools.iter().enumerate() {
                    tool.validate(&format!("/tools/{index}"), violations);
                    if !names.insert(&tool.name) {
                        violations.add(
                            format_args!("/tools/{index}/name"),
                            "must differ from that of every earlier tool",
                        );
                    }
                }
            }
            (None, Some(server)) => server.validate("/server", violations),
            _ => violations.add("", "must have either `tools` or `server`"),
        }
    }
}

/// Register a group of tools
///
/// It takes the place of an earlier registration, and the members' switches stay. A plugin has at most 20 groups.
#[utoipa::path(
    put, path = "/v1/mcp/groups/{key}", operation_id = "registerToolGroup", tag = "Plugin tools",
    security(("pluginToken" = [])), params(GroupKeyPath), request_body = ToolGroupRegistration,
    responses(
        (status = 204, description = "It is registered. Whether an outside server answered, the members see in its log."),
        (status = 409, description = "`too_many_groups`."),
    ),
)]
pub async fn register(
    plugin: Allowed<AnyPlugin>,
    Path(path): Path<GroupKeyPath>,
    body: Form,
) -> Result<StatusCode> {
    let id = &path.group_id(plugin.plugin_id().unwrap_or_default())?;
    // Compiling schemas is heavy work.
    let turn = Turn::wait().await?;
    let ToolGroupRegistration { name, description, tools, server } = run_heavy(true, || body.valid())?;
    drop(turn);
    let endpoint = match server {
        Some(server) => Some(server.seal(plugin.tenant(), id, "/server").await?),
        None => None,
    };
    let tools = &tools.unwrap_or_default();
    let group =
        NewGroup { id, name: &name, description: description.as_deref(), tools, endpoint: endpoint.as_ref() };
    plugin.write(Lock::Member, async |write| groups::store(write, group).await).await?;
    groups::list_server(plugin.tenant(), id).await.map(|()| StatusCode::NO_CONTENT)
}

/// Take a group of tools away
#[utoipa::path(
    delete, path = "/v1/mcp/groups/{key}", operation_id = "unregisterToolGroup", tag = "Plugin tools",
    security(("pluginToken" = [])), params(GroupKeyPath),
    responses((status = 204, description = "It is gone, or was not there.")),
)]
pub async fn unregister(plugin: Plugin, Path(path): Path<GroupKeyPath>) -> Result<StatusCode> {
    groups::unregister(&plugin, &path.group_id(&plugin.id)?).await.map(|()| StatusCode::NO_CONTENT)
}

/// Take the calls of a group's tools
///
/// After `ready` come the events `call`, with `id`, `name` and `arguments`, and `cancel`, with `id`. A last event
/// `closed` has a `code`: `replaced` if another process has taken the group over, and then leave it; `reconnect` to
/// register and connect again; or that of a refusal. When the stream ends, its calls are cancelled.
#[utoipa::path(
    get, path = "/v1/mcp/groups/{key}/calls", operation_id = "streamToolCalls", tag = "Plugin tools",
    security(("pluginToken" = [])), params(GroupKeyPath),
    responses((
        status = 200, description = "Server-sent events.", content_type = "text/event-stream", body = String,
        example = "event: ready\ndata: {}\n\n",
    )),
)]
pub async fn stream_calls(plugin: Plugin, Path(path): Path<GroupKeyPath>) -> Result<Response> {
    let group_id = path.group_id(&plugin.id)?;
    relay::connect(plugin, group_id).await
}

/// Answer a call
///
/// It must come within 60 s, through any node. An answer that is refused for its body fails the call.
#[utoipa::path(
    put, path = "/v1/mcp/calls/{id}", operation_id = "answerToolCall", tag = "Plugin tools",
    security(("pluginToken" = [])), params(("id" = String, Path, description = "The call's id.")), request_body = Outcome,
    responses((status = 204, description = "The call has its result.")),
)]
pub async fn answer(plugin: Plugin, Path(id): Path<Id>, body: Result<Form>) -> Result<StatusCode> {
    plugin.confirm().await?;
    match body.and_then(|body| body.valid()) {
        Ok(outcome) => relay::answer(&plugin, *id, outcome).await.map(|()| StatusCode::NO_CONTENT),
        Err(error) => {
            let outcome = match error.code() {
                "body_too_large" => Outcome::too_large(),
                _ => Outcome::error(format!("The tool ran, but its result is malformed: {}", error.detail())),
            };
            relay::answer(&plugin, *id, outcome).await.ok();
            Err(error)
        }
    }
}

impl Validate for Outcome {}

//! A group of tools as a member sees it.

use axum::Json;
use excerpta_foundation::caller::{Caller, Owner, Right};
use excerpta_foundation::{Error, Result};
use serde::Serialize;
use utoipa::ToSchema;

use crate::tools::choices::{Choices, WHOLE_GROUP};
use crate::tools::groups::LogLine;
use crate::tools::registry::{self, Group, Home};

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(examples(json!({
    "id": "example.reader~weather", "name": "Weather", "description": null, "kind": "plugin", "state": "connected",
    "pluginId": "example.reader", "pluginName": "Example reader", "enabled": true, "mayManage": true, "url": null,
    "hasHeaders": false, "log": [{"at": 1_798_408_000_000_i64, "isError": false, "message": "The plugin has connected."}],
    "tools": [{"name": "forecast", "description": "Gives tomorrow's weather.", "enabled": true, "onlyReads": false, "alwaysAllowed": false, "isShadowed": false}],
})))]
pub struct ToolGroup {
    id: String,
    name: String,
    #[schema(required)]
    description: Option<String>,
    kind: ToolGroupKind,
    state: ToolGroupState,
    #[schema(required)]
    plugin_id: Option<String>,
    #[schema(required)]
    plugin_name: Option<String>,
    /// Your own switch.
    enabled: bool,
    /// It is your own server, or you are an owner and it is a plugin's. Only then are `url` and its `log` given.
    may_manage: bool,
    #[schema(required)]
    url: Option<String>,
    has_headers: bool,
    /// The last 50 lines, the oldest first. For the site's custom tools, the files that are broken.
    log: Vec<LogLine>,
    tools: Vec<GroupTool>,
}

/// Where its tools run.
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
enum ToolGroupKind {
    BuiltIn,
    Plugin,
    Server,
    /// Its `id` is the place of its tools.
    Custom,
}

/// A server is `failed` from when it fails a listing or a call until it lists its tools again.
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "lowercase")]
enum ToolGroupState {
    Connected,
    Disconnected,
    Failed,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct GroupTool {
    name: String,
    description: String,
    enabled: bool,
    /// Such a tool runs without a question.
    only_reads: bool,
    always_allowed: bool,
    /// For a custom tool that has one.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    chinese_description: Option<String>,
    /// It is a custom tool, and an earlier place has one of its name.
    is_shadowed: bool,
}

impl ToolGroup {
    pub fn new(caller: &Caller, group: Group, choices: &Choices) -> Self {
        let may_manage = check_manager(caller, &group).is_ok();
        let tools = group.definitions.iter().map(|tool| GroupTool {
            name: tool.name.clone(),
            description: tool.description.clone(),
            enabled: choices.is_enabled(&group.id, &tool.name),
            only_reads: group.only_reads(tool),
            always_allowed: choices.always_allows(&group, tool),
            chinese_description: group.custom(tool).and_then(|it| it.details.in_chinese()),
            is_shadowed: group.custom(tool).is_some_and(|it| it.is_shadowed),
        });
        let (tools, enabled) = (tools.collect(), choices.is_enabled(&group.id, WHOLE_GROUP));
        let (kind, state, endpoint) = match group.home {
            Home::BuiltIn => (ToolGroupKind::BuiltIn, ToolGroupState::Connected, None),
            Home::Custom(_) => (ToolGroupKind::Custom, ToolGroupState::Connected, None),
            Home::Plugin { connection: Some(_) } => (ToolGroupKind::Plugin, ToolGroupState::Connected, None),
            Home::Plugin { connection: None } => (ToolGroupKind::Plugin, ToolGroupState::Disconnected, None),
            Home::Server(endpoint) if group.is_failing => {
                (ToolGroupKind::Server, ToolGroupState::Failed, Some(endpoint))
            }
            Home::Server(endpoint) => (ToolGroupKind::Server, ToolGroupState::Connected, Some(endpoint)),
        };
        let Group { id, name, description, plugin_id, plugin_name, log, .. } = group;
        let has_headers = endpoint.as_ref().is_some_and(|it| it.sealed_headers.is_some());
        let shows_log = may_manage || matches!(kind, ToolGroupKind::Custom);
        let (url, log) = if shows_log { (endpoint.map(|it| it.url), log) } else { (None, Vec::new()) };
        Self {
            id,
            name,
            description,
            kind,
            state,
            plugin_id,
            plugin_name,
            enabled,
            may_manage,
            url,
            has_headers,
            log,
            tools,
        }
    }

    pub async fn read(caller: &Caller, id: &str) -> Result<Json<Self>> {
        Ok(Json(Self::new(caller, registry::group(caller, id).await?, &Choices::of(caller).await?)))
    }
}

pub fn check_manager(caller: &Caller, group: &Group) -> Result<()> {
    match (&group.home, &group.plugin_id) {
        (Home::BuiltIn, _) => Err(Error::permission_denied("The built-in tools can only be switched.")),
        (Home::Custom(_), _) => Err(Error::permission_denied("Custom tools are changed one by one.")),
        (_, Some(_)) => Owner::check(caller),
        (_, None) => Ok(()),
    }
}

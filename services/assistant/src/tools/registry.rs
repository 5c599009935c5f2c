//! The groups that a caller has, and of their tools those that it can call now.

use std::collections::HashMap;
use std::sync::Arc;

use excerpta_foundation::caller::{Caller, ClientAccess, Editor, Member};
use excerpta_foundation::{Error, Result};
use uuid::Uuid;
use xxhash_rust::xxh3::{xxh3_64, xxh3_128};

use super::Definition;
use super::built_in::{self, BUILT_IN, BuiltIn};
use super::choices::Choices;
use super::endpoint::StoredEndpoint;
use super::groups::{LogLine, retry_if_failing};
use crate::custom::{self, Installed, Place};

pub const BUILT_IN_GROUP: &str = "excerpta";
/// OpenAI's limit.
const MAX_NAME_BYTES: usize = 64;

pub struct Group {
    pub id: String,
    pub name: String,
    pub description: Option<String>,
    pub plugin_id: Option<String>,
    pub plugin_name: Option<String>,
    pub home: Home,
    pub is_failing: bool,
    pub log: Vec<LogLine>,
    pub definitions: Vec<Definition>,
    /// Differs once the plugin is upgraded or installed anew, or the server is another.
    edition: String,
}

pub enum Home {
    BuiltIn,
    Plugin { connection: Option<Uuid> },
    Server(StoredEndpoint),
    Custom(Vec<Installed>),
}

/// A tool that is switched on, and within reach.
pub struct Tool {
    /// As a model and an MCP client know it.
    pub name: String,
    pub group: Arc<Group>,
    index: usize,
    pub needs_confirmation: bool,
}

impl Group {
    /// One that the service itself runs.
    fn local(id: String, home: Home, definitions: Vec<Definition>) -> Self {
        let (description, plugin_id, plugin_name, is_failing, log, edition) = Default::default();
        Self {
            id,
            name: "Excerpta".into(),
            description,
            plugin_id,
            plugin_name,
            home,
            is_failing,
            log,
            definitions,
            edition,
        }
    }

    pub fn built_in(&self, tool: &Definition) -> Option<&'static BuiltIn> {
        matches!(self.home, Home::BuiltIn).then(|| built_in::named(&tool.name)).flatten()
    }

    pub fn custom(&self, tool: &Definition) -> Option<&Installed> {
        let Home::Custom(tools) = &self.home else { return None };
        tools.iter().find(|it| it.details.name == tool.name)
    }

    /// What others say of their tools is not taken on trust.
    pub fn only_reads(&self, tool: &Definition) -> bool {
        self.built_in(tool).is_some_and(|tool| !tool.writes)
    }

    /// What "always allow" is tied to.
    pub fn version_of(&self, tool: &Definition) -> Uuid {
        let hashed = || {
            Uuid::from_u128(xxh3_128(serde_json::json!([self.id, self.edition, tool]).to_string().as_bytes()))
        };
        self.custom(tool).map_or_else(hashed, |custom| custom.version)
    }

    pub fn definition(&self, name: &str) -> Result<&Definition> {
        self.definitions.iter().find(|tool| tool.name == name).ok_or_else(|| Error::not_found("tool"))
    }
}

impl Tool {
    pub fn definition(&self) -> &Definition {
        &self.group.definitions[self.index]
    }

    pub fn version(&self) -> Uuid {
        self.group.version_of(self.definition())
    }
}

/// A plugin has its own groups. A plugin's tools act with its rights, so a viewer has none of them.
pub async fn groups(caller: &Caller, only: Option<&str>) -> Result<Vec<Group>> {
    let definitions =
        BUILT_IN.iter().filter(|tool| (tool.is_for)(caller)).map(|tool| tool.definition.clone());
    let built_in = Group::local(BUILT_IN_GROUP.into(), Home::BuiltIn, definitions.collect());
    let mut groups = Vec::from_iter(only.is_none_or(|id| id == BUILT_IN_GROUP).then_some(built_in));
    if only == Some(BUILT_IN_GROUP)
        || matches!(caller, Caller::Member(Member { client: Some(ClientAccess::Read), .. }))
    {
        return Ok(groups);
    }
    if caller.plugin_id().is_none() && only.is_none_or(is_custom) {
        groups.extend(custom_groups(caller).await?.filter(|group| only.is_none_or(|id| id == group.id)));
    }
    let rows = sqlx::query!(
        r#"select id, g.name, description, g.plugin_id, i.name as "plugin_name?", tools, url, sealed_headers, is_failing,
               case when connected_until > now() then connection_id end as connection, log as "log: Vec<LogLine>",
               i.version as "version?", epoch_ms(i.installed_at) as installed_at
           from tool_groups g
           left join installations i on i.workspace_id = $1 and i.plugin_id = g.plugin_id
           where g.workspace_id = $1 and is_registered and ($5::text is null or id = $5) and case
               when $2::text is null then g.user_id = $3 or (i.enabled and $4)
               -- An owner's own credentials are not the plugin's to spend.
               else g.plugin_id = $2 and not is_overridden
           end
           order by id"#,
        caller.workspace_id(),
        caller.plugin_id(),
        caller.user_id(),
        caller.may::<Editor>(),
        only,
    );
    for row in caller.tenant().fetch_all(rows).await? {
        let edition = format!("{:?}", (row.version, row.installed_at, &row.url));
        let server =
            row.url.map(|url| Home::Server(StoredEndpoint { url, sealed_headers: row.sealed_headers }));
        groups.push(Group {
            id: row.id,
            name: row.name,
            description: row.description,
            plugin_id: row.plugin_id,
            plugin_name: row.plugin_name,
            home: server.unwrap_or(Home::Plugin { connection: row.connection }),
            is_failing: row.is_failing,
            log: row.log,
            definitions: serde_json::from_str(&row.tools).map_err(anyhow::Error::from)?,
            edition,
        });
    }
    groups.iter().for_each(|group| retry_if_failing(caller.tenant(), group));
    Ok(groups)
}

fn is_custom(group_id: &str) -> bool {
    Place::ALL.iter().any(|place| place.group_id() == group_id)
}

/// One for each place that has something. The site's log names its broken files.
async fn custom_groups(caller: &Caller) -> Result<impl Iterator<Item = Group>> {
    let (installed, faults) = custom::installed(caller).await?;
    let groups = Place::ALL.map(|place| {
        let tools: Vec<_> = installed.iter().filter(|tool| tool.place == place).cloned().collect();
        let definitions = tools.iter().map(|tool| tool.details.definition()).collect();
        let log =
            faults.iter().filter(|_| place == Place::Site).map(|fault| LogLine::of_fault(fault)).collect();
        Group {
            name: "Custom tools".into(),
            log,
            ..Group::local(place.group_id(), Home::Custom(tools), definitions)
        }
    });
    Ok(groups.into_iter().filter(|group| !group.definitions.is_empty() || !group.log.is_empty()))
}

pub async fn group(caller: &Caller, id: &str) -> Result<Group> {
    groups(caller, Some(id)).await?.pop().ok_or_else(|| Error::not_found("group of tools"))
}

/// Of all groups, or of one. The built-in ones come first.
pub async fn tools(caller: &Caller, only: Option<&str>) -> Result<Vec<Tool>> {
    let (groups, choices) = (groups(caller, only).await?, Choices::of(caller).await?);
    let mut tools = Vec::new();
    for group in
        groups.into_iter().map(Arc::new).filter(|it| !matches!(it.home, Home::Plugin { connection: None }))
    {
        let is_offered = |tool: &Definition| {
            choices.is_on(&group.id, &tool.name) && group.custom(tool).is_none_or(|it| !it.is_shadowed)
        };
        for (index, definition) in group.definitions.iter().enumerate().filter(|(_, it)| is_offered(it)) {
            let needs_confirmation =
                !group.only_reads(definition) && !choices.always_allows(&group, definition);
            tools.push(Tool {
                name: plain_name(&group, definition),
                group: group.clone(),
                index,
                needs_confirmation,
            });
        }
    }
    tell_apart(&mut tools);
    Ok(tools)
}

/// For a tool that the caller had a moment ago.
pub async fn is_on(caller: &Caller, group_id: &str, tool: &str) -> Result<bool> {
    if is_custom(group_id) {
        return Ok(tools(caller, Some(group_id)).await?.iter().any(|it| it.definition().name == tool));
    }
    let found = sqlx::query!(
        "select id from tool_groups g
         where workspace_id = $1 and id = $2 and is_registered and (
             plugin_id is null or $3 and (select enabled from installations where workspace_id = $1 and plugin_id = g.plugin_id)
         )",
        caller.workspace_id(),
        group_id,
        caller.may::<Editor>() || caller.plugin_id().is_some(),
    );
    Ok(!caller.tenant().fetch_all(found).await?.is_empty()
        && Choices::of(caller).await?.is_on(group_id, tool))
}

/// No built-in tool has `__` in its name, so none can be passed for.
fn plain_name(group: &Group, tool: &Definition) -> String {
    let prefix = match (&group.home, &group.plugin_id) {
        (Home::BuiltIn, _) => return tool.name.clone(),
        (Home::Custom(_), _) => "custom",
        (_, Some(_)) => group.id.split('~').next_back().unwrap_or_default(),
        (_, None) => &group.name,
    };
    let safe = |text: &str| text.replace(|it: char| !it.is_ascii_alphanumeric() && it != '-', "_");
    format!("{:.20}__{}", safe(prefix), safe(&tool.name))
}

/// A name that two tools would have, or that is too long, ends in a hash.
fn tell_apart(tools: &mut [Tool]) {
    let mut counts = HashMap::<String, usize>::new();
    tools.iter().for_each(|tool| *counts.entry(tool.name.clone()).or_default() += 1);
    for tool in tools.iter_mut().filter(|tool| counts[&tool.name] > 1 || tool.name.len() > MAX_NAME_BYTES) {
        let hash = xxh3_64(format!("{} {}", tool.group.id, tool.definition().name).as_bytes());
        tool.name = format!("{:.51}_{:012x}", tool.name, hash >> 16);
    }
}

//! Tools that are one file of TypeScript, and run in the sandbox.

mod command;
pub mod files;
pub mod folder;
pub mod host;
pub mod loading;
pub mod network;
pub mod store;

use std::time::Duration;

use excerpta_foundation::Result;
use excerpta_foundation::caller::{Caller, Permission};
use excerpta_foundation::json::name_of;
use excerpta_foundation::slots::{Slot, Slots};
use excerpta_sandbox::Ending;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;
use uuid::Uuid;

use self::host::Host;
use crate::tools::built_in::Context;
use crate::tools::{Definition, Object, Outcome, Render};

const RUNS_OF_A_MEMBER: Slots =
    Slots { count: 4, code: "too_many_runs", work: "custom tools of yours running" };
const RUNS_OF_THE_NODE: Slots = Slots { count: 32, code: "too_many_runs", work: "custom tools running here" };

/// Of two tools with one name, that of the earlier place wins.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
#[schema(as = ToolPlace)]
pub enum Place {
    /// The operator's folder.
    Site,
    Workspace,
    User,
}

impl Place {
    pub const ALL: [Self; 3] = [Self::Site, Self::Workspace, Self::User];

    /// The ids of plugins' and servers' groups have a `~`, so none is the same.
    pub fn group_id(self) -> String {
        name_of(self)
    }
}

/// `net`, `fs`, `command`, or one of a plugin's.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(untagged, expecting = "a permission: `net`, `fs`, `command` or one of a plugin's")]
pub enum ToolPermission {
    Machine(MachinePermission),
    Library(Permission),
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum MachinePermission {
    Net,
    Fs,
    Command,
}

/// What a tool says of itself. It is stored as JSON, so its names are a format.
#[derive(Clone, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = ToolDetails)]
pub struct Details {
    pub name: String,
    pub description: Description,
    #[schema(value_type = std::collections::HashMap<String, Value>)]
    pub input_schema: Object,
    /// The schema's properties, in the order that they were written.
    pub fields: Vec<String>,
    /// Those that it declares.
    pub permissions: Vec<ToolPermission>,
    /// It draws its own card.
    pub draws: bool,
}

#[derive(Clone, Serialize, Deserialize, ToSchema)]
#[serde(untagged, expecting = "a string, or `{en, zh}`")]
#[schema(as = CustomToolDescription)]
pub enum Description {
    Plain(String),
    Translated { en: String, zh: Option<String> },
}

impl Details {
    /// A model gets the English.
    pub fn definition(&self) -> Definition {
        let (Description::Plain(description) | Description::Translated { en: description, .. }) =
            &self.description;
        Definition {
            name: self.name.clone(),
            description: description.clone(),
            input_schema: self.input_schema.clone(),
        }
    }

    pub fn in_chinese(&self) -> Option<String> {
        let Description::Translated { zh, .. } = &self.description else { return None };
        zh.clone()
    }

    /// Why no member may install or run it.
    pub fn objection(&self) -> Option<&'static str> {
        let asks = self.permissions.contains(&ToolPermission::Machine(MachinePermission::Command));
        asks.then_some("The tool asks for `command`, which only the tools in the operator's folder can have.")
    }
}

#[derive(Clone)]
pub struct Installed {
    pub place: Place,
    pub details: Details,
    pub granted: Vec<ToolPermission>,
    pub version: Uuid,
    /// An earlier place has a tool of its name.
    pub is_shadowed: bool,
}

/// Those that a member has, by place. It also gives what is wrong with the operator's files.
pub async fn installed(caller: &Caller) -> Result<(Vec<Installed>, Vec<String>)> {
    let folder = folder::current();
    let mut tools = folder.tools();
    for mut tool in store::list(caller).await? {
        tool.is_shadowed = tools.iter().any(|earlier| earlier.details.name == tool.details.name);
        tools.push(tool);
    }
    Ok((tools, folder.faults()))
}

/// Each worker is a process, so each load and run needs one.
pub fn take_slots(caller: &Caller) -> Result<[Slot; 2]> {
    Ok([RUNS_OF_A_MEMBER.take(caller.user_id())?, RUNS_OF_THE_NODE.take(Uuid::nil())?])
}

pub async fn source_of(caller: &Caller, tool: &Installed) -> Result<String> {
    match tool.place {
        Place::Site => folder::current().source_of(tool.version),
        Place::Workspace | Place::User => store::source_of(caller, tool).await,
    }
}

/// The model reads the result as JSON, and the card gets it as data.
pub async fn call(context: &Context, tool: &Installed, arguments: &Value, time: Duration) -> Result<Outcome> {
    let _slots = take_slots(&context.caller)?;
    let source = source_of(&context.caller, tool).await?;
    let loaded = loading::load(context.caller.workspace_id(), &source, time).await?.usable()?;
    let folder = files::folder_of(&tool.place.group_id(), &tool.details.name);
    let host = Host { context, granted: &tool.granted, folder, mocks: None };
    Ok(match host.run(&loaded, arguments, time).await?.ending {
        Ending::Returned(json) => {
            let data: Value = serde_json::from_str(&json).map_err(anyhow::Error::from)?;
            let content = data.as_str().map_or(json, String::from);
            Outcome { render: Some(Render { version: 1, data }), ..Outcome::text(content) }
        }
        Ending::Failed(cause) | Ending::TimedOut(cause) => Outcome::error(cause),
    })
}

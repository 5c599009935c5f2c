//! All that a running tool can ask for. Each operation needs a permission, and acts with the member's own rights.

use std::time::Duration;

use excerpta_foundation::body::parse;
use excerpta_foundation::caller::Permission;
use excerpta_foundation::json::name_of;
use excerpta_foundation::{Error, Result};
use excerpta_sandbox::Run;
use serde_json::{Value, json};

use super::ToolPermission::{Library, Machine};
use super::files::Folder;
use super::loading::Loaded;
use super::network::Mock;
use super::{MachinePermission, ToolPermission, command, network};
use crate::tools::built_in::{self, Context};
use crate::tools::schema;

pub struct Host<'a> {
    pub context: &'a Context,
    pub granted: &'a [ToolPermission],
    pub folder: String,
    /// With these, no request leaves.
    pub mocks: Option<&'a [Mock]>,
}

impl Host<'_> {
    pub async fn run(&self, tool: &Loaded, arguments: &Value, time: Duration) -> Result<Run> {
        let answer = |operation: String, input| async move {
            self.answer(&operation, input).await.map_err(|error| error.logged("a custom tool").in_full())
        };
        Ok(excerpta_sandbox::execute(&tool.compiled, arguments, time, answer)
            .await
            .map_err(anyhow::Error::from)?)
    }

    async fn answer(&self, operation: &str, input: Value) -> Result<Value> {
        self.check(operation)?;
        let (caller, text) = (&self.context.caller, input.to_string());
        let folder = Folder { caller, name: &self.folder };
        match operation {
            "fetch" => network::fetch(caller.tenant().app(), parse(&text)?, self.mocks).await,
            "command" => command::run(parse(&text)?).await,
            "read_file" => folder.read(parse(&text)?).await,
            "write_file" => folder.write(parse(&text)?).await,
            "remove_file" => folder.remove(parse(&text)?).await,
            "list_files" => folder.list().await,
            _ => self.use_library(operation, &input).await,
        }
    }

    fn check(&self, operation: &str) -> Result<()> {
        let one_of: &[ToolPermission] = match operation {
            "fetch" => &[Machine(MachinePermission::Net)],
            "command" => &[Machine(MachinePermission::Command)],
            "read_file" | "write_file" | "remove_file" | "list_files" => &[Machine(MachinePermission::Fs)],
            "search_excerpts" | "search_notes" | "list_sources" => &[Library(Permission::MaterialsRead)],
            "list_decks" => &[Library(Permission::FlashcardsRead), Library(Permission::FlashcardsManage)],
            "create_deck" | "create_card" => &[Library(Permission::FlashcardsWrite)],
            _ => return Err(Error::not_found("operation")),
        };
        if one_of.iter().any(|permission| self.granted.contains(permission)) {
            return Ok(());
        }
        let needed = name_of(one_of[0]);
        Err(Error::permission_denied(format!(
            "This needs the permission `{needed}`, which the tool must declare and be granted."
        )))
    }

    /// By the built-in tool of that name, though a search gives whole results, as in the API.
    async fn use_library(&self, name: &str, arguments: &Value) -> Result<Value> {
        let tool = built_in::named(name).ok_or_else(|| Error::not_found("operation"))?;
        // A card may have more than a model is told of, and its operation checks it.
        if !tool.writes {
            schema::check(&tool.validator, arguments).map_err(|cause| {
                Error::unprocessable("validation_failed", format!("In `{name}`: {cause}"))
            })?;
        }
        let caller = &self.context.caller;
        match name {
            "search_excerpts" => Ok(json!(built_in::find_excerpts(caller, arguments).await?)),
            "search_notes" => Ok(json!(built_in::find_notes(caller, arguments).await?)),
            _ => parse(&(tool.run)(self.context, arguments).await?),
        }
    }
}

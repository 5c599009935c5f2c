//! The one registry of tools. A tool is in a group, which is built in, runs in a plugin's process, is an outside
//! MCP server, or holds the custom tools of one place.

pub mod built_in;
pub mod choices;
pub mod endpoint;
pub mod groups;
mod outside;
pub mod registry;
pub mod relay;
pub mod running;
pub mod schema;

use excerpta_foundation::Error;
use excerpta_foundation::text::{Shape, TextRule};
use excerpta_foundation::text_rules;
use excerpta_foundation::validation::Violations;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use utoipa::ToSchema;

pub const MAX_TOOLS: usize = 100;
pub const MAX_ARGUMENTS_BYTES: usize = 64 << 10;
pub const MAX_CONTENT_BYTES: usize = 100 << 10;
const MAX_DATA_BYTES: usize = 256 << 10;
/// The event that holds it must stay within the 128 levels that are read back.
const MAX_DATA_DEPTH: usize = 64;

pub type Object = Map<String, Value>;

const NAME: Shape = Shape {
    name: "ASCII letters, digits, `.`, `_` and `-`, starting with a letter, a digit or `_`",
    pattern: "^[a-zA-Z0-9_][a-zA-Z0-9._-]*$",
    fits: |text| {
        text.starts_with(|first| !['.', '-'].contains(&first))
            && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._-".contains(&byte))
    },
};

text_rules! {
    /// Names a tool within its group, or a group within its plugin.
    pub ToolName = TextRule::up_to(128).shaped(&NAME);
    /// A group's name, for people.
    pub ToolGroupName = TextRule::up_to(100).not_blank();
    /// What it is for. A model goes by it.
    pub ToolDescription = TextRule::up_to(10_000);
}

#[derive(Clone, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = ToolDefinition)]
pub struct Definition {
    #[schema(value_type = ToolName)]
    pub name: String,
    #[schema(value_type = ToolDescription)]
    pub description: String,
    /// A JSON Schema whose `type` is `object`. A `$ref` must point into it, and not recur.
    #[schema(value_type = std::collections::HashMap<String, Value>)]
    pub input_schema: Object,
}

impl Definition {
    pub fn validate(&self, pointer: &str, violations: &mut Violations) {
        violations.check(format_args!("{pointer}/name"), ToolName::RULE.check(&self.name));
        violations
            .check(format_args!("{pointer}/description"), ToolDescription::RULE.check(&self.description));
        violations.check(format_args!("{pointer}/inputSchema"), schema::compile(&self.input_schema));
    }
}

/// What a call came to.
#[derive(Clone, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[schema(as = ToolResult, examples(json!({"content": "12 °C", "render": {"version": 1, "data": {"degrees": 12}}})))]
pub struct Outcome {
    /// Complete in itself: it is all that the model sees. At most 100 KiB.
    pub content: String,
    #[serde(default)]
    pub is_error: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub render: Option<Render>,
}

/// For the result's card.
#[derive(Clone, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(as = ToolRender)]
pub struct Render {
    /// Of the shape of `data`.
    pub version: i32,
    /// Any JSON, at most 256 KiB and 64 levels.
    pub data: Value,
}

impl Outcome {
    pub fn text(content: String) -> Self {
        Self { content, is_error: false, render: None }
    }

    pub fn error(cause: impl Into<String>) -> Self {
        Self { is_error: true, ..Self::text(cause.into()) }
    }

    /// An error in its place if it is too large.
    pub fn within_limits(self) -> Self {
        let data_bytes = self.render.as_ref().map_or(0, |render| render.data.to_string().len());
        match () {
            () if self.content.len() > MAX_CONTENT_BYTES => Self::too_large(),
            () if data_bytes > MAX_DATA_BYTES => Self::too_large(),
            () if self.render.as_ref().is_some_and(|render| is_deeper(&render.data, MAX_DATA_DEPTH)) => {
                Self::error(format!("The tool ran, but its data is nested over {MAX_DATA_DEPTH} deep."))
            }
            () => self,
        }
    }

    pub fn too_large() -> Self {
        Self::error(format!(
            "The tool ran, but its result is too large: the limits are {} KiB of content and {} KiB of data. Ask for less.",
            MAX_CONTENT_BYTES >> 10,
            MAX_DATA_BYTES >> 10,
        ))
    }
}

fn is_deeper(value: &Value, levels: usize) -> bool {
    let mut children =
        value.as_array().into_iter().flatten().chain(value.as_object().into_iter().flat_map(Map::values));
    children.any(|child| levels == 0 || is_deeper(child, levels - 1))
}

impl From<Error> for Outcome {
    fn from(error: Error) -> Self {
        Self::error(error.logged("a tool").in_full())
    }
}

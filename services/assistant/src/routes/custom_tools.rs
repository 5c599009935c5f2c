//! Installing, reading and removing custom tools.

use axum::Json;
use axum::http::StatusCode;
use excerpta_foundation::body::Form;
use excerpta_foundation::caller::{Allowed, Caller, Viewer};
use excerpta_foundation::json::name_of;
use excerpta_foundation::params::Path;
use excerpta_foundation::text::TextRule;
use excerpta_foundation::validation::{Validate, Violations};
use excerpta_foundation::write::Lock;
use excerpta_foundation::{Error, Result, text_rules};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use crate::custom::loading::{self, TIME_LIMIT};
use crate::custom::{self, Details, Installed, Place, ToolPermission, store};

text_rules! {
    /// TypeScript or TSX whose default export is `toolHelper({name, description, inputSchema, permissions?, execute, ui?})`.
    pub ToolSource = TextRule::up_to(1_000_000).not_blank();
}

pub const EXAMPLE: &str = "import { toolHelper } from '@excerpta/tools';\nimport { z } from 'zod';\n\
    export default toolHelper({ name: 'shout', description: 'Shouts.', inputSchema: z.object({ text: z.string() }), \
    execute: ({ text }) => text.toUpperCase() });";

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"source": EXAMPLE})))]
struct SourceToInspect {
    #[schema(value_type = ToolSource)]
    source: String,
}

impl Validate for SourceToInspect {
    fn validate(&self, violations: &mut Violations) {
        violations.check("/source", ToolSource::RULE.check(&self.source));
    }
}

#[derive(Serialize, ToSchema)]
#[schema(examples(json!({"details": {
    "name": "shout", "description": "Shouts.", "inputSchema": {"type": "object"}, "fields": [], "permissions": [], "draws": false,
}, "code": null})))]
pub struct InspectedTool {
    details: Details,
    /// If it draws: the body of an async function of `exports` and `require`. Run it only in a sandbox.
    #[schema(required)]
    code: Option<String>,
}

async fn inspected(caller: &Caller, source: &str) -> Result<InspectedTool> {
    let needs_worker = loading::cached(caller.workspace_id(), source).is_none();
    let _slots = needs_worker.then(|| custom::take_slots(caller)).transpose()?;
    let loaded = loading::load(caller.workspace_id(), source, TIME_LIMIT).await?.usable()?;
    Ok(InspectedTool {
        details: loaded.details.clone(),
        code: loaded.details.draws.then(|| loaded.compiled.code.clone()),
    })
}

/// Compile a tool, and see what it says of itself
///
/// Its top level runs, with no permission. A source that does not compile is a 422 that gives the line.
#[utoipa::path(
    post, path = "/v1/tools/inspection", operation_id = "inspectTool", tag = "Custom tools",
    security(("userToken" = ["viewer"])), request_body = SourceToInspect,
    responses((status = 200, description = "The tool.", body = InspectedTool)),
)]
pub async fn inspect(member: Allowed<Viewer>, body: Form) -> Result<Json<InspectedTool>> {
    let SourceToInspect { source } = body.valid()?;
    inspected(&member, &source).await.map(Json)
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"source": EXAMPLE, "place": "user"})))]
struct NewCustomTool {
    #[schema(value_type = ToolSource)]
    source: String,
    place: Place,
    /// Of the permissions that it declares. The default is none.
    #[serde(default)]
    grant: Vec<ToolPermission>,
}

impl Validate for NewCustomTool {
    fn validate(&self, violations: &mut Violations) {
        violations.check("/source", ToolSource::RULE.check(&self.source));
    }
}

#[derive(Serialize, ToSchema)]
#[schema(examples(json!({"details": {
    "name": "shout", "description": "Shouts.", "inputSchema": {"type": "object"}, "fields": [], "permissions": [], "draws": false,
}, "code": null, "place": "user", "granted": [], "source": EXAMPLE})))]
pub struct CustomTool {
    #[serde(flatten)]
    tool: InspectedTool,
    place: Place,
    granted: Vec<ToolPermission>,
    /// Null for the site's.
    #[schema(required)]
    source: Option<String>,
}

/// Install a custom tool
///
/// It takes the place of one of its name there. The place `workspace` takes an owner, and gives it to every member.
#[utoipa::path(
    post, path = "/v1/tools", operation_id = "installTool", tag = "Custom tools",
    security(("userToken" = ["viewer"])), request_body = NewCustomTool,
    responses(
        (status = 201, description = "The tool.", body = CustomTool),
        (status = 409, description = "`too_many_tools`: the place has 50."),
    ),
)]
pub async fn install(member: Allowed<Viewer>, body: Form) -> Result<(StatusCode, Json<CustomTool>)> {
    let NewCustomTool { source, place, grant } = body.valid()?;
    store::holder(&member, place)?;
    let tool = inspected(&member, &source).await?;
    let declared = &tool.details.permissions;
    if let Some(objection) = tool.details.objection() {
        return Err(Error::invalid("/source", format!("cannot be installed: {objection}")));
    }
    if let Some(index) = grant.iter().position(|permission| !declared.contains(permission)) {
        return Err(Error::invalid(
            format!("/grant/{index}"),
            format!("must be one that the tool declares, which `{}` is not", name_of(grant[index])),
        ));
    }
    let granted: Vec<_> = declared.iter().copied().filter(|permission| grant.contains(permission)).collect();
    member
        .write(Lock::Workspace, async |write| {
            store::install(write, place, &source, &tool.details, &granted).await
        })
        .await?;
    Ok((StatusCode::CREATED, Json(CustomTool { tool, place, granted, source: Some(source) })))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
pub struct ToolPath {
    #[param(inline, example = "user")]
    place: Place,
    /// The tool's name.
    #[param(example = "shout")]
    name: String,
}

impl ToolPath {
    async fn find(&self, caller: &Caller) -> Result<Installed> {
        let mut tools = custom::installed(caller).await?.0.into_iter();
        tools
            .find(|tool| tool.place == self.place && tool.details.name == self.name)
            .ok_or_else(|| Error::not_found("tool"))
    }
}

/// Read a custom tool
///
/// `listToolGroups` lists them.
#[utoipa::path(
    get, path = "/v1/tools/{place}/{name}", operation_id = "getTool", tag = "Custom tools",
    security(("userToken" = ["viewer"])), params(ToolPath),
    responses((status = 200, description = "The tool.", body = CustomTool)),
)]
pub async fn get(member: Allowed<Viewer>, Path(path): Path<ToolPath>) -> Result<Json<CustomTool>> {
    let installed = path.find(&member).await?;
    let source = custom::source_of(&member, &installed).await?;
    let Installed { place, details, granted, .. } = installed;
    let code = if details.draws { inspected(&member, &source).await?.code } else { None };
    let source = (place != Place::Site).then_some(source);
    Ok(Json(CustomTool { tool: InspectedTool { details, code }, place, granted, source }))
}

/// Remove a custom tool
#[utoipa::path(
    delete, path = "/v1/tools/{place}/{name}", operation_id = "removeTool", tag = "Custom tools",
    security(("userToken" = ["viewer"])), params(ToolPath),
    responses((status = 204, description = "It is gone, with its files.")),
)]
pub async fn remove(member: Allowed<Viewer>, Path(path): Path<ToolPath>) -> Result<StatusCode> {
    path.find(&member).await?;
    member.write(Lock::Workspace, async |write| store::remove(write, path.place, &path.name).await).await?;
    Ok(StatusCode::NO_CONTENT)
}

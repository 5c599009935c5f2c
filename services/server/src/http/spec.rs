//! Completes the OpenAPI document. A route declares only what is its own. What follows from taking
//! a token, a body or a parameter is added here, once.

use excerpta_foundation::body::{MAX_FORM_BYTES, MAX_SMALL_BYTES};
use excerpta_foundation::caller::WORKSPACE_HEADER;
use excerpta_foundation::problem::{self, Problem};
use serde_json::json;
use utoipa::openapi::path::{Operation, Parameter, ParameterIn};
use utoipa::openapi::security::{Http, HttpAuthScheme, SecurityRequirement, SecurityScheme};
use utoipa::openapi::{
    Array, Content, Header, Object, OpenApi, Ref, RefOr, Required, Response, Schema, Type,
};

#[derive(utoipa::OpenApi)]
#[openapi(
    info(title = "Excerpta", description = include_str!("spec.md"), license(name = "MIT", identifier = "MIT")),
    components(schemas(Problem)),
    tags(
        (name = "Excerpts", description = "What a plugin writes and reads."),
        (name = "Storage", description = "JSON values that a plugin keeps for itself."),
        (name = "Library", description = "The user's view of every plugin's excerpts, sources and syncs."),
        (name = "Changes", description = "What has changed, for keeping a copy or a page current."),
        (name = "Exchange", description = "Imports and exports."),
        (name = "Erasing", description = "Deleting a plugin's data for good."),
        (name = "Materials", description = "Excerpts and notes by their refs, and the actions on them."),
        (name = "Flashcards", description = "Decks and cards."),
        (name = "Review", description = "Each member's own study of the cards."),
        (name = "Card sessions", description = "A plugin proposes a passage, and the user makes the cards."),
        (name = "Generation", description = "Cards that the user's model drafts."),
        (name = "Conversations", description = "A member asks their model about the library."),
        (name = "Tools", description = "What a model can call, and each member's switches. MCP clients call them at `/mcp`."),
        (name = "Custom tools", description = "Tools that are one file of TypeScript, and run in a sandbox."),
        (name = "Plugin tools", description = "A plugin offers tools, and answers their calls."),
        (name = "Models", description = "Each member's AI models, and the plugins' quotas on them."),
        (name = "Accounts", description = "Signing up and signing in."),
        (name = "Workspaces", description = "Workspaces, their members and invitations."),
        (name = "Installations", description = "A workspace's plugins, their grants and their tokens."),
        (name = "Devices", description = "Approving the code that a plugin shows. The plugin's side is OAuth, described at `/.well-known/oauth-authorization-server`."),
        (name = "Catalog", description = "The approved plugins."),
        (name = "Publishing", description = "Sending a plugin in, and reviewing it."),
        (name = "Health", description = "Probes for whatever runs the service."),
    ),
)]
struct Frame;

const TOKENS: [(&str, &str); 3] = [
    (
        "userToken",
        "From signing up or in. An operation that names a role needs at least that role in the workspace.",
    ),
    (
        "pluginToken",
        "From `createToken`. It belongs to one installation in one workspace. An operation that names \
         permissions needs them all, and `flashcards:manage` includes `flashcards:read`.",
    ),
    ("publishingToken", "From `createPublishingToken`. It can only publish."),
];

/// The operations that the storage quota can refuse.
#[rustfmt::skip]
const STORING: [&str; 26] = [
    "replaceSource", "patchSource", "stagePage", "commitReplacement", "undoSync", "putStorage", "runAction",
    "createNote", "updateNote", "createDeck", "createCard", "createCards", "updateCard",
    "openCardSession", "saveCardInSession", "generateAndSaveCards", "importFile",
    "createConversation", "sendMessage", "registerToolGroup", "addToolServer", "putRendererModule", "switchTool",
    "switchToolGroup", "installTool", "createPlaygroundEntry",
];

pub fn frame() -> OpenApi {
    let mut spec = <Frame as utoipa::OpenApi>::openapi();
    for (name, description) in TOKENS {
        let bearer = Http::builder()
            .scheme(HttpAuthScheme::Bearer)
            .bearer_format("JWT")
            .description(Some(description));
        spec.components
            .get_or_insert_default()
            .add_security_scheme(name, SecurityScheme::Http(bearer.build()));
    }
    spec
}

pub fn complete(mut spec: OpenApi) -> String {
    for path in spec.paths.paths.values_mut() {
        let operations = [&mut path.get, &mut path.put, &mut path.post, &mut path.patch, &mut path.delete];
        operations.into_iter().flatten().for_each(complete_operation);
    }
    for (name, schema) in &mut spec.components.get_or_insert_default().schemas {
        let item = name.strip_prefix("Page_").or(name.strip_prefix("Results_"));
        if let (Some(item), RefOr::T(Schema::Object(page))) = (item, schema) {
            // Utoipa copies the item's schema in, which would give generated clients a second type for it.
            page.properties.insert("items".into(), Array::new(Ref::from_schema_name(item)).into());
        }
    }
    spec.to_pretty_json().expect("the spec has only string keys") + "\n"
}

fn complete_operation(operation: &mut Operation) {
    let security = operation.security.get_or_insert_default();
    let takes =
        |scheme: &str, roles: &[&str]| security.contains(&SecurityRequirement::new(scheme, roles.to_vec()));
    let takes_token = !security.is_empty();
    let takes_plugin = json!(security).to_string().contains("pluginToken");
    let takes_member = ["viewer", "editor", "owner"].iter().any(|role| takes("userToken", &[role]));
    let takes_header = |name: &str| {
        let mut parameters = operation.parameters.iter().flatten();
        parameters.any(|parameter| matches!(parameter, RefOr::T(parameter) if parameter.name == name))
    };
    let (takes_if_match, takes_key) = (takes_header("If-Match"), takes_header("Idempotency-Key"));
    let takes_body = operation.request_body.is_some();
    let has_own_limit = operation.responses.responses.contains_key("413");
    let is_probe = operation.tags.iter().flatten().any(|tag| tag == "Health");
    let uses_database = operation.operation_id.as_deref() != Some("checkLiveness");

    let small_limit = format!(
        "`body_too_large`: more than {} KiB once decoded, or {} MiB where it is a note, a card, a passage or a tool.",
        MAX_SMALL_BYTES >> 10,
        MAX_FORM_BYTES >> 20,
    );
    let errors = [
        (true, "400", "`invalid_parameter`: one is malformed or unknown."),
        (takes_body, "400", "`malformed_body`: not JSON, not UTF-8, or not the gzip that it claims to be."),
        (
            takes_token,
            "401",
            "`token_missing`, or `token_invalid` for one that is forged, expired or revoked.",
        ),
        (
            takes_token,
            "403",
            "`permission_denied`: the wrong kind of token, too low a role or a missing permission. `plugin_disabled`.",
        ),
        (
            takes_member || takes_plugin,
            "404",
            "`not_found`: what the path or `Excerpta-Workspace` names does not exist, or is not yours.",
        ),
        (takes_body, "408", "`body_timeout`: the body stalled for 10 s."),
        (
            STORING.contains(&operation.operation_id.as_deref().unwrap_or_default()),
            "409",
            "`storage_full`: the workspace is at its quota.",
        ),
        (takes_if_match, "412", "`precondition_failed`: `If-Match` or `If-None-Match` rules the write out."),
        (takes_body && !has_own_limit, "413", &small_limit),
        (takes_body, "415", "`unsupported_encoding`: only gzip is understood."),
        (takes_body, "422", "`validation_failed`: `errors` points at each broken rule. Nothing was written."),
        (takes_key, "422", "`idempotency_key_reused`."),
        (!is_probe, "429", "`rate_limited`: try again after `Retry-After`."),
        (uses_database, "503", "`database_unavailable` or `busy`: try again after `Retry-After`."),
    ];
    for (_, status, description) in errors.into_iter().filter(|(applies, ..)| *applies) {
        let response =
            operation.responses.responses.entry(status.into()).or_insert_with(|| Response::new("").into());
        if let RefOr::T(response) = response {
            response.description = format!("{} {description}", response.description).trim_start().into();
        }
    }
    for (status, response) in &mut operation.responses.responses {
        if let (RefOr::T(response), Ok(status @ 400..)) = (response, status.parse()) {
            describe_problem(status, response);
        }
    }
    if takes_member {
        operation.parameters.get_or_insert_default().push(workspace_header().into());
    }
}

fn describe_problem(status: u16, response: &mut Response) {
    let title = axum::http::StatusCode::from_u16(status).ok().and_then(|status| status.canonical_reason());
    let mut example = json!({
        "status": status, "title": title, "detail": "The cause, in a sentence.", "code": response.description.split('`').nth(1),
        "requestId": "7d1f5a0e-3c92-4b6d-8e14-a90b2c7f3d58",
    });
    if status == 422 {
        example["errors"] = json!([{"pointer": "/items/17/quote", "detail": "must not be blank"}]);
    }
    let content = Content::builder().schema(Some(Ref::from_schema_name("Problem"))).example(Some(example));
    response.content.insert(problem::MEDIA_TYPE.into(), content.build().into());
    if matches!(status, 429 | 503) {
        let seconds = Header::builder()
            .schema(Some(Object::with_type(Type::Integer)))
            .description(Some("Seconds to wait."));
        response.headers.insert("Retry-After".into(), seconds.build().into());
    }
}

fn workspace_header() -> Parameter {
    Parameter::builder()
        .name(WORKSPACE_HEADER)
        .parameter_in(ParameterIn::Header)
        .required(Required::False)
        .description(Some("The id of the workspace to act in. The default is your own."))
        .schema(Some(Object::with_type(Type::String)))
        .build()
}

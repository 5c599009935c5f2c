//! Trying a tool that is not installed, and what a member keeps of that.

use std::time::Duration;

use axum::Json;
use axum::http::StatusCode;
use excerpta_foundation::body::{Form, Valid};
use excerpta_foundation::caller::{Allowed, Viewer};
use excerpta_foundation::error::Kind;
use excerpta_foundation::paging::Page;
use excerpta_foundation::params::{Id, Path};
use excerpta_foundation::text::TextRule;
use excerpta_foundation::validation::{Validate, Violations};
use excerpta_foundation::write::Lock;
use excerpta_foundation::{Error, Result, text_rules};
use excerpta_sandbox::{Ending, Run};
use serde::{Deserialize, Serialize};
use serde_json::json;
use serde_json::value::RawValue;
use utoipa::ToSchema;
use uuid::Uuid;

use super::custom_tools::{EXAMPLE, ToolSource};
use crate::custom::files::folder_of;
use crate::custom::host::Host;
use crate::custom::loading::{self, Load};
use crate::custom::network::Mock;
use crate::custom::{self, ToolPermission};
use crate::tools::built_in::Context;
use crate::tools::{Object, ToolName};

const USUAL_MS: u32 = 30_000;
const MAX_MS: u32 = 60_000;
/// Of runs, and of presets.
const KEPT_ENTRIES: i64 = 50;
const MAX_ENTRY_BYTES: usize = 64 << 10;

text_rules! {
    /// A preset's name, or how a run ended.
    EntryLabel = TextRule::up_to(200).not_blank();
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[schema(examples(json!({"source": EXAMPLE, "args": {"text": "hello"}})))]
struct NewToolRun {
    #[schema(value_type = ToolSource)]
    source: String,
    #[serde(default)]
    #[schema(value_type = std::collections::HashMap<String, Value>)]
    args: Object,
    /// The default is 30,000.
    #[schema(minimum = 1, maximum = 60_000)]
    timeout_ms: Option<u32>,
    /// Of the plugin permissions that it declares, those that it gets. It always gets `net` and `fs` if it declares them.
    #[serde(default)]
    grant: Vec<ToolPermission>,
    /// With this no request leaves, and the first that fits answers it.
    mocks: Option<Vec<Mock>>,
}

impl Validate for NewToolRun {
    fn validate(&self, violations: &mut Violations) {
        violations.check("/source", ToolSource::RULE.check(&self.source));
        if self.timeout_ms.is_some_and(|ms| !(1..=MAX_MS).contains(&ms)) {
            violations.add("/timeoutMs", format!("must be from 1 to {MAX_MS}"));
        }
        for (index, mock) in self.mocks.iter().flatten().enumerate() {
            if mock.status.is_some_and(|status| !(200..600).contains(&status)) {
                violations.add(format_args!("/mocks/{index}/status"), "must be from 200 to 599");
            }
        }
    }
}

#[derive(Serialize, ToSchema)]
#[schema(examples(json!({"status": "success", "result": "HELLO", "logs": [{"level": "log", "message": "Shouting."}]})))]
pub struct ToolRun {
    status: ToolRunStatus,
    /// With `success`.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<Value>)]
    result: Option<Box<RawValue>>,
    /// Otherwise.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    error: Option<String>,
    logs: Vec<ToolRunLine>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "lowercase")]
enum ToolRunStatus {
    Success,
    Error,
    Timeout,
}

#[derive(Serialize, ToSchema)]
struct ToolRunLine {
    /// The name of the `console` method.
    level: String,
    message: String,
}

impl From<Run> for ToolRun {
    fn from(Run { ending, logs }: Run) -> Self {
        let (status, result, error) = match ending {
            Ending::Returned(result) => (ToolRunStatus::Success, RawValue::from_string(result).ok(), None),
            Ending::Failed(cause) => (ToolRunStatus::Error, None, Some(cause)),
            Ending::TimedOut(cause) => (ToolRunStatus::Timeout, None, Some(cause)),
        };
        let logs =
            logs.into_iter().map(|line| ToolRunLine { level: line.level, message: line.message }).collect();
        Self { status, result, error, logs }
    }
}

/// Run a tool from its source
///
/// A source that does not compile is a 422 that gives the line. Whatever else goes wrong is in `status` and `error`.
#[utoipa::path(
    post, path = "/v1/tools/run", operation_id = "runTool", tag = "Custom tools",
    security(("userToken" = ["viewer"])), request_body = NewToolRun,
    responses(
        (status = 200, description = "How it ended.", body = ToolRun),
        (status = 429, description = "`too_many_runs`: 4 of yours are under way, or 32 on this node."),
    ),
)]
pub async fn run(mut context: Context, body: Form) -> Result<Json<ToolRun>> {
    let trial = body.valid()?;
    context.confirm().await?;
    let (member, _slots) =
        (Allowed::<Viewer>::new(context.caller.clone())?, custom::take_slots(&context.caller)?);
    tokio::select! {
        run = try_out(&context, trial) => Ok(Json(run?.into())),
        reason = member.lost() => Err(reason),
    }
}

async fn try_out(
    context: &Context,
    NewToolRun { source, args, timeout_ms, grant, mocks }: NewToolRun,
) -> Result<Run> {
    let time = Duration::from_millis(timeout_ms.unwrap_or(USUAL_MS).into());
    let tool = match loading::load(context.caller.workspace_id(), &source, time).await? {
        Load::Tool(tool) => tool,
        Load::Broken(run) => return Ok(run),
    };
    if let Some(objection) = tool.details.objection() {
        return Ok(Run { ending: Ending::Failed(objection.into()), logs: Vec::new() });
    }
    let mut granted = tool.details.permissions.clone();
    granted
        .retain(|permission| matches!(permission, ToolPermission::Machine(_)) || grant.contains(permission));
    let host = Host {
        context,
        granted: &granted,
        folder: folder_of("playground", &tool.details.name),
        mocks: mocks.as_deref(),
    };
    host.run(&tool, &args.into(), time).await
}

/// A past run, or with no `source` a preset.
#[derive(Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[schema(examples(json!({"toolName": "shout", "label": "A greeting", "args": {"text": "hello"}})))]
pub struct NewPlaygroundEntry {
    #[schema(value_type = ToolName)]
    tool_name: String,
    #[schema(value_type = EntryLabel)]
    label: String,
    #[schema(value_type = std::collections::HashMap<String, Value>)]
    args: Object,
    #[schema(value_type = Option<ToolSource>)]
    source: Option<String>,
}

impl Validate for NewPlaygroundEntry {
    fn validate(&self, violations: &mut Violations) {
        violations.check("/toolName", ToolName::RULE.check(&self.tool_name));
        if json!(self).to_string().len() > MAX_ENTRY_BYTES {
            violations.add("", format!("must be at most {} KiB", MAX_ENTRY_BYTES >> 10));
        }
        violations.check("/label", EntryLabel::RULE.check(&self.label));
        violations.check("/source", ToolSource::RULE.check_optional(self.source.as_deref()));
    }
}

#[derive(Serialize, ToSchema)]
#[schema(examples(json!({
    "id": "01a4f0e1-52aa-7d38-a6c0-17b3f9e2c840", "at": 1_798_408_000_000_i64,
    "entry": {"toolName": "shout", "label": "A greeting", "args": {"text": "hello"}, "source": null},
})))]
pub struct PlaygroundEntry {
    #[schema(value_type = String)]
    id: Uuid,
    at: u64,
    entry: NewPlaygroundEntry,
}

/// Keep a run or a preset
///
/// No other member sees it. It may be 64 KiB, and the last 50 runs are kept.
#[utoipa::path(
    post, path = "/v1/playground-entries", operation_id = "createPlaygroundEntry", tag = "Custom tools",
    security(("userToken" = ["viewer"])), request_body = NewPlaygroundEntry,
    responses((status = 204, description = "It is kept."), (status = 409, description = "`too_many_presets`: you have 50.")),
)]
pub async fn keep(member: Allowed<Viewer>, Valid(entry): Valid<NewPlaygroundEntry>) -> Result<StatusCode> {
    let (is_preset, entry) = (entry.source.is_none(), json!(entry).to_string());
    let kept = member.write(Lock::Member, async |write| {
        write.reserve(1, entry.len()).await?;
        let (workspace_id, user_id) = (write.workspace_id, write.caller.user_id());
        let oldest = sqlx::query!(
            "delete from playground_entries where workspace_id = $1 and user_id = $2 and id in (
                 select id from playground_entries where workspace_id = $1 and user_id = $2 and is_preset = $3 order by id desc offset $4
             )",
            workspace_id,
            user_id,
            is_preset,
            KEPT_ENTRIES - 1,
        );
        if oldest.execute(&mut *write.connection).await?.rows_affected() > 0 && is_preset {
            return Err(Error::new(Kind::Conflict, "too_many_presets", format!("You have {KEPT_ENTRIES} presets. Delete one first.")));
        }
        sqlx::query!(
            "insert into playground_entries (workspace_id, user_id, id, is_preset, entry) values ($1, $2, $3, $4, $5)",
            workspace_id,
            user_id,
            Uuid::now_v7(),
            is_preset,
            entry,
        )
        .execute(&mut *write.connection)
        .await?;
        Ok(StatusCode::NO_CONTENT)
    });
    kept.await
}

/// List your runs and presets
#[utoipa::path(
    get, path = "/v1/playground-entries", operation_id = "listPlaygroundEntries", tag = "Custom tools",
    security(("userToken" = ["viewer"])),
    responses((status = 200, description = "The entries, the newest first, on one page.", body = Page<PlaygroundEntry>)),
)]
pub async fn list(member: Allowed<Viewer>) -> Result<Json<Page<PlaygroundEntry>>> {
    let rows = sqlx::query!(
        "select id, entry from playground_entries where workspace_id = $1 and user_id = $2 order by id desc",
        member.workspace_id(),
        member.user_id(),
    );
    let entries = member.tenant().fetch_all(rows).await?.into_iter().map(|row| {
        // A UUID of version 7 starts with its time.
        anyhow::Ok(PlaygroundEntry {
            id: row.id,
            at: row.id.as_u64_pair().0 >> 16,
            entry: serde_json::from_str(&row.entry)?,
        })
    });
    Ok(Json(Page::only(entries.collect::<anyhow::Result<_>>()?)))
}

/// Forget a run or a preset
#[utoipa::path(
    delete, path = "/v1/playground-entries/{id}", operation_id = "deletePlaygroundEntry", tag = "Custom tools",
    security(("userToken" = ["viewer"])), params(("id" = String, Path, description = "The entry's id.")),
    responses((status = 204, description = "It is gone.")),
)]
pub async fn forget(member: Allowed<Viewer>, Path(id): Path<Id>) -> Result<StatusCode> {
    let deleted = sqlx::query!(
        "delete from playground_entries where workspace_id = $1 and user_id = $2 and id = $3 returning id",
        member.workspace_id(),
        member.user_id(),
        *id,
    );
    member
        .tenant()
        .fetch_all(deleted)
        .await?
        .pop()
        .map(|_| StatusCode::NO_CONTENT)
        .ok_or_else(|| Error::not_found("entry"))
}

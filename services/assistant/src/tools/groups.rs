//! Adding, changing and removing groups of tools.

use std::collections::HashSet;

use excerpta_foundation::caller::{Caller, Plugin, Tenant};
use excerpta_foundation::error::Kind;
use excerpta_foundation::heavy::run_heavy;
use excerpta_foundation::secret::now_ms;
use excerpta_foundation::slots::Slots;
use excerpta_foundation::validation::Violations;
use excerpta_foundation::write::Write;
use excerpta_foundation::{Error, Result};
use serde::Serialize;
use serde_json::json;
use utoipa::ToSchema;

use super::endpoint::StoredEndpoint;
use super::registry::{Group, Home};
use super::{Definition, MAX_TOOLS, outside};

/// For each plugin, and for each member.
const MAX_GROUPS: i64 = 20;
const MAX_LISTED_BYTES: usize = 1 << 20;
const LOG_LINES: i32 = 50;
const RETRY_MS: i64 = 10_000;
const RETRIES: Slots = Slots { count: 4, code: "too_many_retries", work: "servers being asked again" };

#[derive(Debug, Serialize, ToSchema, sqlx::Type)]
#[serde(rename_all = "camelCase")]
#[sqlx(type_name = "tool_log_line")]
#[schema(as = ToolLogLine)]
pub struct LogLine {
    at: i64,
    is_error: bool,
    message: String,
}

impl LogLine {
    pub fn of_fault(message: &str) -> Self {
        Self { at: now_ms(), is_error: true, message: message.into() }
    }
}

pub struct NewGroup<'a> {
    pub id: &'a str,
    pub name: &'a str,
    pub description: Option<&'a str>,
    /// An outside server lists its own.
    pub tools: &'a [Definition],
    pub endpoint: Option<&'a StoredEndpoint>,
}

/// No plugin's id has a `~`.
pub fn id_of(plugin_id: &str, key: &str) -> String {
    format!("{plugin_id}~{key}")
}

/// A plugin's if the caller is one, and otherwise the member's own. An owner's URL and headers stay in place of a plugin's.
pub async fn store(write: &mut Write<'_>, group: NewGroup<'_>) -> Result<()> {
    let (plugin_id, tools) = (write.caller.plugin_id(), json!(group.tools).to_string());
    let user_id = plugin_id.is_none().then(|| write.caller.user_id());
    write.reserve(1, tools.len()).await?;
    let stored = sqlx::query!(
        "insert into tool_groups as stored (workspace_id, id, plugin_id, user_id, name, description, tools, url, sealed_headers)
         select $1, $2, $3, $4, $5, $6, $7, $8, $9
         where (select count(*) from tool_groups where workspace_id = $1 and (plugin_id = $3 or user_id = $4) and id <> $2) < $10
         on conflict (workspace_id, id) do update set
             name = $5, description = $6, is_registered = true, is_failing = false,
             tools = case when $8 = stored.url or stored.is_overridden and $8 is not null then stored.tools else $7 end,
             url = case when stored.is_overridden and $8 is not null then stored.url else $8 end,
             sealed_headers = case when stored.is_overridden and $8 is not null then stored.sealed_headers else $9 end,
             is_overridden = stored.is_overridden and $8 is not null",
        write.workspace_id,
        group.id,
        plugin_id,
        user_id,
        group.name,
        group.description,
        tools,
        group.endpoint.map(|it| &it.url),
        group.endpoint.and_then(|it| it.sealed_headers.as_deref()),
        MAX_GROUPS,
    );
    match stored.execute(&mut *write.connection).await {
        Ok(stored) if stored.rows_affected() > 0 => Ok(()),
        Ok(_) => Err(Error::new(
            Kind::Conflict,
            "too_many_groups",
            format!("There are already {MAX_GROUPS} groups of yours."),
        )),
        // The plugin was uninstalled, or the member removed, meanwhile.
        Err(sqlx::Error::Database(error)) if error.is_foreign_key_violation() => {
            Err(Error::not_found("workspace"))
        }
        Err(error) => Err(error.into()),
    }
}

pub async fn unregister(plugin: &Plugin, id: &str) -> Result<()> {
    let (workspace_id, mut transaction) = (plugin.tenant.workspace_id(), plugin.tenant.pool().begin().await?);
    sqlx::query!("update tool_groups set is_registered = false, connection_id = null where workspace_id = $1 and id = $2", workspace_id, id)
        .execute(&mut *transaction)
        .await?;
    sqlx::query!(
        "delete from tool_groups where workspace_id = $1 and id = $2 and not is_overridden",
        workspace_id,
        id
    )
    .execute(&mut *transaction)
    .await?;
    Ok(transaction.commit().await?)
}

/// A plugin that is connected registers it again.
pub async fn remove(write: &mut Write<'_>, group: &Group) -> Result<()> {
    sqlx::query!("delete from tool_groups where workspace_id = $1 and id = $2", write.workspace_id, group.id)
        .execute(&mut *write.connection)
        .await?;
    if group.plugin_id.is_none() {
        let user_id = write.caller.user_id();
        sqlx::query!(
            "delete from tool_choices where workspace_id = $1 and user_id = $2 and group_id = $3",
            write.workspace_id,
            user_id,
            group.id
        )
        .execute(&mut *write.connection)
        .await?;
    }
    Ok(())
}

pub async fn set_endpoint(write: &mut Write<'_>, id: &str, endpoint: &StoredEndpoint) -> Result<()> {
    sqlx::query!(
        "update tool_groups
         set tools = case when url = $3 then tools else '[]' end, url = $3, sealed_headers = $4, is_overridden = plugin_id is not null
         where workspace_id = $1 and id = $2 and url is not null",
        write.workspace_id,
        id,
        endpoint.url,
        endpoint.sealed_headers,
    )
    .execute(&mut *write.connection)
    .await?;
    Ok(())
}

pub async fn reconnect(caller: &Caller, group: &Group) -> Result<()> {
    let tenant = caller.tenant();
    if let Home::Server(_) = group.home {
        return list_server(tenant, &group.id).await;
    }
    sqlx::query!(
        "update tool_groups set connection_id = null where workspace_id = $1 and id = $2",
        tenant.workspace_id(),
        group.id
    )
    .execute(tenant.pool())
    .await?;
    log(tenant, &group.id, false, "The plugin is asked to connect again.").await
}

/// In the background, if its last try was a while ago.
pub fn retry_if_failing(tenant: &Tenant, group: &Group) {
    let is_due = group.is_failing && group.log.last().is_none_or(|line| line.at + RETRY_MS < now_ms());
    if let Some(Ok(slot)) = is_due.then(|| RETRIES.take(tenant.workspace_id())) {
        let (tenant, id) = (tenant.clone(), group.id.clone());
        tokio::spawn(async move { (list_server(&tenant, &id).await.ok(), slot) });
    }
}

pub async fn mark_failing(tenant: &Tenant, id: &str) -> Result<()> {
    sqlx::query!(
        "update tool_groups set is_failing = true where workspace_id = $1 and id = $2 and url is not null",
        tenant.workspace_id(),
        id
    )
    .execute(tenant.pool())
    .await?;
    Ok(())
}

/// Asks an outside server for its tools. How that went is in the group's state and log.
pub async fn list_server(tenant: &Tenant, id: &str) -> Result<()> {
    let endpoint = sqlx::query_as!(
        StoredEndpoint,
        r#"select url as "url!", sealed_headers from tool_groups where workspace_id = $1 and id = $2 and url is not null"#,
        tenant.workspace_id(),
        id,
    );
    let Some(endpoint) = tenant.fetch_all(endpoint).await?.pop() else { return Ok(()) };
    let (tools, is_error, message) = match outside::list(tenant, id, &endpoint).await {
        Ok(listed) => {
            let (tools, left_out) = run_heavy(true, || sift(listed));
            let message = format!("The server offers {} tools.{left_out}", tools.len());
            (Some(json!(tools).to_string()), !left_out.is_empty(), message)
        }
        Err(error) if error.is_refusal() => (None, true, error.detail().into()),
        Err(error) => return Err(error),
    };
    sqlx::query!(
        "update tool_groups set tools = coalesce($4, tools), is_failing = $4 is null where workspace_id = $1 and id = $2 and url = $3",
        tenant.workspace_id(),
        id,
        endpoint.url,
        tools,
    )
    .execute(tenant.pool())
    .await?;
    log(tenant, id, is_error, &message).await
}

/// One bad tool does not cost the others. It also gives a sentence on those that it leaves out.
fn sift(mut listed: Vec<Definition>) -> (Vec<Definition>, String) {
    let (mut names, mut bytes, mut reasons) = (HashSet::new(), 0, Vec::new());
    let past_limit = listed.drain(listed.len().min(MAX_TOOLS)..).count();
    listed.retain(|tool| {
        let mut violations = Violations::default();
        bytes += json!(tool).to_string().len();
        match bytes <= MAX_LISTED_BYTES && names.insert(tool.name.clone()) {
            true => tool.validate("", &mut violations),
            false => violations.add("/name", "is repeated, or comes after 1 MiB of tools"),
        }
        reasons.extend(
            violations.iter().take(1).map(|rule| {
                format!("{:.40} ({:.200})", tool.name.escape_debug().to_string(), rule.to_string())
            }),
        );
        violations.is_empty()
    });
    reasons.truncate(5);
    reasons.extend((past_limit > 0).then(|| format!("{past_limit} after the first {MAX_TOOLS}")));
    (
        listed,
        if reasons.is_empty() {
            String::new()
        } else {
            format!(" Left out: {}.", reasons.join("; ").replace('\0', ""))
        },
    )
}

/// Other members may read it, so it holds no call's arguments or result.
pub async fn log(tenant: &Tenant, id: &str, is_error: bool, message: &str) -> Result<()> {
    sqlx::query!(
        "update tool_groups set log = log[greatest(cardinality(log) - $4 + 2, 1):] || $3::tool_log_line
         where workspace_id = $1 and id = $2",
        tenant.workspace_id(),
        id,
        LogLine { at: now_ms(), is_error, message: message.into() } as LogLine,
        LOG_LINES,
    )
    .execute(tenant.pool())
    .await?;
    Ok(())
}

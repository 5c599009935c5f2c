//! Hands a call to the plugin that holds a stream open, on whichever node, by a row of `tool_calls`.

use std::collections::{HashSet, VecDeque};
use std::time::{Duration, Instant};

use axum::response::Response;
use axum::response::sse::Event;
use excerpta_foundation::caller::{Plugin, Tenant, WATCH_INTERVAL};
use excerpta_foundation::database::Database;
use excerpta_foundation::error::Kind;
use excerpta_foundation::{Error, Result, sse};
use serde_json::{Value, json};
use uuid::Uuid;

use super::registry::{Group, Home};
use super::running::TIME_LIMIT;
use super::{Outcome, groups};
use crate::wake::{self, Waiter};

/// A connection whose node has not renewed it for this many seconds is dead.
const LEASE_SECONDS: f64 = 6.0;
const RENEWAL_INTERVAL: Duration = Duration::from_secs(2);
const RESULT_INTERVAL: Duration = Duration::from_millis(50);

/// A row of `tool_calls`, until it is dropped.
struct Pending {
    tenant: Tenant,
    id: Uuid,
    connection: Uuid,
}

pub async fn call(tenant: &Tenant, group: &Group, tool: &str, arguments: &Value) -> Result<Outcome> {
    let dropped = || {
        Error::new(Kind::Upstream, "plugin_dropped", "The plugin's connection broke off before it answered.")
    };
    let Home::Plugin { connection: Some(connection) } = group.home else { return Err(dropped()) };
    let pending = Pending { tenant: tenant.clone(), id: Uuid::now_v7(), connection };
    let mut waiter = Waiter::on(connection);
    sqlx::query!(
        "insert into tool_calls (workspace_id, id, plugin_id, connection_id, expires_at, tool, arguments)
         values ($1, $2, $3, $4, now() + $5 * interval '1 second', $6, $7)",
        tenant.workspace_id(),
        pending.id,
        group.plugin_id,
        connection,
        TIME_LIMIT.as_secs_f64(),
        tool,
        arguments.to_string(),
    )
    .execute(tenant.pool())
    .await?;
    wake::ring(connection);
    loop {
        waiter.wait(RESULT_INTERVAL).await;
        let state = sqlx::query!(
            r#"select (select result from tool_calls where workspace_id = $1 and id = $2), exists (
                   select from tool_groups
                   where workspace_id = $1 and id = $3 and connection_id = $4 and connected_until > now()
               ) as "is_connected!""#,
            tenant.workspace_id(),
            pending.id,
            group.id,
            connection,
        );
        let state = tenant.fetch_all(state).await?.remove(0);
        match state.result {
            Some(result) => return Ok(serde_json::from_str(&result).map_err(anyhow::Error::from)?),
            None if !state.is_connected => return Err(dropped()),
            None => {}
        }
    }
}

impl Drop for Pending {
    fn drop(&mut self) {
        let (tenant, id, connection) = (self.tenant.clone(), self.id, self.connection);
        // If this fails, the row expires.
        tokio::spawn(async move {
            let delete = sqlx::query!(
                "delete from tool_calls where workspace_id = $1 and id = $2",
                tenant.workspace_id(),
                id
            );
            delete.execute(tenant.pool()).await.ok();
            wake::ring(connection);
        });
    }
}

/// The first answer counts.
pub async fn answer(plugin: &Plugin, call_id: Uuid, outcome: Outcome) -> Result<()> {
    let answered = sqlx::query!(
        "update tool_calls set result = coalesce(result, $4) where workspace_id = $1 and id = $2 and plugin_id = $3
         returning connection_id",
        plugin.tenant.workspace_id(),
        call_id,
        plugin.id,
        json!(outcome.within_limits()).to_string(),
    );
    let answered =
        plugin.tenant.fetch_all(answered).await?.pop().ok_or_else(|| Error::not_found("call that waits"))?;
    wake::ring(answered.connection_id);
    Ok(())
}

pub async fn forget_expired_calls(database: &Database) -> Result<()> {
    sqlx::query!("delete from tool_calls where expires_at < now()").execute(database.pool()).await?;
    Ok(())
}

/// A group's stream of calls.
struct Connection {
    plugin: Plugin,
    group_id: String,
    id: Uuid,
    waiter: Waiter,
    renewed_at: Instant,
    /// Handed over, and not answered yet.
    running: HashSet<Uuid>,
    unsent: VecDeque<Event>,
}

/// It takes the place of the group's earlier one.
pub async fn connect(plugin: Plugin, group_id: String) -> Result<Response> {
    let (id, app) = (Uuid::new_v4(), plugin.tenant.app().clone());
    let taken = sqlx::query!(
        "update tool_groups set connection_id = $3, connected_until = now() + $4 * interval '1 second'
         where workspace_id = $1 and id = $2 and is_registered returning id",
        plugin.tenant.workspace_id(),
        group_id,
        id,
        LEASE_SECONDS,
    );
    plugin.tenant.fetch_all(taken).await?.pop().ok_or_else(|| Error::not_found("group of tools"))?;
    let (waiter, renewed_at, (running, unsent)) = (Waiter::on(id), Instant::now(), Default::default());
    let connection = Connection { plugin, group_id, id, waiter, renewed_at, running, unsent };
    groups::log(&connection.plugin.tenant, &connection.group_id, false, "The plugin has connected.").await?;
    Ok(sse::stream(app, Event::default().event("ready").data("{}"), connection))
}

impl sse::Events for Connection {
    async fn next(&mut self) -> Result<Event> {
        loop {
            if let Some(event) = self.unsent.pop_front() {
                return Ok(event);
            }
            self.waiter.wait(WATCH_INTERVAL).await;
            self.look().await?;
            if self.renewed_at.elapsed() > RENEWAL_INTERVAL {
                self.renew().await?;
            }
        }
    }
}

impl Connection {
    async fn look(&mut self) -> Result<()> {
        let (tenant, running) = (&self.plugin.tenant, Vec::from_iter(self.running.iter().copied()));
        // The token is checked here, so that no call reaches a plugin that has lost it.
        let rows = sqlx::query!(
            r#"select g.connection_id, c.id as "id?", c.tool as "tool?", c.result is not null as "is_answered!",
                   case when c.id <> all($4) then c.arguments end as arguments,
                   (select enabled from installations where workspace_id = $1 and plugin_id = g.plugin_id) and exists (
                       select from plugin_tokens
                       where workspace_id = $1 and id = $5 and (expires_at is null or expires_at > now())
                   ) as "is_allowed!"
               from tool_groups g
               left join tool_calls c on c.workspace_id = $1 and c.connection_id = $3 and c.expires_at > now()
               where g.workspace_id = $1 and g.id = $2 order by c.id"#,
            tenant.workspace_id(),
            self.group_id,
            self.id,
            &running,
            self.plugin.token_id,
        );
        let rows = tenant.fetch_all(rows).await?;
        let holder = rows.first().filter(|row| row.is_allowed).and_then(|row| row.connection_id);
        if holder != Some(self.id) {
            self.plugin.check_again().await?;
            return Err(match holder {
                Some(_) => {
                    Error::new(Kind::Conflict, "replaced", "Another process has connected for this group.")
                }
                None => {
                    Error::new(Kind::Conflict, "reconnect", "Register the group again, and connect anew.")
                }
            });
        }
        let mut cancelled = std::mem::take(&mut self.running);
        for row in rows {
            let Some(id) = row.id else { continue };
            cancelled.remove(&id);
            if !row.is_answered {
                self.running.insert(id);
                self.unsent.extend(row.arguments.map(|arguments| {
                    let call =
                        format!(r#"{{"id":"{id}","name":{},"arguments":{arguments}}}"#, json!(row.tool));
                    Event::default().event("call").data(call)
                }));
            }
        }
        self.unsent.extend(
            cancelled
                .into_iter()
                .map(|id| Event::default().event("cancel").data(json!({"id": id}).to_string())),
        );
        Ok(())
    }

    async fn renew(&mut self) -> Result<()> {
        self.renewed_at = Instant::now();
        hold(&self.plugin.tenant, &self.group_id, self.id, LEASE_SECONDS).await.map(drop)
    }
}

/// Gives whether the connection is still the group's.
async fn hold(tenant: &Tenant, group_id: &str, connection: Uuid, seconds: f64) -> Result<bool> {
    let held = sqlx::query!(
        "update tool_groups set connected_until = now() + $4 * interval '1 second'
         where workspace_id = $1 and id = $2 and connection_id = $3 returning id",
        tenant.workspace_id(),
        group_id,
        connection,
        seconds,
    );
    Ok(!tenant.fetch_all(held).await?.is_empty())
}

impl Drop for Connection {
    fn drop(&mut self) {
        let (tenant, group_id, id) =
            (self.plugin.tenant.clone(), std::mem::take(&mut self.group_id), self.id);
        // If this fails, the lease runs out.
        tokio::spawn(async move {
            if hold(&tenant, &group_id, id, 0.0).await.unwrap_or_default() {
                groups::log(&tenant, &group_id, false, "The plugin has disconnected.").await.ok();
            }
            wake::ring(id);
        });
    }
}

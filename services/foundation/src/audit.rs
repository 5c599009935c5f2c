//! The audit log: who changed a workspace's plugins or members, or erased something. An event is written in
//! the transaction of what it tells of.

use serde::{Deserialize, Serialize};
use sqlx::PgConnection;
use utoipa::ToSchema;
use uuid::Uuid;

use crate::Result;
use crate::caller::{Permission, Role};

#[derive(Clone, Copy, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = AuditAction)]
pub enum Action {
    PluginInstalled,
    PluginChanged,
    PluginUninstalled,
    TokenCreated,
    TokenRevoked,
    InvitationCreated,
    InvitationRevoked,
    MemberJoined,
    MemberChanged,
    MemberRemoved,
    DataErased,
    SourcesAllowed,
}

/// Each action has the details that concern it. A change has only what changed.
#[derive(Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = AuditDetails)]
pub struct Event {
    pub action: Action,
    pub plugin_id: Option<String>,
    pub version: Option<String>,
    pub enabled: Option<bool>,
    /// The whole grant.
    pub permissions: Option<Vec<Permission>>,
    pub token_name: Option<String>,
    pub role: Option<Role>,
    /// `null` where it concerns all of the plugin's sources.
    pub source_key: Option<String>,
    pub excerpt_count: Option<usize>,
    #[serde(skip)]
    pub member_id: Option<Uuid>,
}

impl Action {
    pub fn event(self) -> Event {
        Event {
            action: self,
            plugin_id: None,
            version: None,
            enabled: None,
            permissions: None,
            token_name: None,
            role: None,
            source_key: None,
            excerpt_count: None,
            member_id: None,
        }
    }

    pub fn on_plugin(self, plugin_id: &str) -> Event {
        Event { plugin_id: Some(plugin_id.into()), ..self.event() }
    }

    pub fn on_member(self, member_id: Uuid, role: Option<Role>) -> Event {
        Event { member_id: Some(member_id), role, ..self.event() }
    }
}

impl Event {
    pub async fn record(
        self,
        transaction: &mut PgConnection,
        workspace_id: Uuid,
        actor_id: Uuid,
    ) -> Result<()> {
        sqlx::query!(
            "insert into audit_events (workspace_id, id, actor_id, member_id, event) values ($1, $2, $3, $4, $5)",
            workspace_id,
            Uuid::now_v7(),
            actor_id,
            self.member_id,
            serde_json::json!(self).to_string(),
        )
        .execute(transaction)
        .await?;
        Ok(())
    }
}

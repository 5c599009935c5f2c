//! A plugin that is installed and enabled, with what the user granted it.

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use uuid::Uuid;

use super::{Caller, Tenant, invalid_token, plugin_needed};
use crate::database::promptly;
use crate::error::Kind;
use crate::{App, Error, Result};

/// What a user may grant a plugin. It needs none to write and read its own excerpts.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, ToSchema, sqlx::Type)]
#[sqlx(type_name = "permission")]
pub enum Permission {
    #[serde(rename = "materials:read")]
    #[sqlx(rename = "materials:read")]
    MaterialsRead,
    #[serde(rename = "flashcards:read")]
    #[sqlx(rename = "flashcards:read")]
    FlashcardsRead,
    #[serde(rename = "flashcards:write")]
    #[sqlx(rename = "flashcards:write")]
    FlashcardsWrite,
    #[serde(rename = "flashcards:manage")]
    #[sqlx(rename = "flashcards:manage")]
    FlashcardsManage,
    #[serde(rename = "ai:flashcardGeneration")]
    #[sqlx(rename = "ai:flashcardGeneration")]
    FlashcardGeneration,
}

#[derive(Clone)]
#[non_exhaustive]
pub struct Plugin {
    pub id: String,
    pub token_id: Uuid,
    /// The owner who made the token, and whose model it spends.
    pub created_by: Uuid,
    pub permissions: Vec<Permission>,
    /// Set once the plugin has registered as a provider. Reading it here saves each sync a round trip.
    pub provider_hash_key: Option<Uuid>,
    pub tenant: Tenant,
}

impl Plugin {
    pub(super) async fn authenticate(
        app: &App,
        workspace_id: Uuid,
        token_id: Uuid,
        named_workspace: Option<Uuid>,
    ) -> Result<Self> {
        let mut connection = app.site_database().warm().await?;
        let found = sqlx::query!(
            r#"select t.plugin_id, t.created_by, i.enabled, i.granted as "granted: Vec<Permission>",
                   p.hash_key as "hash_key?",
                   t.last_used_at > now() - interval '1 minute' as recently_used
               from plugin_tokens t
               join installations i using (workspace_id, plugin_id)
               left join providers p using (workspace_id, plugin_id)
               where t.workspace_id = $1 and t.id = $2
                   and (t.expires_at is null or t.expires_at > now())"#,
            workspace_id,
            token_id,
        )
        .fetch_optional(&mut *connection)
        .await;
        let found = connection.finish(found)?.ok_or_else(invalid_token)?;
        if !found.enabled {
            let detail = "The user has disabled this plugin.";
            return Err(Error::new(Kind::Forbidden, "plugin_disabled", detail));
        }
        if named_workspace.is_some_and(|named| named != workspace_id) {
            return Err(Error::not_found("workspace"));
        }

        let plugin = Self {
            id: found.plugin_id,
            token_id,
            created_by: found.created_by,
            permissions: found.granted,
            provider_hash_key: found.hash_key,
            tenant: Tenant::new(app, workspace_id),
        };
        // Kept to the minute, or every call would be a write.
        if found.recently_used != Some(true) {
            plugin.record_use().await?;
        }
        Ok(plugin)
    }

    /// Checks the token again after a wait, so that an upload which was held back does not outlive it.
    pub async fn confirm(&self) -> Result<()> {
        if self.tenant.is_due_for_a_check() { self.check_again().await } else { Ok(()) }
    }

    pub async fn check_again(&self) -> Result<()> {
        let Tenant { app, workspace_id, .. } = &self.tenant;
        promptly(Self::authenticate(app, *workspace_id, self.token_id, None)).await.map(drop)
    }

    async fn record_use(&self) -> Result<()> {
        sqlx::query!("select from record_token_use($1, $2)", self.tenant.workspace_id(), self.token_id,)
            .execute(self.tenant.pool())
            .await?;
        Ok(())
    }
}

impl FromRequestParts<App> for Plugin {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self> {
        match Caller::from_request_parts(parts, app).await? {
            Caller::Plugin(plugin) => Ok(plugin),
            Caller::Member(_) => Err(plugin_needed()),
        }
    }
}

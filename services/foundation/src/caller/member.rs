//! A signed-in user, and that user as a member of a workspace.

use std::marker::PhantomData;

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use serde::{Deserialize, Serialize};
use sqlx::{PgConnection, PgTransaction};
use utoipa::ToSchema;
use uuid::Uuid;

use super::{Caller, ClientAccess, Tenant, invalid_token, named_workspace};
use crate::audit::Event;
use crate::{App, Error, Result};

/// A viewer reads. An editor also writes. An owner also manages members, installations and tokens.
#[derive(Debug, Clone, Copy, PartialEq, PartialOrd, Serialize, Deserialize, ToSchema, sqlx::Type)]
#[serde(rename_all = "lowercase")]
#[sqlx(type_name = "member_role", rename_all = "lowercase")]
pub enum Role {
    Viewer,
    Editor,
    Owner,
}

/// The least role that a route asks for, as a type.
pub trait LeastRole {
    const ROLE: Role;
    const NAME: &str;

    fn check_role(role: Role) -> Result<()> {
        if role < Self::ROLE {
            return Err(Error::permission_denied(format!(
                "Only {} of this workspace may do this.",
                Self::NAME
            )));
        }
        Ok(())
    }
}

#[derive(Clone)]
pub enum Viewer {}
pub enum Editor {}
pub enum Owner {}

impl LeastRole for Viewer {
    const ROLE: Role = Role::Viewer;
    const NAME: &str = "a member";
}

impl LeastRole for Editor {
    const ROLE: Role = Role::Editor;
    const NAME: &str = "an editor or owner";
}

impl LeastRole for Owner {
    const ROLE: Role = Role::Owner;
    const NAME: &str = "an owner";
}

/// A signed-in user, on a route that concerns no workspace.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct User {
    pub id: Uuid,
    pub session_id: Uuid,
}

/// A user who has at least the role `R` in the workspace that the request names.
#[derive(Clone)]
pub struct Member<R> {
    pub user: User,
    pub role: Role,
    /// Set where it is their MCP client that calls.
    pub client: Option<ClientAccess>,
    pub tenant: Tenant,
    pub(super) least_role: PhantomData<fn() -> R>,
}

impl Member<Viewer> {
    pub(super) async fn authenticate(app: &App, user: User, named: Option<Uuid>) -> Result<Self> {
        let mut connection = app.site_database().warm().await?;
        let seat = seat_of(&mut connection, &user, named).await;
        let (workspace_id, role) = connection.finish(seat)?;
        Ok(Self { user, role, client: None, tenant: Tenant::new(app, workspace_id), least_role: PhantomData })
    }

    pub fn require<R: LeastRole>(self) -> Result<Member<R>> {
        R::check_role(self.role)?;
        Ok(Member {
            user: self.user,
            role: self.role,
            client: self.client,
            tenant: self.tenant,
            least_role: PhantomData,
        })
    }
}

impl<R: LeastRole> Member<R> {
    /// A transaction for managing the workspace. These run one at a time, and each checks the caller
    /// again: a client can hold its body back, and be demoted or signed out meanwhile.
    pub async fn manage(&self) -> Result<PgTransaction<'static>> {
        let workspace_id = self.tenant.workspace_id();
        let mut transaction = self.tenant.pool().begin().await?;
        sqlx::query!("select from workspaces where id = $1 for no key update", workspace_id)
            .execute(&mut *transaction)
            .await?;
        let (_, role) = seat_of(&mut transaction, &self.user, Some(workspace_id)).await?;
        R::check_role(role).map(|()| transaction)
    }

    /// Writes to the audit log.
    pub async fn record(&self, transaction: &mut PgConnection, event: Event) -> Result<()> {
        event.record(transaction, self.tenant.workspace_id(), self.user.id).await
    }
}

/// Checks the session, and gives the named workspace, or the user's own, with their role in it.
async fn seat_of(connection: &mut PgConnection, user: &User, named: Option<Uuid>) -> Result<(Uuid, Role)> {
    let found = sqlx::query!(
        r#"select workspace, role as "role: Role" from seat_of($1, $2, $3)"#,
        user.id,
        user.session_id,
        named,
    );
    let found = found.fetch_one(connection).await?;
    let workspace_id = found.workspace.ok_or_else(invalid_token)?;
    Ok((workspace_id, found.role.ok_or_else(|| Error::not_found("workspace"))?))
}

impl<R: LeastRole> FromRequestParts<App> for Member<R> {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self> {
        Caller::authenticate(parts, app, named_workspace(parts)).await?.into_member()?.require()
    }
}

impl FromRequestParts<App> for User {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self> {
        // Someone who was just removed from the workspace that their client names can still sign out.
        Ok(Caller::authenticate(parts, app, None).await?.into_member()?.user)
    }
}

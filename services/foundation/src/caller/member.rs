//! A signed-in user, and that user as a member of a workspace.

use std::marker::PhantomData;

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use serde::{Deserialize, Serialize};
use sqlx::PgTransaction;
use utoipa::ToSchema;
use uuid::Uuid;

use super::{Caller, Tenant, invalid_token, named_workspace};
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
}

pub enum Viewer {}
pub enum Owner {}

impl LeastRole for Viewer {
    const ROLE: Role = Role::Viewer;
    const NAME: &str = "a member";
}

impl LeastRole for Owner {
    const ROLE: Role = Role::Owner;
    const NAME: &str = "an owner";
}

/// A signed-in user, on a route that concerns no workspace.
#[non_exhaustive]
pub struct User {
    pub id: Uuid,
    pub session_id: Uuid,
}

/// A user who has at least the role `R` in the workspace that the request names.
pub struct Member<R> {
    pub user: User,
    pub role: Role,
    pub tenant: Tenant,
    least_role: PhantomData<fn() -> R>,
}

impl Member<Viewer> {
    pub(super) async fn authenticate(
        app: &App,
        user_id: Uuid,
        session_id: Uuid,
        named: Option<Uuid>,
    ) -> Result<Self> {
        let mut connection = app.site_database().warm().await?;
        let found = sqlx::query!(
            r#"select m.workspace_id as "workspace_id?", m.role as "role?: Role"
               from sessions s
               join users u on u.id = s.user_id
               left join members m
                   on m.workspace_id = coalesce($3, u.home_workspace_id) and m.user_id = u.id
               where s.user_id = $1 and s.id = $2 and s.expires_at > now()"#,
            user_id,
            session_id,
            named,
        )
        .fetch_optional(&mut *connection)
        .await;
        let found = connection.finish(found)?.ok_or_else(invalid_token)?;
        let (workspace_id, role) =
            found.workspace_id.zip(found.role).ok_or_else(|| Error::not_found("workspace"))?;
        Ok(Self {
            user: User { id: user_id, session_id },
            role,
            tenant: Tenant { app: app.clone(), workspace_id },
            least_role: PhantomData,
        })
    }

    pub fn require<R: LeastRole>(self) -> Result<Member<R>> {
        if self.role < R::ROLE {
            return Err(role_needed::<R>());
        }
        Ok(Member { user: self.user, role: self.role, tenant: self.tenant, least_role: PhantomData })
    }
}

impl Member<Owner> {
    /// A transaction until whose end this member stays an owner. It is for making what must die
    /// with the role: a demotion either waits and then finds it, or comes first and prevents it.
    pub async fn begin(&self) -> Result<PgTransaction<'static>> {
        let mut transaction = self.tenant.pool().begin().await?;
        sqlx::query!(
            "select user_id from members
             where workspace_id = $1 and user_id = $2 and role = 'owner' for share",
            self.tenant.workspace_id(),
            self.user.id,
        )
        .fetch_optional(&mut *transaction)
        .await?
        .ok_or_else(role_needed::<Owner>)?;
        Ok(transaction)
    }
}

fn role_needed<R: LeastRole>() -> Error {
    Error::permission_denied(format!("Only {} of this workspace may do this.", R::NAME))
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

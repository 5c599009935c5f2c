//! Callers of the MCP server, which alone takes the token that a member makes for a client.

use std::marker::PhantomData;

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use uuid::Uuid;

use super::{Caller, Member, Role, Tenant, User, Viewer, claims_of, invalid_token};
use crate::database::promptly;
use crate::secret::Holder;
use crate::{App, Error, Result};

pub struct McpCaller(pub Caller);

/// What a member has let a client do.
#[derive(Clone, Copy, PartialEq)]
pub enum ClientAccess {
    Read,
    Write,
}

impl FromRequestParts<App> for McpCaller {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self> {
        let claims = claims_of(parts, app)?;
        let caller = match claims.holder {
            Holder::ClientIn(workspace_id) => {
                Caller::Member(promptly(authenticate(app, workspace_id, claims.id)).await?)
            }
            _ => Caller::from_request_parts(parts, app).await?,
        };
        Ok(Self(caller))
    }
}

/// The token stands in for the member's session, and lowers their role.
pub(super) async fn authenticate(app: &App, workspace_id: Uuid, token_id: Uuid) -> Result<Member<Viewer>> {
    let tenant = Tenant::new(app, workspace_id);
    let found = sqlx::query!(
        r#"select member, role as "role: Role", may_write from client_of($1, $2)"#,
        workspace_id,
        token_id
    );
    let found = tenant.fetch_all(found).await?.remove(0);
    let (id, role) = found.member.zip(found.role).ok_or_else(invalid_token)?;
    let (access, role) = match found.may_write {
        Some(true) => (ClientAccess::Write, if role > Role::Editor { Role::Editor } else { role }),
        _ => (ClientAccess::Read, Role::Viewer),
    };
    Ok(Member {
        user: User { id, session_id: token_id },
        role,
        client: Some(access),
        tenant,
        least_role: PhantomData,
    })
}

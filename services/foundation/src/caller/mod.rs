//! Who is calling. These extractors are the only source of a [`Tenant`], so a handler cannot reach
//! a workspace without saying in its signature who may call it.
//!
//! Each makes one indexed read, and nothing is cached: a revocation holds from the next request.

mod member;
mod plugin;

use axum::extract::FromRequestParts;
use axum::http::header::AUTHORIZATION;
use axum::http::request::Parts;
use sqlx::PgPool;
use uuid::Uuid;

pub use self::member::{LeastRole, Member, Owner, Role, User, Viewer};
pub use self::plugin::{Permission, Plugin};
use crate::database::{WarmConnection, promptly};
use crate::error::Kind;
use crate::secret::{Claims, Holder};
use crate::{App, Error, Result};

pub const WORKSPACE_HEADER: &str = "Excerpta-Workspace";

/// The database, for one workspace that the caller may use. Every query binds `workspace_id`.
pub struct Tenant {
    app: App,
    workspace_id: Uuid,
}

impl Tenant {
    pub fn workspace_id(&self) -> Uuid {
        self.workspace_id
    }

    pub fn pool(&self) -> &PgPool {
        self.app.site_database().pool()
    }

    pub async fn warm_connection(&self) -> Result<WarmConnection<'_>> {
        Ok(self.app.site_database().warm().await?)
    }
}

/// The holder of any good token.
pub enum Caller {
    Member(Member<Viewer>),
    Plugin(Plugin),
}

impl FromRequestParts<App> for Caller {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self> {
        Self::authenticate(parts, app, named_workspace(parts)).await
    }
}

impl Caller {
    async fn authenticate(parts: &Parts, app: &App, named: Option<Uuid>) -> Result<Self> {
        let claims = bearer_claims(parts, app)?;
        match claims.holder {
            Holder::User(id) => {
                let user = User { id, session_id: claims.id };
                promptly(Member::authenticate(app, user, named)).await.map(Self::Member)
            }
            Holder::PluginIn(id) => {
                promptly(Plugin::authenticate(app, id, claims.id, named)).await.map(Self::Plugin)
            }
        }
    }

    fn into_member(self) -> Result<Member<Viewer>> {
        match self {
            Self::Member(member) => Ok(member),
            Self::Plugin(_) => {
                Err(Error::permission_denied("This route takes a user's token, not a plugin's."))
            }
        }
    }
}

fn bearer_claims(parts: &Parts, app: &App) -> Result<Claims> {
    let token = parts
        .headers
        .get(AUTHORIZATION)
        .and_then(|value| value.to_str().ok()?.split_once(' '))
        .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("Bearer"));
    let Some((_, token)) = token else {
        let detail = "Send a token in the header `Authorization: Bearer TOKEN`.";
        return Err(Error::new(Kind::Unauthenticated, "token_missing", detail));
    };
    app.secret().verify_token(token.trim()).ok_or_else(invalid_token)
}

/// A header that is no id names the nil workspace, which does not exist.
fn named_workspace(parts: &Parts) -> Option<Uuid> {
    let value = parts.headers.get(WORKSPACE_HEADER)?;
    Some(Uuid::try_parse_ascii(value.as_bytes()).unwrap_or_default())
}

fn invalid_token() -> Error {
    let detail = "The token has expired, was revoked, or is not from this service.";
    Error::new(Kind::Unauthenticated, "token_invalid", detail)
}

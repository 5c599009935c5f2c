//! Who is calling. These extractors are the only source of a [`Tenant`], so a handler cannot reach
//! a workspace without saying in its signature who may call it.
//!
//! Each makes one indexed read, and nothing is cached: a revocation holds from the next request.

mod client;
pub mod cookie;
mod member;
mod plugin;
mod right;
mod site;

use std::time::{Duration, Instant};

use axum::extract::FromRequestParts;
use axum::http::header::AUTHORIZATION;
use axum::http::request::Parts;
use sqlx::postgres::{PgArguments, PgRow};
use sqlx::query::Map;
use sqlx::{PgConnection, PgPool, Postgres};
use uuid::Uuid;

pub use self::client::{ClientAccess, McpCaller};
pub use self::member::{Editor, LeastRole, Member, Owner, Role, User, Viewer};
pub use self::plugin::{Permission, Plugin};
pub use self::right::{
    Allowed, AnyPlugin, Anyone, CreateCards, GenerateCards, ManageCards, ReadAllMaterials, ReadCards, Right,
    WATCH_INTERVAL,
};
pub use self::site::{Administrator, Publisher};
use crate::database::{WarmConnection, promptly};
use crate::error::Kind;
use crate::quota::Usage;
use crate::secret::{Claims, Holder};
use crate::{App, Error, Result, heavy, queue};

/// The Readwise API, whose clients call their bearer token a `Token`.
pub const READWISE_PATH: &str = "/api/v2";
pub const WORKSPACE_HEADER: &str = "Excerpta-Workspace";
/// A request that has waited for longer is checked again before it writes.
const CHECK_HOLDS_FOR: Duration = Duration::from_secs(1);

/// What `sqlx::query!` and `sqlx::query_as!` give.
pub type Statement<'q, ReadRow> = Map<'q, Postgres, ReadRow, PgArguments>;

/// The database, for one workspace that the caller may use. Every query binds `workspace_id`.
#[derive(Clone)]
pub struct Tenant {
    app: App,
    workspace_id: Uuid,
    checked_at: Instant,
}

impl Tenant {
    fn new(app: &App, workspace_id: Uuid) -> Self {
        heavy::count_call();
        Self { app: app.clone(), workspace_id, checked_at: Instant::now() }
    }

    pub fn is_due_for_a_check(&self) -> bool {
        self.checked_at.elapsed() > CHECK_HOLDS_FOR
    }

    pub fn workspace_id(&self) -> Uuid {
        self.workspace_id
    }

    pub fn app(&self) -> &App {
        &self.app
    }

    pub fn pool(&self) -> &PgPool {
        self.app.site_database().pool()
    }

    pub async fn warm_connection(&self) -> Result<WarmConnection<'_>> {
        Ok(self.app.site_database().warm().await?)
    }

    /// Refuses a write of about this many bytes if the workspace has no room for it.
    pub async fn reserve(&self, connection: &mut PgConnection, bytes: usize) -> Result<()> {
        self.app.quota().reserve(connection, self.workspace_id, bytes).await
    }

    pub async fn usage(&self) -> Result<Usage> {
        // One at a time, so that a workspace holds one connection with it.
        let _front = queue::wait("usage", self.workspace_id).await;
        let mut connection = self.warm_connection().await?;
        let usage = self.app.quota().usage(&mut connection, self.workspace_id).await;
        connection.finish(usage)
    }

    /// Wakes this node's readers of the change log, after a commit.
    pub fn announce_changes(&self) {
        self.app.announce_changes();
    }

    /// Runs one statement on a warm connection.
    pub async fn fetch_all<T: Send + Unpin>(
        &self,
        statement: Statement<'_, impl FnMut(PgRow) -> sqlx::Result<T> + Send>,
    ) -> Result<Vec<T>> {
        let mut connection = self.warm_connection().await?;
        let rows = statement.fetch_all(&mut *connection).await;
        connection.finish(rows)
    }
}

/// The holder of any good token.
#[derive(Clone)]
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
    pub fn tenant(&self) -> &Tenant {
        match self {
            Self::Member(member) => &member.tenant,
            Self::Plugin(plugin) => &plugin.tenant,
        }
    }

    pub fn workspace_id(&self) -> Uuid {
        self.tenant().workspace_id
    }

    /// The member who is calling, or on whose behalf the plugin is.
    pub fn user_id(&self) -> Uuid {
        match self {
            Self::Member(member) => member.user.id,
            Self::Plugin(plugin) => plugin.created_by,
        }
    }

    pub fn plugin_id(&self) -> Option<&str> {
        match self {
            Self::Member(_) => None,
            Self::Plugin(plugin) => Some(&plugin.id),
        }
    }

    pub async fn authenticate_again(&self) -> Result<Self> {
        let Tenant { app, workspace_id, .. } = self.tenant();
        match self {
            Self::Member(Member { user, client: Some(_), .. }) => {
                promptly(client::authenticate(app, *workspace_id, user.session_id)).await.map(Self::Member)
            }
            Self::Member(member) => {
                promptly(Member::authenticate(app, member.user, Some(*workspace_id))).await.map(Self::Member)
            }
            Self::Plugin(plugin) => promptly(Plugin::authenticate(app, *workspace_id, plugin.token_id, None))
                .await
                .map(Self::Plugin),
        }
    }

    async fn authenticate(parts: &Parts, app: &App, named: Option<Uuid>) -> Result<Self> {
        let claims = claims_of(parts, app)?;
        match claims.holder {
            Holder::User(id) => {
                let user = User { id, session_id: claims.id };
                promptly(Member::authenticate(app, user, named)).await.map(Self::Member)
            }
            Holder::PluginIn(id) => {
                promptly(Plugin::authenticate(app, id, claims.id, named)).await.map(Self::Plugin)
            }
            Holder::PublisherFor(_) => Err(Error::permission_denied("A publishing token can only publish.")),
            Holder::ClientIn(_) => {
                Err(Error::permission_denied("An MCP client's token works only at `/mcp`."))
            }
        }
    }

    fn into_member(self) -> Result<Member<Viewer>> {
        match self {
            Self::Member(member) => Ok(member),
            Self::Plugin(_) => Err(user_needed()),
        }
    }
}

/// What the request's token says, if this service signed it. It may have been revoked since.
pub fn signed_claims(parts: &mut Parts, app: &App) -> Option<Claims> {
    let claims = claims_of(parts, app).ok()?;
    parts.extensions.insert(claims);
    Some(claims)
}

fn claims_of(parts: &Parts, app: &App) -> Result<Claims> {
    if let Some(verified) = parts.extensions.get() {
        return Ok(*verified);
    }
    app.secret().verify_token(token_of(parts, app)?).ok_or_else(invalid_token)
}

fn token_of<'a>(parts: &'a Parts, app: &App) -> Result<&'a str> {
    let expected = if parts.uri.path().starts_with(READWISE_PATH) { "Token" } else { "Bearer" };
    let bearer =
        parts.headers.get(AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' ')).filter(
            |(scheme, _)| scheme.eq_ignore_ascii_case("Bearer") || scheme.eq_ignore_ascii_case(expected),
        );
    if let Some((_, token)) = bearer {
        return Ok(token.trim());
    }
    cookie::token_in(parts, app)?.ok_or_else(|| {
        let detail = format!("Send a token in the header `Authorization: {expected} TOKEN`.");
        Error::new(Kind::Unauthenticated, "token_missing", detail)
    })
}

/// A header that is no id names the nil workspace, which does not exist.
fn named_workspace(parts: &Parts) -> Option<Uuid> {
    let value = parts.headers.get(WORKSPACE_HEADER)?;
    Some(Uuid::try_parse_ascii(value.as_bytes()).unwrap_or_default())
}

fn user_needed() -> Error {
    Error::permission_denied("This route takes a user's token, not a plugin's.")
}

fn plugin_needed() -> Error {
    Error::permission_denied("This route takes a plugin's token, not a user's.")
}

pub fn invalid_token() -> Error {
    let detail = "The token has expired, was revoked, or is not from this service.";
    Error::new(Kind::Unauthenticated, "token_invalid", detail)
}

//! Signing in and out. A user's token names a row of `sessions`.

use std::net::SocketAddr;

use axum::Json;
use axum::extract::{ConnectInfo, State};
use axum::http::StatusCode;
use axum::http::request::Parts;
use excerpta_foundation::body::Valid;
use excerpta_foundation::caller::User;
use excerpta_foundation::caller::cookie::{self, SetCookie};
use excerpta_foundation::error::Kind;
use excerpta_foundation::paging::{Page, PagingById};
use excerpta_foundation::params::{Id, Path};
use excerpta_foundation::secret::Holder;
use excerpta_foundation::validation::{Validate, Violations};
use excerpta_foundation::{App, Error, Result};
use serde::{Deserialize, Serialize};
use sqlx::PgConnection;
use utoipa::ToSchema;
use uuid::Uuid;

use crate::password;
use crate::throttle::Guess;
use crate::user::{Email, Profile, email_key};
use crate::workspaces::Workspace;

const LIFETIME_DAYS: i32 = 30;

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"email": "reader@example.com", "password": "four plain words together"})))]
pub struct Credentials {
    #[schema(value_type = Email)]
    email: String,
    password: String,
}

impl Validate for Credentials {
    fn validate(&self, violations: &mut Violations) {
        violations.check("/email", Email::RULE.check(&self.email));
    }
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(examples(json!({
    "token": "eyJ0eXAiOiJKV1Qi…",
    "expiresAt": 1_801_000_000_000_i64,
    "user": {
        "id": "01a4f0c2-7b1e-7c55-9d0a-3f6e2b8c4d17", "email": "reader@example.com", "name": null, "administrator": false,
        "workspaceId": "01a4f0c2-7b1e-7c55-9d0a-41c9e07a55b3",
    },
    "workspace": {"id": "01a4f0c2-7b1e-7c55-9d0a-41c9e07a55b3", "name": "reader"},
})))]
pub struct SignedIn {
    /// Send it as `Authorization: Bearer TOKEN`.
    token: String,
    expires_at: i64,
    user: Profile,
    /// The user's own workspace, where the token acts unless a request names another.
    workspace: Workspace,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(examples(json!({
    "id": "01a4f0c2-7b40-7e02-8c11-90d7a3e5f264", "createdAt": 1_798_408_000_000_i64,
    "expiresAt": 1_801_000_000_000_i64, "current": true,
})))]
pub struct Session {
    #[schema(value_type = String)]
    id: Uuid,
    created_at: i64,
    expires_at: i64,
    /// Whether this is the session that asks.
    current: bool,
}

/// Sign in
///
/// A session lasts 30 days. After 10 wrong passwords for one account from one network address,
/// further attempts are refused for up to 15 minutes.
#[utoipa::path(
    post, path = "/v1/sessions", operation_id = "signIn", tag = "Accounts",
    request_body = Credentials,
    responses(
        (status = 201, description = "A new session.", body = SignedIn),
        (status = 401, description = "`wrong_credentials`, alike for a wrong password and an unknown address."),
        (status = 429, description = "`too_many_attempts`."),
    ),
)]
pub async fn sign_in(
    State(app): State<App>,
    ConnectInfo(client): ConnectInfo<SocketAddr>,
    Valid(credentials): Valid<Credentials>,
) -> Result<(StatusCode, Json<SignedIn>)> {
    let email_key = email_key(&credentials.email);
    let guess = Guess::admit(&app, &email_key, client.ip()).await?;
    let user = sqlx::query!("select id, password_hash from users where email_key = $1", email_key)
        .fetch_optional(app.site_database().pool())
        .await?;
    let stored_hash = user.as_ref().map(|user| &*user.password_hash);
    let matches = password::matches(&credentials.password, stored_hash).await?;
    let user = user.filter(|_| matches).ok_or_else(wrong_credentials)?;
    guess.forgive(&app).await?;

    let mut connection = app.site_database().pool().acquire().await?;
    let signed_in = open(&app, &mut connection, user.id, &user.password_hash).await?;
    Ok((StatusCode::CREATED, Json(signed_in)))
}

/// Opens a session, unless the password has changed since `checked_hash` was read.
pub async fn open(
    app: &App,
    connection: &mut PgConnection,
    user_id: Uuid,
    checked_hash: &str,
) -> Result<SignedIn> {
    let id = Uuid::now_v7();
    let opened = sqlx::query!(
        r#"with account as (
               select * from users where id = $1 and password_hash = $2 for share
           ), session as (
               insert into sessions (user_id, id, expires_at)
               select id, $3, now() + make_interval(days => $4) from account
               returning expires_at
           )
           select a.email, a.name, a.administrator, w.id as workspace_id, w.name as workspace_name,
               epoch_ms(session.expires_at) as "expires_at!"
           from session, account a join workspaces w on w.id = a.home_workspace_id"#,
        user_id,
        checked_hash,
        id,
        LIFETIME_DAYS,
    )
    .fetch_optional(connection)
    .await?
    .ok_or_else(wrong_credentials)?;
    Ok(SignedIn {
        token: app.secret().sign_token(id, Holder::User(user_id), Some(opened.expires_at))?,
        expires_at: opened.expires_at,
        user: Profile {
            id: user_id,
            email: opened.email,
            name: opened.name,
            administrator: opened.administrator,
            workspace_id: opened.workspace_id,
        },
        workspace: Workspace { id: opened.workspace_id, name: opened.workspace_name },
    })
}

fn wrong_credentials() -> Error {
    Error::new(Kind::Unauthenticated, "wrong_credentials", "The email address or the password is wrong.")
}

/// List your sessions
#[utoipa::path(
    get, path = "/v1/sessions", operation_id = "listSessions", tag = "Accounts",
    security(("userToken" = [])), params(PagingById),
    responses((status = 200, description = "The open sessions, oldest first.", body = Page<Session>)),
)]
pub async fn list(State(app): State<App>, user: User, paging: PagingById) -> Result<Json<Page<Session>>> {
    let sessions = sqlx::query_as!(
        Session,
        r#"select id, epoch_ms(created_at) as "created_at!", epoch_ms(expires_at) as "expires_at!",
               id = $2 as "current!"
           from sessions where user_id = $1 and id > $3 and expires_at > now()
           order by id limit $4"#,
        user.id,
        user.session_id,
        paging.after,
        paging.rows_to_fetch(),
    )
    .fetch_all(app.site_database().pool())
    .await?;
    Ok(Json(paging.page(sessions, |session| session.id)))
}

/// Keep this session in a cookie
///
/// This is for the web app. The cookie is `HttpOnly` and `SameSite=Strict`, and stands in for the bearer token
/// in requests from the service's own pages.
#[utoipa::path(
    put, path = "/v1/sessions/current/cookie", operation_id = "keepSessionInCookie", tag = "Accounts",
    security(("userToken" = [])),
    responses(
        (status = 204, description = "The answer sets the cookie."),
        (status = 403, description = "`foreign_origin`: the request comes from another site's page."),
    ),
)]
pub async fn keep_in_cookie(
    State(app): State<App>,
    _: User,
    request: Parts,
) -> Result<(StatusCode, SetCookie)> {
    Ok((StatusCode::NO_CONTENT, cookie::keep(&request, &app, LIFETIME_DAYS)?))
}

/// Sign out
#[utoipa::path(
    delete, path = "/v1/sessions/current", operation_id = "signOut", tag = "Accounts",
    security(("userToken" = [])),
    responses((status = 204, description = "The token is dead, and its cookie is cleared.")),
)]
pub async fn sign_out(State(app): State<App>, user: User, request: Parts) -> Result<(StatusCode, SetCookie)> {
    close(&app, &user, user.session_id).await?;
    Ok((StatusCode::NO_CONTENT, cookie::forget(&request, &app)))
}

/// End one of your sessions
#[utoipa::path(
    delete, path = "/v1/sessions/{id}", operation_id = "revokeSession", tag = "Accounts",
    security(("userToken" = [])),
    params(("id" = String, Path, description = "The session's id.", example = "01a4f0c2-7b40-7e02-8c11-90d7a3e5f264")),
    responses(
        (status = 204, description = "That session's token is dead."),
        (status = 404, description = "`not_found`: you have no such session."),
    ),
)]
pub async fn revoke(State(app): State<App>, user: User, Path(id): Path<Id>) -> Result<StatusCode> {
    let existed = close(&app, &user, *id).await?;
    existed.then_some(StatusCode::NO_CONTENT).ok_or_else(|| Error::not_found("session"))
}

async fn close(app: &App, user: &User, session_id: Uuid) -> Result<bool> {
    let closed = sqlx::query!("delete from sessions where user_id = $1 and id = $2", user.id, session_id)
        .execute(app.site_database().pool())
        .await?;
    Ok(closed.rows_affected() > 0)
}

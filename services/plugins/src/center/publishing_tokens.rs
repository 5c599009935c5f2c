//! Tokens that can publish for a user and do nothing else, for a release workflow.

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use excerpta_foundation::body::Valid;
use excerpta_foundation::caller::{User, invalid_token};
use excerpta_foundation::paging::{Page, PagingById};
use excerpta_foundation::params::Path;
use excerpta_foundation::secret::Holder;
use excerpta_foundation::{App, Error, Result};
use uuid::Uuid;

use crate::tokens::{IssuedToken, NewToken, Token, TokenPath};

/// Create a publishing token
///
/// It can call `publishPackage` in your name, and nothing else.
#[utoipa::path(
    post, path = "/v1/publishing-tokens", operation_id = "createPublishingToken", tag = "Publishing",
    security(("userToken" = [])), request_body = NewToken,
    responses((status = 201, description = "The token, shown once.", body = IssuedToken)),
)]
pub async fn create(
    State(app): State<App>,
    user: User,
    Valid(new): Valid<NewToken>,
) -> Result<(StatusCode, Json<IssuedToken>)> {
    let id = Uuid::now_v7();
    // A client can hold its body back until after it is signed out.
    let created = sqlx::query!(
        "insert into publishing_tokens (user_id, id, name, expires_at)
         select user_id, $3, $4, from_epoch_ms($5) from sessions where user_id = $1 and id = $2 for key share",
        user.id,
        user.session_id,
        id,
        new.name,
        new.expires_at,
    );
    if created.execute(app.site_database().pool()).await?.rows_affected() == 0 {
        return Err(invalid_token());
    }
    Ok((StatusCode::CREATED, Json(new.signed(&app, id, Holder::PublisherFor(user.id))?)))
}

/// List your publishing tokens
#[utoipa::path(
    get, path = "/v1/publishing-tokens", operation_id = "listPublishingTokens", tag = "Publishing",
    security(("userToken" = [])), params(PagingById),
    responses((status = 200, description = "The tokens, oldest first.", body = Page<Token>)),
)]
pub async fn list(State(app): State<App>, user: User, paging: PagingById) -> Result<Json<Page<Token>>> {
    let tokens = sqlx::query_as!(
        Token,
        r#"select id, name, user_id as created_by, epoch_ms(created_at) as "created_at!",
               epoch_ms(expires_at) as expires_at, epoch_ms(last_used_at) as last_used_at
           from publishing_tokens where user_id = $1 and id > $2 order by id limit $3"#,
        user.id,
        paging.after,
        paging.rows_to_fetch(),
    );
    Ok(Json(paging.page(tokens.fetch_all(app.site_database().pool()).await?, |token| token.id)))
}

/// Revoke a publishing token
#[utoipa::path(
    delete, path = "/v1/publishing-tokens/{id}", operation_id = "revokePublishingToken", tag = "Publishing",
    security(("userToken" = [])), params(TokenPath),
    responses((status = 204, description = "The token is dead."), (status = 404, description = "`not_found`.")),
)]
pub async fn revoke(State(app): State<App>, user: User, Path(path): Path<TokenPath>) -> Result<StatusCode> {
    sqlx::query!(
        "delete from publishing_tokens where user_id = $1 and id = $2 returning id",
        user.id,
        *path.id
    )
    .fetch_optional(app.site_database().pool())
    .await?
    .ok_or_else(|| Error::not_found("token"))?;
    Ok(StatusCode::NO_CONTENT)
}

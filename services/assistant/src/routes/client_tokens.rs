//! A member's tokens for MCP clients.

use axum::Json;
use axum::http::StatusCode;
use excerpta_foundation::body::Valid;
use excerpta_foundation::caller::{Member, Viewer};
use excerpta_foundation::error::Kind;
use excerpta_foundation::paging::{Page, PagingById};
use excerpta_foundation::params::Path;
use excerpta_foundation::secret::Holder;
use excerpta_foundation::validation::{Validate, Violations};
use excerpta_foundation::{Error, Result};
use excerpta_plugins::{IssuedToken, NewToken, Token, TokenName, TokenPath};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use uuid::Uuid;

const MAX_TOKENS: i64 = 100;

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[schema(examples(json!({"name": "laptop"})))]
pub struct NewClientToken {
    #[schema(value_type = TokenName)]
    name: String,
    /// When the token stops working: a time to come, before the year 10000. The default is never.
    expires_at: Option<i64>,
    /// Lets it also create cards and notes, and call the tools of plugins and outside servers, as far as your role does.
    may_write: Option<bool>,
}

impl NewClientToken {
    fn token(&self) -> NewToken {
        NewToken { name: self.name.clone(), expires_at: self.expires_at }
    }
}

impl Validate for NewClientToken {
    fn validate(&self, violations: &mut Violations) {
        self.token().validate(violations);
    }
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(examples(json!({
    "id": "01a4f0e1-52aa-7d38-a6c0-17b3f9e2c840", "name": "laptop", "createdBy": "01a4f0c2-7b1e-7c55-9d0a-3f6e2b8c4d17",
    "createdAt": 1_798_408_000_000_i64, "expiresAt": null, "lastUsedAt": null, "mayWrite": false,
})))]
pub struct ClientToken {
    #[serde(flatten)]
    token: Token,
    may_write: bool,
}

/// Create a token for an MCP client
///
/// It works only at `/mcp`, in this workspace, and only reads unless you say otherwise. It lasts until it expires or is
/// revoked, or you leave the workspace.
#[utoipa::path(
    post, path = "/v1/mcp-tokens", operation_id = "createClientToken", tag = "Tools",
    security(("userToken" = ["viewer"])), request_body = NewClientToken,
    responses(
        (status = 201, description = "The token, shown once.", body = IssuedToken),
        (status = 409, description = "`too_many_tokens`: you have 100."),
    ),
)]
pub async fn create(
    member: Member<Viewer>,
    Valid(new): Valid<NewClientToken>,
) -> Result<(StatusCode, Json<IssuedToken>)> {
    let (workspace_id, id, mut transaction) =
        (member.tenant.workspace_id(), Uuid::now_v7(), member.manage().await?);
    let created = sqlx::query!(
        "insert into client_tokens (workspace_id, id, user_id, name, may_write, expires_at)
         select $1, $2, $3, $4, $5, from_epoch_ms($6)
         where (select count(*) from client_tokens where workspace_id = $1 and user_id = $3) < $7",
        workspace_id,
        id,
        member.user.id,
        new.name,
        new.may_write.unwrap_or_default(),
        new.expires_at,
        MAX_TOKENS,
    );
    if created.execute(&mut *transaction).await?.rows_affected() == 0 {
        return Err(Error::new(
            Kind::Conflict,
            "too_many_tokens",
            format!("You have {MAX_TOKENS} tokens. Revoke one first."),
        ));
    }
    transaction.commit().await?;
    Ok((
        StatusCode::CREATED,
        Json(new.token().signed(member.tenant.app(), id, Holder::ClientIn(workspace_id))?),
    ))
}

/// List your tokens for MCP clients
#[utoipa::path(
    get, path = "/v1/mcp-tokens", operation_id = "listClientTokens", tag = "Tools",
    security(("userToken" = ["viewer"])), params(PagingById),
    responses((status = 200, description = "The tokens, oldest first.", body = Page<ClientToken>)),
)]
pub async fn list(member: Member<Viewer>, paging: PagingById) -> Result<Json<Page<ClientToken>>> {
    let tokens = sqlx::query!(
        r#"select id, name, user_id, may_write, epoch_ms(created_at) as "created_at!",
               epoch_ms(expires_at) as expires_at, epoch_ms(last_used_at) as last_used_at
           from client_tokens where workspace_id = $1 and user_id = $2 and id > $3 order by id limit $4"#,
        member.tenant.workspace_id(),
        member.user.id,
        paging.after,
        paging.rows_to_fetch(),
    );
    let tokens = tokens.map(|row| {
        let (created_by, created_at, expires_at, last_used_at) =
            (row.user_id, row.created_at, row.expires_at, row.last_used_at);
        let token = Token { id: row.id, name: row.name, created_by, created_at, expires_at, last_used_at };
        ClientToken { token, may_write: row.may_write }
    });
    Ok(Json(paging.page(member.tenant.fetch_all(tokens).await?, |it| it.token.id)))
}

/// Revoke a token for an MCP client
#[utoipa::path(
    delete, path = "/v1/mcp-tokens/{id}", operation_id = "revokeClientToken", tag = "Tools",
    security(("userToken" = ["viewer"])), params(TokenPath),
    responses((status = 204, description = "The token is dead.")),
)]
pub async fn revoke(member: Member<Viewer>, Path(path): Path<TokenPath>) -> Result<StatusCode> {
    let revoked = sqlx::query!(
        "delete from client_tokens where workspace_id = $1 and id = $2 and user_id = $3 returning id",
        member.tenant.workspace_id(),
        *path.id,
        member.user.id,
    );
    member
        .tenant
        .fetch_all(revoked)
        .await?
        .pop()
        .map(|_| StatusCode::NO_CONTENT)
        .ok_or_else(|| Error::not_found("token"))
}

//! The tokens that a plugin calls with. Each is a JWT that names a row of `plugin_tokens`.

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use excerpta_foundation::audit::{Action, Event};
use excerpta_foundation::body::Valid;
use excerpta_foundation::caller::{Member, Owner};
use excerpta_foundation::paging::{Page, PagingById};
use excerpta_foundation::params::{Id, Path};
use excerpta_foundation::secret::{Holder, now_ms};
use excerpta_foundation::text::TextRule;
use excerpta_foundation::validation::{Validate, Violations};
use excerpta_foundation::{App, Error, Result, text_rules};
use serde::{Deserialize, Serialize};
use sqlx::PgConnection;
use utoipa::{IntoParams, ToSchema};
use uuid::Uuid;

use crate::installations;
use crate::manifest::PluginPath;

/// The first moment of the year 10000.
const END_OF_TIME_MS: i64 = 253_402_300_800_000;

text_rules! {
    /// Says where the token is used, such as `laptop`.
    pub TokenName = TextRule::up_to(100).not_blank();
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[schema(examples(json!({"name": "laptop"})))]
pub struct NewToken {
    #[schema(value_type = TokenName)]
    pub name: String,
    /// When the token stops working: a time to come, before the year 10000. The default is never.
    pub expires_at: Option<i64>,
}

impl Validate for NewToken {
    fn validate(&self, violations: &mut Violations) {
        violations.check("/name", TokenName::RULE.check(&self.name));
        if self.expires_at.is_some_and(|time| !(now_ms()..END_OF_TIME_MS).contains(&time)) {
            violations.add("/expiresAt", "must be a time to come, in milliseconds, before the year 10000");
        }
    }
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(examples(json!({
    "id": "01a4f0e1-52aa-7d38-a6c0-17b3f9e2c840", "name": "laptop", "expiresAt": null, "token": "eyJ0eXAiOiJKV1Qi…",
})))]
pub struct IssuedToken {
    #[schema(value_type = String)]
    id: Uuid,
    name: String,
    #[schema(required)]
    expires_at: Option<i64>,
    /// To send as `Authorization: Bearer TOKEN`. It is shown only now.
    token: String,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(examples(json!({
    "id": "01a4f0e1-52aa-7d38-a6c0-17b3f9e2c840", "name": "laptop",
    "createdBy": "01a4f0c2-7b1e-7c55-9d0a-3f6e2b8c4d17", "createdAt": 1_798_408_000_000_i64,
    "expiresAt": null, "lastUsedAt": 1_798_494_400_000_i64,
})))]
pub struct Token {
    #[schema(value_type = String)]
    pub id: Uuid,
    pub name: String,
    /// The `userId` of whoever made it.
    #[schema(value_type = String)]
    pub created_by: Uuid,
    pub created_at: i64,
    #[schema(required)]
    pub expires_at: Option<i64>,
    /// Right to within a minute.
    #[schema(required)]
    pub last_used_at: Option<i64>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
pub struct TokenPath {
    /// The token's id.
    #[param(value_type = String, example = "01a4f0e1-52aa-7d38-a6c0-17b3f9e2c840")]
    pub id: Id,
}

/// Create a token for a plugin
///
/// It works until it expires or is revoked, the plugin is uninstalled, or you stop being an owner.
#[utoipa::path(
    post, path = "/v1/installations/{pluginId}/tokens", operation_id = "createToken", tag = "Installations",
    security(("userToken" = ["owner"])), params(PluginPath), request_body = NewToken,
    responses(
        (status = 201, description = "The token, shown once.", body = IssuedToken),
        (status = 404, description = "`not_found`: the plugin is not installed."),
    ),
)]
pub async fn create(
    State(app): State<App>,
    owner: Member<Owner>,
    Path(path): Path<PluginPath>,
    Valid(new): Valid<NewToken>,
) -> Result<(StatusCode, Json<IssuedToken>)> {
    let (workspace_id, plugin_id) = (owner.tenant.workspace_id(), path.plugin_id()?);
    let mut transaction = owner.manage().await?;
    installations::find(&mut transaction, workspace_id, plugin_id).await?;
    let id = new.store(&mut transaction, &owner, plugin_id).await?;
    transaction.commit().await?;
    Ok((StatusCode::CREATED, Json(new.signed(&app, id, Holder::PluginIn(workspace_id))?)))
}

impl NewToken {
    /// Gives its id.
    pub async fn store(
        &self,
        transaction: &mut PgConnection,
        owner: &Member<Owner>,
        plugin_id: &str,
    ) -> Result<Uuid> {
        let id = Uuid::now_v7();
        sqlx::query!(
            "insert into plugin_tokens (workspace_id, id, plugin_id, name, created_by, expires_at)
             values ($1, $2, $3, $4, $5, from_epoch_ms($6))",
            owner.tenant.workspace_id(),
            id,
            plugin_id,
            self.name,
            owner.user.id,
            self.expires_at,
        )
        .execute(&mut *transaction)
        .await?;
        let event =
            Event { token_name: Some(self.name.clone()), ..Action::TokenCreated.on_plugin(plugin_id) };
        owner.record(transaction, event).await.map(|()| id)
    }

    pub fn signed(self, app: &App, id: Uuid, holder: Holder) -> Result<IssuedToken> {
        let Self { name, expires_at } = self;
        Ok(IssuedToken { id, name, expires_at, token: app.secret().sign_token(id, holder, expires_at)? })
    }
}

/// List a plugin's tokens
#[utoipa::path(
    get, path = "/v1/installations/{pluginId}/tokens", operation_id = "listTokens", tag = "Installations",
    security(("userToken" = ["owner"])), params(PluginPath, PagingById),
    responses(
        (status = 200, description = "The tokens, expired ones too, oldest first.", body = Page<Token>),
        (status = 404, description = "`not_found`: the plugin is not installed."),
    ),
)]
pub async fn list(
    owner: Member<Owner>,
    Path(path): Path<PluginPath>,
    paging: PagingById,
) -> Result<Json<Page<Token>>> {
    let (workspace_id, plugin_id) = (owner.tenant.workspace_id(), path.plugin_id()?);
    let mut connection = owner.tenant.pool().acquire().await?;
    installations::find(&mut connection, workspace_id, plugin_id).await?;
    let tokens = sqlx::query_as!(
        Token,
        r#"select id, name, created_by, epoch_ms(created_at) as "created_at!",
               epoch_ms(expires_at) as expires_at, epoch_ms(last_used_at) as last_used_at
           from plugin_tokens where workspace_id = $1 and plugin_id = $2 and id > $3
           order by id limit $4"#,
        workspace_id,
        plugin_id,
        paging.after,
        paging.rows_to_fetch(),
    )
    .fetch_all(&mut *connection)
    .await?;
    Ok(Json(paging.page(tokens, |token| token.id)))
}

/// Revoke a token
#[utoipa::path(
    delete, path = "/v1/installations/{pluginId}/tokens/{id}", operation_id = "revokeToken", tag = "Installations",
    security(("userToken" = ["owner"])), params(PluginPath, TokenPath),
    responses(
        (status = 204, description = "The token is dead."),
        (status = 404, description = "`not_found`: the plugin has no such token."),
    ),
)]
pub async fn revoke(
    owner: Member<Owner>,
    Path(installation): Path<PluginPath>,
    Path(token): Path<TokenPath>,
) -> Result<StatusCode> {
    let (plugin_id, mut transaction) = (installation.plugin_id()?, owner.manage().await?);
    let name = sqlx::query_scalar!(
        "delete from plugin_tokens where workspace_id = $1 and plugin_id = $2 and id = $3 returning name",
        owner.tenant.workspace_id(),
        plugin_id,
        *token.id,
    );
    let name = name.fetch_optional(&mut *transaction).await?.ok_or_else(|| Error::not_found("token"))?;
    owner
        .record(
            &mut transaction,
            Event { token_name: Some(name), ..Action::TokenRevoked.on_plugin(plugin_id) },
        )
        .await?;
    transaction.commit().await?;
    Ok(StatusCode::NO_CONTENT)
}

//! The caller's own identity and password.

use std::net::{IpAddr, SocketAddr};

use axum::Json;
use axum::extract::{ConnectInfo, State};
use axum::http::StatusCode;
use excerpta_foundation::body::Valid;
use excerpta_foundation::caller::{Caller, Permission, Role, User};
use excerpta_foundation::error::Kind;
use excerpta_foundation::validation::{Validate, Violations};
use excerpta_foundation::{App, Error, Result};
use serde::{Deserialize, Serialize};
use sqlx::PgTransaction;
use utoipa::ToSchema;
use uuid::Uuid;

use crate::password::{self, Password};
use crate::throttle::Guess;
use crate::user::Profile;
use crate::workspaces::{self, Workspace};

#[derive(Serialize, ToSchema)]
#[serde(untagged)]
pub enum Me {
    User(UserIdentity),
    Plugin(PluginIdentity),
}

#[derive(Serialize, ToSchema)]
pub struct UserIdentity {
    workspace: Workspace,
    user: Profile,
    role: Role,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct PluginIdentity {
    workspace: Workspace,
    plugin_id: String,
    /// What the user has granted.
    permissions: Vec<Permission>,
}

/// Find out whose token this is
#[utoipa::path(
    get, path = "/v1/me", operation_id = "getMe", tag = "Accounts",
    security(("userToken" = ["viewer"]), ("pluginToken" = [])),
    responses((status = 200, description = "The workspace, and the user or the plugin.", body = Me, example = json!({
        "workspace": {"id": "01a4f0c2-7b1e-7c55-9d0a-41c9e07a55b3", "name": "reader"},
        "pluginId": "example.reader", "permissions": ["materials:read"],
    }))),
)]
pub async fn describe(State(app): State<App>, caller: Caller) -> Result<Json<Me>> {
    Ok(Json(match caller {
        Caller::Plugin(plugin) => Me::Plugin(PluginIdentity {
            workspace: workspaces::current(&plugin.tenant).await?,
            plugin_id: plugin.id,
            permissions: plugin.permissions,
        }),
        Caller::Member(member) => Me::User(UserIdentity {
            workspace: workspaces::current(&member.tenant).await?,
            user: sqlx::query_as!(
                Profile,
                "select id, email, name, administrator, home_workspace_id as workspace_id from users where id = $1",
                member.user.id,
            )
            .fetch_one(app.site_database().pool())
            .await?,
            role: member.role,
        }),
    }))
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[schema(examples(json!({"currentPassword": "four plain words together", "newPassword": "five other words in a row"})))]
pub struct PasswordChange {
    current_password: String,
    #[schema(value_type = Password)]
    new_password: String,
}

impl Validate for PasswordChange {
    fn validate(&self, violations: &mut Violations) {
        violations.check("/newPassword", Password::RULE.check(&self.new_password));
    }
}

/// Change your password
///
/// All your other sessions and your publishing tokens end. Plugins' tokens keep working.
#[utoipa::path(
    put, path = "/v1/me/password", operation_id = "changePassword", tag = "Accounts",
    security(("userToken" = [])), request_body = PasswordChange,
    responses(
        (status = 204, description = "The password is changed."),
        (status = 403, description = "`wrong_password`."),
        (status = 429, description = "`too_many_attempts`, counted together with sign-ins."),
    ),
)]
pub async fn change_password(
    State(app): State<App>,
    ConnectInfo(client): ConnectInfo<SocketAddr>,
    user: User,
    Valid(change): Valid<PasswordChange>,
) -> Result<StatusCode> {
    let confirmed =
        ConfirmedPassword::check(&app, user, client.ip(), "currentPassword", &change.current_password)
            .await?;
    let new_hash = password::hash(&change.new_password).await?;
    let mut transaction = confirmed.begin(&app).await?;
    password::replace(&mut transaction, user.id, &new_hash, Some(user.session_id)).await?;
    transaction.commit().await?;
    Ok(StatusCode::NO_CONTENT)
}

/// A signed-in user has given their password again.
pub struct ConfirmedPassword {
    user_id: Uuid,
    hash: String,
    field: &'static str,
}

impl ConfirmedPassword {
    pub async fn check(app: &App, user: User, from: IpAddr, field: &'static str, sent: &str) -> Result<Self> {
        let account = sqlx::query!("select email_key, password_hash from users where id = $1", user.id)
            .fetch_optional(app.site_database().pool())
            .await?
            .ok_or_else(|| wrong_password(field))?;
        let guess = Guess::admit(app, &account.email_key, from).await?;
        if !password::matches(sent, Some(&account.password_hash)).await? {
            return Err(wrong_password(field));
        }
        guess.forgive(app).await?;
        Ok(Self { user_id: user.id, hash: account.password_hash, field })
    }

    /// Locks the account, and checks that the operator has not reset the password meanwhile.
    pub async fn begin(self, app: &App) -> Result<PgTransaction<'static>> {
        let mut transaction = app.site_database().pool().begin().await?;
        sqlx::query!(
            "select id from users where id = $1 and password_hash = $2 for update",
            self.user_id,
            self.hash
        )
        .fetch_optional(&mut *transaction)
        .await?
        .ok_or_else(|| wrong_password(self.field))?;
        Ok(transaction)
    }
}

fn wrong_password(field: &str) -> Error {
    Error::new(Kind::Forbidden, "wrong_password", format!("`{field}` is wrong."))
}

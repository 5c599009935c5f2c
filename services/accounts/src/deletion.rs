//! Deleting a workspace or an account, with everything in it.

use std::net::SocketAddr;

use axum::extract::{ConnectInfo, State};
use axum::http::StatusCode;
use excerpta_foundation::audit::Action;
use excerpta_foundation::body::Valid;
use excerpta_foundation::caller::{Member, Owner, User};
use excerpta_foundation::error::Kind;
use excerpta_foundation::validation::Validate;
use excerpta_foundation::write::{exclude_writers, lift_time_limit};
use excerpta_foundation::{App, Error, Result};
use serde::Deserialize;
use sqlx::PgConnection;
use utoipa::ToSchema;
use uuid::Uuid;

use crate::me::ConfirmedPassword;

/// Delete the workspace
///
/// Everything in it is deleted for good, for every member. Name it in the header `Excerpta-Workspace`.
#[utoipa::path(
    delete, path = "/v1/workspaces/current", operation_id = "deleteWorkspace", tag = "Workspaces",
    security(("userToken" = ["owner"])),
    responses(
        (status = 204, description = "The workspace is gone."),
        (status = 409, description = "`own_workspace`: it is a user's own, and goes only with their account."),
    ),
)]
pub async fn delete_workspace(owner: Member<Owner>) -> Result<StatusCode> {
    let workspace_id = owner.tenant.workspace_id();
    let mut transaction = owner.manage().await?;
    let resident = sqlx::query!("select from users where home_workspace_id = $1", workspace_id);
    if resident.fetch_optional(&mut *transaction).await?.is_some() {
        let detail = "This is a user's own workspace, and goes only with their account.";
        return Err(Error::new(Kind::Conflict, "own_workspace", detail));
    }
    delete(&mut transaction, workspace_id).await?;
    transaction.commit().await?;
    Ok(StatusCode::NO_CONTENT)
}

async fn delete(transaction: &mut PgConnection, workspace_id: Uuid) -> Result<()> {
    exclude_writers(transaction, workspace_id).await?;
    lift_time_limit(transaction).await?;
    sqlx::query!("select from delete_workspace($1)", workspace_id).execute(transaction).await?;
    Ok(())
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"password": "four plain words together"})))]
pub struct AccountDeletion {
    password: String,
}

impl Validate for AccountDeletion {}

/// Delete your account
///
/// The workspaces that have no other member are deleted with it, for good. In the others, what the members
/// share stays, and your reviews, models and tokens go.
#[utoipa::path(
    post, path = "/v1/me/deletion", operation_id = "deleteAccount", tag = "Accounts",
    security(("userToken" = [])), request_body = AccountDeletion,
    responses(
        (status = 204, description = "The account is gone."),
        (status = 403, description = "`wrong_password`."),
        (
            status = 409,
            description = "`owner_needed`: a workspace would have members and no owner. `last_administrator`.",
        ),
        (status = 429, description = "`too_many_attempts`, counted together with sign-ins."),
    ),
)]
pub async fn delete_account(
    State(app): State<App>,
    ConnectInfo(client): ConnectInfo<SocketAddr>,
    user: User,
    Valid(AccountDeletion { password }): Valid<AccountDeletion>,
) -> Result<StatusCode> {
    let confirmed = ConfirmedPassword::check(&app, user, client.ip(), "password", &password).await?;
    let mut transaction = confirmed.begin(&app).await?;
    refuse_last_administrator(&mut transaction, user.id).await?;
    let abandoned = leave_workspaces(&mut transaction, user.id).await?;

    let studied = sqlx::query_scalar!(
        r#"select workspace_id as "id!" from deck_progress where user_id::text = $1
           union select workspace_id from study_settings where user_id::text = $1
           union select workspace_id from members where user_id = $1::uuid
           order by 1"#,
        user.id.to_string(),
    );
    for workspace_id in studied.fetch_all(&mut *transaction).await? {
        exclude_writers(&mut transaction, workspace_id).await?;
        sqlx::query!("select from forget_study($1, $2)", workspace_id, user.id)
            .execute(&mut *transaction)
            .await?;
        sqlx::query!("delete from members where workspace_id = $1 and user_id = $2", workspace_id, user.id)
            .execute(&mut *transaction)
            .await?;
    }
    sqlx::query!("delete from users where id = $1", user.id).execute(&mut *transaction).await?;
    for workspace_id in abandoned {
        delete(&mut transaction, workspace_id).await?;
    }
    transaction.commit().await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Nobody could be made one without an account, and nobody could get an account without an invitation.
async fn refuse_last_administrator(transaction: &mut PgConnection, user_id: Uuid) -> Result<()> {
    let administrators = sqlx::query_scalar!(
        "select id from users where administrator and (select administrator from users where id = $1)
         order by id for share",
        user_id,
    );
    if administrators.fetch_all(transaction).await? == [user_id] {
        let detail = "You are this site's only administrator. Have its operator run `excerpta admin grant` for another.";
        return Err(Error::new(Kind::Conflict, "last_administrator", detail));
    }
    Ok(())
}

/// Locks the user's workspaces against changes of membership, tells the others' audit logs, and gives those
/// that have no other member.
async fn leave_workspaces(transaction: &mut PgConnection, user_id: Uuid) -> Result<Vec<Uuid>> {
    let joined =
        sqlx::query_scalar!("select workspace_id from members where user_id = $1 order by 1", user_id);
    let mut abandoned = Vec::new();
    for id in joined.fetch_all(&mut *transaction).await? {
        let locked = sqlx::query!("select id, name from workspaces where id = $1 for no key update", id);
        let Some(workspace) = locked.fetch_optional(&mut *transaction).await? else { continue };
        let has_other_owner = sqlx::query_scalar!(
            "select bool_or(role = 'owner') from members where workspace_id = $1 and user_id <> $2",
            workspace.id,
            user_id,
        );
        match has_other_owner.fetch_one(&mut *transaction).await? {
            None => abandoned.push(workspace.id),
            Some(true) => {
                Action::MemberRemoved
                    .on_member(user_id, None)
                    .record(transaction, workspace.id, user_id)
                    .await?
            }
            Some(false) => {
                let detail = format!(
                    "You are the only owner of “{}” ({}). Make another member an owner, remove them all, or delete it.",
                    workspace.name, workspace.id,
                );
                return Err(Error::new(Kind::Conflict, "owner_needed", detail));
            }
        }
    }
    Ok(abandoned)
}

//! Workspaces, which are the tenants: everything that plugins write belongs to one.

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use excerpta_foundation::body::Valid;
use excerpta_foundation::caller::{Member, Owner, Role, Tenant, User, Viewer};
use excerpta_foundation::error::Kind;
use excerpta_foundation::paging::{Page, PagingById};
use excerpta_foundation::quota::Usage;
use excerpta_foundation::validation::{Validate, Violations};
use excerpta_foundation::{App, Error, Result};
use serde::{Deserialize, Serialize};
use sqlx::PgConnection;
use utoipa::ToSchema;
use uuid::Uuid;

use crate::members::Seat;
use crate::user::DisplayName;

/// Each has a quota of its own.
const MAX_OWNED: i64 = 100;

#[derive(Serialize, ToSchema)]
#[schema(examples(json!({"id": "01a4f0c2-7b1e-7c55-9d0a-41c9e07a55b3", "name": "Reading group"})))]
pub struct Workspace {
    #[schema(value_type = String)]
    pub id: Uuid,
    pub name: String,
}

/// A workspace, with your role in it.
#[derive(Serialize, ToSchema)]
#[schema(examples(json!({"id": "01a4f0c2-7b1e-7c55-9d0a-41c9e07a55b3", "name": "Reading group", "role": "editor"})))]
pub struct Membership {
    #[schema(value_type = String)]
    pub id: Uuid,
    pub name: String,
    pub role: Role,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"name": "Reading group"})))]
pub struct WorkspaceName {
    #[schema(value_type = DisplayName)]
    name: String,
}

impl Validate for WorkspaceName {
    fn validate(&self, violations: &mut Violations) {
        violations.check("/name", DisplayName::RULE.check(&self.name));
    }
}

/// Create a workspace
///
/// You are its owner. To act in it, send its id in the header `Excerpta-Workspace`.
#[utoipa::path(
    post, path = "/v1/workspaces", operation_id = "createWorkspace", tag = "Workspaces",
    security(("userToken" = [])), request_body = WorkspaceName,
    responses(
        (status = 201, description = "The new workspace.", body = Workspace),
        (status = 409, description = "`too_many_workspaces`: you own 100."),
    ),
)]
pub async fn create(
    State(app): State<App>,
    user: User,
    Valid(WorkspaceName { name }): Valid<WorkspaceName>,
) -> Result<(StatusCode, Json<Workspace>)> {
    let id = Uuid::now_v7();
    let mut transaction = app.site_database().pool().begin().await?;
    let owned = sqlx::query_scalar!(
        r#"select count(*) as "count!" from members where user_id = $1 and role = 'owner'"#,
        user.id
    );
    if owned.fetch_one(&mut *transaction).await? >= MAX_OWNED {
        let detail = format!("You own {MAX_OWNED} workspaces. Delete or leave one first.");
        return Err(Error::new(Kind::Conflict, "too_many_workspaces", detail));
    }
    insert(&mut transaction, id, &name).await?;
    Seat::owner_of(id).give_to(&mut transaction, user.id).await?;
    transaction.commit().await?;
    Ok((StatusCode::CREATED, Json(Workspace { id, name })))
}

/// Measure the workspace
///
/// A write that would take it past its quota is a 409, `storage_full`.
#[utoipa::path(
    get, path = "/v1/workspaces/current/usage", operation_id = "getWorkspaceUsage", tag = "Workspaces",
    security(("userToken" = ["viewer"])),
    responses((status = 200, description = "What it stores, and what it may.", body = Usage)),
)]
pub async fn usage(member: Member<Viewer>) -> Result<Json<Usage>> {
    member.tenant.usage().await.map(Json)
}

/// List your workspaces
#[utoipa::path(
    get, path = "/v1/workspaces", operation_id = "listWorkspaces", tag = "Workspaces",
    security(("userToken" = [])), params(PagingById),
    responses((status = 200, description = "The workspaces that you are a member of, oldest first.", body = Page<Membership>)),
)]
pub async fn list(State(app): State<App>, user: User, paging: PagingById) -> Result<Json<Page<Membership>>> {
    let memberships = sqlx::query_as!(
        Membership,
        r#"select w.id, w.name, m.role as "role: Role"
           from members m join workspaces w on w.id = m.workspace_id
           where m.user_id = $1 and m.workspace_id > $2
           order by m.workspace_id limit $3"#,
        user.id,
        paging.after,
        paging.rows_to_fetch(),
    )
    .fetch_all(app.site_database().pool())
    .await?;
    Ok(Json(paging.page(memberships, |membership| membership.id)))
}

/// Rename the workspace
#[utoipa::path(
    patch, path = "/v1/workspaces/current", operation_id = "renameWorkspace", tag = "Workspaces",
    security(("userToken" = ["owner"])), request_body = WorkspaceName,
    responses((status = 200, description = "The workspace.", body = Workspace)),
)]
pub async fn rename(
    owner: Member<Owner>,
    Valid(WorkspaceName { name }): Valid<WorkspaceName>,
) -> Result<Json<Workspace>> {
    let id = owner.tenant.workspace_id();
    let mut transaction = owner.manage().await?;
    sqlx::query!("update workspaces set name = $2 where id = $1", id, name)
        .execute(&mut *transaction)
        .await?;
    transaction.commit().await?;
    Ok(Json(Workspace { id, name }))
}

pub async fn insert(transaction: &mut PgConnection, id: Uuid, name: &str) -> Result<()> {
    sqlx::query!("insert into workspaces (id, name) values ($1, $2)", id, name).execute(transaction).await?;
    Ok(())
}

pub async fn current(tenant: &Tenant) -> Result<Workspace> {
    let query =
        sqlx::query_as!(Workspace, "select id, name from workspaces where id = $1", tenant.workspace_id());
    Ok(query.fetch_one(tenant.pool()).await?)
}

//! Who belongs to a workspace. It always has an owner, and a user always owns their own.

use axum::Json;
use axum::http::StatusCode;
use excerpta_foundation::audit::Action;
use excerpta_foundation::body::Valid;
use excerpta_foundation::caller::{LeastRole, Member, Owner, Role, Viewer, invalid_token};
use excerpta_foundation::error::Kind;
use excerpta_foundation::paging::{Page, PagingById};
use excerpta_foundation::params::{Id, Path};
use excerpta_foundation::validation::Validate;
use excerpta_foundation::{Error, Result};
use serde::{Deserialize, Serialize};
use sqlx::PgConnection;
use utoipa::{IntoParams, ToSchema};
use uuid::Uuid;

use crate::workspaces::Membership;

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = Member, examples(json!({
    "userId": "01a4f0c2-7b1e-7c55-9d0a-3f6e2b8c4d17", "email": "reader@example.com", "name": null,
    "role": "editor", "joinedAt": 1_798_408_000_000_i64,
})))]
pub struct ListedMember {
    #[schema(value_type = String)]
    user_id: Uuid,
    email: String,
    #[schema(required)]
    name: Option<String>,
    role: Role,
    joined_at: i64,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"role": "editor"})))]
pub struct RoleChoice {
    pub role: Role,
}

impl Validate for RoleChoice {}

#[derive(Deserialize, IntoParams)]
#[serde(rename_all = "camelCase")]
#[into_params(parameter_in = Path)]
pub struct MemberPath {
    /// The member's `userId`.
    #[param(value_type = String, example = "01a4f0c2-7b1e-7c55-9d0a-3f6e2b8c4d17")]
    user_id: Id,
}

/// A role in a workspace, for someone to take.
pub struct Seat {
    pub workspace_id: Uuid,
    pub role: Role,
}

impl Seat {
    pub fn owner_of(workspace_id: Uuid) -> Self {
        Self { workspace_id, role: Role::Owner }
    }

    pub async fn give_to(self, transaction: &mut PgConnection, user_id: Uuid) -> Result<Membership> {
        // Waits for a deletion of the account that is under way.
        let account = sqlx::query!("select from users where id = $1 for key share", user_id);
        account.fetch_optional(&mut *transaction).await?.ok_or_else(invalid_token)?;
        let name = sqlx::query_scalar!(
            "with joined as (
                 insert into members (workspace_id, user_id, role) values ($1, $2, $3)
                 on conflict do nothing returning role
             )
             select name from workspaces, joined where id = $1",
            self.workspace_id,
            user_id,
            self.role as Role,
        )
        .fetch_optional(&mut *transaction)
        .await?
        .ok_or_else(|| {
            Error::new(Kind::Conflict, "already_member", "You already belong to this workspace.")
        })?;
        Action::MemberJoined
            .on_member(user_id, Some(self.role))
            .record(transaction, self.workspace_id, user_id)
            .await?;
        Ok(Membership { id: self.workspace_id, name, role: self.role })
    }
}

/// List the workspace's members
#[utoipa::path(
    get, path = "/v1/members", operation_id = "listMembers", tag = "Workspaces",
    security(("userToken" = ["viewer"])), params(PagingById),
    responses((status = 200, description = "The members, oldest account first.", body = Page<ListedMember>)),
)]
pub async fn list(viewer: Member<Viewer>, paging: PagingById) -> Result<Json<Page<ListedMember>>> {
    let members = sqlx::query_as!(
        ListedMember,
        r#"select m.user_id, u.email, u.name, m.role as "role: Role", epoch_ms(m.joined_at) as "joined_at!"
           from members m join users u on u.id = m.user_id
           where m.workspace_id = $1 and m.user_id > $2
           order by m.user_id limit $3"#,
        viewer.tenant.workspace_id(),
        paging.after,
        paging.rows_to_fetch(),
    )
    .fetch_all(viewer.tenant.pool())
    .await?;
    Ok(Json(paging.page(members, |member| member.user_id)))
}

/// Change a member's role
///
/// The plugin tokens and invitations that a member made die when they stop being an owner.
#[utoipa::path(
    patch, path = "/v1/members/{userId}", operation_id = "changeMemberRole", tag = "Workspaces",
    security(("userToken" = ["owner"])), params(MemberPath), request_body = RoleChoice,
    responses(
        (status = 204, description = "The member has the role."),
        (status = 404, description = "`not_found`: no such member."),
        (status = 409, description = "`owner_needed`: this is the last owner, or the workspace is this member's own."),
    ),
)]
pub async fn change_role(
    owner: Member<Owner>,
    Path(path): Path<MemberPath>,
    Valid(RoleChoice { role }): Valid<RoleChoice>,
) -> Result<StatusCode> {
    reseat(&owner, *path.user_id, Some(role)).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Remove a member, or leave
///
/// An owner may remove anyone, and any member may remove themselves. The plugin tokens and
/// invitations that the member made die.
#[utoipa::path(
    delete, path = "/v1/members/{userId}", operation_id = "removeMember", tag = "Workspaces",
    security(("userToken" = ["viewer"])), params(MemberPath),
    responses(
        (status = 204, description = "The member is gone."),
        (status = 404, description = "`not_found`: no such member."),
        (status = 409, description = "`owner_needed`: this is the last owner, or the workspace is this member's own."),
    ),
)]
pub async fn remove(member: Member<Viewer>, Path(path): Path<MemberPath>) -> Result<StatusCode> {
    if member.user.id == *path.user_id {
        reseat(&member, *path.user_id, None).await?;
    } else {
        reseat(&member.require::<Owner>()?, *path.user_id, None).await?;
    }
    Ok(StatusCode::NO_CONTENT)
}

/// Gives a member another role, or with `None` removes them.
async fn reseat(actor: &Member<impl LeastRole>, user_id: Uuid, role: Option<Role>) -> Result<()> {
    let workspace_id = actor.tenant.workspace_id();
    let mut transaction = actor.manage().await?;
    let has_no_other_owner = sqlx::query_scalar!(
        r#"update members set role = coalesce($3, 'viewer'::member_role) where workspace_id = $1 and user_id = $2
           returning not exists (
               select from members where workspace_id = $1 and user_id <> $2 and role = 'owner'
           ) as "has_no_other_owner!""#,
        workspace_id,
        user_id,
        role as Option<Role>,
    )
    .fetch_optional(&mut *transaction)
    .await?
    .ok_or_else(|| Error::not_found("member"))?;

    if role != Some(Role::Owner) {
        let resident =
            sqlx::query!("select from users where id = $1 and home_workspace_id = $2", user_id, workspace_id);
        if has_no_other_owner || resident.fetch_optional(&mut *transaction).await?.is_some() {
            let detail = "This member must stay an owner: the workspace is their own, or has no other.";
            return Err(Error::new(Kind::Conflict, "owner_needed", detail));
        }
        sqlx::query!(
            "with tokens as (delete from plugin_tokens where workspace_id = $1 and created_by = $2)
             delete from invitations where workspace_id = $1 and created_by = $2",
            workspace_id,
            user_id,
        )
        .execute(&mut *transaction)
        .await?;
    }
    if role.is_none() {
        sqlx::query!("delete from members where workspace_id = $1 and user_id = $2", workspace_id, user_id)
            .execute(&mut *transaction)
            .await?;
    }
    let action = if role.is_some() { Action::MemberChanged } else { Action::MemberRemoved };
    actor.record(&mut transaction, action.on_member(user_id, role)).await?;
    Ok(transaction.commit().await?)
}

//! Links that let one person join a workspace, and create an account if they have none.

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use excerpta_foundation::audit::{Action, Event};
use excerpta_foundation::body::Valid;
use excerpta_foundation::caller::{Member, Owner, Role, User};
use excerpta_foundation::error::Kind;
use excerpta_foundation::paging::{Page, PagingById};
use excerpta_foundation::params::{Id, Path};
use excerpta_foundation::validation::Validate;
use excerpta_foundation::{App, Error, Result};
use serde::{Deserialize, Serialize};
use sqlx::PgConnection;
use utoipa::ToSchema;
use uuid::Uuid;

use crate::members::{RoleChoice, Seat};
use crate::workspaces::Membership;

pub const JOIN_PATH: &str = "/join";
const LIFETIME_DAYS: i32 = 7;

pub fn link_for(app: &App, token: &str) -> String {
    format!("{}{JOIN_PATH}?invitation={token}", app.public_url())
}

/// The invitation that a token names. The token is signed, so the database holds nothing to steal.
#[derive(Clone, Copy)]
pub struct Ticket {
    workspace_id: Uuid,
    id: Uuid,
}

impl Ticket {
    fn token(self, app: &App) -> String {
        let proof = app.secret().proof(&self.statement());
        format!("{}.{}.{proof}", self.workspace_id.simple(), self.id.simple())
    }

    fn statement(self) -> String {
        format!("invitation {} to {}", self.id, self.workspace_id)
    }

    pub fn read(app: &App, token: &str) -> Result<Self> {
        let verify = || {
            let mut parts = token.splitn(3, '.');
            let ticket = Self { workspace_id: parts.next()?.parse().ok()?, id: parts.next()?.parse().ok()? };
            app.secret().is_proof(parts.next()?, &ticket.statement()).then_some(ticket)
        };
        verify().ok_or_else(invalid)
    }

    pub async fn offer(self, app: &App) -> Result<Membership> {
        let offer = sqlx::query_as!(
            Membership,
            r#"select w.id, w.name, role as "role: Role" from invitations i join workspaces w on w.id = i.workspace_id
               where i.workspace_id = $1 and i.id = $2 and expires_at > now()"#,
            self.workspace_id,
            self.id,
        );
        offer.fetch_optional(app.site_database().pool()).await?.ok_or_else(invalid)
    }

    pub async fn spend(self, transaction: &mut PgConnection) -> Result<Seat> {
        sqlx::query_as!(
            Seat,
            r#"delete from invitations where workspace_id = $1 and id = $2 and expires_at > now()
               returning workspace_id, role as "role: Role""#,
            self.workspace_id,
            self.id,
        )
        .fetch_optional(transaction)
        .await?
        .ok_or_else(invalid)
    }
}

pub fn invalid() -> Error {
    let detail = "The `invitation` was used or revoked, has expired, or is not from this service.";
    Error::new(Kind::Forbidden, "invitation_invalid", detail)
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(examples(json!({"id": "01a4f0d9-11c3-7a70-b2e4-6d0f8a1c93e5", "role": "editor", "expiresAt": 1_799_012_800_000_i64})))]
pub struct Invitation {
    #[schema(value_type = String)]
    id: Uuid,
    role: Role,
    expires_at: i64,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(examples(json!({
    "id": "01a4f0d9-11c3-7a70-b2e4-6d0f8a1c93e5", "role": "editor", "expiresAt": 1_799_012_800_000_i64,
    "invitation": "01a4f0c27b1e…", "url": "https://excerpta.example.com/join?invitation=01a4f0c27b1e…",
})))]
pub struct IssuedInvitation {
    #[schema(value_type = String)]
    id: Uuid,
    role: Role,
    expires_at: i64,
    /// What the guest sends to create an account or to join. It is shown only now.
    invitation: String,
    /// The same, as a link to pass on.
    url: String,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"invitation": "01a4f0c27b1e…"})))]
pub struct Acceptance {
    /// The `invitation` parameter of the link.
    pub invitation: String,
}

impl Validate for Acceptance {}

/// Invite someone
///
/// The link works once, for 7 days, for whoever holds it.
#[utoipa::path(
    post, path = "/v1/invitations", operation_id = "createInvitation", tag = "Workspaces",
    security(("userToken" = ["owner"])), request_body = RoleChoice,
    responses((status = 201, description = "The invitation and its link.", body = IssuedInvitation)),
)]
pub async fn create(
    State(app): State<App>,
    owner: Member<Owner>,
    Valid(RoleChoice { role }): Valid<RoleChoice>,
) -> Result<(StatusCode, Json<IssuedInvitation>)> {
    let ticket = Ticket { workspace_id: owner.tenant.workspace_id(), id: Uuid::now_v7() };
    let mut transaction = owner.manage().await?;
    let expires_at = sqlx::query_scalar!(
        r#"insert into invitations (workspace_id, id, role, created_by, expires_at)
           values ($1, $2, $3, $4, now() + make_interval(days => $5))
           returning epoch_ms(expires_at) as "expires_at!""#,
        ticket.workspace_id,
        ticket.id,
        role as Role,
        owner.user.id,
        LIFETIME_DAYS,
    )
    .fetch_one(&mut *transaction)
    .await?;
    owner.record(&mut transaction, Event { role: Some(role), ..Action::InvitationCreated.event() }).await?;
    transaction.commit().await?;

    let invitation = ticket.token(&app);
    let url = link_for(&app, &invitation);
    Ok((StatusCode::CREATED, Json(IssuedInvitation { id: ticket.id, role, expires_at, invitation, url })))
}

/// List the open invitations
#[utoipa::path(
    get, path = "/v1/invitations", operation_id = "listInvitations", tag = "Workspaces",
    security(("userToken" = ["owner"])), params(PagingById),
    responses((status = 200, description = "Those that can still be used, oldest first.", body = Page<Invitation>)),
)]
pub async fn list(owner: Member<Owner>, paging: PagingById) -> Result<Json<Page<Invitation>>> {
    let invitations = sqlx::query_as!(
        Invitation,
        r#"select id, role as "role: Role", epoch_ms(expires_at) as "expires_at!"
           from invitations where workspace_id = $1 and id > $2 and expires_at > now()
           order by id limit $3"#,
        owner.tenant.workspace_id(),
        paging.after,
        paging.rows_to_fetch(),
    )
    .fetch_all(owner.tenant.pool())
    .await?;
    Ok(Json(paging.page(invitations, |invitation| invitation.id)))
}

/// Revoke an invitation
#[utoipa::path(
    delete, path = "/v1/invitations/{id}", operation_id = "revokeInvitation", tag = "Workspaces",
    security(("userToken" = ["owner"])),
    params(("id" = String, Path, description = "The invitation's id.", example = "01a4f0d9-11c3-7a70-b2e4-6d0f8a1c93e5")),
    responses(
        (status = 204, description = "Its link is dead."),
        (status = 404, description = "`not_found`: no such invitation."),
    ),
)]
pub async fn revoke(owner: Member<Owner>, Path(id): Path<Id>) -> Result<StatusCode> {
    let mut transaction = owner.manage().await?;
    let role = sqlx::query_scalar!(
        r#"delete from invitations where workspace_id = $1 and id = $2 returning role as "role: Role""#,
        owner.tenant.workspace_id(),
        *id,
    );
    let role = role.fetch_optional(&mut *transaction).await?.ok_or_else(|| Error::not_found("invitation"))?;
    owner.record(&mut transaction, Event { role: Some(role), ..Action::InvitationRevoked.event() }).await?;
    transaction.commit().await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Accept an invitation
///
/// This is for someone who has an account. Others send the invitation when they create one.
#[utoipa::path(
    post, path = "/v1/memberships", operation_id = "acceptInvitation", tag = "Workspaces",
    security(("userToken" = [])), request_body = Acceptance,
    responses(
        (status = 201, description = "The workspace that you joined.", body = Membership),
        (status = 403, description = "`invitation_invalid`: it is used, revoked or expired."),
        (status = 409, description = "`already_member`. The invitation stays open."),
    ),
)]
pub async fn accept(
    State(app): State<App>,
    user: User,
    Valid(acceptance): Valid<Acceptance>,
) -> Result<(StatusCode, Json<Membership>)> {
    let ticket = Ticket::read(&app, &acceptance.invitation)?;
    let mut transaction = app.site_database().pool().begin().await?;
    let seat = ticket.spend(&mut transaction).await?;
    let membership = seat.give_to(&mut transaction, user.id).await?;
    transaction.commit().await?;
    Ok((StatusCode::CREATED, Json(membership)))
}

//! Who may create an account, and what a newcomer can learn before they try.

use axum::Json;
use axum::extract::State;
use excerpta_foundation::app::Signup;
use excerpta_foundation::body::Valid;
use excerpta_foundation::error::Kind;
use excerpta_foundation::{App, Error, Result};
use serde::Serialize;
use utoipa::ToSchema;

use crate::invitations::{self, Acceptance, Ticket};
use crate::site;
use crate::workspaces::Membership;

/// What lets someone sign up.
pub enum Admission {
    FirstAccount,
    Invited(Ticket),
    Open,
}

impl Admission {
    pub fn of(app: &App, invitation: Option<&str>) -> Result<Self> {
        match invitation {
            Some(token) if site::is_first_account_token(app, token) => Ok(Self::FirstAccount),
            Some(token) => Ticket::read(app, token).map(Self::Invited),
            None if app.signup() == Signup::Open => Ok(Self::Open),
            None => {
                let detail = "Accounts on this site come from invitations. Send one as `invitation`.";
                Err(Error::new(Kind::Forbidden, "invitation_required", detail))
            }
        }
    }
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(examples(json!({"url": "https://excerpta.example.com", "openSignup": false, "hasAdministrator": true})))]
pub struct Site {
    /// Where plugins reach the service.
    url: String,
    /// If not, an account needs an invitation.
    open_signup: bool,
    /// Until it has one, the service prints the first-account link at each start.
    has_administrator: bool,
}

/// Describe the site
#[utoipa::path(
    get, path = "/v1/site", operation_id = "getSite", tag = "Accounts",
    responses((status = 200, description = "The site.", body = Site)),
)]
pub async fn describe_site(State(app): State<App>) -> Result<Json<Site>> {
    Ok(Json(Site {
        url: app.public_url().into(),
        open_signup: app.signup() == Signup::Open,
        has_administrator: site::is_claimed(&app).await?,
    }))
}

#[derive(Serialize, ToSchema)]
#[schema(examples(json!({"workspace": {"id": "01a4f0c2-7b1e-7c55-9d0a-41c9e07a55b3", "name": "Reading group", "role": "editor"}})))]
pub struct InvitationPreview {
    /// The workspace and the role that it offers. It is `null` for the first-account link.
    #[schema(required)]
    workspace: Option<Membership>,
}

/// See what an invitation offers
///
/// It stays open.
#[utoipa::path(
    post, path = "/v1/invitation-previews", operation_id = "previewInvitation", tag = "Workspaces",
    request_body = Acceptance,
    responses(
        (status = 200, description = "What it offers.", body = InvitationPreview),
        (status = 403, description = "`invitation_invalid`: it is used, revoked or expired."),
    ),
)]
pub async fn preview(
    State(app): State<App>,
    Valid(sent): Valid<Acceptance>,
) -> Result<Json<InvitationPreview>> {
    let workspace = match Admission::of(&app, Some(&sent.invitation))? {
        Admission::Invited(ticket) => Some(ticket.offer(&app).await?),
        _ if site::is_claimed(&app).await? => return Err(invitations::invalid()),
        _ => None,
    };
    Ok(Json(InvitationPreview { workspace }))
}

//! Creating an account, with a workspace of its own.

use std::net::SocketAddr;

use axum::Json;
use axum::extract::{ConnectInfo, State};
use axum::http::StatusCode;
use excerpta_foundation::body::Valid;
use excerpta_foundation::error::Kind;
use excerpta_foundation::validation::{Validate, Violations};
use excerpta_foundation::{App, Error, Result};
use serde::Deserialize;
use utoipa::ToSchema;
use uuid::Uuid;

use crate::admission::Admission;
use crate::members::Seat;
use crate::password::{self, Password};
use crate::sessions::{self, SignedIn};
use crate::user::{DisplayName, Email, email_key};
use crate::{invitations, site, throttle, workspaces};

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"email": "reader@example.com", "password": "four plain words together"})))]
pub struct NewAccount {
    #[schema(value_type = Email)]
    email: String,
    #[schema(value_type = Password)]
    password: String,
    #[schema(value_type = Option<DisplayName>)]
    name: Option<String>,
    /// The `invitation` parameter of an invitation link, or of the first-account link.
    invitation: Option<String>,
}

impl Validate for NewAccount {
    fn validate(&self, violations: &mut Violations) {
        violations.check("/email", Email::RULE.check(&self.email));
        violations.check("/password", Password::RULE.check(&self.password));
        violations.check("/name", DisplayName::RULE.check_optional(self.name.as_deref()));
    }
}

/// Create an account
///
/// The account gets a workspace of its own, and is signed in. With an invitation it also joins the
/// workspace that invited it. The account that uses the first-account link administers the site.
#[utoipa::path(
    post, path = "/v1/accounts", operation_id = "createAccount", tag = "Accounts",
    request_body = NewAccount,
    responses(
        (status = 201, description = "The account, signed in.", body = SignedIn),
        (status = 403, description = "`invitation_required`, or `invitation_invalid` for one that is used, revoked or expired."),
        (status = 409, description = "`email_taken`: an account already has this address."),
        (status = 429, description = "`too_many_attempts` from this network address."),
    ),
)]
pub async fn create_account(
    State(app): State<App>,
    ConnectInfo(client): ConnectInfo<SocketAddr>,
    Valid(account): Valid<NewAccount>,
) -> Result<(StatusCode, Json<SignedIn>)> {
    let admission = Admission::of(&app, account.invitation.as_deref())?;
    throttle::admit_sign_up(&app, client.ip()).await?;
    let password_hash = password::hash(&account.password).await?;
    let (user_id, workspace_id) = (Uuid::now_v7(), Uuid::now_v7());
    let email = account.email.trim();

    // The invitation is spent first: only someone who may sign up learns that an address is taken.
    let mut transaction = app.site_database().pool().begin().await?;
    let mut invited_as = None;
    match admission {
        Admission::FirstAccount if !site::claim(&mut transaction).await? => {
            return Err(invitations::invalid());
        }
        Admission::Invited(ticket) => invited_as = Some(ticket.spend(&mut transaction).await?),
        Admission::FirstAccount | Admission::Open => {}
    }
    let mailbox = email.split('@').next().unwrap_or(email);
    workspaces::insert(&mut transaction, workspace_id, account.name.as_deref().unwrap_or(mailbox)).await?;
    sqlx::query!(
        "insert into users (id, email, email_key, name, password_hash, administrator, home_workspace_id)
         values ($1, $2, $3, $4, $5, $6, $7)
         on conflict on constraint email_taken do nothing
         returning id",
        user_id,
        email,
        email_key(email),
        account.name,
        password_hash,
        matches!(admission, Admission::FirstAccount),
        workspace_id,
    )
    .fetch_optional(&mut *transaction)
    .await?
    .ok_or_else(|| Error::new(Kind::Conflict, "email_taken", "An account already has this `email`."))?;
    for seat in std::iter::once(Seat::owner_of(workspace_id)).chain(invited_as) {
        seat.give_to(&mut transaction, user_id).await?;
    }
    let signed_in = sessions::open(&app, &mut transaction, user_id, &password_hash).await?;
    transaction.commit().await?;
    Ok((StatusCode::CREATED, Json(signed_in)))
}

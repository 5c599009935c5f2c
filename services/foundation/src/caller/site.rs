//! Callers of the plugin center, which belongs to no workspace.

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use sqlx::{PgExecutor, PgTransaction};
use uuid::Uuid;

use super::{User, claims_of, invalid_token};
use crate::database::promptly;
use crate::secret::Holder;
use crate::{App, Error, Result};

pub struct Administrator(pub User);

impl FromRequestParts<App> for Administrator {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self> {
        let user = User::from_request_parts(parts, app).await?;
        let found = sqlx::query!("select id from users where id = $1 and administrator", user.id);
        match found.fetch_optional(app.site_database().pool()).await? {
            Some(_) => Ok(Self(user)),
            None => Err(Error::permission_denied("Only an administrator of this site may do this.")),
        }
    }
}

/// A signed-in user, or a publishing token of theirs.
pub struct Publisher {
    pub user_id: Uuid,
    /// Of the session or of the publishing token.
    token_id: Uuid,
}

impl FromRequestParts<App> for Publisher {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self> {
        let claims = claims_of(parts, app)?;
        let user_id = match claims.holder {
            Holder::PublisherFor(user_id) => user_id,
            _ => User::from_request_parts(parts, app).await?.id,
        };
        let publisher = Self { user_id, token_id: claims.id };
        promptly(publisher.check(app.site_database().pool())).await.map(|()| publisher)
    }
}

impl Publisher {
    /// A publisher's transactions run one at a time, and each checks the token again: an upload can be held back.
    pub async fn begin(&self, app: &App) -> Result<PgTransaction<'static>> {
        let mut transaction = app.site_database().pool().begin().await?;
        sqlx::query!("select from users where id = $1 for no key update", self.user_id)
            .execute(&mut *transaction)
            .await?;
        self.check(&mut *transaction).await.map(|()| transaction)
    }

    async fn check(&self, database: impl PgExecutor<'_>) -> Result<()> {
        let found = sqlx::query!(
            "with token as (
                 update publishing_tokens set last_used_at = now()
                 where user_id = $1 and id = $2 and (expires_at is null or expires_at > now()) returning id
             )
             table token union all select id from sessions where user_id = $1 and id = $2 and expires_at > now()",
            self.user_id,
            self.token_id,
        );
        found.fetch_optional(database).await?.map(drop).ok_or_else(invalid_token)
    }
}

//! What the operator does for the whole site: its secret, its administrators and its tidying.

use std::time::Duration;

use anyhow::{Context, ensure};
use excerpta_foundation::database::Database;
use excerpta_foundation::secret::{Secret, random_text};
use excerpta_foundation::{App, Result};
use sqlx::PgConnection;
use uuid::Uuid;

use crate::password;
use crate::user::email_key;

const FIRST_ACCOUNT: &str = "the right to the first account";
const KNOWN_SECRET: &str = "the secret of this database";

/// Whether the database goes with this secret, or with its old one.
pub async fn knows_secret(database: &Database, secret: &Secret) -> Result<bool> {
    let proof = sqlx::query_scalar!("select secret_proof from site").fetch_optional(database.pool()).await?;
    Ok(proof.is_none_or(|proof| secret.is_proof(&proof, KNOWN_SECRET)))
}

/// The same, and from then on it goes with the current secret. A new database takes any.
pub async fn adopt_secret(database: &Database, secret: &Secret) -> Result<bool> {
    let adopted = sqlx::query!(
        "insert into site (secret_proof) values ($1)
         on conflict (only_row) do update set secret_proof = $1 where site.secret_proof = any ($2)",
        secret.proof(KNOWN_SECRET),
        &secret.proofs(KNOWN_SECRET),
    );
    Ok(adopted.execute(database.pool()).await?.rows_affected() > 0)
}

/// Ends the change feed's cursors, which may count changes that the database no longer has.
pub async fn begin_timeline(database: &Database) -> Result<()> {
    sqlx::query!("update site set timeline = $1", Uuid::new_v4()).execute(database.pool()).await?;
    Ok(())
}

/// Whether the caller is to tidy, which it is unless a node has begun to within `rest`.
pub async fn claim_tidying(database: &Database, rest: Duration) -> Result<bool> {
    let claim = sqlx::query!(
        "update site set tidied_at = now() where tidied_at <= now() - make_interval(secs => $1)",
        rest.as_secs_f64(),
    );
    Ok(claim.execute(database.pool()).await?.rows_affected() > 0)
}

/// Makes this the database's secret, and ends everything that an earlier one signed or sealed.
pub async fn reset_secret(database: &Database, secret: &Secret) -> Result<()> {
    sqlx::query!(
        "with tokens as (delete from plugin_tokens),
             sessions as (delete from sessions),
             publishing as (delete from publishing_tokens),
             clients as (delete from client_tokens),
             headers as (update tool_groups set sealed_headers = null),
             links as (delete from invitations),
             keys as (update model_assignments set sealed_key = null)
         update site set secret_proof = $1",
        secret.proof(KNOWN_SECRET),
    )
    .execute(database.pool())
    .await?;
    Ok(())
}

/// The invitation for the first account, until the site has an administrator. It is the same on
/// every node and after a restart.
pub async fn first_account_token(app: &App) -> Result<Option<String>> {
    Ok((!is_claimed(app).await?).then(|| app.secret().proof(FIRST_ACCOUNT)))
}

pub(crate) async fn is_claimed(app: &App) -> Result<bool> {
    Ok(sqlx::query_scalar!("select claimed from site").fetch_one(app.site_database().pool()).await?)
}

pub(crate) fn is_first_account_token(app: &App, token: &str) -> bool {
    app.secret().is_proof(token, FIRST_ACCOUNT)
}

/// Ends the first-account link, and says whether it was still open.
pub(crate) async fn claim(transaction: &mut PgConnection) -> Result<bool> {
    let claimed =
        sqlx::query!("update site set claimed = true where not claimed").execute(transaction).await?;
    Ok(claimed.rows_affected() > 0)
}

pub async fn grant_administrator(database: &Database, email: &str) -> anyhow::Result<()> {
    let mut transaction = database.pool().begin().await?;
    let granted =
        sqlx::query!("update users set administrator = true where email_key = $1", email_key(email))
            .execute(&mut *transaction)
            .await?;
    ensure!(granted.rows_affected() > 0, no_account(email));
    claim(&mut transaction).await?;
    Ok(transaction.commit().await?)
}

/// `None` gives it the site's setting again.
pub async fn set_quota(
    database: &Database,
    workspace_id: Uuid,
    megabytes: Option<i32>,
) -> anyhow::Result<()> {
    let set =
        sqlx::query!("update workspaces set quota_megabytes = $2 where id = $1", workspace_id, megabytes);
    ensure!(
        set.execute(database.pool()).await?.rows_affected() > 0,
        "no workspace has the id {workspace_id}"
    );
    Ok(())
}

/// Gives the account a random password, which it returns, and ends its sessions.
pub async fn reset_password(database: &Database, email: &str) -> anyhow::Result<String> {
    let new_password = random_text();
    let new_hash = password::hash(&new_password).await?;
    let mut transaction = database.pool().begin().await?;
    let user_id = sqlx::query_scalar!("select id from users where email_key = $1", email_key(email))
        .fetch_optional(&mut *transaction)
        .await?
        .with_context(|| no_account(email))?;
    password::replace(&mut transaction, user_id, &new_hash, None).await?;
    // The user has probably just used up their guesses.
    sqlx::query!("delete from attempts").execute(&mut *transaction).await?;
    transaction.commit().await?;
    Ok(new_password)
}

fn no_account(email: &str) -> String {
    format!("no account has the address {email}")
}

/// Deletes rows that have stopped counting. Nothing relies on this but the size of the tables.
pub async fn forget_expired(database: &Database) -> Result<()> {
    sqlx::query!(
        "with sessions as (delete from sessions where expires_at < now()),
             links as (delete from invitations where expires_at < now())
         delete from attempts where forgotten_at < now()",
    )
    .execute(database.pool())
    .await?;
    Ok(())
}

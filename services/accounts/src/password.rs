//! Password hashes, with argon2id.

use anyhow::Context;
use argon2::Argon2;
use argon2::password_hash::phc::PasswordHash;
use argon2::password_hash::{PasswordHasher, PasswordVerifier};
use excerpta_foundation::text::TextRule;
use excerpta_foundation::{Result, text_rules};
use sqlx::PgConnection;
use tokio::sync::Semaphore;
use tokio::task::block_in_place;
use uuid::Uuid;

text_rules! {
    /// A new password.
    pub Password = TextRule::up_to(1024).at_least(8);
}

/// Each hash takes 19 MiB and a whole core.
static HASHERS: Semaphore = Semaphore::const_new(2);

pub async fn hash(password: &str) -> Result<String> {
    let _hasher = HASHERS.acquire().await;
    let hash = block_in_place(|| Argon2::default().hash_password(password.as_bytes()));
    Ok(hash.context("hashing a password")?.to_string())
}

/// Takes as long with no stored hash as with one, so that timing does not show who has an account.
pub async fn matches(password: &str, stored_hash: Option<&str>) -> Result<bool> {
    let Some(stored_hash) = stored_hash else {
        return hash(password).await.map(|_| false);
    };
    let stored_hash = PasswordHash::new(stored_hash).context("reading a password hash")?;
    let _hasher = HASHERS.acquire().await;
    let verdict = block_in_place(|| Argon2::default().verify_password(password.as_bytes(), &stored_hash));
    Ok(verdict.is_ok())
}

/// Sets a user's hash, and ends their publishing tokens and every session but `kept_session`.
pub async fn replace(
    transaction: &mut PgConnection,
    user_id: Uuid,
    new_hash: &str,
    kept_session: Option<Uuid>,
) -> Result<()> {
    sqlx::query!("update users set password_hash = $2 where id = $1", user_id, new_hash)
        .execute(&mut *transaction)
        .await?;
    sqlx::query!(
        "with publishing as (delete from publishing_tokens where user_id = $1)
         delete from sessions where user_id = $1 and id is distinct from $2",
        user_id,
        kept_session,
    )
    .execute(transaction)
    .await?;
    Ok(())
}

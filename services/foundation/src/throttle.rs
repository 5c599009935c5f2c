//! Limits on attempts, counted in the database so that they hold across nodes and restarts.

use std::net::IpAddr;
use std::time::Duration;

use crate::error::Kind;
use crate::{App, Error, Result};

const WINDOW_MINUTES: i32 = 15;

pub fn network_of(address: IpAddr) -> IpAddr {
    match address.to_canonical() {
        // One IPv6 subscriber has a whole /64.
        IpAddr::V6(address) => IpAddr::V6((address.to_bits() >> 64 << 64).into()),
        address => address,
    }
}

/// Counts an attempt at what `subject` names, and refuses it past `limit` in a quarter of an hour.
pub async fn count(app: &App, subject: &str, limit: i32) -> Result<()> {
    let counted = sqlx::query!(
        r#"insert into attempts as a (subject, count, forgotten_at)
           values ($1, 1, now() + make_interval(mins => $2))
           on conflict (subject) do update set
               count = case when a.forgotten_at > now() then a.count + 1 else 1 end,
               forgotten_at =
                   case when a.forgotten_at > now() then a.forgotten_at else excluded.forgotten_at end
           returning count, ceil(extract(epoch from forgotten_at - now()))::bigint as "seconds_left!""#,
        app.secret().proof(subject),
        WINDOW_MINUTES,
    )
    .fetch_one(app.site_database().pool())
    .await?;
    if counted.count <= limit {
        return Ok(());
    }
    let seconds = counted.seconds_left.unsigned_abs();
    let detail = format!("There were too many attempts. Try again in {} min.", seconds.div_ceil(60));
    Err(Error::new(
        Kind::Throttled { retry_after: Duration::from_secs(seconds) },
        "too_many_attempts",
        detail,
    ))
}

pub async fn refund(app: &App, subject: &str, attempts: i32) -> Result<()> {
    sqlx::query!(
        "update attempts set count = greatest(count - $2, 0) where subject = $1",
        app.secret().proof(subject),
        attempts
    )
    .execute(app.site_database().pool())
    .await?;
    Ok(())
}

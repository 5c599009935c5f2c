//! Limits on password guesses and sign-ups. An attempt is counted before it is checked, so that
//! guesses sent at the same moment cannot slip past.

use std::net::IpAddr;
use std::time::Duration;

use excerpta_foundation::error::Kind;
use excerpta_foundation::{App, Error, Result};

const WINDOW_MINUTES: i32 = 15;
/// The tightest limit is on one address and one account, so that guesses from elsewhere do not use it up.
const FOR_ACCOUNT_FROM_ADDRESS: i32 = 10;
const FOR_ACCOUNT: i32 = 100;
const FROM_ADDRESS: i32 = 1000;

/// A guess at an account's password, which counts as wrong unless it is forgiven.
pub struct Guess {
    account_from_address: String,
    account: String,
    address: String,
}

impl Guess {
    pub async fn admit(app: &App, email_key: &str, from: IpAddr) -> Result<Self> {
        let address = address_subject(app, from);
        let guess = Self {
            account_from_address: app.secret().proof(&format!("guess from {address} at {email_key}")),
            account: app.secret().proof(&format!("guess at {email_key}")),
            address,
        };
        count(app, &guess.account_from_address, FOR_ACCOUNT_FROM_ADDRESS).await?;
        count(app, &guess.address, FROM_ADDRESS).await?;
        count(app, &guess.account, FOR_ACCOUNT).await?;
        Ok(guess)
    }

    pub async fn forgive(self, app: &App) -> Result<()> {
        let refunds =
            [(self.account_from_address, FOR_ACCOUNT_FROM_ADDRESS), (self.address, 1), (self.account, 1)];
        for (subject, refund) in refunds {
            sqlx::query!(
                "update password_attempts set attempts = greatest(attempts - $2, 0) where subject = $1",
                subject,
                refund,
            )
            .execute(app.site_database().pool())
            .await?;
        }
        Ok(())
    }
}

pub async fn admit_sign_up(app: &App, from: IpAddr) -> Result<()> {
    count(app, &address_subject(app, from), FROM_ADDRESS).await
}

fn address_subject(app: &App, address: IpAddr) -> String {
    let network = match address.to_canonical() {
        // One IPv6 subscriber has a whole /64.
        IpAddr::V6(address) => IpAddr::V6((address.to_bits() >> 64 << 64).into()),
        address => address,
    };
    app.secret().proof(&format!("attempt from {network}"))
}

async fn count(app: &App, subject: &str, limit: i32) -> Result<()> {
    let counted = sqlx::query!(
        r#"insert into password_attempts as a (subject, attempts, forgotten_at)
           values ($1, 1, now() + make_interval(mins => $2))
           on conflict (subject) do update set
               attempts = case when a.forgotten_at > now() then a.attempts + 1 else 1 end,
               forgotten_at =
                   case when a.forgotten_at > now() then a.forgotten_at else excluded.forgotten_at end
           returning attempts, ceil(extract(epoch from forgotten_at - now()))::bigint as "seconds_left!""#,
        subject,
        WINDOW_MINUTES,
    )
    .fetch_one(app.site_database().pool())
    .await?;
    if counted.attempts <= limit {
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

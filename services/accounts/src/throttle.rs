//! Limits on password guesses and sign-ups. An attempt is counted before it is checked, so that
//! guesses sent at the same moment cannot slip past.

use std::net::IpAddr;

use excerpta_foundation::throttle::{count, network_of, refund};
use excerpta_foundation::{App, Result};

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
        let address = address_subject(from);
        let guess = Self {
            account_from_address: format!("guess from {address} at {email_key}"),
            account: format!("guess at {email_key}"),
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
        for (subject, attempts) in refunds {
            refund(app, &subject, attempts).await?;
        }
        Ok(())
    }
}

pub async fn admit_sign_up(app: &App, from: IpAddr) -> Result<()> {
    count(app, &address_subject(from), FROM_ADDRESS).await
}

fn address_subject(address: IpAddr) -> String {
    format!("attempt from {}", network_of(address))
}

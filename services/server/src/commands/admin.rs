//! `excerpta admin`.

use anyhow::Result;
use excerpta_accounts::site;
use excerpta_foundation::database::Database;
use sqlx::migrate::Migrator;
use uuid::Uuid;

use super::signals;
use crate::settings::Settings;
use crate::storage::{self, Purpose};

#[derive(clap::Subcommand)]
pub enum Task {
    /// Make an account a site administrator
    Grant { email: String },
    /// Give an account a new random password, print it, and end the account's sessions
    ResetPassword { email: String },
    /// Give one workspace a storage quota of its own, or with no size the site's again
    SetQuota {
        /// Its id, which follows /w/ in the web app's address
        workspace: Uuid,
        #[arg(value_parser = clap::value_parser!(i32).range(0..))]
        megabytes: Option<i32>,
    },
    /// Recover from a lost secret: adopt the current one, end all tokens, drop API keys, and keep everything else
    ResetSecret,
}

impl Task {
    pub async fn run(self, settings: &Settings, migrator: &Migrator) -> Result<()> {
        let stop_requested = signals::stop_requested()?;
        let report = storage::with_database(settings, migrator, Purpose::Administer, async |database| {
            signals::unless(stop_requested, self.perform(settings, &database)).await
        });
        println!("{}", report.await?);
        Ok(())
    }

    async fn perform(self, settings: &Settings, database: &Database) -> Result<String> {
        Ok(match self {
            Self::Grant { email } => {
                site::grant_administrator(database, &email).await?;
                format!("{email} is now a site administrator.")
            }
            Self::ResetPassword { email } => {
                let password = site::reset_password(database, &email).await?;
                format!("The new password of {email} is: {password}")
            }
            Self::SetQuota { workspace, megabytes } => {
                site::set_quota(database, workspace, megabytes).await?;
                "The quota is set. Running nodes follow it within a minute.".into()
            }
            Self::ResetSecret => {
                site::reset_secret(database, &storage::secret(settings)?).await?;
                "The database now goes with this secret. Every session, plugin token and invitation has \
                 ended, and members must enter their API keys again. Restart each node with this secret."
                    .into()
            }
        })
    }
}

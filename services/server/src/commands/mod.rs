//! The program's commands.

mod admin;
mod backup;
mod demo;
mod import;
mod serve;
mod signals;

use std::path::PathBuf;

use anyhow::Result;
use sqlx::migrate::Migrator;

use crate::http;
use crate::settings::Settings;
use crate::storage::{self, Purpose};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Run the service
    Serve,
    /// Serve from a scratch folder, with an account, a plugin and a sample source ready
    Demo,
    /// Manage accounts, quotas and the secret, whether or not the service is running
    #[command(subcommand)]
    Admin(admin::Task),
    /// Write the database, and a generated secret, to a new file, whether or not the service is running
    Backup { file: PathBuf },
    /// Fill an empty data folder or database from a backup
    Restore { file: PathBuf },
    /// Send a file of highlights to a running service
    Import(Box<import::Arguments>),
    /// Create or upgrade the tables, and do not serve
    Migrate,
    /// Print the OpenAPI document
    Openapi,
}

impl Command {
    pub async fn run(self, settings: Settings, migrator: &Migrator) -> Result<()> {
        match self {
            Self::Serve => serve::run(&settings, migrator, serve::greet).await,
            Self::Demo => demo::run(settings, migrator).await,
            Self::Admin(task) => task.run(&settings, migrator).await,
            Self::Backup { file } => backup::back_up(&settings, &file).await,
            Self::Restore { file } => backup::restore(&settings, &file).await,
            Self::Import(arguments) => arguments.run().await,
            Self::Migrate => {
                storage::with_database(&settings, migrator, Purpose::Serve, async |_| Ok(())).await?;
                println!("The database is up to date.");
                Ok(())
            }
            Self::Openapi => {
                print!("{}", http::spec_json());
                Ok(())
            }
        }
    }
}

//! Gets the database ready for a command: found or started, checked, and migrated.

use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use excerpta_foundation::database::Database;
use excerpta_foundation::secret::Secret;
use sqlx::migrate::Migrator;
use sqlx::postgres::PgConnectOptions;
use sqlx::{ConnectOptions, Connection, PgConnection};

use crate::data_folder::DataFolder;
use crate::postgres::{self, PrivatePostgres};
use crate::settings::Settings;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const CLOSE_TIMEOUT: Duration = Duration::from_secs(3);

/// What to do when a running service has the data folder.
#[derive(Clone, Copy)]
pub enum IfInUse {
    Refuse,
    Join,
}

/// Runs `work` on the database, and afterwards stops the private Postgres if it had to start it.
pub async fn with_database<T>(
    settings: &Settings,
    migrator: &Migrator,
    if_in_use: IfInUse,
    work: impl AsyncFnOnce(Database) -> Result<T>,
) -> Result<T> {
    let (options, private) = locate(settings, if_in_use).await?;
    let outcome = async {
        prepare(&options, migrator).await?;
        let database = Database::open(options);
        let outcome = work(database.clone()).await;
        // A connection that is still busy is cut when the process ends.
        tokio::time::timeout(CLOSE_TIMEOUT, database.close()).await.ok();
        outcome
    }
    .await;
    let stopped = match private {
        Some(private) => private.stop().await,
        None => Ok(()),
    };
    outcome.and_then(|value| stopped.map(|()| value))
}

pub fn secret(settings: &Settings) -> Result<Secret> {
    match settings.secret.as_deref().filter(|secret| !secret.is_empty()) {
        Some(secret) => Secret::new(secret).context("EXCERPTA_SECRET cannot be used"),
        None => Secret::new(&DataFolder::open(settings.data_dir.as_deref())?.secret()?)
            .context("the file `secret` in the data folder cannot be used"),
    }
}

async fn locate(
    settings: &Settings,
    if_in_use: IfInUse,
) -> Result<(PgConnectOptions, Option<PrivatePostgres>)> {
    if let Some(url) = settings.database_url.as_deref().filter(|url| !url.is_empty()) {
        ensure!(url.starts_with("postgres"), "DATABASE_URL must start with postgres://");
        return Ok((url.parse().context("DATABASE_URL is not a Postgres URL")?, None));
    }
    let folder = DataFolder::open(settings.data_dir.as_deref())?;
    let private = match (folder.try_lock()?, if_in_use) {
        (Some(lock), _) => {
            Some(PrivatePostgres::start(&folder, lock, settings.postgres_bin.as_deref()).await?)
        }
        (None, IfInUse::Join) => None,
        (None, IfInUse::Refuse) => bail!(
            "another excerpta is already running on the data folder {}; stop it, or set EXCERPTA_DATA_DIR to another",
            folder.path().display(),
        ),
    };
    Ok((postgres::connect_options(&folder), private))
}

async fn prepare(options: &PgConnectOptions, migrator: &Migrator) -> Result<()> {
    let connection = tokio::time::timeout(CONNECT_TIMEOUT, options.connect()).await;
    let mut connection =
        connection.context("Postgres does not answer")?.context("cannot connect to Postgres")?;
    check_server(&mut connection).await?;
    migrator.run(&mut connection).await.context("cannot migrate the database")?;
    Ok(connection.close().await?)
}

async fn check_server(connection: &mut PgConnection) -> Result<()> {
    let major = connection.server_version_num().unwrap_or_default() / 10_000;
    let oldest = postgres::OLDEST_VERSION;
    ensure!(major >= oldest, "the database runs on Postgres {major}, and Excerpta needs {oldest} or later");
    let encoding = sqlx::query_scalar!(r#"select current_setting('server_encoding') as "encoding!""#)
        .fetch_one(connection)
        .await?;
    ensure!(encoding == "UTF8", "the database's encoding is {encoding}; create one with `encoding 'UTF8'`");
    Ok(())
}

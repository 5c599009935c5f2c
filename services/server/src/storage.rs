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

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    /// Creates the site if there is none, and needs the data folder to itself.
    Serve,
    /// Needs a site that exists, and joins a service that is running on it.
    Administer,
}

/// Runs `work` on the database, and afterwards stops the private Postgres if it had to start it.
pub async fn with_database<T>(
    settings: &Settings,
    migrator: &Migrator,
    purpose: Purpose,
    work: impl AsyncFnOnce(Database) -> Result<T>,
) -> Result<T> {
    let (options, private) = locate(settings, purpose).await?;
    let outcome = async {
        prepare(&options, migrator, purpose).await?;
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
    purpose: Purpose,
) -> Result<(PgConnectOptions, Option<PrivatePostgres>)> {
    if let Some(url) = settings.database_url.as_deref().filter(|url| !url.is_empty()) {
        ensure!(url.starts_with("postgres"), "DATABASE_URL must start with postgres://");
        return Ok((url.parse().context("DATABASE_URL is not a Postgres URL")?, None));
    }
    let path = DataFolder::locate(settings.data_dir.as_deref())?;
    ensure!(
        purpose == Purpose::Serve || postgres::exists_in(&path),
        "there is no Excerpta database in {}; use the service's EXCERPTA_DATA_DIR or DATABASE_URL",
        path.display(),
    );
    let folder = DataFolder::open(Some(&path))?;
    let private = match (folder.try_lock()?, purpose) {
        (Some(lock), _) => {
            Some(PrivatePostgres::start(&folder, lock, settings.postgres_bin.as_deref()).await?)
        }
        (None, Purpose::Administer) => None,
        (None, Purpose::Serve) => bail!(
            "another excerpta is already running on the data folder {}; stop it, or set EXCERPTA_DATA_DIR to another",
            folder.path().display(),
        ),
    };
    Ok((postgres::connect_options(&folder), private))
}

async fn prepare(options: &PgConnectOptions, migrator: &Migrator, purpose: Purpose) -> Result<()> {
    let connect = async { anyhow::Ok(tokio::time::timeout(CONNECT_TIMEOUT, options.connect()).await??) };
    let mut connection = connect.await.with_context(|| {
        let place = options.get_socket().map_or(options.get_host().into(), |folder| folder.to_string_lossy());
        format!("cannot connect to Postgres at {place}, port {}", options.get_port())
    })?;
    check_database(&mut connection, purpose).await?;
    migrator.run(&mut connection).await.context("cannot migrate the database, which its user should own")?;
    Ok(connection.close().await?)
}

async fn check_database(connection: &mut PgConnection, purpose: Purpose) -> Result<()> {
    let major = connection.server_version_num().unwrap_or_default() / 10_000;
    let oldest = postgres::OLDEST_VERSION;
    ensure!(major >= oldest, "the database runs on Postgres {major}, and Excerpta needs {oldest} or later");
    let found = sqlx::query!(
        r#"select current_setting('server_encoding') as "encoding!", to_regclass('site') is not null as "has_site!""#
    )
    .fetch_one(connection)
    .await?;
    ensure!(
        found.encoding == "UTF8",
        "the database's encoding is {}; create one with `encoding 'UTF8'`",
        found.encoding
    );
    ensure!(found.has_site || purpose == Purpose::Serve, "there is no Excerpta database at DATABASE_URL");
    Ok(())
}

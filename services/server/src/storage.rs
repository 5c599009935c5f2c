//! Gets the database ready for a command: found or started, checked, and migrated.

use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use excerpta_foundation::database::Database;
use excerpta_foundation::secret::Secret;
use sqlx::migrate::Migrator;
use sqlx::postgres::PgConnectOptions;
use sqlx::{ConnectOptions, Connection, Executor, PgConnection};

use crate::data_folder::DataFolder;
use crate::postgres::{self, PrivatePostgres};
use crate::settings::Settings;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const CLOSE_TIMEOUT: Duration = Duration::from_secs(3);

/// A transaction's lock, because a pooler may run a session's unlock on another connection.
const EXCLUDE_OTHER_MIGRATORS: &str = "
    begin;
    set local statement_timeout = 0;
    set local idle_in_transaction_session_timeout = 0;
    select pg_advisory_xact_lock(0, 0)";

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    /// Creates the site if there is none, and needs the data folder to itself.
    Serve,
    /// Needs a site that exists, and joins a service that is running on it.
    Administer,
    /// Needs the data folder to itself, and a database that has no site.
    Restore,
}

/// A database that answers, and suits the command.
pub struct Site {
    pub options: PgConnectOptions,
    /// Postgres's major version.
    pub version: u32,
    statement_seconds: u32,
}

/// Runs `work` on the migrated database.
pub async fn with_database<T>(
    settings: &Settings,
    migrator: &Migrator,
    purpose: Purpose,
    work: impl AsyncFnOnce(Database) -> Result<T>,
) -> Result<T> {
    with_site(settings, purpose, async |site| site.with_migrated(migrator, work).await).await
}

/// Runs `work`, and afterwards stops the private Postgres if it had to start it.
pub async fn with_site<T>(
    settings: &Settings,
    purpose: Purpose,
    work: impl AsyncFnOnce(&Site) -> Result<T>,
) -> Result<T> {
    let (options, private) = locate(settings, purpose).await?;
    let outcome = async {
        let version = check(connect(&options).await?, purpose).await?;
        work(&Site { options, version, statement_seconds: settings.limits.statement_seconds }).await
    }
    .await;
    let stopped = match private {
        Some(private) => private.stop().await,
        None => Ok(()),
    };
    outcome.and_then(|value| stopped.map(|()| value))
}

impl Site {
    pub fn open(&self) -> Database {
        Database::open(self.options.clone(), self.statement_seconds)
    }

    async fn with_migrated<T>(
        &self,
        migrator: &Migrator,
        work: impl AsyncFnOnce(Database) -> Result<T>,
    ) -> Result<T> {
        let (mut lock, mut connection) = (connect(&self.options).await?, connect(&self.options).await?);
        lock.execute(EXCLUDE_OTHER_MIGRATORS).await?;
        migrator
            .run(&mut connection)
            .await
            .context("cannot migrate the database, which its user should own")?;
        lock.execute("commit").await?;
        tokio::try_join!(lock.close(), connection.close())?;

        let database = self.open();
        let outcome = work(database.clone()).await;
        // A connection that is still busy is cut when the process ends.
        tokio::time::timeout(CLOSE_TIMEOUT, database.close()).await.ok();
        outcome
    }
}

pub fn secret(settings: &Settings) -> Result<Secret> {
    let given_old = settings.old_secret.as_deref().filter(|secret| !secret.is_empty());
    if let Some(secret) = settings.given_secret() {
        return Secret::new(secret, given_old)
            .context("EXCERPTA_SECRET or EXCERPTA_OLD_SECRET cannot be used");
    }
    let stored = DataFolder::open(settings.data_dir.as_deref())?.secrets()?;
    Secret::new(&stored.current, given_old.or(stored.old.as_deref()))
        .context("the file `secret` or `secret.old` in the data folder cannot be used")
}

async fn locate(
    settings: &Settings,
    purpose: Purpose,
) -> Result<(PgConnectOptions, Option<PrivatePostgres>)> {
    if let Some(url) = settings.given_database() {
        ensure!(url.starts_with("postgres"), "DATABASE_URL must start with postgres://");
        let options: PgConnectOptions = url.parse().context("DATABASE_URL is not a Postgres URL")?;
        // Floats are exact without it, and PgBouncer refuses it.
        return Ok((options.extra_float_digits(None), None));
    }
    let path = DataFolder::locate(settings.data_dir.as_deref())?;
    ensure!(
        purpose != Purpose::Administer || postgres::exists_in(&path),
        "there is no Excerpta database in {}; use the service's EXCERPTA_DATA_DIR or DATABASE_URL",
        path.display(),
    );
    let folder = DataFolder::open(Some(&path))?;
    let private = match (folder.try_lock()?, purpose) {
        (Some(lock), _) => {
            Some(PrivatePostgres::start(&folder, lock, settings.postgres_bin.as_deref()).await?)
        }
        (None, Purpose::Administer) => None,
        (None, _) => bail!(
            "another excerpta is already running on the data folder {}; stop it, or set EXCERPTA_DATA_DIR to another",
            folder.path().display(),
        ),
    };
    Ok((postgres::connect_options(&folder), private))
}

async fn connect(options: &PgConnectOptions) -> Result<PgConnection> {
    let options = options.clone().disable_statement_logging();
    let connect = async { anyhow::Ok(tokio::time::timeout(CONNECT_TIMEOUT, options.connect()).await??) };
    connect.await.with_context(|| {
        let place = options.get_socket().map_or(options.get_host().into(), |folder| folder.to_string_lossy());
        format!("cannot connect to Postgres at {place}, port {}", options.get_port())
    })
}

/// Gives Postgres's major version.
async fn check(mut connection: PgConnection, purpose: Purpose) -> Result<u32> {
    let major = connection.server_version_num().unwrap_or_default() / 10_000;
    let oldest = postgres::OLDEST_VERSION;
    ensure!(major >= oldest, "the database runs on Postgres {major}, and Excerpta needs {oldest} or later");
    let found = sqlx::query!(
        r#"select current_setting('server_encoding') as "encoding!", to_regclass('site') is not null as "has_site!""#
    )
    .fetch_one(&mut connection)
    .await?;
    connection.close().await?;
    ensure!(
        found.encoding == "UTF8",
        "the database's encoding is {}; create one with `encoding 'UTF8'`",
        found.encoding
    );
    match (purpose, found.has_site) {
        (Purpose::Administer, false) => bail!("there is no Excerpta database at DATABASE_URL"),
        (Purpose::Restore, true) => bail!(
            "this database holds a site already, and a restore overwrites nothing; \
             set EXCERPTA_DATA_DIR to an empty folder, or DATABASE_URL to an empty database"
        ),
        _ => Ok(major),
    }
}

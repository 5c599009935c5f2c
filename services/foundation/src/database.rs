//! Connections to Postgres, and the settings that the service's statements rely on.

use std::ops::{Deref, DerefMut};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use sqlx::pool::PoolConnection;
use sqlx::postgres::{PgConnectOptions, PgPoolOptions};
use sqlx::{AssertSqlSafe, ConnectOptions, Connection, Executor, PgConnection, PgPool, Postgres};
use tokio::sync::{Semaphore, SemaphorePermit};

use crate::{Error, Result};

const MAX_CONNECTIONS: u32 = 20;
const ACQUIRE_TIMEOUT: Duration = Duration::from_secs(3);
const PROMPT_ANSWER: Duration = Duration::from_secs(4);
/// Warm connections never go back to the pool, so some must be left for those who wait there.
const MAX_WARM: usize = 12;
/// A kept connection that has rested for longer is pinged, in case Postgres has restarted.
const TRUSTED_REST: Duration = Duration::from_secs(1);

/// Every statement follows an index from a workspace or a user, so one plan serves all callers. Left
/// to choose, Postgres plans a scan while a table is small and keeps it after the first large sync.
/// Citus finds a statement's worker from its parameters, so it cannot plan without them.
const SESSION_SETTINGS: &str = "
    select set_config('plan_cache_mode', 'force_generic_plan', false)
    where current_setting('citus.version', true) is null;
    set enable_seqscan = off;
    set jit = off;
    set default_transaction_isolation = 'read committed'";

/// Begins a transaction whose statements all see one moment.
pub const BEGIN_SNAPSHOT: &str = "begin isolation level repeatable read read only";

#[derive(Clone)]
pub struct Database {
    pool: PgPool,
    kept: Arc<Mutex<Vec<Kept>>>,
    /// Callers get warm connections in the order that they asked.
    warm_places: Arc<Semaphore>,
}

struct Kept {
    connection: PoolConnection<Postgres>,
    since: Instant,
}

/// A connection from [`Database::warm`]. It is closed unless it is given back.
pub struct WarmConnection<'a> {
    database: &'a Database,
    connection: Option<PoolConnection<Postgres>>,
    _place: SemaphorePermit<'a>,
}

impl Database {
    /// The limit on an idle transaction frees the locks of a node that has frozen or been cut off.
    pub fn open(options: PgConnectOptions, statement_seconds: u32) -> Self {
        let settings = format!(
            "{SESSION_SETTINGS};
             set statement_timeout = '{statement_seconds}s';
             set idle_in_transaction_session_timeout = '{statement_seconds}s'"
        );
        let pool = PgPoolOptions::new()
            .max_connections(MAX_CONNECTIONS)
            .acquire_timeout(ACQUIRE_TIMEOUT)
            .after_connect(move |connection, _| {
                let settings = AssertSqlSafe(settings.clone());
                Box::pin(async move { connection.execute(settings).await.map(drop) })
            })
            .connect_lazy_with(options.disable_statement_logging());
        Self { pool, kept: Arc::default(), warm_places: Semaphore::new(MAX_WARM).into() }
    }

    pub fn pool(&self) -> &PgPool {
        &self.pool
    }

    /// The connection that was used last, for the calls that plugins make all day. The pool would
    /// give the one whose caches are coldest, and ping it on the way out and on the way back.
    pub async fn warm(&self) -> sqlx::Result<WarmConnection<'_>> {
        let Ok(Ok(_place)) = tokio::time::timeout(ACQUIRE_TIMEOUT, self.warm_places.acquire()).await else {
            return Err(sqlx::Error::PoolTimedOut);
        };
        loop {
            let Some(Kept { mut connection, since }) = self.kept().pop() else { break };
            if since.elapsed() < TRUSTED_REST || answers(&mut connection).await {
                return Ok(WarmConnection { database: self, connection: Some(connection), _place });
            }
            connection.close_on_drop();
        }
        Ok(WarmConnection { database: self, connection: Some(self.pool.acquire().await?), _place })
    }

    pub async fn close(&self) {
        self.kept().clear();
        self.pool.close().await;
    }

    fn kept(&self) -> MutexGuard<'_, Vec<Kept>> {
        self.kept.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

async fn answers(connection: &mut PgConnection) -> bool {
    matches!(tokio::time::timeout(ACQUIRE_TIMEOUT, connection.ping()).await, Ok(Ok(())))
}

impl WarmConnection<'_> {
    /// Gives the connection back, according to how the work on it ended.
    pub fn finish<T>(mut self, outcome: Result<T, impl Into<Error>>) -> Result<T> {
        let outcome = outcome.map_err(Into::into);
        match &outcome {
            Ok(_) => self.keep(),
            // The pool rolls back whatever was begun.
            Err(error) if error.is_refusal() => self.connection = None,
            Err(_) => {}
        }
        outcome
    }

    /// Gives back a connection that is idle and in no transaction.
    pub fn keep(mut self) {
        self.database
            .kept()
            .extend(self.connection.take().map(|connection| Kept { connection, since: Instant::now() }));
    }
}

impl Drop for WarmConnection<'_> {
    fn drop(&mut self) {
        // Left in the middle of a `COPY`, it could pass the pool's check and still be an answer behind.
        if let Some(connection) = &mut self.connection {
            connection.close_on_drop();
        }
    }
}

impl Deref for WarmConnection<'_> {
    type Target = PgConnection;

    fn deref(&self) -> &PgConnection {
        self.connection.as_ref().expect("only giving it back takes the connection")
    }
}

impl DerefMut for WarmConnection<'_> {
    fn deref_mut(&mut self) -> &mut PgConnection {
        self.connection.as_mut().expect("only giving it back takes the connection")
    }
}

/// For token checks, which come before all other work: a frozen Postgres then gives a quick 503.
pub(crate) async fn promptly<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    let too_late = |elapsed| Err(sqlx::Error::Io(std::io::Error::from(elapsed)).into());
    tokio::time::timeout(PROMPT_ANSWER, work).await.unwrap_or_else(too_late)
}

/// Whether the error says that the workspace was deleted under a write.
pub(crate) fn lacks_workspace(error: &sqlx::Error) -> bool {
    breaks_constraint(error, "_workspace_id_fkey")
}

/// Citus adds a number to a constraint's name, and passes on only the message of a worker's error.
pub fn breaks_constraint(error: &sqlx::Error, part_of_name: &str) -> bool {
    error.as_database_error().is_some_and(|error| error.message().contains(part_of_name))
}

/// Whether the error says that Postgres is away or overloaded, rather than that a statement is wrong.
pub(crate) fn is_unavailable(error: &sqlx::Error) -> bool {
    use sqlx::Error::{Database, Io, PoolClosed, PoolTimedOut, Tls};
    // The SQLSTATE classes for lost connections, lost races, exhausted resources, shutdowns and failed disks,
    // and the codes for a server that has become a standby and a transaction that stood idle.
    const CLASSES: [&str; 7] = ["08", "40", "53", "57", "58", "25006", "25P03"];
    match error {
        Io(_) | Tls(_) | PoolTimedOut | PoolClosed => true,
        Database(error) => {
            error.code().is_some_and(|code| CLASSES.iter().any(|class| code.starts_with(class)))
        }
        _ => false,
    }
}

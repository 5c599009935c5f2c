//! Connections to Postgres, and the settings that the service's statements rely on.

use std::time::Duration;

use sqlx::postgres::{PgConnectOptions, PgPoolOptions};
use sqlx::{ConnectOptions, Executor, PgPool};

pub type Database = PgPool;

const MAX_CONNECTIONS: u32 = 16;
const ACQUIRE_TIMEOUT: Duration = Duration::from_secs(3);

/// Every statement follows an index from a workspace or a user, so one plan serves all callers. Left
/// to choose, Postgres plans a scan while a table is small and keeps it after the first large sync.
const SESSION_SETTINGS: &str = "
    set plan_cache_mode = force_generic_plan;
    set enable_seqscan = off;
    set jit = off;
    set default_transaction_isolation = 'read committed'";

pub fn open(options: PgConnectOptions) -> Database {
    PgPoolOptions::new()
        .max_connections(MAX_CONNECTIONS)
        .acquire_timeout(ACQUIRE_TIMEOUT)
        .test_before_acquire(false)
        .after_connect(|connection, _| {
            Box::pin(async move { connection.execute(SESSION_SETTINGS).await.map(drop) })
        })
        .connect_lazy_with(options.disable_statement_logging())
}

/// Whether the error says that Postgres is away or overloaded, rather than that a statement is wrong.
pub(crate) fn is_unavailable(error: &sqlx::Error) -> bool {
    use sqlx::Error::{Database, Io, PoolClosed, PoolTimedOut, Tls};
    // The SQLSTATE classes for lost connections, lost races, exhausted resources and shutdowns.
    const CLASSES: [&str; 4] = ["08", "40", "53", "57"];
    match error {
        Io(_) | Tls(_) | PoolTimedOut | PoolClosed => true,
        Database(error) => {
            error.code().is_some_and(|code| CLASSES.iter().any(|class| code.starts_with(class)))
        }
        _ => false,
    }
}

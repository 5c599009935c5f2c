//! The private Postgres: a child process with its files under the data folder, which listens only
//! on a Unix socket that nobody but its owner and root can open.

pub mod clients;
mod cluster;
mod programs;

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};
use excerpta_foundation::error::describe;
use sqlx::postgres::{PgConnectOptions, PgSslMode};
use tokio::process::Child;
use tokio::sync::oneshot;
use tokio::task::JoinHandle;

use self::cluster::Cluster;
pub use self::cluster::exists_in;
use crate::data_folder::{DataFolder, Lock};

pub const OLDEST_VERSION: u32 = 15;
const USER: &str = "excerpta";
/// Only part of the socket's name.
const PORT: u16 = 5432;
const RESTART_DELAY: Duration = Duration::from_secs(1);

pub struct PrivatePostgres {
    stop: oneshot::Sender<()>,
    supervisor: JoinHandle<Result<()>>,
    _lock: Lock,
}

impl PrivatePostgres {
    pub async fn start(folder: &DataFolder, lock: Lock, programs: Option<&Path>) -> Result<Self> {
        let cluster = Cluster::prepare(folder, programs).await?;
        // We hold the lock, so one that answers was left by a service that was killed.
        if cluster.is_listening().await {
            cluster.shut_down().await?;
        }
        let server = cluster.launch().await?;
        let (stop, stop_requested) = oneshot::channel();
        Ok(Self { stop, supervisor: tokio::spawn(supervise(cluster, server, stop_requested)), _lock: lock })
    }

    pub async fn stop(self) -> Result<()> {
        drop(self.stop);
        self.supervisor.await?.context("cannot stop the private Postgres")
    }
}

/// Starts Postgres again whenever it dies, until it is to stop.
async fn supervise(
    cluster: Cluster,
    mut server: Child,
    mut stop_requested: oneshot::Receiver<()>,
) -> Result<()> {
    loop {
        tokio::select! {
            biased;
            status = server.wait() => tracing::error!(status = %status?, "the private Postgres is down"),
            _ = &mut stop_requested => {
                cluster.shut_down().await?;
                return Ok(server.wait().await.map(drop)?);
            }
        }
        if tokio::time::timeout(RESTART_DELAY, &mut stop_requested).await.is_ok() {
            return Ok(());
        }
        match cluster.launch().await {
            Ok(restarted) => server = restarted,
            Err(error) => {
                tracing::error!(cause = describe(&error), "cannot restart the private Postgres")
            }
        }
    }
}

pub fn connect_options(folder: &DataFolder) -> PgConnectOptions {
    PgConnectOptions::new_without_pgpass()
        .socket(cluster::socket_folder(folder))
        .port(PORT)
        .username(USER)
        .database("postgres")
        .ssl_mode(PgSslMode::Disable)
}

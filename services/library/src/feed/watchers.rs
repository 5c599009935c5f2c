//! Tells this node's streams how far their workspaces' logs have come, by one query for all of them.
//!
//! `NOTIFY` would be a little quicker across nodes, but it makes all commits of a database take turns.

use std::collections::BTreeMap;
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use excerpta_foundation::caller::{Caller, WATCH_INTERVAL};
use excerpta_foundation::database::Database;
use excerpta_foundation::error::Kind;
use excerpta_foundation::{App, Error, Result};
use tokio::sync::watch;
use tokio::time::{sleep, timeout};
use uuid::Uuid;

/// For each member or token, on each node.
const MAX_STREAMS: usize = 32;
const MAX_WORKSPACE_STREAMS: usize = 256;
const LEAST_INTERVAL: Duration = Duration::from_millis(20);

/// By workspace, and member or token.
type Watchers = BTreeMap<(Uuid, Uuid), watch::Sender<i64>>;

static WATCHERS: LazyLock<Mutex<Watchers>> = LazyLock::new(Mutex::default);

/// Gives the number of the workspace's last change, as it grows.
pub fn watch(caller: &Caller) -> Result<watch::Receiver<i64>> {
    let holder = match caller {
        Caller::Member(member) => member.user.id,
        Caller::Plugin(plugin) => plugin.token_id,
    };
    let mut watchers = watchers();
    let id = caller.workspace_id();
    let in_workspace: usize =
        watchers.range((id, Uuid::nil())..=(id, Uuid::max())).map(|(_, last)| last.receiver_count()).sum();
    let last = watchers.entry((id, holder)).or_default();
    if last.receiver_count() >= MAX_STREAMS || in_workspace >= MAX_WORKSPACE_STREAMS {
        let detail = format!(
            "You may have {MAX_STREAMS} streams open, and the workspace {MAX_WORKSPACE_STREAMS}. Close one first."
        );
        return Err(Error::new(
            Kind::Throttled { retry_after: Duration::from_secs(30) },
            "too_many_streams",
            detail,
        ));
    }
    Ok(last.subscribe())
}

pub async fn watch_logs(app: App) {
    let mut local_changes = app.local_changes();
    loop {
        // A stream finds out by itself that the database is away.
        poll(app.site_database()).await.ok();
        sleep(LEAST_INTERVAL).await;
        timeout(WATCH_INTERVAL, local_changes.changed()).await.ok();
    }
}

async fn poll(database: &Database) -> Result<()> {
    watchers().retain(|_, last| last.receiver_count() > 0);
    let (workspaces, senders): (Vec<_>, Vec<_>) =
        watchers().iter().map(|((id, _), last)| (*id, last.clone())).unzip();
    if workspaces.is_empty() {
        return Ok(());
    }
    let logs =
        sqlx::query!("select workspace_id, last from change_logs where workspace_id = any($1)", &workspaces);
    let lasts: BTreeMap<_, _> =
        logs.fetch_all(database.pool()).await?.into_iter().map(|log| (log.workspace_id, log.last)).collect();
    for (sender, workspace_id) in senders.iter().zip(&workspaces) {
        let now = lasts.get(workspace_id).copied();
        sender.send_if_modified(|last| now.is_some_and(|now| std::mem::replace(last, now) != now));
    }
    Ok(())
}

fn watchers() -> MutexGuard<'static, Watchers> {
    WATCHERS.lock().unwrap_or_else(PoisonError::into_inner)
}

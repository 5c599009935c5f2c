//! The work that every node does beside answering requests.

use std::panic::AssertUnwindSafe;
use std::time::Duration;

use excerpta_foundation::database::Database;
use excerpta_foundation::error::describe;
use excerpta_foundation::{App, Error, Result, idempotency};
use excerpta_search::Corpus;
use futures_util::FutureExt;
use tokio::task::JoinSet;

const CORPORA: &[&Corpus] =
    &[&excerpta_excerpts::EXCERPTS, &excerpta_materials::NOTES, &excerpta_flashcards::CARDS];
const TIDYING_INTERVAL: Duration = Duration::from_secs(3600);

/// It runs until the result is dropped.
pub fn start(app: &App, history_days: u16) -> JoinSet<()> {
    let mut tasks = JoinSet::new();
    tasks.spawn(keep_running(app.clone(), |app| excerpta_search::run_indexer(app, CORPORA)));
    tasks.spawn(keep_running(app.clone(), excerpta_library::watch_logs));
    tasks.spawn(keep_running(app.clone(), move |app| tidy(app.site_database().clone(), history_days)));
    tasks
}

async fn keep_running<Task: Future>(app: App, task: impl Fn(App) -> Task) {
    while AssertUnwindSafe(task(app.clone())).catch_unwind().await.is_err() {
        tracing::error!("background work panicked, and starts again");
        tokio::time::sleep(Duration::from_secs(1)).await;
    }
}

/// A node tidies when it starts, since its settings may be new. After that, one of them does each hour.
async fn tidy(database: Database, history_days: u16) {
    let mut rest = Duration::ZERO;
    loop {
        let tidied = async {
            if excerpta_accounts::site::claim_tidying(&database, rest).await? {
                forget_expired(&database, history_days).await?;
            }
            Ok(())
        };
        if let Err::<(), Error>(error) = tidied.await {
            tracing::warn!(cause = describe(&error.into()), "cannot delete expired rows");
        }
        rest = TIDYING_INTERVAL;
        tokio::time::sleep(TIDYING_INTERVAL / 10).await;
    }
}

async fn forget_expired(database: &Database, history_days: u16) -> Result<()> {
    excerpta_accounts::site::forget_expired(database).await?;
    idempotency::forget_expired(database).await?;
    excerpta_excerpts::forget_expired_replacements(database).await?;
    excerpta_flashcards::forget_old_sessions(database).await?;
    excerpta_plugins::forget_old_device_requests(database).await?;
    excerpta_assistant::forget_expired_calls(database).await?;
    excerpta_search::wake_for_stale_segments(database).await?;
    excerpta_library::expire_history(database, history_days).await
}

//! The signals that ask a command to stop. Dying of one would leave the private Postgres running.

use std::io::{IsTerminal, stderr, stdout};

use anyhow::{Result, bail};
use futures_util::FutureExt;
use futures_util::future::select_all;
use tokio::signal::unix::{SignalKind, signal};

/// Listens from this call on, so that a signal during the start also leads to an orderly stop.
pub fn stop_requested() -> std::io::Result<impl Future<Output = ()>> {
    // Without a terminal, as under `nohup`, a hang-up keeps the meaning that it was given.
    let hang_up = (stdout().is_terminal() || stderr().is_terminal()).then(SignalKind::hangup);
    let kinds = [SignalKind::terminate(), SignalKind::interrupt()].into_iter().chain(hang_up);
    let signals = kinds.map(signal).collect::<std::io::Result<Vec<_>>>()?;
    Ok(select_all(signals.into_iter().map(|mut signal| Box::pin(async move { signal.recv().await })))
        .map(drop))
}

/// Gives `work` up once a signal has come.
pub async fn unless<T>(
    stop_requested: impl Future<Output = ()>,
    work: impl Future<Output = Result<T>>,
) -> Result<T> {
    tokio::select! {
        biased;
        () = stop_requested => bail!("interrupted"),
        outcome = work => outcome,
    }
}

//! Postgres has no priorities. So heavy work that many small calls had to share the node with is followed by a rest.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use tokio::time::Instant;

use super::CORES;

/// A node is busy from this many calls a second for each core, which is about a fifth of what it can take.
const BUSY_RATE: f64 = 125.0;
/// While it is, all heavy work together gets this share of the cores' time.
const SHARE: f64 = 1.0 / 16.0;
/// Work that took long was perhaps waiting, as for a lock, and others should not pay for all of that.
const LONGEST_REST: Duration = Duration::from_secs(2);

static CALLS: AtomicU64 = AtomicU64::new(0);
static REST_UNTIL: LazyLock<Mutex<Instant>> = LazyLock::new(|| Mutex::new(Instant::now()));

/// A piece of heavy work. Dropping it books the rest that the next must wait for.
pub struct Piece {
    start: Instant,
    calls_before: u64,
}

impl Piece {
    pub async fn begin() -> Self {
        let end_of_rest = *rest_until();
        if end_of_rest > Instant::now() {
            tokio::time::sleep_until(end_of_rest).await;
        }
        Self { start: Instant::now(), calls_before: CALLS.load(Ordering::Relaxed) }
    }
}

impl Drop for Piece {
    fn drop(&mut self) {
        let (time, cores) = (self.start.elapsed(), *CORES as f64);
        let calls_meanwhile = CALLS.load(Ordering::Relaxed) - self.calls_before;
        if calls_meanwhile as f64 > BUSY_RATE * cores * time.as_secs_f64() {
            let mut rest_until = rest_until();
            let end = self.start.max(*rest_until) + time.div_f64(SHARE * cores);
            *rest_until = end.min(Instant::now() + LONGEST_REST);
        }
    }
}

pub(crate) fn count_call() {
    CALLS.fetch_add(1, Ordering::Relaxed);
}

fn rest_until() -> MutexGuard<'static, Instant> {
    REST_UNTIL.lock().unwrap_or_else(PoisonError::into_inner)
}

//! Postgres has no priorities. So heavy work that many small calls had to share the node with is followed by a rest.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use tokio::time::Instant;

use super::CORES;

/// A node is busy from this many calls a second for each core, which is about a fifth of what it can take.
const BUSY_RATE: f64 = 125.0;
/// While it is, heavy work rests until it has had only this share of the cores' time, or for the longest rest.
const SHARE: f64 = 1.0 / 16.0;
/// Work that took long was perhaps waiting, as for a lock, and others should not pay for all of that.
const LONGEST_REST: Duration = Duration::from_secs(2);
/// Work in slices holds its locks while it rests.
const LONGEST_PAUSE: Duration = Duration::from_millis(40);

static CALLS: AtomicU64 = AtomicU64::new(0);
static REST_UNTIL: LazyLock<Mutex<Instant>> = LazyLock::new(|| Mutex::new(Instant::now()));

/// A slice of long work, which takes its own rest.
pub struct Slice {
    start: Instant,
    calls_before: u64,
}

/// A turn's work. Dropping it books the rest that the next turn must wait for.
pub(super) struct Piece(Slice);

impl Slice {
    pub fn begin() -> Self {
        Self { start: Instant::now(), calls_before: CALLS.load(Ordering::Relaxed) }
    }

    pub async fn give_way(self) {
        if let Some(period) = self.period() {
            tokio::time::sleep_until((self.start + period).min(Instant::now() + LONGEST_PAUSE)).await;
        }
    }

    /// The time that the work and its rest are to take together, if the node was busy meanwhile.
    fn period(&self) -> Option<Duration> {
        let (time, cores) = (self.start.elapsed(), *CORES as f64);
        let calls_meanwhile = CALLS.load(Ordering::Relaxed) - self.calls_before;
        (calls_meanwhile as f64 > BUSY_RATE * cores * time.as_secs_f64()).then(|| time.div_f64(SHARE * cores))
    }
}

impl Piece {
    pub(super) async fn begin() -> Self {
        let end_of_rest = *rest_until();
        if end_of_rest > Instant::now() {
            tokio::time::sleep_until(end_of_rest).await;
        }
        Self(Slice::begin())
    }
}

impl Drop for Piece {
    fn drop(&mut self) {
        if let Some(period) = self.0.period() {
            let mut rest_until = rest_until();
            *rest_until = (self.0.start.max(*rest_until) + period).min(Instant::now() + LONGEST_REST);
        }
    }
}

pub(crate) fn count_call() {
    CALLS.fetch_add(1, Ordering::Relaxed);
}

fn rest_until() -> MutexGuard<'static, Instant> {
    REST_UNTIL.lock().unwrap_or_else(PoisonError::into_inner)
}

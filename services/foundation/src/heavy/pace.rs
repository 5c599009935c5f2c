//! Postgres has no priorities. So heavy work on it goes in slices, and rests between them while the node is busy.

use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use tokio::time::Instant;

use super::cores;

/// While the node is busy, all heavy work together gets one part in this many of the cores' time.
static PARTS: LazyLock<u32> = LazyLock::new(|| super::knob("K_PARTS", 4));
/// A node is busy from this many calls for each core, within one `WINDOW`.
const BUSY_CALLS: u32 = 10;
const WINDOW: Duration = Duration::from_millis(200);
/// A slice that took longer was waiting, as for a lock.
const LONGEST_SLICE: Duration = Duration::from_millis(50);

static LOAD: LazyLock<Mutex<Load>> = LazyLock::new(|| {
    let (cores, now) = (u32::try_from(cores()).unwrap_or(u32::MAX), Instant::now());
    Mutex::new(Load { cores, window_start: now, calls: 0, busy_until: now, rest_until: now })
});

struct Load {
    cores: u32,
    window_start: Instant,
    calls: u32,
    busy_until: Instant,
    rest_until: Instant,
}

/// Times the slices of one piece of heavy work.
pub struct Pace {
    slice_start: Instant,
}

impl Pace {
    pub fn begin() -> Self {
        Self { slice_start: Instant::now() }
    }

    /// Ends a slice, and rests if it is time to.
    pub async fn give_way(&mut self) {
        if let Some(end) = self.book_rest() {
            tokio::time::sleep_until(end).await;
        }
        self.slice_start = Instant::now();
    }

    fn book_rest(&self) -> Option<Instant> {
        let (mut load, now) = (load(), Instant::now());
        if load.busy_until < now {
            return None;
        }
        let worked = (now - self.slice_start).min(LONGEST_SLICE);
        load.rest_until = load.rest_until.max(now - worked) + worked * *PARTS / load.cores;
        Some(load.rest_until).filter(|end| *end > now)
    }
}

pub(crate) fn count_call() {
    let (mut load, now) = (load(), Instant::now());
    if now > load.window_start + WINDOW {
        (load.window_start, load.calls) = (now, 0);
    }
    load.calls += 1;
    if load.calls >= BUSY_CALLS * load.cores {
        load.busy_until = now + WINDOW;
    }
}

fn load() -> MutexGuard<'static, Load> {
    LOAD.lock().unwrap_or_else(PoisonError::into_inner)
}

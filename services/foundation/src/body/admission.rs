//! The queues that large bodies pass, so that a crowd of them can neither exhaust memory nor keep
//! small calls from the processor and the database. Both belong to the whole process.

use std::sync::LazyLock;
use std::time::Duration;

use tokio::sync::{AcquireError, Semaphore, SemaphorePermit};

use crate::error::Kind;
use crate::{Error, Result};

const BUFFERED_BYTES: usize = 128 << 20;
const MAX_WAIT: Duration = Duration::from_secs(60);

static BUFFER: Semaphore = Semaphore::const_new(BUFFERED_BYTES);
/// Lets one body at a time finish past the budget. Half-received bodies could otherwise fill it,
/// and wait for each other for ever.
static OVERDRAFT: Semaphore = Semaphore::const_new(1);
static TURNS: LazyLock<Semaphore> = LazyLock::new(|| {
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    Semaphore::new(cores.clamp(2, 8))
});

/// A body's share of the memory budget. It grows with the bytes that have really arrived, so
/// announcing a large body and stalling takes nothing from anyone.
#[derive(Default)]
pub(super) struct Room {
    shares: Vec<SemaphorePermit<'static>>,
    overdrawn: bool,
}

impl Room {
    pub(super) async fn grow(&mut self, bytes: usize) -> Result<()> {
        if self.overdrawn {
            return Ok(());
        }
        let share = queue(async {
            tokio::select! {
                biased;
                share = BUFFER.acquire_many(u32::try_from(bytes).unwrap_or(u32::MAX)) => share,
                pass = OVERDRAFT.acquire() => {
                    self.overdrawn = true;
                    pass
                }
            }
        })
        .await?;
        match self.shares.last_mut() {
            Some(held) if !self.overdrawn => held.merge(share),
            _ => self.shares.push(share),
        }
        Ok(())
    }
}

/// The right to work on a large body.
pub struct Turn {
    _permit: SemaphorePermit<'static>,
}

impl Turn {
    pub(super) async fn wait() -> Result<Self> {
        Ok(Self { _permit: queue(TURNS.acquire()).await? })
    }
}

async fn queue<T>(admitted: impl Future<Output = Result<T, AcquireError>>) -> Result<T> {
    tokio::time::timeout(MAX_WAIT, admitted).await.ok().and_then(Result::ok).ok_or_else(|| {
        let detail = "Too many large requests are waiting. Try again shortly.";
        Error::new(Kind::Unavailable, "busy", detail)
    })
}

/// Runs `work`. If it is heavy, this thread's other requests first move to another thread.
pub fn run_heavy<T>(is_heavy: bool, work: impl FnOnce() -> T) -> T {
    if is_heavy { tokio::task::block_in_place(work) } else { work() }
}

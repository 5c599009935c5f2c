//! Heavy work takes turns, so that a crowd of large calls can neither exhaust memory nor keep small
//! ones from the processor and the database.

use std::sync::LazyLock;
use std::time::Duration;

use tokio::sync::{Semaphore, SemaphorePermit};

use super::CORES;
use super::pace::Piece;
use crate::Result;
use crate::body::busy;

/// The largest body takes about 130 MB to work on.
pub(super) const MOST_TURNS: usize = 4;
const MAX_WAIT: Duration = Duration::from_secs(60);

static TURNS: LazyLock<Semaphore> = LazyLock::new(|| Semaphore::new((*CORES).clamp(2, MOST_TURNS)));

/// The right to do heavy work, until it is dropped. Wait for it before taking a connection.
pub struct Turn {
    _piece: Piece,
    _permit: SemaphorePermit<'static>,
}

impl Turn {
    /// The one that is held already, or else a new one.
    pub async fn held(turn: Option<Self>) -> Result<Self> {
        match turn {
            Some(turn) => Ok(turn),
            None => Self::wait().await,
        }
    }

    pub async fn wait_if(is_heavy: bool) -> Result<Option<Self>> {
        if is_heavy { Self::wait().await.map(Some) } else { Ok(None) }
    }

    pub async fn wait() -> Result<Self> {
        match tokio::time::timeout(MAX_WAIT, TURNS.acquire()).await {
            Ok(Ok(permit)) => Ok(Self { _piece: Piece::begin().await, _permit: permit }),
            _ => Err(busy()),
        }
    }
}

//! Lines up each provider's writes within this process. They would run one after another anyway,
//! and here they wait without holding a connection or a turn that other tenants need.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};

use tokio::sync::{Mutex as Line, OwnedMutexGuard};

use crate::provider::Ids;

type Lines = HashMap<Ids, Arc<Line<()>>>;

static LINES: LazyLock<Mutex<Lines>> = LazyLock::new(Mutex::default);

/// The front of a provider's line, until it is dropped.
pub struct Front {
    provider: Ids,
    guard: Option<OwnedMutexGuard<()>>,
}

pub async fn wait(provider: Ids) -> Front {
    // Made before the wait, so that a caller who gives up also tidies up.
    let mut front = Front { provider, guard: None };
    let line = Arc::clone(lines().entry(provider).or_default());
    front.guard = Some(line.lock_owned().await);
    front
}

impl Drop for Front {
    fn drop(&mut self) {
        self.guard = None;
        let mut lines = lines();
        if lines.get(&self.provider).is_some_and(|line| Arc::strong_count(line) == 1) {
            lines.remove(&self.provider);
        }
    }
}

fn lines() -> MutexGuard<'static, Lines> {
    LINES.lock().unwrap_or_else(PoisonError::into_inner)
}

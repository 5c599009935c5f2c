//! Lines up work within this process that would run one after another anyway. Here it waits without
//! holding a connection or a turn that other tenants need.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};

use tokio::sync::{Mutex as Line, OwnedMutexGuard};
use uuid::Uuid;

type Lines = HashMap<Uuid, Arc<Line<()>>>;

static LINES: LazyLock<Mutex<Lines>> = LazyLock::new(Mutex::default);

/// The front of a line, until it is dropped.
pub struct Front {
    line: Uuid,
    guard: Option<OwnedMutexGuard<()>>,
}

pub async fn wait(line: Uuid) -> Front {
    // Made before the wait, so that a caller who gives up also tidies up.
    let mut front = Front { line, guard: None };
    let line = Arc::clone(lines().entry(line).or_default());
    front.guard = Some(line.lock_owned().await);
    front
}

impl Drop for Front {
    fn drop(&mut self) {
        self.guard = None;
        let mut lines = lines();
        if lines.get(&self.line).is_some_and(|line| Arc::strong_count(line) == 1) {
            lines.remove(&self.line);
        }
    }
}

fn lines() -> MutexGuard<'static, Lines> {
    LINES.lock().unwrap_or_else(PoisonError::into_inner)
}

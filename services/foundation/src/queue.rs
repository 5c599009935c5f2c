//! Lines up work within this process that would run one after another anyway. Here it waits without
//! holding a connection or a turn that other tenants need.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};

use tokio::sync::RwLock as Line;
use uuid::Uuid;

/// What is waited for, and whose it is.
type Name = (&'static str, Uuid);
type Lines = HashMap<Name, Arc<Line<()>>>;

static LINES: LazyLock<Mutex<Lines>> = LazyLock::new(Mutex::default);

/// The front of a line, until it is dropped.
pub struct Front {
    line: Name,
    guard: Option<Box<dyn Send + Sync>>,
}

pub async fn wait(work: &'static str, whose: Uuid) -> Front {
    enter((work, whose), Line::write_owned).await
}

/// Shares the front with others who share it.
pub async fn wait_to_share(work: &'static str, whose: Uuid) -> Front {
    enter((work, whose), Line::read_owned).await
}

async fn enter<Guard: Send + Sync + 'static>(
    line: Name,
    lock: impl AsyncFnOnce(Arc<Line<()>>) -> Guard,
) -> Front {
    // Made before the wait, so that a caller who gives up also tidies up.
    let mut front = Front { line, guard: None };
    let line = Arc::clone(lines().entry(line).or_default());
    front.guard = Some(Box::new(lock(line).await));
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

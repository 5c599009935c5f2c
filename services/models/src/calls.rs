//! Limits how many requests to models one member has under way on this node. Each may last minutes.

use std::collections::HashMap;
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use excerpta_foundation::error::Kind;
use excerpta_foundation::{Error, Result};
use uuid::Uuid;

const MAX_AT_ONCE: usize = 16;

static UNDER_WAY: LazyLock<Mutex<HashMap<Uuid, usize>>> = LazyLock::new(Mutex::default);

/// Counts until it is dropped.
pub struct Call {
    user_id: Uuid,
}

impl Call {
    pub fn begin(user_id: Uuid) -> Result<Self> {
        let mut under_way = under_way();
        let count = under_way.entry(user_id).or_default();
        if *count == MAX_AT_ONCE {
            let detail = format!("The user's models are already working on {MAX_AT_ONCE} requests.");
            return Err(Error::new(
                Kind::Throttled { retry_after: Duration::from_secs(5) },
                "model_busy",
                detail,
            ));
        }
        *count += 1;
        Ok(Self { user_id })
    }
}

impl Drop for Call {
    fn drop(&mut self) {
        let mut under_way = under_way();
        match under_way.get_mut(&self.user_id) {
            Some(count @ 2..) => *count -= 1,
            _ => drop(under_way.remove(&self.user_id)),
        }
    }
}

fn under_way() -> MutexGuard<'static, HashMap<Uuid, usize>> {
    UNDER_WAY.lock().unwrap_or_else(PoisonError::into_inner)
}

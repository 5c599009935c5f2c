//! Limits how much of some long work one holder has under way on this node.

use std::collections::HashMap;
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use uuid::Uuid;

use crate::error::Kind;
use crate::{Error, Result};

/// By the code of the limit, and the holder.
type Taken = HashMap<(&'static str, Uuid), usize>;

static TAKEN: LazyLock<Mutex<Taken>> = LazyLock::new(Mutex::default);

pub struct Slots {
    pub count: usize,
    /// Of the 429 when all are taken.
    pub code: &'static str,
    /// Completes "There are already 16".
    pub work: &'static str,
}

/// Counts until it is dropped.
pub struct Slot(&'static str, Uuid);

impl Slots {
    pub fn take(&self, holder: Uuid) -> Result<Slot> {
        let mut taken = taken();
        let count = taken.entry((self.code, holder)).or_default();
        if *count == self.count {
            let detail = format!("There are already {count} {}.", self.work);
            return Err(Error::new(
                Kind::Throttled { retry_after: Duration::from_secs(5) },
                self.code,
                detail,
            ));
        }
        *count += 1;
        Ok(Slot(self.code, holder))
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        let (mut taken, key) = (taken(), (self.0, self.1));
        if let Some(count @ 2..) = taken.remove(&key) {
            taken.insert(key, count - 1);
        }
    }
}

fn taken() -> MutexGuard<'static, Taken> {
    TAKEN.lock().unwrap_or_else(PoisonError::into_inner)
}

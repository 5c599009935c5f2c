//! Heavy work gives way to small calls: it takes turns, runs at a low priority, and rests while they are many.

mod pace;
mod threads;
mod turn;

use std::sync::LazyLock;

pub use self::pace::Slice;
pub(crate) use self::pace::count_call;
pub use self::threads::{fan_out, map_on_all_cores, run_heavy, spawn_heavy};
pub use self::turn::Turn;

static CORES: LazyLock<usize> = LazyLock::new(|| std::thread::available_parallelism().map_or(1, usize::from));

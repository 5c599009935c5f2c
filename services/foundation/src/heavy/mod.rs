//! Heavy work gives way to small calls: it takes turns, runs at a low priority, and rests while they are many.

mod pace;
mod threads;
mod turn;

pub use self::pace::Pace;
pub(crate) use self::pace::count_call;
pub use self::threads::{fan_out, run_heavy, spawn_heavy};
pub use self::turn::Turn;

fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

pub fn knob(name: &str, usual: u32) -> u32 {
    std::env::var(name).map_or(usual, |it| it.parse().unwrap_or(usual))
}

//! The threads for heavy computing. The system gives them what small calls leave of the processor.

use std::sync::LazyLock;

use rayon_core::{Scope, ThreadPool, ThreadPoolBuilder};

use super::CORES;
use super::turn::MOST_TURNS;

/// More than there are turns, so that a search does not wait for a large body.
static THREADS: LazyLock<ThreadPool> = LazyLock::new(|| {
    ThreadPoolBuilder::new()
        .num_threads(*CORES + MOST_TURNS)
        .thread_name(|_| "heavy".into())
        .start_handler(|_| lower_priority())
        .panic_handler(|_| {})
        .build()
        .expect("the system should have threads to spare")
});

/// Runs `work`: here if it is light, and otherwise while this thread's other requests go on elsewhere.
pub fn run_heavy<T: Send>(is_heavy: bool, work: impl FnOnce() -> T + Send) -> T {
    if is_heavy { tokio::task::block_in_place(|| THREADS.install(work)) } else { work() }
}

/// Runs `work` here. If that is within heavy work, its jobs go to other cores; light work waits for no thread.
pub fn fan_out<'a, T>(work: impl FnOnce(Jobs<'_, 'a>) -> T) -> T {
    match rayon_core::current_thread_index() {
        Some(_) => THREADS.in_place_scope(|scope| work(Jobs(Some(scope)))),
        None => work(Jobs(None)),
    }
}

/// Keeps the order. As with [`fan_out`], light work stays on its thread.
pub fn map_on_all_cores<T: Send, U: Send>(
    things: Vec<T>,
    work: impl Fn(T) -> U + Sync,
) -> impl Iterator<Item = U> {
    const GROUP_SIZE: usize = 512;
    let mut groups: Vec<Vec<U>> = things.chunks(GROUP_SIZE).map(|_| Vec::new()).collect();
    let (mut things, work) = (things.into_iter(), &work);
    fan_out(|jobs| {
        for done in &mut groups {
            let group: Vec<T> = things.by_ref().take(GROUP_SIZE).collect();
            jobs.add(move || *done = group.into_iter().map(work).collect());
        }
    });
    groups.into_iter().flatten()
}

pub struct Jobs<'s, 'a>(Option<&'s Scope<'a>>);

impl<'a> Jobs<'_, 'a> {
    pub fn add(&self, job: impl FnOnce() + Send + 'a) {
        match self.0 {
            Some(scope) => scope.spawn(|_| job()),
            None => job(),
        }
    }
}

pub fn spawn_heavy(work: impl FnOnce() + Send + 'static) {
    THREADS.spawn(work);
}

/// To about a tenth of a usual thread's share. Elsewhere than on Linux, that would hold for the whole process.
fn lower_priority() {
    if cfg!(target_os = "linux") {
        rustix::process::nice(10).ok();
    }
}

//! Compiles and runs code that a user wrote. It knows nothing of workspaces: all that a tool can do, it asks of its host.
//!
//! Each job has a process of its own, which is this program started as [`WORKER_COMMAND`]. `session` is the service's
//! side of it, `worker` is the process, and `guest/` is the JavaScript that a tool finds around it.

mod compile;
mod confine;
mod messages;
mod session;
mod worker;

pub use messages::{Compiled, Fault, LogLine};
pub use session::{Answer, Ending, Run, execute, load};
pub use worker::work;

pub const WORKER_COMMAND: &str = "sandbox-worker";

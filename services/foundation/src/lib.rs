//! What every capability shares: the error type, the caller and its database handle, request
//! bodies, validation, transactions, the change log, paging and the outbound client. It uses no other
//! crate of the workspace.

pub mod app;
pub mod audit;
pub mod body;
pub mod caller;
pub mod changes;
pub mod copy;
pub mod database;
pub mod error;
pub mod etag;
#[cfg(feature = "fuzzing")]
pub mod fuzzing;
pub mod heavy;
pub mod idempotency;
pub mod json;
pub mod language;
pub mod outbound;
pub mod paging;
pub mod params;
pub mod problem;
pub mod queue;
pub mod quota;
pub mod secret;
pub mod slots;
pub mod sse;
pub mod tags;
pub mod text;
pub mod throttle;
pub mod transfer;
pub mod validation;
pub mod write;

pub use app::App;
pub use error::{Error, Result};

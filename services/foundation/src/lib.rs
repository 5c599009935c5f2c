//! What every capability shares: the error type, the caller and its database handle, request
//! bodies, validation and paging. It uses no other crate of the workspace.

pub mod app;
pub mod body;
pub mod caller;
pub mod database;
pub mod error;
pub mod json;
pub mod paging;
pub mod params;
pub mod problem;
pub mod secret;
pub mod text;
pub mod validation;

pub use app::App;
pub use error::{Error, Result};

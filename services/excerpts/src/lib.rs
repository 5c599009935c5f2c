//! Providers, sources and their excerpts. It uses only `foundation`.
//!
//! A sync goes `batch` (parse and validate) → `store::survey` (read what is there) → `plan` (a pure
//! diff) → `store::write`, and `sync` leads it through them. `roster` and `chunks` are the two
//! stored formats.

mod batch;
mod chunks;
mod items;
mod lookup;
mod plan;
mod provider;
mod roster;
mod routes;
mod rules;
mod source;
mod store;
mod sync;

pub use lookup::{Excerpt, Item, find, missing_among};
pub use routes::routes;

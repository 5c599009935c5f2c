//! Providers, sources and their excerpts. It uses `foundation` and `search`.
//!
//! A sync goes `batch` (parse and validate) → `store::survey` (read what is there) → `plan` (a pure
//! diff) → `store::write`, and `sync` leads it through them. `roster` and `chunks` are the two
//! stored formats. A paged `replacement`, an `import` and an undo in `history` end in the same writer.

mod batch;
mod chunks;
pub mod erasure;
#[cfg(feature = "fuzzing")]
pub mod fuzzing;
mod history;
pub mod import;
mod items;
mod lookup;
pub mod marks;
mod plan;
mod provider;
mod replacement;
mod roster;
mod routes;
pub mod rules;
mod search;
mod shelf;
mod source;
mod store;
mod sync;

pub use history::expiry::expire_syncs;
pub use lookup::{Excerpt, Item, find, missing_among, sources_of};
pub use replacement::forget_expired_replacements;
pub use routes::schemas::excerpt_example;
pub use routes::{LibrarySourcePath, Options, routes};
pub use search::{EXCERPTS, ExcerptFilter, search};
pub use shelf::{LibraryPaging, search as search_sources};
pub use source::Details;
pub use store::located::{Holder, Located, Wanted, visit as visit_excerpts};
pub use store::survey::locators_in;
pub use store::walk::{Walk, Walked};

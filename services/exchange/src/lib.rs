//! Imports and exports. It uses `excerpts`, `materials`, `flashcards` and `plugins`, which store and read; the
//! file formats are here.

mod archive;
mod export;
#[cfg(feature = "fuzzing")]
pub mod fuzzing;
mod highlight;
mod import;
mod routes;
mod spreadsheet;

pub use routes::routes;

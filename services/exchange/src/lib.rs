//! Imports, exports and the Readwise API. It uses `excerpts`, `materials`, `flashcards` and `plugins`, which store and read; the
//! file formats are here.

mod archive;
mod export;
#[cfg(feature = "fuzzing")]
pub mod fuzzing;
mod highlight;
mod import;
pub mod readwise;
mod routes;
mod spreadsheet;

pub use routes::routes;

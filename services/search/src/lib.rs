//! Search over any [`Corpus`]. It uses only `foundation`: excerpts, notes and cards each bring their own.
//!
//! A search reads the `index`, and scans whatever the change log names beyond it, in one snapshot. Both
//! give lists of spots, which `matching` judges alike. So results and their order never depend on how far
//! the indexer has come.

mod corpus;
#[cfg(feature = "fuzzing")]
pub mod fuzzing;
mod index;
mod matching;
mod plain;
mod query;
mod ranking;
mod search;
mod spot;
mod tally;
mod text;

pub use corpus::{Corpus, Document, Facet, Field, Searchable, Texts, Visitor};
pub use index::{purge, run_indexer, wake_for_stale_segments};
pub use matching::Match;
pub use plain::{PlainQuery, PlainText};
pub use search::{Found, Results, Search, SearchPaging, SearchTerms, checked};
pub use text::NOTHING;

//! The index: for each workspace and corpus, a few segments that never change but for marking documents dead.
//!
//! `draft` makes a segment, `lookup` searches them, `update` keeps them current and `indexer` says when.

mod draft;
mod indexer;
mod lookup;
mod pages;
mod update;

pub use self::indexer::{purge, run_indexer, wake_for_stale_segments};
pub use self::lookup::{PageHits, hits, unindexed, visit_records};
pub use self::pages::{Bounds, Record, has_between};

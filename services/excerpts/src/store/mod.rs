//! The SQL of a sync.

mod copy;
pub mod survey;
pub mod write;

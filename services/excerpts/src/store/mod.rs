//! The SQL of a sync.

pub mod survey;
pub mod write;

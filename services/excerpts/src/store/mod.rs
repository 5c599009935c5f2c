//! The SQL of a sync.

pub mod survey;
pub mod texts;
pub mod write;

//! The SQL that reads and writes rosters and text.

pub mod located;
pub mod survey;
pub mod texts;
pub mod walk;
pub mod write;

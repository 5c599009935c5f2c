//! Each member's own study of the workspace's cards.

pub mod activity;
pub mod grading;
pub mod log;
pub mod memory;
pub mod queue;
pub mod schedule;
pub mod settings;
pub mod transfer;

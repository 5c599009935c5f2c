//! What each sync did, and taking it back.

pub mod changes;
pub mod syncs;
mod trail;
pub mod undo;

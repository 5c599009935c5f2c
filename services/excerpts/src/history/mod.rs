//! What each sync did, and taking it back.

pub mod changes;
pub mod syncs;
pub mod trail;
pub mod undo;

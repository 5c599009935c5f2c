//! What each sync did, taking it back, and forgetting it.

pub mod changes;
pub mod expiry;
pub mod forget;
pub mod syncs;
pub mod trail;
pub mod undo;

//! Tools, the MCP server that offers them, and conversations in which a member's model calls them. It uses the
//! operations of `excerpts`, `materials` and `flashcards`, `models` and `sandbox`.
//!
//! Nodes meet only in the database. A node that waits polls it, and `wake` spares it the wait for its own writes.

mod conversations;
mod custom;
mod mcp;
mod routes;
mod tools;
mod wake;

pub use custom::folder::follow_tools_folder;
pub use mcp::mcp_routes;
pub use routes::routes;
pub use tools::endpoint::reseal_headers;
pub use tools::relay::forget_expired_calls;

//! Runs the real binary on a real Postgres and calls it over HTTP, for the tests and the benchmark.
//! It knows nothing of the service's insides, and panics on anything unexpected.

#![expect(clippy::unwrap_used, reason = "a failure here should fail the test")]

mod actors;
mod assistant;
mod client;
mod corpus;
mod events;
mod indexing;
mod model_server;
mod packages;
mod props;
mod server;
pub mod spec;
mod study;
mod tool_server;

pub use actors::{PASSWORD, Plugin, User, encoded, new_email, source_path};
pub use assistant::{Conversation, tool_source};
pub use client::{Call, Client, Reply};
pub use corpus::{Corpus, IdStyle};
pub use events::{Event, Events};
pub use model_server::{Line, ModelServer, Script};
pub use packages::{FILE_MODE, manifest, new_plugin_id, package, zip, zip_with_modes};
pub use props::{ASSISTANT, Aim, CENTER, Extras, MARK, Props};
pub use server::{Launcher, Server, wait_until};
pub use spec::{Operation, operations};
pub use study::qa;
pub use tool_server::{HANGING, TOOL_SERVER_KEY};

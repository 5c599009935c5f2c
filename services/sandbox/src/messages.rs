//! What the service and a worker tell each other, as lines of JSON.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};
use serde_json::Value;

/// The service's first line. Each later one answers a [`Report::Call`].
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Job<'a> {
    /// Compiles it, and gives what it says of itself as the result.
    Load { source: Cow<'a, str> },
    /// The arguments are JSON.
    Execute { code: Cow<'a, str>, arguments: String },
}

/// A worker may have been taken over, so nothing in these is trusted.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Report {
    Compiled(Result<Compiled, Fault>),
    Log(LogLine),
    Call {
        id: u32,
        operation: String,
        input: Value,
    },
    /// As JSON, whose keys so stay in their order.
    Returned(String),
    Threw {
        message: String,
        stack: String,
    },
    /// It waits, and nothing is under way.
    Stuck,
}

#[derive(Serialize, Deserialize)]
pub struct Compiled {
    /// The body of an async function of `exports` and `require`.
    pub code: String,
    /// For each of its lines, that of the source.
    pub(crate) lines: Vec<u32>,
}

/// Why a source does not compile.
#[derive(Serialize, Deserialize)]
pub struct Fault {
    pub line: Option<u32>,
    pub message: String,
}

#[derive(Serialize, Deserialize)]
pub struct LogLine {
    pub level: String,
    pub message: String,
}

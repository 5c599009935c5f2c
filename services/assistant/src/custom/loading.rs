//! Compiles a source and asks it what it is, once on each node.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use excerpta_foundation::body::parse_valid;
use excerpta_foundation::heavy::run_heavy;
use excerpta_foundation::validation::{Validate, Violations};
use excerpta_foundation::{Error, Result};
use excerpta_sandbox::{Compiled, Ending, Fault, Run};
use uuid::Uuid;

use super::Details;
use crate::tools::ToolDescription;

/// For a load that no run's limit covers.
pub const TIME_LIMIT: Duration = Duration::from_secs(10);
const CACHE_BYTES: usize = 32 << 20;
const MAX_DETAILS_BYTES: usize = 64 << 10;

/// By workspace and source, with its size. It starts again when it is full.
type Cache = (HashMap<(Uuid, String), Arc<Loaded>>, usize);

static CACHE: LazyLock<Mutex<Cache>> = LazyLock::new(Mutex::default);

pub struct Loaded {
    pub compiled: Compiled,
    pub details: Details,
}

/// What came of a source that compiles.
pub enum Load {
    Tool(Arc<Loaded>),
    /// Its top level threw or ran too long, or it is no tool.
    Broken(Run),
}

impl Load {
    pub fn usable(self) -> Result<Arc<Loaded>> {
        match self {
            Self::Tool(loaded) => Ok(loaded),
            Self::Broken(Run { ending: Ending::Failed(cause) | Ending::TimedOut(cause), .. }) => {
                Err(Error::invalid("/source", format!("does not load: {}", cause.trim_end_matches('.'))))
            }
            Self::Broken(_) => Err(Error::invalid("/source", "does not load")),
        }
    }
}

impl Validate for Details {
    fn validate(&self, violations: &mut Violations) {
        self.definition().validate("", violations);
        violations
            .check("/description/zh", ToolDescription::RULE.check_optional(self.in_chinese().as_deref()));
    }
}

fn cache() -> MutexGuard<'static, Cache> {
    CACHE.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn cached(workspace_id: Uuid, source: &str) -> Option<Arc<Loaded>> {
    cache().0.get(&(workspace_id, source.to_owned())).cloned()
}

/// A source that does not compile is an error at `/source`.
pub async fn load(workspace_id: Uuid, source: &str, time: Duration) -> Result<Load> {
    if let Some(loaded) = cached(workspace_id, source) {
        return Ok(Load::Tool(loaded));
    }
    let (compiled, run) =
        excerpta_sandbox::load(source, time).await.map_err(anyhow::Error::from)?.map_err(refusal)?;
    let (Some(compiled), Ending::Returned(details)) = (compiled, &run.ending) else {
        return Ok(Load::Broken(run));
    };
    let bytes = source.len() + compiled.code.len() + details.len() + 1000;
    let details = match read_details(details) {
        Ok(details) => details,
        Err(cause) => return Ok(Load::Broken(Run { ending: Ending::Failed(cause), ..run })),
    };
    let (loaded, mut cache) = (Arc::new(Loaded { compiled, details }), cache());
    if cache.1 + bytes > CACHE_BYTES {
        *cache = Cache::default();
    }
    cache.1 += bytes;
    cache.0.insert((workspace_id, source.to_owned()), loaded.clone());
    Ok(Load::Tool(loaded))
}

fn read_details(json: &str) -> Result<Details, String> {
    if json.len() > MAX_DETAILS_BYTES {
        return Err(format!("The tool's description and schema are over {} KiB.", MAX_DETAILS_BYTES >> 10));
    }
    run_heavy(true, || parse_valid(json)).map_err(|error| format!("In `toolHelper`: {}", error.in_full()))
}

fn refusal(Fault { line, message }: Fault) -> Error {
    let place = line.map(|line| format!(" at line {line}")).unwrap_or_default();
    Error::invalid("/source", format!("does not compile{place}: {:.500}", message.trim_end_matches('.')))
}

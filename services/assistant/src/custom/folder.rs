//! The operator's folder of tools, which every member has. They get all that they declare.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock, PoisonError, RwLock};
use std::time::{Duration, Instant};

use excerpta_foundation::{Error, Result};
use uuid::Uuid;
use xxhash_rust::xxh3::xxh3_128;

use super::{Details, Installed, Place, loading};

const EXTENSIONS: [&str; 6] = ["ts", "tsx", "mts", "js", "jsx", "mjs"];
const SCAN_INTERVAL: Duration = Duration::from_secs(1);
/// A file may have failed only because the node was busy.
const RETRY_INTERVAL: Duration = Duration::from_secs(60);

static CURRENT: LazyLock<RwLock<Arc<Contents>>> = LazyLock::new(RwLock::default);

/// By the files' names.
#[derive(Default)]
pub struct Contents(Vec<File>);

#[derive(Clone)]
struct File {
    name: String,
    source: String,
    details: Result<Details, String>,
    loaded_at: Instant,
}

impl File {
    async fn load(name: String, source: String) -> Self {
        let loaded =
            loading::load(Uuid::nil(), &source, loading::TIME_LIMIT).await.and_then(loading::Load::usable);
        let details = loaded
            .map(|it| it.details.clone())
            .map_err(|error| error.in_full().replacen("`/source` ", "", 1));
        Self { name, source, details, loaded_at: Instant::now() }
    }

    fn unreadable(name: String, cause: String) -> Self {
        Self { name, source: String::new(), details: Err(cause), loaded_at: Instant::now() }
    }

    fn still_holds_for(&self, source: &str) -> bool {
        self.source == source && (self.details.is_ok() || self.loaded_at.elapsed() < RETRY_INTERVAL)
    }

    fn version(&self) -> Uuid {
        Uuid::from_u128(xxh3_128(self.source.as_bytes()))
    }
}

impl Contents {
    pub fn tools(&self) -> Vec<Installed> {
        let tool = |file: &File| {
            let details = file.details.clone().ok()?;
            let granted = details.permissions.clone();
            Some(Installed {
                place: Place::Site,
                details,
                granted,
                version: file.version(),
                is_shadowed: false,
            })
        };
        let mut names = HashSet::new();
        self.0.iter().filter_map(tool).filter(|tool| names.insert(tool.details.name.clone())).collect()
    }

    pub fn faults(&self) -> Vec<String> {
        let mut names = HashSet::new();
        let faults = self.0.iter().filter_map(|file| match &file.details {
            Ok(details) if names.insert(&details.name) => None,
            Ok(details) => {
                Some(format!("{}: an earlier file has a tool called `{}`.", file.name, details.name))
            }
            Err(cause) => Some(format!("{}: {cause}", file.name)),
        });
        faults.collect()
    }

    pub fn source_of(&self, version: Uuid) -> Result<String> {
        let file = self.0.iter().find(|file| file.version() == version);
        file.map(|file| file.source.clone()).ok_or_else(|| Error::not_found("tool"))
    }
}

pub fn current() -> Arc<Contents> {
    CURRENT.read().unwrap_or_else(PoisonError::into_inner).clone()
}

/// Reads the folder now, and then keeps up with it.
pub async fn follow_tools_folder(path: PathBuf) -> std::io::Result<()> {
    scan(&path).await?;
    tokio::spawn(async move {
        loop {
            tokio::time::sleep(SCAN_INTERVAL).await;
            if scan(&path).await.is_err() {
                publish(vec![File::unreadable("The folder".into(), "cannot be read.".into())]);
            }
        }
    });
    Ok(())
}

async fn scan(folder: &Path) -> std::io::Result<()> {
    let (mut entries, mut files, known) = (tokio::fs::read_dir(folder).await?, Vec::new(), current());
    while let Some(entry) = entries.next_entry().await? {
        let name = entry.file_name().to_string_lossy().into_owned();
        let extension =
            name.rsplit_once('.').map(|(_, extension)| extension.to_lowercase()).unwrap_or_default();
        if name.starts_with('.') || name.ends_with(".d.ts") || !EXTENSIONS.contains(&extension.as_str()) {
            continue;
        }
        files.push(match tokio::fs::read_to_string(entry.path()).await {
            Ok(source) => {
                match known.0.iter().find(|file| file.name == name && file.still_holds_for(&source)) {
                    Some(unchanged) => unchanged.clone(),
                    None => File::load(name, source).await,
                }
            }
            Err(error) => File::unreadable(name, format!("cannot be read as UTF-8 text ({error}).")),
        });
    }
    files.sort_by(|first, second| first.name.cmp(&second.name));
    publish(files);
    Ok(())
}

fn publish(files: Vec<File>) {
    let (contents, reported) = (Contents(files), current().faults());
    for fault in contents.faults().iter().filter(|fault| !reported.contains(fault)) {
        tracing::warn!(fault, "a tool in EXCERPTA_TOOLS_DIR is left out");
    }
    *CURRENT.write().unwrap_or_else(PoisonError::into_inner) = Arc::new(contents);
}

//! The operator's folder of tools, which every member has. They get all that they declare.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock, PoisonError, RwLock};
use std::time::Duration;

use excerpta_foundation::{Error, Result};
use uuid::Uuid;
use xxhash_rust::xxh3::xxh3_128;

use super::{Details, Installed, Place, loading};

const EXTENSIONS: [&str; 4] = ["ts", "tsx", "js", "mjs"];
const SCAN_INTERVAL: Duration = Duration::from_secs(1);

static CURRENT: LazyLock<RwLock<Arc<Contents>>> = LazyLock::new(RwLock::default);

/// By the files' names.
#[derive(Default)]
pub struct Contents(Vec<File>);

#[derive(Clone)]
struct File {
    name: String,
    source: String,
    details: Result<Details, String>,
}

impl File {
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
                publish(vec![File {
                    name: "The folder".into(),
                    source: String::new(),
                    details: Err("it cannot be read.".into()),
                }]);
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
        let source = match tokio::fs::read_to_string(entry.path()).await {
            Ok(source) => source,
            Err(error) => {
                files.push(File { name, source: String::new(), details: Err(format!("{error}.")) });
                continue;
            }
        };
        let details = match known.0.iter().find(|file| file.name == name && file.source == source) {
            Some(unchanged) => unchanged.details.clone(),
            None => details_of(&source).await.map_err(|error| error.in_full()),
        };
        files.push(File { name, source, details });
    }
    files.sort_by(|first, second| first.name.cmp(&second.name));
    publish(files);
    Ok(())
}

async fn details_of(source: &str) -> Result<Details> {
    Ok(loading::load(Uuid::nil(), source, loading::TIME_LIMIT).await?.usable()?.details.clone())
}

fn publish(files: Vec<File>) {
    let (contents, reported) = (Contents(files), current().faults());
    for fault in contents.faults().iter().filter(|fault| !reported.contains(fault)) {
        tracing::warn!(fault, "a tool in EXCERPTA_TOOLS_DIR is left out");
    }
    *CURRENT.write().unwrap_or_else(PoisonError::into_inner) = Arc::new(contents);
}

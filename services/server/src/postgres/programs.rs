//! Finds the Postgres programs that are installed on this machine.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, bail};

use super::OLDEST_VERSION;

/// Where Debian, Red Hat, Homebrew and Postgres.app keep a folder for each version.
const VERSION_FOLDERS: [(&str, &str); 5] = [
    ("/usr/lib/postgresql", ""),
    ("/usr", "pgsql-"),
    ("/opt/homebrew/opt", "postgresql"),
    ("/usr/local/opt", "postgresql"),
    ("/Applications/Postgres.app/Contents/Versions", ""),
];

const INSTALL_COMMAND: &str =
    if cfg!(target_os = "macos") { "brew install postgresql@17" } else { "sudo apt-get install postgresql" };

/// The folder of the newest programs, or of those that can open data of the version `needed`.
pub fn find(chosen: Option<&Path>, needed: Option<u32>) -> Result<PathBuf> {
    let folders = chosen.map_or_else(usual_folders, |folder| Vec::from_iter(folder.canonicalize()));
    let newest = folders
        .into_iter()
        .filter_map(|folder| Some((major_version(&folder)?, folder)))
        .filter(|(version, _)| needed.map_or(*version >= OLDEST_VERSION, |needed| *version == needed))
        .max_by_key(|(version, _)| *version);
    let searched = chosen.map_or("on this machine".into(), |folder| format!("in {}", folder.display()));
    match (newest, needed) {
        (Some((_, folder)), _) => Ok(folder),
        (None, Some(needed)) => bail!(
            "the data folder was written by Postgres {needed}, which was not found {searched}. \
             Install that version, or set EXCERPTA_POSTGRES_BIN to its programs"
        ),
        (None, None) => bail!(
            "no Postgres {OLDEST_VERSION} or later was found {searched}. Install it with `{INSTALL_COMMAND}`, \
             or set EXCERPTA_POSTGRES_BIN to its programs, or DATABASE_URL to a running one"
        ),
    }
}

fn usual_folders() -> Vec<PathBuf> {
    let on_path = which::which_all("initdb").into_iter().flatten();
    let on_path = on_path.filter_map(|program| Some(program.canonicalize().ok()?.parent()?.to_owned()));
    let versioned = VERSION_FOLDERS.iter().flat_map(|(parent, prefix)| {
        let entries = fs::read_dir(parent).into_iter().flatten().flatten();
        entries
            .filter(move |entry| entry.file_name().to_string_lossy().starts_with(prefix))
            .map(|entry| entry.path().join("bin"))
    });
    versioned.chain(on_path).collect()
}

/// Reads the 15 in `postgres (PostgreSQL) 15.4`.
fn major_version(folder: &Path) -> Option<u32> {
    let output = Command::new(folder.join("postgres")).arg("--version").output().ok()?;
    let text = String::from_utf8(output.stdout).ok()?;
    text.split(|c: char| !c.is_ascii_digit()).find(|digits| !digits.is_empty())?.parse().ok()
}

//! Finds the Postgres programs that are installed on this machine.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail};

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
    let newest = installed("postgres", chosen)
        .filter(|(version, _)| needed.map_or(*version >= OLDEST_VERSION, |needed| *version == needed))
        .max_by_key(|(version, _)| *version);
    let searched = chosen.map_or("on this machine".into(), |folder| format!("in {}", folder.display()));
    match (newest, needed) {
        (Some((_, folder)), _) => Ok(folder),
        (None, Some(needed)) => bail!(
            "the data folder was written by Postgres {needed}, which was not found {searched}. \
             Its data was not touched. Install that version, or set EXCERPTA_POSTGRES_BIN to its programs. \
             To move to a newer Postgres, then run `excerpta backup FILE`, and `excerpta restore FILE` with an \
             empty data folder"
        ),
        (None, None) => bail!(
            "no Postgres {OLDEST_VERSION} or later was found {searched}. Install it with `{INSTALL_COMMAND}`, \
             or set EXCERPTA_POSTGRES_BIN to its programs, or DATABASE_URL to a running one"
        ),
    }
}

/// The program of the server's own version if it is there: a later one writes what that server cannot read.
pub fn find_client(program: &str, chosen: Option<&Path>, server_version: u32) -> Result<PathBuf> {
    let able = installed(program, chosen).filter(|(version, _)| *version >= server_version);
    let (_, folder) = able.min().with_context(|| {
        format!(
            "no {program} of version {server_version} or later was found. Install Postgres's client programs, \
             or set EXCERPTA_POSTGRES_BIN to their folder"
        )
    })?;
    Ok(folder.join(program))
}

/// Our environment holds secrets, and perhaps `PG` variables that are meant for another server.
pub fn inherited_environment() -> impl Iterator<Item = (OsString, OsString)> {
    std::env::vars_os().filter(|(name, _)| name == "PATH" || name == "LD_LIBRARY_PATH")
}

/// Each folder that has the program, with its major version.
fn installed(program: &str, chosen: Option<&Path>) -> impl Iterator<Item = (u32, PathBuf)> {
    let folders =
        chosen.map_or_else(|| usual_folders(program), |folder| Vec::from_iter(folder.canonicalize()));
    folders.into_iter().filter_map(move |folder| Some((major_version(&folder.join(program))?, folder)))
}

fn usual_folders(program: &str) -> Vec<PathBuf> {
    let on_path = which::which_all(program).into_iter().flatten();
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
fn major_version(program: &Path) -> Option<u32> {
    let output = Command::new(program).arg("--version").output().ok()?;
    let text = String::from_utf8(output.stdout).ok()?;
    text.split(|c: char| !c.is_ascii_digit()).find(|digits| !digits.is_empty())?.parse().ok()
}

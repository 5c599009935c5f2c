//! `excerpta backup` and `excerpta restore`.
//!
//! A backup is one line of JSON, a [`Header`], and then an archive in `pg_dump`'s custom format.

use std::fs::File;
use std::io::{BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use excerpta_accounts::site;
use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;

use super::signals::{stop_requested, unless};
use crate::data_folder::{DataFolder, SecretTexts};
use crate::postgres::clients::Clients;
use crate::settings::Settings;
use crate::storage::{self, Purpose};

const FORMAT: u32 = 1;
const MAX_HEADER_BYTES: u64 = 64 << 10;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Header {
    excerpta_backup: u32,
    /// Absent where the operator sets the secret, and keeps it.
    secrets: Option<SecretTexts>,
}

pub async fn back_up(settings: &Settings, path: &Path) -> Result<()> {
    let stop = stop_requested()?;
    ensure!(!path.exists(), "{} exists already; name a new file", path.display());
    let path = std::path::absolute(path)?;
    let folder = path.parent().context("name a file")?;
    // It appears whole or not at all, and only for its owner.
    let mut file =
        NamedTempFile::new_in(folder).with_context(|| format!("cannot write in {}", folder.display()))?;
    let secrets = storage::with_site(settings, Purpose::Administer, async |found| {
        let secrets =
            if settings.given_secret().is_some() { None } else { Some(generated_secrets(settings)?) };
        let database = found.open();
        let is_right = site::knows_secret(&database, &storage::secret(settings)?).await?;
        database.close().await;
        ensure!(is_right, "this database goes with another secret; use the service's own settings");

        let header = Header { excerpta_backup: FORMAT, secrets };
        writeln!(file, "{}", serde_json::to_string(&header)?)?;
        unless(stop, Clients::of(settings, found).dump_to(file.as_file().try_clone()?)).await?;
        Ok(header.secrets)
    });
    let has_secret = secrets.await?.is_some();
    file.as_file().sync_all()?;
    file.persist_noclobber(&path)?;
    File::open(folder)?.sync_all()?;
    let advice = if has_secret {
        "It holds the secret, so keep it as private as the data folder."
    } else {
        "It does not hold EXCERPTA_SECRET. Keep that too: without it, tokens and API keys are lost."
    };
    println!("The backup is in {}. {advice}", path.display());
    Ok(())
}

fn generated_secrets(settings: &Settings) -> Result<SecretTexts> {
    let secrets = DataFolder::open(settings.data_dir.as_deref())?.stored_secrets()?;
    secrets.context("the data folder has no secret; use the service's EXCERPTA_DATA_DIR or EXCERPTA_SECRET")
}

pub async fn restore(settings: &Settings, path: &Path) -> Result<()> {
    let stop = stop_requested()?;
    let (header, archive) = open(path).with_context(|| format!("cannot restore {}", path.display()))?;
    storage::with_site(settings, Purpose::Restore, async |found| {
        if let Some(secrets) = header.secrets.as_ref().filter(|_| settings.given_secret().is_none()) {
            DataFolder::open(settings.data_dir.as_deref())?.adopt_secrets(secrets)?;
        }
        unless(stop, Clients::of(settings, found).restore_from(archive)).await?;
        let database = found.open();
        let begun = site::begin_timeline(&database).await.map_err(anyhow::Error::from);
        database.close().await;
        begun.context("the data is restored, but before serving it run `update site set timeline = default`")
    })
    .await?;
    let secret = if header.secrets.is_some() { "" } else { " with the EXCERPTA_SECRET that the site had" };
    println!("The backup is restored. Start the service{secret}.");
    Ok(())
}

/// Gives the file at the start of its archive.
fn open(path: &Path) -> Result<(Header, File)> {
    let mut file = File::open(path)?;
    let mut line = Vec::new();
    BufReader::new((&file).take(MAX_HEADER_BYTES)).read_until(b'\n', &mut line)?;
    let Ok(header) = serde_json::from_slice::<Header>(&line) else {
        bail!("it is not from `excerpta backup`")
    };
    ensure!(header.excerpta_backup == FORMAT, "it is from a later version of Excerpta");
    file.seek(SeekFrom::Start(line.len() as u64))?;
    Ok((header, file))
}

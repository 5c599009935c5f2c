//! The folder that holds the private Postgres and the generated secret.

use std::fs::{self, DirBuilder, DirEntry, File, Permissions, TryLockError};
use std::io::{ErrorKind, Write};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use etcetera::BaseStrategy;
use excerpta_foundation::secret::random_text;
use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;

const SECRET: &str = "secret";
const OLD_SECRET: &str = "secret.old";
const OWN_FILES: [&str; 5] = ["lock", SECRET, OLD_SECRET, "postgres", "postgres.log"];

pub struct DataFolder(PathBuf);

#[derive(Serialize, Deserialize)]
pub struct SecretTexts {
    pub current: String,
    pub old: Option<String>,
}

/// The right to run the folder's Postgres. The system takes it back however the process ends.
pub struct Lock {
    _file: File,
}

impl DataFolder {
    pub fn locate(chosen: Option<&Path>) -> Result<PathBuf> {
        Ok(match chosen {
            Some(path) => std::path::absolute(path)?,
            None if nix::unistd::geteuid().is_root() => "/var/lib/excerpta".into(),
            None => etcetera::base_strategy::choose_native_strategy()?.data_dir().join("excerpta"),
        })
    }

    /// Creates the folder if need be.
    pub fn open(chosen: Option<&Path>) -> Result<Self> {
        let path = Self::locate(chosen)?;
        // Others may pass through but not look, since root runs Postgres as another user.
        DirBuilder::new().recursive(true).mode(0o711).create(&path).with_context(|| {
            format!("cannot create the data folder {}; set EXCERPTA_DATA_DIR to another", path.display())
        })?;
        Ok(Self(path.canonicalize()?))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    /// For a folder that was made closed, as by `mktemp`. One that holds other files is left as it is.
    pub fn let_others_pass(&self) -> Result<()> {
        let is_ours = |entry: DirEntry| OWN_FILES.iter().any(|name| entry.file_name() == *name);
        if fs::read_dir(&self.0)?.flatten().all(is_ours) {
            let mode = fs::metadata(&self.0)?.permissions().mode();
            fs::set_permissions(&self.0, Permissions::from_mode(mode | 0o011))?;
        }
        Ok(())
    }

    /// Gives `None` while another process has the lock.
    pub fn try_lock(&self) -> Result<Option<Lock>> {
        let path = self.0.join("lock");
        let file = File::options().create(true).append(true).mode(0o600).open(&path);
        let file = file.with_context(|| format!("cannot open {}", path.display()))?;
        match file.try_lock() {
            Ok(()) => Ok(Some(Lock { _file: file })),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => {
                Err(error).with_context(|| format!("cannot lock {}", path.display()))
            }
        }
    }

    /// Generates the secret if there is none.
    pub fn secrets(&self) -> Result<SecretTexts> {
        if self.read(SECRET)?.is_none() {
            self.write_once(SECRET, &(random_text() + &random_text()))?;
        }
        self.stored_secrets()?.context("the secret was deleted meanwhile")
    }

    pub fn stored_secrets(&self) -> Result<Option<SecretTexts>> {
        let old = self.read(OLD_SECRET)?;
        Ok(self.read(SECRET)?.map(|current| SecretTexts { current, old }))
    }

    pub fn adopt_secrets(&self, secrets: &SecretTexts) -> Result<()> {
        ensure!(
            self.read(SECRET)?.is_none_or(|stored| stored == secrets.current),
            "{} has another secret; move the file `secret` away, or set EXCERPTA_DATA_DIR to an empty folder",
            self.0.display()
        );
        self.write_once(SECRET, &secrets.current)?;
        secrets.old.as_deref().map_or(Ok(()), |old| self.write_once(OLD_SECRET, old))
    }

    fn read(&self, name: &str) -> Result<Option<String>> {
        let path = self.0.join(name);
        match fs::read_to_string(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            text => {
                Ok(Some(text.with_context(|| format!("cannot read {}", path.display()))?.trim().to_owned()))
            }
        }
    }

    /// The file appears whole and only for its owner. Of two nodes that race, the first wins.
    fn write_once(&self, name: &str, text: &str) -> Result<()> {
        let path = self.0.join(name);
        let write = || {
            let mut file = NamedTempFile::new_in(&self.0)?;
            writeln!(file, "{text}")?;
            file.as_file().sync_all()?;
            match file.persist_noclobber(&path) {
                Err(failure) if failure.error.kind() != ErrorKind::AlreadyExists => Err(failure.error),
                _ => File::open(&self.0)?.sync_all(),
            }
        };
        write().with_context(|| format!("cannot write {}", path.display()))
    }
}

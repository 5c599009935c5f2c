//! The private Postgres's files, and the programs that are run on them.

use std::fs::{self, DirBuilder, File, Permissions};
use std::io::{ErrorKind, Read, Seek, SeekFrom, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use nix::unistd::{User, geteuid};
use sqlx::postgres::PgConnectOptions;
use sqlx::{ConnectOptions, Connection};
use tokio::net::UnixStream;
use tokio::process::{Child, Command};
use xxhash_rust::xxh3::xxh3_64;

use super::{PORT, USER, connect_options, programs};
use crate::data_folder::DataFolder;

const HOME: &str = "postgres";
/// A socket's whole path holds about 100 bytes.
const LONGEST_SOCKET_FOLDER: usize = 85;
/// After a crash, what is left of the old server may need a moment to go.
const LAUNCH_TRIES: u32 = 5;
const POLL_INTERVAL: Duration = Duration::from_millis(20);

/// Written once into the cluster's own configuration, where the operator may change them.
const FIRST_SETTINGS: &str = "shared_buffers = 256MB\nmax_wal_size = 4GB\nlog_checkpoints = off\n";

pub struct Cluster {
    programs: PathBuf,
    home: PathBuf,
    socket_folder: PathBuf,
    log: PathBuf,
    options: PgConnectOptions,
    /// The user and group to run as. Postgres refuses to run as root.
    run_as: Option<(u32, u32)>,
}

pub fn exists_in(data_folder: &Path) -> bool {
    data_folder.join(HOME).exists()
}

pub fn socket_folder(folder: &DataFolder) -> PathBuf {
    let home = folder.path().join(HOME);
    let path = home.as_os_str().as_encoded_bytes();
    if path.len() <= LONGEST_SOCKET_FOLDER {
        home
    } else {
        format!("/tmp/excerpta-{:016x}", xxh3_64(path)).into()
    }
}

impl Cluster {
    /// Creates the cluster the first time.
    pub async fn prepare(folder: &DataFolder, chosen_programs: Option<&Path>) -> Result<Self> {
        let home = folder.path().join(HOME);
        let version = fs::read_to_string(home.join("data/PG_VERSION")).ok();
        let cluster = Self {
            programs: programs::find(
                chosen_programs,
                version.and_then(|version| version.trim().parse().ok()),
            )?,
            run_as: geteuid().is_root().then(|| unprivileged_user(&home)).transpose()?,
            socket_folder: socket_folder(folder),
            log: folder.path().join("postgres.log"),
            options: connect_options(folder),
            home,
        };
        if cluster.run_as.is_some() {
            folder.let_others_pass()?;
        }
        cluster.make_private_folder(&cluster.home)?;
        cluster.make_private_folder(&cluster.socket_folder)?;
        if !cluster.data().exists() {
            cluster.initialize().await?;
        }
        Ok(cluster)
    }

    fn data(&self) -> PathBuf {
        self.home.join("data")
    }

    fn make_private_folder(&self, path: &Path) -> Result<()> {
        match DirBuilder::new().mode(0o700).create(path) {
            Err(error) if error.kind() != ErrorKind::AlreadyExists => {
                return Err(error).with_context(|| format!("cannot create {}", path.display()));
            }
            _ => {}
        }
        // Whoever can enter the folder can use the database, and in /tmp anyone could have made it.
        let (found, me) = (fs::symlink_metadata(path)?, geteuid().as_raw());
        let is_ours = found.uid() == me || self.run_as.is_some_and(|(user, _)| found.uid() == user);
        ensure!(found.is_dir() && is_ours, "{} is not a folder of this user", path.display());
        fs::set_permissions(path, Permissions::from_mode(0o700))?;
        let (user, group) = self.run_as.unzip();
        Ok(std::os::unix::fs::chown(path, user, group)?)
    }

    /// Works in another folder and renames it, so that a crash never leaves half a cluster.
    async fn initialize(&self) -> Result<()> {
        let unfinished = tempfile::Builder::new().prefix("initdb-").tempdir_in(&self.home)?;
        self.make_private_folder(unfinished.path())?;
        let mut initdb = self.command("initdb");
        initdb.arg("--pgdata").arg(unfinished.path()).args([
            "--username",
            USER,
            "--encoding=UTF8",
            "--locale=C",
        ]);
        self.run(initdb.args(["--auth-local=trust", "--auth-host=reject", "--data-checksums"])).await?;

        let mut settings = File::options().append(true).open(unfinished.path().join("postgresql.conf"))?;
        settings.write_all(FIRST_SETTINGS.as_bytes())?;
        settings.sync_all()?;
        fs::rename(unfinished.keep(), self.data())?;
        Ok(File::open(&self.home)?.sync_all()?)
    }

    pub async fn is_listening(&self) -> bool {
        UnixStream::connect(self.socket_folder.join(format!(".s.PGSQL.{PORT}"))).await.is_ok()
    }

    /// Starts the server, and waits until it has recovered and takes connections.
    pub async fn launch(&self) -> Result<Child> {
        let mut log = File::options().create(true).read(true).append(true).mode(0o600).open(&self.log)?;
        let mut last_words = String::new();
        for attempt in 0..LAUNCH_TRIES {
            tokio::time::sleep(attempt * Duration::from_millis(250)).await;
            let start_of_run = log.metadata()?.len();
            let mut server = self.spawn_server(log.try_clone()?)?;
            while server.try_wait()?.is_none() {
                if let Ok(connection) = self.options.connect().await {
                    connection.close().await.ok();
                    return Ok(server);
                }
                tokio::time::sleep(POLL_INTERVAL).await;
            }
            last_words.clear();
            log.seek(SeekFrom::Start(start_of_run))?;
            log.read_to_string(&mut last_words).ok();
        }
        bail!("the private Postgres did not start:\n{}", last_words.trim_end())
    }

    fn spawn_server(&self, log: File) -> Result<Child> {
        let socket_folder = self.socket_folder.to_string_lossy().replace('"', "\"\"");
        let mut server = self.command("postgres");
        server.arg("-D").arg(self.data());
        server.args(["-h", "", "-p", &PORT.to_string(), "-k", &format!("\"{socket_folder}\"")]);
        // In a group of its own, Ctrl-C does not stop it under the requests that are being finished.
        server.process_group(0).stdout(log.try_clone()?).stderr(log);
        server.spawn().map_err(|error| self.explain(error))
    }

    pub async fn shut_down(&self) -> Result<()> {
        self.run(self.command("pg_ctl").args(["stop", "--mode=fast", "--pgdata"]).arg(self.data())).await
    }

    fn command(&self, program: &str) -> Command {
        let mut command = Command::new(self.programs.join(program));
        command
            .env_clear()
            .envs(programs::inherited_environment())
            .env("LC_ALL", "C")
            .current_dir(&self.home)
            .stdin(Stdio::null());
        if let Some((user, group)) = self.run_as {
            command.uid(user).gid(group);
        }
        command
    }

    async fn run(&self, command: &mut Command) -> Result<()> {
        let output = command.output().await.map_err(|error| self.explain(error))?;
        let program = command.as_std().get_program().display();
        ensure!(
            output.status.success(),
            "{program} failed:\n{}",
            String::from_utf8_lossy(&output.stderr).trim_end()
        );
        Ok(())
    }

    fn explain(&self, error: std::io::Error) -> anyhow::Error {
        let (programs, home) = (self.programs.display(), self.home.display());
        let cause = if self.run_as.is_some() && error.kind() == ErrorKind::PermissionDenied {
            format!(
                "Postgres does not run as root, and its own user cannot reach {home} or {programs}; \
                 set EXCERPTA_DATA_DIR to a folder that others may enter, such as /var/lib/excerpta"
            )
        } else {
            format!("cannot run the programs in {programs}")
        };
        anyhow::Error::new(error).context(cause)
    }
}

impl Drop for Cluster {
    fn drop(&mut self) {
        // This removes only a folder that is empty, as the one in /tmp is once Postgres has stopped.
        fs::remove_dir(&self.socket_folder).ok();
    }
}

/// The user who already owns the cluster, or else one for a new cluster.
fn unprivileged_user(home: &Path) -> Result<(u32, u32)> {
    if let Some(existing) = fs::metadata(home).ok().filter(|existing| existing.uid() != 0) {
        return Ok((existing.uid(), existing.gid()));
    }
    ["excerpta", "postgres", "nobody"]
        .iter()
        .find_map(|name| User::from_name(name).ok()?)
        .map(|user| (user.uid.as_raw(), user.gid.as_raw()))
        .context("Postgres does not run as root; create a user named `excerpta` for it")
}

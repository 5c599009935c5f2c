//! The `excerpta` process.

use std::ffi::{OsStr, OsString};
use std::fs::{self, File, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Output, Stdio};
use std::sync::Arc;
use std::time::{Duration, Instant};

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use serde_json::Value;
use sqlx::postgres::PgRow;
use sqlx::{AssertSqlSafe, Connection, PgConnection};
use tempfile::{NamedTempFile, TempDir};

use crate::{Client, User};

/// Polls until `probe` gives something, and panics after a minute.
pub fn wait_until<T>(what: &str, mut probe: impl FnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + Duration::from_secs(60);
    loop {
        if let Some(found) = probe() {
            return found;
        }
        assert!(Instant::now() < deadline, "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(5));
    }
}

/// The binary, with its settings and a scratch data folder. Its clones share the folder.
#[derive(Clone)]
pub struct Launcher {
    binary: PathBuf,
    scratch: Arc<TempDir>,
    settings: Vec<(&'static str, OsString)>,
}

impl Launcher {
    pub fn new(binary: impl Into<PathBuf>) -> Self {
        let scratch = tempfile::Builder::new().prefix("excerpta-test-").tempdir_in("/tmp").unwrap();
        fs::set_permissions(scratch.path(), Permissions::from_mode(0o755)).unwrap();
        let launcher = Self { binary: binary.into(), scratch: scratch.into(), settings: Vec::new() };
        let data_folder = launcher.data_folder();
        launcher.set("EXCERPTA_DATA_DIR", data_folder).set("EXCERPTA_LISTEN", "127.0.0.1:0")
    }

    pub fn with_open_signup(binary: impl Into<PathBuf>) -> Self {
        Self::new(binary).set("EXCERPTA_SIGNUP", "open")
    }

    pub fn set(mut self, name: &'static str, value: impl AsRef<OsStr>) -> Self {
        self.settings.push((name, value.as_ref().into()));
        self
    }

    /// `TEST_DATABASE` may name a program that makes a new database and prints its URL, as for a run on Citus.
    pub fn on_any_database(self) -> Self {
        let Some(program) = std::env::var_os("TEST_DATABASE") else { return self };
        let made = Command::new(program).output().unwrap();
        assert!(made.status.success(), "{}", String::from_utf8_lossy(&made.stderr));
        self.set("DATABASE_URL", String::from_utf8(made.stdout).unwrap().trim())
    }

    pub fn scratch(&self) -> &Path {
        self.scratch.path()
    }

    pub fn data_folder(&self) -> PathBuf {
        self.scratch().join("data")
    }

    /// Runs a command to its end.
    pub fn run(&self, arguments: &[&str]) -> Output {
        self.command(arguments).output().unwrap()
    }

    pub fn serve(&self) -> Server {
        self.start("serve")
    }

    /// Starts a command that serves, and waits until it does.
    pub fn start(&self, command: &str) -> Server {
        let [output, log] = [(); 2].map(|()| NamedTempFile::new_in(self.scratch()).unwrap());
        let writer = |file: &NamedTempFile| File::options().append(true).open(file).unwrap();
        let process = self.command(&[command]).stdout(writer(&output)).stderr(writer(&log)).spawn().unwrap();
        let mut server = Server { process, address: String::new(), launcher: self.clone(), output, log };
        server.address = wait_until("the server is serving", || {
            assert!(server.process.try_wait().unwrap().is_none(), "it did not start: {}", server.log());
            server.log_lines().iter().find_map(|line| Some(line["address"].as_str()?.to_owned()))
        });
        server
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(&self.binary);
        let inherited =
            std::env::vars_os().filter(|(name, _)| name == "PATH" || name == "EXCERPTA_POSTGRES_BIN");
        command.args(arguments).env_clear().envs(inherited).envs(self.settings.clone()).stdin(Stdio::null());
        command
    }
}

/// A running service, which is stopped when this is dropped.
pub struct Server {
    process: Child,
    pub address: String,
    pub launcher: Launcher,
    output: NamedTempFile,
    log: NamedTempFile,
}

impl Server {
    pub fn client(&self) -> Client {
        Client::new(&self.address)
    }

    pub fn sign_up(&self) -> User {
        User::sign_up(&self.client(), None)
    }

    /// Another node on this one's database.
    pub fn second_node(&self) -> Server {
        self.launcher.clone().set("DATABASE_URL", self.database_url()).serve()
    }

    pub fn output(&self) -> String {
        fs::read_to_string(&self.output).unwrap()
    }

    pub fn log(&self) -> String {
        String::from_utf8_lossy(&fs::read(&self.log).unwrap()).into_owned()
    }

    pub fn log_lines(&self) -> Vec<Value> {
        self.log().lines().filter_map(|line| serde_json::from_str(line).ok()).collect()
    }

    pub fn database_url(&self) -> String {
        if let Some((_, url)) = self.launcher.settings.iter().rfind(|(name, _)| *name == "DATABASE_URL") {
            return url.to_string_lossy().into();
        }
        let socket_folder = self.launcher.data_folder().join("postgres");
        format!("postgres://excerpta@localhost:5432/postgres?host={}", socket_folder.display())
    }

    /// Runs SQL as the operator.
    pub fn sql(&self, statement: &str) -> Vec<PgRow> {
        tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(async {
            let mut connection = PgConnection::connect(&self.database_url()).await.unwrap();
            sqlx::raw_sql(AssertSqlSafe(statement)).fetch_all(&mut connection).await.unwrap()
        })
    }

    /// The private Postgres's main process, while there is one.
    pub fn postgres_pid(&self) -> Option<Pid> {
        let file =
            fs::read_to_string(self.launcher.data_folder().join("postgres/data/postmaster.pid")).ok()?;
        Some(Pid::from_raw(file.lines().next()?.parse().ok()?))
    }

    /// The most memory that the process has held. Only Linux tells.
    pub fn peak_megabytes(&self) -> Option<u64> {
        self.memory("VmHWM:")
    }

    pub fn megabytes(&self) -> Option<u64> {
        self.memory("VmRSS:")
    }

    fn memory(&self, field: &str) -> Option<u64> {
        let status = fs::read_to_string(format!("/proc/{}/status", self.process.id())).ok()?;
        let kilobytes = status.lines().find_map(|line| line.strip_prefix(field))?;
        Some(kilobytes.trim_end_matches("kB").trim().parse::<u64>().ok()? / 1024)
    }

    pub fn pid(&self) -> Pid {
        Pid::from_raw(self.process.id().cast_signed())
    }

    pub fn signal(&self, signal: Signal) {
        kill(self.pid(), signal).unwrap();
    }

    pub fn wait(&mut self) -> ExitStatus {
        self.process.wait().unwrap()
    }

    /// For a server in a `static`, which is never dropped: stops it when this process ends.
    pub fn stopped_at_exit(self) -> Self {
        const ONCE_INPUT_CLOSES: &str = r#"read -r _; kill "$1"
            for _ in $(seq 100); do [ -e "$2/data/postgres/data/postmaster.pid" ] && sleep 0.1; done
            rm -rf "$2""#;
        let mut watcher = Command::new("sh");
        watcher
            .args(["-c", ONCE_INPUT_CLOSES, "watcher", &self.process.id().to_string()])
            .arg(self.launcher.scratch());
        std::mem::forget(
            watcher.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap(),
        );
        self
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        if self.process.try_wait().unwrap().is_none() {
            self.signal(Signal::SIGTERM);
            self.wait();
        }
    }
}

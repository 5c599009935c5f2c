//! The service's side of a job. Dropping its future kills the worker.

use std::io;
use std::pin::pin;
use std::process::Stdio;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use futures_util::stream::{FuturesUnordered, StreamExt};
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::{Child, ChildStdin, ChildStdout, Command};
use tokio::sync::{Mutex as AsyncMutex, Semaphore};

use crate::WORKER_COMMAND;
use crate::messages::{Compiled, Fault, Job, LogLine, Report};

/// Workers that have loaded Zod, and wait for a job.
const SPARES: usize = 2;
/// Of all that a worker says.
const OUTPUT_BYTES: u64 = 16 << 20;
const RESULT_BYTES: usize = 1 << 20;
const LOG_LINES: usize = 1000;
const CALLS: usize = 2000;
const CALLS_AT_ONCE: usize = 8;

static READY: Mutex<Vec<Child>> = Mutex::new(Vec::new());

/// What a tool's call of its host gives, or the message of what it throws.
pub type Answer = Result<Value, String>;

pub struct Run {
    pub ending: Ending,
    pub logs: Vec<LogLine>,
}

pub enum Ending {
    /// Well-formed JSON.
    Returned(String),
    Failed(String),
    TimedOut(String),
}

/// The run's result is what the tool says of itself, and its code has no host meanwhile. Nothing is compiled if time ran out.
pub async fn load(source: &str, time: Duration) -> io::Result<Result<(Option<Compiled>, Run), Fault>> {
    let host = async |_, _| Err("This can be used only inside `execute`.".into());
    let mut session = Session::default();
    let ending = session.hold(&Job::Load { source: source.into() }, time, host).await?;
    if let (None, Ending::Failed(cause)) = (&session.compiled, &ending) {
        return Ok(Err(Fault {
            line: None,
            message: format!("{cause} The source may be nested too deeply"),
        }));
    }
    Ok(session.compiled.transpose().map(|compiled| (compiled, Run { ending, logs: session.logs })))
}

pub async fn execute<F: Future<Output = Answer>>(
    compiled: &Compiled,
    arguments: &Value,
    time: Duration,
    host: impl Fn(String, Value) -> F,
) -> io::Result<Run> {
    let job = Job::Execute { code: compiled.code.as_str().into(), arguments: arguments.to_string() };
    let mut session = Session { lines: &compiled.lines, ..Session::default() };
    let ending = session.hold(&job, time, host).await?;
    Ok(Run { ending, logs: session.logs })
}

#[derive(Default)]
struct Session<'a> {
    lines: &'a [u32],
    compiled: Option<Result<Compiled, Fault>>,
    logs: Vec<LogLine>,
}

impl Session<'_> {
    async fn hold<F: Future<Output = Answer>>(
        &mut self,
        job: &Job<'_>,
        time: Duration,
        host: impl Fn(String, Value) -> F,
    ) -> io::Result<Ending> {
        let mut worker = take_worker()?;
        let (mut input, output) = worker.stdin.take().zip(worker.stdout.take()).expect("both are piped");
        let converse = async {
            // If it has died, its output says so.
            input.write_all(format!("{}\n", json!(job)).as_bytes()).await.ok();
            tokio::task::spawn_blocking(start_spares);
            self.converse(input, output, host).await
        };
        let too_slow =
            |_| Ending::TimedOut(format!("The tool did not finish within {} ms.", time.as_millis()));
        Ok(tokio::time::timeout(time, converse).await.unwrap_or_else(too_slow))
    }

    async fn converse<F: Future<Output = Answer>>(
        &mut self,
        input: ChildStdin,
        output: ChildStdout,
        host: impl Fn(String, Value) -> F,
    ) -> Ending {
        let (input, turns, host) = (&AsyncMutex::new(input), &Semaphore::new(CALLS_AT_ONCE), &host);
        let answer = move |id: u32, operation: String, argument: Value| async move {
            let (_turn, answer) = match (operation.as_str(), argument.as_u64()) {
                ("sleep", Some(ms)) => (None, Ok(json!(tokio::time::sleep(Duration::from_millis(ms)).await))),
                _ => (turns.acquire().await.ok(), host(operation, argument).await),
            };
            input.lock().await.write_all(format!("{}\n", json!([id, answer])).as_bytes()).await.ok();
        };
        let (mut answering, mut calls) = (FuturesUnordered::new(), 0);
        let mut lines = pin!(BufReader::new(output.take(OUTPUT_BYTES)).split(b'\n'));
        loop {
            let line = tokio::select! {
                Some(()) = answering.next() => continue,
                line = lines.next_segment() => line,
            };
            let Ok(Some(line)) = line else { return Ending::Failed("The tool's process crashed.".into()) };
            match serde_json::from_slice(&line) {
                Ok(Report::Compiled(compiled)) => drop(self.compiled.get_or_insert(compiled)),
                Ok(Report::Log(line)) if self.logs.len() < LOG_LINES => self.logs.push(line),
                Ok(Report::Log(_)) => {}
                Ok(Report::Call { .. }) if calls == CALLS => {
                    return Ending::Failed(format!("The tool made over {CALLS} calls and timers."));
                }
                Ok(Report::Call { id, operation, input }) => {
                    calls += 1;
                    answering.push(answer(id, operation, input));
                }
                Ok(Report::Returned(result)) if result.len() > RESULT_BYTES => {
                    return Ending::Failed(format!("The tool's result is over {} MiB.", RESULT_BYTES >> 20));
                }
                Ok(Report::Returned(result)) if serde_json::from_str::<Value>(&result).is_ok() => {
                    return Ending::Returned(result);
                }
                Ok(Report::Threw { message, stack }) => return Ending::Failed(self.placed(message, &stack)),
                Ok(Report::Stuck) => {
                    return Ending::TimedOut("The tool waits for a promise that nothing can settle.".into());
                }
                Ok(Report::Returned(_)) | Err(_) => {
                    return Ending::Failed(format!(
                        "The tool's output is nested too deeply, or over {} MiB.",
                        OUTPUT_BYTES >> 20
                    ));
                }
            }
        }
    }

    /// Adds the source's line, from the first frame that is the tool's.
    fn placed(&self, message: String, stack: &str) -> String {
        let lines = self.compiled.iter().flatten().next().map_or(self.lines, |compiled| &compiled.lines);
        let compiled_line =
            stack.split("tool:").nth(1).and_then(|rest| rest.split(':').next()?.parse::<usize>().ok());
        match compiled_line.and_then(|line| lines.get(line.checked_sub(1)?)) {
            Some(line) => format!("{message} (line {line})"),
            None => message,
        }
    }
}

fn take_worker() -> io::Result<Child> {
    let mut ready = READY.lock().unwrap_or_else(PoisonError::into_inner);
    ready.retain_mut(|worker| matches!(worker.try_wait(), Ok(None)));
    let oldest = (!ready.is_empty()).then(|| ready.remove(0));
    drop(ready);
    oldest.map_or_else(start_worker, Ok)
}

fn start_spares() {
    let ready = || READY.lock().unwrap_or_else(PoisonError::into_inner);
    while ready().len() < SPARES {
        let Ok(worker) = start_worker() else { return };
        ready().push(worker);
    }
}

fn start_worker() -> io::Result<Child> {
    // That is still this very program after an upgrade has replaced its file.
    let program = if cfg!(target_os = "linux") { "/proc/self/exe".into() } else { std::env::current_exe()? };
    Command::new(program)
        .arg(WORKER_COMMAND)
        .env_clear()
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .kill_on_drop(true)
        .spawn()
}

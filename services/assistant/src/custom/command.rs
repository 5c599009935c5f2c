//! Programs that the operator's own tools start.

use std::process::Stdio;

use excerpta_foundation::{Error, Result};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::io::{AsyncRead, AsyncReadExt};

const MAX_OUTPUT_BYTES: usize = 1 << 20;

#[derive(Deserialize)]
pub struct Command {
    program: String,
    args: Vec<String>,
}

/// There is no shell, and of the service's environment only `PATH`. Dropping the future kills the program.
pub async fn run(Command { program, args }: Command) -> Result<Value> {
    let mut command = tokio::process::Command::new(&program);
    command.args(args).env_clear().envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()).kill_on_drop(true);
    let finished = async {
        let mut child = command.spawn()?;
        let (stdout, stderr) = child.stdout.take().zip(child.stderr.take()).expect("both are piped");
        let (stdout, stderr, status) = tokio::try_join!(read(stdout), read(stderr), child.wait())?;
        Ok(json!({"code": status.code(), "stdout": stdout, "stderr": stderr}))
    };
    finished.await.map_err(|error: std::io::Error| {
        Error::unprocessable("command_failed", format!("`{program:.200}` failed: {error}"))
    })
}

async fn read(pipe: impl AsyncRead + Unpin) -> std::io::Result<String> {
    let mut bytes = Vec::new();
    if pipe.take(MAX_OUTPUT_BYTES as u64 + 1).read_to_end(&mut bytes).await? > MAX_OUTPUT_BYTES {
        return Err(std::io::Error::other(format!("it printed over {} MiB", MAX_OUTPUT_BYTES >> 20)));
    }
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

//! The program around the capabilities: settings, commands, the private Postgres and the HTTP
//! server. It uses every other crate, and none uses it.

mod background;
mod commands;
mod data_folder;
#[cfg(feature = "fuzzing")]
pub mod fuzzing;
mod http;
mod postgres;
mod settings;
mod storage;

use std::io::IsTerminal;
use std::process::ExitCode;

use clap::Parser;
use excerpta_foundation::error::describe;
use sqlx::migrate::Migrator;
use tracing::Level;
use tracing_subscriber::filter::{LevelFilter, Targets};
use tracing_subscriber::prelude::*;

use crate::commands::Command;
use crate::settings::Settings;

/// A sync service for people's highlights. With no command, it serves.
#[derive(Parser)]
#[command(name = "excerpta", version)]
struct Invocation {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    settings: Settings,
}

pub fn run(migrator: Migrator) -> ExitCode {
    // A worker starts no thread, and reads no setting.
    if std::env::args_os().nth(1).is_some_and(|first| first == excerpta_sandbox::WORKER_COMMAND) {
        return excerpta_sandbox::work();
    }
    run_command(migrator)
}

#[tokio::main]
async fn run_command(mut migrator: Migrator) -> ExitCode {
    let Invocation { command, settings } = Invocation::parse();
    start_logging(settings.log);
    // `storage` takes a lock of its own.
    migrator.set_locking(false);
    match command.unwrap_or(Command::Serve).run(settings, &migrator).await {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("excerpta: {}", describe(&error));
            ExitCode::FAILURE
        }
    }
}

/// Logs go to standard error: as text for a person at a terminal, and otherwise as JSON lines.
fn start_logging(level: Level) {
    // Libraries may put what they handle into their own debugging lines.
    let filter = Targets::new().with_default(level.min(Level::WARN)).with_target("excerpta", level);
    // Even its warnings quote requests.
    let filter = filter.with_target("rmcp", LevelFilter::OFF);
    let lines = tracing_subscriber::fmt::layer().with_writer(std::io::stderr).with_target(false);
    let lines = if std::io::stderr().is_terminal() {
        lines.boxed()
    } else {
        lines.json().flatten_event(true).boxed()
    };
    tracing_subscriber::registry().with(lines).with(filter).init();
}

//! Records the statements that the service sends, and has `pgbench` run them on a copy of the database.

use std::collections::HashMap;
use std::fmt::Write;
use std::fs;
use std::process::{Command, Stdio};
use std::time::Duration;

use excerpta_harness::{Launcher, Server};
use sqlx::Row;

/// As many as the service keeps warm.
pub const STREAMS: usize = 12;
const NEXT_STREAM: &str = "select 'next stream'";

/// `calls` makes one stream's calls, on workspaces that no other stream touches. The time is `pgbench`'s, for
/// all streams at once.
pub fn time(server: &Server, calls: impl Fn(usize)) -> Duration {
    let backup = server.launcher.scratch().join("backup");
    let copy = Launcher::new(env!("CARGO_BIN_EXE_excerpta"));
    for (launcher, command) in [(&server.launcher, "backup"), (&copy, "restore")] {
        assert!(launcher.run(&[command, backup.to_str().unwrap()]).status.success());
    }
    let log = record(server, calls);
    let copy = copy.serve();
    copy.sql(
        "create sequence ready; create table moments (at timestamptz default clock_timestamp()); checkpoint",
    );
    // pgbench takes long to read such a script, so the clients wait for one another and time themselves.
    let wait_for_all = format!(
        "select nextval('ready');
         do 'begin while (select last_value from ready) < {STREAMS} loop perform pg_sleep(0.002); end loop; end';\n"
    );
    let mut clients = Vec::new();
    for (number, stream) in log.split(NEXT_STREAM).skip(1).take(STREAMS).enumerate() {
        let script = copy.launcher.scratch().join(format!("{number}.sql"));
        let mark = "insert into moments default values;\n";
        fs::write(&script, [&wait_for_all, mark, &script_of(stream), mark].concat()).unwrap();
        let mut client = Command::new("pgbench");
        client.args(["--no-vacuum", "--transactions=1", "--file"]).arg(script).arg(copy.database_url());
        client.env("PGOPTIONS", "-c plan_cache_mode=force_generic_plan -c enable_seqscan=off -c jit=off");
        client.stdout(Stdio::null());
        clients.push(client);
    }
    let running: Vec<_> = clients.iter_mut().map(|client| client.spawn().unwrap()).collect();
    running.into_iter().for_each(|mut client| assert!(client.wait().unwrap().success()));
    Duration::from_secs_f64(copy.sql("select date_part('epoch', max(at) - min(at)) from moments")[0].get(0))
}

fn record(server: &Server, calls: impl Fn(usize)) -> String {
    let log_statements = |which: &str| {
        server.sql("alter system set log_line_prefix = '%p '");
        server.sql(&format!("alter system set log_statement = '{which}'"));
        server.sql("select pg_reload_conf(), pg_sleep(0.2)");
    };
    log_statements("all");
    for stream in 0..STREAMS {
        server.sql(NEXT_STREAM);
        calls(stream);
    }
    server.sql(NEXT_STREAM);
    log_statements("none");
    fs::read_to_string(server.launcher.data_folder().join("postgres.log")).unwrap()
}

/// Each statement is prepared once, as the service does it. The indexer's transactions are left out.
fn script_of(log: &str) -> String {
    let log = log.replace("\n\t", "\r");
    let mut entries = log.lines().filter_map(|line| line.split_once(' ')).peekable();
    let (mut script, mut prepared, mut indexer) = (String::new(), HashMap::new(), None);
    while let Some((process, entry)) = entries.next() {
        let Some((how, statement)) = entry.strip_prefix("LOG:  ").and_then(|it| it.split_once(": ")) else {
            continue;
        };
        let values = entries.next_if(|(_, next)| next.starts_with("DETAIL:"));
        if statement.contains("synchronous_commit") || indexer == Some(process) {
            indexer = Some(process).filter(|_| statement != "commit");
        } else if how == "statement" {
            writeln!(script, "{};", statement.replace(';', "\\;")).unwrap();
        } else {
            let count = prepared.len();
            let number = *prepared.entry(statement).or_insert_with(|| {
                writeln!(script, "prepare s{count} as {statement}\n;").unwrap();
                count
            });
            let values = values.map_or(String::new(), |(_, values)| format!("({})", arguments_in(values)));
            writeln!(script, "execute s{number}{values};").unwrap();
        }
    }
    script.replace('\r', "\n")
}

/// Turns `DETAIL:  parameters: $1 = 'a', $2 = NULL` into `'a', NULL`.
fn arguments_in(detail: &str) -> String {
    let (_, values) = detail.split_once("$1 = ").unwrap();
    (2..20).fold(values.into(), |values: String, number| values.replace(&format!(", ${number} = "), ", "))
}

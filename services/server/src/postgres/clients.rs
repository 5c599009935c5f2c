//! Runs `pg_dump` and `pg_restore` on the site's database.

use std::fs::File;
use std::path::Path;
use std::process::Stdio;

use anyhow::{Context, Result, ensure};
use percent_encoding::percent_decode_str;
use tokio::process::Command;
use url::Url;

use super::programs;
use crate::settings::Settings;
use crate::storage::Site;

const PORTABLE: [&str; 3] = ["--no-owner", "--no-privileges", "--no-password"];

pub struct Clients<'a> {
    programs: Option<&'a Path>,
    url: Option<&'a str>,
    site: &'a Site,
}

impl<'a> Clients<'a> {
    pub fn of(settings: &'a Settings, site: &'a Site) -> Self {
        Self { programs: settings.postgres_bin.as_deref(), url: settings.given_database(), site }
    }

    pub async fn dump_to(&self, file: File) -> Result<()> {
        // Given a file, it would seek in it and record offsets that count our header.
        let mut dump = self
            .command("pg_dump")?
            .args(["--format=custom", "--compress=1"])
            .stdout(Stdio::piped())
            .spawn()?;
        let mut archive = dump.stdout.take().context("it was piped")?;
        let copy = async move { tokio::io::copy(&mut archive, &mut tokio::fs::File::from(file)).await };
        let (copied, ran) = tokio::join!(copy, finish(dump, "pg_dump"));
        copied.context("cannot write the backup").and(ran)
    }

    /// All or nothing.
    pub async fn restore_from(&self, file: File) -> Result<()> {
        let mut restore =
            self.command("pg_restore")?.arg("--single-transaction").stdin(Stdio::piped()).spawn()?;
        let mut input = restore.stdin.take().context("it was piped")?;
        let copy = async move { tokio::io::copy(&mut tokio::fs::File::from(file), &mut input).await };
        // A copy that breaks off leaves the archive short, which pg_restore reports.
        tokio::join!(copy, finish(restore, "pg_restore")).1.context("nothing was restored")
    }

    fn command(&self, program: &str) -> Result<Command> {
        let mut command = Command::new(programs::find_client(program, self.programs, self.site.version)?);
        command.args(PORTABLE).stdin(Stdio::null()).stderr(Stdio::piped()).kill_on_drop(true);
        let Some(url) = self.url else {
            let options = &self.site.options;
            let socket = options.get_socket().context("the private Postgres has a socket")?;
            command.env_clear().envs(programs::inherited_environment()).arg("--host").arg(socket);
            command.args(["--username", options.get_username(), "--dbname=postgres"]);
            return Ok(command);
        };
        // Anyone on the machine can read a command line.
        let mut url: Url = url.parse()?;
        let in_query = url.query_pairs().find(|(name, _)| name == "password").map(|(_, password)| password);
        let password = in_query.or(url.password().map(|it| percent_decode_str(it).decode_utf8_lossy()));
        command.envs(password.map(|password| ("PGPASSWORD", password.into_owned())));
        let others = url.query().map(|query| query.split('&').filter(|pair| !pair.starts_with("password=")));
        let query = others.map(|pairs| pairs.collect::<Vec<_>>().join("&"));
        url.set_query(query.as_deref());
        url.set_password(None).ok();
        command.args(["--dbname", url.as_str()]);
        Ok(command)
    }
}

async fn finish(child: tokio::process::Child, program: &str) -> Result<()> {
    let output = child.wait_with_output().await?;
    ensure!(
        output.status.success(),
        "{program} failed:\n{}",
        String::from_utf8_lossy(&output.stderr).trim_end()
    );
    Ok(())
}

//! Sends a file to a running service, as one of its users.

use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use excerpta_foundation::caller::WORKSPACE_HEADER;
use reqwest::header::CONTENT_LENGTH;
use reqwest::redirect::Policy;
use reqwest::{Client, RequestBuilder};
use serde_json::{Value, json};
use url::{Host, Url};

const REMARKS_SHOWN: usize = 20;

#[derive(clap::Args)]
pub struct Arguments {
    /// A Kindle's My Clippings.txt, a CSV file, KOReader's JSON or an Excerpta export
    file: PathBuf,
    /// The service
    #[arg(long, env = "EXCERPTA_URL", default_value = "http://127.0.0.1:8080")]
    url: Url,
    /// Sign in for this import. The password is asked for, or taken from EXCERPTA_PASSWORD
    #[arg(long, required_unless_present = "token")]
    email: Option<String>,
    /// A user's token, in place of --email
    #[arg(long, env = "EXCERPTA_USER_TOKEN", hide_env_values = true)]
    token: Option<String>,
    /// The id of a workspace other than your own
    #[arg(long)]
    workspace: Option<String>,
    #[arg(long, default_value = "auto", value_parser = ["auto", "kindle", "csv", "koreader", "excerpta"])]
    format: String,
    /// For dates such as 01/02/2024, if the rest of their column does not show it
    #[arg(long, value_parser = ["dayFirst", "monthFirst"])]
    date_order: Option<String>,
    /// Say what would come in, and write nothing
    #[arg(long)]
    dry_run: bool,
}

impl Arguments {
    pub async fn run(self) -> Result<()> {
        let is_local = match self.url.host() {
            Some(Host::Ipv4(address)) => address.is_loopback(),
            Some(Host::Ipv6(address)) => address.is_loopback(),
            name => name == Some(Host::Domain("localhost")),
        };
        ensure!(is_local || self.url.scheme() == "https", "--url must be https, unless it is this machine");
        let file = tokio::fs::File::open(&self.file)
            .await
            .with_context(|| format!("cannot open {}", self.file.display()))?;
        let client = Client::builder().redirect(Policy::none());
        let client = if is_local { client.no_proxy() } else { client }.build()?;

        let token = match &self.email {
            Some(email) => self.sign_in(&client, email).await?,
            None => self.token.clone().unwrap_or_default(),
        };
        let report = self.send(&client, &token, file).await;
        if self.email.is_some() {
            answer_to(client.delete(self.address("sessions/current")).bearer_auth(token)).await.ok();
        }
        self.print(&report?);
        Ok(())
    }

    fn address(&self, path: &str) -> String {
        format!("{}/v1/{path}", self.url.as_str().trim_end_matches('/'))
    }

    async fn sign_in(&self, client: &Client, email: &str) -> Result<String> {
        let password =
            std::env::var("EXCERPTA_PASSWORD").or_else(|_| rpassword::prompt_password("Password: "));
        let password = password.context("cannot ask for the password; set EXCERPTA_PASSWORD")?;
        let body = json!({"email": email, "password": password}).to_string();
        let session = answer_to(client.post(self.address("sessions")).body(body)).await?;
        Ok(session["token"].as_str().context("that is not an Excerpta service")?.into())
    }

    async fn send(&self, client: &Client, token: &str, file: tokio::fs::File) -> Result<Value> {
        let order = self.date_order.as_ref().map(|order| format!("&dateOrder={order}")).unwrap_or_default();
        let mut request =
            client.post(self.address(&format!("imports/{}?dryRun={}{order}", self.format, self.dry_run)));
        let kind = file.metadata().await?;
        ensure!(!kind.is_dir(), "{} is a folder", self.file.display());
        if kind.is_file() {
            request = request.header(CONTENT_LENGTH, kind.len());
        }
        if let Some(workspace) = &self.workspace {
            request = request.header(WORKSPACE_HEADER, workspace);
        }
        answer_to(request.bearer_auth(token).body(file)).await
    }

    fn print(&self, report: &Value) {
        for (list, count, verdict) in
            [("skipped", "skippedCount", "skipped"), ("warnings", "warningCount", "kept")]
        {
            for remark in report[list].as_array().into_iter().flatten().take(REMARKS_SHOWN) {
                let reason = remark["reason"].as_str().unwrap_or_default().replace(char::is_control, " ");
                println!("Line {}, {verdict}: {reason}", remark["line"]);
            }
            if let Some(more @ 1..) =
                report[count].as_u64().map(|count| count.saturating_sub(REMARKS_SHOWN as u64))
            {
                println!("… and {more} more.");
            }
        }
        let besides = ["notes", "decks", "cards", "reviews"].iter().filter(|name| report[name] != 0);
        let besides: String = besides.map(|name| format!(", {name} {}", report[name])).collect();
        let [inserted, updated, skipped] = ["inserted", "updated", "skippedCount"].map(|name| &report[name]);
        let verdict = if self.dry_run { "Would import" } else { "Imported" };
        println!("{verdict}: new excerpts {inserted}, updated {updated}, skipped {skipped}{besides}.");
    }
}

async fn answer_to(request: RequestBuilder) -> Result<Value> {
    let answer = request.send().await.context("cannot reach the service")?;
    let status = answer.status();
    let body: Value = serde_json::from_slice(&answer.bytes().await?).unwrap_or_default();
    match body["detail"].as_str() {
        _ if status.is_success() && body.is_object() => Ok(body),
        Some(detail) => bail!("{detail}"),
        None => bail!("the service answered {status}, and not as Excerpta does"),
    }
}

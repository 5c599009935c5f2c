//! `excerpta demo`: a throwaway service that a plugin author can call at once.

use std::net::{Ipv4Addr, SocketAddr};

use anyhow::{Context, Result, ensure};
use axum::Router;
use axum::body::{Body, to_bytes};
use axum::extract::{ConnectInfo, Request};
use axum::http::header::AUTHORIZATION;
use excerpta_accounts::site;
use excerpta_foundation::App;
use excerpta_foundation::secret::random_text;
use serde_json::{Value, json};
use sqlx::migrate::Migrator;
use tower::ServiceExt;

use super::serve;
use crate::settings::Settings;

const EMAIL: &str = "demo@example.com";
const PLUGIN_ID: &str = "demo.reader";

pub async fn run(settings: Settings, migrator: &Migrator) -> Result<()> {
    // Not TMPDIR, which is often closed to the user that root runs Postgres as.
    let scratch = tempfile::Builder::new().prefix("excerpta-demo-").tempdir_in("/tmp")?;
    let settings = Settings {
        data_dir: Some(scratch.path().into()),
        database_url: None,
        secret: None,
        old_secret: None,
        ..settings
    };
    serve::run(&settings, migrator, furnish).await
}

/// Sets the demo up through the public API, as a user and a plugin would.
async fn furnish(app: &App, router: &Router) -> Result<String> {
    let mut client = Client { router: router.clone(), token: String::new() };
    let password = random_text();
    let invitation = site::first_account_token(app).await?;
    let account = json!({"email": EMAIL, "password": password, "invitation": invitation});
    let user_token = client.switch_token("/v1/accounts", account).await?;

    let permissions = ["flashcards:read", "flashcards:write", "ai:flashcardGeneration"];
    let manifest =
        json!({"id": PLUGIN_ID, "name": "Demo reader", "version": "1.0.0", "permissions": permissions});
    client.call("POST", "/v1/installations", json!({"manifest": manifest})).await?;
    let tokens = format!("/v1/installations/{PLUGIN_ID}/tokens");
    let plugin_token = client.switch_token(&tokens, json!({"name": "demo"})).await?;
    client.call("PUT", "/v1/provider", json!({"label": "Demo reader"})).await?;
    client.call("PUT", "/v1/sources/sample", sample_source()).await?;

    let url = app.public_url();
    let one_item =
        json!({"title": "My book", "items": [{"externalId": "my-book:1", "quote": "My first highlight."}]});
    Ok(format!(
        "\nThis is a demo: its data is deleted when it stops. Sign in at {url} with this account.\n\n\
         Account:      {EMAIL}\n\
         Password:     {password}\n\
         User token:   {user_token}\n\
         Plugin token: {plugin_token}\n\n\
         Read the sample source, and sync one of your own:\n\n  \
         curl {url}/v1/sources/sample/items -H 'Authorization: Bearer {plugin_token}'\n\n  \
         curl -X PUT {url}/v1/sources/my-book -d '{one_item}' -H 'Content-Type: application/json' \
         -H 'Authorization: Bearer {plugin_token}'\n"
    ))
}

fn sample_source() -> Value {
    json!({
        "title": "Commonplace book",
        "items": [
            {
                "externalId": "sample:1", "quote": "Our life is frittered away by detail.",
                "location": "Walden, ch. 2", "color": "yellow",
            },
            {
                "externalId": "sample:2", "quote": "学而不思则罔，思而不学则殆。",
                "note": "读书和思考，缺一不可。", "location": "论语·为政",
            },
            {
                "externalId": "sample:3",
                "quote": "Some books are to be tasted, others to be swallowed, and some few to be chewed and digested.",
                "location": "Of Studies", "anchor": {"paragraph": 1},
            },
        ],
    })
}

struct Client {
    router: Router,
    token: String,
}

impl Client {
    async fn call(&self, method: &str, path: &str, body: Value) -> Result<Value> {
        let request = Request::builder()
            .method(method)
            .uri(path)
            .header(AUTHORIZATION, format!("Bearer {}", self.token))
            .extension(ConnectInfo(SocketAddr::from((Ipv4Addr::LOCALHOST, 0))))
            .body(Body::from(body.to_string()))?;
        let response = self.router.clone().oneshot(request).await?;
        let status = response.status();
        let answer: Value = serde_json::from_slice(&to_bytes(response.into_body(), usize::MAX).await?)?;
        ensure!(status.is_success(), "cannot set up the demo: {method} {path} gave {answer}");
        Ok(answer)
    }

    /// Goes on with the token that this call answers with.
    async fn switch_token(&mut self, path: &str, body: Value) -> Result<String> {
        let answer = self.call("POST", path, body).await?;
        answer["token"].as_str().context("the answer has no token")?.clone_into(&mut self.token);
        Ok(self.token.clone())
    }
}

//! `excerpta serve`.

use std::net::{Ipv4Addr, SocketAddr};

use anyhow::{Context, Result, bail, ensure};
use axum::Router;
use excerpta_accounts::site;
use excerpta_foundation::App;
use excerpta_foundation::outbound::Outbound;
use excerpta_foundation::quota::Quota;
use excerpta_foundation::secret::random_text;
use futures_util::FutureExt;
use serde_json::json;
use sqlx::migrate::Migrator;
use tokio::net::TcpListener;

use super::signals;
use crate::http::{CertificateFiles, Gate, Tls};
use crate::settings::{Network, Settings};
use crate::storage::{self, Purpose};
use crate::{background, http};

/// Serves until a signal comes. `greet` gives what to print once the service is ready.
pub async fn run(
    settings: &Settings,
    migrator: &Migrator,
    greet: impl AsyncFnOnce(&App, &Router) -> Result<String>,
) -> Result<()> {
    let stop_requested = signals::stop_requested()?;
    let tls = tls_of(&settings.network).await?;
    if let Some(folder) = &settings.tools_dir {
        let followed = excerpta_assistant::follow_tools_folder(folder.clone()).await;
        followed.with_context(|| format!("cannot read EXCERPTA_TOOLS_DIR, {}", folder.display()))?;
    }
    let secret = storage::secret(settings)?;
    storage::with_database(settings, migrator, Purpose::Serve, async |database| {
        ensure!(
            site::adopt_secret(&database, &secret).await?,
            "this database goes with another secret. Set EXCERPTA_SECRET to the one that the other nodes \
             use, or restore the file `secret` in the data folder. If it is lost, `excerpta admin \
             reset-secret` ends all tokens, drops stored API keys and keeps everything else"
        );
        let listener = TcpListener::bind(&settings.network.listen).await.with_context(|| {
            format!("cannot listen on {}; set EXCERPTA_LISTEN to another address", settings.network.listen)
        })?;
        let address = listener.local_addr()?;
        let public_url =
            settings.network.public_url.clone().unwrap_or_else(|| url_of(address, tls.is_some()));
        let outbound = Outbound::new(settings.outbound_allow.clone().unwrap_or_default());
        let app = App::new(
            database.clone(),
            secret,
            public_url,
            settings.signup,
            outbound,
            Quota::of(settings.limits.workspace_megabytes),
        );
        let gate = Gate::new(&app, settings);
        if let Some(address) = &settings.network.metrics_listen {
            http::metrics::start(address, app.clone(), gate.clone()).await?;
        }
        let router = http::router(app.clone(), gate);
        excerpta_models::reseal_keys(&app).await?;
        excerpta_assistant::reseal_headers(&app).await?;

        println!(
            "Excerpta is serving at {url}\nThe API reference is at {url}/docs\n{}",
            greet(&app, &router).await?,
            url = app.public_url()
        );
        tracing::info!(%address, "serving");
        let _background = background::start(&app, settings.history_days);
        http::serve(listener, tls, router, stop_requested.map(|()| app.begin_to_stop())).await;
        Ok(())
    })
    .await
}

/// Refuses settings under which a token would cross a network in clear.
async fn tls_of(network: &Network) -> Result<Option<Tls>> {
    match (network.tls_cert.clone(), network.tls_key.clone()) {
        (Some(chain), Some(key)) => return CertificateFiles { chain, key }.follow().map(Some),
        (None, None) => {}
        _ => bail!("HTTPS needs both EXCERPTA_TLS_CERT and EXCERPTA_TLS_KEY"),
    }
    let listen = &network.listen;
    let mut addresses = tokio::net::lookup_host(listen)
        .await
        .with_context(|| format!("EXCERPTA_LISTEN cannot be {listen}"))?;
    ensure!(
        addresses.all(|address| address.ip().to_canonical().is_loopback())
            || network.trusted_proxies.as_ref().is_some_and(|proxies| !proxies.is_empty()),
        "plain HTTP on {listen} would let tokens cross the network in clear. Set EXCERPTA_TLS_CERT and \
         EXCERPTA_TLS_KEY for HTTPS, or, if a proxy terminates TLS, set EXCERPTA_TRUSTED_PROXIES to its address"
    );
    Ok(None)
}

/// The first-account link, while the site has no administrator.
pub async fn greet(app: &App, _: &Router) -> Result<String> {
    let Some(invitation) = site::first_account_token(app).await? else { return Ok(String::new()) };
    let account = json!({"email": "you@example.com", "password": random_text(), "invitation": invitation});
    Ok(format!(
        "\nThis link creates the first account, which administers the site. It works once:\n\n  {}\n\n\
         Without a browser, put your own address and password into this command:\n\n  \
         curl {}/v1/accounts -H 'Content-Type: application/json' -d '{account}'\n",
        excerpta_accounts::link_for(app, &invitation),
        app.public_url(),
    ))
}

fn url_of(mut address: SocketAddr, is_encrypted: bool) -> String {
    if address.ip().is_unspecified() {
        address.set_ip(Ipv4Addr::LOCALHOST.into());
    }
    format!("{}://{address}", if is_encrypted { "https" } else { "http" })
}

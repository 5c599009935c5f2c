//! Prometheus metrics, on a listener of their own. No label names a user or a workspace.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use axum::Router;
use axum::routing::get;
use excerpta_foundation::App;
use metrics::{Unit, counter, describe_counter, describe_gauge, describe_histogram, gauge, histogram};
use metrics_exporter_prometheus::PrometheusBuilder;
use tokio::net::TcpListener;

use super::gate::Gate;

const REQUEST_SECONDS: &str = "excerpta_request_duration_seconds";
const ERRORS: &str = "excerpta_errors_total";
const OLD_SECRET_USES: &str = "excerpta_old_secret_uses_total";
const UNDER_WAY: &str = "excerpta_requests_under_way";
const CONNECTIONS: &str = "excerpta_database_connections";
const BUCKETS: [f64; 12] = [0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 5.0, 30.0];
const UPKEEP_INTERVAL: Duration = Duration::from_secs(5);

pub async fn start(address: &str, app: App, gate: Arc<Gate>) -> Result<()> {
    let listener = TcpListener::bind(address).await.with_context(|| {
        format!("cannot listen on {address}; set EXCERPTA_METRICS_LISTEN to another address")
    })?;
    tracing::info!(metrics = %listener.local_addr()?, "serving metrics");
    let recorded = PrometheusBuilder::new().set_buckets(&BUCKETS)?.install_recorder()?;
    describe_histogram!(REQUEST_SECONDS, Unit::Seconds, "Until the answer's head is ready.");
    describe_counter!(ERRORS, "Answers that are errors, by their code.");
    describe_counter!(OLD_SECRET_USES, "Requests whose token only the old secret verifies.");
    describe_gauge!(UNDER_WAY, "Requests that have no answer yet.");
    describe_gauge!(CONNECTIONS, "Open connections to Postgres.");

    let upkeep = recorded.clone();
    tokio::spawn(async move {
        // Until this runs, a histogram holds each sample.
        loop {
            tokio::time::sleep(UPKEEP_INTERVAL).await;
            upkeep.run_upkeep();
        }
    });
    let render = async move || {
        counter!(OLD_SECRET_USES).absolute(app.secret().old_token_uses());
        gauge!(UNDER_WAY).set(gate.requests_under_way() as f64);
        gauge!(CONNECTIONS).set(app.site_database().pool().size());
        recorded.render()
    };
    tokio::spawn(super::serve(
        listener,
        None,
        Router::new().route("/metrics", get(render)),
        std::future::pending(),
    ));
    Ok(())
}

/// `operation` is a method and a route that the service has. Others would let a caller make up labels.
pub fn record(operation: Option<(&str, &str)>, status: u16, code: Option<&'static str>, took: Duration) {
    let (method, route) = operation.unwrap_or(("other", "other"));
    let labels = [
        ("method", method.to_owned()),
        ("route", route.to_owned()),
        ("status", format!("{}xx", status / 100)),
    ];
    histogram!(REQUEST_SECONDS, &labels).record(took);
    if let Some(code) = code {
        counter!(ERRORS, "code" => code).increment(1);
    }
}

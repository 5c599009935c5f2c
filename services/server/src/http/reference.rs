//! The API reference at `/docs`: Swagger UI, from files inside the binary.

use std::sync::Arc;

use axum::Router;
use axum::body::Bytes;
use axum::http::header::{CONTENT_SECURITY_POLICY, CONTENT_TYPE};
use axum::response::{Html, IntoResponse, Redirect};
use axum::routing::get;
use excerpta_foundation::params::Path;
use excerpta_foundation::{App, Error, Result};
use utoipa_swagger_ui::Config;

/// The page shares its origin with the web app.
const POLICY: &str = "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'";

/// Links are relative, so that they also work under a proxy's path.
pub fn routes(spec: String) -> Router<App> {
    Router::new()
        .route("/openapi.json", get(([(CONTENT_TYPE, "application/json")], Bytes::from(spec))))
        .route("/docs", get(Redirect::temporary("docs/")))
        .route("/docs/", get(([(CONTENT_SECURITY_POLICY, POLICY)], Html(include_str!("reference.html")))))
        .route("/docs/{file}", get(async |Path(name): Path<String>| file(&name)))
}

fn file(name: &str) -> Result<impl IntoResponse + use<>> {
    // The default validator would send the spec's address to another host.
    let config = Config::from("../openapi.json").validator_url("none").use_base_layout();
    let file = utoipa_swagger_ui::serve(name, Arc::new(config)).ok().flatten();
    let file = file.ok_or_else(|| Error::not_found("file"))?;
    Ok(([(CONTENT_TYPE, file.content_type)], file.bytes.into_owned()))
}

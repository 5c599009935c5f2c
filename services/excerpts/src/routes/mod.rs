//! HTTP for this crate's operations. Each handler's doc comment is its text in the API reference.

mod provider;
mod read;
mod schemas;
mod write;

use axum::http::{HeaderMap, HeaderName};
use excerpta_foundation::App;
use serde::Deserialize;
use utoipa::{IntoParams, OpenApi};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::rules::SourceKey;

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::with_openapi(schemas::Components::openapi())
        .routes(routes!(provider::register))
        .routes(routes!(write::replace, write::patch))
        .routes(routes!(read::list_sources))
        .routes(routes!(read::list_items))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
struct SourcePath {
    /// The source's key, percent-encoded.
    #[param(value_type = SourceKey, inline, example = "walden")]
    key: String,
}

/// All lines of a header that holds a list, as one.
fn joined(headers: &HeaderMap, name: HeaderName) -> Option<String> {
    let lines =
        headers.get_all(name).into_iter().map(|line| String::from_utf8_lossy(line.as_bytes()).into_owned());
    lines.reduce(|all, line| format!("{all},{line}"))
}

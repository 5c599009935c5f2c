//! HTTP for this crate's operations. Each handler's doc comment is its text in the API reference.

mod excerpts;
mod library;
mod provider;
mod read;
mod replacements;
pub mod schemas;
mod write;

use excerpta_foundation::App;
use serde::Deserialize;
use utoipa::{IntoParams, OpenApi};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

pub use self::library::LibrarySourcePath;
pub use self::write::Options;
use crate::rules::SourceKey;

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::with_openapi(schemas::Components::openapi())
        .routes(routes!(provider::register))
        .routes(routes!(write::replace, write::patch))
        .routes(routes!(read::list_sources))
        .routes(routes!(read::list_items))
        .routes(routes!(replacements::begin))
        .routes(routes!(replacements::stage))
        .routes(routes!(replacements::commit))
        .routes(routes!(excerpts::search))
        .routes(routes!(excerpts::mark))
        .routes(routes!(excerpts::list_tags))
        .routes(routes!(library::list_sources))
        .routes(routes!(library::search_sources))
        .routes(routes!(library::get_source))
        .routes(routes!(library::list_syncs))
        .routes(routes!(library::get_sync))
        .routes(routes!(library::list_changes))
        .routes(routes!(library::undo_sync))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
struct SourcePath {
    /// The source's key, percent-encoded.
    #[param(value_type = SourceKey, inline, example = "walden")]
    key: String,
}

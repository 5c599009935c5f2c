//! HTTP for this crate's operations. Each handler's doc comment is its text in the API reference.

mod materials;
mod notes;

use axum::Extension;
use excerpta_foundation::App;
use excerpta_foundation::params::Id;
use serde::Deserialize;
use utoipa::IntoParams;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::actions::Actions;

pub fn routes(actions: Actions) -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(materials::get))
        .routes(routes!(materials::list_citations))
        .routes(routes!(materials::list_actions))
        .routes(routes!(materials::run_action))
        .layer(Extension(actions))
        .routes(routes!(notes::create, notes::list))
        .routes(routes!(notes::search))
        .routes(routes!(notes::get, notes::update, notes::delete))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
struct RefPath {
    /// The `ref` of an excerpt or a note.
    #[param(value_type = String)]
    r#ref: Id,
}

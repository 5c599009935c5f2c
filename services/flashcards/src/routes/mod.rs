//! HTTP for this crate's operations. Each handler's doc comment is its text in the API reference.

mod card_schemas;
mod cards;
mod decks;
mod generation;
mod reviews;
mod schemas;
mod sessions;

use excerpta_foundation::App;
use excerpta_foundation::params::Id;
use serde::Deserialize;
use utoipa::IntoParams;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::with_openapi(card_schemas::components())
        .routes(routes!(decks::create, decks::list))
        .routes(routes!(decks::get, decks::update, decks::delete))
        .routes(routes!(cards::create, cards::list))
        .routes(routes!(cards::create_batch))
        .routes(routes!(cards::search))
        .routes(routes!(cards::get, cards::update, cards::delete))
        .routes(routes!(reviews::list_due))
        .routes(routes!(reviews::record))
        .routes(routes!(reviews::grade))
        .routes(routes!(reviews::list))
        .routes(routes!(reviews::list_days))
        .routes(routes!(reviews::undo))
        .routes(routes!(reviews::get_schedule, reviews::update_schedule))
        .routes(routes!(reviews::list_suspended))
        .routes(routes!(reviews::get_settings, reviews::update_settings))
        .routes(routes!(sessions::open, sessions::list))
        .routes(routes!(sessions::get))
        .routes(routes!(sessions::generate))
        .routes(routes!(sessions::save))
        .routes(routes!(sessions::close))
        .routes(routes!(generation::generate))
        .routes(routes!(generation::generate_and_save))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
struct IdPath {
    #[param(value_type = String)]
    id: Id,
}

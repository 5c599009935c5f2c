//! The plugins that a workspace has installed, what they are granted, and their tokens. It uses
//! only `foundation`.

mod installations;
mod manifest;
mod tokens;

use excerpta_foundation::App;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(installations::install, installations::list))
        .routes(routes!(installations::get, installations::update, installations::uninstall))
        .routes(routes!(tokens::create, tokens::list))
        .routes(routes!(tokens::revoke))
}

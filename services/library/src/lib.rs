//! What concerns excerpts, notes and cards together: the change feed, erasing, and the expiry of history.
//! It uses `excerpts` and `plugins`, and reads the tables of `materials` and `flashcards`.

mod erasing;
mod expiry;
mod feed;

use excerpta_foundation::App;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

pub use crate::expiry::expire_history;
pub use crate::feed::watch_logs;

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(feed::routes::list))
        .routes(routes!(feed::routes::stream))
        .routes(routes!(erasing::erase_source))
        .routes(routes!(erasing::erase_plugin))
        .routes(routes!(erasing::list_erased))
        .routes(routes!(erasing::allow_source))
        .routes(routes!(erasing::allow_plugin))
}

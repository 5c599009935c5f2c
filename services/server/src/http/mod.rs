//! The router, and the layers that every request passes.

mod drain;
mod health;
mod listener;
mod reference;
mod request_log;
mod spec;
mod strictness;

use std::time::Duration;

use axum::http::header::{ETAG, RETRY_AFTER};
use axum::response::IntoResponse;
use axum::routing::get;
use axum::{Router, middleware};
use excerpta_flashcards::{SESSION_PAGE_PATH, TO_FLASHCARD};
use excerpta_foundation::error::Kind;
use excerpta_foundation::{App, Error};
use excerpta_materials::actions::{Actions, TO_CARD, TO_QUESTION};
use tower::ServiceBuilder;
use tower_http::catch_panic::CatchPanicLayer;
use tower_http::cors::{AllowHeaders, AllowMethods, Any, CorsLayer};
use utoipa_axum::router::OpenApiRouter;

pub use self::listener::serve;

const HOW_TO_JOIN: &str = "This link is an invitation to Excerpta.

To create an account, send its `invitation` parameter to POST /v1/accounts, with your `email` and a \
`password`. If you have an account, send it to POST /v1/memberships. Both are described at /docs.
";

const HOW_TO_MAKE_CARDS: &str = "This link is a card session: a plugin proposes that you make flashcards.

The last part of its path is the session's id. Read it with GET /v1/card-sessions/{id}, save cards with POST \
/v1/card-sessions/{id}/cards, and end it with POST /v1/card-sessions/{id}/close. All are described at /docs.
";

const HOW_TO_APPROVE: &str = "A plugin asks to connect to your workspace.

Anyone can claim a plugin's id, so go on only if a program that you started yourself is showing this code.

See what it asks for with GET /v1/device-requests/{code}. Approve it with POST /v1/device-requests/{code}/approval, \
or refuse it with DELETE /v1/device-requests/{code}. All are described at /docs.
";

/// In the order that they are listed.
const ACTIONS: Actions = &[TO_CARD, TO_QUESTION, TO_FLASHCARD];

fn api() -> OpenApiRouter<App> {
    OpenApiRouter::with_openapi(spec::frame())
        .merge(excerpta_excerpts::routes())
        .merge(excerpta_library::routes())
        .merge(excerpta_materials::routes(ACTIONS))
        .merge(excerpta_flashcards::routes())
        .merge(excerpta_models::routes())
        .merge(excerpta_accounts::routes())
        .merge(excerpta_plugins::routes())
        .merge(health::routes())
}

pub fn spec_json() -> String {
    spec::complete(api().into_openapi())
}

pub fn router(app: App) -> Router {
    let spec = spec_json();
    let inputs = strictness::Inputs::of(&spec.parse().expect("the spec is JSON"));
    let layers = ServiceBuilder::new()
        .map_request(drain::unread_body)
        .layer(cors())
        .layer(middleware::from_fn(request_log::observe))
        .layer(CatchPanicLayer::custom(|_| {
            Error::from(anyhow::anyhow!("a handler panicked")).into_response()
        }))
        .layer(middleware::map_request_with_state(inputs, strictness::check));

    Router::from(api())
        .merge(reference::routes(spec))
        .route(excerpta_accounts::JOIN_PATH, get(HOW_TO_JOIN))
        .merge(excerpta_plugins::oauth_routes())
        .route(excerpta_plugins::DEVICE_PAGE_PATH, get(HOW_TO_APPROVE))
        .route(SESSION_PAGE_PATH, get(HOW_TO_MAKE_CARDS))
        .fallback(async || Error::not_found("route"))
        .method_not_allowed_fallback(async || {
            Error::new(
                Kind::WrongMethod,
                "method_not_allowed",
                "This route takes only the methods in `Allow`.",
            )
        })
        .layer(layers)
        .with_state(app)
}

/// Any origin may call, because a token is never sent unless the caller holds it.
fn cors() -> CorsLayer {
    CorsLayer::new()
        .allow_origin(Any)
        .allow_methods(AllowMethods::mirror_request())
        .allow_headers(AllowHeaders::mirror_request())
        .expose_headers([ETAG, RETRY_AFTER, request_log::REQUEST_ID_HEADER])
        .max_age(Duration::from_secs(7200))
}

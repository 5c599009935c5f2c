//! The router, and the layers that every request passes.

mod drain;
mod gate;
mod health;
mod listener;
pub mod metrics;
mod pages;
mod proxies;
mod reference;
mod request_log;
mod spec;
mod strictness;
mod tls;

use std::sync::Arc;
use std::time::Duration;

use axum::http::HeaderValue;
use axum::http::header::{
    CACHE_CONTROL, ETAG, REFERRER_POLICY, RETRY_AFTER, STRICT_TRANSPORT_SECURITY, X_CONTENT_TYPE_OPTIONS,
};
use axum::response::{IntoResponse, Response};
use axum::{Router, middleware};
use excerpta_exchange::readwise;
use excerpta_flashcards::TO_FLASHCARD;
use excerpta_foundation::error::Kind;
use excerpta_foundation::{App, Error};
use excerpta_materials::actions::{Actions, TO_CARD, TO_QUESTION};
use tower::ServiceBuilder;
use tower_http::catch_panic::CatchPanicLayer;
use tower_http::cors::{AllowHeaders, AllowMethods, Any, CorsLayer};
use utoipa_axum::router::OpenApiRouter;

pub use self::gate::Gate;
pub use self::listener::serve;
pub use self::proxies::Proxies;
pub use self::tls::{CertificateFiles, Tls};

/// In the order that they are listed.
const ACTIONS: Actions = &[TO_CARD, TO_QUESTION, TO_FLASHCARD];

fn api() -> OpenApiRouter<App> {
    OpenApiRouter::with_openapi(spec::frame())
        .merge(excerpta_excerpts::routes())
        .merge(excerpta_library::routes())
        .merge(excerpta_materials::routes(ACTIONS))
        .merge(excerpta_flashcards::routes())
        .merge(excerpta_exchange::routes())
        .merge(excerpta_assistant::routes(ACTIONS))
        .merge(excerpta_models::routes())
        .merge(excerpta_accounts::routes())
        .merge(excerpta_plugins::routes())
        .merge(health::routes())
}

pub fn spec_json() -> String {
    spec::complete(api().into_openapi())
}

pub fn router(app: App, gate: Arc<Gate>) -> Router {
    let spec = spec_json();
    let inputs = strictness::Inputs::of(&spec.parse().expect("the spec is JSON"));
    // A browser would hold every other server on localhost to it too.
    let insists_on_https =
        app.public_url().starts_with("https://") && !app.public_url().starts_with("https://localhost");
    let layers = ServiceBuilder::new()
        .map_request(drain::unread_body)
        .map_response(move |response| keep_private(response, insists_on_https))
        .layer(cors())
        .layer(middleware::from_fn(request_log::observe))
        .layer(middleware::from_fn(readwise::reshape_errors))
        .layer(CatchPanicLayer::custom(|_| {
            Error::from(anyhow::anyhow!("a handler panicked")).into_response()
        }))
        .layer(middleware::from_fn_with_state(gate, gate::check))
        .layer(middleware::map_request_with_state(inputs, strictness::check));

    Router::from(api())
        .merge(reference::routes(spec))
        .merge(excerpta_plugins::oauth_routes())
        .merge(readwise::routes())
        .merge(excerpta_assistant::mcp_routes(ACTIONS))
        .merge(pages::routes())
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

/// An answer to a cookie could otherwise be cached, or be taken for a script by another site.
fn keep_private(mut response: Response, insists_on_https: bool) -> Response {
    if insists_on_https {
        response
            .headers_mut()
            .insert(STRICT_TRANSPORT_SECURITY, HeaderValue::from_static("max-age=31536000"));
    }
    for (name, value) in
        [(CACHE_CONTROL, "no-store"), (X_CONTENT_TYPE_OPTIONS, "nosniff"), (REFERRER_POLICY, "same-origin")]
    {
        response.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
    }
    response
}

/// Any origin may call with a token that it holds. Credentials are not allowed, so the cookie is of no use to it.
fn cors() -> CorsLayer {
    CorsLayer::new()
        .allow_origin(Any)
        .allow_methods(AllowMethods::mirror_request())
        .allow_headers(AllowHeaders::mirror_request())
        .expose_headers([ETAG, RETRY_AFTER, request_log::REQUEST_ID_HEADER])
        .max_age(Duration::from_secs(7200))
}

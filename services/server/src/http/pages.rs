//! Which requests get the web app.

use axum::Router;
use axum::http::header::ACCEPT;
use axum::http::{HeaderMap, Method, Uri};
use axum::response::Response;
use axum::routing::get;
use excerpta_foundation::caller::READWISE_PATH;
use excerpta_foundation::params::Path;
use excerpta_foundation::{App, Error, Result};
use excerpta_web::{asset, frame, page};

/// The home page, and the links that the service hands out.
const PAGES: [&str; 4] = [
    "/",
    excerpta_accounts::JOIN_PATH,
    excerpta_plugins::DEVICE_PAGE_PATH,
    excerpta_flashcards::SESSION_PAGE_PATH,
];

pub fn routes() -> Router<App> {
    let file = async |Path(name): Path<String>, headers: HeaderMap| {
        asset(&name, &headers).ok_or_else(|| Error::not_found("file"))
    };
    let pages = PAGES.into_iter().fold(Router::new(), |router, path| router.route(path, get(page)));
    pages.route("/assets/{name}", get(file)).route("/frame", get(frame)).fallback(other)
}

/// The app knows its other views. A program that calls a wrong address gets an error, not a page.
async fn other(method: Method, uri: Uri, headers: HeaderMap) -> Result<Response> {
    let wants_a_page = headers.get(ACCEPT).is_some_and(|accept| accept.as_bytes().starts_with(b"text/html"));
    if method != Method::GET
        || !wants_a_page
        || ["/v1/", READWISE_PATH].iter().any(|api| uri.path().starts_with(api))
    {
        return Err(Error::not_found("route"));
    }
    Ok(page(uri).await)
}

//! The web app's built files, and how they are served. It uses no other crate of the workspace.

use std::borrow::Cow;

use axum::http::header::{
    ACCEPT_ENCODING, CACHE_CONTROL, CONTENT_ENCODING, CONTENT_SECURITY_POLICY, CONTENT_TYPE, VARY,
    X_DNS_PREFETCH_CONTROL,
};
use axum::http::{HeaderMap, StatusCode, Uri};
use axum::response::{Html, IntoResponse, Response};
use rust_embed::Embed;

/// The only markup that the app parses goes through its policy `inert`, and never into the page.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; font-src 'self'; img-src 'self'; \
                      connect-src 'self'; frame-src 'self'; base-uri 'self'; form-action 'none'; frame-ancestors 'none'; \
                      require-trusted-types-for 'script'; trusted-types inert";
/// It holds even if the frame is opened by itself. The page has the rest, which names its script's hash.
const FRAME_POLICY: &str = "sandbox allow-scripts; frame-ancestors 'self'";
const NOT_BUILT: &str = "This debug build has no web app yet. Run `make web`, or use a release build.\n";

#[derive(Embed)]
#[folder = "$WEB_APP"]
#[allow_missing = true]
struct Files;

/// Every view is this one page.
pub async fn page(uri: Uri) -> Response {
    let Some(page) = Files::get("index.html") else {
        return (StatusCode::NOT_FOUND, NOT_BUILT).into_response();
    };
    // A relative base also works under a proxy's path.
    let depth = uri.path().matches('/').skip(1).count();
    let base = format!(r#"<base href="./{}">"#, "../".repeat(depth));
    let html = String::from_utf8_lossy(&page.data).replacen(r#"<base href="/">"#, &base, 1);
    ([(CONTENT_SECURITY_POLICY, POLICY), (CACHE_CONTROL, "no-cache")], Html(html)).into_response()
}

/// Where a plugin's code draws a result.
pub async fn frame() -> Response {
    let Some(page) = Files::get("frame.html") else {
        return (StatusCode::NOT_FOUND, NOT_BUILT).into_response();
    };
    let headers = [
        (CONTENT_SECURITY_POLICY, FRAME_POLICY),
        (X_DNS_PREFETCH_CONTROL, "off"),
        (CACHE_CONTROL, "no-cache"),
    ];
    (headers, Html(page.data)).into_response()
}

/// A file's name holds a hash of its content, so it can be cached for good.
pub fn asset(name: &str, request: &HeaderMap) -> Option<Response> {
    let path = format!("assets/{name}");
    let file = Files::get(&path)?;
    let headers = [
        (CONTENT_TYPE, file.metadata.mimetype()),
        (CACHE_CONTROL, "public, max-age=31536000, immutable"),
        (VARY, ACCEPT_ENCODING.as_str()),
    ];
    let takes_gzip =
        request.get(ACCEPT_ENCODING).and_then(|it| it.to_str().ok()).is_some_and(|it| it.contains("gzip"));
    Some(match Files::get(&format!("{path}.gz")).filter(|_| takes_gzip) {
        Some(gzipped) => (headers, [(CONTENT_ENCODING, "gzip")], gzipped.data).into_response(),
        None => (headers, Cow::clone(&file.data)).into_response(),
    })
}

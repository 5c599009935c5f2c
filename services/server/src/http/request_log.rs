//! Gives each request an id, one line in the log and a place in the metrics.
//!
//! The line names the route's pattern, not the URL, and an error's code, not its detail: the URL and
//! the detail may hold a token or a user's text.

use std::time::Instant;

use axum::extract::{MatchedPath, Request};
use axum::http::{HeaderName, HeaderValue, Method};
use axum::middleware::Next;
use axum::response::Response;
use excerpta_foundation::problem::{Failure, REQUEST_ID};
use uuid::Uuid;

use super::metrics;

const KNOWN_METHODS: [Method; 6] =
    [Method::GET, Method::HEAD, Method::POST, Method::PUT, Method::PATCH, Method::DELETE];
pub const REQUEST_ID_HEADER: HeaderName = HeaderName::from_static("x-request-id");

pub async fn observe(request: Request, next: Next) -> Response {
    let (id, started) = (Uuid::new_v4(), Instant::now());
    let method = request.method().clone();
    let is_known_method = KNOWN_METHODS.contains(&method);
    let route = request.extensions().get::<MatchedPath>().cloned();

    let mut response = REQUEST_ID.scope(id, next.run(request)).await;

    let request_id = &id.to_string();
    let (method, route) = (method.as_str(), route.as_ref().map(MatchedPath::as_str));
    let status = response.status().as_u16();
    let took = started.elapsed();
    let micros = u64::try_from(took.as_micros()).ok();
    let failure = response.extensions().get::<Failure>();
    let code = failure.map(|failure| failure.code);
    metrics::record(route.filter(|_| is_known_method).map(|route| (method, route)), status, code, took);
    match failure.and_then(|failure| failure.cause.as_deref()) {
        Some(cause) => tracing::error!(request_id, method, route, status, micros, code, cause, "request"),
        None => tracing::info!(request_id, method, route, status, micros, code, "request"),
    }
    response.headers_mut().extend(HeaderValue::from_str(request_id).map(|id| (REQUEST_ID_HEADER, id)));
    response
}

//! Errors as Readwise's clients expect them.

use axum::Json;
use axum::extract::Request;
use axum::http::header::{CONTENT_LENGTH, CONTENT_TYPE, WWW_AUTHENTICATE};
use axum::http::{HeaderValue, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use excerpta_foundation::caller::READWISE_PATH;
use excerpta_foundation::problem::Failure;
use serde_json::json;

/// It must lie outside every layer that can refuse a request.
pub async fn reshape_errors(request: Request, next: Next) -> Response {
    let is_readwise = request.uri().path().starts_with(READWISE_PATH);
    let response = next.run(request).await;
    let Some(failure) = response.extensions().get::<Failure>().filter(|_| is_readwise) else {
        return response;
    };
    let body = Json(json!({"detail": failure.message}));
    let (mut parts, _) = response.into_parts();
    parts.headers.remove(CONTENT_TYPE);
    parts.headers.remove(CONTENT_LENGTH);
    match parts.status {
        StatusCode::UNPROCESSABLE_ENTITY => parts.status = StatusCode::BAD_REQUEST,
        StatusCode::UNAUTHORIZED => {
            _ = parts.headers.insert(WWW_AUTHENTICATE, HeaderValue::from_static("Token"))
        }
        _ => {}
    }
    (parts, body).into_response()
}

//! Errors on the wire, as problem details (RFC 9457).

use axum::Json;
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde::Serialize;
use utoipa::ToSchema;
use uuid::Uuid;

use crate::error::{Error, Kind, describe};
use crate::validation::Violation;

pub const MEDIA_TYPE: &str = "application/problem+json";

tokio::task_local! {
    /// Set by the server around each request.
    pub static REQUEST_ID: Uuid;
}

/// What went wrong, as RFC 9457 describes it.
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Problem<'a> {
    /// The HTTP status.
    status: u16,
    /// The name of the status.
    title: &'a str,
    /// The cause, for people.
    detail: &'a str,
    /// The cause, for programs. It is stable.
    code: &'a str,
    /// Names this request in the service's log.
    #[schema(value_type = String)]
    request_id: Uuid,
    /// With a 422: every broken rule, up to 100.
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    errors: &'a [Violation],
}

/// Rides on an error's response, for the request's line in the log and for routes with errors of another shape.
#[derive(Clone)]
pub struct Failure {
    pub code: &'static str,
    pub cause: Option<String>,
    /// The detail, with every broken rule. It must not be logged.
    pub message: String,
}

impl IntoResponse for Error {
    fn into_response(self) -> Response {
        let status = status_of(&self.kind);
        let problem = Problem {
            status: status.as_u16(),
            title: status.canonical_reason().unwrap_or_default(),
            detail: &self.detail,
            code: self.code,
            request_id: REQUEST_ID.try_get().unwrap_or_default(),
            errors: match &self.kind {
                Kind::Invalid(violations) => violations,
                _ => &[],
            },
        };
        let mut response = (status, [(header::CONTENT_TYPE, MEDIA_TYPE)], Json(problem)).into_response();
        response.headers_mut().extend(advice_for(&self.kind));
        let cause = self.cause.as_ref().map(describe);
        response.extensions_mut().insert(Failure { code: self.code, cause, message: self.in_full() });
        response
    }
}

fn status_of(kind: &Kind) -> StatusCode {
    match kind {
        Kind::Malformed => StatusCode::BAD_REQUEST,
        Kind::Unauthenticated => StatusCode::UNAUTHORIZED,
        Kind::Forbidden => StatusCode::FORBIDDEN,
        Kind::NotFound => StatusCode::NOT_FOUND,
        Kind::WrongMethod => StatusCode::METHOD_NOT_ALLOWED,
        Kind::TooSlow => StatusCode::REQUEST_TIMEOUT,
        Kind::Conflict => StatusCode::CONFLICT,
        Kind::Gone => StatusCode::GONE,
        Kind::Stale => StatusCode::PRECONDITION_FAILED,
        Kind::TooLarge => StatusCode::PAYLOAD_TOO_LARGE,
        Kind::UnsupportedEncoding => StatusCode::UNSUPPORTED_MEDIA_TYPE,
        Kind::Invalid(_) => StatusCode::UNPROCESSABLE_ENTITY,
        Kind::Throttled { .. } => StatusCode::TOO_MANY_REQUESTS,
        Kind::Internal => StatusCode::INTERNAL_SERVER_ERROR,
        Kind::Upstream => StatusCode::BAD_GATEWAY,
        Kind::Unavailable => StatusCode::SERVICE_UNAVAILABLE,
    }
}

/// The header that tells a client what to do next.
fn advice_for(kind: &Kind) -> Option<(header::HeaderName, HeaderValue)> {
    let fixed = HeaderValue::from_static;
    Some(match kind {
        Kind::Unauthenticated => (header::WWW_AUTHENTICATE, fixed("Bearer")),
        Kind::TooSlow => (header::CONNECTION, fixed("close")),
        Kind::UnsupportedEncoding => (header::ACCEPT_ENCODING, fixed("gzip")),
        Kind::Throttled { retry_after } => (header::RETRY_AFTER, retry_after.as_secs().into()),
        Kind::Unavailable => (header::RETRY_AFTER, fixed("2")),
        _ => return None,
    })
}

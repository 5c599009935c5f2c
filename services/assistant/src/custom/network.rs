//! A tool's `fetch`, through the guarded client.

use std::time::Duration;

use axum::http::{HeaderMap, HeaderName, HeaderValue, Method, StatusCode, header};
use base64::prelude::{BASE64_STANDARD, Engine};
use excerpta_foundation::error::Kind;
use excerpta_foundation::outbound::{Failure, Limits};
use excerpta_foundation::{App, Error, Result};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use url::Url;
use utoipa::ToSchema;

const LIMITS: Limits = Limits { time: Duration::from_secs(60), answer_bytes: 4 << 20 };
/// With these a tool could have one request taken for another, or get an answer that nothing inflates.
const NOT_FOR_TOOLS: [HeaderName; 6] = [
    header::ACCEPT_ENCODING,
    header::HOST,
    header::CONTENT_LENGTH,
    header::TRANSFER_ENCODING,
    header::CONNECTION,
    header::UPGRADE,
];

#[derive(Deserialize)]
pub struct Request {
    url: String,
    method: String,
    headers: Vec<(String, String)>,
    body: Body,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Body {
    Text(String),
    Base64(String),
}

/// Test data for the requests whose URL starts with `url`.
#[derive(Clone, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(as = MockAnswer)]
pub struct Mock {
    url: String,
    /// The default is 200.
    #[schema(minimum = 200, maximum = 599)]
    pub status: Option<u16>,
    /// A string is sent as it is, and anything else as JSON.
    body: Value,
}

fn failed(cause: impl std::fmt::Display) -> Error {
    Error::new(Kind::Upstream, "fetch_failed", format!("The request failed: {cause}."))
}

pub async fn fetch(app: &App, request: Request, mocks: Option<&[Mock]>) -> Result<Value> {
    let url = Url::parse(&request.url).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    let url = url.ok_or_else(|| failed("its URL must be a whole one, of http or https"))?;
    if let Some(mocks) = mocks {
        return mocked(mocks, &request.url);
    }
    let method = request
        .method
        .parse()
        .ok()
        .filter(|it| *it != Method::CONNECT)
        .ok_or_else(|| failed("its method is not allowed"))?;
    let mut headers = HeaderMap::new();
    for (name, value) in request.headers {
        let bad = || failed(format_args!("its header `{name:.50}` is malformed"));
        let (name, value) =
            name.parse::<HeaderName>().ok().zip(HeaderValue::from_str(&value).ok()).ok_or_else(bad)?;
        if !NOT_FOR_TOOLS.contains(&name) {
            headers.try_append(name, value).map_err(|_| failed("it has too many headers"))?;
        }
    }
    let body = match request.body {
        Body::Text(text) => text.into_bytes(),
        Body::Base64(text) => BASE64_STANDARD.decode(text).map_err(failed)?,
    };
    let arriving = app.outbound().send(method, &url, headers, body, &LIMITS).await.map_err(explain)?;
    let headers = arriving
        .headers()
        .iter()
        .map(|(name, value)| json!([name.as_str(), String::from_utf8_lossy(value.as_bytes())]))
        .collect();
    let reply = arriving.whole().await.map_err(explain)?;
    Ok(answer(reply.status, headers, &reply.body))
}

fn mocked(mocks: &[Mock], url: &str) -> Result<Value> {
    let mock = mocks.iter().find(|mock| url.starts_with(&mock.url));
    let mock = mock.ok_or_else(|| failed(format_args!("no mock answer is for {url:.200}")))?;
    let (kind, body) = mock
        .body
        .as_str()
        .map_or_else(|| ("application/json", mock.body.to_string()), |text| ("text/plain", text.into()));
    let status = mock.status.and_then(|status| StatusCode::from_u16(status).ok()).unwrap_or_default();
    Ok(answer(status, json!([["content-type", kind]]), body.as_bytes()))
}

fn answer(status: StatusCode, headers: Value, body: &[u8]) -> Value {
    json!({"status": status.as_u16(), "statusText": status.canonical_reason().unwrap_or_default(), "headers": headers, "base64": BASE64_STANDARD.encode(body)})
}

fn explain(failure: Failure) -> Error {
    match failure {
        Failure::NotPublic => failed("its address is not public, and the operator has not allowed it"),
        Failure::Unreachable(_) => failed("the server cannot be reached"),
        Failure::BrokeOff => failed("the server broke off"),
        Failure::TooSlow => failed("the server took too long"),
        Failure::TooLarge => failed(format_args!("the answer is over {} MiB", LIMITS.answer_bytes >> 20)),
    }
}

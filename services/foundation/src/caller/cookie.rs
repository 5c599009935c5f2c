//! The web app's session: a user's token in a cookie that no script can read.
//!
//! A browser sends a cookie whoever asks it to, so this one counts only in a request from the service's own
//! pages. `SameSite` alone would let in a sibling domain, or another port of the same host.

use axum::http::header::{COOKIE, HOST, ORIGIN, SET_COOKIE};
use axum::http::request::Parts;
use axum::http::{HeaderName, Method};

use crate::error::Kind;
use crate::{App, Error, Result};

pub type SetCookie = [(HeaderName, String); 1];

/// The prefix stops a sibling domain from planting a session of its own, and needs HTTPS.
fn name(app: &App) -> &'static str {
    if app.public_url().starts_with("https:") { "__Host-excerpta" } else { "excerpta" }
}

fn header(parts: &Parts, name: impl axum::http::header::AsHeaderName) -> Option<&str> {
    parts.headers.get(name).map(|value| value.to_str().unwrap_or_default())
}

/// Has the browser keep the request's bearer token.
pub fn keep(parts: &Parts, app: &App, days: i32) -> Result<SetCookie> {
    check_origin(parts, app)?;
    Ok(set(parts, app, super::token_of(parts, app)?, days))
}

pub fn forget(parts: &Parts, app: &App) -> SetCookie {
    set(parts, app, "", 0)
}

fn set(parts: &Parts, app: &App, token: &str, days: i32) -> SetCookie {
    let mut addresses = header(parts, ORIGIN).into_iter().chain([app.public_url()]);
    let secure = if addresses.any(|address| address.starts_with("https:")) { "; Secure" } else { "" };
    let (name, seconds) = (name(app), days * 86_400);
    [(SET_COOKIE, format!("{name}={token}; Max-Age={seconds}; Path=/; HttpOnly; SameSite=Strict{secure}"))]
}

pub(super) fn token_in<'a>(parts: &'a Parts, app: &App) -> Result<Option<&'a str>> {
    let headers = parts.headers.get_all(COOKIE).into_iter();
    let mut cookies = headers.flat_map(|value| value.as_bytes().split(|byte| *byte == b';'));
    let token = cookies
        .find_map(|cookie| str::from_utf8(cookie).ok()?.trim().strip_prefix(name(app))?.strip_prefix('='));
    if token.is_some() {
        check_origin(parts, app)?;
        // A browser names the origin in every request but a read.
        if !matches!(parts.method, Method::GET | Method::HEAD) && !parts.headers.contains_key(ORIGIN) {
            return Err(foreign());
        }
    }
    Ok(token)
}

fn check_origin(parts: &Parts, app: &App) -> Result<()> {
    let is_own = |origin: &str| {
        let is_public = app
            .public_url()
            .strip_prefix(origin)
            .is_some_and(|path| path.is_empty() || path.starts_with('/'));
        let host = header(parts, HOST).or(parts.uri.authority().map(|authority| authority.as_str()));
        origin.split_once("://").is_some_and(|(_, authority)| is_public || Some(authority) == host)
    };
    let is_same_origin = matches!(header(parts, "sec-fetch-site"), None | Some("same-origin" | "none"));
    (is_same_origin && header(parts, ORIGIN).is_none_or(is_own)).then_some(()).ok_or_else(foreign)
}

fn foreign() -> Error {
    let detail = "The session's cookie works only from this service's own pages. Elsewhere, send a bearer token. \
                  Behind a proxy, EXCERPTA_PUBLIC_URL must be the address that the browser shows.";
    Error::new(Kind::Forbidden, "foreign_origin", detail)
}

//! Path and query parameters, refused with problem details when they are malformed.

use std::ops::Deref;

use axum::extract::{FromRequestParts, Path as AxumPath, Query as AxumQuery};
use axum::http::Uri;
use axum::http::request::Parts;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize};
use uuid::Uuid;

use crate::error::Kind;
use crate::{Error, Result};

pub struct Path<T>(pub T);

impl<S: Send + Sync, T: DeserializeOwned + Send> FromRequestParts<S> for Path<T> {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self> {
        // The decoder would let a stray `%` pass, and one key would have two spellings.
        let is_escape = |rest: &str| rest.bytes().take(2).filter(u8::is_ascii_hexdigit).count() == 2;
        if !parts.uri.path().split('%').skip(1).all(is_escape) {
            return Err(malformed("A `%` in the path must be followed by two hex digits; write it as `%25`"));
        }
        let path = AxumPath::from_request_parts(parts, state).await;
        path.map(|path| Self(path.0)).map_err(|rejection| malformed(&rejection.body_text()))
    }
}

pub struct Query<T>(pub T);

impl<S: Sync, T: DeserializeOwned> FromRequestParts<S> for Query<T> {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self> {
        Self::of(&parts.uri)
    }
}

impl<T: DeserializeOwned> Query<T> {
    fn of(uri: &Uri) -> Result<Self> {
        AxumQuery::try_from_uri(uri)
            .map(|query| Self(query.0))
            .map_err(|rejection| explain(&rejection.body_text()))
    }
}

/// Puts serde's message in the words of the other errors.
fn explain(message: &str) -> Error {
    let message = message.trim_start_matches("Failed to deserialize query string: ");
    if let Some(name) = message.strip_prefix("duplicate field ") {
        return Error::bad_parameter(name.trim_matches('`'), "must be given only once");
    }
    let Some((name, cause)) = message.split_once(": ") else { return malformed(message) };
    match cause.rsplit_once(", expected ") {
        Some((_, expected)) => Error::bad_parameter(name, format!("must be {expected}")),
        None if cause.contains("`true`") => Error::bad_parameter(name, "must be `true` or `false`"),
        None if cause.contains("float") => Error::bad_parameter(name, "must be a number"),
        None => Error::bad_parameter(name, "must be a whole number in its range; a time is in milliseconds"),
    }
}

/// Query parameters that narrow a list. One that is empty is absent, which is how a form sends it.
pub struct Filter<T>(pub T);

impl<S: Sync, T: DeserializeOwned> FromRequestParts<S> for Filter<T> {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self> {
        let has_value = |pair: &&str| pair.split_once('=').is_some_and(|(_, value)| !value.is_empty());
        let given: Vec<_> = parts.uri.query().unwrap_or_default().split('&').filter(has_value).collect();
        let uri = format!("/?{}", given.join("&")).parse().map_err(anyhow::Error::from)?;
        Query::of(&uri).map(|query| Self(query.0))
    }
}

fn malformed(cause: &str) -> Error {
    Error::new(Kind::Malformed, "invalid_parameter", format!("{cause}."))
}

/// An id in a request. Ids are opaque to clients, so text that is no id is simply one that names nothing.
#[derive(Clone, Copy, Default, PartialEq, Serialize)]
pub struct Id(Uuid);

impl Id {
    pub fn new(text: &str) -> Self {
        Self(text.parse().unwrap_or_default())
    }
}

impl<'de> Deserialize<'de> for Id {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Self::new(&String::deserialize(deserializer)?))
    }
}

impl From<Uuid> for Id {
    fn from(id: Uuid) -> Self {
        Self(id)
    }
}

impl Deref for Id {
    type Target = Uuid;

    fn deref(&self) -> &Uuid {
        &self.0
    }
}

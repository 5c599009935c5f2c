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
        AxumQuery::try_from_uri(uri).map(|query| Self(query.0)).map_err(|rejection| {
            malformed(
                &rejection.body_text().replace("Failed to deserialize query string:", "Bad query parameter"),
            )
        })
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

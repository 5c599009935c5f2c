//! Revisions, which clients know as ETags, and the headers that make a call depend on one.

use std::convert::Infallible;
use std::fmt::{self, Display};

use axum::extract::FromRequestParts;
use axum::http::HeaderName;
use axum::http::header::{ETAG, IF_MATCH, IF_NONE_MATCH};
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};
use serde::Serialize;
use utoipa::IntoParams;

use crate::error::Kind;
use crate::{Error, Result};

/// `None` is the revision of something that does not exist yet.
#[derive(Clone, Copy)]
pub struct Revision<T>(pub Option<T>);

impl<T: Display> Revision<T> {
    fn is_among(&self, tags: &str) -> bool {
        let own = self.to_string();
        // A proxy that compresses marks tags as weak, though they still name exactly one revision.
        tags.split(',').map(|tag| tag.trim().trim_start_matches("W/")).any(|tag| match tag {
            "*" => self.0.is_some(),
            tag => tag.trim_matches('"') == own.trim_matches('"'),
        })
    }
}

impl<T: Display> Display for Revision<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Some(revision) => write!(formatter, "\"{revision}\""),
            None => formatter.write_str("\"none\""),
        }
    }
}

/// Something that users edit. Its version counts the edits, and is its ETag.
pub trait Versioned: Serialize {
    fn version(&self) -> i32;

    fn revision(&self) -> Revision<i32> {
        Revision(Some(self.version()))
    }
}

/// Answers with the JSON and its ETag.
pub struct Tagged<T>(pub T);

impl<T: Versioned> IntoResponse for Tagged<T> {
    fn into_response(self) -> Response {
        ([(ETAG, self.0.revision().to_string())], axum::Json(self.0)).into_response()
    }
}

#[derive(IntoParams)]
#[into_params(parameter_in = Header)]
pub struct Preconditions {
    /// Write only if it still has this ETag.
    #[param(rename = "If-Match", value_type = String, required = false)]
    if_match: Option<String>,
    /// With `*`, write only if it does not exist yet.
    #[param(rename = "If-None-Match", value_type = String, required = false)]
    if_none_match: Option<String>,
}

impl Preconditions {
    /// Whether a write may go ahead.
    pub fn check(&self, revision: Revision<impl Display>) -> Result<()> {
        let cause = if self.if_match.as_ref().is_some_and(|tags| !revision.is_among(tags)) {
            "`If-Match` does not name"
        } else if self.is_cached(&revision) {
            "`If-None-Match` names"
        } else {
            return Ok(());
        };
        let detail = format!("{cause} the current ETag, which is {revision}.");
        Err(Error::new(Kind::Stale, "precondition_failed", detail))
    }

    /// Whether a reader has this revision already.
    pub fn is_cached(&self, revision: &Revision<impl Display>) -> bool {
        self.if_none_match.as_ref().is_some_and(|tags| revision.is_among(tags))
    }
}

impl<S: Sync> FromRequestParts<S> for Preconditions {
    type Rejection = Infallible;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Infallible> {
        let joined = |name: HeaderName| {
            let lines = parts.headers.get_all(name).into_iter();
            let lines = lines.map(|line| String::from_utf8_lossy(line.as_bytes()).into_owned());
            lines.reduce(|all, line| format!("{all},{line}"))
        };
        Ok(Self { if_match: joined(IF_MATCH), if_none_match: joined(IF_NONE_MATCH) })
    }
}

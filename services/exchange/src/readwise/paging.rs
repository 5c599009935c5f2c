//! Lists by page number.

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use excerpta_foundation::params::Filter;
use excerpta_foundation::{App, Error, Result};
use serde::{Deserialize, Serialize};
use url::form_urlencoded;

const USUAL_SIZE: i64 = 100;
/// A larger one is taken for this.
const MAX_SIZE: i64 = 1000;

#[derive(Deserialize)]
struct Parameters {
    page: Option<u32>,
    page_size: Option<u32>,
}

pub struct Paging {
    number: i64,
    pub size: i64,
    /// The request's, up to the page's number.
    link: String,
}

#[derive(Serialize)]
pub struct Page<T> {
    count: i64,
    next: Option<String>,
    previous: Option<String>,
    results: Vec<T>,
}

impl FromRequestParts<App> for Paging {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self> {
        let Filter(Parameters { page, page_size }) = Filter::from_request_parts(parts, app).await?;
        let positive = |name, value: Option<u32>| match value {
            Some(0) => Err(Error::bad_parameter(name, "must be 1 or more")),
            _ => Ok(value.map(i64::from)),
        };
        let given = form_urlencoded::parse(parts.uri.query().unwrap_or_default().as_bytes());
        let mut query = form_urlencoded::Serializer::new(String::new());
        let query =
            query.extend_pairs(given.filter(|(name, _)| name != "page")).append_pair("page", "").finish();
        Ok(Self {
            number: positive("page", page)?.unwrap_or(1),
            size: positive("page_size", page_size)?.unwrap_or(USUAL_SIZE).min(MAX_SIZE),
            link: format!("{}{}?{query}", app.public_url(), parts.uri.path()),
        })
    }
}

impl Paging {
    pub fn offset(&self) -> i64 {
        (self.number - 1) * self.size
    }

    pub fn page<T>(&self, count: i64, results: impl IntoIterator<Item = T>) -> Page<T> {
        let link = |number: i64| format!("{}{number}", self.link);
        Page {
            count,
            next: (self.offset() + self.size < count).then(|| link(self.number + 1)),
            previous: (self.number > 1).then(|| link(self.number - 1)),
            results: results.into_iter().collect(),
        }
    }
}

//! The language of labels and messages that a user will read.

use std::convert::Infallible;

use axum::extract::FromRequestParts;
use axum::http::header::ACCEPT_LANGUAGE;
use axum::http::request::Parts;
use utoipa::IntoParams;
use utoipa::openapi::path::{Parameter, ParameterIn};
use utoipa::openapi::{Object, Required, Type};

#[derive(Clone, Copy, Default)]
pub enum Language {
    #[default]
    English,
    Chinese,
}

impl Language {
    pub fn pick<T>(self, english: T, chinese: T) -> T {
        match self {
            Self::English => english,
            Self::Chinese => chinese,
        }
    }

    /// The first of those that an `Accept-Language` header weighs highest.
    fn preferred_in(header: &str) -> Option<Self> {
        let weighed = header.rsplit(',').filter_map(|range| {
            let (tag, weight) = range.split_once(';').unwrap_or((range, "q=1"));
            let language = match tag.trim().split(['-', '_']).next()? {
                "en" => Self::English,
                "zh" => Self::Chinese,
                _ => return None,
            };
            let weight: f32 = weight.trim().strip_prefix("q=")?.parse().ok()?;
            (weight > 0.0).then_some((language, weight))
        });
        weighed.max_by(|a, b| a.1.total_cmp(&b.1)).map(|(language, _)| language)
    }
}

impl IntoParams for Language {
    fn into_params(_: impl Fn() -> Option<ParameterIn>) -> Vec<Parameter> {
        let header = Parameter::builder()
            .name("Accept-Language")
            .parameter_in(ParameterIn::Header)
            .required(Required::False)
            .description(Some("The language of labels and messages: `en`, the default, or `zh`."))
            .schema(Some(Object::with_type(Type::String)));
        vec![header.build()]
    }
}

impl<S: Sync> FromRequestParts<S> for Language {
    type Rejection = Infallible;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Infallible> {
        let header = parts.headers.get(ACCEPT_LANGUAGE).and_then(|header| header.to_str().ok());
        Ok(header.and_then(|header| Self::preferred_in(&header.to_ascii_lowercase())).unwrap_or_default())
    }
}

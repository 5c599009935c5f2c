//! Rules for text. Each is one constant, which the validator and the spec both read.

use utoipa::openapi::{Object, RefOr, Schema, Type};

use crate::validation::Checked;
use crate::{Error, Result};

#[derive(Clone, Copy)]
pub struct TextRule {
    min: usize,
    max: usize,
    may_be_blank: bool,
    shape: Option<&'static Shape>,
}

/// A form that text must have.
pub struct Shape {
    /// Completes "must be".
    pub name: &'static str,
    /// For the spec. It may allow more than `fits` does, but never less.
    pub pattern: &'static str,
    pub fits: fn(&str) -> bool,
}

/// An http or https URL, or `""` for none.
pub const WEB_URL: Shape = Shape {
    name: "an http or https URL",
    pattern: "^([hH][tT][tT][pP][sS]?://|$)",
    fits: |text| text.is_empty() || is_web_url(text),
};

/// Postgres cannot store a NUL.
pub fn without_nul(text: &str) -> String {
    text.replace('\0', "\u{fffd}")
}

fn is_web_url(text: &str) -> bool {
    // The parser would forgive a missing `//` and drop control characters, but the text is kept as sent.
    let has_scheme = text.split_once("://").is_some_and(|(scheme, _)| {
        scheme.eq_ignore_ascii_case("https") || scheme.eq_ignore_ascii_case("http")
    });
    has_scheme && !text.bytes().any(|byte| byte.is_ascii_control()) && url::Url::parse(text).is_ok()
}

impl TextRule {
    /// Lengths count Unicode code points.
    pub const fn up_to(max: usize) -> Self {
        Self { min: 0, max, may_be_blank: true, shape: None }
    }

    pub const fn at_least(self, min: usize) -> Self {
        Self { min, ..self }
    }

    pub const fn not_blank(self) -> Self {
        Self { min: 1, may_be_blank: false, ..self }
    }

    pub const fn shaped(self, shape: &'static Shape) -> Self {
        Self { shape: Some(shape), ..self }
    }

    pub fn check(&self, text: &str) -> Checked {
        // No text has more code points than bytes, so most need no counting.
        if text.len() > self.max && text.chars().count() > self.max {
            let length = text.chars().count();
            return Err(format!("must be at most {} characters long, not {length}", self.max));
        }
        if !self.may_be_blank && text.trim_start().is_empty() {
            return Err("must not be blank".into());
        }
        if text.chars().take(self.min).count() < self.min {
            return Err(format!("must be at least {} characters long", self.min));
        }
        if memchr::memchr(0, text.as_bytes()).is_some() {
            return Err("must not hold a NUL character".into());
        }
        match self.shape {
            Some(shape) if !(shape.fits)(text) => Err(format!("must be {}", shape.name)),
            _ => Ok(()),
        }
    }

    /// As much of the text as the rule has room for.
    pub fn cut<'a>(&self, text: &'a str) -> &'a str {
        text.char_indices().nth(self.max).map_or(text, |(end, _)| &text[..end])
    }

    pub fn check_optional(&self, text: Option<&str>) -> Checked {
        text.map_or(Ok(()), |text| self.check(text))
    }

    /// For a parameter in the path or the query.
    pub fn check_parameter<'a>(&self, name: &str, text: impl Into<Option<&'a str>>) -> Result<()> {
        self.check_optional(text.into()).map_err(|cause| Error::bad_parameter(name, cause))
    }

    pub fn schema(&self, description: &str) -> RefOr<Schema> {
        let blankness = if self.may_be_blank { "" } else { " Not blank." };
        Object::builder()
            .schema_type(Type::String)
            .description(Some(format!("{}{blankness}", description.trim())))
            .min_length((self.min > 0).then_some(self.min))
            .max_length(Some(self.max))
            .pattern(self.shape.map(|shape| shape.pattern))
            .into()
    }
}

/// Declares kinds of text. Each becomes a type that has a `RULE` for the validator and a schema for
/// the spec, where `#[schema(value_type = Name)]` names it.
#[macro_export]
macro_rules! text_rules {
    ($($(#[doc = $doc:literal])+ $visibility:vis $name:ident = $rule:expr;)+) => {$(
        $(#[doc = $doc])+
        $visibility enum $name {}

        impl $name {
            pub const RULE: $crate::text::TextRule = $rule;
        }

        impl utoipa::PartialSchema for $name {
            fn schema() -> utoipa::openapi::RefOr<utoipa::openapi::Schema> {
                Self::RULE.schema(concat!($($doc),+))
            }
        }

        impl utoipa::ToSchema for $name {}
    )+};
}

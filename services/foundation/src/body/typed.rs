//! A small JSON body, read into its type and validated.

use axum::extract::{FromRequest, Request};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::error::Category;
use serde_path_to_error::Segment;

use super::{MAX_SMALL_BYTES, Upload};
use crate::validation::{PointerStep, Validate, Violations};
use crate::{Error, Result, json};

/// A body that breaks none of its rules.
pub struct Valid<T>(pub T);

impl<S: Sync, T: DeserializeOwned + Validate + Send> FromRequest<S> for Valid<T> {
    type Rejection = Error;

    async fn from_request(request: Request, state: &S) -> Result<Self> {
        let upload = Upload::<MAX_SMALL_BYTES>::from_request(request, state).await?;
        let (document, _) = upload.decode().await?;
        document.read(parse_valid).map(Self)
    }
}

pub fn parse_valid<T: DeserializeOwned + Validate>(text: &str) -> Result<T> {
    let value: T = parse(text)?;
    let mut violations = Violations::default();
    value.validate(&mut violations);
    violations.into_result().map(|()| value)
}

/// Reads a body into its type, and points at the first field that does not fit.
pub fn parse<'a, T: Deserialize<'a>>(text: &'a str) -> Result<T> {
    let mut deserializer = serde_json::Deserializer::from_str(text);
    // Serde would also fill a struct from an array.
    let parsed = match text.trim_start().starts_with('{') {
        true => serde_path_to_error::deserialize(&mut deserializer).map_err(|error| explain(&error)),
        false => Err(Error::invalid("", "must be an object")),
    };
    if parsed.is_err() || deserializer.end().is_err() {
        json::check_syntax(text)?;
    }
    parsed
}

/// Points at the field of well-formed JSON that does not fit its type.
fn explain(error: &serde_path_to_error::Error<serde_json::Error>) -> Error {
    let step = |segment: &Segment| match segment {
        Segment::Seq { index } => format!("/{index}"),
        Segment::Map { key } => PointerStep(key).to_string(),
        Segment::Enum { .. } | Segment::Unknown => String::new(),
    };
    let pointer: String = error.path().iter().map(step).collect();
    let message = error.inner().to_string();
    let message = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
    let expected = message.rsplit_once(", expected ").map(|(_, expected)| expected);

    if let Some(field) = message.strip_prefix("missing field `") {
        return Error::invalid(format!("{pointer}/{}", field.trim_end_matches('`')), "is required");
    }
    let detail = match (expected, error.inner().classify()) {
        (Some(known), _) if message.starts_with("unknown field") => {
            format!("is not a known field; expected {known}")
        }
        (Some("i64" | "i32"), _) => "must be a whole number".into(),
        (Some("f64"), _) => "must be a number".into(),
        (Some("a sequence"), _) => "must be an array".into(),
        (Some(expected), _) => format!("must be {expected}"),
        (None, Category::Syntax) if message.contains("hex escape") => {
            "must not hold an unpaired surrogate".into()
        }
        (None, _) => format!("cannot be read: {message}"),
    };
    Error::invalid(pointer, detail)
}

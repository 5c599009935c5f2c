//! The one error type. It knows no HTTP: `problem` turns it into an answer.

use std::borrow::Cow;
use std::time::Duration;

use crate::database;
use crate::validation::Violation;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug)]
pub struct Error {
    pub(crate) kind: Kind,
    /// Stable, for programs to match on.
    pub(crate) code: &'static str,
    /// For people. It goes to the caller and never to the log.
    pub(crate) detail: Cow<'static, str>,
    /// For the log. It never goes to the caller.
    pub(crate) cause: Option<anyhow::Error>,
}

#[derive(Debug)]
pub enum Kind {
    Malformed,
    Unauthenticated,
    Forbidden,
    NotFound,
    WrongMethod,
    TooSlow,
    Conflict,
    Gone,
    Stale,
    TooLarge,
    UnsupportedEncoding,
    Invalid(Vec<Violation>),
    Throttled {
        retry_after: Duration,
    },
    Unavailable,
    /// Another server, which the user chose, let the request down.
    Upstream,
    Internal,
}

impl Error {
    pub fn new(kind: Kind, code: &'static str, detail: impl Into<Cow<'static, str>>) -> Self {
        Self { kind, code, detail: detail.into(), cause: None }
    }

    /// What belongs to someone else gets this error too, so that the two look the same.
    pub fn not_found(what: &str) -> Self {
        Self::new(Kind::NotFound, "not_found", format!("There is no such {what}."))
    }

    pub fn permission_denied(detail: impl Into<Cow<'static, str>>) -> Self {
        Self::new(Kind::Forbidden, "permission_denied", detail)
    }

    pub fn bad_parameter(name: &str, cause: impl std::fmt::Display) -> Self {
        Self::new(Kind::Malformed, "invalid_parameter", format!("`{name}` {cause}."))
    }

    /// One broken rule, at the JSON Pointer of its field.
    pub fn invalid(pointer: impl Into<String>, detail: impl Into<String>) -> Self {
        Self::violating(vec![Violation { pointer: pointer.into(), detail: detail.into() }])
    }

    /// For a body that has no fields to point at. `cause` is a sentence.
    pub fn unprocessable(code: &'static str, cause: String) -> Self {
        Self::new(
            Kind::Invalid(vec![Violation { pointer: String::new(), detail: cause.clone() }]),
            code,
            cause,
        )
    }

    /// Whether the service is sound and has decided against the request, rather than failed at it.
    pub fn is_refusal(&self) -> bool {
        self.cause.is_none()
    }

    pub fn code(&self) -> &'static str {
        self.code
    }

    pub fn detail(&self) -> &str {
        &self.detail
    }

    /// The detail, with every broken rule.
    pub fn in_full(&self) -> String {
        match &self.kind {
            Kind::Invalid(rules) if rules.len() > 1 => {
                rules.iter().map(|rule| format!("{rule}.")).collect::<Vec<_>>().join(" ")
            }
            _ => self.detail.to_string(),
        }
    }

    /// For an error that no response will carry to the log.
    pub fn logged(self, work: &'static str) -> Self {
        if let Some(cause) = &self.cause {
            tracing::error!(work, cause = describe(cause), "failed");
        }
        self
    }

    pub fn with_code(self, code: &'static str) -> Self {
        Self { code, ..self }
    }

    /// For an error in a document that is a part of the request, at this pointer.
    pub fn under(self, pointer: &str) -> Self {
        match self.kind {
            Kind::Invalid(violations) => {
                let moved = violations
                    .into_iter()
                    .map(|it| Violation { pointer: format!("{pointer}{}", it.pointer), ..it });
                Self::violating(moved.collect())
            }
            Kind::Malformed => {
                Self::invalid(pointer, self.detail.trim_start_matches("The body ").trim_end_matches('.'))
            }
            _ => self,
        }
    }

    pub(crate) fn violating(violations: Vec<Violation>) -> Self {
        let detail = match violations.as_slice() {
            [] => String::new(),
            [only] => format!("{only}."),
            [first, ..] => format!("{first}. See `errors` for the other broken rules."),
        };
        Self::new(Kind::Invalid(violations), "validation_failed", detail)
    }
}

impl From<anyhow::Error> for Error {
    fn from(cause: anyhow::Error) -> Self {
        let detail = "The service failed. Its operator can find the cause by the request id.";
        Self { cause: Some(cause), ..Self::new(Kind::Internal, "internal_error", detail) }
    }
}

impl From<sqlx::Error> for Error {
    fn from(cause: sqlx::Error) -> Self {
        if database::lacks_workspace(&cause) {
            return Self::not_found("workspace");
        }
        if !database::is_unavailable(&cause) {
            return anyhow::Error::from(cause).into();
        }
        let detail = "The database is away or busy. Try again shortly.";
        let error = Self::new(Kind::Unavailable, "database_unavailable", detail);
        Self { cause: Some(cause.into()), ..error }
    }
}

/// For commands, whose reader is the operator.
impl From<Error> for anyhow::Error {
    fn from(error: Error) -> Self {
        error.cause.unwrap_or_else(|| Self::msg(error.detail))
    }
}

/// An error and its causes on one line, each once: sqlx's errors also quote their own causes.
pub fn describe(error: &anyhow::Error) -> String {
    let mut messages: Vec<String> = error.chain().map(ToString::to_string).collect();
    messages.dedup_by(|cause, effect| effect.contains(cause.as_str()));
    let line = messages.join(": ");
    match line.rsplit_once(" at line ") {
        // That line is in Postgres's own source code, which misleads.
        Some((cause, _)) if error.chain().any(|cause| cause.is::<sqlx::Error>()) => cause.into(),
        _ => line,
    }
}

//! Collects a request's broken rules, so that one answer names them all.

use std::fmt::{self, Display};

use serde::Serialize;
use utoipa::ToSchema;

use crate::{Error, Result};

const MAX_VIOLATIONS: usize = 100;

/// One broken rule.
#[derive(Debug, Serialize, ToSchema)]
pub struct Violation {
    /// The JSON Pointer of the field in the request body.
    pub(crate) pointer: String,
    /// The rule that the field breaks.
    pub(crate) detail: String,
}

impl Display for Violation {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.pointer.as_str() {
            "" => write!(formatter, "The body {}", self.detail),
            pointer => write!(formatter, "`{pointer}` {}", self.detail),
        }
    }
}

/// A checked value, or the rule that it breaks as the rest of a sentence: "must not be blank".
pub type Checked<T = ()> = Result<T, String>;

/// The rules of a request body that its type does not already hold.
pub trait Validate {
    fn validate(&self, _violations: &mut Violations) {}
}

#[derive(Debug, Default)]
pub struct Violations(Vec<Violation>);

impl Violations {
    pub fn add(&mut self, pointer: impl Display, detail: impl Into<String>) {
        if !self.is_full() {
            self.0.push(Violation { pointer: pointer.to_string(), detail: detail.into() });
        }
    }

    /// Gives the value if it is good, and otherwise notes its broken rule.
    pub fn check<T>(&mut self, pointer: impl Display, checked: Checked<T>) -> Option<T> {
        checked.map_err(|detail| self.add(pointer, detail)).ok()
    }

    pub fn append(&mut self, later: Self) {
        self.0.extend(later.0);
        self.0.truncate(MAX_VIOLATIONS);
    }

    /// Adds the broken rules of a part that was read by itself.
    pub fn append_under(&mut self, prefix: impl Display, part: Self) {
        for Violation { pointer, detail } in part.0 {
            self.add(format_args!("{prefix}{pointer}"), detail);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether no more would be reported.
    pub fn is_full(&self) -> bool {
        self.0.len() >= MAX_VIOLATIONS
    }

    pub fn iter(&self) -> impl Iterator<Item = &Violation> {
        self.0.iter()
    }

    pub fn into_result(self) -> Result<()> {
        if self.is_empty() { Ok(()) } else { Err(self.into()) }
    }
}

impl From<Violations> for Error {
    fn from(violations: Violations) -> Self {
        Self::violating(violations.0)
    }
}

/// A name from a request, escaped as one step of a JSON Pointer and cut to a length worth echoing.
pub struct PointerStep<'a>(pub &'a str);

impl Display for PointerStep<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = &self.0[..self.0.floor_char_boundary(200)];
        write!(formatter, "/{}", name.replace('~', "~0").replace('/', "~1"))
    }
}

//! A body of text for people, and a reader for those whose rules go beyond what serde can say.
//!
//! A form is compact JSON in which each NUL or unpaired surrogate has become U+FFFD: PDFs hold the one
//! and JavaScript makes the other, and neither is worth a refusal.

use std::borrow::Cow;
use std::cell::RefCell;
use std::fmt::{self, Display, Write};

use axum::extract::{FromRequest, Request};
use serde::de::value::StrDeserializer;
use serde::de::{self, DeserializeOwned};

use super::{MAX_SMALL_BYTES, Upload, typed};
use crate::heavy::run_heavy;
use crate::json::{self, JsonString};
use crate::text::TextRule;
use crate::validation::{Checked, PointerStep, Validate, Violations};
use crate::{Error, Result};

pub const MAX_FORM_BYTES: usize = 1 << 20;

pub struct Form(String);

/// A form while it is being read. This takes up to 12 times the room of its text, so it is never kept.
struct Outline {
    text: String,
    /// Every name and value, in the order of their starts.
    spans: Vec<Span>,
}

struct Span {
    start: usize,
    end: usize,
    /// The first span that is not inside this one.
    next: usize,
}

impl<S: Sync> FromRequest<S> for Form {
    type Rejection = Error;

    async fn from_request(request: Request, state: &S) -> Result<Self> {
        let (document, _turn) =
            Upload::<MAX_FORM_BYTES>::from_request(request, state).await?.decode().await?;
        document.read(|text| json::check_syntax(text).map(|()| Self::new(text)))
    }
}

impl Form {
    /// `well_formed` must be one JSON value.
    pub fn new(well_formed: &str) -> Self {
        Self(Outline::of(well_formed).text)
    }

    pub fn as_bytes(&self) -> &[u8] {
        self.0.as_bytes()
    }

    /// Reads a body whose type holds most of its rules.
    pub fn valid<T: DeserializeOwned + Validate>(&self) -> Result<T> {
        typed::parse_valid(&self.0)
    }

    pub fn read<T: Send>(&self, read: impl FnOnce(Object<'_>) -> Option<T> + Send) -> Result<T, Violations> {
        read_fields(&self.0, read)
    }
}

/// Reads an object field by field, as a form. `read` gives `None` only where a field has noted a broken rule.
pub fn read_fields<T: Send>(
    well_formed: &str,
    read: impl FnOnce(Object<'_>) -> Option<T> + Send,
) -> Result<T, Violations> {
    run_heavy(well_formed.len() > MAX_SMALL_BYTES, || {
        let reading = Reading { outline: Outline::of(well_formed), violations: RefCell::default() };
        let value = Field { reading: &reading, index: 0 }.object().and_then(read);
        let violations = reading.violations.into_inner();
        value.filter(|_| violations.is_empty()).ok_or(violations)
    })
}

impl Outline {
    fn of(well_formed: &str) -> Self {
        let mut text = String::with_capacity(well_formed.len());
        let (mut spans, mut open) = (Vec::<Span>::with_capacity(64), Vec::new());
        for token in json::tokens(well_formed) {
            let start = text.len();
            match JsonString::decode(token).map(JsonString::repaired) {
                Some(Cow::Owned(unescaped)) => text.push_str(&json::quoted(&unescaped)),
                _ => text.push_str(token),
            }
            match token {
                ":" | "," => {}
                "}" | "]" => {
                    let Some(opener) = open.pop() else { continue };
                    spans[opener] = Span { end: text.len(), next: spans.len(), ..spans[opener] };
                }
                _ => {
                    open.extend(matches!(token, "{" | "[").then_some(spans.len()));
                    spans.push(Span { start, end: text.len(), next: spans.len() + 1 });
                }
            }
        }
        Self { text, spans }
    }
}

struct Reading {
    outline: Outline,
    violations: RefCell<Violations>,
}

/// A value in a form. A method that gives `None` has noted why, at the value's pointer.
#[derive(Clone, Copy)]
pub struct Field<'a> {
    reading: &'a Reading,
    index: usize,
}

#[derive(Clone, Copy)]
pub struct Object<'a>(pub Field<'a>);

impl<'a> Field<'a> {
    pub fn json(self) -> &'a str {
        &self.reading.outline.text[self.span().start..self.span().end]
    }

    pub fn check<T>(self, checked: Checked<T>) -> Option<T> {
        self.reading.violations.borrow_mut().check(Pointer(self), checked)
    }

    pub fn refuse<T>(self, rule: impl Into<String>) -> Option<T> {
        self.check(Err(rule.into()))
    }

    pub fn object(self) -> Option<Object<'a>> {
        if self.json().starts_with('{') { Some(Object(self)) } else { self.refuse("must be an object") }
    }

    pub fn list(self, max: usize) -> Option<impl Iterator<Item = Self> + Clone> {
        if !self.json().starts_with('[') {
            return self.refuse("must be an array");
        }
        if self.children().nth(max).is_some() {
            return self.refuse(format!("must have at most {max} entries"));
        }
        Some(self.children())
    }

    /// Reads every entry, so that each one's broken rules are noted.
    pub fn list_of<T>(self, max: usize, mut read: impl FnMut(Self) -> Option<T>) -> Option<Vec<T>> {
        let mut is_whole = true;
        let entries = self.list(max)?.filter_map(|entry| {
            let value = read(entry);
            is_whole &= value.is_some();
            value
        });
        Some(entries.collect()).filter(|_| is_whole)
    }

    pub fn string(self) -> Option<Cow<'a, str>> {
        JsonString::decode(self.json()).map(|string| string.text).or_else(|| self.refuse("must be a string"))
    }

    pub fn text(self, rule: &TextRule) -> Option<Cow<'a, str>> {
        let text = self.string()?;
        self.check(rule.check(&text)).map(|()| text)
    }

    pub fn boolean(self) -> Option<bool> {
        self.json().parse().ok().or_else(|| self.refuse("must be `true` or `false`"))
    }

    /// One of the names of an enum.
    pub fn choice<T: DeserializeOwned>(self) -> Option<T> {
        let chosen = T::deserialize(StrDeserializer::<de::value::Error>::new(&self.string()?));
        self.check(chosen.map_err(|error| {
            format!("must be {}", error.to_string().rsplit(", expected ").next().unwrap_or_default())
        }))
    }

    fn span(self) -> &'a Span {
        &self.reading.outline.spans[self.index]
    }

    /// In an object, names and values take turns.
    fn children(self) -> impl Iterator<Item = Self> + Clone {
        let within = move |index| (index < self.span().next).then_some(Self { index, ..self });
        std::iter::successors(within(self.index + 1), move |child| within(child.span().next))
    }
}

impl<'a> Object<'a> {
    /// A field that is `null` is absent. Of two with one name the last counts, as in JavaScript.
    pub fn optional(self, name: &str) -> Option<Field<'a>> {
        let (_, field) = self.fields().filter(|(other, _)| *other == name).last()?;
        (field.json() != "null").then_some(field)
    }

    pub fn required(self, name: &str) -> Option<Field<'a>> {
        let pointer = format_args!("{}/{name}", Pointer(self.0));
        let found = self.optional(name).ok_or_else(|| "is required".into());
        self.0.reading.violations.borrow_mut().check(pointer, found)
    }

    /// Refuses every other field, because a misspelt one would do nothing in silence.
    pub fn allow_only(self, known: &[&str], ignored: &[&str]) {
        for (_, field) in self.fields().filter(|(name, _)| !known.contains(name) && !ignored.contains(name)) {
            field.refuse::<()>(format!("is not a known field; expected one of `{}`", known.join("`, `")));
        }
    }

    /// Each name is as it is spelt in the JSON, without its quotes.
    pub fn fields(self) -> impl Iterator<Item = (&'a str, Field<'a>)> {
        let mut children = self.0.children();
        std::iter::from_fn(move || {
            let name = children.next()?.json();
            Some((&name[1..name.len() - 1], children.next()?))
        })
    }

    /// The object's JSON, with these names and JSON values at its end in place of any that it has.
    pub fn with(self, replacements: &[(&str, &str)]) -> String {
        let is_kept = |name| replacements.iter().all(|(replaced, _)| *replaced != name);
        let kept = self.fields().filter(|(name, _)| is_kept(*name)).map(|(name, field)| (name, field.json()));
        let fields =
            kept.chain(replacements.iter().copied()).map(|(name, json)| format!("\"{name}\":{json}"));
        format!("{{{}}}", fields.collect::<Vec<_>>().join(","))
    }
}

/// Found by walking down from the root, so that a field which breaks no rule costs nothing.
struct Pointer<'a>(Field<'a>);

impl Display for Pointer<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let target = self.0.index;
        let mut at = Field { index: 0, ..self.0 };
        while let Some((place, child)) =
            at.children().enumerate().find(|(_, child)| target < child.span().next)
            && at.index != target
        {
            if at.json().starts_with('{') {
                let name = Field { index: child.index - 1, ..at }.json();
                PointerStep(&JsonString::decode(name).ok_or(fmt::Error)?.text).fmt(formatter)?;
            } else {
                formatter.write_char('/')?;
                place.fmt(formatter)?;
            }
            at = child;
        }
        Ok(())
    }
}

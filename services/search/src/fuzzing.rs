//! This crate's parsers, for `make fuzz`. Each takes any input, and panics only on a fault.

use crate::query::Query;
use crate::{PlainQuery, PlainText, text};

pub fn query(typed: &str) {
    Query::parse(typed).ranges();
    PlainQuery::parse(typed).matches(&PlainText::of([typed]));
    let length = typed.chars().count();
    text::split(typed, &mut String::new(), |token| {
        assert!(!token.folded.is_empty() && token.span.start < token.span.end && token.span.end <= length);
    });
}

//! This crate's parsers, for `make fuzz`. Each takes any input, and panics only on a fault.

use axum::extract::FromRequestParts;
use axum::http::Request;
use futures_util::FutureExt;
use serde_json::Value;
use uuid::Uuid;

use crate::body::{Form, read_fields};
use crate::etag::{Preconditions, Revision};
use crate::json;
use crate::language::Language;
use crate::paging::Pair;

/// A form means what its JSON does, and a broken rule points at a field that is there.
pub fn form(text: &str) {
    if json::check_syntax(text).is_err() {
        return;
    }
    let repaired = serde_json::from_slice::<Value>(Form::new(text).as_bytes());
    if let Ok(sent) = serde_json::from_str::<Value>(text)
        && !text.contains("\\u0000")
    {
        assert_eq!(repaired.as_ref().ok(), Some(&sent));
    }
    let unknown = read_fields(text, |object| {
        object.allow_only(&[], &[]);
        Some(())
    });
    // A pointer cuts a long name short.
    if let (Err(unknown), Ok(repaired), ..200) = (unknown, &repaired, text.len()) {
        assert!(unknown.iter().all(|violation| repaired.pointer(&violation.pointer).is_some()));
    }
    json::is_deeper_than(text, 3);
}

pub fn headers(text: &str) {
    text.parse::<Pair<Uuid, Pair<i32, String>>>().ok();
    let request = Request::builder().header("if-match", text).header("accept-language", text);
    if let Ok((mut parts, ())) = request.body(()).map(Request::into_parts) {
        Language::from_request_parts(&mut parts, &()).now_or_never();
        if let Some(Ok(preconditions)) = Preconditions::from_request_parts(&mut parts, &()).now_or_never() {
            assert!(preconditions.check(Revision(Some(7))).is_err() || text.contains(['7', '*']));
        }
    }
}

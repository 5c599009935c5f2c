//! Reads JSON where serde's own types are too strict or too slow. Unless they check it
//! themselves, these functions take text that serde has already found to be well formed.

use std::borrow::Cow;
use std::fmt;

use serde::de::{Deserializer, IgnoredAny, SeqAccess, Visitor};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::body::{Form, malformed};
use crate::text::without_nul;
use crate::{Error, Result};

/// It also refuses an object that starts with the key which serde reserves, and could not be kept.
pub fn check_syntax(text: &str) -> Result<()> {
    match serde_json::from_str::<&RawValue>(text) {
        Ok(_) => Ok(()),
        Err(error) => Err(malformed(format!("The body is not JSON: {error}."))),
    }
}

/// An array whose entries are read later. It keeps at most one more than `LIMIT`.
pub struct RawList<'a, const LIMIT: usize>(Vec<&'a RawValue>);

impl<'a, const LIMIT: usize> RawList<'a, LIMIT> {
    pub fn within_limit(self, pointer: &str) -> Result<Vec<&'a RawValue>> {
        if self.0.len() > LIMIT {
            return Err(Error::invalid(pointer, format!("must have at most {LIMIT} entries")));
        }
        Ok(self.0)
    }
}

impl<'de: 'a, 'a, const LIMIT: usize> Deserialize<'de> for RawList<'a, LIMIT> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_seq(Self(Vec::new()))
    }
}

impl<'de: 'a, 'a, const LIMIT: usize> Visitor<'de> for RawList<'a, LIMIT> {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("an array")
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut entries: A) -> Result<Self, A::Error> {
        while let Some(entry) = entries.next_element()? {
            self.0.push(entry);
            if self.0.len() > LIMIT {
                IgnoredAny.visit_seq(entries)?;
                break;
            }
        }
        Ok(self)
    }
}

/// A JSON string, which unlike a Rust string may hold half of a surrogate pair.
pub struct JsonString<'a> {
    /// With U+FFFD for each unpaired surrogate. It is borrowed if the string had no escapes.
    pub text: Cow<'a, str>,
    pub had_unpaired_surrogate: bool,
}

impl<'a> JsonString<'a> {
    /// Gives `None` for a value that is not a string.
    pub fn decode(raw: &'a str) -> Option<Self> {
        let inside = raw.strip_prefix('"')?.strip_suffix('"')?;
        if memchr::memchr(b'\\', inside.as_bytes()).is_none() {
            return Some(Self { text: inside.into(), had_unpaired_surrogate: false });
        }
        serde_json::Deserializer::from_str(raw).deserialize_bytes(Wtf8).ok()
    }

    /// The text as Postgres can store it: with U+FFFD for each NUL too.
    pub fn repaired(self) -> Cow<'a, str> {
        match self.text {
            Cow::Owned(text) if text.contains('\0') => without_nul(&text).into(),
            text => text,
        }
    }
}

/// Asked for bytes, serde_json gives an unpaired surrogate as the three bytes `ED xx xx`.
struct Wtf8;

impl Visitor<'_> for Wtf8 {
    type Value = JsonString<'static>;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a string")
    }

    fn visit_bytes<E>(self, bytes: &[u8]) -> Result<Self::Value, E> {
        if let Ok(text) = simdutf8::basic::from_utf8(bytes) {
            return Ok(JsonString { text: text.to_owned().into(), had_unpaired_surrogate: false });
        }
        let mut text = String::with_capacity(bytes.len());
        for chunk in bytes.utf8_chunks() {
            text.push_str(chunk.valid());
            if chunk.invalid().starts_with(&[0xED]) {
                text.push(char::REPLACEMENT_CHARACTER);
            }
        }
        Ok(JsonString { text: text.into(), had_unpaired_surrogate: true })
    }
}

/// Appends the text of a [`JsonString`] in one spelling, whichever escapes it was sent with.
#[expect(clippy::ptr_arg, reason = "borrowed text is known to need no escapes")]
pub fn write_string(text: &Cow<'_, str>, out: &mut Vec<u8>) {
    match text {
        Cow::Borrowed(plain) => {
            out.push(b'"');
            out.extend_from_slice(plain.as_bytes());
            out.push(b'"');
        }
        Cow::Owned(text) => serde_json::to_writer(out, text).expect("a Vec takes every write"),
    }
}

/// For JSON from other servers, which may also hold NUL and halves of emoji.
pub fn parse_repaired(text: &str) -> Option<serde_json::Value> {
    check_syntax(text).ok()?;
    serde_json::from_slice(Form::new(text).as_bytes()).ok()
}

/// An enum's name in JSON.
pub fn name_of(variant: impl Serialize) -> String {
    serde_json::json!(variant).as_str().unwrap_or_default().into()
}

pub fn quoted(text: &str) -> String {
    serde_json::to_string(text).expect("every string is JSON")
}

/// Splits a value into its punctuation, strings and other literals, as they were written.
pub fn tokens(mut raw: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        raw = raw.trim_ascii_start();
        let bytes = raw.as_bytes();
        let length = match bytes.first()? {
            b'{' | b'}' | b'[' | b']' | b':' | b',' => 1,
            b'"' => string_length(bytes)?,
            _ => bytes.iter().position(|byte| b",]} \t\r\n".contains(byte)).unwrap_or(bytes.len()),
        };
        let token;
        (token, raw) = raw.split_at(length);
        Some(token)
    })
}

fn string_length(bytes: &[u8]) -> Option<usize> {
    let mut at = 1;
    loop {
        at += memchr::memchr2(b'"', b'\\', bytes.get(at..)?)?;
        if bytes[at] == b'"' {
            return Some(at + 1);
        }
        at += 2;
    }
}

/// Whether more than `limit` arrays and objects lie inside one another.
pub fn is_deeper_than(raw: &str, limit: usize) -> bool {
    let mut depth = 0;
    raw.len() > 2 * limit
        && tokens(raw).any(|token| {
            match token {
                "{" | "[" => depth += 1,
                "}" | "]" => depth -= 1,
                _ => {}
            }
            depth > limit
        })
}

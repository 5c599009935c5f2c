//! One item: checked field by field, and written in the one spelling that is stored and hashed.

use std::borrow::Cow;
use std::fmt;

use excerpta_foundation::json::{self, JsonString};
use excerpta_foundation::text::TextRule;
use excerpta_foundation::validation::{Checked, PointerStep, Violations};
use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;
use uuid::Uuid;

use super::{anchor, digest};
use crate::rules::{Color, ExternalId, Location, MAX_IGNORED_DEPTH, Note, Quote, WebUrl};

const NULL: &str = "null";

/// An item's fields as JSON text. One that is absent is `null`.
pub struct RawItem<'a> {
    external_id: &'a str,
    quote: &'a str,
    note: &'a str,
    location: &'a str,
    url: &'a str,
    color: &'a str,
    time: &'a str,
    anchor: &'a str,
    /// The name of an unknown field that is nested too deeply to let pass.
    too_deep: Option<Cow<'a, str>>,
}

impl<'de> Deserialize<'de> for RawItem<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(RawItem {
            external_id: NULL,
            quote: NULL,
            note: NULL,
            location: NULL,
            url: NULL,
            color: NULL,
            time: NULL,
            anchor: NULL,
            too_deep: None,
        })
    }
}

impl<'de> Visitor<'de> for RawItem<'de> {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut fields: A) -> Result<Self, A::Error> {
        while let Some((key, value)) = fields.next_entry::<&RawValue, &RawValue>()? {
            let name = JsonString::decode(key.get()).map(|key| key.text).unwrap_or_default();
            let value = value.get();
            match &*name {
                "externalId" => self.external_id = value,
                "quote" => self.quote = value,
                "note" => self.note = value,
                "location" => self.location = value,
                "url" => self.url = value,
                "color" => self.color = value,
                "time" => self.time = value,
                "anchor" => self.anchor = value,
                _ if json::is_deeper_than(value, MAX_IGNORED_DEPTH) => self.too_deep = Some(name),
                _ => {}
            }
        }
        Ok(self)
    }
}

/// Appends the item at `index` of `list` to `text`, and notes the rules that it breaks.
pub struct Reader<'a> {
    pub list: &'a str,
    pub index: usize,
    pub violations: &'a mut Violations,
    pub text: &'a mut Vec<u8>,
}

impl Reader<'_> {
    /// Gives the item's id and digest. It does so whenever the id is good, so that an id which
    /// occurs twice is reported beside the other broken rules.
    pub fn read<'a>(mut self, raw: &RawItem<'a>) -> Option<(Cow<'a, str>, Uuid)> {
        let start = self.text.len();
        self.text.push(b'{');
        let id = self.string("externalId", external_id(raw.external_id).map(Some));
        self.string("quote", required(raw.quote).and_then(|raw| prose(raw, &Quote::RULE)));
        self.string("note", prose(raw.note, &Note::RULE));
        self.string("location", prose(raw.location, &Location::RULE));
        self.string("url", url(raw.url));
        self.string("color", prose(raw.color, &Color::RULE));
        match self.field("time", time(raw.time)) {
            Some(time) => self.write(itoa::Buffer::new().format(time)),
            None => self.write(NULL),
        }
        self.write(",\"anchor\":");

        // The anchor keeps the order of its keys, which the digest must not depend on.
        let fields_digest = digest(&self.text[start..]).as_u128();
        let anchor_digest = anchor::write(raw.anchor, self.text);
        let anchor_digest = self.check("anchor", anchor_digest).unwrap_or_default();
        self.text.push(b'}');

        if let Some(name) = &raw.too_deep {
            self.check::<()>(name, Err(format!("must be at most {MAX_IGNORED_DEPTH} deep")));
        }
        Some((id?, Uuid::from_u128(fields_digest ^ anchor_digest)))
    }

    fn string<'a>(&mut self, name: &str, checked: Checked<Option<Cow<'a, str>>>) -> Option<Cow<'a, str>> {
        let value = self.field(name, checked);
        match &value {
            Some(value) => json::write_string(value, self.text),
            None => self.write(NULL),
        }
        self.text.push(b',');
        value
    }

    /// Writes the field's name, and gives its value if it has a good one.
    fn field<T>(&mut self, name: &str, checked: Checked<Option<T>>) -> Option<T> {
        self.write("\"");
        self.write(name);
        self.write("\":");
        self.check(name, checked).flatten()
    }

    fn check<T>(&mut self, name: &str, checked: Checked<T>) -> Option<T> {
        self.violations.check(format_args!("/{}/{}{}", self.list, self.index, PointerStep(name)), checked)
    }

    fn write(&mut self, json: &str) {
        self.text.extend_from_slice(json.as_bytes());
    }
}

fn required(raw: &str) -> Checked<&str> {
    if raw == NULL { Err("is required".into()) } else { Ok(raw) }
}

fn string(raw: &str) -> Checked<JsonString<'_>> {
    JsonString::decode(raw).ok_or_else(|| "must be a string".into())
}

/// Text for people. PDFs hold NUL and JavaScript halves emoji, and neither is worth losing a batch.
pub fn prose<'a>(raw: &'a str, rule: &TextRule) -> Checked<Option<Cow<'a, str>>> {
    if raw == NULL {
        return Ok(None);
    }
    let text = string(raw)?.repaired();
    rule.check(&text).map(|()| Some(text))
}

/// Text that names something, and would name something else if it were repaired.
fn exact<'a>(raw: &'a str, rule: &TextRule) -> Checked<Cow<'a, str>> {
    let JsonString { text, had_unpaired_surrogate } = string(raw)?;
    if had_unpaired_surrogate {
        return Err("must not hold an unpaired surrogate".into());
    }
    rule.check(&text).map(|()| text)
}

pub fn external_id(raw: &str) -> Checked<Cow<'_, str>> {
    exact(required(raw)?, &ExternalId::RULE)
}

pub fn url(raw: &str) -> Checked<Option<Cow<'_, str>>> {
    if raw == NULL || raw == r#""""# { Ok(None) } else { exact(raw, &WebUrl::RULE).map(Some) }
}

#[expect(
    clippy::cast_possible_truncation,
    reason = "the fraction is to be cut off, and the range is checked"
)]
fn time(raw: &str) -> Checked<Option<i64>> {
    const RANGE: std::ops::Range<f64> = i64::MIN as f64..i64::MAX as f64;
    if raw == NULL {
        return Ok(None);
    }
    if !raw.starts_with(|first: char| first == '-' || first.is_ascii_digit()) {
        return Err("must be a number of milliseconds since 1970".into());
    }
    let time = if raw.contains(['e', 'E']) {
        raw.parse().ok().filter(|time| RANGE.contains(time)).map(|time: f64| time as i64)
    } else {
        raw.split('.').next().and_then(|whole| whole.parse().ok())
    };
    time.map(Some).ok_or_else(|| "must fit in a signed 64-bit integer".into())
}

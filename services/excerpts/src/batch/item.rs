//! Items: checked field by field, and written in the one spelling that is stored and hashed.

use std::borrow::Cow;
use std::fmt;

use anyhow::Context;
use bytes::Bytes;
use excerpta_foundation::json::{self, JsonString};
use excerpta_foundation::text::TextRule;
use excerpta_foundation::validation::{Checked, PointerStep, Violations};
use uuid::Uuid;

use super::outline::{Group, NULL, RawItem};
use super::{anchor, digest};
use crate::provider::Ids;
use crate::rules::{Color, Comment, ExternalId, Location, MAX_IGNORED_DEPTH, Quote, WebUrl};

/// Room for all of a stored item but its quote and note, in most cases.
const USUAL_REST_BYTES: usize = 200;

/// The anchor comes last. Nothing before it can hold this, because strings have their quotes escaped.
const ANCHOR_NAME: &str = ",\"anchor\":";

pub struct Item {
    /// Its ref.
    pub excerpt: Uuid,
    pub digest: Uuid,
    /// The JSON object that is stored and read back.
    pub text: Bytes,
}

/// An item is `None` only if its id is bad, so that an id which occurs twice is reported beside the
/// other broken rules.
pub struct ReadGroup {
    pub first_index: usize,
    pub items: Vec<Option<Item>>,
    pub violations: Violations,
}

/// `list` names the group's list in the request.
pub fn read_group(group: &Group<'_>, list: &str, ids: Ids) -> ReadGroup {
    let size = |raw: &RawItem<'_>| raw.quote.len() + raw.note.len() + USUAL_REST_BYTES;
    let text = Vec::with_capacity(group.items.iter().map(size).sum());
    let mut reader = Reader { list: Some(list), ids, index: 0, violations: Violations::default(), text };
    let mut read = Vec::with_capacity(group.items.len());
    for (index, raw) in (group.first_index..).zip(&group.items) {
        reader.index = index;
        let start = reader.text.len();
        read.push((reader.read(raw), start..reader.text.len()));
    }
    let text = Bytes::from(reader.text);
    let items = read.into_iter().map(|(hashes, range)| {
        hashes.map(|(excerpt, digest)| Item { excerpt, digest, text: text.slice(range) })
    });
    ReadGroup { first_index: group.first_index, items: items.collect(), violations: reader.violations }
}

impl Item {
    /// An item that stands in no list. `well_formed` must be JSON.
    pub fn read(well_formed: &str, ids: Ids) -> Checked<Self> {
        let raw: RawItem<'_> = serde_json::from_str(well_formed).map_err(|_| "It must be an object")?;
        let text = Vec::with_capacity(well_formed.len() + USUAL_REST_BYTES / 2);
        let mut reader = Reader { list: None, ids, index: 0, violations: Violations::default(), text };
        let hashes = reader.read(&raw);
        match (hashes, reader.violations.iter().next()) {
            (Some((excerpt, digest)), None) => Ok(Self { excerpt, digest, text: reader.text.into() }),
            (_, broken) => Err(broken.map(ToString::to_string).unwrap_or_default()),
        }
    }
}

/// The digest that the item with this stored text had when it was read.
pub fn digest_of_stored(text: &[u8]) -> anyhow::Result<Uuid> {
    let text = str::from_utf8(text)?;
    let (fields, rest) =
        text.split_at(text.find(ANCHOR_NAME).context("an item has no anchor")? + ANCHOR_NAME.len());
    let anchor = anchor::write(rest.strip_suffix('}').context("an item has no end")?, &mut Vec::new());
    Ok(Uuid::from_u128(digest(fields.as_bytes()).as_u128() ^ anchor.map_err(anyhow::Error::msg)?))
}

struct Reader<'a> {
    list: Option<&'a str>,
    ids: Ids,
    index: usize,
    violations: Violations,
    /// The items so far, end to end.
    text: Vec<u8>,
}

impl Reader<'_> {
    /// Appends the item's text, and gives its ref and digest.
    fn read(&mut self, raw: &RawItem<'_>) -> Option<(Uuid, Uuid)> {
        let start = self.text.len();
        self.text.push(b'{');
        let id = self.string("externalId", external_id(raw.external_id).map(Some));
        self.string("quote", required(raw.quote).and_then(|raw| prose(raw, &Quote::RULE)));
        self.string("note", prose(raw.note, &Comment::RULE));
        self.string("location", prose(raw.location, &Location::RULE));
        self.string("url", url(raw.url));
        self.string("color", prose(raw.color, &Color::RULE));
        match self.field("time", time(raw.time)) {
            Some(time) => self.write(itoa::Buffer::new().format(time)),
            None => self.write(NULL),
        }
        self.write(ANCHOR_NAME);

        // The anchor keeps the order of its keys, which the digest must not depend on.
        let fields_digest = digest(&self.text[start..]).as_u128();
        let anchor_digest = anchor::write(raw.anchor, &mut self.text);
        let anchor_digest = self.check("anchor", anchor_digest).unwrap_or_default();
        self.text.push(b'}');

        if let Some(name) = &raw.too_deep {
            self.check::<()>(name, Err(format!("must be at most {MAX_IGNORED_DEPTH} deep")));
        }
        Some((self.ids.excerpt(&id?), Uuid::from_u128(fields_digest ^ anchor_digest)))
    }

    // Inlined, each name is a constant and needs no call to be copied.
    #[inline(always)]
    fn string<'a>(&mut self, name: &str, checked: Checked<Option<Cow<'a, str>>>) -> Option<Cow<'a, str>> {
        let value = self.field(name, checked);
        match &value {
            Some(value) => json::write_string(value, &mut self.text),
            None => self.write(NULL),
        }
        self.text.push(b',');
        value
    }

    /// Writes the field's name, and gives its value if it has a good one.
    #[inline(always)]
    fn field<T>(&mut self, name: &str, checked: Checked<Option<T>>) -> Option<T> {
        self.write("\"");
        self.write(name);
        self.write("\":");
        self.check(name, checked).flatten()
    }

    fn check<T>(&mut self, name: &str, checked: Checked<T>) -> Option<T> {
        let item = fmt::from_fn(|out| self.list.map_or(Ok(()), |list| write!(out, "/{list}/{}", self.index)));
        self.violations.check(format_args!("{item}{}", PointerStep(name)), checked)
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

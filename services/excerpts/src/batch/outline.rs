//! The first pass over a request body: it finds the fields and entries, and borrows each value as
//! JSON text. It stops at a list or an item of the wrong type, and at one entry too many.

use std::borrow::Cow;
use std::fmt;

use excerpta_foundation::Result;
use excerpta_foundation::json;
use excerpta_foundation::validation::{PointerStep, Violations};
use serde::de::{self, Deserialize, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

use super::Verb;
use crate::rules::{MAX_ENTRIES, MAX_IGNORED_DEPTH};

pub const NULL: &str = "null";
/// Enough work to be worth handing to another core.
const GROUP_SIZE: usize = 512;

#[derive(Default)]
pub struct Outline<'a> {
    pub title: Option<&'a str>,
    pub author: Option<&'a str>,
    pub url: Option<&'a str>,
    /// The items after the last full group.
    pub last_group: Group<'a>,
    pub removals: Vec<&'a str>,
}

/// A run of the items in the call's list.
#[derive(Default)]
pub struct Group<'a> {
    pub first_index: usize,
    pub items: Vec<RawItem<'a>>,
}

impl Group<'_> {
    fn next_index(&self) -> usize {
        self.first_index + self.items.len()
    }
}

/// A field that is absent is `null`.
pub struct RawItem<'a> {
    pub external_id: &'a str,
    pub quote: &'a str,
    pub note: &'a str,
    pub location: &'a str,
    pub url: &'a str,
    pub color: &'a str,
    pub time: &'a str,
    pub anchor: &'a str,
    /// The name of an unknown field that is nested too deeply to let pass.
    pub too_deep: Option<String>,
    has_unchecked_name: bool,
}

impl<'a> Outline<'a> {
    /// Hands each full group of items to `on_group` as soon as it is found.
    pub(super) fn of(
        body: &'a str,
        verb: Verb,
        violations: &mut Violations,
        on_group: &dyn Fn(Group<'a>),
    ) -> Result<Self> {
        let mut walk = Walk {
            verb,
            outline: Self::default(),
            violations,
            on_group,
            wanted: Wanted::Body,
            needs_syntax_check: false,
        };
        let mut deserializer = serde_json::Deserializer::from_str(body);
        let stopped = deserializer.deserialize_map(&mut walk).and_then(|()| deserializer.end()).is_err();
        if stopped || walk.needs_syntax_check {
            json::check_syntax(body)?;
        }
        if stopped {
            walk.report_wanted();
        }
        Ok(walk.outline)
    }
}

struct Walk<'a, 'v> {
    verb: Verb,
    outline: Outline<'a>,
    violations: &'v mut Violations,
    on_group: &'v dyn Fn(Group<'a>),
    wanted: Wanted,
    /// A [`Name`] held a control character, and does not tell whether it was escaped as JSON demands.
    needs_syntax_check: bool,
}

/// What the walk needs next in order to go on. If well-formed JSON stops it, this is the reason.
#[derive(Clone, Copy)]
enum Wanted {
    Body,
    List(&'static str),
    Item(&'static str, usize),
    EndOfList(&'static str),
}

impl Walk<'_, '_> {
    fn report_wanted(&mut self) {
        let (pointer, detail) = match self.wanted {
            Wanted::Body => (String::new(), "must be an object".into()),
            Wanted::List(list) => (format!("/{list}"), "must be an array".into()),
            Wanted::Item(list, index) => (format!("/{list}/{index}"), "must be an object".into()),
            Wanted::EndOfList(list) => {
                (format!("/{list}"), format!("makes this call hold more than {MAX_ENTRIES} entries"))
            }
        };
        self.violations.add(pointer, detail);
    }
}

impl<'a> Visitor<'a> for &mut Walk<'a, '_> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<A: MapAccess<'a>>(self, mut body: A) -> Result<(), A::Error> {
        let (known, unknown): (&[_], _) = match self.verb {
            Verb::Replace => (
                &["items", "title", "author", "url"],
                "is not a field of a replace, which takes `items`, `title`, `author` and `url`",
            ),
            Verb::Patch => (
                &["upsert", "remove", "title", "author", "url"],
                "is not a field of a patch, which takes `upsert`, `remove`, `title`, `author` and `url`",
            ),
            Verb::Begin => {
                (&["title", "author", "url"], "is not a field here, where `title`, `author` and `url` are")
            }
            Verb::Stage => (&["items"], "is not a field of a page, which takes only `items`"),
        };
        let mut unseen = known.to_vec();
        while let Some(Name(key)) = body.next_key()? {
            self.needs_syntax_check |= key.iter().any(u8::is_ascii_control);
            let key = String::from_utf8_lossy(&key);
            let Some(name) = unseen.extract_if(.., |name| *name == key).next() else {
                let problem = if known.contains(&&*key) { "must appear only once" } else { unknown };
                self.violations.add(PointerStep(&key), problem);
                body.next_value::<de::IgnoredAny>()?;
                continue;
            };
            match name {
                "title" => self.outline.title = Some(body.next_value().map(RawValue::get)?),
                "author" => self.outline.author = Some(body.next_value().map(RawValue::get)?),
                "url" => self.outline.url = Some(body.next_value().map(RawValue::get)?),
                _ => body.next_value_seed(List { walk: self, name })?,
            }
        }
        if unseen.contains(&"items") {
            self.violations.add("/items", "is required; `[]` removes every item");
        }
        Ok(())
    }
}

struct List<'a, 'v, 'w> {
    walk: &'w mut Walk<'a, 'v>,
    name: &'static str,
}

impl<'a> DeserializeSeed<'a> for List<'a, '_, '_> {
    type Value = ();

    fn deserialize<D: Deserializer<'a>>(self, deserializer: D) -> Result<(), D::Error> {
        self.walk.wanted = Wanted::List(self.name);
        deserializer.deserialize_seq(self)
    }
}

impl<'a> Visitor<'a> for List<'a, '_, '_> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("an array")
    }

    fn visit_seq<A: SeqAccess<'a>>(self, mut entries: A) -> Result<(), A::Error> {
        let Self { walk: Walk { outline, wanted, on_group, needs_syntax_check, .. }, name } = self;
        let Outline { last_group: group, removals, .. } = outline;
        while group.next_index() + removals.len() <= MAX_ENTRIES.into() {
            if name == "remove" {
                let Some(id) = entries.next_element()? else { return Ok(()) };
                removals.push(RawValue::get(id));
            } else {
                *wanted = Wanted::Item(name, group.next_index());
                let Some(item) = entries.next_element::<RawItem<'a>>()? else { return Ok(()) };
                *needs_syntax_check |= item.has_unchecked_name;
                group.items.push(item);
                if group.items.len() == GROUP_SIZE {
                    let next =
                        Group { first_index: group.next_index(), items: Vec::with_capacity(GROUP_SIZE) };
                    on_group(std::mem::replace(group, next));
                }
            }
        }
        *wanted = Wanted::EndOfList(name);
        Err(de::Error::custom("too many entries"))
    }
}

impl<'a> Deserialize<'a> for RawItem<'a> {
    fn deserialize<D: Deserializer<'a>>(deserializer: D) -> Result<Self, D::Error> {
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
            has_unchecked_name: false,
        })
    }
}

impl<'a> Visitor<'a> for RawItem<'a> {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<A: MapAccess<'a>>(mut self, mut fields: A) -> Result<Self, A::Error> {
        while let Some(Name(name)) = fields.next_key()? {
            let value = fields.next_value().map(RawValue::get)?;
            match &*name {
                b"externalId" => self.external_id = value,
                b"quote" => self.quote = value,
                b"note" => self.note = value,
                b"location" => self.location = value,
                b"url" => self.url = value,
                b"color" => self.color = value,
                b"time" => self.time = value,
                b"anchor" => self.anchor = value,
                unknown => self.ignore(unknown, value),
            }
        }
        Ok(self)
    }
}

impl RawItem<'_> {
    fn ignore(&mut self, name: &[u8], value: &str) {
        self.has_unchecked_name |= name.iter().any(u8::is_ascii_control);
        if json::is_deeper_than(value, MAX_IGNORED_DEPTH) {
            self.too_deep = Some(String::from_utf8_lossy(name).into_owned());
        }
    }
}

/// A field's name. Bytes are the quickest to read, and let an unknown name hold an unpaired surrogate.
#[derive(serde::Deserialize)]
#[serde(transparent)]
struct Name<'a>(#[serde(borrow)] Cow<'a, [u8]>);

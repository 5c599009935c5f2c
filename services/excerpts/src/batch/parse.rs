//! Walks a request body once, borrowing every value from it, and collects all broken rules.

use std::collections::hash_map::Entry;
use std::fmt;
use std::sync::Arc;

use excerpta_foundation::Result;
use excerpta_foundation::json::{self, JsonString};
use excerpta_foundation::text::TextRule;
use excerpta_foundation::validation::{PointerStep, Violations};
use foldhash::HashMap;
use serde::de::{self, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

use super::item::{self, RawItem, Reader};
use super::{Batch, Item, NamedDetails, Verb, Wish};
use crate::provider::Ids;
use crate::rules::{Author, MAX_ENTRIES, Title};

pub fn parse(body: &str, verb: Verb, ids: Ids) -> Result<Batch> {
    let mut parser = Parser {
        verb,
        ids,
        details: NamedDetails::default(),
        items: Vec::new(),
        // Stored items also spell out their absent fields.
        text: Vec::with_capacity(body.len() + body.len() / 4),
        wishes: HashMap::default(),
        entries: 0,
        violations: Violations::default(),
        wanted: Wanted::Body,
    };
    let mut deserializer = serde_json::Deserializer::from_str(body);
    if deserializer.deserialize_map(&mut parser).and_then(|()| deserializer.end()).is_err() {
        json::check_syntax(body)?;
        parser.report_wanted();
    }
    let Parser { details, items, text, wishes, violations, .. } = parser;
    violations.into_result()?;
    Ok(Batch { verb, details, items, text: Arc::new(text), wishes })
}

struct Parser {
    verb: Verb,
    ids: Ids,
    details: NamedDetails,
    items: Vec<Item>,
    text: Vec<u8>,
    wishes: HashMap<uuid::Uuid, Wish>,
    entries: u16,
    violations: Violations,
    wanted: Wanted,
}

/// What the parser needs next in order to go on. If well-formed JSON stops it, this is the reason.
#[derive(Clone, Copy)]
enum Wanted {
    Body,
    List(&'static str),
    Item(&'static str, usize),
    EndOfList(&'static str),
}

impl Verb {
    fn fields(self) -> &'static [&'static str] {
        match self {
            Self::Replace { .. } => &["items", "title", "author", "url"],
            Self::Patch => &["upsert", "remove", "title", "author", "url"],
        }
    }

    fn unknown_field(self) -> &'static str {
        match self {
            Self::Replace { .. } => {
                "is not a field of a replace, which takes `items`, `title`, `author` and `url`"
            }
            Self::Patch => {
                "is not a field of a patch, which takes `upsert`, `remove`, `title`, `author` and `url`"
            }
        }
    }
}

impl Parser {
    fn report_wanted(&mut self) {
        match self.wanted {
            Wanted::Body => self.violations.add("", "must be an object"),
            Wanted::List(list) => self.violations.add(format_args!("/{list}"), "must be an array"),
            Wanted::Item(list, index) => {
                self.violations.add(format_args!("/{list}/{index}"), "must be an object");
            }
            Wanted::EndOfList(list) => self.violations.add(
                format_args!("/{list}"),
                format!("makes this call hold more than {MAX_ENTRIES} entries"),
            ),
        }
    }

    fn count_entry<E: de::Error>(&mut self, list: &'static str) -> Result<(), E> {
        self.entries += 1;
        if self.entries > MAX_ENTRIES {
            self.wanted = Wanted::EndOfList(list);
            return Err(E::custom("too many entries"));
        }
        Ok(())
    }

    fn detail(&mut self, name: &str, raw: &RawValue) {
        let text = |rule: &TextRule| item::prose(raw.get(), rule);
        let (detail, checked) = match name {
            "title" => (&mut self.details.title, text(&Title::RULE)),
            "author" => (&mut self.details.author, text(&Author::RULE)),
            _ => (&mut self.details.url, item::url(raw.get())),
        };
        let value = self.violations.check(format_args!("/{name}"), checked);
        *detail = value.map(|value| value.map(String::from));
    }

    fn item(&mut self, list: &str, index: usize, raw: &RawItem<'_>) {
        let start = self.text.len();
        let reader = Reader { list, index, violations: &mut self.violations, text: &mut self.text };
        let Some((external_id, digest)) = reader.read(raw) else { return };
        let excerpt = self.ids.excerpt(&external_id);
        let clash = match self.wishes.entry(excerpt) {
            Entry::Vacant(wish) => {
                wish.insert(Wish::Write(self.items.len()));
                self.items.push(Item { excerpt, digest, text: start..self.text.len() });
                return;
            }
            Entry::Occupied(wish) if matches!(wish.get(), Wish::Remove) => "must not also be in `remove`",
            Entry::Occupied(_) => "must differ from that of every earlier item",
        };
        self.violations.add(format_args!("/{list}/{index}/externalId"), clash);
    }

    fn removal(&mut self, index: usize, raw: &RawValue) {
        let pointer = format_args!("/remove/{index}");
        let Some(external_id) = self.violations.check(pointer, item::external_id(raw.get())) else { return };
        let wish = self.wishes.entry(self.ids.excerpt(&external_id)).or_insert(Wish::Remove);
        if matches!(wish, Wish::Write(_)) {
            self.violations.add(pointer, "must not also be in `upsert`");
        }
    }
}

impl<'de> Visitor<'de> for &mut Parser {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut body: A) -> Result<(), A::Error> {
        let known = self.verb.fields();
        let mut seen = Vec::new();
        while let Some(key) = body.next_key::<&RawValue>()? {
            let key = JsonString::decode(key.get()).map(|key| key.text).unwrap_or_default();
            let Some(&name) = known.iter().find(|name| **name == key && !seen.contains(*name)) else {
                let problem =
                    if known.contains(&&*key) { "must appear only once" } else { self.verb.unknown_field() };
                self.violations.add(PointerStep(&key), problem);
                body.next_value::<de::IgnoredAny>()?;
                continue;
            };
            seen.push(name);
            match name {
                "items" | "upsert" | "remove" => body.next_value_seed(List { parser: self, name })?,
                _ => self.detail(name, body.next_value()?),
            }
        }
        if known.contains(&"items") && !seen.contains(&"items") {
            self.violations.add("/items", "is required; `[]` removes every item");
        }
        Ok(())
    }
}

struct List<'a> {
    parser: &'a mut Parser,
    name: &'static str,
}

impl<'de> DeserializeSeed<'de> for List<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        self.parser.wanted = Wanted::List(self.name);
        deserializer.deserialize_seq(self)
    }
}

impl<'de> Visitor<'de> for List<'_> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("an array")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut entries: A) -> Result<(), A::Error> {
        let Self { parser, name } = self;
        for index in 0.. {
            if name == "remove" {
                let Some(raw) = entries.next_element()? else { break };
                parser.removal(index, raw);
            } else {
                parser.wanted = Wanted::Item(name, index);
                let Some(raw) = entries.next_element()? else { break };
                parser.item(name, index, &raw);
            }
            parser.count_entry(name)?;
        }
        Ok(())
    }
}

//! What a client sends: checked, and turned into the fields of an item.

use std::borrow::Cow;
use std::collections::HashSet;
use std::fmt;

use excerpta_excerpts::import::Shelf;
use excerpta_excerpts::rules::{Color, Comment, Location, MAX_ENTRIES, Quote, WebUrl};
use excerpta_foundation::json::{JsonString, RawList};
use excerpta_foundation::text::{Shape, TextRule};
use excerpta_foundation::validation::{Checked, Violations};
use excerpta_foundation::{Error, Result, body, heavy};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use url::Url;

use super::identity::Identity;
use super::time::Time;
use crate::highlight::Highlight;
use crate::import::naming::{self, UNTITLED};

pub const CATEGORIES: [&str; 5] = ["books", "articles", "tweets", "podcasts", "supplementals"];
/// Readwise's limit for an author. A title or an author is then cut to ours.
const NAME: TextRule = TextRule::up_to(1024);
const WORD: TextRule = TextRule::up_to(64);
const ANY_URL: TextRule = TextRule::up_to(4000);
/// Reading apps link to themselves by schemes of their own.
const LINK: TextRule = TextRule::up_to(4000).shaped(&Shape {
    name: "a URL of the web or of an app",
    pattern: "",
    fits: |text| {
        let is_harmless = |url: Url| !["javascript", "vbscript", "data"].contains(&url.scheme());
        text.is_empty() || Url::parse(text).is_ok_and(is_harmless)
    },
});

#[derive(Deserialize)]
struct Body<'a> {
    #[serde(borrow)]
    highlights: RawList<'a, { MAX_ENTRIES as usize }>,
}

type Raw<'a> = Option<&'a RawValue>;

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Sent<'a> {
    text: Raw<'a>,
    note: Raw<'a>,
    location: Raw<'a>,
    location_type: Raw<'a>,
    color: Raw<'a>,
    chapter: Raw<'a>,
    highlighted_at: Raw<'a>,
    highlight_url: Raw<'a>,
    /// A patch's name for `highlight_url`.
    url: Raw<'a>,
    title: Raw<'a>,
    author: Raw<'a>,
    source_url: Raw<'a>,
    source_type: Raw<'a>,
    image_url: Raw<'a>,
    category: Raw<'a>,
}

/// `None` leaves a stored field as it is, and `""` clears it.
#[derive(Default)]
pub struct Fields {
    pub text: Option<String>,
    pub note: Option<String>,
    pub location: Option<String>,
    pub location_type: Option<String>,
    pub color: Option<String>,
    pub link: Option<String>,
}

/// An entry is large, and is moved from list to list.
pub type Entries = Vec<Box<Entry>>;

/// A highlight of a `POST`.
pub struct Entry {
    pub identity: Identity,
    pub shelf: Shelf,
    pub facts: Facts,
    pub fields: Fields,
    pub time: Option<Time>,
    chapter: Option<String>,
    notes_elsewhere: Vec<String>,
    /// A book keeps only one, and only of the web.
    source_url: Option<String>,
}

/// What Readwise knows of a book, and a source does not.
#[derive(Default)]
pub struct Facts {
    pub category: Option<&'static str>,
    pub source_type: Option<String>,
    pub cover_url: Option<String>,
}

/// What an item has no field for.
#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Anchor {
    /// A Kindle import calls it `unit`.
    #[serde(alias = "unit", skip_serializing_if = "Option::is_none")]
    pub location_type: Option<String>,
    /// One that is not of the web.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub highlight_url: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none", skip_deserializing)]
    chapter: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none", skip_deserializing)]
    source_url: Option<String>,
}

impl Anchor {
    /// Another plugin's may hold anything.
    pub fn of(item: &Highlight) -> Self {
        let anchor = item.anchor.as_ref().and_then(|anchor| serde_json::from_str::<Self>(anchor.get()).ok());
        anchor.filter(|it| LINK.check_optional(it.highlight_url.as_deref()).is_ok()).unwrap_or_default()
    }
}

pub fn link_of(item: &Highlight) -> Option<String> {
    item.url.clone().or_else(|| Anchor::of(item).highlight_url)
}

/// As a link of the web, or else as one of an app.
pub fn sort_link(link: Option<String>) -> (Option<String>, Option<String>) {
    match filled(link) {
        Some(link) if WebUrl::RULE.check(&link).is_ok() => (Some(link), None),
        other => (None, other),
    }
}

fn joined<'a>(notes: impl Iterator<Item = &'a String>) -> String {
    let mut seen = HashSet::new();
    let distinct: Vec<&str> =
        notes.map(|note| note.trim()).filter(|note| !note.is_empty() && seen.insert(*note)).collect();
    Comment::RULE.cut(&distinct.join("\n\n")).into()
}

fn filled(text: Option<String>) -> Option<String> {
    text.filter(|text| !text.trim().is_empty())
}

pub fn read_entries(text: &str) -> Result<Entries> {
    let sent = body::parse::<Body<'_>>(text)?.highlights.within_limit("/highlights")?;
    if sent.is_empty() {
        return Err(Error::invalid("/highlights", "must not be empty"));
    }
    let (mut all, mut violations) = (Vec::with_capacity(sent.len()), Violations::default());
    let read = |(index, raw)| {
        let mut violations = Violations::default();
        (Reader { index: Some(index), violations: &mut violations }.entry(raw), violations)
    };
    for (entry, broken) in heavy::map_on_all_cores(sent.into_iter().enumerate().collect(), read) {
        all.extend(entry);
        violations.append(broken);
    }
    violations.into_result().map(|()| all)
}

pub fn read_patch(text: &str) -> Result<Fields> {
    let (sent, mut violations) = (body::parse::<Sent<'_>>(text)?, Violations::default());
    let fields = Reader { index: None, violations: &mut violations }.fields(&sent, "url", sent.url);
    violations.into_result().map(|()| fields)
}

struct Reader<'a> {
    /// Its place in `highlights`.
    index: Option<usize>,
    violations: &'a mut Violations,
}

impl Reader<'_> {
    fn entry(&mut self, raw: &RawValue) -> Option<Box<Entry>> {
        let sent =
            raw.get().starts_with('{').then(|| serde_json::from_str::<Sent<'_>>(raw.get()).ok()).flatten();
        let sent =
            self.check("", sent.ok_or_else(|| "must be an object that names no field twice".into()))?;
        self.check("/text", sent.text.ok_or_else(|| "is required".into()));
        let mut fields = self.fields(&sent, "highlight_url", sent.highlight_url);
        fields.link = filled(fields.link);
        let title = filled(self.text("title", sent.title, &NAME));
        let author = self.text("author", sent.author, &NAME).unwrap_or_default();
        let source_url = filled(self.text("source_url", sent.source_url, &ANY_URL));
        let (web_url, app_url) = sort_link(source_url.clone());
        let time = filled(self.text("highlighted_at", sent.highlighted_at, &NAME));
        Some(Box::new(Entry {
            identity: Identity::new(fields.text.as_deref().unwrap_or_default(), fields.link.as_deref()),
            shelf: naming::shelf(title.as_deref().unwrap_or(UNTITLED), &author, web_url),
            facts: Facts {
                category: self.category(sent.category).or(app_url.is_some().then_some("articles")),
                source_type: filled(self.text("source_type", sent.source_type, &WORD)),
                cover_url: sent
                    .image_url
                    .and_then(|raw| sort_link(Some(JsonString::decode(raw.get())?.repaired().into())).0),
            },
            fields,
            time: time.and_then(|time| self.check("/highlighted_at", Time::read(&time))),
            chapter: filled(self.text("chapter", sent.chapter, &NAME)),
            notes_elsewhere: Vec::new(),
            source_url,
        }))
    }

    fn fields(&mut self, sent: &Sent<'_>, link_name: &str, link: Raw<'_>) -> Fields {
        let number = sent.location.map(RawValue::get).filter(|json| json.parse::<f64>().is_ok());
        Fields {
            text: self.text("text", sent.text, &Quote::RULE),
            note: self.text("note", sent.note, &Comment::RULE),
            location: match number {
                Some(number) => self.check("/location", Location::RULE.check(number).map(|()| number.into())),
                None => self.text("location", sent.location, &Location::RULE),
            },
            location_type: self.text("location_type", sent.location_type, &WORD),
            color: self.text("color", sent.color, &Color::RULE),
            link: self.text(link_name, link, &LINK).map(|link| link.trim().into()),
        }
    }

    fn category(&mut self, raw: Raw<'_>) -> Option<&'static str> {
        let name = filled(self.text("category", raw, &WORD))?;
        let known = CATEGORIES.into_iter().find(|known| {
            known.trim_end_matches('s').eq_ignore_ascii_case(name.trim_end_matches(['s', 'S']))
        });
        self.check("/category", known.ok_or_else(|| format!("must be one of `{}`", CATEGORIES.join("`, `"))))
    }

    fn text(&mut self, name: &str, raw: Raw<'_>, rule: &TextRule) -> Option<String> {
        let text =
            JsonString::decode(raw?.get()).map(JsonString::repaired).ok_or_else(|| "must be a string".into());
        let text = text.and_then(|text| rule.check(&text).map(|()| text));
        self.check(format_args!("/{name}"), text).map(Cow::into_owned)
    }

    fn check<T>(&mut self, step: impl fmt::Display, checked: Checked<T>) -> Option<T> {
        let entry = fmt::from_fn(|out| self.index.map_or(Ok(()), |index| write!(out, "/highlights/{index}")));
        self.violations.check(format_args!("{entry}{step}"), checked)
    }
}

impl Entry {
    pub fn text(&self) -> &str {
        self.fields.text.as_deref().unwrap_or_default()
    }

    /// For two entries of one call that are one highlight. Without a link, a note at another place is another note.
    pub fn follow(&mut self, earlier: Self) {
        let (fields, Fields { note, location, location_type, color, link, .. }) =
            (&mut self.fields, earlier.fields);
        self.notes_elsewhere = earlier.notes_elsewhere;
        if self.identity.link.is_none() && fields.location.is_some() && fields.location != location {
            self.notes_elsewhere.extend(note);
        } else {
            fields.note = fields.note.take().or(note);
        }
        for (field, earlier) in [
            (&mut fields.location, location),
            (&mut fields.location_type, location_type),
            (&mut fields.color, color),
            (&mut fields.link, link),
            (&mut self.chapter, earlier.chapter),
        ] {
            *field = field.take().or(earlier);
        }
        self.time = self.time.or(earlier.time);
    }

    pub fn into_item(self, external_id: String) -> Highlight {
        let Fields { text, note, location, location_type, color, link } = self.fields;
        let (url, highlight_url) = sort_link(link);
        let note = if self.notes_elsewhere.is_empty() {
            note
        } else {
            Some(joined(self.notes_elsewhere.iter().chain(&note)))
        };
        let anchor =
            Anchor { location_type, highlight_url, chapter: self.chapter, source_url: self.source_url };
        Highlight {
            external_id,
            quote: text.unwrap_or_default(),
            note,
            location,
            url,
            color,
            time: self.time.map(Time::ms),
            anchor: Some(anchor)
                .filter(|it| *it != Anchor::default())
                .as_ref()
                .and_then(crate::highlight::anchor_of),
        }
    }
}

impl Facts {
    pub fn update(&mut self, later: Self) {
        self.category = later.category.or(self.category);
        self.source_type = later.source_type.or(self.source_type.take());
        self.cover_url = later.cover_url.or(self.cover_url.take());
    }
}

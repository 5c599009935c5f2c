//! The line that says what a clipping is, where it is and when it was made, in any of a Kindle's languages.

use serde::{Deserialize, Serialize};

use crate::import::dates::Date;

const MAX_BYTES: usize = 400;
const BOOKMARK: [&str; 10] = [
    "bookmark",
    "lesezeichen",
    "marcador",
    "signet",
    "segnalibro",
    "bladwijzer",
    "закладка",
    "ブックマーク",
    "书签",
    "書籤",
];
const NOTE: [&str; 8] = ["note", "notiz", "nota", "notitie", "заметка", "メモ", "笔记", "筆記"];
const HIGHLIGHT: [&str; 12] = [
    "highlight",
    "clip",
    "markier",
    "marker",
    "subraya",
    "surlign",
    "evidenzia",
    "destaque",
    "отрывок",
    "ハイライト",
    "标注",
    "標註",
];
const BEFORE_LOCATION: [&str; 6] = ["loc", "pos", "emplacement", "место", "позици", "位置"];
const BEFORE_PAGE: [&str; 6] = ["page", "seite", "página", "pagina", "странице", "第"];

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Highlight,
    Note,
    Bookmark,
}

/// In a book's locations, or for a PDF in its pages. It is stored as the excerpt's anchor.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Span {
    pub unit: Unit,
    pub start: u32,
    pub end: u32,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Unit {
    Location,
    /// A page that is numbered `xii`.
    Preface,
    Page,
}

pub struct Heading<'a> {
    pub kind: Kind,
    pub span: Option<Span>,
    /// As it is printed, which may be in Roman numerals.
    page: Option<String>,
    date: &'a str,
}

impl<'a> Heading<'a> {
    pub fn read(line: &'a str) -> Option<Self> {
        let line = line.trim().strip_prefix(['-', '–', '—']).filter(|line| line.len() <= MAX_BYTES)?;
        let has_date =
            |(_, last): &(&str, &str)| last.contains(':') || !has_any(&last.to_lowercase(), &BEFORE_LOCATION);
        let (place, date) = line.rsplit_once(['|', '｜']).filter(has_date).unwrap_or((line, ""));
        let place = place.to_lowercase();
        let page = page_in(&place);
        let location = BEFORE_LOCATION.iter().find_map(|word| Some(place.split_once(word)?.1));
        let span =
            location.and_then(|after| span_in(after, Unit::Location)).or_else(|| span_in(page?, Unit::Page));
        let span = span.or_else(|| roman_span(page?));
        let kind = match () {
            () if has_any(&place, &BOOKMARK) => Kind::Bookmark,
            () if has_any(&place, &NOTE) => Kind::Note,
            () if has_any(&place, &HIGHLIGHT) || (span.is_some() && !date.is_empty()) => Kind::Highlight,
            () => return None,
        };
        (span.is_some() || !date.is_empty()).then(|| Self { kind, span, page: page.map(String::from), date })
    }

    pub fn time(&self) -> Option<i64> {
        Date::read(self.date)?.settled(None)
    }

    pub fn location(&self) -> Option<String> {
        let location =
            self.span.filter(|span| span.unit == Unit::Location).map(|Span { start, end, .. }| {
                if start == end { format!("Loc. {start}") } else { format!("Loc. {start}-{end}") }
            });
        let page = self.page.as_ref().map(|page| format!("p. {page}"));
        page.into_iter().chain(location).reduce(|page, location| format!("{page}, {location}"))
    }
}

fn has_any(text: &str, words: &[&str]) -> bool {
    words.iter().any(|word| text.contains(word))
}

fn page_in(place: &str) -> Option<&str> {
    let japanese = || place.split_once("ページ").map(|(before, _)| before);
    let after =
        BEFORE_PAGE.iter().find_map(|word| Some(place.split_once(word)?.1)).or_else(japanese)?.trim_start();
    let label = after.split(|it: char| !it.is_ascii_alphanumeric() && !matches!(it, '-' | '–')).next()?;
    let once =
        label.split_once(['-', '–']).filter(|(first, last)| first == last).map_or(label, |(first, _)| first);
    Some(once).filter(|label| !label.is_empty())
}

fn roman_span(page: &str) -> Option<Span> {
    let number = |numeral: &str| {
        let value = |letter| Some([1, 5, 10, 50, 100]["ivxlc".find(letter)?]);
        let values: Vec<i32> = numeral.chars().map(value).collect::<Option<_>>()?;
        let signed =
            |(at, value): (usize, &i32)| if values.get(at + 1) > Some(value) { -value } else { *value };
        u32::try_from(values.iter().enumerate().map(signed).sum::<i32>()).ok()
    };
    let (first, last) = page.split_once(['-', '–']).unwrap_or((page, page));
    let start = number(first)?;
    Some(Span { unit: Unit::Preface, start, end: number(last)?.max(start) })
}

/// Old Kindles cut the end short: `1846-49`.
fn span_in(text: &str, unit: Unit) -> Option<Span> {
    let digits = |text: &str| -> (String, usize) {
        let length = text.find(|it: char| !it.is_ascii_digit() && it != ',').unwrap_or(text.len());
        (text[..length].replace(',', ""), length)
    };
    let text = text.split('|').next()?.trim_start_matches(|it: char| !it.is_ascii_digit());
    let (first, length) = digits(text);
    let start: u32 = first.parse().ok()?;
    let after = ["-", "–", " - ", " t/m "].iter().find_map(|dash| text[length..].strip_prefix(dash));
    let end = after.map(|after| digits(after).0).and_then(|last| {
        let (written, modulus) =
            (last.parse::<u32>().ok()?, 10_u32.checked_pow(last.len().try_into().ok()?)?);
        let end =
            if last.len() < first.len() { (start - start % modulus).checked_add(written)? } else { written };
        if end < start && last.len() < first.len() { end.checked_add(modulus) } else { Some(end) }
    });
    Some(Span { unit, start, end: end.unwrap_or(start).max(start) })
}

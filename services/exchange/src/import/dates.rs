//! Dates as Kindles, spreadsheets and people write them. One with no zone is in UTC.

use std::sync::LazyLock;

use foldhash::HashMap;
use jiff::civil::DateTime;
use jiff::tz::Offset;
use serde::Deserialize;
use utoipa::ToSchema;

const MAX_BYTES: usize = 200;
/// A spreadsheet's number for 1 January 1970.
const EPOCH_SERIAL: f64 = 25_569.0;
/// Any start of one of these, from three letters on, names its month.
const MONTHS: [&str; 12] = [
    "january januar januari jänner enero janvier gennaio janeiro января январь",
    "february februar februari febrero février febbraio fevereiro февраля февраль",
    "march märz mrz marzo mars maart mrt março марта",
    "april abril avril aprile апреля апрель",
    "may mayo maggio mei maio мая май",
    "june juni junio juin giugno junho июня июнь",
    "july juli julio juillet luglio julho июля июль",
    "august augustus agosto août августа",
    "september septiembre septembre settembre setembro сентября сентябрь",
    "october oktober octubre octobre ottobre outubro октября октябрь",
    "november noviembre novembre novembro ноября ноябрь",
    "december dezember diciembre décembre dicembre dezembro декабря декабрь",
];
/// In hours. Names that mean several zones, such as CST and IST, are not here.
const ZONES: [(&str, i64); 10] = [
    ("est", -5),
    ("edt", -4),
    ("cdt", -5),
    ("mst", -7),
    ("mdt", -6),
    ("pst", -8),
    ("pdt", -7),
    ("cet", 1),
    ("cest", 2),
    ("jst", 9),
];

static MONTH_NUMBERS: LazyLock<HashMap<&str, i64>> = LazyLock::new(|| {
    let names =
        MONTHS.iter().zip(1..).flat_map(|(names, month)| names.split(' ').map(move |name| (name, month)));
    let starts = |(name, month): (&'static str, i64)| {
        name.char_indices().skip(2).map(move |(at, last)| (&name[..at + last.len_utf8()], month))
    };
    names.flat_map(starts).collect()
});

#[derive(Clone, Copy, PartialEq, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub enum DateOrder {
    DayFirst,
    MonthFirst,
}

/// In milliseconds since 1970.
#[derive(Clone, Copy)]
pub enum Date {
    Plain(i64),
    /// Only this order makes a date of it.
    Telling(DateOrder, i64),
    Ambiguous {
        day_first: i64,
        month_first: i64,
    },
}

#[derive(Clone, Copy, PartialEq)]
enum Token<'a> {
    Digits(&'a str),
    Word(&'a str),
    Mark(char),
}

use Token::{Digits, Mark, Word};

impl Date {
    pub fn read(text: &str) -> Option<Self> {
        let text = Some(text).filter(|text| text.len() <= MAX_BYTES)?.to_lowercase();
        let mut tokens = tokens_of(&text);
        match tokens[..] {
            [Digits(days)] | [Digits(days), Mark('.' | ','), Digits(_)] if days.len() == 5 => {
                return from_serial(&text);
            }
            [Digits(count)] => return from_number(count),
            _ => {}
        }
        let since_midnight = take_time(&mut tokens)?;
        let at = |year: &str, month, day| Some(midnight(year, month, day)? + since_midnight);
        let numbers: Vec<&str> =
            tokens.iter().filter_map(|token| if let Digits(it) = token { Some(*it) } else { None }).collect();
        let month = tokens
            .iter()
            .rev()
            .find_map(|token| if let Word(it) = token { MONTH_NUMBERS.get(it) } else { None });
        match (&numbers[..], month) {
            (&[year, day], Some(month)) if year.len() == 4 => at(year, *month, number(day)).map(Self::Plain),
            (&[day, year], Some(month)) => at(year, *month, number(day)).map(Self::Plain),
            (&[year, month, day], _) if year.len() == 4 || text.contains('年') => {
                at(year, number(month), number(day)).map(Self::Plain)
            }
            // The year of `24-01-15` could be at either end.
            (&[_, _, year], None) if year.len() == 2 && tokens.contains(&Mark('-')) => None,
            (&[a, b, year], None) => match (at(year, number(b), number(a)), at(year, number(a), number(b))) {
                (Some(day_first), Some(month_first)) if day_first == month_first => {
                    Some(Self::Plain(day_first))
                }
                (Some(day_first), Some(month_first)) => Some(Self::Ambiguous { day_first, month_first }),
                (Some(time), None) => Some(Self::Telling(DateOrder::DayFirst, time)),
                (None, time) => Some(Self::Telling(DateOrder::MonthFirst, time?)),
            },
            _ => None,
        }
    }

    pub fn settled(self, order: Option<DateOrder>) -> Option<i64> {
        match self {
            Self::Plain(time) | Self::Telling(_, time) => Some(time),
            Self::Ambiguous { day_first, month_first } => {
                order.map(|order| if order == DateOrder::DayFirst { day_first } else { month_first })
            }
        }
    }
}

fn tokens_of(mut text: &str) -> Vec<Token<'_>> {
    let mut tokens = Vec::with_capacity(24);
    while let Some(first) = text.chars().next() {
        let run = |belongs: fn(char) -> bool| text.find(|it| !belongs(it)).unwrap_or(text.len());
        let (length, token) = match first {
            '0'..='9' => (run(|it| it.is_ascii_digit()), Some(Digits as fn(_) -> _)),
            _ if first.is_alphabetic() => (run(char::is_alphabetic), Some(Word as fn(_) -> _)),
            _ => (first.len_utf8(), None),
        };
        if !first.is_whitespace() {
            tokens.push(token.map_or(Mark(first), |token| token(&text[..length])));
        }
        text = &text[length..];
    }
    tokens
}

/// A number that is too long for any part of a date counts as one that is out of range.
fn number(digits: &str) -> i64 {
    digits.parse::<u16>().map_or(i64::from(u16::MAX), i64::from)
}

/// Takes out the time of day and its zone, and gives the milliseconds from midnight in UTC. `None` if they are wrong.
fn take_time(tokens: &mut Vec<Token<'_>>) -> Option<i64> {
    let time_at = |start: usize| match tokens[start..] {
        [Digits(hour), Mark(':' | '：') | Word("h"), Digits(minute), ..]
        | [Digits(hour), Mark('.'), Digits(minute), Word("uhr"), ..] => {
            Some((start, number(hour), number(minute)))
        }
        _ => None,
    };
    let Some((start, hour, minute)) = (0..tokens.len()).find_map(time_at) else { return Some(0) };
    let (second, millisecond, rest) = match &tokens[start + 3..] {
        [Mark(':'), Digits(second), Mark('.'), Digits(fraction), rest @ ..] => {
            (number(second), number(&format!("{fraction:0<3}")[..3]), rest)
        }
        [Mark(':' | '：'), Digits(second), rest @ ..] => (number(second), 0, rest),
        rest => (0, 0, rest),
    };
    let says = |letters: [&str; 2], signs: [&str; 4]| {
        matches!(rest, [Word(word), ..] if letters.contains(word))
            || tokens
                .iter()
                .any(|token| matches!(token, Word(word) if signs.iter().any(|sign| word.contains(sign))))
    };
    let hour = match hour {
        0..12 if says(["pm", "p"], ["下午", "午後", "晚上", "오후"]) => hour + 12,
        12 if says(["am", "a"], ["上午", "午前", "凌晨", "오전"]) => 0,
        _ => hour,
    };
    let words = rest.iter().take_while(|token| matches!(token, Word(_) | Mark('.'))).count();
    let (offset_minutes, taken) = match rest[words..] {
        [Mark(sign @ ('+' | '-' | '−')), Digits(hours), ref after @ ..] => {
            let (minutes, length) = match after {
                [Mark(':'), Digits(minutes), ..] => (number(hours) * 60 + number(minutes), 4),
                _ if hours.len() > 2 => (number(hours) / 100 * 60 + number(hours) % 100, 2),
                _ => (number(hours) * 60, 2),
            };
            (if sign == '+' { minutes } else { -minutes }, words + length)
        }
        _ => (
            ZONES
                .iter()
                .find(|(name, _)| rest[..words].contains(&Word(name)))
                .map_or(0, |(_, hours)| hours * 60),
            0,
        ),
    };
    let end = tokens.len() - rest.len() + taken;
    tokens.drain(start..end);
    let is_in_range = hour < 24 && minute < 60 && second <= 60 && offset_minutes.abs() < 24 * 60;
    is_in_range.then_some(((hour * 60 + minute - offset_minutes) * 60 + second) * 1000 + millisecond)
}

fn midnight(year: &str, month: i64, day: i64) -> Option<i64> {
    let year = match (year.len(), number(year)) {
        (2, year @ ..70) => year + 2000,
        (2, year) => year + 1900,
        (4, year) => year,
        _ => return None,
    };
    let midnight =
        DateTime::new(year.try_into().ok()?, month.try_into().ok()?, day.try_into().ok()?, 0, 0, 0, 0);
    Some(Offset::UTC.to_timestamp(midnight.ok()?).ok()?.as_millisecond())
}

#[expect(clippy::cast_possible_truncation, reason = "it is rounded, and has five digits")]
fn from_serial(text: &str) -> Option<Date> {
    let days: f64 = text.trim().replace(',', ".").parse().ok()?;
    Some(Date::Plain(((days - EPOCH_SERIAL) * 86_400.0).round() as i64 * 1000))
}

fn from_number(digits: &str) -> Option<Date> {
    let time = match digits.len() {
        8 => midnight(&digits[..4], number(&digits[4..6]), number(&digits[6..]))?,
        9 | 10 => digits.parse::<i64>().ok()? * 1000,
        12 | 13 => digits.parse().ok()?,
        _ => return None,
    };
    Some(Date::Plain(time))
}

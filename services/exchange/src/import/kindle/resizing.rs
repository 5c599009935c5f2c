//! A Kindle writes a highlight again each time one of its ends is moved, and does not say so.

use std::collections::BTreeSet;

use super::heading::{Span, Unit};

/// Text that two highlights must share, if neither holds the other, unless it is half of one of them.
const TELLING_BYTES: usize = 20;
/// These two keep the work linear, in a file that has everything at one place.
const MOST_NEIGHBOURS: usize = 64;
const MOST_TRIES: usize = 64;

pub type Version<'a> = (Option<Span>, &'a str);

/// Whether these can be one highlight before and after. The same words at another place are not.
pub fn are_one(a: Version<'_>, b: Version<'_>) -> bool {
    match (a.0, b.0) {
        (first, second) if a.1 == b.1 => first == second,
        (Some(first), Some(second)) if touch(first, second) => {
            let [a, b] = [(first, a.1), (second, b.1)];
            holds(a, b) || holds(b, a) || runs_into(a, b) || runs_into(b, a)
        }
        _ => false,
    }
}

fn touch(a: Span, b: Span) -> bool {
    a.unit == b.unit && a.start <= b.end && b.start <= a.end
}

fn holds((outer, text): (Span, &str), (inner, part): (Span, &str)) -> bool {
    // A word from the middle of a sentence is a highlight of its own.
    let is_telling =
        part.len() >= TELLING_BYTES.min(text.len() / 2) || text.starts_with(part) || text.ends_with(part);
    let is_whole_words = |(at, _)| is_telling && is_edge(text, at) && is_edge(text, at + part.len());
    outer.start <= inner.start
        && inner.end <= outer.end
        && text.match_indices(part).take(MOST_TRIES).any(is_whole_words)
}

/// Whether the end of the first is the start of the second.
fn runs_into((earlier, first): (Span, &str), (later, second): (Span, &str)) -> bool {
    let least = TELLING_BYTES.min(first.len().min(second.len()).div_ceil(2));
    let opening = &second[..second.ceil_char_boundary(least)];
    let goes_on =
        |(at, _)| second.starts_with(&first[at..]) && is_edge(first, at) && is_edge(second, first.len() - at);
    earlier.start <= later.start
        && earlier.end <= later.end
        && first.match_indices(opening).take(MOST_TRIES).any(goes_on)
}

/// A Kindle selects whole words, in scripts that have spaces.
fn is_edge(text: &str, at: usize) -> bool {
    let is_in_word =
        |it: Option<char>| it.is_some_and(|it| it.is_lowercase() || it.is_uppercase() || it.is_ascii_digit());
    !(is_in_word(text[..at].chars().next_back()) && is_in_word(text[at..].chars().next()))
}

/// Finds things by their spans.
#[derive(Default)]
pub struct Neighbourhood(BTreeSet<(Unit, u32, usize, u32)>);

impl Neighbourhood {
    pub fn add(&mut self, span: Option<Span>, index: usize) {
        self.0.extend(span.map(|span| (span.unit, span.start, index, span.end)));
    }

    /// The indexes of those that touch the span.
    pub fn around(&self, span: Option<Span>) -> impl Iterator<Item = usize> {
        span.into_iter().flat_map(|span| {
            let before_its_end =
                self.0.range((span.unit, 0, 0, 0)..=(span.unit, span.end, usize::MAX, u32::MAX));
            before_its_end
                .rev()
                .take(MOST_NEIGHBOURS)
                .filter(move |(.., end)| *end >= span.start)
                .map(|(_, _, index, _)| *index)
        })
    }
}

//! Chooses the phrase of a quote that is most worth hiding.
//!
//! ICU splits the quote into words, by its dictionary where the script has no spaces. A phrase is the end
//! of a run of words that carry meaning, because English and Chinese both put the head of a term last.

use std::ops::Range;

use icu_segmenter::options::{SentenceBreakInvariantOptions, WordBreakInvariantOptions};
use icu_segmenter::{SentenceSegmenter, WordSegmenter};

use super::function_words::{self, DEFINING, NAMING};

/// Of a longer quote, a card shows only the blank's sentence and the one before.
const WHOLE_QUOTE_WEIGHT: usize = 500;
const MAX_PHRASE_WEIGHT: usize = 24;
const MAX_CLAUSE_WEIGHT: usize = 36;
const PHRASES_TO_TRY: usize = 20;
const QUOTATION_MARKS: [(char, char); 5] = [('“', '”'), ('"', '"'), ('「', '」'), ('《', '》'), ('‘', '’')];

pub struct Cloze<'a> {
    pub before: &'a str,
    pub answer: &'a str,
    pub after: &'a str,
}

impl<'a> Cloze<'a> {
    /// `None` if every blank would be given away, or would leave nothing to recall it by.
    pub fn of(quote: &'a str) -> Option<Self> {
        let words = words_of(quote);
        let mut phrases = phrases_among(quote, &words);
        phrases.retain(|phrase| stands_alone(quote, &span_of(phrase)));
        phrases.sort_by_cached_key(|phrase| std::cmp::Reverse((worth(quote, phrase), phrase[0].start)));
        let phrases = phrases.into_iter().take(PHRASES_TO_TRY).map(span_of);

        let clause = last_clause(quote);
        let first = clause.clone().filter(|_| is_classical_chinese(quote, &words));
        let last_word = words.last().cloned();
        let mut blanks = first.into_iter().chain(phrases).chain(clause).chain(last_word);
        let cuts = cuts_of(quote);
        blanks.find_map(|blank| Some(Self::at(quote, &cuts, blank)).filter(Self::is_fair))
    }

    fn at(quote: &'a str, cuts: &[usize], blank: Range<usize>) -> Self {
        let starts_so_far = cuts.partition_point(|at| *at <= blank.start);
        let shown = cuts[starts_so_far.saturating_sub(2)]..cuts[cuts.partition_point(|at| *at < blank.end)];
        let (before, after) = (&quote[shown.start..blank.start], &quote[blank.end..shown.end]);
        Self { before: before.trim_start(), answer: &quote[blank], after: after.trim_end() }
    }

    fn is_fair(&self) -> bool {
        let shown = format!("{} {}", self.before, self.after).to_lowercase();
        let clues: String = shown.chars().filter(|character| character.is_alphanumeric()).collect();
        weight(&clues) >= 4 && !shown.contains(&self.answer.to_lowercase())
    }
}

fn is_han(character: char) -> bool {
    matches!(character, '\u{3400}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{3ffff}')
}

/// A length in letters. A Chinese character says about as much as three.
fn weight(text: &str) -> usize {
    text.chars().map(|character| if is_han(character) { 3 } else { 1 }).sum()
}

/// Where the part that a card shows may start and end.
fn cuts_of(quote: &str) -> Vec<usize> {
    if weight(quote) <= WHOLE_QUOTE_WEIGHT {
        return vec![0, quote.len()];
    }
    SentenceSegmenter::new(SentenceBreakInvariantOptions::default()).segment_str(quote).collect()
}

fn words_of(quote: &str) -> Vec<Range<usize>> {
    let breaks: Vec<usize> =
        WordSegmenter::new_dictionary(WordBreakInvariantOptions::default()).segment_str(quote).collect();
    let pieces = breaks.windows(2).map(|pair| pair[0]..pair[1]);
    pieces.filter(|piece| quote[piece.clone()].starts_with(char::is_alphanumeric)).collect()
}

fn span_of(words: &[Range<usize>]) -> Range<usize> {
    words[0].start..words[words.len() - 1].end
}

fn carries_meaning(word: &str) -> bool {
    let is_hiragana = word.chars().all(|character| matches!(character, '\u{3041}'..='\u{309f}'));
    let is_short_but_telling = word.len() == 2 && !word.contains(char::is_lowercase);
    (weight(word) > 3 || word.len() == 3 && word.is_ascii() || is_short_but_telling)
        && !is_hiragana
        && !function_words::has(word)
}

fn phrases_among<'w>(quote: &str, words: &'w [Range<usize>]) -> Vec<&'w [Range<usize>]> {
    let text = |word: &Range<usize>| &quote[word.clone()];
    let is_name = |word: &Range<usize>| text(word).starts_with(char::is_uppercase);
    let adjoin = |a: &Range<usize>, b: &Range<usize>| ["", " ", "-", "·"].contains(&&quote[a.end..b.start]);
    let mut phrases = Vec::new();
    for run in words.split(|word| !carries_meaning(text(word))).flat_map(|run| run.chunk_by(adjoin)) {
        for run in run.chunk_by(|a, b| is_name(a) == is_name(b) || &quote[a.end..b.start] == "-") {
            let most = if is_name(&run[0]) { 3 } else { 2 };
            let mut endings = (1..=most.min(run.len())).rev().map(|count| &run[run.len() - count..]);
            phrases.extend(
                endings
                    .find(|ending| ending.len() == 1 || weight(text(&span_of(ending))) <= MAX_PHRASE_WEIGHT),
            );
            // A word by itself may be what a longer run is about, or be hidden where the run cannot.
            phrases.extend(run.chunks(1).filter(|_| run.len() > 1 && !is_name(&run[0])));
        }
    }
    phrases
}

/// Not part of an address, a formula, a signed number or a word that a line break has split.
fn stands_alone(quote: &str, span: &Range<usize>) -> bool {
    const GLUE: [char; 6] = ['/', '-', '=', '_', '@', '\\'];
    let (before, after) = (&quote[..span.start], &quote[span.end..]);
    !before.ends_with(GLUE) && !before.ends_with("-\n") && !after.starts_with(GLUE)
}

/// Brackets hold asides and citations.
fn is_in_brackets(before: &str) -> bool {
    let mut brackets = before.chars().rev().take(80).filter(|character| "()[]（）".contains(*character));
    brackets.next().is_some_and(|bracket| "([（".contains(bracket))
}

/// Long words are rare words. Terms, names and figures are what a passage is remembered for.
fn worth(quote: &str, words: &[Range<usize>]) -> usize {
    let span = span_of(words);
    let (before, phrase, after) = (quote[..span.start].trim_end(), &quote[span.clone()], &quote[span.end..]);
    let (previous, next) = (before.chars().next_back(), after.chars().next());
    if is_in_brackets(before) {
        return 0;
    }
    let opens_clause = previous.is_none_or(|previous| !previous.is_alphanumeric());
    let closes_clause = next.is_none_or(|next| !next.is_alphanumeric() && next != ' ');
    let longest = words.iter().map(|word| weight(&quote[word.clone()]).min(12)).max().unwrap_or(0);
    let signs = [
        (previous.zip(next).is_some_and(|marks| QUOTATION_MARKS.contains(&marks)), 12),
        (NAMING.iter().any(|sign| before.ends_with(sign)), 10),
        (phrase.bytes().filter(u8::is_ascii_digit).count() > 1, 9),
        (!opens_clause && phrase.starts_with(char::is_uppercase), 4),
        (DEFINING.iter().any(|sign| after.starts_with(sign)) && longest >= 9, 3),
        (closes_clause, 4),
        (words.len() > 1, 1),
        (!phrase.contains("ly ") && !phrase.ends_with("ly") && !phrase.ends_with("ed"), 5),
    ];
    longest + signs.into_iter().filter(|(shows, _)| *shows).map(|(_, points)| points).sum::<usize>()
}

/// Most of its words have one character, and it is learnt a line at a time.
fn is_classical_chinese(quote: &str, words: &[Range<usize>]) -> bool {
    const MODERN_PARTICLES: [char; 5] = ['的', '了', '们', '們', '这'];
    let singles = words.iter().filter(|word| quote[(*word).clone()].chars().map(is_han).eq([true])).count();
    2 * singles >= words.len() && !quote.contains(MODERN_PARTICLES)
}

fn last_clause(quote: &str) -> Option<Range<usize>> {
    let is_in_clause = |character: char| character.is_alphanumeric() || " '’-".contains(character);
    let end = quote.trim_end_matches(|character: char| !character.is_alphanumeric()).len();
    let clause = quote[quote[..end].trim_end_matches(is_in_clause).len()..end].trim_start();
    (4..=MAX_CLAUSE_WEIGHT).contains(&weight(clause)).then(|| end - clause.len()..end)
}

//! Splits text into tokens: words in scripts that use spaces, and single characters in those that do not.
//! A Chinese word is then a phrase of its characters, so no dictionary decides what can be found.
//!
//! The index holds these tokens. After a change to them, its segments must be made again.

mod fold;
mod hanzi;

use std::ops::Range;

use self::fold::{Class, fold};

/// Longer words are told apart by their starts alone.
const MAX_TOKEN_BYTES: usize = 200;
/// Holds the place of a character that a search should not see, so that the ranges of matches stay right.
pub const NOTHING: char = '\u{2060}';

pub struct Token<'a> {
    pub folded: &'a str,
    pub is_word: bool,
    /// Counts tokens. A break between two unspaced characters counts too, so no word is found across it.
    pub position: u32,
    /// In code points of the text.
    pub span: Range<usize>,
}

/// Appends the text as it is spelt in tokens, which takes a third of the time of splitting it.
pub fn fold_into(text: &str, folded: &mut String) {
    for character in text.chars() {
        match character.is_ascii() {
            true => folded.push(character.to_ascii_lowercase()),
            false => fold(character).iter().for_each(|(part, _)| folded.push(*part)),
        }
    }
}

pub fn split(text: &str, buffer: &mut String, mut visit: impl FnMut(&Token<'_>)) {
    let (mut class, mut is_open, mut has_break) = (Class::Break, false, false);
    let (mut position, mut span) = (0, 0..0);
    for (index, character) in text.chars().enumerate() {
        let folded = fold(character);
        if folded.is_empty() && is_open && character != NOTHING {
            span.end = index + 1;
        }
        for &(character, next) in folded {
            if !(is_open && class.is_continued_by(next)) {
                if is_open {
                    visit(&Token {
                        folded: buffer,
                        is_word: class == Class::Letter,
                        position,
                        span: span.clone(),
                    });
                    position += 1;
                }
                is_open = !matches!(next, Class::Break | Class::Seam | Class::Mark);
                has_break |= next == Class::Break;
                if !is_open {
                    continue;
                }
                position += u32::from(has_break && class == Class::Unspaced && next == Class::Unspaced);
                (class, has_break, span.start) = (next, false, index);
                buffer.clear();
            }
            if buffer.len() < MAX_TOKEN_BYTES {
                buffer.push(character);
            }
            span.end = index + 1;
        }
    }
    if is_open {
        visit(&Token { folded: buffer, is_word: class == Class::Letter, position, span });
    }
}

//! An anchor is the plugin's own JSON. It is stored compact, with its numbers and the order of its
//! keys as sent, and is never interpreted.

use excerpta_foundation::json::{self, JsonString};
use excerpta_foundation::validation::Checked;
use xxhash_rust::xxh3::xxh3_128;

use super::outline::NULL;
use crate::rules::{MAX_ANCHOR_DEPTH, MAX_ANCHOR_LENGTH};

/// Appends the anchor to `out`, and gives a digest that does not depend on the order of its keys.
pub fn write(raw: &str, out: &mut Vec<u8>) -> Checked<u128> {
    if raw == NULL {
        out.extend_from_slice(NULL.as_bytes());
        return Ok(0);
    }
    if !raw.starts_with('{') {
        return Err("must be an object".into());
    }
    if json::is_deeper_than(raw, MAX_ANCHOR_DEPTH) {
        return Err(format!("must be at most {MAX_ANCHOR_DEPTH} deep"));
    }
    let mut copier = Copier { tokens: json::tokens(raw), out, length: 0 };
    let digest = copier.token().and_then(|first| copier.value(first));
    digest.ok_or_else(|| format!("must be at most {MAX_ANCHOR_LENGTH} characters long as compact JSON"))
}

/// Its methods give `None` once the anchor is too long.
struct Copier<'a, Tokens> {
    tokens: Tokens,
    out: &'a mut Vec<u8>,
    /// In code points.
    length: usize,
}

#[derive(Clone, Copy)]
enum Token {
    Punctuation(u8),
    Scalar { digest: u128 },
}

impl<'a, Tokens: Iterator<Item = &'a str>> Copier<'_, Tokens> {
    fn token(&mut self) -> Option<Token> {
        let token = self.tokens.next()?;
        let start = self.out.len();
        match JsonString::decode(token) {
            Some(string) => json::write_string(&string.text, self.out),
            None => self.out.extend_from_slice(token.as_bytes()),
        }
        let written = &self.out[start..];
        self.length += written.iter().filter(|byte| !is_continuation(**byte)).count();
        (self.length <= MAX_ANCHOR_LENGTH).then(|| match written {
            [mark @ (b'{' | b'}' | b'[' | b']' | b':' | b',')] => Token::Punctuation(*mark),
            scalar => Token::Scalar { digest: xxh3_128(scalar) },
        })
    }

    /// Copies the rest of the value that starts with `first`, and gives its digest.
    fn value(&mut self, first: Token) -> Option<u128> {
        let opener = match first {
            Token::Scalar { digest } => return Some(digest),
            Token::Punctuation(opener) => opener,
        };
        // Each a key, which is 0 in an array, and a value.
        let mut members = Vec::new();
        loop {
            match self.token()? {
                Token::Punctuation(b',') => {}
                Token::Punctuation(b'}' | b']') => break,
                Token::Scalar { digest: key } if opener == b'{' => {
                    let _colon = self.token()?;
                    let first = self.token()?;
                    members.push((key, self.value(first)?));
                }
                element => members.push((0, self.value(element)?)),
            }
        }
        // The sort is stable, so it keeps the order of an array and of a key that occurs twice.
        members.sort_by_key(|(key, _)| *key);
        Some(members.into_iter().fold(opener.into(), |digest, (key, value)| {
            xxh3_128([digest, key, value].map(u128::to_le_bytes).as_flattened())
        }))
    }
}

fn is_continuation(byte: u8) -> bool {
    byte & 0b1100_0000 == 0b1000_0000
}

//! What a search asks for, as keys to look up.

use crate::corpus::{Facet, Texts};
use crate::spot::Spot;
use crate::text;

const QUOTATION_MARKS: [char; 9] = ['"', '“', '”', '„', '＂', '「', '」', '『', '』'];
const BUCKETS: usize = 256;

/// For each key of a query, its spots in order.
pub type Lists = Vec<Vec<Spot>>;

/// Its terms and filters name keys by their indexes.
pub struct Query {
    keys: Vec<Key>,
    /// The keys by their first characters, so that a long query costs a scan no more than a short one.
    buckets: Vec<Vec<usize>>,
    pub terms: Vec<Term>,
    pub required: Vec<usize>,
    pub excluded: Vec<usize>,
}

#[derive(PartialEq, Debug)]
struct Key {
    text: String,
    is_prefix: bool,
}

/// Tokens that must follow one another. A term occurs at the spot of its last.
#[derive(PartialEq)]
pub struct Term {
    pub last: usize,
    /// Each with how many positions before the last it stands, the furthest first.
    pub earlier: Vec<(usize, u32)>,
}

impl Term {
    fn keys(&self) -> impl Iterator<Item = usize> {
        self.earlier.iter().map(|(key, _)| *key).chain([self.last])
    }

    /// From its first token to its last.
    pub fn reach(&self) -> u32 {
        self.earlier.first().map_or(0, |(_, distance)| *distance)
    }
}

impl Query {
    pub fn parse(typed: &str) -> Self {
        let mut query = Self {
            keys: Vec::new(),
            buckets: vec![Vec::new(); BUCKETS],
            terms: Vec::new(),
            required: Vec::new(),
            excluded: Vec::new(),
        };
        split_terms(typed).into_iter().for_each(|(term, may_go_on)| query.add_term(term, may_go_on));
        // Punctuation alone finds nothing, rather than everything.
        if query.terms.is_empty() && !typed.trim().is_empty() {
            let never = query.key(String::new(), false);
            query.required.push(never);
        }
        query
    }

    fn add_term(&mut self, typed: &str, may_go_on: bool) {
        let mut tokens = Vec::new();
        text::split(typed, &mut String::new(), |token| {
            tokens.push((token.folded.to_owned(), token.is_word, token.position));
        });
        let Some((last, is_word, end)) = tokens.pop() else { return };
        let term = Term {
            last: self.key(last, may_go_on && is_word),
            earlier: tokens
                .into_iter()
                .map(|(text, _, position)| (self.key(text, false), end - position))
                .collect(),
        };
        if !self.terms.contains(&term) {
            self.terms.push(term);
        }
    }

    /// How often its commonest token is in it. Each time costs a pass over that token's spots.
    pub fn most_repeats(&self) -> usize {
        let mut repeats = vec![0; self.keys.len()];
        self.terms.iter().flat_map(Term::keys).for_each(|key| repeats[key] += 1);
        repeats.into_iter().max().unwrap_or(0)
    }

    /// Differs between queries that ask for other things.
    pub fn describe(&self) -> String {
        format!("{:?}", (&self.keys, &self.required))
    }

    pub fn facet_key(&mut self, facet: Facet<'_>) -> usize {
        self.key(facet.spell(&mut String::new()).into(), false)
    }

    fn key(&mut self, text: String, is_prefix: bool) -> usize {
        let key = Key { text, is_prefix };
        self.keys.iter().position(|known| *known == key).unwrap_or_else(|| {
            self.buckets[bucket_of(&key.text)].push(self.keys.len());
            self.keys.push(key);
            self.keys.len() - 1
        })
    }

    pub fn prefix_keys(&self) -> impl Iterator<Item = usize> {
        (0..self.keys.len()).filter(|key| self.keys[*key].is_prefix)
    }

    pub fn empty_lists(&self) -> Lists {
        vec![Vec::new(); self.keys.len()]
    }

    /// The keys that a token or facet answers to, and whether each is only its start.
    #[inline]
    pub fn keys_of(&self, found: &str) -> impl Iterator<Item = (usize, bool)> {
        self.buckets[bucket_of(found)].iter().filter_map(move |&index| {
            let key = &self.keys[index];
            let is_partial = !found.strip_prefix(&key.text)?.is_empty();
            (key.is_prefix || !is_partial).then_some((index, is_partial))
        })
    }

    /// Adds the spot to the list of each key that `found` answers to.
    #[inline]
    pub fn note(&self, found: &str, spot: Spot, lists: &mut Lists) {
        self.keys_of(found).for_each(|(key, is_partial)| lists[key].push(spot.with_partial(is_partial)));
    }

    /// Whether one document's lists have the right facets.
    pub fn admits(&self, lists: &Lists) -> bool {
        self.required.iter().all(|key| !lists[*key].is_empty())
            && self.excluded.iter().all(|key| lists[*key].is_empty())
    }

    /// A quick look that rules most texts out.
    pub fn may_occur_in(&self, texts: Texts<'_>, buffer: &mut String) -> bool {
        buffer.clear();
        texts.iter().for_each(|text| text::fold_into(text, buffer));
        self.terms.iter().flat_map(Term::keys).all(|key| buffer.contains(&self.keys[key].text))
    }

    /// For each key, the least and the greatest bytes that can answer to it.
    pub fn ranges(&self) -> (Vec<Vec<u8>>, Vec<Vec<u8>>) {
        const NO_UTF8: &[u8] = &[0xff];
        let greatest = |key: &Key| [key.text.as_bytes(), if key.is_prefix { NO_UTF8 } else { &[] }].concat();
        self.keys.iter().map(|key| (key.text.clone().into_bytes(), greatest(key))).unzip()
    }
}

/// Each term as it was typed, and whether its last word may go on, which in a phrase it may not.
pub fn split_terms(typed: &str) -> Vec<(&str, bool)> {
    let (mut terms, mut pieces) = (Vec::new(), typed.split(QUOTATION_MARKS).enumerate().peekable());
    while let Some((index, piece)) = pieces.next() {
        if index % 2 == 1 && pieces.peek().is_some() {
            terms.push((piece, false));
        } else {
            terms.extend(piece.split_whitespace().map(|term| (term, true)));
        }
    }
    terms
}

fn bucket_of(text: &str) -> usize {
    text.chars().next().map_or(0, |first| first as usize % BUCKETS)
}

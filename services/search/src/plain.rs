//! The same matching without an index, for a list that is small enough to keep in memory.

use crate::query::split_terms;
use crate::text;

/// A text's tokens, each between spaces, with one more space for each position that holds none.
pub struct PlainText(String);

pub struct PlainQuery(Vec<String>);

impl PlainText {
    /// No term is found across two of the texts.
    pub fn of<'a>(texts: impl IntoIterator<Item = &'a str>) -> Self {
        Self(texts.into_iter().map(|text| spaced(text) + " ").collect())
    }
}

impl PlainQuery {
    pub fn parse(typed: &str) -> Self {
        let needle = |(term, may_go_on)| spaced(term) + if may_go_on { "" } else { " " };
        let mut needles: Vec<_> =
            split_terms(typed).into_iter().map(needle).filter(|it| !it.trim().is_empty()).collect();
        // Punctuation alone finds nothing, rather than everything.
        needles.extend((needles.is_empty() && !typed.trim().is_empty()).then(|| ":".into()));
        Self(needles)
    }

    pub fn matches(&self, text: &PlainText) -> bool {
        self.0.iter().all(|needle| text.0.contains(needle))
    }
}

fn spaced(text: &str) -> String {
    let (mut spaced, mut next) = (String::new(), 0);
    text::split(text, &mut String::new(), |token| {
        spaced.extend([if token.position > next { "  " } else { " " }, token.folded]);
        next = token.position + 1;
    });
    spaced
}

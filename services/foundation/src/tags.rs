//! The tags that users put on cards and excerpts.

use crate::body::Field;
use crate::text::TextRule;
use crate::text_rules;

pub const MAX_TAGS: usize = 50;

text_rules! {
    /// Groups cards across decks, or excerpts across sources. It is compared exactly.
    pub Tag = TextRule::up_to(100).not_blank();
}

/// A tag that is sent twice counts once.
pub fn read_tags(tags: Field<'_>) -> Option<Vec<String>> {
    let mut distinct = Vec::new();
    for tag in tags.list_of(MAX_TAGS, |tag| tag.text(&Tag::RULE))? {
        if distinct.iter().all(|earlier| *earlier != tag) {
            distinct.push(tag.into_owned());
        }
    }
    Some(distinct)
}

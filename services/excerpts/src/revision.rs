//! A source's revision, which clients know as its ETag.

use std::fmt;

use uuid::Uuid;

/// `None` is the revision of a source that does not exist yet.
#[derive(Clone, Copy)]
pub struct Revision(pub Option<Uuid>);

impl Revision {
    /// Whether an `If-Match` or `If-None-Match` header names this revision.
    pub fn is_among(self, tags: &str) -> bool {
        let own = self.to_string();
        // A proxy that compresses marks tags as weak, though they still name exactly one revision.
        tags.split(',').map(|tag| tag.trim().trim_start_matches("W/")).any(|tag| match tag {
            "*" => self.0.is_some(),
            tag => tag.trim_matches('"') == own.trim_matches('"'),
        })
    }
}

impl fmt::Display for Revision {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Some(revision) => write!(formatter, "\"{revision}\""),
            None => formatter.write_str("\"none\""),
        }
    }
}

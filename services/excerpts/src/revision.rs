//! A source's revision, which clients know as its ETag.

use std::fmt;

use excerpta_foundation::error::Kind;
use excerpta_foundation::{Error, Result};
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

/// The `If-Match` and `If-None-Match` headers of a write.
pub struct Preconditions {
    pub if_match: Option<String>,
    pub if_none_match: Option<String>,
}

impl Preconditions {
    pub fn check(&self, revision: Revision) -> Result<()> {
        let names_it = |tags: &Option<String>| tags.as_ref().map(|tags| revision.is_among(tags));
        let cause = match (names_it(&self.if_match), names_it(&self.if_none_match)) {
            (Some(false), _) => "`If-Match` does not name",
            (_, Some(true)) => "`If-None-Match` names",
            _ => return Ok(()),
        };
        Err(Error::new(
            Kind::Stale,
            "precondition_failed",
            format!("{cause} the source's ETag, which is {revision}."),
        ))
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

//! Resolves a ref for a caller. What the caller may not read looks as if it did not exist.

use excerpta_excerpts::Excerpt;
use excerpta_foundation::caller::{Caller, ReadAllMaterials};
use excerpta_foundation::{Error, Result};
use uuid::Uuid;

use crate::notes::{self, Note};

pub enum Material {
    Excerpt(Box<Excerpt>),
    Note(Note),
}

impl Material {
    pub async fn find(caller: &Caller, material: Uuid) -> Result<Self> {
        let found = match excerpta_excerpts::find(caller.tenant(), material).await? {
            Some(excerpt) if caller.may::<ReadAllMaterials>() => Some(Self::Excerpt(excerpt.into())),
            Some(own) if may_read(caller, Some(&own.plugin_id)) => {
                Some(Self::Excerpt(own.without_marks().into()))
            }
            Some(_) => None,
            None => notes::find_readable(caller, material).await?.map(Self::Note),
        };
        found.ok_or_else(|| Error::not_found("material"))
    }
}

/// `maker` is the plugin that wrote the excerpt, or made the note from one.
pub fn may_read(caller: &Caller, maker: Option<&str>) -> bool {
    caller.may::<ReadAllMaterials>() || caller.plugin_id() == maker
}

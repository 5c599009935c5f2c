//! A highlight's tags. They are the user's own marks, so no sync is made and none overwrites them.

use excerpta_excerpts::marks::{self, MarksChange};
use excerpta_foundation::body::Form;
use excerpta_foundation::tags::{self, MAX_TAGS};
use excerpta_foundation::write::Lock;
use excerpta_foundation::{Error, Result};
use serde::Serialize;
use xxhash_rust::xxh3::xxh3_64;

use super::{Client, MAX_ID, changing};

#[derive(Serialize)]
pub struct Tag {
    pub id: i64,
    pub name: String,
}

impl Tag {
    pub fn read(form: &Form) -> Result<Self> {
        Ok(form.read(|tag| Some(Self::named(&tag.required("name")?.text(&tags::Tag::RULE)?)))?)
    }

    pub fn named(name: &str) -> Self {
        Self { id: xxh3_64(name.as_bytes()).cast_signed() & MAX_ID, name: name.into() }
    }
}

/// Takes away the tag with the id `old`, and puts the one called `new` in its place or at the end.
pub async fn replace(client: &Client, highlight_id: i64, old: Option<i64>, new: Option<&str>) -> Result<()> {
    let excerpt = changing::own_ref(client, highlight_id).await?;
    let replaced = client.write(Lock::Workspace, async |write| {
        let own = changing::read(write, excerpt).await?;
        let (mut tags, mut place) = (own.tags.clone(), own.tags.len());
        if let Some(old) = old {
            place = tags
                .iter()
                .position(|name| Tag::named(name).id == old)
                .ok_or_else(|| Error::not_found("tag"))?;
            tags.remove(place);
        }
        if let Some(new) = new.filter(|new| tags.iter().all(|name| name != new)) {
            if tags.len() == MAX_TAGS {
                return Err(Error::invalid(
                    "/name",
                    format!("is one too many: a highlight has at most {MAX_TAGS} tags"),
                ));
            }
            write.reserve(0, new.len()).await?;
            tags.insert(place, new.into());
        }
        if tags != own.tags {
            marks::change(write, own.r#ref, MarksChange { hidden: None, tags: Some(tags) }).await?;
        }
        Ok(())
    });
    replaced.await
}

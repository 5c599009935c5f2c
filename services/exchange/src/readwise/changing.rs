//! Changes to one highlight, which must be the caller's own.

use std::collections::BTreeMap;

use excerpta_excerpts::{Wanted, visit_excerpts};
use excerpta_foundation::write::{Lock, Write};
use excerpta_foundation::{Error, Result};
use serde_json::json;
use serde_json::value::{RawValue, to_raw_value};
use uuid::Uuid;

use super::entry::{Fields, link_of, sort_link};
use super::identity::{hash_of_link, unused_id};
use super::links::{self, Link};
use super::{Client, creating, highlights};
use crate::highlight::{Highlight, anchor_of};

pub struct Own {
    pub r#ref: Uuid,
    pub tags: Vec<String>,
    source_key: String,
    item: Highlight,
}

pub async fn patch(client: &Client, id: i64, fields: Fields) -> Result<()> {
    sync(client, id, |mut item, links| {
        let (old_link, new_link) = (link_of(&item), fields.link.clone().filter(|link| !link.is_empty()));
        if fields.link.is_some() && old_link != new_link {
            links.extend(old_link.map(|link| (hash_of_link(&link), unused_id())));
            links.extend(new_link.map(|link| (hash_of_link(&link), item.external_id.clone())));
        }
        let Fields { text, note, location, location_type, color, link } = fields;
        item.quote = text.unwrap_or(item.quote);
        for (field, given) in
            [(&mut item.note, note), (&mut item.location, location), (&mut item.color, color)]
        {
            *field = given.map_or(field.take(), |given| Some(given).filter(|given| !given.is_empty()));
        }
        if let Some(location_type) = location_type {
            set_in_anchor(&mut item, "locationType", Some(location_type))?;
        }
        if link.is_some() {
            let app_link;
            (item.url, app_link) = sort_link(link);
            set_in_anchor(&mut item, "highlightUrl", app_link)?;
        }
        Ok(format!(r#"{{"upsert":[{}]}}"#, serde_json::to_string(&item)?))
    })
    .await
}

pub async fn delete(client: &Client, id: i64) -> Result<()> {
    sync(client, id, |item, _| Ok(json!({"remove": [item.external_id]}).to_string())).await
}

/// `patch_for` gives the body of a patch, and adds the links that now name another id.
async fn sync(
    client: &Client,
    id: i64,
    patch_for: impl FnOnce(Highlight, &mut Vec<(u128, String)>) -> anyhow::Result<String>,
) -> Result<()> {
    let excerpt = own_ref(client, id).await?;
    let synced = client.write(Lock::Workspace, async |write| {
        let mut import = creating::begin(write).await?;
        let Own { source_key, item, .. } = read(write, excerpt).await?;
        let (mut changed, source_id) = (Vec::new(), import.writer().source_id(&source_key));
        import.patch(write, &source_key, &patch_for(item, &mut changed)?).await?;
        links::keep(
            write,
            changed.into_iter().map(|(hash, external_id)| Link { hash, source_id, external_id }).collect(),
        )
        .await
    });
    synced.await
}

pub async fn own_ref(client: &Client, id: i64) -> Result<Uuid> {
    let (listing, plugin_id) = highlights::locate(client, id).await?;
    if client.plugin_id() != Some(&plugin_id) {
        return Err(Error::permission_denied(
            "This highlight is another plugin's. A token changes only its own.",
        ));
    }
    Ok(listing.r#ref)
}

pub async fn read(write: &mut Write<'_>, excerpt: Uuid) -> Result<Own> {
    let mut own = None;
    visit_excerpts(write.connection, write.workspace_id, Wanted::Ref(excerpt), |found, text| {
        let (tags, source_key, item) =
            (found.tags.into(), found.source.key.clone(), Highlight::stored(text)?);
        own = (!found.removed).then_some(Own { r#ref: excerpt, tags, source_key, item });
        Ok(())
    })
    .await?;
    own.ok_or_else(|| Error::not_found("highlight"))
}

/// The plugin may have written the item by the other API, with an anchor of its own.
fn set_in_anchor(item: &mut Highlight, name: &str, value: Option<String>) -> anyhow::Result<()> {
    let stored = item.anchor.as_deref().map_or("{}", RawValue::get);
    let Ok(mut anchor) = serde_json::from_str::<BTreeMap<String, Box<RawValue>>>(stored) else {
        return Ok(());
    };
    let had_it = anchor.remove(name).is_some();
    match value {
        Some(value) => _ = anchor.insert(name.into(), to_raw_value(&value)?),
        None if !had_it => return Ok(()),
        None => {}
    }
    item.anchor = anchor_of(&anchor);
    Ok(())
}

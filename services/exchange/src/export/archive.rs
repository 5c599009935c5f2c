//! The whole workspace, with the reviews of the member who asks.

use std::collections::HashMap;
use std::io::Write;
use std::sync::Arc;

use excerpta_excerpts::{Holder, Walked};
use excerpta_flashcards::transfer::{cards, decks};
use excerpta_foundation::secret::now_ms;
use excerpta_materials::transfer::notes;
use excerpta_plugins::Origin;
use serde::Serialize;
use serde_json::json;
use uuid::Uuid;

use super::{Snapshot, each, wait};
use crate::archive::{Heading, PluginRecord, Record, SourceRecord, VERSION};

pub fn write(snapshot: &mut Snapshot<'_>, out: &mut dyn Write) -> anyhow::Result<()> {
    let Snapshot { workspace_id, user_id, .. } = *snapshot;
    writeln!(
        out,
        "{}",
        serde_json::to_string(&Heading::Excerpta { version: VERSION, exported_at: Some(now_ms()) })?
    )?;
    write_excerpts(snapshot, out)?;
    each(notes(snapshot.connection, workspace_id, Uuid::nil(), None), |note| line(out, Record::Note, &note))?;
    each(decks(snapshot.connection, workspace_id, None), |deck| line(out, Record::Deck, &deck))?;
    each(cards(snapshot.connection, workspace_id, Some(user_id), None), |card| {
        line(out, Record::Card, &card)
    })?;
    line(out, Record::End, &json!({}))
}

fn write_excerpts(snapshot: &mut Snapshot<'_>, out: &mut dyn Write) -> anyhow::Result<()> {
    let origins = sqlx::query!(
        r#"select plugin_id, origin as "origin: Origin" from plugin_data where workspace_id = $1"#,
        snapshot.workspace_id
    );
    let origins = wait(origins.map(|row| (row.plugin_id, row.origin)).fetch_all(&mut *snapshot.connection))?;
    let (origins, mut last) = (HashMap::<_, _>::from_iter(origins), None::<Arc<Holder>>);
    snapshot.each_excerpt(|Walked { source, r#ref, removed, hidden, tags, text }| {
        if last.as_ref().is_none_or(|last| last.plugin_id != source.plugin_id) {
            let (id, label, open_url) =
                (source.plugin_id.clone(), source.label.clone(), source.open_url.clone());
            let origin = origins.get(&id).copied().unwrap_or(Origin::Own);
            line(out, Record::Plugin, &PluginRecord { id, origin, label, open_url })?;
        }
        if last.as_ref().is_none_or(|last| last.id != source.id) {
            let (key, title) = (source.key.clone(), source.title.clone());
            line(
                out,
                Record::Source,
                &SourceRecord { key, title, author: source.author.clone(), url: source.url.clone() },
            )?;
        }
        last = Some(source);
        // The stored object's closing brace is left off, so that more fields can follow.
        out.write_all(br#"{"excerpt":"#)?;
        out.write_all(&text[..text.len() - 1])?;
        Ok(writeln!(
            out,
            r#","ref":"{ref}","deleted":{removed},"hidden":{hidden},"tags":{}}}}}"#,
            json!(tags)
        )?)
    })
}

fn line(out: &mut dyn Write, record: Record, fields: &impl Serialize) -> anyhow::Result<()> {
    Ok(writeln!(out, "{{{}:{}}}", json!(record), serde_json::to_string(fields)?)?)
}

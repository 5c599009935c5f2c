//! A deck as an Anki package. Anki knows a note again by its guid, and takes it if it is newer.

mod faces;
mod html;

use std::io::{self, Write};

use excerpta_flashcards::transfer::{CardRecord, DeckRecord, cards};
use excerpta_foundation::body::read_fields;
use rusqlite::{Connection, params};
use serde_json::{Value, json};
use tempfile::NamedTempFile;

use self::faces::Faces;
use super::zip::Zip;
use super::{Snapshot, each};

/// A second import updates notes only if these, and the note types' fields, are still the same.
const PLAIN_TYPE: i64 = 1_798_761_600_001;
const CLOZE_TYPE: i64 = 1_798_761_600_002;
const TYPES_CHANGED_AT: i64 = 1_798_761_600;
const DECK: i64 = 2;
const STYLE: &str = ".card { font-size: 20px; line-height: 1.5; text-align: start; max-width: 40em; margin: 1em auto; padding: 0 1em }
.cloze, .correct { font-weight: bold; color: #2e8b57 }
.remark { font-size: 0.85em; opacity: 0.8; margin-top: 1em }
table { border-collapse: collapse }
td { border: 1px solid #888; padding: 0.2em 0.5em }";

pub fn write(snapshot: &mut Snapshot<'_>, deck: &DeckRecord, out: &mut dyn Write) -> anyhow::Result<()> {
    let mut file = NamedTempFile::new()?;
    let collection = Connection::open(file.path())?;
    collection.execute_batch(include_str!("collection.sql"))?;
    collection.execute(
        "insert into col values (1, ?1, ?1 * 1000, ?1 * 1000, 11, 0, 0, 0, '{}', ?2, ?3, '{}', '{}')",
        params![TYPES_CHANGED_AT, note_types().to_string(), decks(deck).to_string()],
    )?;
    let mut add_note = collection.prepare("insert into notes values (?, ?, ?, ?, -1, ?, ?, '', 0, 0, '')")?;
    let mut add_card = collection
        .prepare("insert into cards values (?1, ?1, ?2, 0, ?3, -1, 0, 0, ?4, 0, 0, 0, 0, 0, 0, 0, 0, '')")?;
    let (mut id, mut position) = (0, 0);
    each(
        cards(snapshot.connection, snapshot.workspace_id, None, Some(deck.stamp.id)),
        |record: CardRecord| {
            let (card, json) = (&record.content, serde_json::to_string(&record.content)?);
            let faces =
                read_fields(&json, |card| Some(Faces::of(card))).map_err(excerpta_foundation::Error::from)?;
            let stamp = record.stamp();
            // An id is a time of creation. A guid keeps its note type, and Anki counts time in seconds.
            (id, position) = (stamp.created_at.max(id + 1), position + 1);
            let (guid, note_type) = if faces.is_cloze {
                (format!("{}-cloze", card.id), CLOZE_TYPE)
            } else {
                (card.id.to_string(), PLAIN_TYPE)
            };
            let changed_at = stamp.updated_at / 1000 + i64::from(stamp.version - 1);
            let tags: String = card
                .tags
                .iter()
                .map(|tag| tag.replace(|it: char| it.is_whitespace() || it.is_control(), "_") + " ")
                .collect();
            add_note.execute(params![
                id,
                guid,
                note_type,
                changed_at,
                format!(" {tags}"),
                format!("{}\x1f{}", faces.front, faces.back)
            ])?;
            add_card.execute(params![id, DECK, changed_at, position])?;
            Ok(())
        },
    )?;
    collection.execute_batch("commit")?;

    let mut zip = Zip::new(out);
    zip.add("collection.anki2", |entry| Ok(io::copy(&mut file, entry).map(drop)?))?;
    zip.add("media", |entry| Ok(entry.write_all(b"{}")?))?;
    zip.finish()
}

fn note_types() -> Value {
    let note_type = |id: i64, name: &str, fields: [&str; 2], [question, answer]: [&str; 2]| {
        let field = |(ord, name)| json!({"name": name, "ord": ord, "sticky": false, "rtl": false, "font": "Arial", "size": 20});
        json!({
            "id": id, "name": name, "type": u8::from(id == CLOZE_TYPE), "mod": TYPES_CHANGED_AT, "usn": -1, "sortf": 0,
            "did": DECK, "css": STYLE, "latexPre": "", "latexPost": "", "req": [[0, "any", [0]]],
            "flds": fields.into_iter().enumerate().map(field).collect::<Vec<_>>(),
            "tmpls": [{"name": "Card", "ord": 0, "qfmt": question, "afmt": answer, "bqfmt": "", "bafmt": "", "did": null}],
        })
    };
    json!({
        PLAIN_TYPE.to_string(): note_type(PLAIN_TYPE, "Excerpta", ["Front", "Back"], ["{{Front}}", "{{FrontSide}}<hr id=answer>{{Back}}"]),
        CLOZE_TYPE.to_string(): note_type(CLOZE_TYPE, "Excerpta Cloze", ["Text", "Back Extra"], ["{{cloze:Text}}", "{{cloze:Text}}{{Back Extra}}"]),
    })
}

fn decks(own: &DeckRecord) -> Value {
    let deck = |id: i64, name: &str, description: &str| {
        json!({
            "id": id, "name": name, "desc": html::escaped(description), "mod": own.stamp.updated_at / 1000, "usn": -1,
            "collapsed": false, "dyn": 0, "conf": 1, "extendNew": 0, "extendRev": 0,
            "newToday": [0, 0], "revToday": [0, 0], "lrnToday": [0, 0], "timeToday": [0, 0],
        })
    };
    json!({"1": deck(1, "Default", ""), DECK.to_string(): deck(DECK, own.name.trim(), &own.description)})
}

//! What a sync records for undo. No route shows it, so these tests read the stored format itself.

use serde_json::{Value, json};
use sqlx::Row;
use sqlx::types::Uuid;

use crate::{SERVER, quote, quotes, reader, with};

/// The chunk, start and length of an excerpt's text, and whether it is removed.
type State = ((i32, usize, usize), bool);
/// The place, the ref, and the states before and after.
type Change = (i32, Uuid, Option<State>, Option<State>);

/// Each change as the source's key, the place, the ref, and the quote and state before and after.
fn changes_of(sync_id: &str) -> Vec<Value> {
    let rows = SERVER.sql(&format!(
        "select key, changes, array(select compressed from text_chunks where source_id = s.id order by number)
         from sync_changes join sources s on s.id = source_id where sync_id = '{sync_id}' order by key"
    ));
    let mut described = Vec::new();
    for row in rows {
        let chunks: Vec<Vec<u8>> = row.get(2);
        let describe = |((chunk, start, length), removed): State| {
            let text = zstd::decode_all(&*chunks[usize::try_from(chunk).unwrap()]).unwrap();
            json!([serde_json::from_slice::<Value>(&text[start..][..length]).unwrap()["quote"], removed])
        };
        for (place, excerpt, before, after) in
            postcard::from_bytes::<Vec<Change>>(&row.get::<Vec<u8>, _>(1)).unwrap()
        {
            described.push(json!([
                row.get::<&str, _>(0),
                place,
                excerpt,
                before.map(describe),
                after.map(describe)
            ]));
        }
    }
    described
}

#[test]
fn a_sync_records_every_excerpt_that_it_touched_as_it_was_and_as_it_left_it() {
    let reader = reader();
    reader.replace("book", quotes(&["same", "edited", "dropped"])).ok();
    reader.replace("old", [quote("moving")]).ok();
    let items = [quote("same"), with(quote("edited"), "quote", "New words."), quote("moving"), quote("new")];
    let sync_id = reader.replace("book", items).ok()["syncId"].as_str().unwrap().to_owned();

    let refs = crate::column(&reader.items("book"), "ref");
    let expected = [
        json!(["book", 1, refs[1], ["The words of edited.", false], ["New words.", false]]),
        json!(["book", 2, refs[2], ["The words of dropped.", false], ["The words of dropped.", true]]),
        json!(["book", 3, refs[3], null, ["The words of moving.", false]]),
        json!(["book", 4, refs[4], null, ["The words of new.", false]]),
        json!(["old", 0, refs[3], ["The words of moving.", false], null]),
    ];
    assert_eq!(changes_of(&sync_id), expected);

    let sync = SERVER.sql(&format!(
        "select concat_ws(' ', token_id, inserted, updated, deleted, moved) from syncs where id = '{sync_id}'"
    ));
    assert_eq!(sync[0].get::<&str, _>(0), format!("{} 2 1 1 1", reader.token_id));
}

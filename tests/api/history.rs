//! The user's view of sources and syncs, and undo.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use excerpta_harness::{Client, Plugin, Reply, User};
use serde_json::{Value, json};

use crate::concurrency::at_once;
use crate::{SERVER, column, numbered, quote, quotes, with};

pub fn undo(member: &Client, sync_id: &str) -> Reply {
    member.call("POST", &format!("/v1/syncs/{sync_id}/undo")).send()
}

fn library() -> (User, Plugin) {
    let owner = SERVER.sign_up();
    (owner.clone(), owner.provider("reader"))
}

/// Gives the id of a sync that edits, restores, removes, moves and inserts.
fn sync_of_every_kind(reader: &Plugin) -> (String, [Vec<Value>; 2]) {
    let anchored = with(quote("edited"), "anchor", json!({"z": ",\"anchor\":", "anchor": [1.0]}));
    reader.replace("book", [quote("same"), anchored, quote("back"), quote("dropped")]).ok();
    reader.remove("book", &["back"]).ok();
    reader.replace("old", quotes(&["moving", "staying"])).ok();
    let before = [reader.items("book"), reader.items("old")];
    let edited = with(quote("edited"), "quote", "New words.");
    (
        reader
            .replace("book", [quote("same"), edited, quote("back"), quote("moving"), quote("new")])
            .field("syncId"),
        before,
    )
}

#[test]
fn a_sync_tells_who_when_and_what_it_changed() {
    let (owner, reader) = library();
    let (id, _) = sync_of_every_kind(&reader);
    let sync = owner.get(&format!("/v1/syncs/{id}")).ok();
    let expected = json!({
        "id": id, "syncedAt": sync["syncedAt"], "pluginId": "reader", "label": "reader", "tokenName": "test",
        "userId": null, "undoes": null, "undoneBy": null, "inserted": 2, "updated": 2, "deleted": 1, "moved": 1,
        "massRemoval": false, "sources": [
            {"key": "old", "title": "", "liveBefore": 2, "liveAfter": 1, "lost": 1},
            {"key": "book", "title": "", "liveBefore": 3, "liveAfter": 5, "lost": 1},
        ],
    });
    assert_eq!((&sync, &owner.list("/v1/syncs")[0]), (&expected, &expected));
    assert!((excerpta_foundation::secret::now_ms() - sync["syncedAt"].as_i64().unwrap()).abs() < 60_000);

    let changes = owner.pages(&format!("/v1/syncs/{id}/changes"), 2).concat();
    assert_eq!(column(&changes, "change"), ["updated", "restored", "deleted", "moved", "inserted"]);
    assert_eq!(column(&changes, "ref"), column(&reader.items("book")[1..], "ref"));
    let both =
        |index: usize, field: &str| ["before", "after"].map(|side| changes[index][side][field].clone());
    assert_eq!(both(0, "quote"), ["The words of edited.", "New words."]);
    assert_eq!(
        (both(2, "deleted"), both(3, "sourceKey")),
        ([false, true].map(Value::from), ["old", "book"].map(Value::from))
    );
    assert_eq!(changes[4]["before"], Value::Null);
}

#[test]
fn a_sync_that_takes_most_of_a_source_is_marked() {
    let (owner, reader) = library();
    owner.provider("other").replace("book", quotes(&["a"])).ok();
    let syncs = [
        reader.replace("book", quotes(&["a", "b", "c", "d"])),
        reader.replace("book", quotes(&["a", "b"])),
        reader.replace("book", quotes(&["x", "y", "z"])),
        reader.replace("shelf", quotes(&["x", "y"])),
        reader.replace("shelf", []),
    ];
    let found = |filter: &str| -> Vec<usize> {
        let ids = owner.ids(&format!("/v1/syncs?pluginId=reader&{filter}"), 2);
        ids.iter().map(|id| syncs.iter().position(|sync| sync.field("syncId") == *id).unwrap()).collect()
    };
    assert_eq!([found(""), found("massRemoval=true")], [vec![4, 3, 2, 1, 0], vec![4, 3, 2]]);
    assert_eq!([found("sourceKey=shelf"), found("sourceKey=book&massRemoval=false")], [[4, 3], [1, 0]]);
    for filter in ["sourceKey=book", "pluginId=%00"] {
        owner.get(&format!("/v1/syncs?{filter}")).problem(400, "invalid_parameter");
    }
}

#[test]
fn an_undo_puts_everything_back_and_can_be_undone() {
    let (owner, reader) = library();
    let (id, [book, old]) = sync_of_every_kind(&reader);
    let after = [reader.items("book"), reader.items("old")];
    let rehearsed = owner.call("POST", &format!("/v1/syncs/{id}/undo?dryRun=true")).send();
    assert_eq!((rehearsed.counts(), &rehearsed.ok()["syncId"]), ([1, 2, 2, 1], &Value::Null));
    let mut replies = at_once(3, |_| undo(&owner, &id));
    replies.sort_by_key(|reply| reply.status);
    assert!(replies[1..].iter().all(|reply| reply.problem(409, "sync_superseded").contains("was undone")));
    let (undone, created) = (replies[0].field("syncId"), with(after[0][5].clone(), "deleted", true));

    assert_eq!(replies[0].counts(), [1, 2, 2, 1]);
    assert_eq!([reader.items("book"), reader.items("old")], [[&book[..], &[created]].concat(), old.clone()]);
    assert_eq!(
        owner.get(&format!("/v1/materials/{}", old[0]["ref"].as_str().unwrap())).ok()["source"]["key"],
        "old"
    );
    assert_eq!(reader.upsert("book", &book[..2]).counts(), [0; 4]);
    let listed = owner.list("/v1/syncs");
    assert_eq!(
        [&listed[0]["userId"], &listed[0]["undoes"], &listed[1]["undoneBy"]],
        [&*owner.id, &id, &undone]
    );

    undo(&owner, &undone).ok();
    assert_eq!([reader.items("book"), reader.items("old")], after);
}

#[test]
fn after_an_undo_the_same_replace_is_compared_with_what_is_stored() {
    let (owner, reader) = library();
    reader.replace("book", quotes(&["a", "b"])).ok();
    let emptied = reader.replace("book", []);
    undo(&owner, &emptied.field("syncId")).ok();

    let stale = reader.with_header("If-Match", emptied.header("etag").unwrap());
    stale.put("/v1/sources/book", json!({"items": []})).problem(412, "precondition_failed");
    assert_eq!(reader.replace("book", []).counts(), [0, 0, 2, 0]);
}

#[test]
fn an_undo_is_refused_only_while_an_excerpt_differs_from_how_the_sync_left_it() {
    let (owner, reader) = library();
    let id = reader.replace("book", quotes(&["a", "b"])).field("syncId");
    for (key, item) in [("book", with(quote("a"), "note", "Later.")), ("shelf", quote("a"))] {
        reader.upsert(key, [item]).ok();
        assert!(undo(&owner, &id).problem(409, "sync_superseded").starts_with("1 of its 2"));
        reader.upsert("book", [quote("a")]).ok();
    }
    reader.upsert("book", [quote("later")]).ok();
    owner.delete("/v1/installations/reader").ok();

    assert_eq!(undo(&owner, &id).counts(), [0, 0, 2, 0]);
    let sources = owner.pages("/v1/library/sources", 1).concat();
    let book = json!({
        "pluginId": "reader", "label": "reader", "installed": false, "key": "book", "title": "", "author": null,
        "url": null, "count": 1, "removedCount": 2,
    });
    assert_eq!(
        sources,
        [book.clone(), with(with(with(book, "key", "shelf"), "count", 0), "removedCount", 0)]
    );
}

#[test]
fn a_page_of_long_changes_ends_early_and_misses_none() {
    let (owner, reader) = library();
    let id = reader.replace("book", numbered(450, &"x".repeat(20_000))).field("syncId");
    let pages = owner.pages(&format!("/v1/syncs/{id}/changes"), 1000);
    assert_eq!((pages.len(), column(&pages.concat(), "ref")), (2, column(&reader.items("book"), "ref")));
}

#[test]
fn an_undo_brings_back_the_title_unless_that_has_changed_again() {
    let (owner, reader) = library();
    reader.put("/v1/sources/book", json!({"title": "Walden", "items": quotes(&["a", "b"])})).ok();
    undo(&owner, &reader.replace("book", quotes(&["a"])).field("syncId")).ok();
    assert_eq!(reader.sources()[0]["title"], "Walden");

    let id = reader.replace("book", quotes(&["a"])).field("syncId");
    reader.patch("/v1/sources/book", json!({"title": "Later"})).ok();
    undo(&owner, &id).ok();
    assert_eq!(reader.sources()[0]["title"], "Later");
}

#[test]
fn changes_are_paged_across_sources_and_a_made_up_cursor_is_refused() {
    let (owner, reader) = library();
    for (key, ids) in [("a", ["1", "2"]), ("b", ["3", "4"])] {
        reader.replace(key, quotes(&ids)).ok();
    }
    let gathered = reader.replace("all", quotes(&["1", "2", "3", "4"])).field("syncId");
    let path = format!("/v1/syncs/{}/changes", undo(&owner, &gathered).field("syncId"));
    for limit in 1..=4 {
        assert_eq!(column(&owner.pages(&path, limit).concat(), "change"), ["moved"; 4]);
    }

    let cursor = owner.get(&format!("{path}?limit=1")).field("nextCursor");
    let cursor = String::from_utf8(URL_SAFE_NO_PAD.decode(cursor).unwrap()).unwrap();
    for offset in (1..80).chain([-1, i32::MAX]) {
        let cursor = URL_SAFE_NO_PAD.encode(cursor.replace(" 0 ", &format!(" {offset} ")));
        owner.get(&format!("{path}?cursor={cursor}")).problem(400, "invalid_parameter");
    }
}

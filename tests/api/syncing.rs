//! What replace and patch do.

use excerpta_harness::{Corpus, IdStyle, source_path};
use serde_json::{Value, json};

use crate::{SERVER, column, quote, quotes, reader, with};

#[test]
fn a_write_needs_a_registered_provider_and_a_read_does_not() {
    let plugin = SERVER.sign_up().install("reader", &[]);
    plugin.replace("book", [quote("a")]).problem(409, "provider_not_registered");
    plugin.upsert("book", [quote("a")]).problem(409, "provider_not_registered");
    assert!(plugin.sources().is_empty() && plugin.items("book").is_empty());

    let provider = json!({"label": "阅读器", "openUrl": "https://example.com/{sourceKey}#{externalId}"});
    assert_eq!(plugin.put("/v1/provider", provider.clone()).ok(), provider);
    assert_eq!(plugin.replace("book", [quote("a")]).counts(), [1, 0, 0, 0]);

    let before = plugin.items("book");
    plugin.put("/v1/provider", json!({"label": "Renamed"})).ok();
    assert_eq!(plugin.items("book"), before);
}

#[test]
fn twenty_thousand_highlights_go_through_a_whole_life() {
    let reader = reader();
    let mut corpus = Corpus::new(1, IdStyle::Prefixed);
    let mut items = corpus.items("book", 20_000);
    assert_eq!(reader.replace("book", &items).counts(), [20_000, 0, 0, 0]);
    corpus.edit(&mut items, 200);
    assert_eq!(reader.replace("book", &items).counts(), [0, 200, 0, 0]);
    assert_eq!(reader.replace("book", []).counts(), [0, 0, 20_000, 0]);
    assert_eq!(reader.replace("book", &items[..15_000]).counts(), [0, 15_000, 0, 0]);
    assert_eq!(reader.replace("shelf", &items).counts(), [20_000, 0, 0, 20_000]);

    let stored = reader.items("shelf");
    for field in ["externalId", "quote", "note", "location", "anchor", "color", "time"] {
        assert!(column(&stored, field) == column(&items, field), "{field} differs");
    }
    assert!(reader.items("book").is_empty());
}

#[test]
fn the_same_content_in_another_spelling_is_no_change() {
    let reader = reader();
    let send = |body: &str| reader.call("PUT", "/v1/sources/book").bytes(body);
    let first =
        r#"{"items":[{"externalId":"a","quote":"中/\n","time":5,"anchor":{"x":[1,{"p":1,"q":"é"}],"y":2}}]}"#;
    let respelt = r#"{ "items": [ { "anchor": { "y": 2, "x": [ 1, { "q": "\u00e9", "p": 1 } ] }, "time": 5.9,
        "note": null, "url": "", "un\nknown": 1, "quote": "\u4e2d\/\u000a", "\u0065xternalId": "\u0061" } ] }"#;
    assert!(send(first).ok()["syncId"].is_string());

    for body in [first, respelt] {
        let nothing = json!({"inserted": 0, "updated": 0, "deleted": 0, "moved": 0, "syncId": null});
        assert_eq!(send(body).ok(), nothing);
    }
}

#[test]
fn every_difference_in_an_anchor_is_a_change() {
    let reader = reader();
    let anchors = json!([
        null, {}, {"a": []}, {"a": {}}, {"a": [1, 2]}, {"a": [2, 1]}, {"a": [[1], 2]}, {"a": 1, "b": 2},
        {"a": 2, "b": 1}, {"a": "2", "b": 1}, {"a": {"b": 1}}, {"b": {"a": 1}}, null,
    ]);
    for (round, anchor) in anchors.as_array().unwrap().iter().enumerate() {
        let counts = reader.replace("book", [with(quote("a"), "anchor", anchor.clone())]).counts();
        assert_eq!(counts, if round == 0 { [1, 0, 0, 0] } else { [0, 1, 0, 0] }, "{anchor}");
    }
}

#[test]
fn the_order_of_a_key_that_an_anchor_holds_twice_matters() {
    let reader = reader();
    let send = |anchor| {
        let body = format!(r#"{{"items":[{{"externalId":"a","quote":"q","anchor":{anchor}}}]}}"#);
        reader.call("PUT", "/v1/sources/book").bytes(body).counts()
    };
    send(r#"{"a":1,"a":2}"#);
    assert_eq!(send(r#"{"a":2,"a":1}"#), [0, 1, 0, 0]);
}

#[test]
fn other_content_overwrites_the_whole_item() {
    let reader = reader();
    reader.replace("book", [with(quote("a"), "note", "Old")]).ok();
    assert_eq!(reader.upsert("book", [with(quote("a"), "color", "red")]).counts(), [0, 1, 0, 0]);

    let item = &reader.items("book")[0];
    assert_eq!((&item["note"], &item["color"]), (&Value::Null, &json!("red")));
}

#[test]
fn a_removed_excerpt_keeps_its_text_and_comes_back_with_its_ref_and_place() {
    let reader = reader();
    reader.replace("book", quotes(&["a", "b"])).ok();
    let before = reader.items("book");

    assert_eq!(reader.replace("book", [quote("b")]).counts(), [0, 0, 1, 0]);
    let removed = reader.items("book").remove(0);
    assert_eq!(removed, with(before[0].clone(), "deleted", true));

    // It is sent back as it was read: to send an item is to make it live.
    assert_eq!(reader.replace("book", [quote("b"), removed]).counts(), [0, 1, 0, 0]);
    assert_eq!(reader.items("book"), before);
}

#[test]
fn an_id_of_another_source_moves_here_with_its_ref_and_goes_last() {
    let reader = reader();
    reader.replace("old", quotes(&["live", "removed", "stays"])).ok();
    reader.remove("old", &["removed"]).ok();
    reader.replace("new", [quote("first")]).ok();
    let refs = column(&reader.items("old"), "ref");

    assert_eq!(reader.replace("new", quotes(&["live", "removed", "first"])).counts(), [2, 0, 0, 2]);
    let arrived = reader.items("new");
    assert_eq!(column(&arrived, "externalId"), ["first", "live", "removed"]);
    assert_eq!(column(&arrived, "ref")[1..], refs[..2]);
    assert_eq!(column(&reader.items("old"), "externalId"), ["stays"]);
    assert_eq!(column(&reader.sources(), "count"), [3, 1]);
}

#[test]
fn a_repeated_replace_undoes_whatever_happened_since() {
    let reader = reader();
    let replace = || reader.put("/v1/sources/book", json!({"title": "Book", "items": [quote("a")]}));
    replace().ok();

    reader.remove("book", &["a"]).ok();
    assert_eq!(replace().counts(), [0, 1, 0, 0]);
    reader.upsert("other", [quote("a")]).ok();
    assert_eq!(replace().counts(), [1, 0, 0, 1]);
    reader.patch("/v1/sources/book", json!({"title": "Renamed"})).ok();
    replace().ok();
    assert_eq!(reader.sources()[0]["title"], "Book");
}

#[test]
fn remove_counts_only_live_ids_of_this_source_and_each_once() {
    let reader = reader();
    reader.replace("book", quotes(&["a", "gone", "kept"])).ok();
    reader.replace("other", [quote("elsewhere")]).ok();
    reader.remove("book", &["gone"]).ok();

    assert_eq!(reader.remove("book", &["a", "a", "gone", "unknown", "elsewhere"]).counts(), [0, 0, 1, 0]);
    assert_eq!(column(&reader.sources(), "count"), [1, 1]);
}

#[test]
fn replace_sets_all_details_and_patch_only_those_it_names() {
    let reader = reader();
    let details = || ["title", "author", "url"].map(|field| reader.sources()[0][field].clone());
    let url = "https://example.com/walden";
    reader
        .put("/v1/sources/book", json!({"title": "T", "author": "A", "url": url, "items": [quote("a")]}))
        .ok();

    let renamed = reader.patch("/v1/sources/book", json!({"title": "New"})).ok();
    assert_eq!((&renamed["updated"], &renamed["syncId"]), (&json!(0), &Value::Null));
    assert_eq!(details(), ["New", "A", url]);

    reader.put("/v1/sources/book", json!({"title": "Ignored", "items": []})).ok();
    assert_eq!(details(), ["New", "A", url]);

    reader.patch("/v1/sources/book", json!({"author": null})).ok();
    assert_eq!(details(), [json!("New"), Value::Null, json!(url)]);

    reader.replace("book", [quote("a")]).ok();
    assert_eq!(details(), [json!(""), Value::Null, Value::Null]);
}

#[test]
fn a_source_exists_from_its_first_item_on() {
    let reader = reader();
    reader.put("/v1/sources/book", json!({"title": "T", "items": []})).ok();
    reader.patch("/v1/sources/book", json!({"title": "T", "remove": ["a"]})).ok();
    assert!(reader.sources().is_empty());

    reader.upsert("book", [quote("a")]).ok();
    reader.replace("book", []).ok();
    assert_eq!(
        reader.sources(),
        [json!({"key": "book", "title": "", "author": null, "url": null, "count": 0})]
    );
}

#[test]
fn a_dry_run_gives_the_real_counts_and_writes_nothing() {
    let reader = reader();
    reader.replace("book", quotes(&["edited", "dropped"])).ok();
    reader.replace("other", [quote("moving")]).ok();
    let before = (reader.sources(), reader.items("book"), reader.items("other"));
    let body =
        json!({"title": "T", "items": [with(quote("edited"), "note", "!"), quote("moving"), quote("new")]});

    let rehearsal = reader.put("/v1/sources/book?dryRun=true", body.clone());
    assert_eq!((rehearsal.counts(), &rehearsal.json()["syncId"]), ([2, 1, 1, 1], &Value::Null));
    reader.put("/v1/sources/book?dryrun=true", body.clone()).problem(400, "invalid_parameter");
    reader.put("/v1/sources/book?dryRun=yes", body.clone()).problem(400, "invalid_parameter");
    assert_eq!((reader.sources(), reader.items("book"), reader.items("other")), before);

    assert_eq!(reader.put("/v1/sources/book?dryRun=false", body).counts(), [2, 1, 1, 1]);
}

#[test]
fn an_etag_changes_with_its_source_and_guards_writes() {
    let reader = reader();
    let etag = || reader.get("/v1/sources/book/items").header("etag").unwrap().to_owned();
    let write_if = |tag: &str, id| {
        reader.call("PUT", "/v1/sources/book").header("If-Match", tag).json(&json!({"items": [quote(id)]}))
    };

    write_if("*", "a").problem(412, "precondition_failed");
    let absent = etag();
    let first = write_if(&absent, "a").header("etag").unwrap().to_owned();
    assert_eq!(etag(), first);
    assert_eq!(write_if(&format!("\"other\", {first}"), "a").header("etag"), Some(&*first));
    write_if(&absent, "a").problem(412, "precondition_failed");
    write_if(&absent, "b").problem(412, "precondition_failed");
    assert_eq!(
        reader.call("GET", "/v1/sources/book/items").header("If-None-Match", &first).send().status,
        304
    );

    reader.patch("/v1/sources/book", json!({"title": "Renamed"})).ok();
    let renamed = etag();
    reader.upsert("other", [quote("a")]).ok();
    assert!(first != renamed && renamed != etag());
    write_if("*", "b").ok();
}

#[test]
fn a_write_can_be_kept_to_a_source_that_is_new() {
    let creator = reader().with_header("If-None-Match", "*");
    creator.put("/v1/sources/book", json!({"items": [quote("a")]})).ok();
    creator.put("/v1/sources/book", json!({"items": []})).problem(412, "precondition_failed");
}

#[test]
fn ids_and_keys_belong_to_one_plugin_in_one_workspace() {
    let user = SERVER.sign_up();
    let plugins = [user.provider("reader"), user.provider("clipper"), reader()];
    for plugin in &plugins {
        assert!(plugin.sources().is_empty() && plugin.items("book").is_empty());
        assert_eq!(plugin.replace("book", [quote("a")]).counts(), [1, 0, 0, 0]);
    }
    let [first, second, third] = plugins.map(|plugin| plugin.items("book")[0]["ref"].clone());
    assert!(first != second && first != third);
}

#[test]
fn a_key_may_hold_any_character_but_nul() {
    let reader = reader();
    let longest = "𠀀".repeat(512);
    let mut keys =
        vec!["https://example.com/a?b=c#d", "论语", " a+b %41\n", "x/items", "Book", "book", &longest];
    for key in &keys {
        assert_eq!(reader.replace(key, [quote(key)]).counts(), [1, 0, 0, 0]);
        assert_eq!(reader.items(key)[0]["externalId"], *key);
    }
    keys.sort_unstable();
    assert_eq!(column(&reader.pages("/v1/sources", 2).concat(), "key"), keys);

    for path in
        [source_path(" \t"), source_path("a\0"), source_path(&"a".repeat(513)), "/v1/sources/%FF".into()]
    {
        assert!(reader.put(&path, json!({"items": []})).problem(400, "invalid_parameter").contains("`key`"));
        reader.get(&format!("{path}/items")).problem(400, "invalid_parameter");
    }
    reader.put("/v1/sources/100%", json!({"items": []})).problem(400, "invalid_parameter");
}

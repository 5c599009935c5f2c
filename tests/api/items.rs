//! How items read back.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use serde_json::{Value, json};

use crate::{column, numbered, quote, reader, with};

#[test]
fn an_item_reads_back_as_it_was_sent() {
    let reader = reader();
    let full = json!({
        "externalId": " a ", "quote": " \"学\"\\\n😀 ", "note": "", "location": "第 1 章", "color": "#ff0",
        "url": "HTTPS://example.com/路径 x", "anchor": {"z": [null, true, -1.5], "": {}}, "time": -5,
    });
    reader.replace("book", [full.clone(), quote("b")]).ok();

    let items = reader.items("book");
    let stored = |item, index: usize| with(with(item, "ref", items[index]["ref"].clone()), "deleted", false);
    let bare = json!({
        "externalId": "b", "quote": "The words of b.", "note": null, "location": null, "color": null,
        "url": null, "anchor": null, "time": null,
    });
    assert_eq!(items, [stored(full, 0), stored(bare, 1)]);
}

#[test]
fn an_anchor_keeps_its_numbers_its_order_and_its_nul() {
    let reader = reader();
    let anchor = r#"{"z":123456789012345678901234567890,"a":1.10,"m":"\u0000"}"#;
    let body = format!(r#"{{"items":[{{"externalId":"a","quote":"q","anchor":{anchor}}}]}}"#);
    reader.call("PUT", "/v1/sources/book").bytes(body).ok();

    assert!(reader.get("/v1/sources/book/items").text().contains(anchor));
}

#[test]
fn nul_and_unpaired_surrogates_in_text_each_become_one_replacement_character() {
    let reader = reader();
    let broken = r#""a\u0000\ud83d\ud83d\ude00\ude00\ud83d\n\ud83d""#;
    let body = format!(
        r#"{{"title":{broken},"items":[{{"externalId":"a","quote":{broken},"note":{broken},"location":{broken},
        "anchor":{{"\ud83d":"\ude00"}},"\ud83d":{broken}}}]}}"#
    );
    reader.call("PUT", "/v1/sources/book").bytes(body).ok();

    let item = &reader.items("book")[0];
    for text in [&item["quote"], &item["note"], &item["location"], &reader.sources()[0]["title"]] {
        assert_eq!(text, "a\u{fffd}\u{fffd}😀\u{fffd}\u{fffd}\n\u{fffd}");
    }
    assert_eq!(item["anchor"], json!({"\u{fffd}": "\u{fffd}"}));
}

#[test]
fn the_fraction_of_a_time_is_cut_off() {
    let reader = reader();
    let cases = [
        ("1.9", 1),
        ("-1.9", -1),
        ("-0.5", 0),
        ("1.7e12", 1_700_000_000_000),
        ("1700000000000.99999999", 1_700_000_000_000),
        ("9223372036854775807", i64::MAX),
    ];
    for (sent, stored) in cases {
        let body = format!(r#"{{"items":[{{"externalId":"a","quote":"q","time":{sent}}}]}}"#);
        reader.call("PUT", "/v1/sources/book").bytes(body).ok();
        assert_eq!(reader.items("book")[0]["time"], stored, "{sent}");
    }
}

#[test]
fn pages_are_full_although_excerpts_have_moved_away() {
    let reader = reader();
    let items = numbered(300, "words");
    reader.replace("book", &items).ok();
    reader.replace("other", &items[10..250]).ok();

    let pages = reader.pages("/v1/sources/book/items", 20);
    assert_eq!(pages.iter().map(Vec::len).collect::<Vec<_>>(), [20, 20, 20]);
    assert_eq!(
        column(&pages.concat(), "externalId"),
        column(&[&items[..10], &items[250..]].concat(), "externalId")
    );
}

#[test]
fn a_page_holds_twenty_thousand_items() {
    let reader = reader();
    reader.replace("book", numbered(20_000, "words")).ok();
    reader.upsert("book", [quote("one more")]).ok();

    let first = reader.get("/v1/sources/book/items").ok();
    assert_eq!(first["items"].as_array().unwrap().len(), 20_000);
    let rest =
        reader.list(&format!("/v1/sources/book/items?cursor={}", first["nextCursor"].as_str().unwrap()));
    assert_eq!(column(&rest, "externalId"), ["one more"]);
}

#[test]
fn items_of_the_largest_size_read_back_whole() {
    let reader = reader();
    let largest = |number: u32| {
        let text = char::from_u32(0x20000 + number).unwrap().to_string().repeat(20_000);
        json!({"externalId": number.to_string(), "quote": text, "note": text})
    };
    let items: Vec<Value> = (0..20).map(largest).collect();
    reader.replace("book", &items).ok();

    assert!(column(&reader.items("book"), "note") == column(&items, "note"));
}

#[test]
fn a_bad_limit_or_cursor_is_named() {
    let reader = reader();
    for path in ["/v1/sources", "/v1/sources/book/items"] {
        for query in ["limit=0", "limit=20001", "limit=-1", "limit=x", "cursor=%21", "cursor=YWJj"] {
            let detail = reader.get(&format!("{path}?{query}")).problem(400, "invalid_parameter");
            assert!(detail.contains(query.split('=').next().unwrap()), "{detail}");
        }
    }
    for foreign in ["/v1/sources/{key}/items 1", "/v1/sources \0"] {
        let cursor = URL_SAFE_NO_PAD.encode(foreign);
        reader.get(&format!("/v1/sources?cursor={cursor}")).problem(400, "invalid_parameter");
    }
}

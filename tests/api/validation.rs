//! What a batch may not hold.

use serde_json::{Value, json};

use crate::{numbered, quote, reader, with};

fn nested(depth: usize) -> Value {
    (1..depth).fold(json!({}), |inner, _| json!({"a": inner}))
}

/// Of this length as compact JSON.
fn anchor_of_length(length: usize) -> Value {
    json!({"k": "字".repeat(length - r#"{"k":""}"#.len())})
}

#[test]
fn each_limit_counts_code_points_and_is_exact() {
    let reader = reader();
    let url = |length: usize| format!("https://example.com/{}", "😀".repeat(length - 20)).into();
    let text = |length: usize| "😀".repeat(length).into();
    type Maker<'a> = &'a dyn Fn(usize) -> Value;
    let limits: [(&str, usize, Maker<'_>); 8] = [
        ("externalId", 512, &text),
        ("quote", 20_000, &text),
        ("note", 20_000, &text),
        ("location", 500, &text),
        ("color", 50, &text),
        ("url", 4000, &url),
        ("anchor", 8000, &anchor_of_length),
        ("anchor", 64, &nested),
    ];
    for (field, limit, value) in limits {
        reader.replace("book", [with(quote("a"), field, value(limit))]).ok();
        let refusal = reader.replace("book", [with(quote("a"), field, value(limit + 1))]);
        assert_eq!(refusal.pointers(), [format!("/items/0/{field}")]);
        assert!(refusal.text().contains(&limit.to_string()));
    }
    let limits: [(&str, usize, Maker<'_>); 3] =
        [("title", 500, &text), ("author", 500, &text), ("url", 4000, &url)];
    for (field, limit, value) in limits {
        reader.patch("/v1/sources/book", json!({field: value(limit)})).ok();
        assert_eq!(
            reader.patch("/v1/sources/book", json!({field: value(limit + 1)})).pointers(),
            [format!("/{field}")]
        );
    }
}

#[test]
fn a_bad_value_is_pointed_at() {
    let reader = reader();
    let bad_values = json!({
        "externalId": [null, "", " \u{3000}", "a\0", 1],
        "quote": [null, "", "\n\t", ["words"]],
        "note": [1, {}],
        "location": [12],
        "color": [false],
        "url": ["javascript:alert(1)", "example.com", "https://", "http:example.com", " https://a.example", "https://a.example/\n", 1],
        "anchor": [[], "{}", 1],
        "time": ["1", true, 1e300, 9_223_372_036_854_775_808_u64],
    });
    for (field, values) in bad_values.as_object().unwrap() {
        for value in values.as_array().unwrap() {
            let refusal = reader.upsert("book", [quote("good"), with(quote("bad"), field, value.clone())]);
            assert_eq!(refusal.pointers(), [format!("/upsert/1/{field}")], "{value}");
        }
    }
    assert!(reader.sources().is_empty());
}

#[test]
fn a_body_of_the_wrong_shape_is_pointed_at() {
    let reader = reader();
    let cases = [
        ("PUT", "[]", ""),
        ("PUT", "null", ""),
        ("PUT", "{}", "/items"),
        ("PUT", r#"{"items":null}"#, "/items"),
        ("PUT", r#"{"items":{}}"#, "/items"),
        ("PUT", r#"{"items":[],"items":[]}"#, "/items"),
        ("PUT", r#"{"items":[null]}"#, "/items/0"),
        ("PUT", r#"{"items":[{"externalId":"a","quote":"q"},["b","q"]]}"#, "/items/1"),
        ("PUT", r#"{"items":[{"externalId":"\ud83d","quote":"q"}]}"#, "/items/0/externalId"),
        ("PUT", r#"{"items":[],"remove":["a"]}"#, "/remove"),
        ("PUT", r#"{"items":[],"a/b~":1}"#, "/a~1b~0"),
        ("PATCH", r#"{"items":[]}"#, "/items"),
        ("PATCH", r#"{"upsert":null}"#, "/upsert"),
        ("PATCH", r#"{"remove":"a"}"#, "/remove"),
        ("PATCH", r#"{"remove":["a",1]}"#, "/remove/1"),
        ("PATCH", r#"{"title":1}"#, "/title"),
    ];
    reader.replace("book", [quote("kept")]).ok();
    let before = reader.items("book");
    for (method, body, pointer) in cases {
        assert_eq!(reader.call(method, "/v1/sources/book").bytes(body).pointers(), [pointer], "{body}");
    }
    assert_eq!(reader.items("book"), before);
}

#[test]
fn an_id_may_be_named_once() {
    let reader = reader();
    let twice = [with(quote("a"), "quote", ""), quote("b"), quote("a")];
    assert_eq!(reader.replace("book", twice).pointers(), ["/items/0/quote", "/items/2/externalId"]);

    let both = json!({"upsert": [quote("a")], "remove": ["b", "a"]});
    assert_eq!(reader.patch("/v1/sources/book", both).pointers(), ["/remove/1"]);
}

#[test]
fn every_broken_rule_is_listed_up_to_a_hundred() {
    let reader = reader();
    let mut items = numbered(20_000, "words");
    items[17] = json!({"url": "nowhere"});
    items[19_999]["quote"] = " ".into();
    let expected = ["/items/17/externalId", "/items/17/quote", "/items/17/url", "/items/19999/quote"];
    assert_eq!(reader.replace("book", items).pointers(), expected);

    let first_hundred: Vec<_> = (0..100).map(|index| format!("/items/{index}/quote")).collect();
    assert_eq!(reader.replace("book", numbered(6000, "")).pointers(), first_hundred);
    assert!(reader.sources().is_empty());
}

#[test]
fn a_call_holds_at_most_twenty_thousand_entries() {
    let reader = reader();
    assert_eq!(reader.replace("book", numbered(20_001, "words")).pointers(), ["/items"]);

    let patch = |removals| json!({"remove": vec!["other"; removals], "upsert": [quote("a")]});
    assert_eq!(reader.patch("/v1/sources/book", patch(20_000)).pointers(), ["/upsert"]);
    assert!(reader.sources().is_empty());
    assert_eq!(reader.patch("/v1/sources/book", patch(19_999)).counts(), [1, 0, 0, 0]);
}

#[test]
fn deep_nesting_is_refused_wherever_it_is() {
    let reader = reader();
    let deep = format!("{}{}", "[".repeat(100_000), "]".repeat(100_000));
    let item =
        |field: &str| format!(r#"{{"items":[{{"externalId":"a","quote":"q","{field}":{{"a":{deep}}}}}]}}"#);
    let send = |body| reader.call("PUT", "/v1/sources/book").bytes(body);

    for field in ["anchor", "note", "unknown"] {
        assert_eq!(send(item(field)).pointers(), [format!("/items/0/{field}")]);
    }
    assert_eq!(send(deep.clone()).pointers(), [""]);
    let manifest = format!(r#"{{"manifest":{{"id":"a","name":"a","version":"1.0.0","x":{deep}}}}}"#);
    assert_eq!(crate::SERVER.sign_up().call("POST", "/v1/installations").bytes(manifest).status, 422);
}

#[test]
fn a_provider_needs_a_label_and_a_web_address() {
    let reader = reader();
    let register = |body| reader.put("/v1/provider", body).pointers();
    assert_eq!(register(json!({"label": " ", "openUrl": "reader://{externalId}"})), ["/label", "/openUrl"]);
    assert_eq!(register(json!({"label": "x".repeat(101)})), ["/label"]);
    assert_eq!(register(json!({"label": "a\0"})), ["/label"]);
    assert_eq!(register(json!({"label": 1})), ["/label"]);
    assert_eq!(register(json!({})), ["/label"]);
    assert_eq!(register(json!({"label": "a", "openURL": "https://example.com"})), ["/openURL"]);
    assert_eq!(register(json!(["a"])), [""]);
    assert_eq!(reader.call("PUT", "/v1/provider").bytes(r#"{"label":"\ud83d"}"#).pointers(), ["/label"]);
}

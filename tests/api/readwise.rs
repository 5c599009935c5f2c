//! The Readwise API.

use excerpta_harness::{Client, Reply, User, encoded};
use serde_json::{Value, json};
use sqlx::Row;

use crate::{SERVER, column, numbered, quotes, with};

fn app(owner: &User) -> Client {
    owner.install("app", &[]).readwise()
}

fn send(client: &Client, highlights: impl AsRef<[Value]>) -> Reply {
    client.post("/highlights/", json!({"highlights": highlights.as_ref()}))
}

/// The id of the one highlight that it writes.
fn create(client: &Client, highlight: Value) -> Value {
    send(client, [highlight]).ok()[0]["modified_highlights"][0].clone()
}

fn results(client: &Client, path: &str) -> Vec<Value> {
    serde_json::from_value(client.get(path).ok()["results"].take()).unwrap()
}

fn texts(client: &Client, path: &str) -> Vec<Value> {
    column(&results(client, path), "text")
}

fn walden(text: &str) -> Value {
    json!({"text": text, "title": "Walden", "author": "Henry David Thoreau"})
}

/// By the clock that dates the changes.
pub fn now() -> String {
    SERVER.sql("select to_json(clock_timestamp()) #>> '{}'")[0].get(0)
}

/// The highlights of all pages.
pub fn exported(client: &Client, query: &str) -> Vec<Value> {
    let (mut highlights, mut cursor) = (Vec::new(), json!(0));
    while !cursor.is_null() {
        let page = client.get(&format!("/export/?{query}&pageCursor={cursor}")).ok();
        let books = page["results"].as_array().unwrap().iter();
        highlights.extend(books.flat_map(|book| book["highlights"].as_array().unwrap().clone()));
        cursor = page["nextPageCursor"].clone();
    }
    highlights
}

pub fn since(time: &str) -> String {
    format!("includeDeleted=true&updatedAfter={}", encoded(time))
}

#[track_caller]
fn refusal(reply: &Reply, status: u16) -> String {
    assert_eq!(
        (reply.status, reply.header("content-type")),
        (status, Some("application/json")),
        "{}",
        reply.text()
    );
    assert_eq!(reply.json().as_object().unwrap().len(), 1);
    reply.json()["detail"].as_str().unwrap().into()
}

#[test]
fn a_highlight_and_its_book_read_back_with_every_key() {
    let owner = SERVER.sign_up();
    let client = app(&owner);
    let sent = json!({
        "text": "学而时习之", "title": "论语", "author": "孔子", "image_url": "https://example.com/cover.png",
        "source_url": "https://example.com/lunyu", "source_type": "readest", "note": "一", "location": "12",
        "location_type": "page", "highlighted_at": "2024-05-03T18:10:53.250+08:00", "color": "blue", "chapter": "学而",
        "highlight_url": "readest://note/1", "unknown": {"ignored": true},
    });
    let mut posted = send(&client, [sent]).ok()[0].take();
    let id = posted.as_object_mut().unwrap().remove("modified_highlights").unwrap()[0].clone();
    assert!(id.as_u64().unwrap() < 1 << 53);

    let book = client.get(&format!("/books/{}", posted["id"])).ok();
    assert_eq!(with(posted.clone(), "updated", book["updated"].clone()), book);
    assert_eq!(
        book,
        json!({
            "id": posted["id"], "title": "论语", "author": "孔子", "category": "articles", "source": "readest",
            "num_highlights": 1, "last_highlight_at": "2024-05-03T10:10:53.25Z", "updated": book["updated"],
            "cover_image_url": "https://example.com/cover.png", "highlights_url": book["highlights_url"],
            "source_url": "https://example.com/lunyu", "asin": null, "tags": [], "document_note": "",
        })
    );
    let highlight = client.get(&format!("/highlights/{id}/")).ok();
    assert_eq!(
        highlight,
        json!({
            "id": id, "text": "学而时习之", "note": "一", "location": 12, "location_type": "page", "color": "blue",
            "highlighted_at": "2024-05-03T10:10:53.25Z", "created_at": book["updated"], "updated": book["updated"],
            "url": "readest://note/1", "book_id": book["id"], "external_id": null, "tags": [],
        })
    );
    assert_eq!((results(&client, "/highlights"), results(&client, "/books")), (vec![highlight], vec![book]));

    let keys = |object: &Value| {
        object.as_object().unwrap().keys().cloned().collect::<std::collections::BTreeSet<_>>()
    };
    let names = |names: &str| names.split_whitespace().map(String::from).collect();
    let book = &results(&client, "/export")[0];
    assert_eq!(keys(book), names(
        "user_book_id is_deleted title author readable_title source cover_image_url unique_url book_tags category
         document_note summary readwise_url source_url external_id asin highlights"
    ));
    assert_eq!(keys(&book["highlights"][0]), names(
        "id is_deleted text location location_type note color highlighted_at created_at updated_at external_id
         end_location url book_id tags is_favorite is_discard readwise_url"
    ));
    let found = &owner.list(&format!("/v1/excerpts?q={}", encoded("时习")))[0];
    assert_eq!((&found["label"], &found["anchor"]["chapter"]), (&json!("app"), &json!("学而")));
}

#[test]
fn a_call_with_mixed_books_is_one_sync_that_can_be_undone() {
    let owner = SERVER.sign_up();
    let client = app(&owner);
    let sent = [walden("One"), json!({"text": "Two"}), walden("Three")];
    let books = send(&client, &sent).ok();
    assert_eq!(column(books.as_array().unwrap(), "title"), ["Walden", "Quotes"]);
    assert_eq!(column(books.as_array().unwrap(), "num_highlights"), [2, 1]);
    assert_eq!(texts(&client, "/highlights/"), ["One", "Three", "Two"]);

    let (time, again) = (now(), send(&client, &sent).ok());
    assert_eq!(again[0]["modified_highlights"], books[0]["modified_highlights"]);
    assert_eq!(results(&client, &format!("/export/?{}", since(&time))), [(); 0].map(|()| Value::Null));

    let syncs = owner.list("/v1/syncs");
    assert_eq!(column(&syncs, "inserted"), [3]);
    owner.post(&format!("/v1/syncs/{}/undo", syncs[0]["id"].as_str().unwrap()), json!({})).ok();
    assert_eq!(client.get("/highlights/").ok()["count"], 0);
    assert_eq!(column(&exported(&client, &since(&time)), "is_deleted"), [true; 3]);
}

#[test]
fn a_highlight_is_known_by_its_link_or_else_by_its_words() {
    let client = app(&SERVER.sign_up());
    let linked = |text, number| with(walden(text), "highlight_url", format!("https://example.com/{number}"));
    let plain = create(&client, with(walden("Plain"), "note", "Kept"));
    assert_eq!(create(&client, with(walden("Plain"), "source_url", "https://example.com/moved")), plain);
    assert_eq!(create(&client, linked("Plain", 1)), plain);
    assert_eq!(create(&client, linked("Plainer", 1)), plain);
    assert_eq!(create(&client, walden("Plainer")), plain);

    let twice = create(&client, linked("Twice", 2));
    assert_ne!(create(&client, linked("Twice", 3)), twice);
    assert_eq!(create(&client, walden("Twice")), twice);
    assert_eq!(create(&client, with(linked("Moved", 2), "title", "Another book")), twice);
    assert_eq!(texts(&client, "/highlights/"), ["Plainer", "Twice", "Moved"]);
    assert_eq!(column(&results(&client, "/highlights/"), "note"), ["Kept", "", ""]);
    assert_eq!(column(&results(&client, "/books/"), "num_highlights"), [2, 1]);
}

#[test]
fn a_link_names_the_highlight_that_has_it_now_in_any_book() {
    let client = app(&SERVER.sign_up());
    let linked = |title, link| json!({"text": "Words", "title": title, "highlight_url": link});
    let id = create(&client, json!({"text": "Words", "title": "A"}));
    assert_eq!(
        [create(&client, linked("A", "app://1")), create(&client, linked("B", "app://1"))],
        [id.clone(), id]
    );

    let id = create(&client, linked("C", "app://2"));
    client.patch(&format!("/highlights/{id}"), json!({"url": "app://3"})).ok();
    assert_eq!(create(&client, linked("D", "app://3")), id);
    assert_ne!(create(&client, linked("E", "app://2")), id);
    assert_eq!(column(&results(&client, "/highlights/"), "url"), ["app://1", "app://3", "app://2"]);
}

#[test]
fn words_mean_a_live_highlight_before_a_deleted_one_and_absent_fields_stay() {
    let client = app(&SERVER.sign_up());
    let linked = |link| with(with(walden("Words"), "highlight_url", link), "location_type", "page");
    client.delete(&format!("/highlights/{}", create(&client, linked("app://1")))).ok();
    let live = create(&client, with(linked("app://2"), "image_url", "/sdcard/cover.png"));
    assert_eq!(create(&client, with(walden("Words"), "chapter", "One")), live);
    let [stored] = &results(&client, "/highlights/")[..] else { panic!() };
    assert_eq!([&stored["url"], &stored["location_type"]], ["app://2", "page"]);
}

#[test]
fn what_moved_into_a_book_that_is_gone_is_reported_as_deleted() {
    let owner = SERVER.sign_up();
    let plugin = owner.provider("reader");
    let keys = ["a", "b", "c", "d", "e", "f"];
    plugin.replace("home", quotes(&keys)).ok();
    let (before, time) = (exported(&plugin.readwise(), ""), now());
    for key in keys {
        plugin.upsert(key, quotes(&[key])).ok();
        owner.delete(&format!("/v1/library/sources/reader/{key}")).ok();
    }
    owner.delete("/v1/library/erased-sources/reader").ok();
    let after = exported(&plugin.readwise(), &since(&time));
    assert_eq!(
        (column(&after, "id"), column(&after, "is_deleted")),
        (column(&before, "id"), vec![json!(true); 6])
    );
}

#[test]
fn the_same_words_twice_in_a_call_are_one_highlight_with_both_notes() {
    let client = app(&SERVER.sign_up());
    let at = |location, note| with(with(walden("Simplify"), "location", location), "note", note);
    let books = send(&client, [at(1, "Draft"), at(1, "First"), at(2, "Draft"), at(2, "Second")]).ok();
    assert_eq!(books[0]["modified_highlights"].as_array().unwrap().len(), 1);
    assert_eq!(column(&results(&client, "/highlights/"), "note"), ["First\n\nSecond"]);
}

#[test]
fn an_edit_survives_a_client_that_sends_its_book_again() {
    let client = app(&SERVER.sign_up());
    let id = create(&client, with(walden("Simplfy"), "note", "A note"));
    let path = format!("/highlights/{id}/");
    let edit = json!({"text": "Simplify", "color": "pink", "location": 7, "url": "app://7", "note": ""});
    let edited = client.patch(&path, edit.clone()).ok();
    assert!(edit.as_object().unwrap().iter().all(|(name, value)| edited[name] == *value), "{edited}");

    assert_eq!(
        [create(&client, walden("Simplfy")), create(&client, walden("Simplify"))],
        [id.clone(), id.clone()]
    );
    assert_eq!(results(&client, "/highlights/"), [edited]);
    assert_eq!(create(&client, with(walden("Simplify, simplify"), "highlight_url", "app://7")), id);

    assert_eq!(client.call("DELETE", &path).json(&json!({})).status, 204);
    for gone in [client.get(&path), client.delete(&path), client.patch(&path, json!({"note": "x"}))] {
        refusal(&gone, 404);
    }
}

#[test]
fn tags_are_the_users_own_marks() {
    let owner = SERVER.sign_up();
    let client = app(&owner);
    let tags = format!("/highlights/{}/tags/", create(&client, walden("One")));
    let [favorite, again, other] =
        ["favorite", "favorite", "湖"].map(|name| client.post(&tags, json!({"name": name})).ok());
    assert_eq!(favorite, again);
    create(&client, with(walden("One"), "note", "A later sync"));
    assert_eq!(owner.list("/v1/excerpts")[0]["tags"], json!(["favorite", "湖"]));
    assert_eq!(exported(&client, "")[0]["is_favorite"], true);

    let renamed = client.patch(&format!("{tags}{}", favorite["id"]), json!({"name": "best"})).ok();
    assert_eq!(client.delete(&format!("{tags}{}", other["id"])).status, 204);
    assert_eq!(results(&client, &tags), [renamed]);
    refusal(&client.delete(&format!("{tags}{}", other["id"])), 404);
    assert!(refusal(&client.post(&tags, json!({"name": " "})), 400).contains("/name"));
    assert_eq!(owner.list("/v1/syncs").len(), 2);
}

#[test]
fn lists_page_and_filter() {
    let client = app(&SERVER.sign_up());
    let dated = |number: u32| {
        let (title, category) = if number < 4 { ("First", "books") } else { ("Second", "Tweets") };
        json!({"text": number.to_string(), "title": title, "category": category, "highlighted_at": format!("2024-01-0{number}")})
    };
    let books = send(&client, [1, 2, 3, 4, 5, 6].map(dated)).ok();
    let (mut next, mut pages) =
        (json!("/api/v2/highlights/?page_size=2&highlighted_at__gt=2024-01-01T08:00:00+08:00"), Vec::new());
    while let Some(link) = next.as_str() {
        let page = client.get(link.split_once("/api/v2").unwrap().1).ok();
        assert_eq!((&page["count"], page["previous"].is_null()), (&json!(5), pages.is_empty()));
        pages.push(column(page["results"].as_array().unwrap(), "text"));
        next = page["next"].clone();
        assert!(next.as_str().is_none_or(|link| link.starts_with("http://")));
    }
    assert_eq!(json!(pages), json!([["2", "3"], ["4", "5"], ["6"]]));
    assert_eq!(
        texts(&client, &format!("/highlights/?book_id={}&highlighted_at__lt=2024-01-06", books[1]["id"])),
        ["4", "5"]
    );
    assert_eq!(texts(&client, "/highlights/?page=2&page_size=4&unknown=1"), ["5", "6"]);

    let time = encoded(&now());
    create(&client, with(dated(2), "note", "Later"));
    assert_eq!(texts(&client, &format!("/highlights/?updated__gt={time}")), ["2"]);
    assert_eq!(texts(&client, &format!("/highlights/?updated__lt={time}")), ["1", "3", "4", "5", "6"]);
    let titles = |query: &str| column(&results(&client, &format!("/books/?{query}")), "title");
    assert_eq!([titles(&format!("updated__gt={time}")), titles("category=tweets")], [["First"], ["Second"]]);
    assert_eq!(
        (titles("source=app&page_size=1&page=2"), titles("source=other").len()),
        (vec![json!("Second")], 0)
    );

    let time = encoded(&now());
    create(&client, with(dated(5), "image_url", "https://example.com/cover.png"));
    assert_eq!(titles(&format!("updated__gt={time}")), ["Second"]);
}

#[test]
fn with_materials_read_it_reads_every_plugin_and_import() {
    let owner = SERVER.sign_up();
    let places = ["p. 7, loc. 100-102", "第12页", "epubcfi(/6/4!/2:5)", "99999999999999999999"];
    let items = places.map(|place| json!({"externalId": place, "quote": "Words", "location": place, "time": i64::MAX, "anchor": {"unit": 1}}));
    owner.provider("reader").replace("book", items).ok();
    owner.import("csv", "Highlight,Title,Location,Location Type\nMore,Walden,3,page").ok();
    let hidden = owner.list("/v1/excerpts?q=More")[0]["ref"].as_str().unwrap().to_owned();
    owner.patch(&format!("/v1/excerpts/{hidden}"), json!({"hidden": true})).ok();

    let client = owner.install("app", &["materials:read"]).readwise();
    assert_eq!(column(&results(&client, "/books/"), "source"), ["reader", "csv"]);
    assert_eq!(json!(column(&results(&client, "/highlights/"), "location")), json!([100, 12, null, null, 3]));
    let all = exported(&client, "");
    assert_eq!(column(&all, "end_location").iter().filter(|end| **end == 102).count(), 1);
    assert!(
        all.iter().all(|it| it["is_discard"] == (it["text"] == "More") && it["highlighted_at"].is_null())
    );

    owner.patch("/v1/installations/app", json!({"permissions": []})).ok();
    assert_eq!((exported(&client, "").len(), results(&client, "/highlights/").len()), (0, 0));
}

#[test]
fn an_export_gives_each_book_whole_and_once() {
    let owner = SERVER.sign_up();
    let plugin = owner.provider("reader");
    for key in ["a", "b", "c"] {
        let items = numbered(5500, key)
            .into_iter()
            .zip(0..)
            .map(|(item, number)| with(item, "externalId", format!("{key}:{number}")));
        plugin.replace(key, items.collect::<Vec<_>>()).ok();
    }
    let client = plugin.readwise();
    let first = client.get("/export/").ok();
    let second = client.get(&format!("/export/?pageCursor={}", first["nextPageCursor"])).ok();
    assert_eq!((&first["count"], &second["nextPageCursor"]), (&json!(3), &Value::Null));
    let books = [&first["results"][0], &first["results"][1], &second["results"][0]];
    let ids = books.iter().flat_map(|book| column(book["highlights"].as_array().unwrap(), "id"));
    assert_eq!(ids.map(|id| id.as_i64()).collect::<std::collections::HashSet<_>>().len(), 16_500);
    assert_eq!(exported(&client, &format!("ids={0},{0},1", books[1]["user_book_id"])).len(), 5500);
}

#[test]
fn a_page_too_large_for_a_list_is_refused_and_exported() {
    let plugin = SERVER.sign_up().provider("reader");
    plugin.replace("book", numbered(300, &"学".repeat(20_000))).ok();
    let client = plugin.readwise();
    assert!(refusal(&client.get("/highlights/?page_size=300"), 400).contains("page_size"));
    let ids = column(&exported(&client, ""), "id");
    assert_eq!(
        (ids.len(), &ids[295..]),
        (300, &column(&results(&client, "/highlights/?page_size=5&page=60"), "id")[..])
    );
}

#[test]
fn an_erased_book_is_reported_as_deleted_and_takes_no_writes() {
    let owner = SERVER.sign_up();
    let client = app(&owner);
    let secret = json!({"text": "secret", "title": "Diary", "image_url": "https://example.com/secret.png"});
    let (id, time) = (create(&client, secret.clone()), now());
    owner.delete("/v1/library/sources/app/Diary").ok();

    let export = client.get(&format!("/export/?{}", since(&time)));
    let book = &export.ok()["results"][0];
    assert_eq!((&book["is_deleted"], &book["highlights"][0]["id"]), (&json!(true), &id));
    assert!(book["highlights"][0]["is_deleted"] == true && !export.text().contains("secret"));
    assert!(refusal(&send(&client, [walden("One"), secret]), 409).contains("Diary"));
    assert_eq!((results(&client, "/books/").len(), exported(&client, "").len()), (0, 0));
}

#[test]
fn changes_that_expired_unseen_are_not_missed() {
    let owner = SERVER.sign_up();
    let plugin = owner.provider("reader");
    plugin.replace("kept", quotes(&["a", "b"])).ok();
    plugin.replace("erased", quotes(&["c"])).ok();
    let client = plugin.readwise();
    assert_eq!(exported(&client, "").len(), 3);

    let time = now();
    plugin.replace("kept", quotes(&["a", "d"])).ok();
    owner.delete("/v1/library/sources/reader/erased").ok();
    owner.delete("/v1/library/erased-sources/reader").ok();
    SERVER.wait_for_indexer(&format!("workspace_id = '{}'", owner.workspace_id));
    SERVER.sql(&format!(
        "delete from changes where workspace_id = '{0}';
         update change_logs set forgotten = last, oldest_at = null where workspace_id = '{0}'",
        owner.workspace_id
    ));
    let changed = exported(&client, &since(&time));
    let mut changed: Vec<_> =
        changed.iter().map(|it| format!("{} {}", it["text"].as_str().unwrap(), it["is_deleted"])).collect();
    changed.sort();
    assert_eq!(changed, [" true", "The words of a. false", "The words of b. true", "The words of d. false"]);
    assert_eq!(exported(&client, &since(&now())).len(), 0);
}

#[test]
fn bad_input_is_a_400_that_names_the_field_and_writes_nothing() {
    let client = app(&SERVER.sign_up());
    for (field, value) in [
        ("text", json!(null)),
        ("text", json!(" ")),
        ("text", json!("x".repeat(20_001))),
        ("note", json!(1)),
        ("title", json!(["Walden"])),
        ("location", json!({})),
        ("category", json!("films")),
        ("highlighted_at", json!("yesterday")),
        ("highlight_url", json!("javascript:alert(1)")),
    ] {
        let detail = refusal(&send(&client, [walden("Good"), with(walden("Bad"), field, value)]), 400);
        assert!(detail.contains(&format!("/highlights/1/{field}")), "{detail}");
    }
    for body in
        ["", "{", "[]", "{}", r#"{"highlights":[]}"#, r#"{"highlights":[[]]}"#, r#"{"highlights":{}}"#]
    {
        refusal(&client.call("POST", "/highlights").bytes(body), 400);
    }
    assert!(refusal(&send(&client, vec![json!({"text": "x"}); 20_001]), 400).contains("20000"));
    for path in [
        "/highlights/?page=0",
        "/highlights/?page_size=x",
        "/highlights/?updated__gt=x",
        "/books/?category=%00",
        "/export/?ids=x",
        "/export/?pageCursor=x",
        "/export/?includeDeleted=x",
        "/export/?updatedAfter=-9999-01-01",
    ] {
        let name = path.split(['?', '=']).nth(1).unwrap();
        assert!(refusal(&client.get(path), 400).contains(name), "{path}");
    }
    for path in ["/highlights/x/", "/highlights/99999999999999999999", "/books/1/", "/review/"] {
        refusal(&client.get(path), 404);
    }
    refusal(&client.delete("/books/"), 405);
    assert!(refusal(&SERVER.client().readwise().get("/auth"), 401).contains("Authorization: Token"));
    assert_eq!((client.get("/auth").status, client.get("/books/").ok()["count"].clone()), (204, json!(0)));
}

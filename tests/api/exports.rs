//! Exports, and importing them again.

use std::collections::BTreeMap;
use std::io::Read;

use excerpta_harness::{Corpus, IdStyle, User, qa};
use flate2::read::DeflateDecoder;
use serde_json::{Value, json};

use crate::history::undo;
use crate::imports::{counts, excerpts};
use crate::{LONG_AGO, SERVER, column, numbered, quote, quotes, with};

fn awkward() -> Value {
    json!({
        "externalId": "=1", "quote": " =cmd|' /C calc'!A0\r\n\"学\", #tag ", "note": "'-1", "location": "+1", "color": "@red",
        "url": "https://example.com/a,b", "time": -99_999_999_999_999_999_i64, "anchor": {"b": [1.50], "a": null},
    })
}

/// Two plugins' excerpts, a note, and cards that cite them and were studied.
fn furnished() -> User {
    let owner = SERVER.sign_up();
    let (reader, clipper) = (owner.provider("reader"), owner.provider("clipper"));
    let details = json!({"title": "A/B: \"C\"", "author": "-D", "url": "https://example.com", "items": [awkward(), quote("gone")]});
    reader.put("/v1/sources/book", details).ok();
    clipper
        .put(
            "/v1/sources/book",
            json!({"title": "a b c", "items": [with(quote("gone"), "time", LONG_AGO + 1)]}),
        )
        .ok();
    let refs = column(&reader.items("book"), "ref");
    reader.remove("book", &["gone"]).ok();
    let first = refs[0].as_str().unwrap();
    owner.patch(&format!("/v1/excerpts/{first}"), json!({"tags": ["a, b", "学 习"]})).ok();
    let note = owner.post(&format!("/v1/materials/{first}/actions/question"), json!({})).field("ref");
    owner.post("/v1/notes", json!({"title": "CON", "cites": [note, refs[1]]})).ok();

    let deck = owner.deck("Deck");
    let cards = owner.cards(Corpus::new(1, IdStyle::Prefixed).cards(&deck, 10));
    owner.card(with(
        qa(&deck, "Why?"),
        "references",
        json!([{"refType": "content", "contentRef": refs[1], "title": "T"}]),
    ));
    for (rating, day) in [("good", 0), ("again", 3), ("easy", 4)] {
        owner.review(&cards[0], rating, Some(LONG_AGO + day * crate::DAY)).ok();
    }
    owner.suspend(&cards[1], true).ok();
    owner
}

/// Its export, with each excerpt's ref spelt as its place in the file.
fn contents(member: &User) -> Vec<String> {
    let mut text = String::from_utf8(member.export("excerpta")).unwrap();
    let refs: Vec<String> = text
        .lines()
        .filter_map(|line| Some(serde_json::from_str::<Value>(line).ok()?["excerpt"]["ref"].as_str()?.into()))
        .collect();
    for (number, r#ref) in refs.iter().enumerate() {
        text = text.replace(r#ref, &format!("excerpt {number}"));
    }
    text.lines().skip(1).map(String::from).collect()
}

#[test]
fn a_workspace_arrives_whole_in_another() {
    let (owner, other) = (furnished(), SERVER.sign_up());
    let file = owner.export("excerpta");
    let added = |report: Value| {
        json!(["inserted", "updated", "notes", "decks", "cards", "reviews"].map(|name| report[name].clone()))
    };
    for format in ["excerpta?dryRun=true", "auto"] {
        assert_eq!(added(other.import(format, &file).ok()), json!([3, 0, 2, 1, 11, 3]));
    }
    assert_eq!(contents(&other), contents(&owner));
    assert_eq!(other.list("/v1/decks"), owner.list("/v1/decks"));
    assert_eq!(column(&other.list("/v1/reviews"), "due"), column(&owner.list("/v1/reviews"), "due"));
    for member in [&owner, &other] {
        assert_eq!(added(member.import("excerpta", &file).ok()), json!([0, 0, 0, 0, 0, 0]));
    }

    assert!(other.list("/v1/installations").is_empty());
    let reader = other.install("reader", &[]);
    assert_eq!(reader.replace("book", [awkward()]).counts(), [0; 4]);
    let removed = reader.items("book")[1]["ref"].take();
    assert_eq!(other.list(&format!("/v1/materials/{}/citations", removed.as_str().unwrap())).len(), 2);
    let syncs = other.list("/v1/syncs");
    assert_eq!(column(&syncs, "pluginId"), ["@excerpta", "reader"][..syncs.len()]);
    assert_eq!(undo(&other, syncs[0]["id"].as_str().unwrap()).ok()["deleted"], 2);
}

#[test]
fn an_export_holds_no_other_members_reviews_and_is_refused_if_damaged() {
    let owner = furnished();
    let file = String::from_utf8(owner.add_member("viewer").export("excerpta")).unwrap();
    assert!(!file.contains("rating") && !file.contains(r#""suspended":true"#));

    let other = SERVER.sign_up();
    let damages = [
        (r#"{"end":{}}"#, "", "cut short"),
        (r#""id":"reader""#, r#""id":"@other""#, "`/id` must be"),
        (r#""type":"qa""#, r#""type":"riddle""#, "`/content/type` must be"),
        (r#""version":1,"created"#, r#""version":2147483647,"created"#, "`/version` must be"),
    ];
    for (good, bad, cause) in damages {
        let detail = other.import("excerpta", file.replace(good, bad)).problem(422, "file_invalid");
        assert!(detail.contains(cause), "{detail}");
    }
    assert_eq!(contents(&other), [r#"{"end":{}}"#]);
    other.install("reader", &[]);
    other
        .import("excerpta", file.replace(r#""origin":"own""#, r#""origin":"catalog""#))
        .problem(409, "other_origin");
}

#[test]
fn an_import_moves_and_restores_but_removes_nothing() {
    let owner = SERVER.sign_up();
    let reader = owner.provider("reader");
    reader.replace("a", quotes(&["moved", "restored", "kept"])).ok();
    reader.replace("b", numbered(200, "x")).ok();
    reader.remove("a", &["kept"]).ok();
    let file = owner.export("excerpta");
    reader.upsert("b", quotes(&["moved"])).ok();
    reader.replace("a", quotes(&["kept", "new"])).ok();

    assert_eq!(counts(&owner.import("excerpta", file)), [1, 1]);
    assert_eq!(column(&reader.sources(), "count"), [4, 200]);
}

#[test]
fn csv_runs_no_formula_and_comes_back_without_loss() {
    let (owner, other) = (furnished(), SERVER.sign_up());
    let file = String::from_utf8(owner.export("csv")).unwrap();
    assert!(file.starts_with('\u{feff}'));
    for cell in ["' =cmd", "''-1", "'+1", "'@red", "'-D", "'=1"] {
        assert!(file.contains(&format!("\"{cell}")), "{cell} in {file}");
    }
    assert_eq!(counts(&other.import("csv", &file)), [2, 0]);
    let portable = |member| {
        let fields = |it: Value| {
            let own = ["quote", "note", "location", "url", "color", "time", "anchor", "tags"]
                .map(|name| it[name].clone());
            (own, ["title", "author", "url"].map(|name| it["source"][name].clone()))
        };
        excerpts(member).into_iter().map(fields).collect::<Vec<_>>()
    };
    assert_eq!(portable(&other), portable(&owner));
    assert_eq!(counts(&other.import("csv", other.export("csv"))), [0, 0]);
}

fn unzipped(zip: &[u8]) -> BTreeMap<String, String> {
    let archive = rawzip::ZipArchive::from_slice(zip).unwrap();
    let files = archive.entries().map(Result::unwrap).map(|entry| {
        let mut text = String::new();
        DeflateDecoder::new(archive.get_entry(entry.wayfinder()).unwrap().data())
            .read_to_string(&mut text)
            .unwrap();
        (String::from_utf8(entry.file_path().as_bytes().into()).unwrap(), text)
    });
    files.collect()
}

#[test]
fn markdown_has_safe_and_distinct_names_and_keeps_text_as_text() {
    let owner = furnished();
    owner.provider("third").put("/v1/sources/k", json!({"title": "../..", "items": [quote("x")]})).ok();
    let files = unzipped(&owner.export("markdown"));
    let names: Vec<&str> = files.keys().map(String::as_str).skip(1).collect();
    assert_eq!(names, ["Notes/_CON.md", "Sources/A B C (2).md", "Sources/Untitled.md", "Sources/a b c.md"]);

    let r#ref = excerpts(&owner)[0]["ref"].as_str().unwrap().replace('-', "");
    let book = &files["Sources/A B C (2).md"];
    assert!(
        book.starts_with("---\ntitle: \"A/B: \\\"C\\\"\"\nauthor: \"-D\"\n") && !book.contains("gone"),
        "{book}"
    );
    assert!(
        book.contains(r#"> "学", \#tag"#) && book.contains(&format!("#a--b #学-习\n\n^{ref}\n")),
        "{book}"
    );
    assert!(files.values().next().unwrap().contains(&format!("[[Sources/A B C (2)#^{ref}]]")));
}

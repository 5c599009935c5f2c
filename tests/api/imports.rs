//! What all imports share, and the CSV and KOReader readers.

use std::io::Write;

use excerpta_harness::{Launcher, PASSWORD, Reply, User};
use flate2::Compression;
use flate2::write::GzEncoder;
use serde_json::{Value, json};

use crate::history::undo;
use crate::program::{complaint, printed};
use crate::{BINARY, SERVER, column};

/// 1 February 2024.
const FEBRUARY: i64 = 1_706_745_600_000;

pub fn counts(report: &Reply) -> [u64; 2] {
    ["inserted", "updated"].map(|name| report.ok()[name].as_u64().unwrap())
}

pub fn remarks(report: &Reply, list: &str) -> Value {
    report.ok()[list].as_array().unwrap().iter().map(|it| json!([it["line"], it["code"]])).collect()
}

/// The live ones, by their quotes.
pub fn excerpts(member: &User) -> Vec<Value> {
    let mut excerpts = member.pages("/v1/excerpts", 1000).concat();
    excerpts.sort_by_key(|excerpt| excerpt["quote"].as_str().map(String::from));
    excerpts
}

#[test]
fn a_table_is_read_however_it_was_saved() {
    let clean = "Highlight,Book Title,Book Author,Amazon Book ID,Note,Color,Tags,Location Type,Location,Highlighted at\n\
        \"One \"\"and\"\"\ntwo\",Walden,Thoreau,B01,Why?,yellow,\"calm\",page,12,2024-02-01 08:00:00+08:00\n\
        学而时习之,论语,,,,,,,,\n";
    let owner = SERVER.sign_up();
    assert_eq!(counts(&owner.import("csv", clean)), [2, 0]);
    let first = &excerpts(&owner)[0];
    let fields = ["quote", "note", "color", "tags", "location", "time", "pluginId"].map(|name| &first[name]);
    assert_eq!(
        json!(fields),
        json!(["One \"and\"\ntwo", "Why?", "yellow", ["calm"], "12", FEBRUARY, "@csv"])
    );

    let utf16 = |text: String| text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let spellings: [Vec<u8>; 6] = [
        format!("```csv\n{clean}```").into(),
        clean.replace(',', ";").into(),
        format!("\u{feff}{}", clean.replace('\n', "\r\n")).into(),
        format!(
            "Highlights\n\n,,\n{}\n,,,\n",
            clean.replace("Highlight,Book Title", " HIGHLIGHT ,book_title")
        )
        .into(),
        format!("sep=;\n{}", clean.replace(',', ";")).into(),
        utf16(format!("\u{feff}{}", clean.replace(',', "\t"))),
    ];
    for file in spellings {
        let report = owner.import("auto", file).ok();
        assert_eq!(
            json!([
                report["inserted"],
                report["updated"],
                report["syncId"],
                report["sourceCount"],
                report["skipped"]
            ]),
            json!([0, 0, null, 2, []])
        );
    }
    let mut gzip = GzEncoder::new(Vec::new(), Compression::fast());
    gzip.write_all(clean.replace("Why?", "So?").as_bytes()).unwrap();
    let gzipped = owner
        .call("POST", "/v1/imports/csv")
        .header("Content-Encoding", "gzip")
        .bytes(gzip.finish().unwrap());
    assert_eq!(counts(&gzipped), [0, 1]);
}

#[test]
fn a_date_is_settled_by_its_column_or_reported() {
    let import = |options: &str, dates: &[&str]| {
        let rows: String =
            dates.iter().enumerate().map(|(number, date)| format!("{number};{date}\n")).collect();
        let owner = SERVER.sign_up();
        let report = owner.import(&format!("csv{options}"), format!("Highlight;Date\n{rows}"));
        (column(&excerpts(&owner), "time"), remarks(&report, "warnings"))
    };
    let spellings = [
        "1 Feb 2024",
        "February 1st, 2024 12:00 AM",
        "2024年2月1日",
        "2024/2/1",
        "45323",
        "20240201",
        "1706745600",
        "2024-01-31T19:00:00.000-0500",
    ];
    assert_eq!(import("", &spellings), (vec![json!(FEBRUARY); 8], json!([])));
    assert_eq!(import("", &["01.02.24", "13.02.24"]).0[0], FEBRUARY);
    assert_eq!(import("", &["2/1/2024", "2/13/2024"]).0[0], FEBRUARY);
    assert_eq!(import("?dateOrder=dayFirst", &["01/02/2024"]).0[0], FEBRUARY);
    let unsettled = import("", &["01/02/2024", "30 February 2024"]);
    assert_eq!(unsettled, (vec![Value::Null; 2], json!([[2, "date_ambiguous"], [3, "date_unreadable"]])));
}

#[test]
fn rows_that_cannot_come_in_whole_are_reported() {
    let rows = [
        "Highlight,Location,Note,URL",
        "a,1,,",
        "a,2,,",
        "a,1,,",
        "a,1,Again,",
        ",3,,",
        "b,,,javascript:x",
        &"c".repeat(20_001),
    ];
    let owner = SERVER.sign_up();
    let report = owner.import("csv", rows.join("\r\n"));
    assert_eq!(counts(&report), [4, 0]);
    assert_eq!(remarks(&report, "skipped"), json!([[4, "repeated"], [6, "empty"], [8, "broken_rule"]]));
    assert_eq!(remarks(&report, "warnings"), json!([[7, "field_dropped"]]));

    owner.delete("/v1/library/sources/@csv/Quotes").ok();
    assert_eq!(remarks(&owner.import("csv", rows[..2].join("\n")), "skipped"), json!([[2, "source_erased"]]));
}

#[test]
fn a_file_that_cannot_be_read_changes_nothing_and_says_why() {
    let owner = SERVER.sign_up();
    let cases: [(&str, &[u8], &str, &str); 9] = [
        ("kindle", b"Highlight,Title\na,b", "file_of_another_kind", "looks like a CSV"),
        ("csv", b"PK\x03\x04", "file_of_another_kind", "Excel workbook"),
        ("excerpta", br#"{"entries": []}"#, "file_of_another_kind", "KOReader"),
        ("auto", b"", "file_of_another_kind", "empty"),
        ("csv", b"Highlight\ngood\n\xd1\xa7\xb6\xf8", "file_not_utf8", "Line 3"),
        ("csv", b"Highlight,Title\ngood,T\n\"open,T\nnext,T\n", "file_invalid", "Line 3: a quotation mark"),
        ("csv", b"Highlight,Title\ngood,T\none, two,T", "file_invalid", "Line 3: the row has more cells"),
        ("koreader", br#"{"entries": [{"text": "good"}, "#, "file_invalid", "line 1"),
        ("excerpta", br#"{"format": "excerpta", "version": 2}"#, "file_invalid", "version 2"),
    ];
    for (format, file, code, cause) in cases {
        let detail = owner.import(format, file).problem(422, code);
        assert!(detail.contains(cause), "{detail}");
    }
    assert_eq!(counts(&owner.import("csv?dryRun=true", "Highlight\ngood")), [1, 0]);
    assert!(owner.list("/v1/library/sources").is_empty());
}

#[test]
fn no_cell_is_lost_in_silence() {
    let owner = SERVER.sign_up();
    let first = "Text\tHighlight\tNote\tTime\tDate\nx\t\"Hello,\" she said.\t\"Try:\n- Highlight on page 3 | now\"\t0:01\t2024-02-01";
    assert!(owner.import("auto", first).problem(422, "file_invalid").starts_with("Line 2"));
    let report = owner.import("auto", first.replace("\"Hello,\" she said.", "Hello"));
    assert_eq!((counts(&report), remarks(&report, "warnings")), ([1, 0], json!([[1, "field_dropped"]])));

    assert_eq!(counts(&owner.import("csv", "Highlight\tColor\nHello\tred\n\"So,\" she said.\t")), [1, 1]);
    let read: Value =
        excerpts(&owner).iter().map(|it| json!([it["quote"], it["note"], it["time"]])).collect();
    assert_eq!(
        read,
        json!([
            ["\"So,\" she said.", null, null],
            ["Hello", "Try:\n- Highlight on page 3 | now", FEBRUARY + 60_000]
        ])
    );
    owner.import("csv", "Title,Highlight\nA,\"one\nB,two\n").problem(422, "file_invalid");
}

#[test]
fn koreader_exports_of_one_book_and_of_all_agree() {
    let book = |page: u32| {
        let entries = json!([{"text": "学而", "note": "Why?", "page": page, "time": FEBRUARY / 1000, "chapter": "One", "color": "red"}, {"page": "xii", "text": ""}]);
        json!({"entries": entries, "title": "论语", "author": "孔子\n弟子"})
    };
    let owner = SERVER.sign_up();
    let report = owner.import("koreader", book(3).to_string());
    assert_eq!((counts(&report), remarks(&report, "skipped")), ([1, 0], json!([[2, "empty"]])));
    let all = json!({"documents": [book(4), {"title": "Unread", "entries": {}}]});
    assert_eq!(counts(&owner.import("auto", all.to_string())), [0, 1]);
    let excerpt = &excerpts(&owner)[0];
    let read = json!([excerpt["note"], excerpt["location"], excerpt["time"], excerpt["source"]["author"]]);
    assert_eq!(read, json!(["Why?", "One, p. 4", FEBRUARY, "孔子, 弟子"]));
}

#[test]
fn a_file_of_several_rounds_is_one_sync_or_nothing() {
    let (owner, padding) = (SERVER.sign_up(), "x".repeat(9000));
    let rows: String = (0..2500).map(|number| format!("{number} {padding},Book {}\n", number % 7)).collect();
    owner.import("csv", format!("Highlight,Title\n{rows}one,two,three")).problem(422, "file_invalid");
    assert!(owner.list("/v1/library/sources").is_empty());

    let file = format!("Highlight,Title\n{rows}");
    let sync = owner.import("csv", &file).field("syncId");
    assert_eq!(column(&owner.list("/v1/syncs"), "inserted"), [2500]);
    assert_eq!(owner.get("/v1/excerpts?q=2499").ok()["total"], 1);
    assert_eq!(undo(&owner, &sync).ok()["deleted"], 2500);
    assert_eq!(counts(&owner.import("csv", &file)), [0, 2500]);
}

#[test]
fn the_command_imports_into_a_running_service() {
    let (owner, launcher) = (SERVER.sign_up(), Launcher::new(BINARY).set("EXCERPTA_PASSWORD", PASSWORD));
    let file = launcher.scratch().join("books.csv");
    std::fs::write(&file, "Highlight,Title\nSimplify.,Walden\n,Walden").unwrap();
    let run =
        |url: &str| launcher.run(&["import", file.to_str().unwrap(), "--url", url, "--email", &owner.email]);
    let output = printed(run(&format!("http://{}", SERVER.address)));
    assert_eq!(output, "Line 3, skipped: It has no text.\nImported: new excerpts 1, updated 0, skipped 1.\n");
    assert_eq!((excerpts(&owner).len(), owner.list("/v1/sessions").len()), (1, 1));
    assert!(complaint(run("http://excerpta.invalid")).contains("must be https"));
}

#[test]
fn indented_json_is_not_taken_for_csv() {
    let file = "[\n  {\n    \"excerpt\": {\n      \"quote\": \"Words\"\n    }\n  }\n]";
    assert!(SERVER.sign_up().import("auto", file).problem(422, "file_of_another_kind").contains("JSON"));
}

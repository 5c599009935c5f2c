//! A replace that comes in pages.

use excerpta_harness::{Plugin, Reply};
use serde_json::{Value, json};

use crate::concurrency::at_once;
use crate::{SERVER, column, numbered, quote, quotes, reader, with};

pub struct Staging<'a> {
    plugin: &'a Plugin,
    path: String,
}

impl<'a> Staging<'a> {
    pub fn begin(plugin: &'a Plugin, key: &str, details: Value) -> Self {
        let id = plugin.post(&format!("/v1/sources/{key}/replacements"), details).field("id");
        Self { plugin, path: format!("/v1/replacements/{id}") }
    }

    pub fn page(&self, number: usize, items: &[Value]) -> Reply {
        self.plugin.put(&format!("{}/pages/{number}", self.path), json!({"items": items}))
    }

    pub fn commit(&self, total: usize, dry_run: bool) -> Reply {
        self.plugin.post(&format!("{}/commit?dryRun={dry_run}", self.path), json!({"total": total}))
    }
}

#[test]
fn nothing_changes_until_the_commit_which_is_safe_to_send_again() {
    let reader = reader();
    reader.replace("book", quotes(&["old"])).ok();
    let staging = Staging::begin(&reader, "book", json!({"title": "New\0"}));
    for (number, ids) in [(7, &["c"][..]), (0, &["lost", "also lost", "too"]), (0, &["a", "b"])] {
        assert_eq!(staging.page(number, &quotes(ids)).status, 204);
    }
    assert_eq!(staging.commit(3, true).counts(), [3, 0, 1, 0]);
    assert_eq!(column(&reader.items("book"), "deleted"), [false]);

    let answers = at_once(3, |_| staging.commit(3, false).ok());
    assert_eq!((&answers[0]["inserted"], &answers), (&json!(3), &vec![answers[0].clone(); 3]));
    assert_eq!(column(&reader.items("book"), "externalId"), ["old", "a", "b", "c"]);
    assert_eq!(reader.sources()[0]["title"], "New\u{fffd}");
    staging.page(8, &[]).problem(409, "replacement_committed");
}

#[test]
fn a_commit_is_refused_unless_the_pages_hold_the_total_all_distinct() {
    let reader = reader();
    let before = reader.replace("book", quotes(&["old"]));
    let staging = Staging::begin(&reader, "book", json!({}));
    staging.page(1, &quotes(&["a", "b"])).ok();
    assert_eq!(staging.page(2, &[quote("c"), with(quote("d"), "quote", " ")]).pointers(), ["/items/1/quote"]);
    assert!(staging.commit(4, false).problem(422, "validation_failed").contains("which is 2"));
    staging.page(2, &quotes(&["c", "a"])).ok();
    assert!(staging.commit(4, false).problem(422, "validation_failed").contains("\"a\""));
    assert_eq!(reader.get("/v1/sources/book/items").header("etag"), before.header("etag"));

    staging.page(2, &quotes(&["c", "d"])).ok();
    let stale = reader.with_header("If-Match", "\"none\"");
    stale.post(&format!("{}/commit", staging.path), json!({"total": 4})).problem(412, "precondition_failed");
    assert_eq!(staging.commit(4, false).counts(), [4, 0, 1, 0]);
}

#[test]
fn a_replacement_has_its_own_fields_and_limits() {
    let owner = SERVER.sign_up();
    let reader = owner.provider("reader");
    assert_eq!(
        reader.post("/v1/sources/book/replacements", json!({"items": [], "url": "x"})).pointers(),
        ["/items", "/url"]
    );
    let staging = Staging::begin(&reader, "book", json!({}));
    assert_eq!(
        reader.put(&format!("{}/pages/1", staging.path), json!({"title": "T"})).pointers(),
        ["/title", "/items"]
    );
    staging.page(200_001, &[]).problem(400, "invalid_parameter");

    let of_workspace = format!("where workspace_id = '{}'", owner.workspace_id);
    SERVER.sql(&format!("update replacements set item_count = 199999 {of_workspace}"));
    assert_eq!(staging.page(1, &numbered(2, "Words.")).pointers(), ["/items"]);
    staging.page(1, &numbered(1, "Words.")).ok();
    SERVER.sql(&format!("update replacements set expires_at = now() {of_workspace}"));
    staging.commit(200_000, false).problem(404, "not_found");

    let slow = Staging::begin(&reader, "large", json!({}));
    (0..100).for_each(|_| drop(Staging::begin(&reader, "small", json!({})).commit(0, false).ok()));
    slow.page(1, &[]).ok();
    reader
        .put(&format!("{}/pages/1?dryRun=true", slow.path), json!({"items": []}))
        .problem(400, "invalid_parameter");
    SERVER.sql(&format!("update replacements set text_bytes = 256 << 20 {of_workspace}"));
    assert_eq!(slow.page(2, &numbered(1, "Words.")).pointers(), ["/items"]);

    let begun: Vec<_> = (0..101).map(|_| Staging::begin(&reader, "book", json!({}))).collect();
    assert_eq!([0, 1].map(|index| begun[index].page(1, &[]).status), [404, 204]);
}

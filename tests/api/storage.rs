//! Plugins' storage, and the audit log.

use serde_json::{Value, json};

use crate::concurrency::at_once;
use crate::{SERVER, column, quote};

const KEY: &str = "/v1/storage/key";

#[test]
fn any_json_reads_back_as_it_was_sent_and_only_to_its_plugin() {
    let owner = SERVER.sign_up();
    let (plugin, others) = (
        owner.install("reader", &[]),
        [owner.install("other", &[]), SERVER.sign_up().install("reader", &[])],
    );
    let largest = format!("\"{}\"", "x".repeat((1 << 20) - 2));
    for value in ["null", "1.0e400", r#"{"z":"\u0000\ud800","a":[]}"#, &largest] {
        assert_eq!(plugin.call("PUT", KEY).bytes(value).status, 204);
        assert!(plugin.get(KEY).text() == value && others.iter().all(|other| other.get(KEY).status == 404));
    }
    plugin.call("PUT", KEY).bytes(largest + " ").problem(413, "body_too_large");
    plugin.call("PUT", KEY).bytes("{").problem(400, "malformed_body");
    plugin.get("/v1/storage/a%20b").problem(400, "invalid_parameter");
    assert_eq!(
        [plugin.delete(KEY).status, plugin.get(KEY).status, plugin.delete(KEY).status],
        [204, 404, 204]
    );
}

#[test]
fn compare_and_swap_loses_no_update_between_two_owners_tokens() {
    let owner = SERVER.sign_up();
    let tokens = [owner.install("reader", &[]), owner.add_member("owner").new_token("reader")];
    tokens[0].with_header("If-None-Match", "*").put(KEY, json!(0)).ok();
    tokens[1].with_header("If-None-Match", "*").put(KEY, json!(9)).problem(412, "precondition_failed");
    let wins = at_once(4, |writer| {
        let plugin = &tokens[writer % 2];
        let add_one = |_: &usize| {
            let read = plugin.get(KEY);
            plugin
                .with_header("If-Match", read.header("etag").unwrap())
                .put(KEY, json!(read.ok().as_u64().unwrap() + 1))
                .status
                == 204
        };
        (0..10).filter(add_one).count()
    });
    assert_eq!(tokens[0].get(KEY).ok(), wins.iter().sum::<usize>());
    tokens[0].with_header("If-Match", "\"stale\"").delete(KEY).problem(412, "precondition_failed");
}

#[test]
fn storage_is_listed_has_a_quota_and_lasts_until_it_is_erased() {
    let owner = SERVER.sign_up();
    let plugin = owner.install("reader", &[]);
    for key in ["b", "a.2", "a.1", "a"] {
        plugin.put(&format!("/v1/storage/{key}"), json!(123)).ok();
    }
    assert_eq!(column(&plugin.pages("/v1/storage?prefix=a.", 1).concat(), "key"), ["a.1", "a.2"]);
    SERVER.sql(&format!(
        "update plugin_data set stored_bytes = stored_bytes + (64 << 20) - 12 where workspace_id = '{}'",
        owner.workspace_id
    ));
    plugin.put(KEY, json!(1)).problem(409, "quota_exhausted");
    plugin.put("/v1/storage/b", json!(12)).ok();
    plugin.put(KEY, json!(1)).ok();

    owner.delete("/v1/installations/reader").ok();
    let plugin = owner.install("reader", &[]);
    owner.delete("/v1/library/plugins/reader?dryRun=true").ok();
    assert_eq!(plugin.list("/v1/storage").len(), 5);
    owner.delete("/v1/library/plugins/reader").ok();
    plugin.put(KEY, json!("There is room again.")).ok();
    assert_eq!(column(&plugin.list("/v1/storage"), "key"), ["key"]);
}

#[test]
fn the_audit_log_tells_who_did_what_and_not_what_failed() {
    let owner = SERVER.sign_up();
    let plugin = owner.provider_with("reader", &["materials:read"]);
    plugin.excerpt(quote("a"));
    let member = owner.add_member("viewer");
    let path = "/v1/installations/reader";
    owner.patch(path, json!({"permissions": ["flashcards:read"]})).pointers();
    owner.patch(path, json!({"enabled": true})).ok();
    owner.patch(path, json!({"permissions": []})).ok();
    owner.patch(&format!("/v1/members/{}", member.id), json!({"role": "owner"})).ok();
    member.delete("/v1/library/sources/reader/book?dryRun=true").ok();
    member.delete("/v1/library/sources/reader/book").ok();
    member.delete(&format!("{path}/tokens/{}", plugin.token_id)).ok();
    member.post("/v1/me/deletion", json!({"password": excerpta_harness::PASSWORD})).ok();
    owner.delete(path).ok();

    let brief = |event: &Value| {
        let details = ["action", "pluginId", "permissions", "tokenName", "role", "sourceKey", "excerptCount"]
            .map(|name| &event[name]);
        let who = if event["actor"]["email"] == *owner.email { "owner" } else { "member" };
        format!("{who} {}", json!(details.iter().filter(|detail| !detail.is_null()).collect::<Vec<_>>()))
    };
    let expected = [
        r#"owner ["member_joined","owner"]"#,
        r#"owner ["plugin_installed","reader",["materials:read"]]"#,
        r#"owner ["token_created","reader","test"]"#,
        r#"owner ["invitation_created","viewer"]"#,
        r#"member ["member_joined","viewer"]"#,
        r#"owner ["plugin_changed","reader",[]]"#,
        r#"owner ["member_changed","owner"]"#,
        r#"member ["data_erased","reader","book",1]"#,
        r#"member ["token_revoked","reader","test"]"#,
        r#"member ["member_removed"]"#,
        r#"owner ["plugin_uninstalled","reader"]"#,
    ];
    assert_eq!(
        owner.pages("/v1/audit-log", 4).concat().iter().rev().map(brief).collect::<Vec<_>>(),
        expected
    );
}

//! Installing plugins, their grants and their tokens.

use std::time::{SystemTime, UNIX_EPOCH};

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use serde_json::{Value, json};

use crate::{SERVER, column, quote, with};

const READER: &str = "/v1/installations/reader";
const TOKENS: &str = "/v1/installations/reader/tokens";

fn manifest(version: &str, permissions: &[&str]) -> Value {
    json!({"id": "reader", "name": "Reader", "version": version, "permissions": permissions, "homepage": "\0"})
}

fn now_ms() -> u64 {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap().as_millis().try_into().unwrap()
}

#[test]
fn a_grant_is_all_that_the_manifest_asks_for_unless_it_is_narrower() {
    let asked = ["materials:read", "ai:flashcardGeneration"];
    let install = |grant| {
        SERVER
            .sign_up()
            .post("/v1/installations", json!({"manifest": manifest("1.0.0", &asked), "grant": grant}))
    };

    assert_eq!(install(Value::Null).ok()["permissions"], json!(asked));
    assert_eq!(
        install(json!(["materials:read", "materials:read"])).ok()["permissions"],
        json!(["materials:read"])
    );
    assert_eq!(install(json!(["materials:read", "flashcards:manage"])).pointers(), ["/grant/1"]);
}

#[test]
fn a_bad_manifest_is_pointed_at() {
    let user = SERVER.sign_up();
    let install = |manifest| user.post("/v1/installations", json!({"manifest": manifest})).pointers();
    let all_bad = json!({"id": "@kindle", "name": "", "version": "1.0"});
    assert_eq!(install(all_bad), ["/manifest/id", "/manifest/name", "/manifest/version"]);
    assert_eq!(install(with(manifest("1.0.0", &[]), "id", "a".repeat(129))), ["/manifest/id"]);
    assert_eq!(install(manifest("1.0.0", &["everything"])), ["/manifest/permissions/0"]);
    assert_eq!(install(json!({"id": "reader", "name": "Reader"})), ["/manifest/version"]);

    let misspelt = json!({"manifest": manifest("1.0.0", &["materials:read"]), "grants": []});
    assert_eq!(user.post("/v1/installations", misspelt).pointers(), ["/grants"]);
    assert!(user.list("/v1/installations").is_empty());
    user.get("/v1/installations/%00").problem(400, "invalid_parameter");
}

#[test]
fn narrowing_disabling_and_revoking_hold_from_the_next_request_on_every_node() {
    let second_node = SERVER.second_node();
    let user = SERVER.sign_up();
    let plugin = user.install("reader", &["materials:read", "flashcards:read"]).at(&second_node.address);
    assert_eq!(plugin.get("/v1/me").ok()["permissions"], json!(["materials:read", "flashcards:read"]));

    user.patch(READER, json!({"permissions": ["flashcards:read"]})).ok();
    assert_eq!(
        user.patch(READER, json!({"permissions": ["flashcards:write"]})).pointers(),
        ["/permissions/0"]
    );
    assert_eq!(plugin.get("/v1/me").ok()["permissions"], json!(["flashcards:read"]));

    assert_eq!(user.patch(READER, json!({"enabled": false})).ok()["enabled"], false);
    plugin.get("/v1/me").problem(403, "plugin_disabled");
    user.patch(READER, json!({"enabled": true})).ok();
    plugin.get("/v1/me").ok();

    user.delete(&format!("{TOKENS}/{}", plugin.token_id)).ok();
    plugin.get("/v1/me").problem(401, "token_invalid");
}

#[test]
fn an_upgrade_never_widens_a_grant() {
    let user = SERVER.sign_up();
    user.install("reader", &["materials:read", "flashcards:read"]);
    let upgrade = manifest("2.0.0", &["flashcards:read", "flashcards:manage"]);
    assert_eq!(user.patch(READER, json!({"version": "2.0.0"})).pointers(), ["/version"]);
    assert_eq!(
        user.patch(READER, json!({"manifest": with(upgrade.clone(), "id", "other")})).pointers(),
        ["/manifest/id"]
    );

    let upgraded = user.patch(READER, json!({"manifest": upgrade})).ok();
    assert_eq!(
        (&upgraded["version"], &upgraded["permissions"]),
        (&json!("2.0.0"), &json!(["flashcards:read"]))
    );
    assert_eq!(user.get(READER).ok(), upgraded);
}

#[test]
fn uninstalling_kills_the_tokens_for_good_and_keeps_the_excerpts() {
    let user = SERVER.sign_up();
    let old = user.provider("reader");
    old.replace("book", [quote("a")]).ok();
    let before = old.items("book");
    user.post("/v1/installations", json!({"manifest": manifest("1.0.0", &[])}))
        .problem(409, "already_installed");

    assert_eq!(user.delete(READER).status, 204);
    user.delete(READER).problem(404, "not_found");
    let new = user.provider("reader");

    old.get("/v1/me").problem(401, "token_invalid");
    assert_eq!(new.items("book"), before);
}

#[test]
fn tokens_are_listed_with_their_last_use_and_without_their_text() {
    let user = SERVER.sign_up();
    let started = now_ms();
    let (used, unused) = (user.install("reader", &[]), user.new_token("reader"));
    user.install("clipper", &[]);
    used.get("/v1/me").ok();

    let tokens = user.list(TOKENS);
    assert_eq!(column(&tokens, "id"), [&*used.token_id, &*unused.token_id]);
    assert!((started..=now_ms()).contains(&tokens[0]["lastUsedAt"].as_u64().unwrap()));
    assert_eq!(tokens[1]["lastUsedAt"], Value::Null);
    assert!(!user.get(TOKENS).text().contains(used.token()));
    user.delete(&format!("/v1/installations/clipper/tokens/{}", used.token_id)).problem(404, "not_found");
}

#[test]
fn a_token_works_until_its_expiry() {
    let user = SERVER.sign_up();
    user.install("reader", &[]);
    let issue = |expires_at: u64| user.post(TOKENS, json!({"name": "laptop", "expiresAt": expires_at}));
    for mistake in [now_ms() - 1, now_ms() / 1000 + 3600, now_ms() * 1000] {
        assert_eq!(issue(mistake).pointers(), ["/expiresAt"]);
    }

    let in_an_hour = now_ms() + 3_600_000;
    let issued = issue(in_an_hour).ok();
    let plugin = user.with_token(issued["token"].as_str().unwrap());
    assert_eq!(user.list(TOKENS)[1]["expiresAt"], in_an_hour);
    plugin.get("/v1/me").ok();

    let id = issued["id"].as_str().unwrap();
    SERVER.sql(&format!("update plugin_tokens set expires_at = now() where id = '{id}'"));
    plugin.get("/v1/me").problem(401, "token_invalid");
}

#[test]
fn a_token_with_other_claims_or_no_signature_is_refused() {
    let [mine, theirs] = [(); 2].map(|()| SERVER.sign_up().install("reader", &[]));
    let [mine, theirs]: [Vec<&str>; 2] = [&mine, &theirs].map(|plugin| plugin.token().split('.').collect());
    let unsigned = URL_SAFE_NO_PAD.encode(r#"{"typ":"JWT","alg":"none"}"#);

    for token in [[mine[0], theirs[1], mine[2]], [&unsigned, theirs[1], ""], [theirs[0], theirs[1], ""]] {
        SERVER.client().with_token(&token.join(".")).get("/v1/me").problem(401, "token_invalid");
    }
}

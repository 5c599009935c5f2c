//! What holds for every route: errors, CORS and the log.

use excerpta_harness::{Launcher, PASSWORD};
use serde_json::json;

use crate::{BINARY, SERVER, reader};

#[test]
fn an_unknown_route_and_a_wrong_method_are_problems_too() {
    let client = SERVER.client();
    for path in ["/v1/nothing", "/v1/sources/", "/docs/nothing"] {
        client.get(path).problem(404, "not_found");
    }
    let wrong = client.delete("/v1/sources/book");
    wrong.problem(405, "method_not_allowed");
    assert_eq!(wrong.header("allow"), Some("PUT,PATCH"));
    client.delete("/openapi.json").problem(405, "method_not_allowed");
}

#[test]
fn a_missing_token_says_how_to_send_one() {
    let refusal = SERVER.client().with_header("Authorization", "Basic YTpi").get("/v1/me");
    assert!(refusal.problem(401, "token_missing").contains("Bearer TOKEN"));
    assert_eq!(refusal.header("www-authenticate"), Some("Bearer"));
}

#[test]
fn a_page_of_any_origin_may_call_and_read_the_etag() {
    let page = reader().with_header("Origin", "https://reader.example.com");
    let preflight = page
        .call("OPTIONS", "/v1/sources/book")
        .header("Access-Control-Request-Method", "PATCH")
        .header("Access-Control-Request-Headers", "authorization,if-match")
        .send();
    assert_eq!(preflight.header("access-control-allow-methods"), Some("PATCH"));
    assert_eq!(preflight.header("access-control-allow-headers"), Some("authorization,if-match"));

    for reply in [page.get("/v1/sources/book/items"), page.get("/v1/nothing")] {
        assert_eq!(reply.header("access-control-allow-origin"), Some("*"));
        assert!(reply.header("access-control-expose-headers").unwrap().contains("etag"));
        assert_eq!(reply.header("access-control-allow-credentials"), None);
    }
}

#[test]
fn the_log_names_each_request_and_holds_no_token_or_text() {
    let server = Launcher::with_open_signup(BINARY).set("EXCERPTA_LOG", "trace").serve();
    let user = server.sign_up();
    let (plugin, invitation) = (user.provider("reader"), user.invite("viewer"));
    let private = json!({"title": "private", "items": [{"externalId": "private", "quote": "private"}]});
    plugin.put("/v1/sources/private", private.clone()).ok();
    plugin.put("/v1/sources/private", json!({"items": "private", "private": 1})).pointers();
    plugin.get(&format!("/join?invitation={invitation}"));
    server.sql("alter table sources add constraint refuses_all check (false) not valid");
    let failure = plugin.put("/v1/sources/private-too", private);
    assert!(!failure.problem(500, "internal_error").contains("refuses_all"));

    let lines = server.log_lines();
    assert_eq!(lines.len(), server.log().lines().count());
    let line =
        lines.iter().find(|line| line["request_id"] == failure.header("x-request-id").unwrap()).unwrap();
    assert_eq!((&line["route"], &line["status"]), (&json!("/v1/sources/{key}"), &json!(500)));
    assert!(line["cause"].as_str().unwrap().contains("refuses_all"));
    for secret in ["private", PASSWORD, &user.email, user.token(), plugin.token(), &invitation] {
        assert!(!server.log().contains(secret), "the log holds {secret}");
    }
}

//! The web app's session.

use excerpta_harness::{Client, Launcher, Server};
use serde_json::json;

use crate::{BINARY, SERVER};

/// A browser that has signed in from a page of this origin, and the cookie as it was set.
fn browser(server: &Server, origin: &str) -> (Client, String) {
    let set = server.sign_up().call("PUT", "/v1/sessions/current/cookie").header("Origin", origin).send();
    let cookie = set.header("set-cookie").unwrap();
    let sent = format!("other=1; {}", cookie.split(';').next().unwrap());
    (server.client().with_header("Cookie", &sent), cookie.into())
}

#[test]
fn the_cookie_stands_in_for_the_token_until_signing_out() {
    let own = format!("http://{}", SERVER.address);
    let (browser, cookie) = browser(&SERVER, &own);
    assert!(cookie.ends_with("; Max-Age=2592000; Path=/; HttpOnly; SameSite=Strict"), "{cookie}");
    assert_eq!(browser.get("/v1/me").header("cache-control"), Some("no-store"));

    let page = browser.with_header("Origin", &own).with_header("Sec-Fetch-Site", "same-origin");
    page.deck("Mechanics");
    assert!(
        page.delete("/v1/sessions/current").header("set-cookie").unwrap().starts_with("excerpta=; Max-Age=0")
    );
    browser.get("/v1/me").problem(401, "token_invalid");
}

#[test]
fn the_cookie_is_worth_nothing_from_another_origin() {
    let own = format!("http://{}", SERVER.address);
    let (browser, _) = browser(&SERVER, &own);
    let longer = format!("{own}.example.com");
    let shorter = &own[..own.len() - 1];
    let origins = ["https://example.com", "null", "http:/", "", &longer, shorter];
    let foreign = origins.map(|origin| browser.with_header("Origin", origin));
    let marked = ["same-site", "cross-site"]
        .map(|site| browser.with_header("Origin", &own).with_header("Sec-Fetch-Site", site));
    for page in foreign.iter().chain(&marked) {
        page.get("/v1/decks").problem(403, "foreign_origin");
        page.post("/v1/decks", json!({"name": "Planted"})).problem(403, "foreign_origin");
    }
    browser.post("/v1/decks", json!({"name": "Planted"})).problem(403, "foreign_origin");
    assert!(browser.list("/v1/decks").is_empty());

    let planting = SERVER.sign_up().with_header("Origin", "https://example.com");
    planting.call("PUT", "/v1/sessions/current/cookie").send().problem(403, "foreign_origin");
}

#[test]
fn behind_https_the_cookie_is_secure_and_no_sibling_domain_can_set_it() {
    let server =
        Launcher::with_open_signup(BINARY).set("EXCERPTA_PUBLIC_URL", "https://example.com/read").serve();
    let (browser, cookie) = browser(&server, "https://example.com");
    assert!(cookie.starts_with("__Host-excerpta=") && cookie.ends_with("; Secure"), "{cookie}");
    browser.with_header("Origin", "https://example.com").deck("Mechanics");

    let planted = format!("excerpta={}", server.sign_up().token());
    server.client().with_header("Cookie", &planted).get("/v1/me").problem(401, "token_missing");
}

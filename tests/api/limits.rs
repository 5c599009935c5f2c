//! Rate limits, load shedding, time limits and the metrics that show them.

use std::io::Write;

use excerpta_harness::{Client, Launcher, Plugin, Reply, Server, wait_until};
use serde_json::json;

use crate::bodies::{answer_on, start_upload};
use crate::{BINARY, column, quote};

fn limited(setting: &'static str, value: &str) -> Server {
    Launcher::with_open_signup(BINARY)
        .set("EXCERPTA_METRICS_LISTEN", "127.0.0.1:0")
        .set(setting, value)
        .serve()
}

fn metrics_of(server: &Server) -> String {
    let address = server.log_lines().iter().find_map(|line| Some(line["metrics"].as_str()?.to_owned()));
    Client::new(&address.unwrap()).get("/metrics").text().into()
}

pub fn metric(server: &Server, series: &str) -> Option<u64> {
    metrics_of(server).lines().find_map(|line| line.strip_prefix(series)?.trim().parse().ok())
}

fn first_refusal(caller: &Client) -> Reply {
    (0..100).map(|_| caller.get("/v1/site")).find(|reply| reply.status != 200).unwrap()
}

#[test]
fn a_token_that_is_too_fast_waits_and_no_other_does() {
    let server = limited("EXCERPTA_TOKEN_RATE", "1");
    let owner = server.sign_up();
    let (plugin, sibling) = (owner.provider("reader"), owner.new_token("reader"));
    let refusal = first_refusal(&plugin);
    refusal.problem(429, "rate_limited");
    assert_eq!(refusal.header("retry-after"), Some("1"));
    sibling.get("/v1/me").ok();
    server.client().get("/v1/site").ok();
    wait_until("it may call again", || (plugin.get("/v1/me").status == 200).then_some(()));
}

#[test]
fn forged_tokens_count_against_their_address_and_hold_up_no_real_one() {
    let server = limited("EXCERPTA_ADDRESS_RATE", "1");
    let owner = server.sign_up();
    let forged = |index| server.client().with_token(&format!("forged{index}")).get("/v1/me").status;
    assert!((0..100).any(|index| forged(index) == 429));
    owner.get("/v1/me").ok();
    (0..20).for_each(|_| drop(server.client().get("/readyz").ok()));
}

#[test]
fn a_full_node_sheds_load_and_one_tenant_cannot_fill_it() {
    let server = limited("EXCERPTA_MAX_REQUESTS", "8");
    let plugins: Vec<Plugin> = (0..9).map(|_| server.sign_up().provider("reader")).collect();
    let body = json!({"items": [quote("a")]}).to_string();
    let hold = |count: usize| {
        let upload = start_upload(&server.address, &plugins[count - 1], body.len(), b"");
        let is_held = || metric(&server, "excerpta_requests_under_way") == Some(count as u64);
        wait_until("the request is under way", || is_held().then_some(()));
        upload
    };
    let mut uploads = vec![hold(1)];
    plugins[0].get("/v1/me").problem(429, "rate_limited");
    plugins[8].get("/v1/me").ok();

    uploads.extend((2..=8).map(hold));
    let refusal = plugins[8].get("/v1/me");
    refusal.problem(503, "busy");
    assert!(refusal.header("retry-after").is_some());
    server.client().get("/readyz").ok();

    let mut finished = uploads.remove(0);
    finished.write_all(body.as_bytes()).unwrap();
    assert!(answer_on(finished).starts_with("HTTP/1.1 200"));
    drop(uploads);
    wait_until("all places are free", || {
        (metric(&server, "excerpta_requests_under_way") == Some(0)).then_some(())
    });
    plugins[1].get("/v1/me").ok();
}

#[test]
fn a_statement_that_runs_too_long_is_a_503_and_writes_nothing() {
    let server = limited("EXCERPTA_STATEMENT_SECONDS", "1");
    let plugin = server.sign_up().provider("reader");
    server.sql(
        "create function pause() returns trigger language plpgsql as 'begin perform pg_sleep(20); return null; end';
         create trigger pause after insert on text_chunks for each statement execute function pause()",
    );
    plugin.replace("slow", [quote("a")]).problem(503, "database_unavailable");
    server.sql("drop trigger pause on text_chunks");
    plugin.replace("quick", [quote("a")]).ok();
    assert_eq!(column(&plugin.sources(), "key"), ["quick"]);
}

#[test]
fn metrics_count_by_route_name_nobody_and_are_not_on_the_public_listener() {
    let server = limited("EXCERPTA_LOG", "info");
    let plugin = server.sign_up().provider("reader");
    ["private", "private-too"].into_iter().for_each(|key| drop(plugin.replace(key, [quote(key)]).ok()));
    plugin.get("/private").problem(404, "not_found");
    plugin.call("TRACE", "/v1/me").send().problem(405, "method_not_allowed");
    plugin.get("/metrics").problem(404, "not_found");

    let syncs =
        r#"excerpta_request_duration_seconds_count{method="PUT",route="/v1/sources/{key}",status="2xx"}"#;
    assert_eq!(metric(&server, syncs), Some(2));
    assert_eq!(metric(&server, r#"excerpta_errors_total{code="not_found"}"#), Some(2));
    let all = metrics_of(&server);
    assert!(!all.contains("private") && !all.contains("TRACE"), "{all}");
}

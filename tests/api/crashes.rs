//! What survives a kill, and how the service comes back.

use std::io::Write;
use std::net::TcpStream;
use std::thread;

use excerpta_harness::{Plugin, Server, wait_until};
use nix::sys::signal::{Signal, kill};
use serde_json::json;
use sqlx::Row;

use crate::bodies::{answer_on, start_upload};
use crate::{column, numbered, own_server, quote};

/// Holds every sync just before its end, when all but its text is written and nothing is committed.
const PAUSE_SYNCS: &str = "
    create function pause() returns trigger language plpgsql as 'begin perform pg_sleep(2); return null; end';
    create trigger pause after insert on text_chunks for each statement execute function pause()";

/// Gives the process id of the connection that has paused.
fn wait_for_pause(server: &Server) -> i32 {
    let paused = "select pid from pg_stat_activity where wait_event = 'PgSleep'";
    wait_until("a statement has paused", || server.sql(paused).pop()).get(0)
}

/// Announces `body`, and waits until the server has checked the token.
fn begin_upload(server: &Server, plugin: &Plugin, body: &str) -> TcpStream {
    let last_use = "select last_used_at is not null from plugin_tokens";
    server.sql("update plugin_tokens set last_used_at = null");
    let upload = start_upload(&server.address, plugin, body.len(), b"");
    wait_until("the request is under way", || server.sql(last_use)[0].get::<bool, _>(0).then_some(()));
    upload
}

fn large_version(text: &str) -> String {
    json!({"items": numbered(3000, &text.repeat(50))}).to_string()
}

/// Calls `interrupt` in the middle of a large sync, and gives the status if an answer came.
fn interrupt_sync(server: &Server, plugin: &Plugin, interrupt: impl FnOnce()) -> Option<u16> {
    server.sql(PAUSE_SYNCS);
    thread::scope(|scope| {
        let sync = scope.spawn(|| plugin.call("PUT", "/v1/sources/book").try_send(large_version("new ")));
        wait_for_pause(server);
        interrupt();
        sync.join().unwrap().ok().map(|reply| reply.status)
    })
}

#[test]
fn a_kill_during_a_sync_leaves_the_old_state_and_the_next_start_replaces_the_orphan() {
    let mut server = own_server();
    let plugin = server.sign_up().provider("reader");
    plugin.replace("book", numbered(100, "old")).ok();
    let before = plugin.items("book");

    assert_eq!(interrupt_sync(&server, &plugin, || server.signal(Signal::SIGKILL)), None);
    server.wait();
    let orphan = server.postgres_pid();

    let server = server.launcher.serve();
    let plugin = plugin.at(&server.address);
    assert_ne!(server.postgres_pid(), orphan);
    assert_eq!(plugin.items("book"), before);
    server.sql("drop trigger pause on text_chunks");
    assert_eq!(
        plugin.call("PUT", "/v1/sources/book").bytes(large_version("new ")).counts(),
        [2900, 100, 0, 0]
    );
}

#[test]
fn answered_writes_survive_a_kill_of_postgres_and_the_service_recovers_by_itself() {
    let server = own_server();
    let plugin = server.sign_up().provider("reader");
    plugin.call("PUT", "/v1/sources/book").bytes(large_version("old ")).ok();
    plugin.upsert("book", [quote("last")]).ok();
    let before = plugin.items("book");

    let status =
        interrupt_sync(&server, &plugin, || kill(server.postgres_pid().unwrap(), Signal::SIGKILL).unwrap());
    assert_eq!(status, Some(503));
    assert_eq!(plugin.get("/healthz").status, 200);

    let recovered = || Some(plugin.get("/v1/sources/book/items")).filter(|reply| reply.status != 503);
    assert!(wait_until("the service has recovered", recovered).ok()["items"] == json!(before));
}

#[test]
fn a_client_that_hangs_up_during_its_sync_spoils_no_connection() {
    let server = own_server();
    let plugin = server.sign_up().provider("reader");
    server.sql(&PAUSE_SYNCS.replace("execute", "when (current_query() like 'copy%') execute"));
    let body = large_version("new ");
    let upload = start_upload(&server.address, &plugin, body.len(), body.as_bytes());
    wait_for_pause(&server);
    drop(upload);

    for number in 0..20 {
        assert_eq!(plugin.upsert("other", [quote(&format!("n{number}"))]).counts(), [1, 0, 0, 0]);
        assert_eq!(plugin.get("/v1/me").ok()["pluginId"], "reader");
    }
    assert_eq!(column(&plugin.sources(), "key"), ["other"]);
}

#[test]
fn a_database_that_does_not_answer_gives_a_503() {
    const BLOCK_TOKEN_CHECKS: &str =
        "do 'begin lock plugin_tokens; perform pg_sleep(60); exception when query_canceled then end'";
    let server = own_server();
    let plugin = server.sign_up().provider("reader");
    // Its token is checked now, and again when its body has come.
    let body = json!({"items": [quote("a")]}).to_string();
    let mut upload = begin_upload(&server, &plugin, &body);
    thread::scope(|scope| {
        scope.spawn(|| server.sql(BLOCK_TOKEN_CHECKS));
        let blocker = wait_for_pause(&server);
        let refusal = plugin.get("/v1/sources");
        upload.write_all(body.as_bytes()).unwrap();
        let late_refusal = answer_on(upload);
        server.sql(&format!("select pg_cancel_backend({blocker})"));
        refusal.problem(503, "database_unavailable");
        assert!(refusal.header("retry-after").is_some());
        assert!(late_refusal.starts_with("HTTP/1.1 503"), "{late_refusal}");
    });
    plugin.get("/v1/sources").ok();
}

#[test]
fn sigterm_finishes_the_request_under_way_and_stops_postgres() {
    let mut server = own_server();
    let plugin = server.sign_up().provider("reader");
    let body = json!({"items": [quote("a")]}).to_string();
    let mut upload = begin_upload(&server, &plugin, &body);

    server.signal(Signal::SIGTERM);
    wait_until("the server is stopping", || server.log().contains("finishing").then_some(()));
    upload.write_all(body.as_bytes()).unwrap();
    assert!(answer_on(upload).starts_with("HTTP/1.1 200"));
    assert!(server.wait().success());
    assert_eq!(server.postgres_pid(), None);

    let server = server.launcher.serve();
    assert_eq!(column(&plugin.at(&server.address).items("book"), "externalId"), ["a"]);
}

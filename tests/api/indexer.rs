//! The indexer's share of work, and its recovery.

use excerpta_harness::{Server, wait_until};
use nix::sys::signal::Signal;
use serde_json::json;
use sqlx::Row;

use crate::search::found;
use crate::{SERVER, numbered, own_server, quote};

fn count(server: &Server, query: &str) -> i64 {
    server.sql(&format!("select ({query})::bigint"))[0].get(0)
}

#[test]
fn a_backlog_is_shared_with_other_tenants_and_outlives_a_kill() {
    let mut server = own_server();
    let [large, small] = [(); 2].map(|()| server.sign_up());
    for user in [&large, &small] {
        server.pause_indexer(&user.workspace_id);
    }
    for plugin in ["a", "b"] {
        large.provider(plugin).replace("book", numbered(15_000, "x")).ok();
    }
    small.provider("reader").replace("book", [quote("a")]).ok();
    // The large workspace is first in line, and its second step stalls.
    server.sql(&format!(
        "create function stall() returns trigger language plpgsql as 'begin perform pg_sleep(60); return new; end';
         create trigger stall before update on change_logs for each row when (new.indexed = 30000) execute function stall();
         update change_logs set index_due_at = now() - (workspace_id = '{}')::integer * interval '1 minute'",
        large.workspace_id,
    ));
    wait_until("a step stalls", || {
        server.sql("select from pg_stat_activity where wait_event = 'PgSleep'").pop()
    });
    assert_eq!(count(&server, "select count(*) from change_logs where indexed = last"), 1);

    server.signal(Signal::SIGKILL);
    server.wait();
    server.sql("select pg_terminate_backend(pid) from pg_stat_activity where wait_event = 'PgSleep'; drop function stall cascade");
    server.sql("update change_logs set index_due_at = index_due_at - interval '5 seconds'");
    let server = server.launcher.serve();
    server.wait_for_indexer("true");
    assert_eq!(count(&server, "select sum(length(lengths)) from search_segments"), 30_001);
    assert_eq!(large.at(&server.address).get("/v1/excerpts?q=x").ok()["total"], 30_000);
}

#[test]
fn a_step_ends_early_on_long_documents_and_a_new_label_is_not_indexed() {
    let owner = SERVER.sign_up();
    let (reader, own) = (owner.provider("reader"), format!("workspace_id = '{}'", owner.workspace_id));
    SERVER.pause_indexer(&owner.workspace_id);
    // Long words that are all distinct fill a segment quickest.
    for source in 0..4 {
        let long = |item| (0..100).map(|word| format!("{source}x{item}x{word:x<190} ")).collect::<String>();
        let items =
            (0..230).map(|item| json!({"externalId": format!("{source}:{item}"), "quote": long(item)}));
        reader.replace(&source.to_string(), items.collect::<Vec<_>>()).ok();
    }
    SERVER.index(&owner);
    let transactions = format!("select count(distinct xmin::text) from search_segments where {own}");
    assert_eq!((count(&SERVER, &transactions), found(&owner, "3x229x99").len()), (2, 1));

    reader.put("/v1/provider", json!({"label": "Renamed"})).ok();
    let newest = format!("select max(xmin::text::bigint) from search_segments where {own}");
    let before = count(&SERVER, &newest);
    SERVER.index(&owner);
    assert_eq!(count(&SERVER, &newest), before);
}

#[test]
fn edits_leave_few_segments_and_their_old_words_go_in_time() {
    let owner = SERVER.sign_up();
    let (reader, own) = (owner.provider("reader"), format!("workspace_id = '{}'", owner.workspace_id));
    let holding = |word| {
        count(
            &SERVER,
            &format!("select count(*) from search_terms where {own} and position('{word}' in lists) > 0"),
        )
    };
    for (size, word) in [(300, "first"), (300, "second"), (1, "third"), (2, "fourth"), (3, "fifth")] {
        reader.upsert("book", numbered(size, word)).ok();
        SERVER.index(&owner);
    }
    assert_eq!(count(&SERVER, &format!("select count(*) from search_segments where {own}")), 2);
    assert_eq!(["first", "second", "fourth"].map(holding), [0, 1, 0]);

    SERVER.sql(&format!(
        "update search_segments set stale_since = now() - interval '8 days' where {own} and stale_since is not null"
    ));
    let _node = SERVER.second_node();
    let documents = format!("select sum(length(lengths)) from search_segments where {own}");
    wait_until("no dead document is left", || (count(&SERVER, &documents) == 300).then_some(()));
    assert_eq!(["second", "fifth"].map(|q| found(&owner, q).len()), [297, 3]);
}

//! Calls that arrive at once, at one node and at two.

use std::collections::HashMap;
use std::sync::Barrier;
use std::thread;

use rand::rngs::StdRng;
use rand::seq::{IndexedRandom, index};
use rand::{RngExt, SeedableRng};
use serde_json::json;

use crate::bodies::padded_to;
use crate::model::{KEYS, Model, Write};
use crate::{SERVER, column, numbered, quote};

/// Runs `work` for each index on a thread of its own, all starting together.
pub fn at_once<T: Send>(count: usize, work: impl Fn(usize) -> T + Sync) -> Vec<T> {
    let (start, work) = (&Barrier::new(count), &work);
    thread::scope(|scope| {
        let run = |index| {
            scope.spawn(move || {
                start.wait();
                work(index)
            })
        };
        (0..count).map(run).collect::<Vec<_>>().into_iter().map(|thread| thread.join().unwrap()).collect()
    })
}

fn random_write(random: &mut StdRng) -> Write {
    // One in five is large enough for the bulk path.
    let (count, versions) =
        if random.random_ratio(1, 5) { (35, 2..3) } else { (random.random_range(0..20), 0..2) };
    let ids = index::sample(random, 40, count + 3).into_vec();
    Write {
        key: KEYS[..2].choose(random).unwrap(),
        title: None,
        items: ids[3..].iter().map(|id| (*id, random.random_range(versions.clone()))).collect(),
        remove: random.random_bool(0.5).then(|| ids[..3].to_vec()),
        dry_run: false,
    }
}

/// Whether some order of the writes gives each its counts, and leads from `model` to `end`.
fn some_order_explains(model: &Model, writes: &[(&Write, [u64; 4])], end: &Model) -> bool {
    if writes.is_empty() {
        return model == end;
    }
    (0..writes.len()).any(|next| {
        let (mut model, mut rest) = (model.clone(), writes.to_vec());
        let (write, counts) = rest.remove(next);
        model.apply(write) == counts && some_order_explains(&model, &rest, end)
    })
}

#[test]
fn crossing_writes_through_two_nodes_act_as_if_they_ran_one_after_another() {
    let second_node = SERVER.second_node();
    let plugin = SERVER.sign_up().provider("reader");
    let nodes = [plugin.clone(), plugin.at(&second_node.address)];
    let (mut random, mut refs, mut before) = (StdRng::seed_from_u64(7), HashMap::new(), Model::default());

    for round in 0..30 {
        let writes: Vec<Write> = (0..5).map(|_| random_write(&mut random)).collect();
        let answered = at_once(writes.len(), |index| (&writes[index], writes[index].send(&nodes[index % 2])));
        let after = Model::read(&plugin, &mut refs);
        assert!(some_order_explains(&before, &answered, &after), "round {round}: {answered:?}");
        before = after;
    }
}

#[test]
fn of_writers_with_one_etag_exactly_one_wins() {
    let second_node = SERVER.second_node();
    let plugin = SERVER.sign_up().provider("reader");
    let nodes = [plugin.clone(), plugin.at(&second_node.address)];
    for round in 0..10 {
        let etag = plugin.get("/v1/sources/book/items").header("etag").unwrap().to_owned();
        let mut statuses = at_once(4, |index| {
            let body = json!({"upsert": [quote(&format!("{round}-{index}"))]});
            nodes[index % 2].call("PATCH", "/v1/sources/book").header("If-Match", &etag).json(&body).status
        });
        statuses.sort_unstable();
        assert_eq!(statuses, [200, 412, 412, 412]);
    }
}

#[test]
fn a_reader_sees_one_whole_version_while_a_writer_replaces_it() {
    let plugin = SERVER.sign_up().provider("reader");
    let version = |number: usize| numbered(2000, &format!("{number} ").repeat(400));
    plugin.replace("book", version(0)).ok();
    at_once(2, |role| {
        for round in 1..5 {
            if role == 0 {
                plugin.replace("book", version(round)).ok();
            } else {
                let quotes = column(&plugin.items("book"), "quote");
                assert!(quotes.len() == 2000 && quotes.iter().all(|quote| *quote == quotes[0]));
            }
        }
    });
}

#[test]
fn more_bytes_at_once_than_memory_may_hold_all_get_through() {
    let user = SERVER.sign_up();
    let plugins: Vec<_> = (0..6).map(|number| user.provider(&format!("reader-{number}"))).collect();
    let body = padded_to(32 << 20);
    let counts = at_once(6, |index| plugins[index].call("PUT", "/v1/sources/book").bytes(&body).counts());
    assert_eq!(counts, [[1, 0, 0, 0]; 6]);
}

#[test]
fn a_caller_is_served_while_a_crowd_keeps_every_connection_busy() {
    let server = crate::own_server();
    let owner = server.sign_up();
    let plugin = owner.provider("reader");
    server.sql(
        "create function pause() returns boolean language sql as 'select pg_sleep(0.01) is not null';
         alter table plugin_tokens rename to tokens;
         create view plugin_tokens as select * from tokens where pause()",
    );
    let end = std::time::Instant::now() + std::time::Duration::from_secs(5);
    at_once(64, |index| {
        let (caller, path) =
            if index == 0 { (&*owner, "/v1/members") } else { (&*plugin, "/v1/sources/book/items") };
        let caller = caller.with_token(caller.token());
        while std::time::Instant::now() < end {
            caller.get(path).ok();
        }
    });
}

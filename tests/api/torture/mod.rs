//! Plugins sync through two nodes while things break. After each fault, all that they were told must hold.
//!
//! `TORTURE_FAULTS` and `TORTURE_SEED` choose a run. The seed fixes the writes and the faults, but not their timing.

mod faults;
mod writer;

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::Duration;

use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use self::faults::{Cluster, FAULTS};
use self::writer::Writer;
use crate::model::Write;
use crate::own_server;

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |value| value.parse().unwrap())
}

/// Stops the writers even if a fault fails its own check.
struct Stop<'a>(&'a AtomicBool);

impl Drop for Stop<'_> {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

#[test]
fn no_fault_loses_an_answered_write_or_leaves_half_of_one() {
    let (count, seed) = (setting("TORTURE_FAULTS", 10), setting("TORTURE_SEED", 2027));
    let mut random = StdRng::seed_from_u64(seed);
    let mut cluster = Cluster::start();
    let owners = [(); 2].map(|()| cluster.nodes[0].sign_up());
    let mut writers: Vec<Writer> =
        (0..4).map(|number| Writer::new(&owners[number % 2], number, random.random())).collect();
    let mut tally = BTreeMap::<&str, u64>::new();

    for (round, (name, fault)) in (0..count).zip(FAULTS.iter().cycle()) {
        let (addresses, is_over) = (cluster.addresses(), AtomicBool::new(false));
        thread::scope(|scope| {
            let _stop = Stop(&is_over);
            for writer in &mut writers {
                scope.spawn(|| writer.write_until(&is_over, &addresses));
            }
            thread::sleep(Duration::from_millis(random.random_range(20..200)));
            fault(&mut cluster, &mut random);
        });
        cluster.settle();
        eprintln!("fault {round}: {name}");
        for writer in &mut writers {
            *tally.entry(writer.check(&cluster.addresses()[random.random_range(0..2)])).or_default() += 1;
        }
    }
    cluster.nodes[0].wait_for_indexer("true");
    for writer in &mut writers {
        writer.check(&cluster.nodes[1].address);
    }
    let answered: u64 = writers.iter().map(|writer| writer.answered).sum();
    eprintln!("{count} faults, seed {seed}: {answered} answered writes; last writes {tally:?}");
    eprintln!("the slowest 503 while Postgres was away took {:?}", cluster.slowest_refusal);
    assert!(answered > 0 && tally.len() > 1, "the faults met no write");
}

#[test]
fn the_checker_catches_each_planted_fault() {
    let server = own_server();
    server.sql("create function drop_row() returns trigger language plpgsql as 'begin return null; end'");
    let swallow = |table: &str, event: &str| {
        format!(
            "create trigger planted before {event} on {table} for each row when (new.workspace_id = '$1') execute function drop_row()"
        )
    };
    let plants = [
        ("lost or half applied", swallow("roster_blocks", "update")),
        ("the feed", swallow("changes", "insert")),
        ("count", "update sources set live_count = live_count + 1 where workspace_id = '$1'".into()),
        ("search", "delete from search_segments where workspace_id = '$1'".into()),
    ];
    for (complaint, plant) in plants {
        let owner = server.sign_up();
        let mut writer = Writer::new(&owner, 0, 0);
        let patch = |items| Write { key: "a", title: None, items, remove: Some(Vec::new()), dry_run: false };
        writer.send(patch(vec![(0, 0), (1, 0)]), &server.address);
        server.index(&owner);
        writer.check(&server.address);

        server.sql(&plant.replace("$1", &owner.workspace_id));
        writer.send(patch(vec![(1, 1)]), &server.address);
        let caught = catch_unwind(AssertUnwindSafe(|| writer.check(&server.address))).unwrap_err();
        let message = caught.downcast_ref::<String>().unwrap();
        assert!(message.contains(complaint), "{message}");
    }
}

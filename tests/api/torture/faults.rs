//! Two nodes on one Postgres, and what can happen to them. Each fault returns once its cause is gone.

use std::thread;
use std::time::{Duration, Instant};

use excerpta_harness::{Plugin, Server, wait_until};
use nix::sys::signal::{Signal, kill};
use rand::RngExt;
use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use serde_json::json;

use crate::bodies::start_upload;
use crate::{numbered, own_server};

type Fault = fn(&mut Cluster, &mut StdRng);

pub const FAULTS: [(&str, Fault); 5] = [
    ("a node is killed", Cluster::kill_node),
    ("Postgres stops in immediate mode", Cluster::stop_postgres),
    ("connections to Postgres are cut", Cluster::cut_connections),
    ("writes fail", Cluster::fail_writes),
    ("clients hang up", Cluster::hang_up),
];

/// A write to the table that `failing` names finds the disk full: in its statement, or only at its commit.
const FAILING_WRITES: &str = "
    create table failing (target text);
    create function fail() returns trigger language plpgsql as $$ begin
        if exists (select from failing where target = tg_argv[0]) then raise disk_full; end if;
        return null;
    end $$;
    create constraint trigger fail_at_commit after insert on syncs initially deferred
    for each row execute function fail('commit')";
const TABLES: [&str; 8] = [
    "sources",
    "roster_blocks",
    "text_chunks",
    "excerpt_locations",
    "syncs",
    "changes",
    "search_terms",
    "search_pages",
];

pub struct Cluster {
    /// The first runs the Postgres.
    pub nodes: [Server; 2],
    bystander: Plugin,
    pub slowest_refusal: Duration,
}

impl Cluster {
    pub fn start() -> Self {
        let first = own_server();
        first.sql(FAILING_WRITES);
        for table in TABLES {
            first.sql(&format!(
                "create trigger fail after insert or update on {table} execute function fail('{table}')"
            ));
        }
        let (second, bystander) = (first.second_node(), first.sign_up().provider("bystander"));
        Self { nodes: [first, second], bystander, slowest_refusal: Duration::ZERO }
    }

    pub fn addresses(&self) -> [String; 2] {
        self.nodes.each_ref().map(|node| node.address.clone())
    }

    /// Waits until both nodes serve by themselves, and no write that was given up on can still commit.
    pub fn settle(&self) {
        for address in self.addresses() {
            let plugin = self.bystander.at(&address);
            // A node finds out that a connection is dead by using it, so one answer proves little.
            let is_serving =
                || crate::concurrency::at_once(16, |_| plugin.get("/v1/sources").status) == [200; 16];
            wait_until("the node is back", || is_serving().then_some(()));
            assert!(plugin.sources().is_empty(), "half a body was applied");
        }
        self.nodes[0].sql("select from providers for update");
    }

    /// It is started again, as systemd would do.
    fn kill_node(&mut self, random: &mut StdRng) {
        let node = &mut self.nodes[random.random_range(0..2)];
        node.signal(Signal::SIGKILL);
        node.wait();
        *node = node.launcher.serve();
    }

    fn stop_postgres(&mut self, _: &mut StdRng) {
        let postgres = self.nodes[0].postgres_pid().unwrap();
        kill(postgres, Signal::SIGQUIT).unwrap();
        wait_until("Postgres is gone", || kill(postgres, None).err());
        for address in self.addresses() {
            let asked = Instant::now();
            let answer = self.bystander.at(&address).get("/v1/sources");
            if answer.status != 200 {
                answer.problem(503, "database_unavailable");
                assert!(answer.header("retry-after").is_some());
                self.slowest_refusal = self.slowest_refusal.max(asked.elapsed());
            }
        }
    }

    fn cut_connections(&mut self, _: &mut StdRng) {
        self.nodes[0].sql(
            "select pg_terminate_backend(pid, 5000) from pg_stat_activity
             where backend_type = 'client backend' and pid <> pg_backend_pid()",
        );
    }

    fn fail_writes(&mut self, random: &mut StdRng) {
        let target = *[&TABLES[..], &["commit"]].concat().choose(random).unwrap();
        self.nodes[0].sql(&format!("insert into failing values ('{target}')"));
        thread::sleep(Duration::from_millis(150));
        self.nodes[0].sql("delete from failing");
    }

    fn hang_up(&mut self, random: &mut StdRng) {
        let body = json!({"items": numbered(3000, &"half ".repeat(40))}).to_string();
        for address in self.addresses() {
            drop(start_upload(
                &address,
                &self.bystander,
                body.len(),
                &body.as_bytes()[..random.random_range(0..body.len())],
            ));
        }
    }
}

//! Many tenants' small calls at a fixed rate, without and then beside one tenant's endless large syncs.

use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use excerpta_harness::{Client, Launcher, Server, encoded, qa};
use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use serde_json::{Value, json};

use crate::contender::timed;
use crate::replay::{self, STREAMS};
use crate::{Options, start_server};

const TENANTS: usize = 1000;
const WORKSPACES_OF_A_USER: usize = 50;
const CONNECTIONS: u32 = 256;
const LONGEST_ALONE: Duration = Duration::from_secs(180);
const KINDS: [&str; 4] = ["sync of 5", "read of 100", "search", "review"];

struct Tenant {
    workspace_id: String,
    user: String,
    plugin: String,
    items: Vec<Value>,
    cards: Vec<String>,
}

/// The kind of each call, and how long after it was due it was answered.
type Waits = Vec<(usize, Duration)>;

pub fn run(options: &Options) {
    let server = Launcher::with_open_signup(env!("CARGO_BIN_EXE_excerpta"))
        .set("EXCERPTA_WORKSPACE_MEGABYTES", "1000000")
        .serve();
    let tenants = furnish(&server, options);
    let length = Duration::from_secs(options.seconds);
    let drive =
        |phase: u64, rate, length| drive(&server, &tenants, options.seed ^ (phase << 32), rate, length);

    let trial = Duration::from_secs(20);
    let capacity = drive(0, None, trial).len() as f64 / trial.as_secs_f64();
    server.wait_for_indexer("true");
    println!(
        "the machine takes {capacity:.0} calls a second; they now come at half of that, beside it for {length:?}"
    );
    let quiet = drive(1, Some(capacity / 2.0), length.min(LONGEST_ALONE));

    let is_over = AtomicBool::new(false);
    let (beside, batches, memory) = thread::scope(|scope| {
        let batches = scope.spawn(|| send_batches(&server, options, &is_over));
        let memory = scope.spawn(|| {
            let sample = |_| {
                thread::sleep(length / 10);
                server.megabytes()
            };
            (0..10).filter_map(sample).collect::<Vec<_>>()
        });
        let beside = scope.spawn(|| drive(2, Some(capacity / 2.0), length)).join();
        is_over.store(true, Ordering::Relaxed);
        (beside.unwrap(), batches.join().unwrap(), memory.join().unwrap())
    });

    println!(
        "{:14}{:>12}{:>12}{:>12}{:>12}{:>10}",
        "ms", "p50 alone", "p50 beside", "p99 alone", "p99 beside", "p99 ratio"
    );
    for (kind, name) in
        KINDS.iter().enumerate().map(|(kind, name)| (Some(kind), *name)).chain([(None, "all")])
    {
        let [[p50, p99], [busy_p50, busy_p99]] = [&quiet, &beside].map(|waits| percentiles(waits, kind));
        println!("{name:14}{p50:12.1}{busy_p50:12.1}{p99:12.1}{busy_p99:12.1}{:10.2}", busy_p99 / p99);
    }
    println!(
        "{batches} batches of {}; memory in MB meanwhile {memory:?}, at most {:?}",
        options.size,
        server.peak_megabytes()
    );
}

pub fn throughput(options: &Options) {
    const CALLS_OF_A_STREAM: usize = 600;
    let server = start_server();
    let tenants = furnish(&server, options);
    // Neither side indexes, so searches scan the edits on both.
    server.sql("update change_logs set index_due_at = 'infinity'");
    // Each pass has a seed of its own, or the second would send notes that are already stored.
    let stream = |pass: usize, number: usize| {
        let (client, mut random) =
            (server.client(), StdRng::seed_from_u64(options.seed ^ (pass * STREAMS + number) as u64));
        let own = tenants.chunks(TENANTS / STREAMS).nth(number).unwrap();
        for kind in (0..KINDS.len()).cycle().take(CALLS_OF_A_STREAM) {
            own.choose(&mut random).unwrap().call(&client, kind, &mut random);
        }
    };
    let postgres = replay::time(&server, |number| stream(0, number));
    server.sql("update change_logs set index_due_at = now()");
    server.wait_for_indexer("true");
    server.sql("update change_logs set index_due_at = 'infinity'; checkpoint");
    let (service, ()) = timed(|| {
        thread::scope(|scope| (0..STREAMS).for_each(|number| _ = scope.spawn(move || stream(1, number))))
    });
    let [service, postgres] =
        [service, postgres].map(|time| (STREAMS * CALLS_OF_A_STREAM) as f64 / time.as_secs_f64());
    println!("calls a second: Excerpta {service:.0}, pgbench {postgres:.0}, ratio {:.2}", service / postgres);
}

fn furnish(server: &Server, options: &Options) -> Vec<Tenant> {
    let mut corpus = options.corpus();
    let users: Vec<_> = (0..TENANTS / WORKSPACES_OF_A_USER).map(|_| server.sign_up()).collect();
    let tenant = |number: usize| {
        let user = &users[number % users.len()];
        let workspace_id = user.post("/v1/workspaces", json!({"name": "Tenant"})).field("id");
        let owner = user.in_workspace(&workspace_id);
        let (plugin, items) = (owner.provider("reader"), corpus.items("book", 100));
        plugin.replace("book", &items).ok();
        let cards = owner.cards(vec![qa(&owner.deck("Deck"), "Why?"); 20]);
        let [user, plugin] = [owner.token(), plugin.token()].map(|token| format!("Bearer {token}"));
        Tenant { workspace_id, user, plugin, items, cards }
    };
    let tenants = (0..TENANTS).map(tenant).collect();
    server.wait_for_indexer("true");
    tenants
}

/// With no rate, each connection calls again as soon as it is answered.
fn drive(server: &Server, tenants: &[Tenant], seed: u64, rate: Option<f64>, length: Duration) -> Waits {
    let start = Instant::now() + Duration::from_millis(200);
    let connection = |number: u32| {
        let (client, mut random) = (server.client(), StdRng::seed_from_u64(seed ^ u64::from(number)));
        let turns = (number..).step_by(CONNECTIONS as usize);
        let due = turns.map(|turn| {
            rate.map_or_else(Instant::now, |rate| start + Duration::from_secs_f64(f64::from(turn) / rate))
        });
        let call = |due: Instant| {
            thread::sleep(due.saturating_duration_since(Instant::now()));
            let kind = random.random_range(0..KINDS.len());
            tenants.choose(&mut random).unwrap().call(&client, kind, &mut random);
            (kind, due.elapsed())
        };
        due.take_while(|due| *due < start + length).map(call).collect::<Waits>()
    };
    thread::scope(|scope| {
        let connections: Vec<_> =
            (0..CONNECTIONS).map(|number| scope.spawn(move || connection(number))).collect();
        connections.into_iter().flat_map(|connection| connection.join().unwrap()).collect()
    })
}

impl Tenant {
    fn call(&self, client: &Client, kind: usize, random: &mut StdRng) {
        let as_plugin = |method, path| client.call(method, path).header("Authorization", &self.plugin);
        let as_user = |method, path: String| {
            client
                .call(method, &path)
                .header("Authorization", &self.user)
                .header("Excerpta-Workspace", &self.workspace_id)
        };
        let answer = match kind {
            0 => {
                let mut edited: Vec<Value> = self.items.sample(random, 5).cloned().collect();
                edited.iter_mut().for_each(|item| item["note"] = random.random::<u32>().to_string().into());
                as_plugin("PATCH", "/v1/sources/book").json(&json!({"upsert": edited}))
            }
            1 => as_plugin("GET", "/v1/sources/book/items").send(),
            2 => {
                let quote = self.items.choose(random).unwrap()["quote"].as_str().unwrap();
                let start: String = quote.chars().take(3).collect();
                as_user("GET", format!("/v1/excerpts?limit=20&q={}", encoded(&start))).send()
            }
            _ => as_user("POST", format!("/v1/cards/{}/reviews", self.cards.choose(random).unwrap()))
                .json(&json!({"rating": "good"})),
        };
        assert!(answer.status < 300 && (kind != 0 || answer.counts() == [0, 5, 0, 0]), "{}", answer.text());
    }
}

/// Each batch edits every item.
fn send_batches(server: &Server, options: &Options, is_over: &AtomicBool) -> usize {
    let (plugin, mut corpus) = (server.sign_up().provider("reader"), options.corpus());
    let mut items = corpus.items("large", options.size);
    let bodies = [(); 2].map(|()| {
        corpus.edit(&mut items, options.size);
        json!({"items": items}).to_string()
    });
    let send = |body: &String| {
        let [inserted, updated, ..] = plugin.call("PUT", "/v1/sources/large").bytes(body).counts();
        assert_eq!(inserted + updated, options.size as u64);
    };
    bodies.iter().cycle().take_while(|_| !is_over.load(Ordering::Relaxed)).map(send).count()
}

/// The median and the 99th, in ms.
fn percentiles(waits: &Waits, kind: Option<usize>) -> [f64; 2] {
    let of_kind = waits.iter().filter(|(own, _)| kind.is_none_or(|kind| kind == *own));
    let mut waits: Vec<Duration> = of_kind.map(|(_, wait)| *wait).collect();
    waits.sort_unstable();
    [50, 99].map(|percent| waits[waits.len() * percent / 100].as_secs_f64() * 1000.0)
}

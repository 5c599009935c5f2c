//! Many large calls at once.

use std::thread;
use std::time::Duration;

use excerpta_harness::{Plugin, Server};
use serde_json::json;

use crate::contender::{Contender, Service, Verb};
use crate::table::median_ms;
use crate::{Options, start_server};

const CALLS: usize = 32;

pub fn run(options: &Options) {
    let mut corpus = options.corpus();
    let bodies: Vec<String> = (0..CALLS)
        .map(|number| json!({"items": corpus.items(&number.to_string(), options.size)}).to_string())
        .collect();
    let sync = |plugin: &Plugin, number: usize| {
        let counts = plugin.call("PUT", &format!("/v1/sources/{number}")).bytes(&bodies[number]).counts();
        assert_eq!(counts[0], options.size as u64);
    };

    let server = start_server();
    sync(&Service::on(&server).plugin, 0);
    println!("one call of {} kB: {}", bodies[0].len() / 1000, peak(&server));
    drop(server);

    for tenants in [1, CALLS] {
        let server = start_server();
        let senders: Vec<Service> = (0..tenants).map(|_| Service::on(&server)).collect();
        let (senders, neighbour, sync) = (&senders, Service::on(&server), &sync);
        let mut small_call = || {
            thread::sleep(Duration::from_millis(10));
            let (time, changed) = neighbour.write(Verb::Patch, "book", &corpus.items("book", 10));
            assert_eq!(changed, 10);
            time
        };
        let quiet = median_ms((0..50).map(|_| small_call()).collect());
        let mut waits = Vec::new();
        thread::scope(|scope| {
            let calls: Vec<_> = (0..CALLS)
                .map(|number| scope.spawn(move || sync(&senders[number % tenants].plugin, number)))
                .collect();
            while !calls.iter().all(|call| call.is_finished()) {
                waits.push(small_call());
            }
        });
        let slowest = waits.iter().max().unwrap().as_millis();
        println!(
            "{CALLS} calls from {tenants} workspace(s): {}; another's patch of 10: {quiet:.1} ms when quiet, \
             meanwhile {:.1} ms and at most {slowest} ms",
            peak(&server),
            median_ms(waits),
        );
    }
}

fn peak(server: &Server) -> String {
    server
        .peak_megabytes()
        .map_or("peak memory unknown".into(), |megabytes| format!("peak memory {megabytes} MB"))
}

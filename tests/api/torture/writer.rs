//! One plugin, what it has been told, and the checks of that.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::atomic::{AtomicBool, Ordering};

use excerpta_harness::{Plugin, User};
use proptest::strategy::{Strategy, ValueTree};
use proptest::test_runner::{Config, RngSeed, TestRunner};
use serde_json::Value;

use crate::model::{Model, Write, writes};
use crate::search::listed;

pub struct Writer {
    owner: User,
    plugin: Plugin,
    id: String,
    generator: TestRunner,
    planned: Vec<Write>,
    /// What the answered writes add up to.
    model: Model,
    /// The write that got no answer, or a 503. It may or may not have been applied.
    in_doubt: Option<Write>,
    refs: HashMap<usize, Value>,
    /// The state at the last check, and the feed's cursor from then.
    checked: (Model, String),
    pub answered: u64,
}

impl Writer {
    pub fn new(owner: &User, number: usize, seed: u64) -> Self {
        let id = format!("writer-{number}");
        Self {
            plugin: owner.provider(&id),
            checked: (Model::default(), owner.get("/v1/changes?cursor=now").field("nextCursor")),
            owner: owner.clone(),
            id,
            generator: TestRunner::new(Config { rng_seed: RngSeed::Fixed(seed), ..crate::seeded(1) }),
            planned: Vec::new(),
            model: Model::default(),
            in_doubt: None,
            refs: HashMap::new(),
            answered: 0,
        }
    }

    /// Takes the nodes in turn, and stops early at a write whose fate it is not told.
    pub fn write_until(&mut self, is_over: &AtomicBool, addresses: &[String]) {
        while !is_over.load(Ordering::Relaxed) && self.in_doubt.is_none() {
            match self.planned.pop() {
                Some(write) => self.send(write, &addresses[self.planned.len() % addresses.len()]),
                None => self.planned = writes().new_tree(&mut self.generator).unwrap().current(),
            }
        }
    }

    pub fn send(&mut self, write: Write, address: &str) {
        match write.try_send(&self.plugin.at(address)).filter(|answer| answer.status != 503) {
            Some(answer) => {
                assert_eq!(answer.counts(), self.model.apply(&write));
                self.answered += 1;
            }
            None => self.in_doubt = Some(write),
        }
    }

    /// Says what became of the last write.
    pub fn check(&mut self, address: &str) -> &'static str {
        let stored = Model::read(&self.plugin.at(address), &mut self.refs);
        let fate = match self.in_doubt.take() {
            None => "answered",
            Some(_) if stored == self.model => "unanswered, and not there",
            Some(write) => {
                self.model.apply(&write);
                "unanswered, and there"
            }
        };
        assert!(stored == self.model, "a write of {} was lost or half applied", self.id);
        let owner = self.owner.at(address);
        self.check_feed(&owner);
        self.check_search(&owner);
        fate
    }

    fn check_feed(&mut self, owner: &User) {
        let (before, cursor) = &mut self.checked;
        let mut named = HashSet::new();
        loop {
            let page = owner.get(&format!("/v1/changes?limit=20000&cursor={cursor}")).ok();
            named.extend(page["items"].as_array().unwrap().iter().map(|item| item["id"].clone()));
            *cursor = page["nextCursor"].as_str().unwrap().into();
            if page["hasMore"] == false {
                break;
            }
        }
        let [before_now, now] = [&*before, &self.model].map(|model| BTreeSet::from_iter(model.live()));
        for (_, excerpt) in now.symmetric_difference(&before_now) {
            assert!(named.contains(&self.refs[&excerpt.id]), "the feed did not name {excerpt:?}");
        }
        *before = self.model.clone();
    }

    fn check_search(&self, owner: &User) {
        for version in 0..3 {
            let mut found = listed(owner, &format!("pluginId={}&q=%22{version}+of%22", self.id));
            let live = self.model.live().into_iter().filter(|(_, excerpt)| excerpt.version == version);
            let mut expected: Vec<String> = live.map(|(_, excerpt)| excerpt.id.to_string()).collect();
            found.sort();
            expected.sort();
            assert_eq!(found, expected, "search disagrees with the rows");
        }
    }
}

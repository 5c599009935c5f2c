//! Random replaces, patches, moves and undos, checked against a plain in-memory model of the contract.

use std::collections::{BTreeMap, HashMap};

use excerpta_harness::{Plugin, Reply, source_path};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::subsequence;
use proptest::test_runner::TestRunner;
use serde_json::{Value, json};

use crate::SERVER;
use crate::history::undo;
use crate::replacements::Staging;

pub const KEYS: [&str; 3] = ["a", "b", "c"];
/// Enough that a source spans several blocks of its roster.
const IDS: usize = 150;

#[derive(Debug, Clone)]
pub struct Write {
    pub key: &'static str,
    pub title: Option<&'static str>,
    /// Each an id and a version of its text.
    pub items: Vec<(usize, u8)>,
    /// `None` makes it a replace.
    pub remove: Option<Vec<usize>>,
    pub dry_run: bool,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Model(BTreeMap<String, Source>);

#[derive(Debug, Clone, Default, PartialEq)]
struct Source {
    title: String,
    excerpts: Vec<Excerpt>,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Excerpt {
    pub id: usize,
    pub version: u8,
    deleted: bool,
}

/// Version 2 is long enough that a batch of them takes the bulk path.
fn text(id: usize, version: u8) -> String {
    format!("{version} of {id} ").repeat(if version == 2 { 1500 } else { 1 })
}

impl Write {
    fn items(&self) -> Vec<Value> {
        let item =
            |&(id, version): &(usize, u8)| json!({"externalId": id.to_string(), "quote": text(id, version)});
        self.items.iter().map(item).collect()
    }

    fn send_in_pages(&self, plugin: &Plugin) -> [u64; 4] {
        let staging = Staging::begin(plugin, self.key, json!({"title": self.title}));
        for (number, page) in self.items().chunks(40).enumerate().rev() {
            staging.page(number, page).ok();
        }
        staging.commit(self.items.len(), self.dry_run).counts()
    }

    pub fn send(&self, plugin: &Plugin) -> [u64; 4] {
        self.try_send(plugin).unwrap().counts()
    }

    pub fn try_send(&self, plugin: &Plugin) -> Option<Reply> {
        let items = self.items();
        let (method, mut body) = match &self.remove {
            None => ("PUT", json!({"items": items})),
            Some(ids) => (
                "PATCH",
                json!({"upsert": items, "remove": ids.iter().map(usize::to_string).collect::<Vec<_>>()}),
            ),
        };
        if let Some(title) = self.title {
            body["title"] = title.into();
        }
        plugin
            .call(method, &format!("{}?dryRun={}", source_path(self.key), self.dry_run))
            .try_send(body.to_string())
            .ok()
    }
}

impl Model {
    pub fn apply(&mut self, write: &Write) -> [u64; 4] {
        let mut sources = self.0.clone();
        let mut source = sources.remove(write.key).unwrap_or_default();
        let [mut inserted, mut updated, mut deleted, mut moved] = [0; 4];
        for excerpt in source.excerpts.iter_mut().filter(|excerpt| !excerpt.deleted) {
            let left_out = write.items.iter().all(|(id, _)| *id != excerpt.id);
            excerpt.deleted = write.remove.as_ref().map_or(left_out, |ids| ids.contains(&excerpt.id));
            deleted += u64::from(excerpt.deleted);
        }
        for &(id, version) in &write.items {
            let sent = Excerpt { id, version, deleted: false };
            if let Some(stored) = source.excerpts.iter_mut().find(|stored| stored.id == id) {
                updated += u64::from(*stored != sent);
                *stored = sent;
                continue;
            }
            for other in sources.values_mut() {
                moved += other.excerpts.extract_if(.., |stored| stored.id == id).count() as u64;
            }
            source.excerpts.push(sent);
            inserted += 1;
        }
        match (&write.remove, write.title) {
            (None, _) if write.items.is_empty() => {}
            (Some(_), None) => {}
            (_, title) => source.title = title.unwrap_or_default().into(),
        }
        if inserted > 0 || self.0.contains_key(write.key) {
            sources.insert(write.key.into(), source);
        }
        if !write.dry_run {
            self.0 = sources;
        }
        [inserted, updated, deleted, moved]
    }

    /// The live excerpts, each with its source, in their order.
    pub fn live(&self) -> Vec<(String, Excerpt)> {
        let all = self
            .0
            .iter()
            .flat_map(|(key, source)| source.excerpts.iter().map(|it| (key.clone(), it.clone())));
        all.filter(|(_, excerpt)| !excerpt.deleted).collect()
    }

    /// What the service holds. It also checks that no ref ever changes.
    pub fn read(plugin: &Plugin, refs: &mut HashMap<usize, Value>) -> Self {
        let mut excerpt = |item: &Value| {
            let id = item["externalId"].as_str().unwrap().parse().unwrap();
            let quote = item["quote"].as_str().unwrap();
            let version = quote[..1].parse().unwrap();
            assert_eq!(quote, text(id, version));
            assert_eq!(*refs.entry(id).or_insert_with(|| item["ref"].clone()), item["ref"]);
            Excerpt { id, version, deleted: item["deleted"] == true }
        };
        let source = |listed: Value| {
            let key = listed["key"].as_str().unwrap().to_owned();
            let pages = plugin.pages(&format!("{}/items", source_path(&key)), 100);
            let excerpts: Vec<Excerpt> = pages.iter().flatten().map(&mut excerpt).collect();
            assert_eq!(
                listed["count"],
                excerpts.iter().filter(|excerpt| !excerpt.deleted).count(),
                "the count of {key}"
            );
            (key, Source { title: listed["title"].as_str().unwrap().into(), excerpts })
        };
        Self(plugin.sources().into_iter().map(source).collect())
    }
}

pub fn writes() -> impl Strategy<Value = Vec<Write>> {
    // Few ids clash often, and many fill blocks.
    let ids = || {
        prop_oneof![subsequence(Vec::from_iter(0..5), 0..=5), subsequence(Vec::from_iter(0..IDS), 0..=IDS)]
    };
    let versions = prop_oneof![2 => Just(vec![0; IDS]), 2 => vec(0..2_u8, IDS), 1 => vec(0..3_u8, IDS)];
    let title = prop::option::of(prop::sample::select(&["x", "y"][..]));
    let parts = (
        0..KEYS.len(),
        title,
        ids().prop_shuffle(),
        versions,
        prop::option::of(ids()),
        prop::bool::weighted(0.15),
    );
    let write = parts.prop_map(|(key, title, ids, versions, remove, dry_run)| Write {
        key: KEYS[key],
        title,
        remove: remove.map(|removed| removed.into_iter().filter(|id| !ids.contains(id)).collect()),
        items: ids.into_iter().zip(versions).collect(),
        dry_run,
    });
    // A write is often sent again later, byte for byte, as plugins do.
    (vec(write, 1..8), vec(any::<prop::sample::Index>(), 1..14))
        .prop_map(|(writes, order)| order.iter().map(|index| index.get(&writes).clone()).collect())
}

#[test]
fn any_sequence_of_writes_agrees_with_the_model() {
    let user = SERVER.sign_up();
    let verdict = TestRunner::new(crate::seeded(24)).run(&writes(), |writes| {
        let plugin = user.provider(&format!("case-{}", rand::random::<u64>()));
        let (mut model, mut refs) = (Model::default(), HashMap::new());
        for (index, write) in writes.iter().enumerate() {
            let is_paged = write.remove.is_none() && index % 3 == 2;
            let counts = if is_paged { write.send_in_pages(&plugin) } else { write.send(&plugin) };
            prop_assert_eq!(counts, model.apply(write));
            prop_assert_eq!(&Model::read(&plugin, &mut refs), &model);
        }
        Ok(())
    });
    verdict.unwrap();
}

#[test]
fn undoing_from_last_to_first_passes_through_every_earlier_state_and_can_be_undone() {
    let user = SERVER.sign_up();
    let verdict = TestRunner::new(crate::seeded(10)).run(&writes(), |writes| {
        let plugin_id = format!("case-{}", rand::random::<u64>());
        let (plugin, mut refs) = (user.provider(&plugin_id), HashMap::new());
        let (mut model, mut earlier) = (Model::default(), Vec::new());
        for write in &writes {
            let before = model.live();
            model.apply(write);
            earlier.extend((write.send(&plugin) != [0; 4] && !write.dry_run).then_some(before));
        }
        let syncs = user.ids(&format!("/v1/syncs?pluginId={plugin_id}"), 50);
        prop_assert_eq!(syncs.len(), earlier.len());

        let mut undos = Vec::new();
        for (sync, expected) in syncs.iter().zip(earlier.into_iter().rev()) {
            undos.push(undo(&user, sync).field("syncId"));
            prop_assert_eq!(Model::read(&plugin, &mut refs).live(), expected);
        }
        undos.iter().rev().for_each(|sync| drop(undo(&user, sync).ok()));
        prop_assert_eq!(&Model::read(&plugin, &mut refs), &model);
        // It counts right only if the undos left the right digests and no fingerprint.
        prop_assert_eq!(writes[0].send(&plugin), model.apply(&writes[0]));
        Ok(())
    });
    verdict.unwrap();
}

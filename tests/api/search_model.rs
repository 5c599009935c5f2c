//! Random writes and searches, checked against a plain scan, with the indexer at every distance behind.

use std::cell::Cell;
use std::collections::BTreeSet;

use excerpta_harness::{Plugin, User, encoded, source_path};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use proptest::test_runner::TestRunner;
use serde_json::{Value, json};

use crate::history::undo;
use crate::model::KEYS;
use crate::search::{listed, mark};
use crate::{own_server, with};

const PIECES: [&str; 12] =
    ["cat ", "Cats ", "café ", "cafe", "ＤＯＧ ", "默", "想", "認", "认", "，", " ", "do"];

#[derive(Debug, Clone)]
enum Step {
    Write { key: &'static str, is_replace: bool, title: String, items: Vec<(usize, String)> },
    Hide(prop::sample::Index),
    Undo,
    Erase(&'static str),
    Index,
}

/// The plain reading of the contract: words and hanzi between spaces, and `|` where a break parts two hanzi.
fn spaced(text: &str) -> String {
    let text =
        text.replace("ＤＯＧ", "dog").replace('é', "e").replace('認', "认").replace('，', " ").to_lowercase();
    let mut spaced = String::from(" ");
    for run in text.split_whitespace() {
        if !run.starts_with(|first: char| first.is_ascii())
            && spaced.trim_end().ends_with(|last: char| !last.is_ascii())
        {
            spaced += "| ";
        }
        let apart: String =
            run.chars().map(|it| if it.is_ascii() { it.into() } else { format!(" {it} ") }).collect();
        spaced.extend(apart.split_whitespace().map(|token| format!("{token} ")));
    }
    spaced
}

fn scan(plugin: &Plugin, terms: &[(String, bool)], hidden: &BTreeSet<String>) -> [BTreeSet<String>; 3] {
    let mut by_state = [(); 3].map(|()| BTreeSet::new());
    for source in plugin.sources() {
        for item in plugin.items(source["key"].as_str().unwrap()) {
            let fields = [&item["quote"], &source["title"]].map(|field| spaced(field.as_str().unwrap()));
            let occurs = |(term, is_phrase): &(String, bool)| {
                let wanted = spaced(term);
                fields
                    .iter()
                    .any(|field| field.contains(if *is_phrase { &wanted } else { wanted.trim_end() }))
            };
            let id = item["externalId"].as_str().unwrap();
            if terms.iter().all(occurs) {
                by_state[if item["deleted"] == true { 2 } else { usize::from(hidden.contains(id)) }]
                    .insert(id.into());
            }
        }
    }
    by_state
}

fn text(most: usize) -> impl Strategy<Value = String> {
    vec(select(&PIECES[..]), 1..=most)
        .prop_map(|pieces| pieces.concat())
        .prop_filter("blank", |text| spaced(text) != " ")
}

fn write(ids: impl Strategy<Value = Vec<usize>>, replacing: f64) -> impl Strategy<Value = Step> {
    // A new title changes every excerpt of the source, which leaves no segment partly dead.
    let title = prop_oneof![5 => Just("Cats".into()), 1 => text(2)];
    let parts = (select(&KEYS[..]), prop::bool::weighted(replacing), title, ids, vec(text(8), 300));
    parts.prop_map(|(key, is_replace, title, ids, texts)| Step::Write {
        key,
        is_replace,
        title,
        items: ids.into_iter().zip(texts).collect(),
    })
}

fn steps() -> impl Strategy<Value = Vec<(Step, Vec<(String, bool)>)>> {
    let some_of = |sizes| subsequence(Vec::from_iter(0..300), sizes);
    let step = prop_oneof![
        6 => write(some_of(0..12), 0.1),
        2 => write(some_of(0..200), 0.5),
        2 => any::<prop::sample::Index>().prop_map(Step::Hide),
        2 => Just(Step::Undo),
        1 => select(&KEYS[..]).prop_map(Step::Erase),
        5 => Just(Step::Index),
    ];
    let term = (text(2), any::<bool>())
        .prop_map(|(term, is_phrase)| (if is_phrase { term } else { term.replace(' ', "，") }, is_phrase));
    (write(some_of(200..300), 1.0), vec((step, vec(term, 0..3)), 12..24))
        .prop_map(|(first, steps)| [vec![(first, vec![]), (Step::Index, vec![])], steps].concat())
}

fn take(step: &Step, owner: &User, plugin: &Plugin, hidden: &mut BTreeSet<String>) {
    match step {
        Step::Write { key, is_replace, title, items } => {
            let items: Vec<Value> =
                items.iter().map(|(id, text)| json!({"externalId": id.to_string(), "quote": text, "time": (id % 5 > 0).then_some(id / 9)})).collect();
            let (method, list) = if *is_replace { ("PUT", "items") } else { ("PATCH", "upsert") };
            plugin.call(method, &source_path(key)).json(&with(json!({"title": title}), list, items)).ok();
        }
        Step::Hide(index) => {
            let items: Vec<Value> = KEYS.iter().flat_map(|key| plugin.items(key)).collect();
            if !items.is_empty() {
                let marked = mark(owner, index.get(&items)["ref"].as_str().unwrap(), json!({"hidden": true}));
                hidden.insert(marked["externalId"].as_str().unwrap().into());
            }
        }
        Step::Undo => {
            owner.ids("/v1/syncs", 200).iter().take(1).for_each(|sync| drop(undo(owner, sync).ok()))
        }
        Step::Erase(key) => {
            plugin.items(key).iter().for_each(|item| _ = hidden.remove(item["externalId"].as_str().unwrap()));
            if owner.delete(&format!("/v1/library/sources/reader/{key}")).status != 404 {
                owner.delete("/v1/library/erased-sources/reader").ok();
            }
        }
        Step::Index => {}
    }
}

#[test]
fn search_agrees_with_a_plain_scan() {
    let server = own_server();
    let bystander = server.sign_up();
    let had_dead_documents = Cell::new(false);
    let verdict = TestRunner::new(crate::seeded(4)).run(&steps(), |steps| {
        let owner = server.sign_up();
        let (plugin, mut hidden) = (owner.provider("reader"), BTreeSet::new());
        server.pause_indexer(&owner.workspace_id);
        for (step, terms) in &steps {
            let typed = |(term, is_phrase): &(String, bool)| {
                if *is_phrase { format!("\"{term}\"") } else { term.clone() }
            };
            let q = encoded(&terms.iter().map(typed).collect::<Vec<_>>().join(" "));
            let search =
                || ["live", "hidden", "removed"].map(|state| listed(&owner, &format!("q={q}&state={state}")));
            take(step, &owner, &plugin, &mut hidden);
            let results = search();
            let expected = scan(&plugin, terms, &hidden);
            prop_assert_eq!(results.each_ref().map(Vec::len), expected.each_ref().map(BTreeSet::len));
            prop_assert_eq!(results.clone().map(BTreeSet::from_iter), expected);
            let order = ["relevance", "newest", "written"][results[0].len() % 3];
            let path = format!("/v1/excerpts?q={q}&order={order}");
            let mut all = owner.pages(&path, 1000).concat();
            prop_assert_eq!(&owner.pages(&path, 40).concat(), &all);
            all.retain(|excerpt| excerpt["time"].as_i64().is_some_and(|time| (3..20).contains(&time)));
            prop_assert_eq!(owner.pages(&format!("{path}&since=3&before=20"), 1000).concat(), all);
            if let Step::Index = step {
                // Any write wakes the indexer, which saves waiting for its next look.
                bystander.deck("Deck");
                server.index(&owner);
                server.pause_indexer(&owner.workspace_id);
                prop_assert_eq!(&search(), &results);
                had_dead_documents.update(|had| {
                    had || !server.sql("select from search_segments where dead <> ''").is_empty()
                });
            }
        }
        Ok(())
    });
    verdict.unwrap();
    assert!(had_dead_documents.get(), "the cases are too tame");
}

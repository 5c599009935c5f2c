//! A client that asks only for what has changed since it last asked ends up with what a full export gives.

use std::collections::BTreeMap;
use std::thread;

use excerpta_harness::{Client, Plugin, User};
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::readwise::{exported, now, since};
use crate::{SERVER, column, seeded};

#[derive(Debug, Clone)]
enum Step {
    Post { book: u8, text: u8, link: Option<u8> },
    Replace { book: u8, ids: Vec<u8>, text: u8 },
    Patch(usize),
    Delete(usize),
    Tag(usize),
    Hide(usize),
    Undo,
    Erase(u8),
    Ask,
}

fn step() -> impl Strategy<Value = Step> {
    let (book, few) = (0..3_u8, 0..4_u8);
    prop_oneof![
        3 => (book.clone(), few.clone(), prop::option::of(few.clone())).prop_map(|(book, text, link)| Step::Post { book, text, link }),
        3 => (book.clone(), prop::sample::subsequence(vec![0, 1, 2, 3], 0..4), few).prop_map(|(book, ids, text)| Step::Replace { book, ids, text }),
        1 => any::<usize>().prop_map(Step::Patch),
        1 => any::<usize>().prop_map(Step::Delete),
        1 => any::<usize>().prop_map(Step::Tag),
        1 => any::<usize>().prop_map(Step::Hide),
        1 => Just(Step::Undo),
        1 => book.prop_map(Step::Erase),
        2 => Just(Step::Ask),
    ]
}

struct Follower {
    client: Client,
    asked_at: String,
    copy: BTreeMap<i64, Value>,
}

impl Follower {
    fn of(owner: &User) -> Self {
        let client = owner.install("follower", &["materials:read"]).readwise();
        Self { client, asked_at: "2000-01-01".into(), copy: BTreeMap::new() }
    }

    fn ask(&mut self) {
        let asked_at = std::mem::replace(&mut self.asked_at, now());
        for highlight in exported(&self.client, &since(&asked_at)) {
            let id = highlight["id"].as_i64().unwrap();
            _ = if highlight["is_deleted"] == true {
                self.copy.remove(&id)
            } else {
                self.copy.insert(id, highlight)
            };
        }
    }

    #[track_caller]
    fn check(&mut self, owner: &User) {
        self.ask();
        let whole: BTreeMap<_, _> =
            exported(&self.client, "").into_iter().map(|it| (it["id"].as_i64().unwrap(), it)).collect();
        assert_eq!(self.copy, whole);
        assert_eq!(self.client.get("/highlights/").ok()["count"], whole.len());
        let sorted = |texts: Vec<Value>| {
            let mut texts: Vec<_> = texts.iter().map(Value::to_string).collect();
            texts.sort();
            texts
        };
        let stored = ["live", "hidden"]
            .map(|state| owner.list(&format!("/v1/excerpts?limit=1000&state={state}")))
            .concat();
        assert_eq!(
            sorted(column(&whole.into_values().collect::<Vec<_>>(), "text")),
            sorted(column(&stored, "quote"))
        );
    }
}

/// Steps that aim at what is no longer there are refused, which is as good.
fn take(step: Step, owner: &User, plugin: &Plugin, follower: &mut Follower) {
    let client = plugin.readwise();
    let path = |pick: usize| {
        format!("/highlights/{}", follower.copy.keys().nth(pick % follower.copy.len().max(1)).unwrap_or(&0))
    };
    let reply = match step {
        Step::Post { book, text, link } => {
            let link = link.map(|link| format!("https://example.com/{link}"));
            let highlight =
                json!({"title": book.to_string(), "text": text.to_string(), "highlight_url": link});
            client.post("/highlights/", json!({"highlights": [highlight]}))
        }
        Step::Replace { book, ids, text } => {
            let items: Vec<_> = ids
                .iter()
                .map(|id| json!({"externalId": id.to_string(), "quote": text.to_string()}))
                .collect();
            plugin.replace(&book.to_string(), items)
        }
        Step::Patch(pick) => client.patch(&path(pick), json!({"text": "Edited"})),
        Step::Delete(pick) => client.delete(&path(pick)),
        Step::Tag(pick) => client.post(&(path(pick) + "/tags"), json!({"name": pick.to_string()})),
        Step::Hide(pick) => {
            let live = owner.list("/v1/excerpts");
            let excerpt =
                live.get(pick % live.len().max(1)).and_then(|it| it["ref"].as_str()).unwrap_or("none");
            owner.patch(&format!("/v1/excerpts/{excerpt}"), json!({"hidden": true}))
        }
        Step::Undo => {
            let syncs = owner.list("/v1/syncs");
            owner.post(
                &format!(
                    "/v1/syncs/{}/undo",
                    syncs.first().and_then(|it| it["id"].as_str()).unwrap_or("none")
                ),
                json!({}),
            )
        }
        Step::Erase(book) => {
            owner.delete(&format!("/v1/library/sources/reader/{book}"));
            owner.delete("/v1/library/erased-sources/reader")
        }
        Step::Ask => return follower.check(owner),
    };
    assert!([200, 204, 404, 409].contains(&reply.status), "{}", reply.text());
}

proptest! {
    #![proptest_config(seeded(16))]

    #[test]
    fn updated_after_misses_no_change(steps in prop::collection::vec(step(), 20..40)) {
        let owner = SERVER.sign_up();
        let (plugin, mut follower) = (owner.provider("reader"), Follower::of(&owner));
        for step in steps {
            take(step, &owner, &plugin, &mut follower);
        }
        follower.check(&owner);
    }
}

#[test]
fn updated_after_misses_no_change_that_commits_late() {
    let owner = SERVER.sign_up();
    let (plugin, mut follower) = (owner.provider("reader"), Follower::of(&owner));
    let excerpt = plugin.excerpt(json!({"externalId": "a", "quote": "Words"}));
    follower.ask();
    let late = format!(
        r#"begin;
           update excerpt_locations set hidden = false, tags = '{{late}}' where workspace_id = '{0}' and ref = '{excerpt}';
           select log_changes('{0}', array(select (subject, group_id, entries, false)::change_run from changes where workspace_id = '{0}'));
           select pg_advisory_xact_lock(2027, 8), pg_sleep(1);
           commit"#,
        owner.workspace_id
    );
    thread::scope(|scope| {
        scope.spawn(|| SERVER.sql(&late));
        let is_dated = || {
            SERVER
                .sql("select from pg_locks where locktype = 'advisory' and classid = 2027 and objid = 8")
                .pop()
        };
        excerpta_harness::wait_until("the change is dated", is_dated);
        follower.ask();
    });
    follower.check(&owner);
    assert_eq!(follower.copy.values().next().unwrap()["tags"][0]["name"], "late");
}

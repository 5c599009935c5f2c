//! Every operation of the spec, in a large workspace and in an empty one.

use std::time::Duration;

use excerpta_harness::{
    ASSISTANT, CENTER, Corpus, Extras, Launcher, Line, MARK, ModelServer, Operation, PASSWORD, Props, Server,
    User, operations,
};
use serde_json::json;

use crate::contender::timed;
use crate::table::median_ms;
use crate::{Options, study};

/// These leave no workspace for the next round.
const FINAL: [&str; 2] = ["deleteWorkspace", "deleteAccount"];
/// These need a call that waits.
const ANSWERS: [&str; 2] = ["decideCall", "answerToolCall"];

struct Side {
    server: Server,
    owner: User,
    extras: Extras,
    /// Without one, each round has a new workspace.
    large_workspace: Option<String>,
}

pub fn run(options: &Options) {
    let models = ModelServer::start();
    let mut sides = [Some(options), None].map(|large| Side::new(&models, large));
    let mut rows = Vec::new();
    for operation in
        operations().iter().filter(|operation| ![FINAL, ANSWERS].concat().contains(&&*operation.id))
    {
        let mut times = [Vec::new(), Vec::new()];
        let (stagings, calls) =
            if operation.method == "GET" { (1, options.rounds) } else { (options.rounds, 1) };
        for _ in 0..stagings {
            sides
                .iter_mut()
                .zip(&mut times)
                .for_each(|(side, times)| times.extend(side.time(operation, calls)));
        }
        rows.push((operation.id.clone(), times.map(median_ms)));
    }
    rows.sort_by(|(_, [a, small_a]), (_, [b, small_b])| (b / small_b).total_cmp(&(a / small_a)));
    println!("{:30}{:>10}{:>10}{:>8}", "median ms", "large", "empty", "ratio");
    for (id, [large, small]) in rows {
        println!("{id:30}{large:10.2}{small:10.2}{:8.2}", large / small);
    }
}

impl Side {
    fn new(models: &ModelServer, large: Option<&Options>) -> Self {
        let launcher = Launcher::with_open_signup(env!("CARGO_BIN_EXE_excerpta"));
        let server = launcher.set("EXCERPTA_OUTBOUND_ALLOW", &models.address).serve();
        let owner = server.sign_up();
        if let Some(options) = large {
            fill(&server, &owner, options, &mut options.corpus());
        }
        let [member, host] = [(); 2].map(|()| server.sign_up());
        let extras = Extras { member, host, model: models.script([Line::says_a_card()]) };
        Self { large_workspace: large.map(|_| owner.workspace_id.clone()), server, owner, extras }
    }

    fn time(&mut self, operation: &Operation, calls: usize) -> Vec<Duration> {
        let new_workspace = || self.owner.post("/v1/workspaces", json!({"name": "Empty"})).field("id");
        let workspace_id = self.large_workspace.clone().unwrap_or_else(new_workspace);
        let mut props = Props::new(self.owner.in_workspace(&workspace_id), &self.extras);
        props.stock();
        self.extras.model.clone().assign_to(&props.owner);
        if CENTER.contains(&operation.tag()) {
            props.stock_center(&self.server, MARK);
        }
        if ASSISTANT.contains(&operation.tag()) {
            props.stock_assistant();
        }
        let needs = &operation.spec["security"][0];
        let caller = match needs["userToken"][0].as_str() {
            Some("administrator") => (*self.server.administrator()).clone(),
            _ if needs.get("pluginToken").is_some() && operation.spec["security"][1].is_null() => {
                (*props.plugin).clone()
            }
            _ => (*props.owner).clone(),
        };
        if operation.id == "openCardSession" {
            let session = props.id("/v1/card-sessions/").unwrap();
            caller.post(&format!("/v1/card-sessions/{session}/close"), json!({"status": "cancelled"})).ok();
        }
        if operation.id == "commitReplacement" {
            let stage = operations().into_iter().find(|operation| operation.id == "stagePage").unwrap();
            props.aim(&stage).send_as(&caller).ok();
        }
        self.server.wait_for_indexer("true");
        caller.get("/healthz").ok();
        let call = |_| {
            let aim = props.aim(operation);
            let (time, reply) = timed(|| aim.send_as(&caller));
            assert!(reply.status < 300, "{}: {}", operation.id, reply.text());
            time
        };
        let times = (0..calls).map(call).collect();
        self.clear(&workspace_id, props.id("/v1/packages"));
        times
    }

    /// Takes away what stands in the way of the next round's props, unless the call has.
    fn clear(&mut self, workspace_id: &str, published: Option<&str>) {
        if self.owner.get("/v1/me").status == 401 {
            self.owner = self.owner.signed_in_again(PASSWORD);
        }
        let owner = self.owner.in_workspace(workspace_id);
        if let Some(plugin_id) = published {
            owner.delete(&format!("/v1/packages/{plugin_id}"));
        }
        if self.large_workspace.is_none() {
            owner.delete("/v1/workspaces/current").ok();
            return;
        }
        owner.delete(&format!("/v1/members/{}", self.extras.member.id));
        for plugin_id in [MARK, "example.reader"] {
            owner.delete(&format!("/v1/installations/{plugin_id}"));
        }
        owner.delete(&format!("/v1/library/erased-sources/{MARK}"));
    }
}

/// Books of 100 excerpts, a note for each with tags on its excerpt, and studied cards.
fn fill(server: &Server, owner: &User, options: &Options, corpus: &mut Corpus) {
    study::fill(server, owner, options.cards, corpus);
    let plugin = owner.provider("library");
    for number in 0..options.excerpts / options.book_size {
        let key = format!("book-{number}");
        let items = corpus.items(&key, options.book_size);
        plugin.put(&format!("/v1/sources/{key}"), json!({"title": key, "items": items})).ok();
        let first = plugin.get(&format!("/v1/sources/{key}/items?limit=1")).ok()["items"][0].take();
        let excerpt = first["ref"].as_str().unwrap();
        owner
            .post(
                "/v1/notes",
                json!({"kind": "card", "title": key, "markdown": first["quote"], "cites": [excerpt]}),
            )
            .ok();
        owner
            .patch(&format!("/v1/excerpts/{excerpt}"), json!({"tags": [format!("tag {}", number % 50)]}))
            .ok();
    }
}

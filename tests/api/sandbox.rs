//! Running a tool from its source.

use std::{fs, thread};

use excerpta_harness::{Launcher, Line, Reply, User, tool_source, wait_until};
use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::{MODELS, SERVER, column, seeded};

fn send(member: &User, source: &str) -> Reply {
    member.post("/v1/tools/run", json!({"source": source, "args": {}}))
}

fn run(member: &User, permissions: &str, result: &str) -> Value {
    send(member, &tool_source("trial", permissions, result)).ok()
}

#[track_caller]
fn assert_ends(run: &Value, status: &str, cause: &str) {
    assert!(run["status"] == status && run["error"].as_str().unwrap().contains(cause), "{run}");
}

#[test]
fn a_run_fills_in_defaults_checks_arguments_and_gives_its_logs() {
    let member = SERVER.sign_up();
    let logs = json!([{"level": "warn", "message": "got {\"text\":\"usual\"}"}]);
    assert_eq!(
        run(&member, "", "(console.warn('got', { text }), [text, undefined, '\\ud800'])"),
        json!({"status": "success", "result": ["usual", null, "\u{fffd}"], "logs": logs})
    );
    assert_eq!(run(&member, "", "undefined").get("result"), Some(&Value::Null));
    assert!(send(&member, &tool_source("trial", "", "({z: 1, a: 2})")).text().contains(r#"{"z":1,"a":2}"#));
    assert_ends(&run(&member, "", "{ throw {why: new Set([1])} }"), "error", r#"{"why":[1]}"#);
    let wrong = json!({"source": tool_source("trial", "", "text"), "args": {"text": 1}});
    assert_ends(&member.post("/v1/tools/run", wrong).ok(), "error", "at text");
    assert_ends(&run(&member, "", "{\n\nthrow new Error('No.') }"), "error", "Error: No. (line 8)");
}

#[test]
fn a_source_that_does_not_compile_is_refused_with_its_line() {
    let member = SERVER.sign_up();
    for (source, cause) in [
        ("const a = 1;\n\nconst = 2;", "at line 3"),
        ("let a;\nlet a;", "at line 2"),
        ("\nimport fs from 'node:fs';\nfs.x();", "at line 2: Cannot import `node:fs`"),
        (&"(".repeat(500_000), "nested too deeply"),
    ] {
        let detail = send(&member, source).problem(422, "validation_failed");
        assert!(detail.contains(cause), "{detail}");
    }
    assert_ends(
        &member.post("/v1/tools/run", json!({"source": "1;".repeat(300_000), "timeoutMs": 1})).ok(),
        "timeout",
        "1 ms",
    );
    assert_ends(&send(&member, "export default 1").ok(), "error", "default export must be");
    assert_ends(&send(&member, &tool_source("a b", "", "1")).ok(), "error", "name");
    assert_ends(&run(&member, "'root'", "1"), "error", "a permission");
}

#[test]
fn the_ways_that_tools_are_written_all_load() {
    let member = SERVER.sign_up();
    let as_for_talkcody = "\u{feff}import React, { useState } from 'react';\r
        import { toolHelper } from '@/lib/custom-tool-sdk';
        import { simpleFetch } from '@/lib/tauri-fetch';
        import { Pie } from 'recharts';
        import type { Gone } from './types';
        import z from 'zod';
        enum Size { Small, Large }
        export const Chart = React.memo(() => <><Pie data={useState([])[0]} /></>);
        export default (toolHelper({
            name: 'old', description: { en: 'Old.', zh: '旧。' }, showResultUIAlways: true,
            args: z.object({ link: z.string().url().default('https://example.com/'), day: z.date().optional() }),
            execute: (params) => [new URL(params.link).host, Size.Large, typeof simpleFetch, btoa('a')],
            renderToolResult: () => <Chart />,
        }));";
    assert_eq!(send(&member, as_for_talkcody).ok()["result"], json!(["example.com", 1, "function", "YQ=="]));
    let without_jsx = "import * as tools from '@excerpta/tools';
        const same = <T>(it: T) => it, ready = await same(2);
        const tool = tools.toolHelper({ name: 'plain', description: '', execute: () => ready });
        export { tool as default };";
    assert_eq!(send(&member, without_jsx).ok()["result"], 2);
    let form = "[new URL('http://a/?b=1').searchParams.get('b'), await new Request('http://a', {method: 'POST', body: new URLSearchParams({a: 1})}).text()]";
    assert_eq!(run(&member, "", form)["result"], json!(["1", "a=1"]));
    let globals = "[new TextDecoder().decode(new TextEncoder().encode('学')), structuredClone({a: 1}).a,
        `${new URLSearchParams({q: '学'})}`, new AbortController().signal.aborted, AbortSignal.timeout(9000).aborted,
        await new Promise((done) => setTimeout(done, 5, 'late'))]";
    assert_eq!(run(&member, "", globals)["result"], json!(["学", 1, "q=%E5%AD%A6", false, false, "late"]));
}

#[test]
fn a_runaway_tool_ends_only_its_own_run() {
    let (member, neighbour) = (SERVER.sign_up(), SERVER.sign_up());
    for source in [tool_source("trial", "", "{ for (;;); }"), "for (;;);".into()] {
        thread::scope(|scope| {
            let endless =
                scope.spawn(|| member.post("/v1/tools/run", json!({"source": source, "timeoutMs": 3000})));
            assert_eq!(run(&neighbour, "", "1")["result"], 1);
            assert_ends(&endless.join().unwrap().ok(), "timeout", "within 3000 ms");
        });
    }
    for (result, status, cause) in [
        ("new Promise(() => {})", "timeout", "nothing can settle"),
        ("{ for (const all = []; ; ) all.push(new Uint8Array(1e6)); }", "error", "out of memory"),
        ("(function deeper() { return deeper() + 1; })()", "error", "stack"),
        ("'x'.repeat(2e6)", "error", "over 1 MiB"),
        ("'x'.repeat(17e6)", "error", ""),
        ("JSON.parse('['.repeat(200) + ']'.repeat(200))", "error", "nested too deeply"),
        ("{ const it = {}; it.it = it; return it; }", "error", "circular"),
        ("{ for (;;) setTimeout(() => {}, 1000); }", "error", "calls and timers"),
    ] {
        assert_ends(&run(&member, "", result), status, cause);
    }
    let chatty = run(&member, "", "{ for (let line = 0; line < 1e4; line++) console.log(line); }");
    assert_eq!(chatty["logs"].as_array().unwrap().len(), 201);
}

#[test]
fn each_run_starts_clean() {
    let member = SERVER.sign_up();
    for _ in 0..4 {
        let result = "[globalThis.runs = (globalThis.runs ?? 0) + 1, typeof process, typeof std]";
        assert_eq!(run(&member, "", result)["result"], json!([1, "undefined", "undefined"]));
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_worker_is_confined_and_its_death_is_an_error() {
    let launcher = Launcher::with_open_signup(env!("CARGO_BIN_EXE_excerpta"));
    let server = launcher.serve();
    let member = server.sign_up();
    let parent = format!("PPid:\t{}\n", server.pid());
    let workers = || {
        let statuses = fs::read_dir("/proc").unwrap().flatten().filter_map(|process| {
            let status = fs::read_to_string(process.path().join("status")).ok()?;
            let is_worker = fs::read(process.path().join("cmdline")).ok()?.ends_with(b"sandbox-worker\0");
            (is_worker && status.contains(&parent) && status.contains("Seccomp:\t2")).then_some(process)
        });
        statuses.collect::<Vec<_>>()
    };
    thread::scope(|scope| {
        let waits = "{ await context.fs.writeFile('begun', ''); await new Promise((done) => setTimeout(done, 25000)); }";
        let waiting = scope.spawn(|| run(&member, "'fs'", waits));
        wait_until("the run", || server.sql("select from tool_files").pop());
        let doomed = workers();
        for worker in &doomed {
            assert!(fs::read(worker.path().join("environ")).unwrap().is_empty());
            kill(Pid::from_raw(worker.file_name().to_str().unwrap().parse().unwrap()), Signal::SIGKILL)
                .unwrap();
        }
        assert_ends(&waiting.join().unwrap(), "error", "crashed");
        let is_dead = |worker: &fs::DirEntry| {
            fs::read_to_string(worker.path().join("status")).ok().is_none_or(|it| it.contains("zombie"))
        };
        wait_until("their end", || doomed.iter().all(is_dead).then_some(()));
    });
    assert_eq!(run(&member, "", "1")["result"], 1);
}

#[test]
fn nothing_is_allowed_that_was_not_declared() {
    let member = SERVER.sign_up();
    for (result, permission) in [
        (&*format!("fetch('http://{}/')", MODELS.address), "`net`"),
        ("context.fs.readdir()", "`fs`"),
        ("context.command('true')", "`command`"),
        ("context.search.excerpts()", "`materials:read`"),
        ("context.flashcards.listDecks()", "`flashcards:read`"),
        ("context.flashcards.createDeck({name: 'Deck'})", "`flashcards:write`"),
    ] {
        assert_ends(&run(&member, "", result), "error", permission);
    }
    assert_ends(&run(&member, "'materials:read'", "context.search.notes()"), "error", "`materials:read`");
    assert_ends(&run(&member, "'command'", "1"), "error", "operator's folder");
}

#[test]
fn fetch_goes_through_the_guarded_client_or_to_mocks() {
    let (member, model) = (SERVER.sign_up(), MODELS.script([Line::Says("学".into())]));
    let post = format!(
        "(await (await fetch('{}/chat/completions', {{method: 'POST', body: '{{\"model\":\"m\"}}',
            headers: {{Authorization: 'Bearer key', 'Content-Type': 'application/json'}}}})).json()).choices[0].message.content",
        model.base_url
    );
    assert_eq!(run(&member, "'net'", &post)["result"], "学");
    assert_eq!(column(&model.requests(), "authorization"), ["Bearer key"]);
    // The service's own listener is not among the addresses that it allows.
    assert_ends(
        &run(&member, "'net'", &format!("fetch('http://{}/healthz')", SERVER.address)),
        "error",
        "not public",
    );

    let mocks = json!([{"url": model.base_url, "body": {"choices": [{"message": {"content": "mock"}}]}}]);
    let mocked = |mocks| {
        member
            .post("/v1/tools/run", json!({"source": tool_source("trial", "'net'", &post), "mocks": mocks}))
            .ok()
    };
    assert_eq!(mocked(mocks)["result"], "mock");
    assert_ends(&mocked(json!([])), "error", "no mock answer");
    assert_eq!(model.requests().len(), 1);
}

#[test]
fn bytes_go_out_and_come_back_as_they_are() {
    let (member, model) = (SERVER.sign_up(), MODELS.script([Line::Says("学".repeat(1_300_000))]));
    let result = format!(
        "{{ const body = new TextEncoder().encode('{{\"model\":\"é\"}}'), headers = {{Authorization: 'key', 'Content-Type': 'application/json'}};
            const answer = await fetch('{}/chat/completions', {{method: 'POST', body, headers}});
            return [(await answer.clone().arrayBuffer()).byteLength > 3.9e6, (await answer.json()).choices[0].message.content.length]; }}",
        model.base_url
    );
    assert_eq!(run(&member, "'net'", &result)["result"], json!([true, 1_300_000]));
    assert_eq!(model.requests()[0]["body"]["model"], "é");
}

#[test]
fn the_playground_keeps_the_last_fifty_runs_and_every_preset() {
    let member = SERVER.sign_up();
    let keep = |number: u8, source: Value| {
        let entry = json!({"toolName": "trial", "label": number.to_string(), "args": {}, "source": source});
        member.post("/v1/playground-entries", entry)
    };
    for number in 0..50 {
        keep(number, Value::Null).ok();
        keep(number, "1".into()).ok();
    }
    keep(50, "1".into()).ok();
    keep(50, Value::Null).problem(409, "too_many_presets");
    let entries = column(&member.list("/v1/playground-entries"), "entry");
    assert_eq!(
        (entries.len(), &entries[0]["label"], &entries[99]["source"]),
        (100, &json!("50"), &Value::Null)
    );
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn any_text_passes_through_a_tool_and_its_files(text in any::<String>()) {
        let result = "(await context.fs.writeFile('../a', text), context.fs.readFile('../a'))";
        let trial = json!({"source": tool_source("trial", "'fs'", result), "args": {"text": text}});
        prop_assert_eq!(&SERVER.sign_up().post("/v1/tools/run", trial).ok()["result"], &json!(text));
    }
}

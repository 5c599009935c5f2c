//! The tools of plugins and of outside servers.

use std::thread;

use excerpta_harness::{
    Client, Events, HANGING, Plugin, TOOL_SERVER_KEY, User, manifest, new_plugin_id, wait_until,
};
use serde_json::{Value, json};
use sqlx::Row;

use crate::{MODELS, SERVER, column, with};

const GROUP: &str = "/v1/tool-groups/reader~words";

fn connected() -> (User, Plugin, Events) {
    let owner = SERVER.sign_up();
    let plugin = owner.install("reader", &[]);
    let calls = plugin.offer_tools("words", &["define", "other"]);
    (owner, plugin, calls)
}

/// Calls `define`, and has `meanwhile` deal with the call once it has reached the plugin.
fn define(
    caller: &Client,
    calls: &mut Events,
    meanwhile: impl FnOnce(Value, &mut Events),
) -> Result<String, String> {
    thread::scope(|scope| {
        let outcome = scope.spawn(|| caller.call_tool("words__define", json!({"text": "学"})));
        let call = calls.next().unwrap();
        assert_eq!(
            (&*call.name, &call.data["name"], &call.data["arguments"]),
            ("call", &json!("define"), &json!({"text": "学"}))
        );
        meanwhile(call.data, calls);
        outcome.join().unwrap().unwrap()
    })
}

fn group(member: &User, id: &str) -> Value {
    member.list("/v1/tool-groups").into_iter().find(|group| group["id"] == id).unwrap_or_default()
}

fn outside() -> Value {
    json!({"url": MODELS.tool_server_url(), "headers": {"Authorization": TOOL_SERVER_KEY}})
}

#[test]
fn data_too_deep_for_the_log_is_an_error() {
    let (owner, plugin, mut calls) = connected();
    let data = (0..100).fold(json!(1), |inner, _| json!([inner]));
    let result = json!({"content": "deep", "render": {"version": 1, "data": data}});
    let outcome = define(&owner, &mut calls, |call, _| drop(plugin.answer_call(&call, result).ok()));
    assert!(outcome.unwrap_err().contains("nested over 64 deep"));
}

#[test]
fn a_call_reaches_its_plugin_through_another_node() {
    let (owner, plugin, mut calls) = connected();
    let node = SERVER.second_node();
    let answered = define(&owner.at(&node.address), &mut calls, |call, _| {
        owner
            .install("other", &[])
            .answer_call(&call, json!({"content": "forged"}))
            .problem(404, "not_found");
        plugin.answer_call(&call, json!({"content": "to learn"})).ok();
    });
    assert_eq!(answered.unwrap(), "to learn");
    assert!(
        owner.call_tool("words__define", json!({"text": 1})).unwrap().unwrap_err().contains("arguments/text")
    );
}

#[test]
fn an_answer_that_fails_or_is_too_large_or_malformed_is_an_error_result() {
    let (owner, plugin, mut calls) = connected();
    for (answer, status, expected) in [
        (json!({"content": "It threw.", "isError": true}), 204, "It threw."),
        (json!({"content": "x".repeat(200_000)}), 204, "too large"),
        (json!({"content": "", "render": {"version": 1, "data": "x".repeat(300_000)}}), 204, "too large"),
        (json!({"content": "x".repeat(5 << 20)}), 413, "too large"),
        (json!({"content": 1}), 422, "/content"),
    ] {
        let error = define(&owner, &mut calls, |call, _| {
            assert_eq!(plugin.answer_call(&call, answer).status, status)
        });
        assert!(error.as_ref().is_err_and(|error| error.contains(expected)), "{error:?}");
        // It may hear that a call which it has answered is gone.
        calls = plugin.offer_tools("words", &["define"]);
    }
}

#[test]
fn a_call_is_cancelled_when_its_tool_is_switched_off_or_its_plugin_disabled() {
    for (path, expected) in [
        (&*format!("{GROUP}/tools/define"), "cancel"),
        (GROUP, "cancel"),
        ("/v1/installations/reader", "closed"),
    ] {
        let (owner, _, mut calls) = connected();
        let cancelled = define(&owner, &mut calls, |_, calls| {
            owner.patch(path, json!({"enabled": false})).ok();
            assert_eq!(calls.next().unwrap().name, expected);
        });
        assert!(cancelled.is_err() && owner.call_tool("words__define", json!({})).is_none());
    }
}

#[test]
fn a_plugin_that_drops_in_a_call_fails_it_and_its_tools_are_away_until_it_is_back() {
    let (owner, plugin, mut calls) = connected();
    let other = plugin.offer_tools("spare", &[]);
    let failed = define(&owner, &mut calls, |_, calls| *calls = other);
    assert!(failed.unwrap_err().contains("broke off"));
    assert_eq!(group(&owner, "reader~words")["state"], "disconnected");
    assert!(!owner.tool_names().contains(&"words__define".into()));

    let mut first = plugin.offer_tools("words", &["define"]);
    let mut second = plugin.offer_tools("words", &["define"]);
    assert_eq!(first.next().unwrap().data["code"], "replaced");
    assert!(owner.tool_names().contains(&"words__define".into()));
    owner.call("POST", &format!("{GROUP}/connection")).send().ok();
    assert_eq!(second.next().unwrap().data["code"], "reconnect");
}

#[test]
fn a_tool_that_hangs_gets_a_minute() {
    let (owner, _, mut calls) = connected();
    let outcome =
        define(&owner, &mut calls, |call, calls| assert_eq!(calls.next().unwrap().data["id"], call["id"]));
    assert!(outcome.unwrap_err().contains("60 s"));
    assert_eq!(group(&owner, "reader~words")["log"].as_array().unwrap().last().unwrap()["isError"], true);
}

#[test]
fn switches_are_each_members_own_and_survive_a_new_registration() {
    let (owner, plugin, _calls) = connected();
    let editor = owner.add_member("editor");
    owner.patch(&format!("{GROUP}/tools/define"), json!({"enabled": false})).ok();
    owner.patch("/v1/tool-groups/excerpta", json!({"enabled": false})).ok();
    plugin.delete("/v1/mcp/groups/words").ok();
    assert_eq!(owner.tool_names(), [""; 0]);

    let _calls = plugin.offer_tools("words", &["define", "other"]);
    assert_eq!(
        (owner.tool_names(), owner.call_tool("list_decks", json!({}))),
        (vec!["words__other".into()], None)
    );
    assert!(editor.tool_names().contains(&"words__define".into()));
    editor.call("POST", &format!("{GROUP}/connection")).send().problem(403, "permission_denied");
    owner.delete("/v1/installations/reader").ok();
    assert_eq!(column(&owner.list("/v1/tool-groups"), "id"), ["excerpta"]);
}

#[test]
fn tools_with_one_name_are_told_apart() {
    let (owner, _, _calls) = connected();
    let long = "n".repeat(100);
    let _others = owner.install("other", &[]).offer_tools("words", &["define", "a.b", "a_b", &long]);
    let names = owner.tool_names();
    assert_eq!(names.iter().collect::<std::collections::HashSet<_>>().len(), 8 + 6);
    assert!(
        names.iter().all(|name| name.len() <= 64 && !name.contains('.'))
            && !names.contains(&"words__define".into())
    );
}

#[test]
fn a_bad_registration_names_its_field() {
    let plugin = SERVER.sign_up().install("reader", &[]);
    let tool = json!({"name": "a", "description": "", "inputSchema": {"type": "object"}});
    let pointers = |group: Value| plugin.put("/v1/mcp/groups/words", with(group, "name", "Words")).pointers();
    let doubling: serde_json::Map<_, _> = (0..19)
        .map(|level| {
            (level.to_string(), json!({"allOf": vec![json!({"$ref": format!("#/$defs/{}", level + 1)}); 2]}))
        })
        .chain([("19".into(), json!({}))])
        .collect();
    for schema in [
        json!({"type": "string"}),
        json!({"type": "object", "properties": 1}),
        json!({"type": "object", "$ref": "#"}),
        json!({"type": "object", "$ref": "other.json"}),
        json!({"type": "object", "$ref": "#/$defs/11", "$defs": doubling}),
    ] {
        assert_eq!(
            pointers(json!({"tools": [with(tool.clone(), "inputSchema", schema)]})),
            ["/tools/0/inputSchema"]
        );
    }
    assert_eq!(pointers(json!({"tools": [tool, tool]})), ["/tools/1/name"]);
    assert_eq!(pointers(json!({})), [""]);
    assert_eq!(pointers(json!({"server": {"command": "sh"}})), ["/server/command"]);
    assert_eq!(
        pointers(json!({"server": {"url": format!("http://{}/mcp", SERVER.address)}})),
        ["/server/url"]
    );
    let headers = json!({"Host": "a", "X-Key": "a\r\nb"});
    assert_eq!(
        pointers(json!({"server": with(outside(), "headers", headers)})),
        ["/server/headers/Host", "/server/headers/X-Key"]
    );
}

#[test]
fn an_outside_server_is_listed_called_and_cancelled() {
    let owner = SERVER.sign_up();
    let added = owner.post("/v1/tool-groups", json!({"name": "my tools", "server": outside()})).ok();
    assert_eq!(column(added["tools"].as_array().unwrap(), "name"), ["echo", "fail", "flood", "hang"]);
    assert!(added["log"][0]["message"].as_str().unwrap().contains("no such name"));
    let call = |tool: &str, text: &str| {
        owner.call_tool(&format!("my_tools__{tool}"), json!({"text": text})).unwrap()
    };
    assert_eq!(call("echo", "你好"), Ok("你好".into()));
    assert!(call("fail", "").unwrap_err().contains("it broke") && call("flood", "").unwrap_err().len() < 500);

    let has_heard = |text: String| {
        wait_until("the server hears", || HANGING.lock().unwrap().contains(&text).then_some(()))
    };
    thread::scope(|scope| {
        let hanging = scope.spawn(|| call("hang", &owner.id));
        has_heard(owner.id.clone());
        owner
            .patch(&format!("/v1/tool-groups/{}", added["id"].as_str().unwrap()), json!({"enabled": false}))
            .ok();
        assert!(hanging.join().unwrap().unwrap_err().contains("cancelled"));
    });
    has_heard(format!("{} cancelled", owner.id));
}

#[test]
fn an_owners_headers_replace_a_plugins_and_are_never_read_back() {
    let owner = SERVER.sign_up();
    let plugin = owner.install("reader", &[]);
    let registration = json!({"name": "Words", "server": with(outside(), "headers", json!({"Authorization": "Bearer a-wrong-key"}))});
    plugin.put("/v1/mcp/groups/words", registration.clone()).ok();
    let failed = group(&owner, "reader~words");
    assert!(
        failed["state"] == "failed"
            && failed.to_string().contains("403")
            && !failed.to_string().contains("wrong-key"),
        "{failed}"
    );

    owner.put(&format!("{GROUP}/server"), outside()).ok();
    plugin.delete("/v1/mcp/groups/words").ok();
    plugin.put("/v1/mcp/groups/words", registration).ok();
    assert_eq!(owner.call_tool("words__echo", json!({"text": "a"})), Some(Ok("a".into())));
    assert_eq!(plugin.call_tool("words__echo", json!({"text": "a"})), None);
    assert_eq!(group(&owner.add_member("editor"), "reader~words")["url"], Value::Null);
    let stored: String = SERVER.sql(&format!(
        "select g::text || encode(sealed_headers, 'escape') from tool_groups g where workspace_id = '{}'",
        owner.workspace_id
    ))[0]
        .get(0);
    assert!(![stored, group(&owner, "reader~words").to_string()].concat().contains("the-key"));
}

#[test]
fn a_renderer_comes_from_the_package_while_the_plugin_is_enabled() {
    let (owner, id) = (SERVER.sign_up(), new_plugin_id());
    let manifest = with(manifest(&id, "1.0.0"), "renderer", "renderer.js").to_string();
    let files =
        [("manifest.json", &*manifest), ("README.md", "# Words"), ("renderer.js", "exports.default = 1")];
    assert_eq!(owner.publish(&excerpta_harness::zip(&files[..2])).pointers(), ["/manifest.json/renderer"]);
    owner.publish(&excerpta_harness::zip(&files)).ok();
    SERVER.administrator().decide(&id, "1.0.0", "approve").ok();
    owner.post("/v1/installations", json!({"pluginId": id})).ok();
    owner.new_token(&id).call("PUT", "/v1/mcp/groups/words/renderers/define").send().ok();

    let module = format!("/v1/installations/{id}/renderer");
    assert_eq!(
        (owner.get(&module).field("source"), owner.list("/v1/tool-renderers").len()),
        ("exports.default = 1".into(), 1)
    );
    assert_eq!(owner.put(&module, json!({"source": "other"})).pointers(), ["/source"]);
    owner.patch(&format!("/v1/installations/{id}"), json!({"enabled": false})).ok();
    assert_eq!((owner.get(&module).status, owner.list("/v1/tool-renderers").len()), (404, 0));
}

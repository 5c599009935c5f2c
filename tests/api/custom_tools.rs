//! Custom tools that are installed.

use std::fs;

use excerpta_harness::{Client, Launcher, Line, tool_source, wait_until};
use serde_json::json;

use crate::{MODELS, SERVER, column, quote};

fn call(caller: &Client, name: &str) -> Option<Result<String, String>> {
    caller.call_tool(&format!("custom__{name}"), json!({}))
}

#[test]
fn a_tool_is_its_members_or_its_workspaces_and_never_a_plugins() {
    let owner = SERVER.sign_up();
    let (editor, plugin) = (owner.add_member("editor"), owner.install("reader", &[]));
    editor.install_tool("user", &tool_source("who", "", "'mine'"), &[]).ok();
    assert_eq!([call(&editor, "who"), call(&owner, "who")], [Some(Ok("mine".into())), None]);

    let shared = tool_source("who", "", "'ours'");
    editor.install_tool("workspace", &shared, &[]).problem(403, "permission_denied");
    owner.install_tool("site", &shared, &[]).problem(403, "permission_denied");
    owner.install_tool("workspace", &shared, &[]).ok();
    assert_eq!(call(&editor, "who"), Some(Ok("ours".into())));
    assert_eq!(editor.get("/v1/tools/workspace/who").field("source"), shared);
    for caller in [&*plugin, &owner.mcp_client(false), &*SERVER.sign_up()] {
        assert_eq!(call(caller, "who"), None);
    }

    editor.delete("/v1/tools/workspace/who").problem(403, "permission_denied");
    owner.delete("/v1/tools/workspace/who").ok();
    assert_eq!(call(&editor, "who"), Some(Ok("mine".into())));
    editor.patch("/v1/tool-groups/user/tools/who", json!({"enabled": false})).ok();
    assert_eq!(call(&editor, "who"), None);
}

#[test]
fn a_tool_has_what_was_granted_and_no_more_than_its_caller() {
    let owner = SERVER.sign_up();
    owner.provider("reader").excerpt(quote("a"));
    let source = tool_source(
        "study",
        "'materials:read', 'flashcards:write', 'flashcards:read'",
        "{ const [{ quote }] = (await context.search.excerpts({limit: 1})).items;
           const { id } = await context.flashcards.createDeck({name: 'Deck'});
           await context.flashcards.createCard({deckId: id, type: 'qa', prompt: 'What?', data: {answer: quote}});
           return (await context.flashcards.listDecks()).length; }",
    );
    assert_eq!(owner.install_tool("workspace", &source, &["net"]).pointers(), ["/grant/0"]);
    assert_eq!(
        owner.install_tool("user", &tool_source("run", "'command'", "1"), &[]).pointers(),
        ["/source"]
    );
    owner.install_tool("workspace", &source, &["materials:read"]).ok();
    assert!(call(&owner, "study").unwrap().unwrap_err().contains("`flashcards:write`"));

    owner.install_tool("workspace", &source, &["materials:read", "flashcards:write", "flashcards:read"]).ok();
    assert!(call(&owner.add_member("viewer"), "study").unwrap().is_err());
    assert_eq!(call(&owner, "study"), Some(Ok("1".into())));
    assert_eq!(owner.list("/v1/cards").len(), 1);
}

#[test]
fn files_are_one_tools_and_one_members_and_go_with_the_tool() {
    let owner = SERVER.sign_up();
    let (editor, count) = (
        owner.add_member("editor"),
        "{ const now = +(await context.fs.readFile('n')) + 1; await context.fs.writeFile('n', `${now}`); return now; }",
    );
    let install = |name| owner.install_tool("workspace", &tool_source(name, "'fs'", count), &["fs"]).ok();
    let counts = |calls: &[(&Client, &str)]| {
        calls.iter().map(|(caller, name)| call(caller, name).unwrap().unwrap()).collect::<Vec<_>>()
    };
    for name in ["first", "second"] {
        install(name);
    }
    assert_eq!(
        counts(&[(&owner, "first"), (&owner, "first"), (&owner, "second"), (&editor, "first")]),
        ["1", "2", "1", "1"]
    );
    owner.delete("/v1/tools/workspace/first").ok();
    install("first");
    assert_eq!(counts(&[(&editor, "first"), (&owner, "second")]), ["1", "2"]);

    owner
        .install_tool(
            "user",
            &tool_source("large", "'fs'", "context.fs.writeFile('a', 'x'.repeat(2e6))"),
            &["fs"],
        )
        .ok();
    assert!(call(&owner, "large").unwrap().unwrap_err().contains("1 MiB"));
}

#[test]
fn in_a_conversation_it_asks_until_always_allowed_and_again_once_it_changes() {
    let owner = SERVER.sign_up();
    let install = || owner.install_tool("user", &tool_source("echo", "", "({ text })"), &[]).ok();
    let is_allowed = || owner.list("/v1/tool-groups")[1]["tools"][0]["alwaysAllowed"] == true;
    install();
    MODELS.script([Line::calls(&[("custom__echo", "{}")]), Line::writes("Done.")]).assign_for("chat", &owner);
    let chat = owner.converse();
    chat.send("Echo.", "queue").ok();
    chat.decide("always");
    let result = json!({"content": r#"{"text":"usual"}"#, "isError": false, "render": {"version": 1, "data": {"text": "usual"}}});
    assert_eq!(chat.wait_for("tool/result")["result"], result);
    assert!(is_allowed());
    install();
    assert!(!is_allowed());
}

#[test]
fn the_operators_folder_wins_is_followed_and_may_start_programs() {
    let launcher = Launcher::with_open_signup(env!("CARGO_BIN_EXE_excerpta"));
    let folder = launcher.scratch().join("tools");
    fs::create_dir(&folder).unwrap();
    let echo = "(await context.command('echo', ['$HOME; ok'])).stdout + (await context.command('env')).stdout.replace(/^PATH=.*\\n/, '')";
    fs::write(folder.join("echo.ts"), tool_source("echo", "'command'", echo)).unwrap();
    fs::write(folder.join("broken.tsx"), "\nconst = 1;").unwrap();
    let launcher = launcher.set("EXCERPTA_TOOLS_DIR", &folder);
    let server = launcher.serve();
    let owner = server.sign_up();
    owner.install_tool("workspace", &tool_source("echo", "", "'ours'"), &[]).ok();
    assert_eq!(call(&owner, "echo"), Some(Ok("$HOME; ok\n".into())));
    assert_eq!(owner.get("/v1/tools/site/echo").ok()["source"], json!(null));
    let groups = owner.list("/v1/tool-groups");
    assert_eq!(column(&groups, "id"), ["excerpta", "site", "workspace"]);
    let fault = groups[1]["log"][0]["message"].as_str().unwrap();
    assert!(fault.starts_with("broken.tsx") && fault.contains("line 2"), "{fault}");
    assert_eq!(groups[2]["tools"][0]["isShadowed"], true);

    fs::remove_file(folder.join("echo.ts")).unwrap();
    fs::write(folder.join("broken.tsx"), tool_source("mended", "", "1")).unwrap();
    wait_until("the new tool", || call(&owner, "mended")).unwrap();
    assert_eq!(call(&owner, "echo"), Some(Ok("ours".into())));
}

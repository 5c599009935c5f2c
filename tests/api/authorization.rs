//! Every operation of the spec, called by every kind of caller.

use std::collections::BTreeSet;

use excerpta_harness::{Client, PASSWORD, Plugin, User, new_email};
use serde_json::{Value, json};
use sqlx::Row;

use crate::spec::{Operation, operations};
use crate::{SERVER, quote};

const OK: u16 = 200;
const CALLERS: [&str; 9] = [
    "nobody",
    "a viewer",
    "an editor",
    "a plugin without grants",
    "a disabled plugin",
    "another tenant",
    "another tenant who names the workspace",
    "another tenant's plugin that names the workspace",
    "the owner",
];

/// What each of `CALLERS` gets, when it aims at the owner's things. `OK` is any success. Callers who
/// succeed without a place in the workspace act on their own things, and must neither see nor change
/// the owner's.
#[rustfmt::skip]
const MATRIX: &[(&str, [u16; 9])] = &[
    //                      nobody viewer editor plugin disabled other naming plugin owner
    ("checkLiveness",      [OK,    OK,    OK,    OK,    OK,      OK,   OK,    OK,    OK]),
    ("checkReadiness",     [OK,    OK,    OK,    OK,    OK,      OK,   OK,    OK,    OK]),
    ("createAccount",      [OK,    OK,    OK,    OK,    OK,      OK,   OK,    OK,    OK]),
    ("signIn",             [OK,    OK,    OK,    OK,    OK,      OK,   OK,    OK,    OK]),
    ("getMe",              [401,   OK,    OK,    OK,    403,     OK,   404,   404,   OK]),
    ("listSessions",       [401,   OK,    OK,    403,   403,     OK,   OK,    403,   OK]),
    ("signOut",            [401,   OK,    OK,    403,   403,     OK,   OK,    403,   OK]),
    ("revokeSession",      [401,   404,   404,   403,   403,     404,  404,   403,   OK]),
    ("changePassword",     [401,   OK,    OK,    403,   403,     OK,   OK,    403,   OK]),
    ("createWorkspace",    [401,   OK,    OK,    403,   403,     OK,   OK,    403,   OK]),
    ("listWorkspaces",     [401,   OK,    OK,    403,   403,     OK,   OK,    403,   OK]),
    ("renameWorkspace",    [401,   403,   403,   403,   403,     OK,   404,   404,   OK]),
    ("listMembers",        [401,   OK,    OK,    403,   403,     OK,   404,   404,   OK]),
    ("changeMemberRole",   [401,   403,   403,   403,   403,     404,  404,   404,   OK]),
    ("removeMember",       [401,   403,   403,   403,   403,     404,  404,   404,   OK]),
    ("createInvitation",   [401,   403,   403,   403,   403,     OK,   404,   404,   OK]),
    ("listInvitations",    [401,   403,   403,   403,   403,     OK,   404,   404,   OK]),
    ("revokeInvitation",   [401,   403,   403,   403,   403,     404,  404,   404,   OK]),
    ("acceptInvitation",   [401,   OK,    OK,    403,   403,     OK,   OK,    403,   OK]),
    ("installPlugin",      [401,   403,   403,   403,   403,     OK,   404,   404,   OK]),
    ("listInstallations",  [401,   OK,    OK,    403,   403,     OK,   404,   404,   OK]),
    ("getInstallation",    [401,   OK,    OK,    403,   403,     404,  404,   404,   OK]),
    ("updateInstallation", [401,   403,   403,   403,   403,     404,  404,   404,   OK]),
    ("uninstallPlugin",    [401,   403,   403,   403,   403,     404,  404,   404,   OK]),
    ("createToken",        [401,   403,   403,   403,   403,     404,  404,   404,   OK]),
    ("listTokens",         [401,   403,   403,   403,   403,     404,  404,   404,   OK]),
    ("revokeToken",        [401,   403,   403,   403,   403,     404,  404,   404,   OK]),
    ("registerProvider",   [401,   403,   403,   OK,    403,     403,  404,   404,   403]),
    ("replaceSource",      [401,   403,   403,   OK,    403,     403,  404,   404,   403]),
    ("patchSource",        [401,   403,   403,   OK,    403,     403,  404,   404,   403]),
    ("listSources",        [401,   403,   403,   OK,    403,     403,  404,   404,   403]),
    ("listItems",          [401,   403,   403,   OK,    403,     403,  404,   404,   403]),
];

/// In the names of the owner's things.
const MARK: &str = "confidential";

/// The people, who last for the whole test.
struct Cast {
    owner: User,
    viewer: User,
    editor: User,
    target_member: User,
    stranger: User,
    second_stranger: User,
    host: User,
}

/// A new workspace of the owner's, with something of every kind in it.
struct Stage {
    owner: User,
    plugin: Plugin,
    callers: [Client; 9],
    ids: Value,
}

impl Stage {
    fn set(cast: &Cast) -> Self {
        let workspace = cast.owner.post("/v1/workspaces", json!({"name": MARK})).ok();
        let workspace_id = workspace["id"].as_str().unwrap();
        let owner = cast.owner.in_workspace(workspace_id);
        let join = |user: &User, role| {
            user.post("/v1/memberships", json!({"invitation": owner.invite(role)})).ok();
            (*user.in_workspace(workspace_id)).clone()
        };
        join(&cast.target_member, "viewer");
        let plugin = owner.provider(MARK);
        plugin.put("/v1/sources/book", json!({"title": MARK, "items": [quote(MARK)]})).ok();
        let disabled = owner.provider("disabled");
        owner.patch("/v1/installations/disabled", json!({"enabled": false})).ok();

        let callers = [
            SERVER.client(),
            join(&cast.viewer, "viewer"),
            join(&cast.editor, "editor"),
            (*owner.provider("ungranted")).clone(),
            (*disabled).clone(),
            (*cast.stranger).clone(),
            (*cast.second_stranger.in_workspace(workspace_id)).clone(),
            cast.host.new_token(MARK).with_header("Excerpta-Workspace", workspace_id),
            (*owner).clone(),
        ];
        let ids = json!({
            "/v1/sessions/{id}": owner.list("/v1/sessions")[0]["id"],
            "/v1/invitations/{id}": owner.post("/v1/invitations", json!({"role": "owner"})).ok()["id"],
            "/v1/installations/{pluginId}/tokens/{id}": plugin.token_id,
        });
        Self { owner, plugin, callers, ids }
    }

    fn owners_things(&self) -> Vec<Value> {
        let tokens = format!("/v1/installations/{MARK}/tokens");
        let lists =
            ["/v1/me", "/v1/sessions", "/v1/members", "/v1/invitations", "/v1/installations", &tokens];
        let lists = lists.map(|path| self.owner.get(path).ok());
        [self.plugin.sources(), self.plugin.items("book"), lists.into()].concat()
    }

    fn check(&self, cast: &Cast, operation: &Operation, expected: [u16; 9]) {
        let path = operation.path.replace("{id}", self.ids[&operation.path].as_str().unwrap_or_default());
        let path = path
            .replace("{pluginId}", MARK)
            .replace("{userId}", &cast.target_member.id)
            .replace("{key}", "book");
        let before = self.owners_things();
        for ((caller, name), expected) in self.callers.iter().zip(CALLERS).zip(expected) {
            let context = format!("{} as {name}", operation.id);
            if name == "the owner" {
                assert_eq!(self.owners_things(), before, "{} changed what is the owner's", operation.id);
            }
            let call = caller.call(&operation.method, &path);
            let reply = match body_for(cast, operation) {
                Some(body) => call.json(&body),
                None => call.send(),
            };
            assert_eq!(
                if reply.status < 300 { OK } else { reply.status },
                expected,
                "{context}: {}",
                reply.text()
            );
            assert!(
                operation.spec["responses"].get(reply.status.to_string()).is_some(),
                "{context} is not in the spec"
            );
            let may_see = ["a viewer", "an editor", "the owner"].contains(&name)
                || (name, &*operation.id) == ("a plugin without grants", "getMe");
            assert!(may_see || !reply.text().contains(MARK), "{context} saw {}", reply.text());
        }
    }
}

/// The spec's own example, unless a body works only once.
fn body_for(cast: &Cast, operation: &Operation) -> Option<Value> {
    Some(match &*operation.id {
        "createAccount" => json!({"email": new_email(), "password": PASSWORD}),
        "signIn" => json!({"email": cast.host.email, "password": PASSWORD}),
        "changePassword" => json!({"currentPassword": PASSWORD, "newPassword": PASSWORD}),
        "acceptInvitation" => {
            let workspace = cast.host.post("/v1/workspaces", json!({"name": "Club"})).ok();
            json!({"invitation": cast.host.in_workspace(workspace["id"].as_str().unwrap()).invite("viewer")})
        }
        _ => operation.request_example()?,
    })
}

impl Cast {
    fn new() -> Self {
        let [owner, viewer, editor, target_member, stranger, second_stranger, host] =
            [(); 7].map(|()| SERVER.sign_up());
        host.provider(MARK);
        Self { owner, viewer, editor, target_member, stranger, second_stranger, host }
    }
}

#[test]
fn every_operation_has_a_row() {
    let rows: BTreeSet<&str> = MATRIX.iter().map(|(id, _)| *id).collect();
    assert_eq!(operations().iter().map(|operation| &*operation.id).collect::<BTreeSet<_>>(), rows);
}

#[test]
fn each_caller_gets_what_its_row_says() {
    let (operations, mut cast) = (operations(), Cast::new());
    for (id, expected) in MATRIX {
        let operation = operations.iter().find(|operation| operation.id == *id).unwrap();
        Stage::set(&cast).check(&cast, operation, *expected);
        if cast.owner.get("/v1/me").status == 401 {
            cast = Cast::new();
        }
    }
}

/// Statements that concern a user or the whole site, by a phrase that only they hold.
const ACROSS_WORKSPACES: [&str; 3] = [
    "where m.user_id = $1 and m.workspace_id > $2",
    "update site set secret_proof",
    "delete from password_attempts where forgotten_at",
];

#[test]
fn every_statement_on_a_tenant_table_names_a_workspace() {
    let tables = SERVER
        .sql("select table_name::text from information_schema.columns where column_name = 'workspace_id'");
    let tables: Vec<String> = tables.iter().map(|row| row.get(0)).collect();
    let mut checked = 0;
    for file in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/.sqlx")).unwrap() {
        let recorded: Value = serde_json::from_slice(&std::fs::read(file.unwrap().path()).unwrap()).unwrap();
        let statement = recorded["query"].as_str().unwrap().split_whitespace().collect::<Vec<_>>().join(" ");
        if ACROSS_WORKSPACES.iter().any(|phrase| statement.contains(phrase)) {
            continue;
        }
        let statement = statement.replace(")", " )") + " ";
        let count = |phrases: &[String]| {
            phrases.iter().map(|phrase| statement.matches(phrase).count()).sum::<usize>()
        };
        let uses = ["from", "join", "update", "into"]
            .map(|verb| tables.iter().map(move |table| format!("{verb} {table} ")));
        let uses = count(&uses.into_iter().flatten().collect::<Vec<_>>());
        let scopes =
            count(&["workspace_id = $", "workspace_id = coalesce($", "(workspace_id, "].map(String::from));
        assert!(scopes >= uses, "{statement}");
        checked += uses;
    }
    assert!(checked > 0);
}

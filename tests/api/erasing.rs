//! What is deleted for good: sources, a plugin's data, old versions, workspaces and accounts.

use excerpta_harness::{Client, Line, PASSWORD, Plugin, Reply, User, qa, wait_until};
use serde_json::{Value, json};
use sqlx::Row;

use crate::changes::follow;
use crate::concurrency::at_once;
use crate::history::undo;
use crate::replacements::Staging;
use crate::search::{found, mark};
use crate::{MODELS, SERVER, column, numbered, own_server, quote, quotes, with};

fn library() -> (User, Plugin) {
    let owner = SERVER.sign_up();
    (owner.clone(), owner.provider("reader"))
}

/// The tables with a row that has this value in this column, and whose bytes hold `word`, compressed or not.
fn tables_holding(column: &str, value: &str, word: &str) -> Vec<String> {
    let selects = SERVER.sql(&format!(
        "select format('select %L, record_send(t) from %1$I t where {column} = %L', table_name, '{value}')
         from information_schema.columns where column_name = '{column}' and table_schema = 'public'"
    ));
    let selects: Vec<String> = selects.iter().map(|row| row.get(0)).collect();
    let holds =
        |bytes: &[u8]| word.is_empty() || bytes.windows(word.len()).any(|window| window == word.as_bytes());
    let rows = SERVER.sql(&selects.join(" union all ")).into_iter().filter(|row| {
        let bytes: Vec<u8> = row.get(1);
        let frame = bytes.windows(4).position(|magic| magic == [0x28, 0xb5, 0x2f, 0xfd]);
        holds(&bytes)
            || frame.is_some_and(|start| zstd::decode_all(&bytes[start..]).is_ok_and(|plain| holds(&plain)))
    });
    let mut tables: Vec<String> = rows.map(|row| row.get(0)).collect();
    tables.dedup();
    tables
}

fn traces(owner: &User, word: &str) -> Vec<String> {
    tables_holding("workspace_id", &owner.workspace_id, word)
}

fn secret(id: &str, version: usize) -> Value {
    json!({"externalId": id, "quote": format!("secret {version}")})
}

#[test]
fn an_erased_source_leaves_no_trace_and_the_rest_is_whole() {
    let (owner, reader) = library();
    reader.replace("far", [secret("wanderer", 0), quote("stays")]).ok();
    reader.upsert("near", [secret("wanderer", 1), quote("also")]).ok();
    reader
        .put(
            "/v1/sources/book",
            json!({"title": "secret", "items": [secret("wanderer", 2), secret("leaver", 0)]}),
        )
        .ok();
    let excerpt = reader.excerpt(secret("own", 0));
    mark(&owner, &excerpt, json!({"tags": ["secret"]}));
    SERVER.index(&owner);
    reader.upsert("near", [quote("leaver")]).ok();
    Staging::begin(&reader, "book", json!({})).page(0, &[secret("staged", 0)]).ok();
    let (others, mut cursor) = (["far", "near"].map(|key| reader.items(key)), "now".to_owned());
    follow(&owner, &mut cursor, 9);
    assert_eq!(traces(&owner, "secret").len(), 5);

    let report =
        json!({"dryRun": false, "sourceCount": 1, "excerptCount": 2, "keptInNotes": [], "keptInCards": []});
    assert_eq!(owner.delete("/v1/library/sources/reader/book").ok(), report);
    assert_eq!(traces(&owner, "secret"), [""; 0]);
    owner.get(&format!("/v1/materials/{excerpt}")).problem(404, "not_found");
    assert_eq!((follow(&owner, &mut cursor, 9).len(), found(&owner, "").len()), (2, 3));
    assert_eq!(["far", "near"].map(|key| reader.items(key)), others);
    assert_eq!(column(&owner.list("/v1/library/sources"), "key"), ["far", "near"]);

    let syncs = owner.ids("/v1/syncs", 50);
    assert_eq!(
        syncs.iter().map(|id| owner.list(&format!("/v1/syncs/{id}/changes")).len()).collect::<Vec<_>>(),
        [1, 1, 1]
    );
    assert!(syncs.iter().all(|id| undo(&owner, id).counts() == [0, 0, 1, 0]));
}

#[test]
fn erasing_leaves_the_segments_of_other_sources_alone() {
    let (owner, reader) = library();
    reader.replace("large", numbered(500, "x")).ok();
    SERVER.index(&owner);
    reader.replace("moved", numbered(1, "x")).ok();
    reader.replace("book", [secret("own", 0)]).ok();
    SERVER.index(&owner);
    let largest = format!(
        "select id::text from search_segments where workspace_id = '{}' order by byte_count desc",
        owner.workspace_id
    );
    let before: String = SERVER.sql(&largest)[0].get(0);
    owner.delete("/v1/library/sources/reader/book").ok();
    assert_eq!((SERVER.sql(&largest)[0].get(0), traces(&owner, "secret")), (before, vec![]));
}

#[test]
fn a_dry_run_that_a_route_does_not_offer_deletes_nothing() {
    let user = SERVER.sign_up();
    let owner = user.in_workspace(&user.post("/v1/workspaces", json!({"name": "Club"})).field("id"));
    let reader = owner.provider("reader");
    reader.replace("book", quotes(&["a"])).ok();
    for refused in [
        owner.delete("/v1/workspaces/current?dryRun=true"),
        owner.delete("/v1/installations/reader?dryRun=true"),
        owner.post("/v1/me/deletion?dryRun=true", json!({"password": PASSWORD})),
    ] {
        assert!(refused.problem(400, "invalid_parameter").contains("`dryRun`"));
    }
    owner
        .call("DELETE", "/v1/library/sources/reader/book")
        .json(&json!({"dryRun": true}))
        .problem(400, "malformed_body");
    assert_eq!(reader.items("book").len(), 1);
}

#[test]
fn the_user_is_told_of_copies_first_and_they_stay() {
    let (owner, reader) = library();
    let excerpt = reader.excerpt(quote("a"));
    let act = |action| owner.post(&format!("/v1/materials/{excerpt}/actions/{action}"), json!({})).ok();
    let (note, card) = (act("card")["ref"].clone(), act("flashcard")["cardId"].clone());
    let note_path = format!("/v1/notes/{}", note.as_str().unwrap());
    owner.patch(&note_path, json!({"cites": []})).ok();
    let citing = owner.post("/v1/notes", json!({"title": "Mine", "cites": [excerpt]})).field("ref");

    let report = json!({"dryRun": false, "sourceCount": 1, "excerptCount": 1, "keptInNotes": [note, citing], "keptInCards": [card]});
    assert_eq!(
        (owner.delete("/v1/library/sources/reader/book?dryRun=true").ok(), reader.items("book").len()),
        (with(report.clone(), "dryRun", true), 1)
    );
    assert_eq!(owner.delete("/v1/library/sources/reader/book").ok(), report);
    assert!(owner.get(&note_path).field("markdown").contains("The words of a."));
    owner.delete("/v1/library/sources/reader/book").problem(404, "not_found");
}

#[test]
fn an_erased_source_is_blocked_until_it_is_allowed_again() {
    let (owner, reader) = library();
    let key = "https://example.com/a?b";
    let (path, escaped) = (excerpta_harness::source_path(key), excerpta_harness::encoded(key));
    reader.replace(key, quotes(&["a"])).ok();
    owner.delete(&format!("/v1/library/sources/reader/{escaped}")).ok();
    owner.delete("/v1/installations/reader").ok();
    let reader = owner.provider("reader");

    for refused in [
        reader.replace(key, quotes(&["a"])),
        reader.replace(key, []),
        reader.upsert(key, quotes(&["b"])),
        reader.put(&format!("{path}?dryRun=true"), json!({"items": []})),
        reader.post(&format!("{path}/replacements"), json!({})),
    ] {
        refused.problem(409, "source_erased");
    }
    assert_eq!((reader.sources(), reader.items(key)), (vec![], vec![]));
    assert_eq!(column(&owner.list("/v1/library/erased-sources"), "key"), [key]);

    owner.delete(&format!("/v1/library/erased-sources/reader/{escaped}")).ok();
    assert_eq!(reader.replace(key, quotes(&["a"])).counts(), [1, 0, 0, 0]);
    assert_eq!(
        (found(&owner, "words"), owner.list("/v1/library/erased-sources")),
        (vec!["a".into()], vec![])
    );
}

#[test]
fn erasing_a_plugins_data_spares_the_others() {
    let (owner, reader) = library();
    owner.provider("other").replace("a", quotes(&["kept"])).ok();
    reader.replace("a", [secret("1", 0), secret("2", 0)]).ok();
    reader.replace("b", [secret("1", 1)]).ok();
    reader.post("/v1/card-sessions", json!({"content": "secret"})).ok();
    reader.put("/v1/storage/key", json!("secret")).ok();
    SERVER.index(&owner);

    assert_eq!(owner.delete("/v1/library/plugins/reader").ok()["sourceCount"], 2);
    assert_eq!(
        (traces(&owner, "secret"), found(&owner, ""), owner.list("/v1/syncs").len()),
        (vec![], vec!["kept".into()], 1)
    );
    reader.replace("b", quotes(&["1"])).problem(409, "source_erased");
    owner.delete("/v1/library/erased-sources/reader").ok();
    reader.replace("b", quotes(&["1"])).ok();
    for path in ["plugins/nobody", "erased-sources/reader", "sources/reader/none"] {
        owner.delete(&format!("/v1/library/{path}")).problem(404, "not_found");
    }
}

#[test]
fn old_versions_and_cursors_expire_and_excerpts_do_not() {
    let (owner, reader) = library();
    let version = |id, word: &str| with(quote(id), "quote", word);
    let start = owner.get("/v1/changes").field("nextCursor");
    reader
        .replace(
            "book",
            [
                version("a", "ancient"),
                version("b", "revived"),
                version("c", "needed"),
                version("d", "removed"),
            ],
        )
        .ok();
    let edit = reader.upsert("book", [version("b", "fleeting")]).field("syncId");
    undo(&owner, &edit).ok();
    reader.upsert("shelf", [version("a", "moved")]).ok();
    reader.remove("book", &["d"]).ok();
    SERVER.index(&owner);
    let (own, mut cursor) = (format!("where workspace_id = '{}'", owner.workspace_id), "now".to_owned());
    SERVER.sql(&format!(
        "update syncs set synced_at = now() - interval '100 days' {own};
         update changes set changed_at = now() - interval '100 days' {own};
         update change_logs set oldest_at = now() - interval '100 days' {own}"
    ));
    follow(&owner, &mut cursor, 9);
    let recent = reader.upsert("shelf", [version("c", "newest")]).field("syncId");

    // A node tidies when it starts.
    let _node = SERVER.second_node();
    let expired = |path: &str| owner.get(&format!("{path}?cursor={start}"));
    wait_until("the log has expired", || (expired("/v1/changes").status == 410).then_some(()));
    expired("/v1/changes/stream").problem(410, "cursor_expired");
    assert_eq!((follow(&owner, &mut cursor, 9).len(), owner.ids("/v1/syncs", 9)), (1, vec![recent.clone()]));
    let is_stored = |word| traces(&owner, word).contains(&"text_chunks".into());
    assert_eq!(["ancient", "fleeting", "needed"].map(is_stored), [false, false, true]);
    undo(&owner, &recent).ok();
    assert_eq!(column(&reader.items("book"), "quote"), ["revived", "needed", "removed"]);
    assert_eq!(follow(&owner, &mut String::new(), 9).len(), 4);
}

/// Puts a row in every table that a workspace has.
fn fill(owner: &User) -> Plugin {
    let reader = owner.provider("reader");
    let cited = json!([{"refType": "content", "contentRef": reader.excerpt(quote("a"))}]);
    Staging::begin(&reader, "book", json!({})).page(0, &[quote("staged")]).ok();
    reader.post("/v1/card-sessions", json!({"content": "Text."})).ok();
    reader.put("/v1/storage/key", json!(1)).ok();
    let id = reader.readwise().get("/highlights/").ok()["results"][0]["id"].take();
    reader.readwise().patch(&format!("/highlights/{id}"), json!({"url": "app://1"})).ok();
    owner.with_header("Idempotency-Key", "1").post("/v1/notes", json!({"title": "Mine"})).ok();
    study(
        owner,
        &owner.card(with(with(qa(&owner.deck("Deck"), "Why?"), "tags", json!(["a"])), "references", cited)),
    );
    owner.put("/v1/ai/quotas/reader", json!({"requestsPerDay": 1})).ok();
    owner.invite("viewer");
    owner.mcp_client(false);
    let tool = excerpta_harness::tool_source("keep", "'fs'", "context.fs.writeFile('a', 'b')");
    owner.install_tool("workspace", &tool, &["fs"]).ok();
    owner.call_tool("custom__keep", json!({})).unwrap().unwrap();
    owner.post("/v1/playground-entries", json!({"toolName": "keep", "label": "Preset", "args": {}})).ok();
    reader.register_tools("group", &["tool"]);
    reader.call("PUT", "/v1/mcp/groups/group/renderers/tool").send().ok();
    owner.patch("/v1/tool-groups/excerpta", json!({"enabled": false})).ok();
    MODELS.script([Line::writes("Hello.")]).assign_for("chat", owner);
    owner.converse().ask("Hello?");
    reader
}

fn study(member: &Client, card: &str) {
    member.review(card, "good", None).ok();
    member.patch("/v1/reviews/settings", json!({"newCardsPerDay": 5})).ok();
    MODELS.script([]).assign_to(member);
}

#[test]
fn a_deleted_workspace_leaves_no_row_even_while_it_is_written_to() {
    let user = SERVER.sign_up();
    let id = user.post("/v1/workspaces", json!({"name": "Club"})).field("id");
    let owner = user.in_workspace(&id);
    let reader = fill(&owner);
    SERVER.wait_for_indexer(&format!("workspace_id = '{id}'"));
    // As a node that died in a call leaves it.
    SERVER.sql(&format!(
        "insert into tool_calls values ('{id}', '{id}', 'reader', '{id}', now() + '1 minute', 'tool', '{{}}')"
    ));
    let tables = "select from information_schema.columns where column_name = 'workspace_id'";
    assert_eq!(tables_holding("workspace_id", &id, "").len(), SERVER.sql(tables).len());

    let statuses = at_once(7, |caller| match caller {
        0 => owner.delete("/v1/workspaces/current").status,
        1 | 2 => std::iter::repeat_with(|| owner.post("/v1/notes", json!({"title": "Late"})).status)
            .find(|it| *it != 201)
            .unwrap(),
        _ => (0..)
            .map(|round| reader.replace(&format!("{caller}-{round}"), numbered(9, "x")).status)
            .find(|it| *it != 200)
            .unwrap(),
    });
    assert!(
        statuses[0] == 204 && statuses[1..].iter().all(|status| [401, 404].contains(status)),
        "{statuses:?}"
    );
    assert_eq!(tables_holding("workspace_id", &id, ""), [""; 0]);
    user.delete("/v1/workspaces/current").problem(409, "own_workspace");
}

fn delete_account(user: &User, password: &str) -> Reply {
    user.post("/v1/me/deletion", json!({"password": password}))
}

#[test]
fn a_deleted_account_takes_what_is_only_its_own() {
    let [user, host, former_host] = [(); 3].map(|()| SERVER.sign_up());
    let reader = fill(&user);
    for host in [&host, &former_host] {
        user.post("/v1/memberships", json!({"invitation": host.invite("editor")})).ok();
        let guest = user.in_workspace(&host.workspace_id);
        study(&guest, &guest.card(qa(&guest.deck("Shared"), "Why?")));
    }
    former_host.delete(&format!("/v1/members/{}", user.id)).ok();
    let guest = user.add_member("viewer");

    delete_account(&user, "not the password").problem(403, "wrong_password");
    assert!(delete_account(&user, PASSWORD).problem(409, "owner_needed").contains(&user.workspace_id));
    user.delete(&format!("/v1/members/{}", guest.id)).ok();
    delete_account(&user, PASSWORD).ok();

    assert_eq!([traces(&user, ""), tables_holding("user_id", &user.id, "")], [[""; 0]; 2]);
    assert_eq!(
        [user.get("/v1/me").status, reader.get("/v1/me").status, user.sign_in(PASSWORD).status],
        [401; 3]
    );
    assert_eq!(host.list("/v1/reviews/due").len(), 1);
    SERVER.client().post("/v1/accounts", json!({"email": user.email, "password": PASSWORD})).ok();
}

#[test]
fn a_workspace_with_another_owner_outlives_its_founder_and_the_last_administrator_stays() {
    let founder = SERVER.sign_up();
    let heir = founder.add_member("owner");
    founder.deck("Shared");
    delete_account(&founder, PASSWORD).ok();
    assert_eq!(heir.list("/v1/decks").len(), 1);
    heir.delete("/v1/workspaces/current").ok();

    let server = own_server();
    let [first, second] = [(); 2].map(|()| server.administrator());
    delete_account(&first, PASSWORD).ok();
    delete_account(&second, PASSWORD).problem(409, "last_administrator");
}

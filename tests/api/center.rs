//! Publishing, review, the catalog, and installing from it.

use excerpta_harness::{FILE_MODE, PASSWORD, encoded, manifest, new_plugin_id, package, zip_with_modes};
use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};
use serde_json::{Value, json};

use crate::concurrency::at_once;
use crate::{SERVER, column, own_server, quote, with};

#[test]
fn a_version_is_reviewed_listed_downloaded_and_withdrawn() {
    let (author, administrator, id) = (SERVER.sign_up(), SERVER.administrator(), new_plugin_id());
    let (anyone, page) = (SERVER.client(), format!("/v1/catalog/{id}"));
    let mut code = vec![0; 1_200_000];
    StdRng::seed_from_u64(1).fill_bytes(&mut code);
    let text = manifest(&id, "1.0.0").to_string();
    let files = [("manifest.json", text.as_bytes()), ("README.md", b"# Reader"), ("code", &code)];
    let zip = zip_with_modes(files.map(|(name, content)| (name.as_bytes(), content, FILE_MODE)));
    let download = || anyone.get(&format!("{page}/1.0.0/download"));

    let submitted = author.publish(&zip);
    assert_eq!(
        (submitted.status, submitted.field("status"), author.publish(&zip).status),
        (201, "pending".into(), 200)
    );
    assert_eq!([anyone.get(&page).status, download().status], [404; 2]);
    author.post("/v1/installations", json!({"pluginId": id})).problem(404, "not_found");
    assert!(administrator.pages("/v1/review-queue", 200).concat().contains(&submitted.ok()));
    assert!(administrator.get(&format!("/v1/packages/{id}/1.0.0/download")).body == zip);

    administrator
        .post(
            &format!("/v1/packages/{id}/1.0.0/review"),
            json!({"decision": "reject", "comment": "Say more."}),
        )
        .ok();
    let own = author.list("/v1/packages");
    assert_eq!(
        (column(&own, "status"), column(&own, "comment"), download().status),
        (vec![json!("rejected")], vec![json!("Say more.")], 404)
    );
    administrator.decide(&id, "1.0.0", "approve").ok();
    let hash =
        SERVER.sql(&format!("select encode(sha256(zip), 'hex') from packages where plugin_id = '{id}'"));
    assert_eq!(anyone.get(&page).ok()["versions"][0]["sha256"], sqlx::Row::get::<&str, _>(&hash[0], 0));
    assert!(download().body == zip);

    let reader = SERVER.sign_up();
    reader.post("/v1/installations", json!({"pluginId": id})).ok();
    let plugin = reader.new_token(&id);
    author.delete(&format!("/v1/packages/{id}/1.0.0")).ok();
    assert_eq!(
        ([anyone.get(&page).status, download().status], &plugin.get("/v1/installation").ok()["withdrawn"]),
        ([404; 2], &json!(true))
    );
    administrator.decide(&id, "1.0.0", "approve").problem(409, "package_withdrawn");
    author.publish(&package(&manifest(&id, "1.0.0"))).problem(409, "version_exists");
}

#[test]
fn an_id_is_its_first_publishers_in_any_letter_case_and_for_good() {
    let id = new_plugin_id();
    let authors = [(); 4].map(|()| SERVER.sign_up());
    let statuses = at_once(4, |author| {
        authors[author].publish(&package(&manifest(&id, &format!("1.0.{author}")))).status
    });
    assert_eq!(statuses.iter().filter(|status| **status == 403).count(), 3);
    let first = statuses.iter().position(|status| *status == 201).unwrap();
    let (shouted, other) = (package(&manifest(&id.to_uppercase(), "2.0.0")), &authors[(first + 1) % 4]);
    assert_eq!(authors[first].publish(&shouted).pointers(), ["/manifest.json/id"]);
    authors[first].post("/v1/me/deletion", json!({"password": PASSWORD})).ok();
    other.publish(&shouted).problem(403, "id_taken");
}

#[test]
fn a_publisher_has_a_quota_that_withdrawing_frees() {
    let (author, id) = (SERVER.sign_up(), new_plugin_id());
    author.publish(&package(&manifest(&id, "1.0.0"))).ok();
    SERVER.sql(&format!("update packages set size = 256 << 20 where plugin_id = '{id}'"));
    let another = package(&manifest(&new_plugin_id(), "1.0.0"));
    author.publish(&another).problem(409, "quota_exhausted");
    author.delete(&format!("/v1/packages/{id}")).ok();
    assert_eq!(author.publish(&another).status, 201);
}

#[test]
fn a_publishing_token_publishes_until_it_is_revoked_or_the_password_changes() {
    let (author, id) = (SERVER.sign_up(), new_plugin_id());
    let issued = author.post("/v1/publishing-tokens", json!({"name": "release"}));
    let workflow = author.with_token(&issued.field("token"));
    workflow.publish(&package(&manifest(&id, "1.0.0"))).ok();
    assert_eq!(column(&author.list("/v1/packages"), "pluginId"), [&*id]);
    assert!(author.list("/v1/publishing-tokens")[0]["lastUsedAt"].is_i64());
    author.delete(&format!("/v1/publishing-tokens/{}", issued.field("id"))).ok();
    let next = package(&manifest(&id, "1.0.1"));
    workflow.publish(&next).problem(401, "token_invalid");

    let stolen =
        author.with_token(&author.post("/v1/publishing-tokens", json!({"name": "b"})).field("token"));
    author
        .put("/v1/me/password", json!({"currentPassword": PASSWORD, "newPassword": "other words here"}))
        .ok();
    stolen.publish(&next).problem(401, "token_invalid");
}

#[test]
fn the_catalog_is_searched_in_english_and_chinese_on_every_node() {
    let server = own_server();
    let (administrator, second_node) = (server.administrator(), server.second_node());
    let found =
        |parameters: &str| second_node.client().ids(&format!("/v1/catalog?{parameters}"), 1).join(" ");
    assert_eq!(found(""), "");
    for (id, name, description, more) in [
        (
            "a.clipper",
            "Web clipper",
            "Saves a page, even from Kindle Cloud.",
            json!({"categories": ["import"]}),
        ),
        ("b.kindle", "Kindle", "Syncs a Café's books.", json!({"categories": ["sync", "import"]})),
        (
            "c.weread",
            "微信讀書",
            "同步划线，想法。",
            json!({"keywords": ["筆記", "e-book"], "categories": ["sync"]}),
        ),
    ] {
        let fields = more.as_object().unwrap().iter();
        let named = with(with(manifest(id, "1.0.0"), "name", name), "description", description);
        administrator
            .release(&fields.fold(named, |manifest, (field, value)| with(manifest, field, value.clone())));
    }
    for (q, expected) in [
        ("", "a.clipper b.kindle c.weread"),
        ("KIND", "b.kindle a.clipper"),
        ("cafe books", "b.kindle"),
        ("weread", "c.weread"),
        ("读书 笔记", "c.weread"),
        ("线", "c.weread"),
        ("线想", ""),
        ("法笔", ""),
        ("indle", ""),
        ("%", ""),
        ("_\0", ""),
    ] {
        assert_eq!(found(&format!("q={}", encoded(q))), expected, "{q}");
    }
    assert_eq!(found("category=sync&q=book"), "b.kindle c.weread");
    administrator.post("/v1/installations", json!({"pluginId": "c.weread"})).ok();
    administrator.delete("/v1/packages/a.clipper").ok();
    assert_eq!(found(""), "c.weread b.kindle");
}

#[test]
fn an_upgrade_leaves_what_it_asks_for_pending() {
    let (administrator, reader, id) = (SERVER.administrator(), SERVER.sign_up(), new_plugin_id());
    let release = |version, permissions: &[&str]| {
        administrator.release(&with(manifest(&id, version), "permissions", permissions))
    };
    release("1.9.0", &["materials:read", "flashcards:read"]);
    let installed =
        reader.post("/v1/installations", json!({"pluginId": id, "grant": ["flashcards:read"]})).ok();
    assert_eq!((&installed["origin"], &installed["update"]), (&json!("catalog"), &Value::Null));
    release("1.10.0", &["materials:read", "flashcards:read", "flashcards:write"]);
    release("1.10.0-beta.2", &[]);
    release("1.2.0", &[]);
    let page = reader.get(&format!("/v1/catalog/{id}")).ok();
    assert_eq!(
        column(page["versions"].as_array().unwrap(), "version"),
        ["1.10.0", "1.10.0-beta.2", "1.9.0", "1.2.0"]
    );
    assert_eq!([&page["version"], &reader.list("/v1/installations")[0]["update"]], ["1.10.0"; 2]);

    let (path, plugin) = (format!("/v1/installations/{id}"), reader.new_token(&id));
    let upgraded = reader.patch(&path, json!({"version": "1.10.0"})).ok();
    assert_eq!(
        ["permissions", "pendingPermissions", "update"].map(|field| upgraded[field].clone()),
        [json!(["flashcards:read"]), json!(["flashcards:write"]), Value::Null]
    );
    plugin.post("/v1/decks", json!({"name": "Deck"})).problem(403, "permission_denied");
    assert_eq!(
        reader.patch(&path, json!({"permissions": ["flashcards:write"]})).ok()["pendingPermissions"],
        json!([])
    );
    plugin.deck("Deck");
    reader.patch(&path, json!({"version": "3.0.0"})).problem(404, "not_found");
    assert_eq!(reader.patch(&path, json!({"manifest": manifest(&id, "9.0.0")})).pointers(), ["/manifest"]);
}

#[test]
fn data_goes_to_the_other_origin_only_by_adoption_and_installs_are_counted() {
    let (user, id) = (SERVER.sign_up(), new_plugin_id());
    let workspace = user.in_workspace(&user.post("/v1/workspaces", json!({"name": "Club"})).field("id"));
    SERVER.administrator().release(&manifest(&id, "1.0.0"));
    let count = || user.get(&format!("/v1/catalog/{id}")).ok()["installCount"].clone();
    let uninstall = || user.delete(&format!("/v1/installations/{id}")).ok();
    let excerpt = user.provider(&id).excerpt(quote("a"));
    workspace.post("/v1/installations", json!({"pluginId": id})).ok();
    uninstall();
    user.post("/v1/installations", json!({"pluginId": id})).problem(409, "other_origin");
    assert_eq!(count(), 1);

    user.post("/v1/installations", json!({"pluginId": id, "adopt": true})).ok();
    assert_eq!(
        (column(&user.new_token(&id).items("book"), "ref"), count()),
        (vec![json!(excerpt)], json!(2))
    );
    uninstall();
    workspace.delete("/v1/workspaces/current").ok();
    user.post("/v1/installations", json!({"manifest": manifest(&id, "1.0.0")})).problem(409, "other_origin");
    assert_eq!(count(), 0);
}

//! Backing up, restoring, and changing the secret.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use excerpta_harness::{Launcher, Line, Server, User, qa};
use serde_json::{Value, json};

use crate::concurrency::at_once;
use crate::generation::generate;
use crate::limits::metric;
use crate::program::{complaint, printed};
use crate::search::found;
use crate::{BINARY, MODELS, SERVER, numbered, own_server, quote};

const SECRETS: [&str; 2] = ["the first secret, of enough length", "the second secret, of enough length"];

fn back_up(launcher: &Launcher) -> String {
    let file = launcher.scratch().join("backup").display().to_string();
    printed(launcher.run(&["backup", &file]));
    file
}

fn empty_database(name: &str) -> Launcher {
    SERVER.sql(&format!("create database {name}"));
    Launcher::with_open_signup(BINARY)
        .set("DATABASE_URL", SERVER.database_url().replace("/postgres?", &format!("/{name}?")))
}

fn assign_with_key(owner: &User, base_url: &str) {
    let model = json!({"baseUrl": base_url, "model": "scripted", "apiKey": "a key"});
    owner.put("/v1/ai/models/flashcardGeneration", model).ok();
}

#[test]
fn a_backup_of_a_running_site_opens_whole_in_an_empty_folder_with_its_old_tokens() {
    let server = own_server();
    let owner = server.sign_up();
    let plugin = owner.provider("reader");
    plugin.replace("book", numbered(3000, "学而时习之")).ok();
    owner.review(&owner.card(qa(&owner.deck("Deck"), "Why?")), "good", None).ok();
    owner.post("/v1/notes", json!({"title": "A note"})).ok();
    assign_with_key(&owner, &MODELS.script([Line::says_a_card()]).base_url);
    let lists = [
        "/v1/excerpts?q=%E5%AD%A6&limit=1000",
        "/v1/syncs",
        "/v1/cards",
        "/v1/reviews",
        "/v1/notes",
        "/v1/decks",
    ];
    let state = |owner: &User| -> Vec<Value> { lists.iter().map(|list| owner.get(list).ok()).collect() };
    let before = state(&owner);

    let file = back_up(&server.launcher);
    assert_eq!(fs::metadata(&file).unwrap().permissions().mode() & 0o077, 0);
    plugin.upsert("book", [quote("lost")]).ok();
    let cursor = owner.get("/v1/changes?cursor=now").field("nextCursor");

    let elsewhere = Launcher::new(BINARY).set("EXCERPTA_OUTBOUND_ALLOW", &MODELS.address);
    printed(elsewhere.run(&["restore", &file]));
    let restored = elsewhere.serve();
    let (owner, plugin) = (owner.at(&restored.address), plugin.at(&restored.address));
    assert!(state(&owner) == before);
    generate(&owner).ok();

    // These take the numbers that the lost change had.
    plugin.upsert("book", [quote("later"), quote("latest")]).ok();
    assert_eq!(found(&owner, "late"), ["later", "latest"]);
    owner.get(&format!("/v1/changes?cursor={cursor}")).problem(410, "cursor_expired");
}

#[test]
fn a_site_moves_between_postgres_servers_and_a_secret_that_was_set_stays_out_of_the_file() {
    let first = empty_database("moving_from").set("EXCERPTA_SECRET", SECRETS[0]);
    let plugin = first.serve().sign_up().provider("reader");
    let file = back_up(&first);
    assert!(fs::read(&file).unwrap().starts_with(b"{\"excerptaBackup\":1,\"secrets\":null}\nPGDMP"));

    let second = empty_database("moving_to").set("EXCERPTA_SECRET", SECRETS[0]);
    assert!(printed(second.run(&["restore", &file])).contains("EXCERPTA_SECRET"));
    let server = second.serve();
    assert_eq!(plugin.at(&server.address).replace("book", [quote("a")]).counts(), [1, 0, 0, 0]);
}

#[test]
fn neither_command_overwrites_anything_and_a_damaged_backup_restores_nothing() {
    let launcher = own_server().launcher.clone();
    let file = back_up(&launcher);
    assert!(complaint(launcher.run(&["backup", &file])).contains("exists already"));
    assert!(complaint(launcher.run(&["restore", &file])).contains("holds a site already"));
    let stranger = launcher.clone().set("EXCERPTA_SECRET", SECRETS[0]);
    assert!(complaint(stranger.run(&["backup", &format!("{file}.2")])).contains("another secret"));
    assert!(!fs::exists(format!("{file}.2")).unwrap());

    let (whole, damaged, target) =
        (fs::read(&file).unwrap(), format!("{file}.damaged"), Launcher::new(BINARY));
    let cases = [
        (&whole[..whole.len() - 200], "nothing was restored"),
        (&whole[200..], "not from `excerpta backup`"),
    ];
    for (bytes, advice) in cases {
        fs::write(&damaged, bytes).unwrap();
        let said = complaint(target.run(&["restore", &damaged]));
        assert!(said.contains(advice), "{said}");
    }
    printed(target.run(&["restore", &file]));
}

#[test]
fn data_of_an_older_postgres_is_not_touched() {
    let launcher = own_server().launcher.clone();
    let data = launcher.data_folder().join("postgres/data");
    fs::write(data.join("PG_VERSION"), "9\n").unwrap();
    let control = || fs::read(data.join("global/pg_control")).unwrap();
    let before = control();
    let said = complaint(launcher.run(&["serve"]));
    assert!(said.contains("written by Postgres 9") && said.contains("excerpta backup"), "{said}");
    assert!(control() == before);
}

#[test]
fn tokens_outlive_a_new_secret_until_the_old_is_dropped_and_api_keys_for_good() {
    let server = own_server();
    let owner = server.sign_up();
    let (plugin, invitation) = (owner.provider("reader"), owner.invite("viewer"));
    assign_with_key(&owner, &MODELS.script([Line::says_a_card()]).base_url);
    let launcher = server.launcher.clone().set("EXCERPTA_METRICS_LISTEN", "127.0.0.1:0");
    let [current, old] = ["secret", "secret.old"].map(|name| launcher.data_folder().join(name));
    drop(server);

    fs::rename(current, &old).unwrap();
    let server = launcher.serve();
    plugin.at(&server.address).get("/v1/me").ok();
    let renewed = owner.at(&server.address).new_token("reader");
    let session = owner.at(&server.address).sign_in(excerpta_harness::PASSWORD).field("token");
    renewed.get("/v1/me").ok();
    User::sign_up(&server.client(), Some(&invitation));
    assert_eq!(metric(&server, "excerpta_old_secret_uses_total"), Some(3));
    drop(server);

    fs::remove_file(old).unwrap();
    let server = launcher.serve();
    plugin.at(&server.address).get("/v1/me").problem(401, "token_invalid");
    renewed.at(&server.address).get("/v1/me").ok();
    generate(&server.client().with_token(&session)).ok();
}

#[test]
fn nodes_start_together_on_an_empty_database_and_change_the_secret_one_at_a_time() {
    let site = empty_database("rolling");
    let node = |[current, old]: [&str; 2]| {
        site.clone().set("EXCERPTA_SECRET", current).set("EXCERPTA_OLD_SECRET", old)
    };
    let [first, second] = SECRETS;
    let mut nodes: Vec<Server> = at_once(3, |_| node([first, second]).serve());
    nodes[0] = node([second, first]).serve();
    for (issuer, other) in [(0, 1), (1, 0)] {
        nodes[issuer].sign_up().at(&nodes[other].address).get("/v1/me").ok();
    }
    node([second, ""]).serve();
    assert!(complaint(node([first, ""]).run(&["serve"])).contains("another secret"));
}

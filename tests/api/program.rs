//! The commands, and how the service starts.

use std::fs;
use std::os::unix::fs::{DirBuilderExt, PermissionsExt};
use std::process::{Command, Output};

use excerpta_harness::{Launcher, PASSWORD, Server, new_email};
use nix::sys::signal::Signal;
use serde_json::{Value, json};

use crate::{BINARY, SERVER, own_server, quote, with};

#[track_caller]
pub fn printed(output: Output) -> String {
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[track_caller]
pub fn complaint(output: Output) -> String {
    assert!(!output.status.success());
    String::from_utf8(output.stderr).unwrap()
}

/// Pastes each `curl` line that the server printed into a shell.
fn paste_commands(server: &Server) -> Vec<Value> {
    let paste = |line| printed(Command::new("sh").args(["-c", line]).env("NO_PROXY", "*").output().unwrap());
    let output = server.output();
    let commands = output.lines().filter(|line| line.trim_start().starts_with("curl "));
    commands.map(|line| serde_json::from_str(&paste(line)).unwrap()).collect()
}

#[test]
fn the_first_account_comes_from_the_printed_link_once_and_later_ones_by_invitation() {
    let server = Launcher::new(BINARY).serve();
    let sign_up = |invitation| {
        server.client().post(
            "/v1/accounts",
            json!({"email": new_email(), "password": PASSWORD, "invitation": invitation}),
        )
    };
    sign_up(Value::Null).problem(403, "invitation_required");
    sign_up(json!("a guess")).problem(403, "invitation_invalid");

    let link_token = server.output().split_once("?invitation=").unwrap().1.lines().next().map(String::from);
    let preview =
        |token: Value| server.client().post("/v1/invitation-previews", json!({"invitation": token}));
    let site = |has_administrator| json!({"url": format!("http://{}", server.address), "openSignup": false, "hasAdministrator": has_administrator});
    assert_eq!(preview(json!(link_token)).ok(), json!({"workspace": null}));
    assert_eq!(server.client().get("/v1/site").ok(), site(false));

    let first = paste_commands(&server).remove(0);
    assert_eq!(first["user"]["administrator"], true);
    assert_eq!(server.client().get("/v1/site").ok(), site(true));
    preview(json!(link_token)).problem(403, "invitation_invalid");
    sign_up(json!(link_token)).problem(403, "invitation_invalid");

    let administrator = server.client().with_token(first["token"].as_str().unwrap());
    let invitation =
        administrator.post("/v1/invitations", json!({"role": "viewer"})).ok()["invitation"].take();
    assert_eq!(
        preview(invitation.clone()).ok()["workspace"],
        with(first["workspace"].clone(), "role", "viewer")
    );
    assert_eq!(sign_up(invitation.clone()).ok()["user"]["administrator"], false);
    preview(invitation).problem(403, "invitation_invalid");
    assert!(!server.second_node().output().contains("invitation"));

    for private in ["secret", "postgres", "postgres.log"] {
        let mode = fs::metadata(server.launcher.data_folder().join(private)).unwrap().permissions().mode();
        assert_eq!(mode & 0o077, 0, "{private}");
    }
}

#[test]
fn the_demo_prints_commands_that_work_and_touches_no_real_data() {
    let launcher = Launcher::new(BINARY).set("DATABASE_URL", "postgres://localhost:1/never-used");
    let mut demo = launcher.start("demo");
    let answers = paste_commands(&demo);
    assert_eq!(answers[0]["items"].as_array().unwrap().len(), 3);
    assert_eq!(answers[1]["inserted"], 1);

    demo.signal(Signal::SIGINT);
    assert!(demo.wait().success());
    assert!(!launcher.data_folder().exists());
}

#[test]
fn an_operator_manages_accounts_whether_or_not_the_service_runs() {
    let server = own_server();
    let (launcher, user) = (server.launcher.clone(), server.sign_up());
    assert!(complaint(launcher.run(&["admin", "grant", "nobody@example.com"])).contains("no account"));
    printed(launcher.run(&["admin", "grant", &user.email]));
    assert_eq!(user.get("/v1/me").ok()["user"]["administrator"], true);
    drop(server);

    let report = printed(launcher.run(&["admin", "reset-password", &user.email]));
    let server = launcher.serve();
    let old_session = user.at(&server.address);
    let sign_in =
        |password| old_session.post("/v1/sessions", json!({"email": user.email, "password": password}));
    old_session.get("/v1/me").problem(401, "token_invalid");
    sign_in(PASSWORD).problem(401, "wrong_credentials");
    sign_in(report.split_whitespace().last().unwrap()).ok();
}

#[test]
fn an_operator_who_names_the_wrong_database_is_told_so() {
    let mistyped = Launcher::new(BINARY);
    SERVER.sql("create database unused");
    let unused = SERVER.database_url().replace("/postgres?", "/unused?");
    for launcher in [mistyped.clone(), mistyped.clone().set("DATABASE_URL", unused)] {
        assert!(complaint(launcher.run(&["admin", "reset-secret"])).contains("no Excerpta database"));
    }
    assert!(!mistyped.data_folder().exists());

    let absent = SERVER.database_url().replace("/postgres?", "/absent?");
    let said = complaint(mistyped.set("DATABASE_URL", absent).run(&["serve"]));
    assert!(
        said.ends_with("5432: error returned from database: database \"absent\" does not exist\n"),
        "{said}"
    );
}

#[test]
fn a_lost_secret_stops_the_start_and_a_reset_costs_only_the_tokens() {
    let server = own_server();
    let (launcher, user) = (server.launcher.clone(), server.sign_up());
    let plugin = user.provider("reader");
    plugin.replace("book", [quote("a")]).ok();
    let before = plugin.items("book");
    drop(server);

    fs::remove_file(launcher.data_folder().join("secret")).unwrap();
    assert!(complaint(launcher.run(&[])).contains("excerpta admin reset-secret"));
    printed(launcher.run(&["admin", "reset-secret"]));

    let server = launcher.serve();
    plugin.at(&server.address).get("/v1/me").problem(401, "token_invalid");
    let session =
        server.client().post("/v1/sessions", json!({"email": user.email, "password": PASSWORD})).ok();
    let user = server.client().with_token(session["token"].as_str().unwrap());
    assert!(user.list("/v1/installations/reader/tokens").is_empty());
    let issued = user.post("/v1/installations/reader/tokens", json!({"name": "new"})).ok();
    assert_eq!(user.with_token(issued["token"].as_str().unwrap()).list("/v1/sources/book/items"), before);
}

#[test]
fn a_start_that_cannot_work_says_what_to_do() {
    let fresh = || Launcher::new(BINARY);
    let node = || SERVER.launcher.clone().set("DATABASE_URL", SERVER.database_url());
    SERVER.sql("create database latin template template0 encoding 'LATIN1'");
    let cases = [
        (SERVER.launcher.clone(), "another excerpta is already running"),
        (fresh().set("EXCERPTA_POSTGRES_BIN", "/nowhere"), "install postgresql"),
        (fresh().set("EXCERPTA_SECRET", "short"), "at least 32 characters"),
        (fresh().set("EXCERPTA_PUBLIC_URL", "example.com"), "http or https URL"),
        (fresh().set("DATABASE_URL", "mysql://localhost/excerpta"), "postgres://"),
        (node().set("DATABASE_URL", SERVER.database_url().replace("/postgres?", "/latin?")), "UTF8"),
        (node().set("EXCERPTA_LISTEN", &SERVER.address), "EXCERPTA_LISTEN"),
    ];
    for (launcher, advice) in cases {
        let said = complaint(launcher.run(&["serve"]));
        assert!(said.contains(advice), "{said}");
    }
    SERVER.client().get("/readyz").ok();
}

#[test]
fn a_data_folder_may_be_closed_and_have_any_name_and_links_start_with_the_public_url() {
    let launcher =
        Launcher::with_open_signup(BINARY).set("EXCERPTA_PUBLIC_URL", "https://example.com/excerpta/");
    let too_long_for_a_socket = launcher.scratch().join("我的 data, ".repeat(10));
    fs::DirBuilder::new().mode(0o700).create(&too_long_for_a_socket).unwrap();
    let server = launcher.set("EXCERPTA_DATA_DIR", too_long_for_a_socket).serve();

    let invitation = server.sign_up().post("/v1/invitations", json!({"role": "viewer"})).ok();
    assert!(invitation["url"].as_str().unwrap().starts_with("https://example.com/excerpta/join?"));
}

#[test]
fn migrating_makes_the_tables_and_serves_nothing() {
    let host = own_server();
    host.sql("create database other");
    let url = host.database_url().replace("/postgres?", "/other?");
    let launcher = Launcher::new(BINARY).set("DATABASE_URL", &url);
    for _ in 0..2 {
        assert_eq!(printed(launcher.run(&["migrate"])), "The database is up to date.\n");
    }
    assert_eq!(
        printed(Command::new("psql").args([&url, "-Atc", "select count(*) from users"]).output().unwrap()),
        "0\n"
    );
}

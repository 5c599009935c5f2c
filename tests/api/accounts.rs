//! Signing up and in, sessions and passwords.

use excerpta_harness::{PASSWORD, User, new_email};
use serde_json::{Value, json};
use sqlx::Row;

use crate::concurrency::at_once;
use crate::{SERVER, column};

fn second_session(user: &User) -> excerpta_harness::Client {
    user.with_token(user.sign_in(PASSWORD).ok()["token"].as_str().unwrap())
}

#[test]
fn an_open_sign_up_gives_an_ordinary_user_with_a_workspace() {
    let user = SERVER.sign_up();
    let me = user.get("/v1/me").ok();
    assert_eq!(
        me["user"],
        json!({"id": user.id, "email": user.email, "name": null, "administrator": false, "workspaceId": user.workspace_id})
    );
    assert_eq!((&me["workspace"]["id"], &me["role"]), (&json!(user.workspace_id), &json!("owner")));

    let stored = SERVER.sql(&format!("select password_hash from users where id = '{}'", user.id));
    assert!(stored[0].get::<&str, _>(0).starts_with("$argon2id$"));
}

#[test]
fn an_address_is_the_same_in_any_case_and_with_outer_spaces() {
    let user = SERVER.sign_up();
    let typed = json!({"email": format!(" {} ", user.email.to_uppercase()), "password": PASSWORD});
    SERVER.client().post("/v1/accounts", typed.clone()).problem(409, "email_taken");
    assert_eq!(SERVER.client().post("/v1/sessions", typed).ok()["user"]["id"], *user.id);
}

#[test]
fn a_sign_up_names_each_bad_field() {
    let sign_up = |account| SERVER.client().post("/v1/accounts", account).pointers();
    assert_eq!(
        sign_up(json!({"email": "nowhere", "password": "short", "name": " "})),
        ["/email", "/password", "/name"]
    );
    assert_eq!(sign_up(json!({"email": "a\0@example.com", "password": PASSWORD})), ["/email"]);
    assert_eq!(sign_up(json!({"email": new_email()})), ["/password"]);
    assert_eq!(
        sign_up(json!({"email": new_email(), "password": PASSWORD, "administrator": true})),
        ["/administrator"]
    );
}

#[test]
fn a_wrong_password_and_an_unknown_address_look_alike_and_are_throttled_alike() {
    let attempts = |email: String| -> Vec<Value> {
        let attempt = |_| {
            let reply =
                SERVER.client().post("/v1/sessions", json!({"email": email, "password": "a wrong guess"}));
            json!([
                reply.status,
                reply.json()["code"],
                reply.json()["detail"],
                reply.header("retry-after").is_some()
            ])
        };
        (0..11).map(attempt).collect()
    };
    let user = SERVER.sign_up();
    let known = attempts(user.email.clone());
    assert_eq!(known, attempts(new_email()));
    assert_eq!((&known[9][0], &known[10][0], &known[10][3]), (&json!(401), &json!(429), &json!(true)));

    user.sign_in(PASSWORD).problem(429, "too_many_attempts");
    SERVER.sign_up().sign_in(PASSWORD).ok();
}

#[test]
fn guesses_sent_at_once_do_not_slip_past_the_throttle() {
    let user = SERVER.sign_up();
    let statuses = at_once(16, |_| user.sign_in("a wrong guess").status);
    assert_eq!(statuses.iter().filter(|status| **status == 401).count(), 10);
}

#[test]
fn right_passwords_are_not_throttled() {
    let user = SERVER.sign_up();
    for _ in 0..12 {
        user.sign_in(PASSWORD).ok();
    }
}

#[test]
fn a_session_ends_by_signing_out_by_revocation_or_with_time() {
    let user = SERVER.sign_up();
    let [signed_out, revoked, expired] = [(); 3].map(|()| second_session(&user));
    let sessions = user.list("/v1/sessions");
    assert_eq!(column(&sessions, "current"), [true, false, false, false]);
    let id = |index: usize| sessions[index]["id"].as_str().unwrap();

    assert_eq!(signed_out.delete("/v1/sessions/current").status, 204);
    assert_eq!(user.delete(&format!("/v1/sessions/{}", id(2))).status, 204);
    SERVER.sql(&format!("update sessions set expires_at = now() where id = '{}'", id(3)));

    for session in [signed_out, revoked, expired] {
        session.get("/v1/me").problem(401, "token_invalid");
    }
    assert_eq!(user.list("/v1/sessions").len(), 1);
}

#[test]
fn a_new_password_ends_the_other_sessions_and_keeps_plugins_working() {
    let user = SERVER.sign_up();
    let (other_session, plugin) = (second_session(&user), user.provider("reader"));
    let change = |current| {
        user.put("/v1/me/password", json!({"currentPassword": current, "newPassword": "五个新的词连在一起"}))
    };

    change("a wrong guess").problem(403, "wrong_password");
    other_session.get("/v1/me").ok();
    change(PASSWORD).ok();

    other_session.get("/v1/me").problem(401, "token_invalid");
    user.sign_in(PASSWORD).problem(401, "wrong_credentials");
    user.sign_in("五个新的词连在一起").ok();
    user.get("/v1/me").ok();
    plugin.get("/v1/me").ok();
}

//! The device flow.

use excerpta_harness::{Client, Reply, manifest, new_plugin_id};
use serde_json::json;

use crate::concurrency::at_once;
use crate::{SERVER, column, with};

struct Device {
    plugin_id: String,
    device_code: String,
    user_code: String,
}

impl Device {
    fn start(plugin_id: &str) -> Self {
        let started = SERVER.post_form(
            "device_authorization_endpoint",
            &format!("client_id={plugin_id}&device_name=My+laptop"),
        );
        Self {
            plugin_id: plugin_id.into(),
            device_code: started.field("device_code"),
            user_code: started.field("user_code"),
        }
    }

    fn poll(&self) -> Reply {
        let Self { plugin_id, device_code, .. } = self;
        let grant = "urn:ietf:params:oauth:grant-type:device_code";
        SERVER.post_form(
            "token_endpoint",
            &format!("grant_type={grant}&client_id={plugin_id}&device_code={device_code}"),
        )
    }

    fn refusal(&self) -> String {
        let reply = self.poll();
        assert_eq!((reply.status, reply.header("cache-control")), (400, Some("no-store")));
        reply.json()["error"].as_str().unwrap().into()
    }

    fn path(&self) -> String {
        format!("/v1/device-requests/{}", self.user_code)
    }

    fn approve(&self, owner: &Client) -> Reply {
        owner.post(&format!("{}/approval", self.path()), json!({}))
    }
}

#[test]
fn an_approval_installs_from_the_catalog_and_gives_one_token_once() {
    let (owner, id) = (SERVER.sign_up(), new_plugin_id());
    let asked = ["materials:read", "flashcards:read"];
    SERVER.administrator().release(&with(manifest(&id, "1.0.0"), "permissions", &asked[..]));
    let device = Device::start(&id);
    assert_eq!(device.refusal(), "authorization_pending");
    SERVER.sql(&format!(
        "update device_requests set polled_at = now() + interval '1 minute' where plugin_id = '{id}'"
    ));
    assert_eq!(device.refusal(), "slow_down");

    let as_typed = device.user_code.to_lowercase().replace('-', "%20");
    let shown = owner.get(&format!("/v1/device-requests/{as_typed}")).ok();
    assert_eq!([&shown["installed"], &shown["permissions"]], [&json!(false), &json!(asked)]);
    let approval = format!("{}/approval", device.path());
    assert_eq!(owner.post(&approval, json!({"grant": ["flashcards:write"]})).pointers(), ["/grant/0"]);
    owner.post(&approval, json!({"version": "0.9.0"})).problem(409, "version_changed");
    owner.post(&approval, json!({"grant": ["flashcards:read"], "version": "1.0.0"})).ok();
    device.approve(&SERVER.sign_up()).problem(404, "not_found");
    assert_eq!(
        Device {
            plugin_id: "other".into(),
            device_code: device.device_code.clone(),
            user_code: String::new()
        }
        .refusal(),
        "invalid_grant"
    );

    let answers: Vec<_> =
        at_once(3, |_| device.poll()).into_iter().filter(|reply| reply.status == 200).collect();
    assert_eq!((answers.len(), answers[0].field("scope")), (1, "flashcards:read".into()));
    let me = owner.with_token(&answers[0].field("access_token")).get("/v1/me").ok();
    assert_eq!([&me["pluginId"], &me["workspace"]["id"]], [&id, &owner.workspace_id]);
    let tokens = owner.list(&format!("/v1/installations/{id}/tokens"));
    assert_eq!(
        [column(&tokens, "name"), column(&tokens, "expiresAt")],
        [[json!("My laptop")], [json!(null)]]
    );
}

#[test]
fn an_installed_plugin_comes_before_the_catalogs_and_keeps_its_grant() {
    let (owner, id) = (SERVER.sign_up(), new_plugin_id());
    SERVER.administrator().release(&with(manifest(&id, "2.0.0"), "permissions", json!(["materials:read"])));
    owner.install(&id, &[]);
    let device = Device::start(&id);
    assert_eq!(owner.get(&device.path()).ok()["origin"], "own");
    device.approve(&owner).ok();
    assert_eq!(device.poll().field("scope"), "");
}

#[test]
fn a_code_that_is_refused_expired_or_revoked_gives_no_token() {
    let (owner, id) = (SERVER.sign_up(), new_plugin_id());
    let [denied, revoked, expired] = [(); 3].map(|()| Device::start(&id));
    denied.approve(&owner).problem(409, "plugin_unknown");
    owner.install(&id, &[]);
    owner.delete(&denied.path()).ok();
    revoked.approve(&owner).ok();
    owner.delete(&format!("/v1/installations/{id}")).ok();
    SERVER.sql(&format!(
        "update device_requests set expires_at = now() where user_code = '{}'",
        expired.user_code.replace('-', "")
    ));

    assert_eq!(
        [&denied, &revoked, &expired].map(Device::refusal),
        ["access_denied", "access_denied", "expired_token"]
    );
    expired.approve(&owner).problem(404, "not_found");
    let errors = [
        ("device_authorization_endpoint", "client_id=%00"),
        ("token_endpoint", "grant_type=password"),
        ("token_endpoint", "{}"),
    ];
    assert_eq!(
        errors.map(|(endpoint, form)| SERVER.post_form(endpoint, form).json()["error"].take()),
        ["invalid_request", "unsupported_grant_type", "invalid_request"]
    );
}

#[test]
fn codes_cannot_be_guessed_at_length() {
    let guesser = SERVER.sign_up();
    let statuses: Vec<u16> = (0..101).map(|_| guesser.get("/v1/device-requests/BBBB-BBBB").status).collect();
    assert_eq!(statuses[99..], [404, 429]);
}

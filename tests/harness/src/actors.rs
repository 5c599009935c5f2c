//! Users and plugins, and what they do.

use std::ops::Deref;

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};
use uuid::Uuid;

use crate::{Client, Reply};

pub const PASSWORD: &str = "four plain words together";

pub fn new_email() -> String {
    format!("{}@example.com", Uuid::new_v4().simple())
}

pub fn encoded(text: &str) -> String {
    utf8_percent_encode(text, NON_ALPHANUMERIC).to_string()
}

pub fn source_path(key: &str) -> String {
    format!("/v1/sources/{}", encoded(key))
}

fn text(value: &Value) -> String {
    value.as_str().unwrap().to_owned()
}

#[derive(Clone)]
pub struct User {
    client: Client,
    pub id: String,
    pub email: String,
    /// The user's own.
    pub workspace_id: String,
}

#[derive(Clone)]
pub struct Plugin {
    client: Client,
    pub token_id: String,
}

impl User {
    pub fn sign_up(client: &Client, invitation: Option<&str>) -> Self {
        let email = new_email();
        let account = json!({"email": email, "password": PASSWORD, "invitation": invitation});
        let answer = client.post("/v1/accounts", account).ok();
        Self {
            client: client.with_token(&text(&answer["token"])),
            id: text(&answer["user"]["id"]),
            workspace_id: text(&answer["workspace"]["id"]),
            email,
        }
    }

    pub fn sign_in(&self, password: &str) -> Reply {
        self.post("/v1/sessions", json!({"email": self.email, "password": password}))
    }

    pub fn signed_in_again(&self, password: &str) -> Self {
        Self { client: self.with_token(&self.sign_in(password).field("token")), ..self.clone() }
    }

    pub fn at(&self, address: &str) -> Self {
        Self { client: self.client.at(address), ..self.clone() }
    }

    pub fn in_workspace(&self, id: &str) -> Self {
        Self { client: self.with_header("Excerpta-Workspace", id), ..self.clone() }
    }

    /// `format` may end in a query.
    pub fn import(&self, format: &str, file: impl AsRef<[u8]>) -> Reply {
        self.call("POST", &format!("/v1/imports/{format}")).bytes(file)
    }

    pub fn export(&self, format: &str) -> Vec<u8> {
        let answer = self.get(&format!("/v1/exports/{format}"));
        assert_eq!(answer.status, 200, "{}", answer.text());
        answer.body
    }

    pub fn invite(&self, role: &str) -> String {
        text(&self.post("/v1/invitations", json!({"role": role})).ok()["invitation"])
    }

    /// A new user who has this role in the workspace that `self` acts in, and acts there too.
    pub fn add_member(&self, role: &str) -> Self {
        let workspace_id = text(&self.get("/v1/me").ok()["workspace"]["id"]);
        Self::sign_up(self, Some(&self.invite(role))).in_workspace(&workspace_id)
    }

    /// Installs a plugin that has not registered yet.
    pub fn install(&self, id: &str, permissions: &[&str]) -> Plugin {
        let manifest = json!({"id": id, "name": id, "version": "1.0.0", "permissions": permissions});
        self.post("/v1/installations", json!({"manifest": manifest})).ok();
        self.new_token(id)
    }

    pub fn new_token(&self, plugin_id: &str) -> Plugin {
        let issued =
            self.post(&format!("/v1/installations/{plugin_id}/tokens"), json!({"name": "test"})).ok();
        Plugin { client: self.with_token(&text(&issued["token"])), token_id: text(&issued["id"]) }
    }

    /// Installs a plugin that is ready to write.
    pub fn provider(&self, id: &str) -> Plugin {
        self.provider_with(id, &[])
    }

    pub fn provider_with(&self, id: &str, permissions: &[&str]) -> Plugin {
        let plugin = self.install(id, permissions);
        plugin.put("/v1/provider", json!({"label": id})).ok();
        plugin
    }
}

impl Plugin {
    pub fn at(&self, address: &str) -> Self {
        Self { client: self.client.at(address), ..self.clone() }
    }

    pub fn replace(&self, key: &str, items: impl AsRef<[Value]>) -> Reply {
        self.put(&source_path(key), json!({"items": items.as_ref()}))
    }

    pub fn upsert(&self, key: &str, items: impl AsRef<[Value]>) -> Reply {
        self.patch(&source_path(key), json!({"upsert": items.as_ref()}))
    }

    pub fn remove(&self, key: &str, ids: &[&str]) -> Reply {
        self.patch(&source_path(key), json!({"remove": ids}))
    }

    pub fn items(&self, key: &str) -> Vec<Value> {
        self.list(&format!("{}/items", source_path(key)))
    }

    /// Writes one item to the source `book`, and gives its ref.
    pub fn excerpt(&self, item: Value) -> String {
        self.upsert("book", [item.clone()]).ok();
        text(
            &self.items("book").iter().find(|stored| stored["externalId"] == item["externalId"]).unwrap()["ref"],
        )
    }

    pub fn sources(&self) -> Vec<Value> {
        self.list("/v1/sources")
    }
}

impl Reply {
    /// Inserted, updated, deleted and moved, of a sync that must have succeeded.
    #[track_caller]
    pub fn counts(&self) -> [u64; 4] {
        let answer = self.ok();
        ["inserted", "updated", "deleted", "moved"].map(|name| answer[name].as_u64().unwrap())
    }
}

impl Deref for User {
    type Target = Client;

    fn deref(&self) -> &Client {
        &self.client
    }
}

impl Deref for Plugin {
    type Target = Client;

    fn deref(&self) -> &Client {
        &self.client
    }
}

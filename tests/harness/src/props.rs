//! Something of every kind in a workspace, and a call of any operation that aims at those things.

use serde_json::{Value, json};

use crate::{
    Client, Operation, PASSWORD, Plugin, Reply, Script, Server, TOOL_SERVER_KEY, User, manifest, new_email,
    new_plugin_id, package, tool_source,
};

/// In the names of the things, and the id of their plugin.
pub const MARK: &str = "confidential";
/// The tags of the operations that need [`Props::stock_center`].
pub const CENTER: [&str; 3] = ["Devices", "Catalog", "Publishing"];
/// The same for [`Props::stock_assistant`].
pub const ASSISTANT: [&str; 4] = ["Conversations", "Custom tools", "Tools", "Plugin tools"];
/// The deck that the spec's examples name.
const EXAMPLE_DECK: &str = "01a4f2b2-88c1-7e05-a3d9-64f0b1c7e52a";

/// Those whom calls name, besides the owner.
#[derive(Clone)]
pub struct Extras {
    /// Joins the workspace.
    pub member: User,
    /// Invites to other workspaces.
    pub host: User,
    pub model: Script,
}

pub struct Props {
    pub owner: User,
    pub plugin: Plugin,
    extras: Extras,
    /// By the start of the paths that take them.
    ids: Vec<(&'static str, String)>,
}

/// A call that is ready to be sent.
pub struct Aim {
    method: String,
    path: String,
    body: Option<Vec<u8>>,
}

impl Props {
    /// In the workspace that `owner` acts in, which must not have the plugin or the member yet.
    pub fn new(owner: User, extras: &Extras) -> Self {
        extras.member.post("/v1/memberships", json!({"invitation": owner.invite("viewer")})).ok();
        let plugin = owner.provider_with(MARK, &["ai:flashcardGeneration"]);
        plugin.put("/v1/sources/book", json!({"title": MARK, "items": [item(MARK)]})).ok();
        plugin.put("/v1/storage/book", json!(MARK)).ok();
        Self { owner, plugin, extras: extras.clone(), ids: Vec::new() }
    }

    /// Makes the things that calls aim at, and that a call may use up.
    pub fn stock(&mut self) {
        let (owner, excerpt) = (&self.owner, self.plugin.excerpt(item(MARK)));
        let deck = owner.deck(MARK);
        owner.patch(&format!("/v1/excerpts/{excerpt}"), json!({"tags": [MARK]})).ok();
        self.plugin.upsert(&format!("{MARK}-{deck}"), [item("erased")]).ok();
        owner.delete(&format!("/v1/library/sources/{MARK}/{MARK}-{deck}")).ok();
        let blanks = json!({"blanks": [{"id": "1", "answer": MARK}]});
        let card = owner.card(json!({"deckId": deck, "type": "cloze", "prompt": MARK, "data": blanks}));
        let note = json!({"kind": "question", "title": MARK, "cites": [excerpt]});
        if let Some(session) = self.id("/v1/card-sessions/") {
            self.plugin
                .post(&format!("/v1/card-sessions/{session}/close"), json!({"status": "cancelled"}))
                .ok();
        }
        let session = self.plugin.post("/v1/card-sessions", json!({"mode": "ai", "content": MARK}));
        self.ids = vec![
            ("/v1/sessions/", owner.list("/v1/sessions")[0]["id"].as_str().unwrap().into()),
            ("/v1/invitations/", owner.post("/v1/invitations", json!({"role": "owner"})).field("id")),
            ("/v1/installations/", self.plugin.token_id.clone()),
            ("/v1/replacements/", self.plugin.post("/v1/sources/book/replacements", json!({})).field("id")),
            ("/v1/syncs/", self.plugin.upsert("shelf", [item(&format!("{MARK}-{deck}"))]).field("syncId")),
            ("/v1/library/erased-sources/", format!("{MARK}-{deck}")),
            ("/v1/excerpts/", excerpt.clone()),
            ("/v1/materials/", excerpt),
            ("/v1/notes/", owner.post("/v1/notes", note).field("ref")),
            ("/v1/reviews/", owner.review(&card, "good", Some(1_600_000_000_000)).field("id")),
            ("/v1/cards/", card),
            ("/v1/decks/", deck),
            ("/v1/card-sessions/", session.field("id")),
        ];
    }

    /// The same for the assistant.
    pub fn stock_assistant(&mut self) {
        let (owner, server) = (&self.owner, self.tool_server());
        self.extras.model.clone().assign_for("chat", owner);
        owner.put(&format!("/v1/installations/{MARK}/renderer"), json!({"source": MARK})).ok();
        self.plugin.register_tools("book", &[MARK]);
        self.plugin.call("PUT", &format!("/v1/mcp/groups/book/renderers/{MARK}")).send().ok();
        for group in owner.list("/v1/tool-groups").iter().filter(|group| group["kind"] == "server") {
            owner.delete(&format!("/v1/tool-groups/{}", group["id"].as_str().unwrap())).ok();
        }
        owner.install_tool("user", &tool_source(MARK, "", "1"), &[]).ok();
        owner
            .post(
                "/v1/playground-entries",
                json!({"toolName": MARK, "label": MARK, "args": {}, "source": MARK}),
            )
            .ok();
        self.ids.extend([
            (
                "/v1/playground-entries/",
                owner.list("/v1/playground-entries")[0]["id"].as_str().unwrap().into(),
            ),
            ("/v1/conversations/", owner.post("/v1/conversations", json!({"title": MARK})).field("id")),
            ("/v1/mcp-tokens/", owner.post("/v1/mcp-tokens", json!({"name": MARK})).field("id")),
            (
                "/v1/tool-groups/",
                owner.post("/v1/tool-groups", json!({"name": MARK, "server": server})).field("id"),
            ),
            ("/v1/mcp/calls/", "none".into()),
        ]);
    }

    fn tool_server(&self) -> Value {
        let address = self.extras.model.base_url.split('/').nth(2).unwrap();
        json!({"url": format!("http://{address}/mcp"), "headers": {"Authorization": TOOL_SERVER_KEY}})
    }

    /// The same for the plugin center: an approved version, a pending one, a token, and a device code for
    /// an installed plugin.
    pub fn stock_center(&mut self, server: &Server, installed: &str) {
        let (owner, id) = (&self.owner, new_plugin_id());
        owner.publish(&package(&manifest(&id, "1.0.0"))).ok();
        server.administrator().decide(&id, "1.0.0", "approve").ok();
        owner
            .publish(&package(&json!({"id": id, "name": MARK, "version": "2.0.0", "description": MARK})))
            .ok();
        let device = server.post_form("device_authorization_endpoint", &format!("client_id={installed}"));
        self.ids.extend([
            (
                "/v1/publishing-tokens/",
                owner.post("/v1/publishing-tokens", json!({"name": MARK})).field("id"),
            ),
            ("/v1/device-requests/", device.field("user_code")),
            ("/v1/catalog/", id.clone()),
            ("/v1/packages", id),
        ]);
    }

    pub fn id(&self, path: &str) -> Option<&str> {
        self.ids.iter().find(|(start, _)| path.starts_with(start)).map(|(_, id)| id.as_str())
    }

    pub fn aim(&self, operation: &Operation) -> Aim {
        let id = self.id(&operation.path).unwrap_or_default();
        let path =
            (operation.path.replace("actions/{id}", "actions/card").replace("{id}", id).replace("{ref}", id))
                .replace("{pluginId}", if CENTER.contains(&operation.tag()) { id } else { MARK })
                .replace("{version}", if operation.tag() == "Catalog" { "1.0.0" } else { "2.0.0" })
                .replace("{code}", id)
                .replace("{place}/{name}", &format!("user/{MARK}"))
                .replace("{toolName}", "echo")
                .replace("{userId}", &self.extras.member.id)
                .replace("{syncId}", id)
                .replace("{format}", "csv")
                .replace("{number}", "1")
                .replace("{key}", if operation.id == "allowSource" { id } else { "book" })
                .replace("{purpose}", "flashcardGeneration");
        let query = if operation.id == "deleteDeck" { "?withCards=true" } else { "" };
        let body = match self.json_for(operation) {
            Some(body) => Some(body.to_string().replace(EXAMPLE_DECK, self.id("/v1/decks/").unwrap()).into()),
            None if operation.id == "importFile" => Some("Highlight\nSimplify.".into()),
            None => (operation.id == "publishPackage").then(|| package(&manifest(id, "3.0.0"))),
        };
        Aim { method: operation.method.clone(), path: path + query, body }
    }

    /// The spec's own example, unless a body works only once.
    fn json_for(&self, operation: &Operation) -> Option<Value> {
        let Extras { host, model, .. } = &self.extras;
        Some(match &*operation.id {
            "createAccount" => json!({"email": new_email(), "password": PASSWORD}),
            "signIn" => json!({"email": host.email, "password": PASSWORD}),
            "changePassword" => json!({"currentPassword": PASSWORD, "newPassword": PASSWORD}),
            "acceptInvitation" | "previewInvitation" => {
                let club = host.post("/v1/workspaces", json!({"name": "Club"})).field("id");
                json!({"invitation": host.in_workspace(&club).invite("viewer")})
            }
            "deleteAccount" => json!({"password": "not the password"}),
            "addToolServer" => json!({"name": "Another", "server": self.tool_server()}),
            "setToolServer" => self.tool_server(),
            "assignModel" => json!({"baseUrl": model.base_url, "model": "another"}),
            _ => operation.request_example()?,
        })
    }
}

impl Aim {
    pub fn send_as(&self, caller: &Client) -> Reply {
        let call = caller.call(&self.method, &self.path);
        match &self.body {
            Some(body) => call.bytes(body),
            None => call.send(),
        }
    }
}

fn item(id: &str) -> Value {
    json!({"externalId": id, "quote": format!("The words of {id}.")})
}

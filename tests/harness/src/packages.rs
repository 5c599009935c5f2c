//! Plugins as ZIP files, and publishing them.

use std::io::Write;

use flate2::Compression;
use flate2::write::DeflateEncoder;
use rawzip::path::EntryPath;
use rawzip::{CompressionMethod, ZipArchiveWriter};
use serde_json::{Value, json};

use crate::{Client, Reply, Server, User};

pub const FILE_MODE: u32 = 0o100_644;

/// An id that nobody has published.
pub fn new_plugin_id() -> String {
    format!("test.{}", uuid::Uuid::new_v4().simple())
}

pub fn manifest(id: &str, version: &str) -> Value {
    json!({"id": id, "name": "Reader", "version": version, "description": "Syncs highlights."})
}

/// The names are written as they are, however bad.
pub fn zip_with_modes<'a>(entries: impl IntoIterator<Item = (&'a [u8], &'a [u8], u32)>) -> Vec<u8> {
    let mut archive = ZipArchiveWriter::new(Vec::new());
    for (name, content, mode) in entries {
        let file = archive.new_file(EntryPath::verbatim(name)).compression_method(CompressionMethod::DEFLATE);
        let (mut entry, config) = file.unix_permissions(mode).start().unwrap();
        let mut writer = config.wrap(DeflateEncoder::new(&mut entry, Compression::fast()));
        writer.write_all(content).unwrap();
        let (encoder, descriptor) = writer.finish().unwrap();
        encoder.finish().unwrap();
        entry.finish(descriptor).unwrap();
    }
    archive.finish().unwrap()
}

pub fn zip(entries: &[(&str, &str)]) -> Vec<u8> {
    zip_with_modes(entries.iter().map(|(name, content)| (name.as_bytes(), content.as_bytes(), FILE_MODE)))
}

pub fn package(manifest: &Value) -> Vec<u8> {
    zip(&[("manifest.json", &manifest.to_string()), ("README.md", "# Reader")])
}

impl Client {
    pub fn publish(&self, zip: &[u8]) -> Reply {
        self.call("POST", "/v1/packages").header("Content-Type", "application/zip").try_send(zip).unwrap()
    }

    pub fn decide(&self, plugin_id: &str, version: &str, decision: &str) -> Reply {
        self.post(&format!("/v1/packages/{plugin_id}/{version}/review"), json!({"decision": decision}))
    }

    /// Publishes and approves, as an administrator.
    pub fn release(&self, manifest: &Value) {
        let submission = self.publish(&package(manifest));
        self.decide(&submission.field("pluginId"), &submission.field("version"), "approve").ok();
    }
}

impl Server {
    /// To an endpoint of the device flow, by its name in the OAuth metadata.
    pub fn post_form(&self, endpoint: &str, form: &str) -> Reply {
        let anyone = self.client();
        let url = anyone.get("/.well-known/oauth-authorization-server").field(endpoint);
        let call = anyone.call("POST", url.split_once(&self.address).unwrap().1);
        call.header("Content-Type", "application/x-www-form-urlencoded").try_send(form).unwrap()
    }

    pub fn administrator(&self) -> User {
        let user = self.sign_up();
        self.sql(&format!("update users set administrator = true where id = '{}'", user.id));
        user
    }
}

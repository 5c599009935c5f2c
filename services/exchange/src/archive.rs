//! The format of a whole workspace, which docs/exchange.md describes: a JSON object on each line.

use excerpta_excerpts::import::ALL_PLUGINS;
use excerpta_excerpts::rules::{Author, SourceKey, Title, WebUrl, check_provider};
use excerpta_foundation::validation::{Validate, Violations};
use excerpta_plugins::{Origin, PluginId};
use serde::{Deserialize, Serialize};

use crate::import::Format;

pub const VERSION: u32 = 1;

/// The first line.
#[derive(Serialize, Deserialize)]
#[serde(tag = "format", rename_all = "lowercase", rename_all_fields = "camelCase")]
pub enum Heading {
    Excerpta { version: u32, exported_at: Option<i64> },
}

/// Each further line has one field, whose name is one of these.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Record {
    Plugin,
    Source,
    Excerpt,
    Note,
    Deck,
    Card,
    End,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct PluginRecord {
    pub id: String,
    pub origin: Origin,
    pub label: String,
    pub open_url: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub struct SourceRecord {
    pub key: String,
    pub title: String,
    pub author: Option<String>,
    pub url: Option<String>,
}

impl Validate for PluginRecord {
    fn validate(&self, violations: &mut Violations) {
        if self.id == ALL_PLUGINS || Format::ALL.iter().all(|format| format.provider().0 != self.id) {
            violations.check("/id", PluginId::RULE.check(&self.id));
        }
        check_provider(&self.label, self.open_url.as_deref(), violations);
    }
}

impl Validate for SourceRecord {
    fn validate(&self, violations: &mut Violations) {
        violations.check("/key", SourceKey::RULE.check(&self.key));
        violations.check("/title", Title::RULE.check(&self.title));
        violations.check("/author", Author::RULE.check_optional(self.author.as_deref()));
        violations.check("/url", WebUrl::RULE.check_optional(self.url.as_deref()));
    }
}

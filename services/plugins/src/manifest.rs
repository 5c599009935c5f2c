//! What a plugin says about itself, and what a user may grant it on that word.

use excerpta_foundation::caller::Permission;
use excerpta_foundation::text::{Shape, TextRule};
use excerpta_foundation::validation::Violations;
use excerpta_foundation::{Error, text_rules};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

const IDENTIFIER: Shape = Shape {
    name: "letters, digits, `.`, `_` and `-`, starting with a letter or a digit",
    pattern: "^[a-zA-Z0-9][a-zA-Z0-9._-]*$",
    fits: |text| {
        text.starts_with(|first: char| first.is_ascii_alphanumeric())
            && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._-".contains(&byte))
    },
};

const SEMVER: Shape = Shape {
    name: "a SemVer version such as `1.0.0`",
    pattern: r"^(0|[1-9][0-9]*)\.(0|[1-9][0-9]*)\.(0|[1-9][0-9]*)([-+][0-9A-Za-z.+-]+)?$",
    fits: |text| semver::Version::parse(text).is_ok(),
};

text_rules! {
    /// A plugin's id, such as `example.reader`.
    pub PluginId = TextRule::up_to(128).shaped(&IDENTIFIER);
    /// A plugin's name, for people.
    PluginName = TextRule::up_to(100).not_blank();
    /// A SemVer version.
    pub Version = TextRule::up_to(100).shaped(&SEMVER);
}

/// A plugin's `manifest.json`. Other fields are kept, and ignored.
#[derive(Serialize, Deserialize, ToSchema)]
#[serde(expecting = "an object")]
pub struct Manifest {
    #[schema(value_type = PluginId)]
    pub id: String,
    #[schema(value_type = PluginName)]
    pub name: String,
    #[schema(value_type = Version)]
    pub version: String,
    /// What the plugin asks for.
    #[serde(skip_serializing_if = "Option::is_none")]
    permissions: Option<Vec<Permission>>,
    #[serde(flatten)]
    #[schema(ignore)]
    other_fields: serde_json::Map<String, serde_json::Value>,
}

impl Manifest {
    pub fn validate(&self, violations: &mut Violations) {
        violations.check("/manifest/id", PluginId::RULE.check(&self.id));
        violations.check("/manifest/name", PluginName::RULE.check(&self.name));
        violations.check("/manifest/version", Version::RULE.check(&self.version));
    }

    pub fn requested(&self) -> Vec<Permission> {
        distinct(self.permissions.as_deref().unwrap_or_default())
    }

    pub fn to_json(&self) -> Result<String, Error> {
        Ok(serde_json::to_string(self).map_err(anyhow::Error::from)?)
    }
}

/// Notes each permission of the list at `pointer` that the manifest does not ask for.
pub fn check_grant(
    grant: &[Permission],
    requested: &[Permission],
    pointer: &str,
    violations: &mut Violations,
) {
    for (index, permission) in grant.iter().enumerate() {
        if !requested.contains(permission) {
            violations
                .add(format_args!("{pointer}/{index}"), "must be a permission that the manifest asks for");
        }
    }
}

/// Each permission once, in the order given.
pub fn distinct(permissions: &[Permission]) -> Vec<Permission> {
    let mut distinct = Vec::new();
    for permission in permissions {
        if !distinct.contains(permission) {
            distinct.push(*permission);
        }
    }
    distinct
}

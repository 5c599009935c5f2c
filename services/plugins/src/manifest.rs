//! What a plugin says about itself, and what a user may grant it on that word.

use excerpta_foundation::caller::Permission;
use excerpta_foundation::text::{Shape, TextRule};
use excerpta_foundation::validation::Violations;
use excerpta_foundation::{Result, text_rules};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

const IDENTIFIER: Shape = Shape {
    name: "ASCII letters, digits, `.`, `_` and `-`, starting with a letter or a digit",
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

#[derive(Deserialize, IntoParams)]
#[serde(rename_all = "camelCase")]
#[into_params(parameter_in = Path)]
pub struct PluginPath {
    /// The `id` in the plugin's manifest.
    #[param(value_type = PluginId, inline, example = "example.reader")]
    plugin_id: String,
}

impl PluginPath {
    pub fn plugin_id(&self) -> Result<&str> {
        PluginId::RULE.check_parameter("pluginId", self.plugin_id.as_str())?;
        Ok(&self.plugin_id)
    }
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
    /// `pointer` is the manifest's own.
    pub fn validate(&self, pointer: &str, violations: &mut Violations) {
        violations.check(format_args!("{pointer}/id"), PluginId::RULE.check(&self.id));
        violations.check(format_args!("{pointer}/name"), PluginName::RULE.check(&self.name));
        violations.check(format_args!("{pointer}/version"), Version::RULE.check(&self.version));
    }

    pub fn requested(&self) -> Vec<Permission> {
        distinct(self.permissions.as_deref().unwrap_or_default())
    }

    pub fn to_json(&self) -> Result<String> {
        Ok(serde_json::to_string(self).map_err(anyhow::Error::from)?)
    }
}

/// The list at `pointer`, if it holds only what the manifest asks for.
pub fn checked_grant(
    grant: &[Permission],
    requested: &[Permission],
    pointer: &str,
) -> Result<Vec<Permission>> {
    let mut violations = Violations::default();
    for (index, _) in grant.iter().enumerate().filter(|(_, permission)| !requested.contains(permission)) {
        violations.add(format_args!("{pointer}/{index}"), "must be a permission that the manifest asks for");
    }
    violations.into_result().map(|()| distinct(grant))
}

/// Each permission once, in the order given.
fn distinct(permissions: &[Permission]) -> Vec<Permission> {
    let mut distinct = Vec::new();
    for permission in permissions {
        if !distinct.contains(permission) {
            distinct.push(*permission);
        }
    }
    distinct
}

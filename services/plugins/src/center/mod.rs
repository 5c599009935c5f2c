//! The plugin center. A ZIP goes `archive` (is it safe to unpack?) → `package` (what does it say?) →
//! `publishing`, waits in `submissions` for an administrator, and is then in the `catalog`.

mod archive;
pub mod catalog;
mod download;
mod listing;
pub mod package;
pub mod publishing;
pub mod publishing_tokens;
pub mod readme;
pub mod submissions;

use excerpta_foundation::Result;
use serde::Deserialize;
use utoipa::IntoParams;

pub use self::package::PackageManifest;
use crate::manifest::{PluginId, Version};

#[derive(Deserialize, IntoParams)]
#[serde(rename_all = "camelCase")]
#[into_params(parameter_in = Path)]
pub struct PackagePath {
    #[param(value_type = PluginId, inline, example = "example.reader")]
    plugin_id: String,
    #[param(value_type = Version, inline, example = "1.0.0")]
    version: String,
}

impl PackagePath {
    fn checked(&self) -> Result<(&str, &str)> {
        PluginId::RULE.check_parameter("pluginId", self.plugin_id.as_str())?;
        Version::RULE.check_parameter("version", self.version.as_str())?;
        Ok((&self.plugin_id, &self.version))
    }
}

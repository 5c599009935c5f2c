//! Enabling, upgrading and granting.

use axum::Json;
use excerpta_foundation::audit::{Action, Event};
use excerpta_foundation::body::Valid;
use excerpta_foundation::caller::{Member, Owner, Permission};
use excerpta_foundation::params::Path;
use excerpta_foundation::validation::{Validate, Violations};
use excerpta_foundation::{Error, Result};
use serde::Deserialize;
use sqlx::PgConnection;
use utoipa::ToSchema;

use super::{Installation, Origin, find};
use crate::center::catalog;
use crate::manifest::{Manifest, PluginPath, Version, checked_grant};

#[derive(Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"enabled": true, "permissions": []})))]
pub struct InstallationChange {
    /// A disabled plugin gets a 403 on every call.
    pub enabled: Option<bool>,
    /// The whole new grant, out of what the manifest asks for.
    pub permissions: Option<Vec<Permission>>,
    /// For your own plugin: a new manifest with the same id.
    pub manifest: Option<Manifest>,
    /// For a plugin from the catalog: another of its versions.
    #[schema(value_type = Option<Version>)]
    pub version: Option<String>,
}

impl Validate for InstallationChange {
    fn validate(&self, violations: &mut Violations) {
        violations.check("/version", Version::RULE.check_optional(self.version.as_deref()));
        self.manifest.iter().for_each(|manifest| manifest.validate("/manifest", violations));
    }
}

/// Enable, disable, upgrade or change a grant
///
/// The change holds from the plugin's very next request. After an upgrade the grant loses what is no longer
/// asked for, and gains nothing: what is newly asked for is pending.
#[utoipa::path(
    patch, path = "/v1/installations/{pluginId}", operation_id = "updateInstallation", tag = "Installations",
    security(("userToken" = ["owner"])), params(PluginPath), request_body = InstallationChange,
    responses(
        (status = 200, description = "The installation.", body = Installation),
        (status = 404, description = "`not_found`: the plugin is not installed, or the catalog has no such version."),
    ),
)]
pub async fn update(
    owner: Member<Owner>,
    Path(path): Path<PluginPath>,
    Valid(change): Valid<InstallationChange>,
) -> Result<Json<Installation>> {
    let mut transaction = owner.manage().await?;
    let installation = change.apply(&mut transaction, &owner, path.plugin_id()?).await?;
    transaction.commit().await?;
    Ok(Json(installation))
}

impl InstallationChange {
    pub async fn apply(
        mut self,
        transaction: &mut PgConnection,
        owner: &Member<Owner>,
        plugin_id: &str,
    ) -> Result<Installation> {
        let workspace_id = owner.tenant.workspace_id();
        let old = find(transaction, workspace_id, plugin_id).await?;
        let manifest = self.take_manifest(transaction, &old).await?;
        let mut new = Installation { enabled: self.enabled.unwrap_or(old.enabled), ..old.clone() };
        manifest.iter().for_each(|manifest| new.upgrade(manifest));
        if let Some(grant) = &self.permissions {
            new.permissions = checked_grant(grant, &new.requested_permissions, "/permissions")?;
            new.pending_permissions.clear();
        }
        sqlx::query!(
            "update installations
             set name = $3, version = $4, enabled = $5, requested = $6, granted = $7, pending = $8,
                 manifest = coalesce($9, manifest)
             where workspace_id = $1 and plugin_id = $2",
            workspace_id,
            plugin_id,
            new.name,
            new.version,
            new.enabled,
            &new.requested_permissions as &[Permission],
            &new.permissions as &[Permission],
            &new.pending_permissions as &[Permission],
            manifest.as_ref().map(Manifest::to_json).transpose()?,
        )
        .execute(&mut *transaction)
        .await?;
        // A card session that this change ends must not come back with the next.
        sqlx::query!("select from cancel_lapsed_sessions($1, $2)", workspace_id, plugin_id)
            .execute(&mut *transaction)
            .await?;

        let event = Event {
            version: Some(new.version).filter(|version| *version != old.version),
            enabled: Some(new.enabled).filter(|enabled| *enabled != old.enabled),
            permissions: Some(new.permissions).filter(|granted| *granted != old.permissions),
            ..Action::PluginChanged.on_plugin(plugin_id)
        };
        if event.version.is_some() || event.enabled.is_some() || event.permissions.is_some() {
            owner.record(transaction, event).await?;
        }
        find(transaction, workspace_id, plugin_id).await
    }

    async fn take_manifest(
        &mut self,
        connection: &mut PgConnection,
        old: &Installation,
    ) -> Result<Option<Manifest>> {
        let manifest = self.manifest.take();
        let current = manifest.as_ref().map_or(&old.version, |manifest| &manifest.version);
        match (old.origin, self.version.as_deref().filter(|version| version != current), &manifest) {
            (Origin::Catalog, _, Some(_)) => Err(Error::invalid(
                "/manifest",
                "must be absent for a plugin from the catalog; send `version`",
            )),
            (Origin::Catalog, Some(version), None) => {
                catalog::manifest_of(connection, &old.plugin_id, Some(version))
                    .await?
                    .map(Some)
                    .ok_or_else(catalog::not_listed)
            }
            (Origin::Own, Some(_), _) => Err(Error::invalid(
                "/version",
                "must be the version of the manifest; send a new `manifest` to upgrade",
            )),
            (_, _, Some(Manifest { id, .. })) if *id != old.plugin_id => {
                Err(Error::invalid("/manifest/id", "must be the id of the installed plugin"))
            }
            _ => Ok(manifest),
        }
    }
}

impl Installation {
    fn upgrade(&mut self, manifest: &Manifest) {
        let requested = manifest.requested();
        let is_undecided = |it: &&Permission| {
            self.pending_permissions.contains(it) || !self.requested_permissions.contains(it)
        };
        self.pending_permissions = requested.iter().filter(is_undecided).copied().collect();
        self.permissions.retain(|held| requested.contains(held));
        (self.name, self.version, self.requested_permissions) =
            (manifest.name.clone(), manifest.version.clone(), requested);
    }
}

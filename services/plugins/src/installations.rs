//! Installing, granting, disabling and uninstalling.

use axum::Json;
use axum::http::StatusCode;
use excerpta_foundation::body::Valid;
use excerpta_foundation::caller::{Member, Owner, Permission, Viewer};
use excerpta_foundation::error::Kind;
use excerpta_foundation::paging::{Page, PagingByName};
use excerpta_foundation::params::Path;
use excerpta_foundation::validation::{Validate, Violations};
use excerpta_foundation::{Error, Result};
use serde::{Deserialize, Serialize};
use sqlx::PgConnection;
use utoipa::{IntoParams, ToSchema};
use uuid::Uuid;

use crate::manifest::{Manifest, PluginId, Version, check_grant, distinct};

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(examples(json!({
    "pluginId": "example.reader", "name": "Example reader", "version": "1.0.0", "enabled": true,
    "permissions": [], "requestedPermissions": ["materials:read"], "installedAt": 1_798_408_000_000_i64,
})))]
pub struct Installation {
    plugin_id: String,
    name: String,
    version: String,
    enabled: bool,
    /// What the user has granted.
    permissions: Vec<Permission>,
    /// What the manifest asks for.
    requested_permissions: Vec<Permission>,
    installed_at: i64,
}

#[derive(Deserialize, IntoParams)]
#[serde(rename_all = "camelCase")]
#[into_params(parameter_in = Path)]
pub struct InstallationPath {
    /// The `id` in the plugin's manifest.
    #[param(value_type = PluginId, inline, example = "example.reader")]
    plugin_id: String,
}

impl InstallationPath {
    pub fn plugin_id(&self) -> Result<&str> {
        PluginId::RULE.check(&self.plugin_id).map_err(|cause| Error::bad_parameter("pluginId", cause))?;
        Ok(&self.plugin_id)
    }
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({
    "manifest": {"id": "example.reader", "name": "Example reader", "version": "1.0.0", "permissions": ["materials:read"]},
    "grant": [],
})))]
pub struct NewInstallation {
    manifest: Manifest,
    /// What to grant, out of what the manifest asks for. The default is all of it.
    grant: Option<Vec<Permission>>,
}

impl Validate for NewInstallation {
    fn validate(&self, violations: &mut Violations) {
        self.manifest.validate(violations);
        let grant = self.grant.as_deref().unwrap_or_default();
        check_grant(grant, &self.manifest.requested(), "/grant", violations);
    }
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"enabled": true, "permissions": []})))]
pub struct InstallationChange {
    /// A disabled plugin gets a 403 on every call.
    enabled: Option<bool>,
    /// The whole new grant, out of what the manifest asks for.
    permissions: Option<Vec<Permission>>,
    /// A new manifest with the same id. The grant loses what it no longer asks for, and gains nothing.
    manifest: Option<Manifest>,
    /// Your own plugin has only the version of its manifest: to change it, send `manifest`.
    #[schema(value_type = Option<Version>)]
    version: Option<String>,
}

impl Validate for InstallationChange {
    fn validate(&self, violations: &mut Violations) {
        if let Some(manifest) = &self.manifest {
            manifest.validate(violations);
        }
    }
}

impl InstallationChange {
    fn apply_to(&self, installation: &mut Installation) -> Result<()> {
        let mut violations = Violations::default();
        if let Some(manifest) = &self.manifest {
            if manifest.id != installation.plugin_id {
                violations.add("/manifest/id", "must be the id of the installed plugin");
            }
            installation.name.clone_from(&manifest.name);
            installation.version.clone_from(&manifest.version);
            installation.requested_permissions = manifest.requested();
            installation.permissions.retain(|held| installation.requested_permissions.contains(held));
        }
        if self.version.as_ref().is_some_and(|version| *version != installation.version) {
            violations
                .add("/version", "must be the version of the manifest; send a new `manifest` to upgrade");
        }
        if let Some(grant) = &self.permissions {
            check_grant(grant, &installation.requested_permissions, "/permissions", &mut violations);
            installation.permissions = distinct(grant);
        }
        installation.enabled = self.enabled.unwrap_or(installation.enabled);
        violations.into_result()
    }
}

/// Install your own plugin
///
/// A plugin that was installed before finds everything it wrote, with the same refs.
#[utoipa::path(
    post, path = "/v1/installations", operation_id = "installPlugin", tag = "Installations",
    security(("userToken" = ["owner"])), request_body = NewInstallation,
    responses(
        (status = 201, description = "The installation.", body = Installation),
        (status = 409, description = "`already_installed`."),
    ),
)]
pub async fn install(
    owner: Member<Owner>,
    Valid(NewInstallation { manifest, grant }): Valid<NewInstallation>,
) -> Result<(StatusCode, Json<Installation>)> {
    let requested = manifest.requested();
    let granted = distinct(grant.as_deref().unwrap_or(&requested));
    let mut transaction = owner.manage().await?;
    let installed_at = sqlx::query_scalar!(
        r#"insert into installations (workspace_id, plugin_id, name, version, manifest, requested, granted)
           values ($1, $2, $3, $4, $5, $6, $7)
           on conflict do nothing
           returning epoch_ms(installed_at) as "installed_at!""#,
        owner.tenant.workspace_id(),
        manifest.id,
        manifest.name,
        manifest.version,
        manifest.to_json()?,
        &requested as &[Permission],
        &granted as &[Permission],
    )
    .fetch_optional(&mut *transaction)
    .await?
    .ok_or_else(|| {
        let detail = format!("`{}` is already installed in this workspace.", manifest.id);
        Error::new(Kind::Conflict, "already_installed", detail)
    })?;
    transaction.commit().await?;
    let installation = Installation {
        plugin_id: manifest.id,
        name: manifest.name,
        version: manifest.version,
        enabled: true,
        permissions: granted,
        requested_permissions: requested,
        installed_at,
    };
    Ok((StatusCode::CREATED, Json(installation)))
}

/// List the installed plugins
#[utoipa::path(
    get, path = "/v1/installations", operation_id = "listInstallations", tag = "Installations",
    security(("userToken" = ["viewer"])), params(PagingByName),
    responses((status = 200, description = "The installations, by plugin id.", body = Page<Installation>)),
)]
pub async fn list(viewer: Member<Viewer>, paging: PagingByName) -> Result<Json<Page<Installation>>> {
    let installations = sqlx::query_as!(
        Installation,
        r#"select plugin_id, name, version, enabled, granted as "permissions: _",
               requested as "requested_permissions: _", epoch_ms(installed_at) as "installed_at!"
           from installations where workspace_id = $1 and plugin_id > $2
           order by plugin_id limit $3"#,
        viewer.tenant.workspace_id(),
        paging.after,
        paging.rows_to_fetch(),
    )
    .fetch_all(viewer.tenant.pool())
    .await?;
    Ok(Json(paging.page(installations, |installation| installation.plugin_id.clone())))
}

/// Read an installation
#[utoipa::path(
    get, path = "/v1/installations/{pluginId}", operation_id = "getInstallation", tag = "Installations",
    security(("userToken" = ["viewer"])), params(InstallationPath),
    responses(
        (status = 200, description = "The installation.", body = Installation),
        (status = 404, description = "`not_found`: the plugin is not installed."),
    ),
)]
pub async fn get(viewer: Member<Viewer>, Path(path): Path<InstallationPath>) -> Result<Json<Installation>> {
    let mut connection = viewer.tenant.pool().acquire().await?;
    Ok(Json(find(&mut connection, viewer.tenant.workspace_id(), path.plugin_id()?).await?))
}

/// Enable, disable, upgrade or change a grant
///
/// The change holds from the plugin's very next request.
#[utoipa::path(
    patch, path = "/v1/installations/{pluginId}", operation_id = "updateInstallation", tag = "Installations",
    security(("userToken" = ["owner"])), params(InstallationPath), request_body = InstallationChange,
    responses(
        (status = 200, description = "The installation.", body = Installation),
        (status = 404, description = "`not_found`: the plugin is not installed."),
    ),
)]
pub async fn update(
    owner: Member<Owner>,
    Path(path): Path<InstallationPath>,
    Valid(change): Valid<InstallationChange>,
) -> Result<Json<Installation>> {
    let (workspace_id, plugin_id) = (owner.tenant.workspace_id(), path.plugin_id()?);
    let mut transaction = owner.manage().await?;
    let mut installation = find(&mut transaction, workspace_id, plugin_id).await?;
    change.apply_to(&mut installation)?;
    sqlx::query!(
        "update installations
         set name = $3, version = $4, enabled = $5, requested = $6, granted = $7,
             manifest = coalesce($8, manifest)
         where workspace_id = $1 and plugin_id = $2",
        workspace_id,
        plugin_id,
        installation.name,
        installation.version,
        installation.enabled,
        &installation.requested_permissions as &[Permission],
        &installation.permissions as &[Permission],
        change.manifest.as_ref().map(Manifest::to_json).transpose()?,
    )
    .execute(&mut *transaction)
    .await?;
    // A card session that this change ends must not come back with the next.
    sqlx::query!("select from cancel_lapsed_sessions($1, $2)", workspace_id, plugin_id)
        .execute(&mut *transaction)
        .await?;
    transaction.commit().await?;
    Ok(Json(installation))
}

/// Uninstall a plugin
///
/// Its tokens die for good. Everything that it wrote stays.
#[utoipa::path(
    delete, path = "/v1/installations/{pluginId}", operation_id = "uninstallPlugin", tag = "Installations",
    security(("userToken" = ["owner"])), params(InstallationPath),
    responses(
        (status = 204, description = "The plugin is uninstalled."),
        (status = 404, description = "`not_found`: the plugin is not installed."),
    ),
)]
pub async fn uninstall(owner: Member<Owner>, Path(path): Path<InstallationPath>) -> Result<StatusCode> {
    let mut transaction = owner.manage().await?;
    sqlx::query!(
        "delete from installations where workspace_id = $1 and plugin_id = $2 returning plugin_id",
        owner.tenant.workspace_id(),
        path.plugin_id()?,
    )
    .fetch_optional(&mut *transaction)
    .await?
    .ok_or_else(not_installed)?;
    transaction.commit().await?;
    Ok(StatusCode::NO_CONTENT)
}

pub async fn find(
    connection: &mut PgConnection,
    workspace_id: Uuid,
    plugin_id: &str,
) -> Result<Installation> {
    sqlx::query_as!(
        Installation,
        r#"select plugin_id, name, version, enabled, granted as "permissions: _",
               requested as "requested_permissions: _", epoch_ms(installed_at) as "installed_at!"
           from installations where workspace_id = $1 and plugin_id = $2"#,
        workspace_id,
        plugin_id,
    )
    .fetch_optional(connection)
    .await?
    .ok_or_else(not_installed)
}

fn not_installed() -> Error {
    Error::not_found("installed plugin")
}

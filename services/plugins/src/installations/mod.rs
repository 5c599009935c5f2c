//! The plugins that a workspace has installed.

pub mod change;
pub mod install;

use axum::Json;
use axum::http::StatusCode;
use excerpta_foundation::audit::Action;
use excerpta_foundation::caller::{Member, Owner, Permission, Plugin, Viewer};
use excerpta_foundation::paging::{Page, PagingByName};
use excerpta_foundation::params::Path;
use excerpta_foundation::{Error, Result};
use serde::Serialize;
use sqlx::PgConnection;
use utoipa::ToSchema;
use uuid::Uuid;

use crate::manifest::PluginPath;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, serde::Deserialize, ToSchema, sqlx::Type)]
#[serde(rename_all = "lowercase")]
#[sqlx(type_name = "plugin_origin", rename_all = "lowercase")]
#[schema(as = PluginOrigin)]
pub enum Origin {
    Own,
    Catalog,
}

#[derive(Clone, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(examples(json!({
    "pluginId": "example.reader", "name": "Example reader", "version": "1.0.0", "enabled": true, "origin": "catalog",
    "permissions": [], "requestedPermissions": ["materials:read"], "pendingPermissions": [], "update": "1.1.0",
    "withdrawn": false, "installedAt": 1_798_408_000_000_i64,
})))]
pub struct Installation {
    plugin_id: String,
    pub name: String,
    pub version: String,
    enabled: bool,
    /// Whether its manifest is the user's own, or from the catalog.
    pub origin: Origin,
    /// What the user has granted.
    pub permissions: Vec<Permission>,
    /// What the manifest asks for.
    pub requested_permissions: Vec<Permission>,
    /// What an upgrade has newly asked for. Sending `permissions` settles them, either way.
    pending_permissions: Vec<Permission>,
    /// The catalog's highest version, if that is higher.
    #[schema(required)]
    update: Option<String>,
    /// Whether the catalog no longer has this version.
    withdrawn: bool,
    installed_at: i64,
}

/// By id from after `after`, or only the one with the id `only`.
async fn select(
    connection: &mut PgConnection,
    workspace_id: Uuid,
    only: Option<&str>,
    after: &str,
    limit: i64,
) -> Result<Vec<Installation>> {
    let installations = sqlx::query_as!(
        Installation,
        r#"with page as materialized (
               select * from installations
               where workspace_id = $1 and ($2::text is null or plugin_id = $2) and plugin_id > $3
               order by plugin_id limit $4
           )
           select plugin_id, name, version, enabled, origin as "origin: _", granted as "permissions: _",
               requested as "requested_permissions: _", pending as "pending_permissions: _",
               (select version from catalog_plugins where origin = 'catalog' and id = i.plugin_id) as update,
               exists (
                   select from packages
                   where origin = 'catalog' and plugin_id = i.plugin_id and version = i.version and status <> 'approved'
               ) as "withdrawn!",
               epoch_ms(installed_at) as "installed_at!"
           from page i order by plugin_id"#,
        workspace_id,
        only,
        after,
        limit,
    );
    let mut installations = installations.fetch_all(connection).await?;
    for Installation { update, version, .. } in &mut installations {
        update
            .take_if(|highest| semver::Version::parse(highest).ok() <= semver::Version::parse(version).ok());
    }
    Ok(installations)
}

pub async fn look_up(
    connection: &mut PgConnection,
    workspace_id: Uuid,
    plugin_id: &str,
) -> Result<Option<Installation>> {
    Ok(select(connection, workspace_id, Some(plugin_id), "", 1).await?.pop())
}

pub async fn find(
    connection: &mut PgConnection,
    workspace_id: Uuid,
    plugin_id: &str,
) -> Result<Installation> {
    look_up(connection, workspace_id, plugin_id).await?.ok_or_else(|| Error::not_found("installed plugin"))
}

/// List the installed plugins
#[utoipa::path(
    get, path = "/v1/installations", operation_id = "listInstallations", tag = "Installations",
    security(("userToken" = ["viewer"])), params(PagingByName),
    responses((status = 200, description = "The installations, by plugin id.", body = Page<Installation>)),
)]
pub async fn list(viewer: Member<Viewer>, paging: PagingByName) -> Result<Json<Page<Installation>>> {
    let (workspace_id, mut connection) =
        (viewer.tenant.workspace_id(), viewer.tenant.pool().acquire().await?);
    let installations =
        select(&mut connection, workspace_id, None, &paging.after, paging.rows_to_fetch()).await?;
    Ok(Json(paging.page(installations, |installation| installation.plugin_id.clone())))
}

/// Read an installation
#[utoipa::path(
    get, path = "/v1/installations/{pluginId}", operation_id = "getInstallation", tag = "Installations",
    security(("userToken" = ["viewer"])), params(PluginPath),
    responses(
        (status = 200, description = "The installation.", body = Installation),
        (status = 404, description = "`not_found`: the plugin is not installed."),
    ),
)]
pub async fn get(viewer: Member<Viewer>, Path(path): Path<PluginPath>) -> Result<Json<Installation>> {
    let mut connection = viewer.tenant.pool().acquire().await?;
    Ok(Json(find(&mut connection, viewer.tenant.workspace_id(), path.plugin_id()?).await?))
}

/// Read the plugin's own installation
///
/// It tells a runner which version to run.
#[utoipa::path(
    get, path = "/v1/installation", operation_id = "getOwnInstallation", tag = "Installations",
    security(("pluginToken" = [])),
    responses((status = 200, description = "The installation.", body = Installation)),
)]
pub async fn get_own(plugin: Plugin) -> Result<Json<Installation>> {
    let mut connection = plugin.tenant.pool().acquire().await?;
    Ok(Json(find(&mut connection, plugin.tenant.workspace_id(), &plugin.id).await?))
}

/// Uninstall a plugin
///
/// Its tokens die for good. Everything that it wrote stays.
#[utoipa::path(
    delete, path = "/v1/installations/{pluginId}", operation_id = "uninstallPlugin", tag = "Installations",
    security(("userToken" = ["owner"])), params(PluginPath),
    responses(
        (status = 204, description = "The plugin is uninstalled."),
        (status = 404, description = "`not_found`: the plugin is not installed."),
    ),
)]
pub async fn uninstall(owner: Member<Owner>, Path(path): Path<PluginPath>) -> Result<StatusCode> {
    let (workspace_id, plugin_id) = (owner.tenant.workspace_id(), path.plugin_id()?);
    let mut transaction = owner.manage().await?;
    let installation = find(&mut transaction, workspace_id, plugin_id).await?;
    sqlx::query!(
        "delete from installations where workspace_id = $1 and plugin_id = $2",
        workspace_id,
        plugin_id
    )
    .execute(&mut *transaction)
    .await?;
    if installation.origin == Origin::Catalog {
        sqlx::query!("update catalog_plugins set install_count = install_count - 1 where id = $1", plugin_id)
            .execute(&mut *transaction)
            .await?;
    }
    owner.record(&mut transaction, Action::PluginUninstalled.on_plugin(plugin_id)).await?;
    transaction.commit().await?;
    Ok(StatusCode::NO_CONTENT)
}

//! Installing, from one's own manifest or from the catalog.

use axum::Json;
use axum::http::StatusCode;
use excerpta_foundation::audit::{Action, Event};
use excerpta_foundation::body::Valid;
use excerpta_foundation::caller::{Member, Owner, Permission};
use excerpta_foundation::error::Kind;
use excerpta_foundation::validation::{Validate, Violations};
use excerpta_foundation::{Error, Result};
use serde::Deserialize;
use sqlx::PgConnection;
use utoipa::ToSchema;

use super::{Installation, Origin, find, look_up};
use crate::center::catalog;
use crate::manifest::{Manifest, PluginId, Version, checked_grant};

/// Either `manifest` for your own plugin, or `pluginId` for one from the catalog.
#[derive(Default, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[schema(examples(json!({
    "manifest": {"id": "example.reader", "name": "Example reader", "version": "1.0.0", "permissions": ["materials:read"]},
    "grant": [],
})))]
pub struct NewInstallation {
    pub manifest: Option<Manifest>,
    #[schema(value_type = Option<PluginId>)]
    pub plugin_id: Option<String>,
    /// With `pluginId`. The default is the highest.
    #[schema(value_type = Option<Version>)]
    pub version: Option<String>,
    /// What to grant, out of what the manifest asks for. The default is all of it.
    pub grant: Option<Vec<Permission>>,
    /// Give it what a plugin with this id from the other origin has left here.
    pub adopt: Option<bool>,
}

impl Validate for NewInstallation {
    fn validate(&self, violations: &mut Violations) {
        violations.check("/pluginId", PluginId::RULE.check_optional(self.plugin_id.as_deref()));
        violations.check("/version", Version::RULE.check_optional(self.version.as_deref()));
        match &self.manifest {
            Some(_) if self.plugin_id.is_some() || self.version.is_some() => {
                violations.add(
                    "/manifest",
                    "must be absent beside `pluginId` and `version`, which name the catalog's",
                );
            }
            Some(manifest) => manifest.validate("/manifest", violations),
            None if self.plugin_id.is_none() => {
                violations.add("/manifest", "is required, or else `pluginId`")
            }
            None => {}
        }
    }
}

/// Install a plugin
///
/// A plugin that was installed before finds everything it wrote, with the same refs.
#[utoipa::path(
    post, path = "/v1/installations", operation_id = "installPlugin", tag = "Installations",
    security(("userToken" = ["owner"])), request_body = NewInstallation,
    responses(
        (status = 201, description = "The installation.", body = Installation),
        (status = 409, description = "`already_installed`. `other_origin`: send `adopt` if you trust it with the other's data."),
    ),
)]
pub async fn install(
    owner: Member<Owner>,
    Valid(new): Valid<NewInstallation>,
) -> Result<(StatusCode, Json<Installation>)> {
    let mut transaction = owner.manage().await?;
    let installation = new.install(&mut transaction, &owner).await?;
    transaction.commit().await?;
    Ok((StatusCode::CREATED, Json(installation)))
}

impl NewInstallation {
    pub async fn install(
        self,
        transaction: &mut PgConnection,
        owner: &Member<Owner>,
    ) -> Result<Installation> {
        let workspace_id = owner.tenant.workspace_id();
        let (manifest, origin) = match self.manifest {
            Some(manifest) => (manifest, Origin::Own),
            None => {
                let listed = catalog::manifest_of(
                    transaction,
                    &self.plugin_id.unwrap_or_default(),
                    self.version.as_deref(),
                )
                .await?;
                (listed.ok_or_else(catalog::not_listed)?, Origin::Catalog)
            }
        };
        let requested = manifest.requested();
        let granted = checked_grant(self.grant.as_deref().unwrap_or(&requested), &requested, "/grant")?;
        if look_up(transaction, workspace_id, &manifest.id).await?.is_some() {
            let detail = format!("`{}` is already installed in this workspace.", manifest.id);
            return Err(Error::new(Kind::Conflict, "already_installed", detail));
        }
        let claimed = sqlx::query!(
            "insert into plugin_data as data (workspace_id, plugin_id, origin) values ($1, $2, $3)
             on conflict (workspace_id, plugin_id) do update set origin = $3 where data.origin = $3 or $4",
            workspace_id,
            manifest.id,
            origin as Origin,
            self.adopt.unwrap_or(false),
        );
        if claimed.execute(&mut *transaction).await?.rows_affected() == 0 {
            return Err(other_origin(&manifest.id, origin));
        }
        sqlx::query!(
            "with counted as (
                 update catalog_plugins set install_count = install_count + 1 where id = $2 and $8 = 'catalog'::plugin_origin
             )
             insert into installations (workspace_id, plugin_id, name, version, manifest, requested, granted, origin)
             values ($1, $2, $3, $4, $5, $6, $7, $8)",
            workspace_id,
            manifest.id,
            manifest.name,
            manifest.version,
            manifest.to_json()?,
            &requested as &[Permission],
            &granted as &[Permission],
            origin as Origin,
        )
        .execute(&mut *transaction)
        .await?;
        let event = Action::PluginInstalled.on_plugin(&manifest.id);
        owner
            .record(
                transaction,
                Event { version: Some(manifest.version), permissions: Some(granted), ..event },
            )
            .await?;
        find(transaction, workspace_id, &manifest.id).await
    }
}

fn other_origin(plugin_id: &str, origin: Origin) -> Error {
    let earlier = if origin == Origin::Own { "from the catalog" } else { "from your own manifest" };
    let detail = format!(
        "`{plugin_id}` was installed {earlier} before. Send `adopt: true` to give this one its data."
    );
    Error::new(Kind::Conflict, "other_origin", detail)
}

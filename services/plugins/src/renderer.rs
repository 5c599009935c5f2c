//! The module that draws the results of a plugin's tools. The service only keeps it.

use axum::Json;
use axum::http::StatusCode;
use excerpta_foundation::body::{Upload, parse};
use excerpta_foundation::caller::{Member, Owner, Viewer};
use excerpta_foundation::params::Path;
use excerpta_foundation::text::TextRule;
use excerpta_foundation::{Error, Result, text_rules};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::installations::{self, Origin};
use crate::manifest::PluginPath;

const MAX_BODY_BYTES: usize = 4 << 20;

text_rules! {
    /// JavaScript in CommonJS, which may require only `react` and `react/jsx-runtime`.
    pub RendererSource = TextRule::up_to(1_000_000).not_blank();
}

#[derive(Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"source": "exports.default = ({ data }) => data.word;"})))]
pub struct RendererModule {
    #[schema(value_type = RendererSource)]
    source: String,
}

/// Read a plugin's renderer
///
/// Run it only in a sandbox. For a plugin from the catalog it is the one in the installed version's package.
#[utoipa::path(
    get, path = "/v1/installations/{pluginId}/renderer", operation_id = "getRendererModule", tag = "Tools",
    security(("userToken" = ["viewer"])), params(PluginPath),
    responses((status = 200, description = "The module, while the plugin is enabled.", body = RendererModule)),
)]
pub async fn get(viewer: Member<Viewer>, Path(path): Path<PluginPath>) -> Result<Json<RendererModule>> {
    let source = sqlx::query!(
        "with installation as materialized (
             select * from installations where workspace_id = $1 and plugin_id = $2 and enabled
         )
         select case when origin = 'own' then renderer else (
             select renderer from packages where plugin_id = i.plugin_id and version = i.version and status = 'approved'
         ) end as source
         from installation i",
        viewer.tenant.workspace_id(),
        path.plugin_id()?,
    );
    let source = viewer.tenant.fetch_all(source).await?.pop().and_then(|found| found.source);
    source.map(|source| Json(RendererModule { source })).ok_or_else(|| Error::not_found("renderer"))
}

/// Give your own plugin its renderer
///
/// It has no package to bring one. `excerpta-plugin dev` does this.
#[utoipa::path(
    put, path = "/v1/installations/{pluginId}/renderer", operation_id = "putRendererModule", tag = "Tools",
    security(("userToken" = ["owner"])), params(PluginPath), request_body = RendererModule,
    responses(
        (status = 204, description = "It is stored."),
        (status = 413, description = "`body_too_large`: more than 4 MiB once decoded."),
    ),
)]
pub async fn put(
    owner: Member<Owner>,
    Path(path): Path<PluginPath>,
    body: Upload<MAX_BODY_BYTES>,
) -> Result<StatusCode> {
    let RendererModule { source } = body.decode().await?.0.read(|text| parse(text))?;
    RendererSource::RULE.check(&source).map_err(|rule| Error::invalid("/source", rule))?;
    let (workspace_id, plugin_id, mut transaction) =
        (owner.tenant.workspace_id(), path.plugin_id()?, owner.manage().await?);
    if installations::find(&mut transaction, workspace_id, plugin_id).await?.origin == Origin::Catalog {
        return Err(Error::invalid("/source", "must come from the package, for a plugin from the catalog"));
    }
    owner.tenant.reserve(&mut transaction, source.len()).await?;
    sqlx::query!(
        "update installations set renderer = $3 where workspace_id = $1 and plugin_id = $2",
        workspace_id,
        plugin_id,
        source
    )
    .execute(&mut *transaction)
    .await?;
    transaction.commit().await?;
    Ok(StatusCode::NO_CONTENT)
}

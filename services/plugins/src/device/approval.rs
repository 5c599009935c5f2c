//! The user's side of the device flow.

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use excerpta_foundation::body::Valid;
use excerpta_foundation::caller::{Member, Owner, Permission};
use excerpta_foundation::error::Kind;
use excerpta_foundation::params::Path;
use excerpta_foundation::validation::Validate;
use excerpta_foundation::{App, Error, Result, throttle};
use serde::{Deserialize, Serialize};
use sqlx::PgTransaction;
use utoipa::{IntoParams, IntoResponses, ToSchema};

use crate::center::catalog;
use crate::installations::change::InstallationChange;
use crate::installations::install::NewInstallation;
use crate::installations::{self, Installation, Origin};
use crate::manifest::checked_grant;
use crate::tokens::NewToken;

/// For each user in a quarter of an hour, so that nobody guesses another's code.
const LOOKS: i32 = 100;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
pub struct CodePath {
    /// The code that the plugin shows. Letter case, spaces and dashes make no difference.
    #[param(example = "WDJB-MJHT")]
    code: String,
}

#[derive(IntoResponses)]
#[expect(dead_code, reason = "only the spec reads it")]
enum Refusals {
    /// `not_found`: the code is wrong, expired or decided.
    #[response(status = 404)]
    Unknown,
    /// `too_many_attempts`.
    #[response(status = 429)]
    Guessing,
}

struct Request {
    user_code: String,
    plugin_id: String,
    device_name: Option<String>,
    expires_at: i64,
}

impl CodePath {
    /// A transaction for managing the workspace, which holds the pending request.
    async fn hold(&self, app: &App, owner: &Member<Owner>) -> Result<(PgTransaction<'static>, Request)> {
        throttle::count(app, &format!("device code tried by {}", owner.user.id), LOOKS).await?;
        let mut transaction = owner.manage().await?;
        let request = sqlx::query_as!(
            Request,
            r#"select user_code, plugin_id, device_name, epoch_ms(expires_at) as "expires_at!" from device_requests
               where user_code = $1 and status = 'pending' and expires_at > now() for update"#,
            self.code.to_uppercase().replace(|it: char| !it.is_alphanumeric(), ""),
        );
        let request = request.fetch_optional(&mut *transaction).await?;
        Ok((transaction, request.ok_or_else(|| Error::not_found("code. It may have expired"))?))
    }
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(examples(json!({
    "pluginId": "example.reader", "name": "Example reader", "version": "1.0.0", "origin": "catalog", "installed": false,
    "requestedPermissions": ["materials:read"], "permissions": ["materials:read"], "deviceName": "laptop",
    "expiresAt": 1_798_408_000_000_i64,
})))]
pub struct DeviceRequest {
    /// What the program says that it is. Anyone can claim an id.
    plugin_id: String,
    name: String,
    version: String,
    origin: Origin,
    /// If not, an approval installs it from the catalog.
    installed: bool,
    requested_permissions: Vec<Permission>,
    /// What its token will have, unless the approval has a `grant`.
    permissions: Vec<Permission>,
    /// Where the program says that it runs.
    #[schema(required)]
    device_name: Option<String>,
    expires_at: i64,
}

/// See what a device code asks for
///
/// The plugin is looked up among the workspace's installations, and then in the catalog. Anyone can claim an id:
/// tell the user to approve only a code that a program which they started is showing.
#[utoipa::path(
    get, path = "/v1/device-requests/{code}", operation_id = "getDeviceRequest", tag = "Devices",
    security(("userToken" = ["owner"])), params(CodePath),
    responses(
        (status = 200, description = "The request.", body = DeviceRequest),
        (status = 409, description = "`plugin_unknown`: it is neither installed nor in the catalog."),
        Refusals,
    ),
)]
pub async fn get(
    State(app): State<App>,
    owner: Member<Owner>,
    Path(path): Path<CodePath>,
) -> Result<Json<DeviceRequest>> {
    let (mut transaction, request) = path.hold(&app, &owner).await?;
    describe(&mut transaction, &owner, &request).await.map(Json)
}

async fn describe(
    transaction: &mut PgTransaction<'_>,
    owner: &Member<Owner>,
    request: &Request,
) -> Result<DeviceRequest> {
    let installation =
        installations::look_up(transaction, owner.tenant.workspace_id(), &request.plugin_id).await?;
    let installed = installation.is_some();
    let (name, version, origin, requested_permissions, permissions) = match installation {
        Some(it) => (it.name, it.version, it.origin, it.requested_permissions, it.permissions),
        None => {
            let listed =
                catalog::manifest_of(transaction, &request.plugin_id, None).await?.ok_or_else(|| {
                    let detail = format!(
                        "`{}` is neither installed here nor in the catalog. Install it first.",
                        request.plugin_id
                    );
                    Error::new(Kind::Conflict, "plugin_unknown", detail)
                })?;
            let requested = listed.requested();
            (listed.name, listed.version, Origin::Catalog, requested.clone(), requested)
        }
    };
    let (plugin_id, device_name, expires_at) =
        (request.plugin_id.clone(), request.device_name.clone(), request.expires_at);
    Ok(DeviceRequest {
        plugin_id,
        name,
        version,
        origin,
        installed,
        requested_permissions,
        permissions,
        device_name,
        expires_at,
    })
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"grant": []})))]
pub struct DeviceApproval {
    /// What the user agreed to. It becomes the installation's grant, for all of its tokens.
    grant: Option<Vec<Permission>>,
    /// The one that the user was shown. If the plugin has another by now, the answer is a 409.
    version: Option<String>,
    /// As when installing.
    adopt: Option<bool>,
}

impl Validate for DeviceApproval {}

/// Approve a device code
///
/// The plugin is installed if it is not, and gets a token of yours when it next asks.
#[utoipa::path(
    post, path = "/v1/device-requests/{code}/approval", operation_id = "approveDeviceRequest", tag = "Devices",
    security(("userToken" = ["owner"])), params(CodePath), request_body = DeviceApproval,
    responses(
        (status = 200, description = "The installation.", body = Installation),
        (status = 409, description = "`plugin_unknown`, `version_changed` or `other_origin`."),
        Refusals,
    ),
)]
pub async fn approve(
    State(app): State<App>,
    owner: Member<Owner>,
    Path(path): Path<CodePath>,
    Valid(DeviceApproval { grant, version, adopt }): Valid<DeviceApproval>,
) -> Result<Json<Installation>> {
    let (mut transaction, request) = path.hold(&app, &owner).await?;
    let plugin = describe(&mut transaction, &owner, &request).await?;
    if version.is_some_and(|shown| shown != plugin.version) {
        let detail = format!("The plugin is at version {} now. Look at what that asks for.", plugin.version);
        return Err(Error::new(Kind::Conflict, "version_changed", detail));
    }
    let grant =
        grant.map(|grant| checked_grant(&grant, &plugin.requested_permissions, "/grant")).transpose()?;
    let installation = if plugin.installed {
        InstallationChange { permissions: grant, ..Default::default() }
            .apply(&mut transaction, &owner, &plugin.plugin_id)
            .await?
    } else {
        NewInstallation {
            plugin_id: Some(plugin.plugin_id),
            version: Some(plugin.version),
            grant,
            adopt,
            ..Default::default()
        }
        .install(&mut transaction, &owner)
        .await?
    };
    // Redeeming lifts the expiry.
    let token = NewToken {
        name: request.device_name.unwrap_or("device".into()),
        expires_at: Some(request.expires_at),
    };
    sqlx::query!(
        "update device_requests set status = 'approved', approved_in = $2, token_id = $3 where user_code = $1",
        request.user_code,
        owner.tenant.workspace_id(),
        token.store(&mut transaction, &owner, &request.plugin_id).await?,
    )
    .execute(&mut *transaction)
    .await?;
    transaction.commit().await?;
    Ok(Json(installation))
}

/// Refuse a device code
#[utoipa::path(
    delete, path = "/v1/device-requests/{code}", operation_id = "denyDeviceRequest", tag = "Devices",
    security(("userToken" = ["owner"])), params(CodePath),
    responses((status = 204, description = "The plugin is told `access_denied`."), Refusals),
)]
pub async fn deny(
    State(app): State<App>,
    owner: Member<Owner>,
    Path(path): Path<CodePath>,
) -> Result<StatusCode> {
    let (mut transaction, request) = path.hold(&app, &owner).await?;
    sqlx::query!("update device_requests set status = 'denied' where user_code = $1", request.user_code)
        .execute(&mut *transaction)
        .await?;
    transaction.commit().await?;
    Ok(StatusCode::NO_CONTENT)
}

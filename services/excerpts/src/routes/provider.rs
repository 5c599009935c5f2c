//! Registering as a provider.

use axum::Json;
use excerpta_foundation::Result;
use excerpta_foundation::body::Valid;
use excerpta_foundation::caller::Plugin;
use excerpta_foundation::validation::{Validate, Violations};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::provider;
use crate::rules::{Label, WebUrl, check_provider};

#[derive(Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[schema(as = Provider, examples(json!({
    "label": "Example reader", "openUrl": "https://reader.example.com/{sourceKey}#{externalId}",
})))]
pub struct Registration {
    #[schema(value_type = Label)]
    label: String,
    /// Opens an excerpt at its origin. `{sourceKey}` and `{externalId}` are filled in, percent-encoded.
    #[schema(value_type = Option<WebUrl>)]
    open_url: Option<String>,
}

impl Validate for Registration {
    fn validate(&self, violations: &mut Violations) {
        check_provider(&self.label, self.open_url.as_deref(), violations);
    }
}

/// Register as a provider of excerpts
///
/// A plugin does this before its first write, and may do it at every start.
#[utoipa::path(
    put, path = "/v1/provider", operation_id = "registerProvider", tag = "Excerpts",
    security(("pluginToken" = [])), request_body = Registration,
    responses((status = 200, description = "What is now registered.", body = Registration)),
)]
pub async fn register(
    plugin: Plugin,
    Valid(mut registration): Valid<Registration>,
) -> Result<Json<Registration>> {
    registration.open_url.take_if(|template| template.is_empty());
    provider::register(&plugin, &registration.label, registration.open_url.as_deref()).await?;
    Ok(Json(registration))
}

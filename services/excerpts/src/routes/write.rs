//! Replace and patch.

use axum::Json;
use axum::extract::FromRequestParts;
use axum::http::header::ETAG;
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};
use excerpta_foundation::body::{MAX_BATCH_BYTES, Upload};
use excerpta_foundation::etag::Preconditions;
use excerpta_foundation::params::{Path, Query};
use excerpta_foundation::{App, Error, Result};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, IntoResponses, ToSchema};
use uuid::Uuid;

use super::SourcePath;
use super::schemas::{Patch, Replacement};
use crate::plan::Counts;
use crate::provider::Provider;
use crate::source::Key;
use crate::sync::{Outcome, SyncCall};

/// Replace a source's excerpts
///
/// `items` is the whole source. Excerpts that it leaves out are marked removed, and come back with
/// their refs when they are sent again. An `externalId` that another of the plugin's sources holds
/// moves here. If any item is invalid, nothing is written.
///
/// The call also sets `title`, `author` and `url`, unless `items` is empty.
#[utoipa::path(
    put, path = "/v1/sources/{key}", operation_id = "replaceSource", tag = "Excerpts",
    security(("pluginToken" = [])), params(SourcePath, Options, Preconditions),
    request_body = Replacement, responses(Answers),
)]
pub async fn replace(call: SyncCall, body: Upload<MAX_BATCH_BYTES>) -> Result<Outcome> {
    call.replace(body).await
}

/// Change some of a source's excerpts
///
/// Each item of `upsert` is written whole, as by a replace. Excerpts that the call does not name stay
/// as they are, and so do `title`, `author` and `url`. If any entry is invalid, nothing is written.
#[utoipa::path(
    patch, path = "/v1/sources/{key}", operation_id = "patchSource", tag = "Excerpts",
    security(("pluginToken" = [])), params(SourcePath, Options, Preconditions),
    request_body = Patch, responses(Answers),
)]
pub async fn patch(call: SyncCall, body: Upload<MAX_BATCH_BYTES>) -> Result<Outcome> {
    call.patch(body).await
}

#[derive(Deserialize, IntoParams)]
#[serde(rename_all = "camelCase")]
#[into_params(parameter_in = Query)]
pub struct Options {
    /// Give the counts, and write nothing.
    #[serde(default)]
    pub dry_run: bool,
}

impl FromRequestParts<App> for SyncCall {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self> {
        let provider = Provider::from_request_parts(parts, app).await?;
        let Path(SourcePath { key }) = Path::from_request_parts(parts, app).await?;
        let Query(Options { dry_run }) = Query::from_request_parts(parts, app).await?;
        let Ok(preconditions) = Preconditions::from_request_parts(parts, app).await;
        Ok(Self { provider, key: Key::new(key)?, dry_run, preconditions })
    }
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(examples(json!({
    "inserted": 1, "updated": 0, "deleted": 0, "moved": 0, "syncId": "01a4f0e7-90d2-7b61-8e3f-c25a7d104b96",
})))]
pub struct SyncResult {
    #[serde(flatten)]
    pub counts: Counts,
    /// `null` when no item changed, and in a dry run.
    #[schema(value_type = Option<String>, required)]
    pub sync_id: Option<Uuid>,
}

impl IntoResponse for Outcome {
    fn into_response(self) -> Response {
        let result = SyncResult { counts: self.counts, sync_id: self.sync_id };
        ([(ETAG, self.revision.to_string())], Json(result)).into_response()
    }
}

#[derive(IntoResponses)]
#[expect(dead_code, reason = "only the spec reads it")]
enum Answers {
    /// What the call changed.
    #[response(status = 200, headers(("ETag" = String, description = "The source's revision.")))]
    Synced(SyncResult),
    /// `provider_not_registered`, or `source_erased`: the user has erased it, and not allowed it again.
    #[response(status = 409)]
    Blocked,
    /// `body_too_large`: more than 64 MiB once decoded.
    #[response(status = 413)]
    TooLarge,
}

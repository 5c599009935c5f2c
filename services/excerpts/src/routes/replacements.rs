//! Paged replace.

use axum::Json;
use axum::http::StatusCode;
use excerpta_foundation::body::{MAX_BATCH_BYTES, MAX_SMALL_BYTES, Upload, Valid};
use excerpta_foundation::etag::Preconditions;
use excerpta_foundation::params::{Id, Path, Query};
use excerpta_foundation::validation::Validate;
use excerpta_foundation::{Error, Result};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use uuid::Uuid;

use super::SourcePath;
use super::schemas::{SourceDetails, StagedPage};
use super::write::{Options, SyncResult};
use crate::batch::Batch;
use crate::provider::Provider;
use crate::replacement::{self, Commit};
use crate::rules::MAX_PAGE_NUMBER;
use crate::source::Key;
use crate::sync::Outcome;

#[derive(Serialize, ToSchema)]
#[schema(examples(json!({"id": "01a4f0e9-2b57-7c10-9e64-7d3a58c1f0b2"})))]
pub struct BegunReplacement {
    #[schema(value_type = String)]
    id: Uuid,
}

/// Begin a replace that comes in pages
///
/// Nothing changes until its commit. It expires in a day, or when the plugin has 100 later ones unfinished.
#[utoipa::path(
    post, path = "/v1/sources/{key}/replacements", operation_id = "beginReplacement", tag = "Excerpts",
    security(("pluginToken" = [])), params(SourcePath), request_body = SourceDetails,
    responses(
        (status = 201, description = "The replacement.", body = BegunReplacement),
        (status = 409, description = "`provider_not_registered`, or `source_erased`."),
    ),
)]
pub async fn begin(
    provider: Provider,
    Path(path): Path<SourcePath>,
    body: Upload<MAX_SMALL_BYTES>,
) -> Result<(StatusCode, Json<BegunReplacement>)> {
    let key = Key::new(path.key)?;
    let details = body.decode().await?.0.read(|text| Batch::details(text, provider.ids))?;
    Ok((
        StatusCode::CREATED,
        Json(BegunReplacement { id: replacement::begin(&provider, &key, details).await? }),
    ))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
pub struct PagePath {
    #[param(value_type = String)]
    id: Id,
    /// Pages count in the order of their numbers, which may start anywhere and have gaps.
    #[param(value_type = i32, minimum = 0, maximum = 200_000, example = 1)]
    number: String,
}

/// Stage a page of items
///
/// A page that is sent again takes the old one's place. Together they hold up to 200,000 items and 256 MiB.
#[utoipa::path(
    put, path = "/v1/replacements/{id}/pages/{number}", operation_id = "stagePage", tag = "Excerpts",
    security(("pluginToken" = [])), params(PagePath), request_body = StagedPage,
    responses(
        (status = 204, description = "The page is staged."),
        (status = 409, description = "`provider_not_registered` or `replacement_committed`."),
        (status = 413, description = "`body_too_large`: more than 64 MiB once decoded."),
    ),
)]
pub async fn stage(
    provider: Provider,
    Path(path): Path<PagePath>,
    body: Upload<MAX_BATCH_BYTES>,
) -> Result<StatusCode> {
    let number = path.number.parse().ok().filter(|number| (0..=MAX_PAGE_NUMBER).contains(number));
    let number = number.ok_or_else(|| {
        Error::bad_parameter("number", format!("must be a whole number from 0 to {MAX_PAGE_NUMBER}"))
    })?;
    replacement::stage(&provider, *path.id, number, body).await?;
    Ok(StatusCode::NO_CONTENT)
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"total": 1})))]
pub struct ReplacementTotal {
    /// How many items the source has, as you know it apart from the pages.
    total: i64,
}

impl Validate for ReplacementTotal {}

/// Replace the source with the staged pages
///
/// It is refused unless they hold exactly `total` items, all distinct. Sent again, it gives the same answer.
#[utoipa::path(
    post, path = "/v1/replacements/{id}/commit", operation_id = "commitReplacement", tag = "Excerpts",
    security(("pluginToken" = [])), params(("id" = String, Path), Options, Preconditions), request_body = ReplacementTotal,
    responses(
        (
            status = 200, description = "What the replace changed.", body = SyncResult,
            headers(("ETag" = String, description = "The source's revision.")),
        ),
        (status = 409, description = "`provider_not_registered`."),
    ),
)]
pub async fn commit(
    provider: Provider,
    Path(id): Path<Id>,
    Query(Options { dry_run }): Query<Options>,
    preconditions: Preconditions,
    Valid(ReplacementTotal { total }): Valid<ReplacementTotal>,
) -> Result<Outcome> {
    Commit { provider, id: *id, total, dry_run, preconditions }.run().await
}

//! Published versions, as their publisher and the administrators see and decide on them.

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use axum::response::Response;
use excerpta_foundation::body::Valid;
use excerpta_foundation::caller::{Administrator, Permission, User};
use excerpta_foundation::error::Kind;
use excerpta_foundation::paging::{Page, Paging};
use excerpta_foundation::params::Path;
use excerpta_foundation::text::TextRule;
use excerpta_foundation::validation::{Validate, Violations};
use excerpta_foundation::{App, Error, Result, text_rules};
use serde::{Deserialize, Serialize};
use sqlx::{PgConnection, PgTransaction};
use utoipa::ToSchema;
use uuid::Uuid;

use super::download::{self, Zip};
use super::package::{Category, PackageFile};
use super::{PackagePath, listing};
use crate::manifest::PluginPath;

type SubmissionPaging = Paging<Uuid, 200, 50>;

text_rules! {
    /// For the publisher.
    ReviewComment = TextRule::up_to(2000);
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, ToSchema, sqlx::Type)]
#[serde(rename_all = "lowercase")]
#[sqlx(type_name = "package_status", rename_all = "lowercase")]
pub enum PackageStatus {
    Pending,
    Approved,
    Rejected,
    Withdrawn,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(examples(json!({
    "pluginId": "example.reader", "version": "1.0.0", "status": "pending", "comment": null, "name": "Example reader",
    "description": "Syncs your highlights.", "permissions": [], "keywords": [], "categories": ["sync"], "size": 2048,
    "sha256": "9f86d081…", "publisher": "author@example.com", "submittedAt": 1_798_408_000_000_i64, "reviewedAt": null,
})))]
pub struct Submission {
    #[serde(skip)]
    id: Uuid,
    plugin_id: String,
    version: String,
    status: PackageStatus,
    /// The administrator's.
    #[schema(required)]
    comment: Option<String>,
    name: String,
    description: String,
    permissions: Vec<Permission>,
    keywords: Vec<String>,
    categories: Vec<Category>,
    /// Of the ZIP, in bytes.
    size: i32,
    sha256: String,
    /// Their address, while the account exists.
    #[schema(required)]
    publisher: Option<String>,
    submitted_at: i64,
    #[schema(required)]
    reviewed_at: Option<i64>,
    /// Sanitized. Only `getSubmission` gives this and the next two.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    readme_html: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    changelog_html: Option<String>,
    /// What a reader would run.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    files: Option<Vec<PackageFile>>,
}

async fn select(connection: &mut PgConnection, ids: &[Uuid], with_texts: bool) -> Result<Vec<Submission>> {
    let submissions = sqlx::query_as!(
        Submission,
        r#"select p.id, plugin_id, p.version, status as "status: _", comment, name, description, keywords, size, sha256,
               permissions as "permissions: _", categories as "categories: _",
               (select email from users where id = (select publisher_id from catalog_plugins where id = plugin_id)) as publisher,
               epoch_ms(submitted_at) as "submitted_at!", epoch_ms(reviewed_at) as reviewed_at,
               case when $2 then readme_html end as readme_html, case when $2 then changelog_html end as changelog_html,
               case when $2 then files end as "files: _"
           from unnest($1::uuid[]) as wanted, lateral (select * from packages where id = wanted limit 1) p"#,
        ids,
        with_texts,
    );
    Ok(submissions.fetch_all(connection).await?)
}

async fn id_of(connection: &mut PgConnection, plugin_id: &str, version: &str) -> Result<Uuid> {
    let id = sqlx::query_scalar!(
        "select id from packages where plugin_id = $1 and version = $2",
        plugin_id,
        version
    );
    id.fetch_optional(connection).await?.ok_or_else(|| Error::not_found("package"))
}

pub async fn find(connection: &mut PgConnection, plugin_id: &str, version: &str) -> Result<Submission> {
    let id = id_of(connection, plugin_id, version).await?;
    Ok(select(connection, &[id], false).await?.remove(0))
}

/// For its publisher and the administrators. To others it does not exist.
async fn check_access(connection: &mut PgConnection, user_id: Uuid, plugin_id: &str) -> Result<()> {
    let found = sqlx::query!(
        "select id from catalog_plugins
         where id = $1 and (publisher_id = $2 or (select administrator from users where id = $2))",
        plugin_id,
        user_id,
    );
    found.fetch_optional(connection).await?.map(drop).ok_or_else(|| Error::not_found("package"))
}

/// A transaction in which nobody else changes the plugin's versions.
async fn hold(app: &App, user_id: Uuid, plugin_id: &str) -> Result<PgTransaction<'static>> {
    let mut transaction = app.site_database().pool().begin().await?;
    check_access(&mut transaction, user_id, plugin_id).await?;
    sqlx::query!("select from catalog_plugins where id = $1 for no key update", plugin_id)
        .execute(&mut *transaction)
        .await?;
    Ok(transaction)
}

/// List what you have published
#[utoipa::path(
    get, path = "/v1/packages", operation_id = "listSubmissions", tag = "Publishing",
    security(("userToken" = [])), params(SubmissionPaging),
    responses((status = 200, description = "Your versions, the latest first.", body = Page<Submission>)),
)]
pub async fn list_own(
    State(app): State<App>,
    user: User,
    paging: SubmissionPaging,
) -> Result<Json<Page<Submission>>> {
    let mut connection = app.site_database().pool().acquire().await?;
    let ids = sqlx::query_scalar!(
        r#"select id as "id!" from (
               select unnest(array(select id from packages where plugin_id = c.id)) as id
               from catalog_plugins c where publisher_id = $1
           ) as own
           where id <= $2 order by id desc limit $3"#,
        user.id,
        paging.highest_id(),
        paging.rows_to_fetch(),
    );
    let ids = ids.fetch_all(&mut *connection).await?;
    Ok(Json(paging.page(select(&mut connection, &ids, false).await?, |submission| submission.id)))
}

/// List what waits for review
///
/// For an administrator of the site.
#[utoipa::path(
    get, path = "/v1/review-queue", operation_id = "listReviewQueue", tag = "Publishing",
    security(("userToken" = ["administrator"])), params(SubmissionPaging),
    responses((status = 200, description = "The pending versions, oldest first.", body = Page<Submission>)),
)]
pub async fn list_pending(
    State(app): State<App>,
    _: Administrator,
    paging: SubmissionPaging,
) -> Result<Json<Page<Submission>>> {
    let mut connection = app.site_database().pool().acquire().await?;
    let ids = sqlx::query_scalar!(
        "select id from packages where status = 'pending' and id > $1 order by id limit $2",
        paging.after,
        paging.rows_to_fetch(),
    );
    let ids = ids.fetch_all(&mut *connection).await?;
    Ok(Json(paging.page(select(&mut connection, &ids, false).await?, |submission| submission.id)))
}

/// Read a submission
///
/// For its publisher and the administrators.
#[utoipa::path(
    get, path = "/v1/packages/{pluginId}/{version}", operation_id = "getSubmission", tag = "Publishing",
    security(("userToken" = [])), params(PackagePath),
    responses(
        (status = 200, description = "The submission, with its README and changelog.", body = Submission),
        (status = 404, description = "`not_found`."),
    ),
)]
pub async fn get(
    State(app): State<App>,
    user: User,
    Path(path): Path<PackagePath>,
) -> Result<Json<Submission>> {
    let (plugin_id, version) = path.checked()?;
    let mut connection = app.site_database().pool().acquire().await?;
    check_access(&mut connection, user.id, plugin_id).await?;
    let id = id_of(&mut connection, plugin_id, version).await?;
    Ok(Json(select(&mut connection, &[id], true).await?.remove(0)))
}

/// Download a submission
///
/// For its publisher and the administrators, whether or not it is approved.
#[utoipa::path(
    get, path = "/v1/packages/{pluginId}/{version}/download", operation_id = "downloadSubmission", tag = "Publishing",
    security(("userToken" = [])), params(PackagePath),
    responses(
        (status = 200, description = "The ZIP as it was sent.", body = Zip, content_type = "application/octet-stream"),
        (status = 404, description = "`not_found`, or withdrawn."),
    ),
)]
pub async fn download(State(app): State<App>, user: User, Path(path): Path<PackagePath>) -> Result<Response> {
    let (plugin_id, version) = path.checked()?;
    check_access(&mut *app.site_database().pool().acquire().await?, user.id, plugin_id).await?;
    download::send(app, plugin_id, version, false).await
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"decision": "approve"})))]
pub struct PackageReview {
    decision: Decision,
    #[schema(value_type = Option<ReviewComment>)]
    comment: Option<String>,
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
enum Decision {
    Approve,
    Reject,
}

impl Validate for PackageReview {
    fn validate(&self, violations: &mut Violations) {
        violations.check("/comment", ReviewComment::RULE.check_optional(self.comment.as_deref()));
    }
}

/// Approve or reject a version
///
/// For an administrator of the site, who may decide again until the version is withdrawn.
#[utoipa::path(
    post, path = "/v1/packages/{pluginId}/{version}/review", operation_id = "reviewPackage", tag = "Publishing",
    security(("userToken" = ["administrator"])), params(PackagePath), request_body = PackageReview,
    responses(
        (status = 200, description = "The submission.", body = Submission),
        (status = 404, description = "`not_found`."),
        (status = 409, description = "`package_withdrawn`."),
    ),
)]
pub async fn review(
    State(app): State<App>,
    Administrator(user): Administrator,
    Path(path): Path<PackagePath>,
    Valid(PackageReview { decision, comment }): Valid<PackageReview>,
) -> Result<Json<Submission>> {
    let (plugin_id, version) = path.checked()?;
    let mut transaction = hold(&app, user.id, plugin_id).await?;
    if find(&mut transaction, plugin_id, version).await?.status == PackageStatus::Withdrawn {
        return Err(Error::new(
            Kind::Conflict,
            "package_withdrawn",
            "This version was withdrawn, which is final.",
        ));
    }
    let status = match decision {
        Decision::Approve => PackageStatus::Approved,
        Decision::Reject => PackageStatus::Rejected,
    };
    sqlx::query!(
        "update packages set status = $3, comment = $4, reviewed_at = now() where plugin_id = $1 and version = $2",
        plugin_id,
        version,
        status as PackageStatus,
        comment,
    )
    .execute(&mut *transaction)
    .await?;
    listing::refresh(&mut transaction, plugin_id).await?;
    let submission = find(&mut transaction, plugin_id, version).await?;
    transaction.commit().await?;
    Ok(Json(submission))
}

/// Withdraw a version
///
/// For its publisher and the administrators. Its ZIP is deleted, and its number cannot be used again.
/// Installations of it keep their tokens, and are marked `withdrawn`.
#[utoipa::path(
    delete, path = "/v1/packages/{pluginId}/{version}", operation_id = "withdrawVersion", tag = "Publishing",
    security(("userToken" = [])), params(PackagePath),
    responses((status = 204, description = "It is withdrawn."), (status = 404, description = "`not_found`.")),
)]
pub async fn withdraw_version(
    State(app): State<App>,
    user: User,
    Path(path): Path<PackagePath>,
) -> Result<StatusCode> {
    let (plugin_id, version) = path.checked()?;
    withdraw(&app, user, plugin_id, Some(version)).await
}

/// Withdraw every version of a plugin
///
/// The id stays its publisher's.
#[utoipa::path(
    delete, path = "/v1/packages/{pluginId}", operation_id = "withdrawPlugin", tag = "Publishing",
    security(("userToken" = [])), params(PluginPath),
    responses((status = 204, description = "They are withdrawn."), (status = 404, description = "`not_found`.")),
)]
pub async fn withdraw_plugin(
    State(app): State<App>,
    user: User,
    Path(path): Path<PluginPath>,
) -> Result<StatusCode> {
    withdraw(&app, user, path.plugin_id()?, None).await
}

async fn withdraw(app: &App, user: User, plugin_id: &str, version: Option<&str>) -> Result<StatusCode> {
    let mut transaction = hold(app, user.id, plugin_id).await?;
    let withdrawn = sqlx::query!(
        "update packages
         set status = 'withdrawn', zip = null, files = null, renderer = null,
             readme_html = null, changelog_html = null, manifest = null
         where plugin_id = $1 and ($2::text is null or version = $2)",
        plugin_id,
        version,
    );
    if withdrawn.execute(&mut *transaction).await?.rows_affected() == 0 {
        return Err(Error::not_found("package"));
    }
    listing::refresh(&mut transaction, plugin_id).await?;
    transaction.commit().await?;
    Ok(StatusCode::NO_CONTENT)
}

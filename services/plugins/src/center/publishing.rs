//! Takes a new version in.

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use excerpta_foundation::body::Upload;
use excerpta_foundation::caller::{Permission, Publisher};
use excerpta_foundation::error::Kind;
use excerpta_foundation::heavy::{Turn, run_heavy};
use excerpta_foundation::{App, Error, Result, queue};
use sqlx::PgConnection;
use uuid::Uuid;

use super::download::Zip;
use super::package::{Category, Package, PackageFile, PackageManifest};
use super::submissions::{self, Submission};

const MAX_ZIP_BYTES: usize = 16 << 20;
/// For each publisher. A withdrawn version takes no bytes, and still counts as a version.
const QUOTA_BYTES: i64 = 256 << 20;
const QUOTA_VERSIONS: i64 = 2000;

/// Publish a version of a plugin
///
/// The ZIP holds `manifest.json` (a `PackageManifest`) and `README.md`, and may hold `CHANGELOG.md` and code, at
/// its root or in one top folder: up to 32 MiB unpacked, and 512 entries. An administrator reviews it before it
/// is in the catalog. An id belongs to its first publisher, and a version never changes.
#[utoipa::path(
    post, path = "/v1/packages", operation_id = "publishPackage", tag = "Publishing",
    security(("userToken" = []), ("publishingToken" = [])),
    request_body(content = Zip, content_type = "application/octet-stream"),
    responses(
        (status = 201, description = "The submission, pending.", body = Submission),
        (status = 200, description = "The same bytes were sent before.", body = Submission),
        (status = 403, description = "`id_taken`: it belongs to another publisher."),
        (status = 409, description = "`version_exists` with other bytes. `quota_exhausted`: 256 MiB, or 2,000 versions."),
        (status = 413, description = "`body_too_large`: more than 16 MiB."),
    ),
)]
pub async fn publish(
    State(app): State<App>,
    publisher: Publisher,
    body: Upload<MAX_ZIP_BYTES>,
) -> Result<(StatusCode, Json<Submission>)> {
    let _front = queue::wait("publish", publisher.user_id).await;
    let (document, turn) = body.decode().await?;
    // A small ZIP can still unpack to a large one.
    let _turn = Turn::held(turn).await?;
    let package = run_heavy(true, || Package::read(document.into_bytes()))?;

    let mut transaction = publisher.begin(&app).await?;
    let is_new = store(&mut transaction, publisher.user_id, &package).await?;
    let manifest = &package.manifest.plugin;
    let submission = submissions::find(&mut transaction, &manifest.id, &manifest.version).await?;
    transaction.commit().await?;
    Ok((if is_new { StatusCode::CREATED } else { StatusCode::OK }, Json(submission)))
}

/// Says whether it is new.
async fn store(transaction: &mut PgConnection, publisher_id: Uuid, package: &Package) -> Result<bool> {
    let PackageManifest { plugin, catalog } = &package.manifest;
    claim(transaction, publisher_id, &plugin.id).await?;
    let earlier = sqlx::query_scalar!(
        "select sha256 from packages where plugin_id = $1 and version = $2",
        plugin.id,
        plugin.version
    );
    match earlier.fetch_optional(&mut *transaction).await? {
        Some(sha256) if sha256 == package.sha256 => return Ok(false),
        Some(_) => {
            let detail = format!(
                "Version {} was published with other bytes. Give this one a new `version`.",
                plugin.version
            );
            return Err(Error::new(Kind::Conflict, "version_exists", detail));
        }
        None => {}
    }
    sqlx::query!(
        "insert into packages (
             id, plugin_id, version, name, description, permissions, keywords, categories, manifest,
             readme_html, changelog_html, sha256, zip, size, files, renderer
         ) values ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, length($13::bytea), $14, $15)",
        Uuid::now_v7(),
        plugin.id,
        plugin.version,
        plugin.name,
        catalog.description,
        &plugin.requested() as &[Permission],
        catalog.keywords.as_deref().unwrap_or_default(),
        catalog.categories.as_deref().unwrap_or_default() as &[Category],
        plugin.to_json()?,
        package.readme_html,
        package.changelog_html,
        package.sha256,
        package.zip,
        &package.files as &[PackageFile],
        package.renderer,
    )
    .execute(&mut *transaction)
    .await?;
    check_quota(transaction, publisher_id).await.map(|()| true)
}

async fn claim(transaction: &mut PgConnection, publisher_id: Uuid, plugin_id: &str) -> Result<()> {
    let holder = sqlx::query!(
        "insert into catalog_plugins (id, publisher_id) values ($1, $2)
         on conflict (lower(id)) do update set version = catalog_plugins.version
         returning id, publisher_id",
        plugin_id,
        publisher_id,
    );
    let holder = holder.fetch_one(transaction).await?;
    if holder.publisher_id != Some(publisher_id) {
        let detail = format!("The id `{}` belongs to another publisher. Choose another `id`.", holder.id);
        return Err(Error::new(Kind::Forbidden, "id_taken", detail));
    }
    if holder.id != plugin_id {
        return Err(Error::invalid(
            "/manifest.json/id",
            format!("must be spelt `{}`, as it was first published", holder.id),
        ));
    }
    Ok(())
}

async fn check_quota(transaction: &mut PgConnection, publisher_id: Uuid) -> Result<()> {
    let used = sqlx::query!(
        r#"select count(*) as "versions!",
               coalesce(sum(
                   size + pg_column_size(manifest) + pg_column_size(files) + pg_column_size(readme_html)
                       + coalesce(pg_column_size(changelog_html), 0)
               ), 0) as "bytes!"
           from packages where plugin_id = any(array(select id from catalog_plugins where publisher_id = $1))"#,
        publisher_id,
    );
    let used = used.fetch_one(transaction).await?;
    if used.bytes > QUOTA_BYTES || used.versions > QUOTA_VERSIONS {
        let detail = format!(
            "A publisher may keep {} MiB of packages, and publish {QUOTA_VERSIONS} versions. Withdrawing one frees its bytes.",
            QUOTA_BYTES >> 20,
        );
        return Err(Error::new(Kind::Conflict, "quota_exhausted", detail));
    }
    Ok(())
}

//! The approved plugins, which anyone may look at.

use std::cmp::Reverse;

use anyhow::Context;
use axum::Json;
use axum::extract::State;
use axum::response::Response;
use excerpta_foundation::caller::Permission;
use excerpta_foundation::paging::{Page, Paging};
use excerpta_foundation::params::{Filter, Path};
use excerpta_foundation::{App, Error, Result};
use excerpta_search::PlainQuery;
use serde::{Deserialize, Serialize};
use sqlx::PgConnection;
use utoipa::{IntoParams, ToSchema};

use super::PackagePath;
use super::download::{self, Zip};
use super::listing::{Listing, Standing};
use super::package::{Category, PackageFile};
use crate::manifest::{Manifest, PluginPath};

type CatalogPaging = Paging<Standing, 200, 30>;

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(examples(json!({
    "id": "example.reader", "name": "Example reader", "description": "Syncs your highlights.", "version": "1.0.0",
    "permissions": [], "keywords": ["epub"], "categories": ["sync"], "installCount": 12,
})))]
pub struct CatalogPlugin {
    id: String,
    name: String,
    description: String,
    /// The highest that is approved. The other fields are this version's.
    version: String,
    /// What it asks for.
    permissions: Vec<Permission>,
    keywords: Vec<String>,
    categories: Vec<Category>,
    /// The workspaces that have it installed.
    install_count: i32,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(examples(json!({
    "id": "example.reader", "name": "Example reader", "description": "Syncs your highlights.", "version": "1.0.0",
    "permissions": [], "keywords": ["epub"], "categories": ["sync"], "installCount": 12,
    "readmeHtml": "<h1>Example reader</h1>", "changelogHtml": null,
    "versions": [{"version": "1.0.0", "permissions": [], "size": 2048, "sha256": "9f86d081…", "publishedAt": 1_798_408_000_000_i64}],
})))]
pub struct CatalogPage {
    #[serde(flatten)]
    plugin: CatalogPlugin,
    /// Sanitized, as the changelog is.
    readme_html: String,
    #[schema(required)]
    changelog_html: Option<String>,
    /// The approved ones, in SemVer order with the highest first.
    versions: Vec<CatalogVersion>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct CatalogVersion {
    version: String,
    permissions: Vec<Permission>,
    /// Of the ZIP, in bytes.
    size: i32,
    /// Of the ZIP, in hex.
    sha256: String,
    published_at: i64,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct CatalogFilter {
    /// Looks in names, ids, descriptions and keywords, as a search of excerpts does.
    #[param(nullable = false, max_length = 500)]
    q: Option<String>,
    #[param(inline, nullable = false)]
    category: Option<Category>,
}

async fn select(connection: &mut PgConnection, ids: &[&str]) -> sqlx::Result<Vec<CatalogPlugin>> {
    let plugins = sqlx::query_as!(
        CatalogPlugin,
        r#"select c.id, name, description, p.version, permissions as "permissions: _", keywords,
               categories as "categories: _", install_count
           from unnest($1::text[]) as wanted,
               lateral (select * from catalog_plugins where id = wanted limit 1) c,
               lateral (select * from packages where plugin_id = c.id and version = c.version limit 1) p"#,
        ids as &[&str],
    );
    plugins.fetch_all(connection).await
}

/// Search the catalog
#[utoipa::path(
    get, path = "/v1/catalog", operation_id = "searchCatalog", tag = "Catalog", params(CatalogFilter, CatalogPaging),
    responses((
        status = 200, description = "Those whose names match, and then the others, each with the most installed first.",
        body = Page<CatalogPlugin>,
    )),
)]
pub async fn search(
    State(app): State<App>,
    Filter(filter): Filter<CatalogFilter>,
    paging: CatalogPaging,
) -> Result<Json<Page<CatalogPlugin>>> {
    let query = PlainQuery::parse(excerpta_search::checked(filter.q.as_deref())?);
    let listing = Listing::current(app.site_database()).await?;
    let mut found = listing.search(&query, filter.category, &paging.after, usize::from(paging.limit) + 1);
    let next_cursor = paging.cut(&mut found, Standing::clone);
    let mut connection = app.site_database().warm().await?;
    let plugins =
        select(&mut connection, &found.iter().map(|standing| &*standing.1.1).collect::<Vec<_>>()).await;
    Ok(Json(Page::new(connection.finish(plugins)?, next_cursor)))
}

/// Read a plugin's page
#[utoipa::path(
    get, path = "/v1/catalog/{pluginId}", operation_id = "getCatalogPlugin", tag = "Catalog", params(PluginPath),
    responses(
        (status = 200, description = "The plugin.", body = CatalogPage),
        (status = 404, description = "`not_found`: no version of it is approved."),
    ),
)]
pub async fn get(State(app): State<App>, Path(path): Path<PluginPath>) -> Result<Json<CatalogPage>> {
    let (plugin_id, mut connection) = (path.plugin_id()?, app.site_database().pool().acquire().await?);
    let plugin = select(&mut connection, &[plugin_id]).await?.pop().ok_or_else(not_listed)?;
    let texts = sqlx::query!(
        "select readme_html, changelog_html from packages where plugin_id = $1 and version = $2",
        plugin_id,
        plugin.version,
    );
    let texts = texts.fetch_one(&mut *connection).await?;
    let versions = sqlx::query_as!(
        CatalogVersion,
        r#"select version, permissions as "permissions: _", size, sha256, epoch_ms(submitted_at) as "published_at!"
           from packages where plugin_id = $1 and status = 'approved'"#,
        plugin_id,
    );
    let mut versions = versions.fetch_all(&mut *connection).await?;
    versions.sort_by_cached_key(|it| Reverse(semver::Version::parse(&it.version).ok()));
    let readme_html = texts.readme_html.ok_or_else(not_listed)?;
    Ok(Json(CatalogPage { plugin, readme_html, changelog_html: texts.changelog_html, versions }))
}

#[derive(Serialize, ToSchema)]
#[schema(examples(json!({"sha256": "9f86d081…", "files": [{"path": "index.mjs", "sha256": "2c26b46b…"}]})))]
pub struct PackageContents {
    /// Of the ZIP.
    sha256: String,
    files: Vec<PackageFile>,
}

/// List a version's files
///
/// Programs differ in what they find in a ZIP. One that takes only these files, by their hashes, has what was reviewed.
#[utoipa::path(
    get, path = "/v1/catalog/{pluginId}/{version}", operation_id = "getPackageContents", tag = "Catalog", params(PackagePath),
    responses(
        (status = 200, description = "The hashes.", body = PackageContents),
        (status = 404, description = "`not_found`: it is not approved."),
    ),
)]
pub async fn contents(
    State(app): State<App>,
    Path(path): Path<PackagePath>,
) -> Result<Json<PackageContents>> {
    let (plugin_id, version) = path.checked()?;
    let contents = sqlx::query_as!(
        PackageContents,
        r#"select sha256, files as "files!: _" from packages where plugin_id = $1 and version = $2 and status = 'approved'"#,
        plugin_id,
        version,
    );
    contents.fetch_optional(app.site_database().pool()).await?.map(Json).ok_or_else(not_listed)
}

/// Download a version
#[utoipa::path(
    get, path = "/v1/catalog/{pluginId}/{version}/download", operation_id = "downloadPackage", tag = "Catalog",
    params(PackagePath),
    responses(
        (status = 200, description = "The ZIP as it was published.", body = Zip, content_type = "application/octet-stream"),
        (status = 404, description = "`not_found`: it is not approved."),
    ),
)]
pub async fn download(State(app): State<App>, Path(path): Path<PackagePath>) -> Result<Response> {
    let (plugin_id, version) = path.checked()?;
    download::send(app, plugin_id, version, true).await
}

/// That of an approved version, or without `version` of the highest.
pub async fn manifest_of(
    connection: &mut PgConnection,
    plugin_id: &str,
    version: Option<&str>,
) -> Result<Option<Manifest>> {
    let manifest = sqlx::query_scalar!(
        r#"select manifest as "manifest!" from packages
           where plugin_id = $1 and status = 'approved'
               and version = coalesce($2, (select version from catalog_plugins where id = $1))"#,
        plugin_id,
        version,
    );
    let manifest = manifest.fetch_optional(connection).await?;
    Ok(manifest.map(|text| serde_json::from_str(&text)).transpose().context("reading a manifest")?)
}

pub fn not_listed() -> Error {
    Error::not_found("plugin or version in the catalog")
}

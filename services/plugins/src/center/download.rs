//! Sends a package a piece at a time, so that a slow reader holds neither a connection nor much memory.

use anyhow::Context;
use axum::body::Body;
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_LENGTH, CONTENT_TYPE};
use axum::response::{IntoResponse, Response};
use excerpta_foundation::{App, Error, Result};
use futures_util::{StreamExt, stream};
use utoipa::openapi::{KnownFormat, Object, RefOr, Schema, SchemaFormat, Type};
use utoipa::{PartialSchema, ToSchema};

const PIECE_BYTES: i32 = 512 << 10;

/// A ZIP file, for the spec.
pub enum Zip {}

impl ToSchema for Zip {}

impl PartialSchema for Zip {
    fn schema() -> RefOr<Schema> {
        let format = SchemaFormat::KnownFormat(KnownFormat::Binary);
        Object::builder().schema_type(Type::String).format(Some(format)).examples(["PK…"]).into()
    }
}

pub async fn send(app: App, plugin_id: &str, version: &str, only_if_approved: bool) -> Result<Response> {
    let package = sqlx::query!(
        "select id, size from packages
         where plugin_id = $1 and version = $2 and zip is not null and (status = 'approved' or not $3)",
        plugin_id,
        version,
        only_if_approved,
    );
    let package = package
        .fetch_optional(app.site_database().pool())
        .await?
        .ok_or_else(|| Error::not_found("package"))?;
    let starts = std::iter::successors(Some(0), |start| Some(start + PIECE_BYTES));
    let pieces = stream::iter(starts.take_while(move |start| *start < package.size)).then(move |start| {
        let pool = app.site_database().pool().clone();
        async move {
            let piece = sqlx::query_scalar!(
                "select substring(zip from $2::integer + 1 for $3) from packages where id = $1",
                package.id,
                start,
                PIECE_BYTES,
            );
            piece.fetch_one(&pool).await?.context("the package was withdrawn")
        }
    });
    let headers = [
        (CONTENT_TYPE, "application/octet-stream".into()),
        (CONTENT_LENGTH, package.size.to_string()),
        // Neither an id nor a version can hold a quote.
        (CONTENT_DISPOSITION, format!("attachment; filename=\"{plugin_id}-{version}.zip\"")),
    ];
    Ok((headers, Body::from_stream(pieces)).into_response())
}

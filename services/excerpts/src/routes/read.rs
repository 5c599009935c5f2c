//! Listing sources and their items.

use axum::Json;
use axum::body::Body;
use axum::http::StatusCode;
use axum::http::header::{CONTENT_TYPE, ETAG};
use axum::response::{IntoResponse, Response};
use excerpta_foundation::Result;
use excerpta_foundation::caller::Plugin;
use excerpta_foundation::error::describe;
use excerpta_foundation::etag::Preconditions;
use excerpta_foundation::paging::{Page, PagingByName};
use excerpta_foundation::params::Path;
use futures_util::{StreamExt, TryStreamExt, stream};

use super::SourcePath;
use super::schemas::StoredItem;
use crate::items::{ItemPage, ItemPaging};
use crate::source::{self, Key, ListedSource};

/// List the plugin's sources
///
/// A source exists once an item was written to it, and stays listed when it is emptied.
#[utoipa::path(
    get, path = "/v1/sources", operation_id = "listSources", tag = "Excerpts",
    security(("pluginToken" = [])), params(PagingByName),
    responses((status = 200, description = "The sources, by the code points of their keys.", body = Page<ListedSource>)),
)]
pub async fn list_sources(plugin: Plugin, paging: PagingByName) -> Result<Json<Page<ListedSource>>> {
    Ok(Json(source::list(&plugin, &paging).await?))
}

/// List a source's items
///
/// Removed items are listed too. An unknown key gives an empty list.
#[utoipa::path(
    get, path = "/v1/sources/{key}/items", operation_id = "listItems", tag = "Excerpts",
    security(("pluginToken" = [])),
    params(
        SourcePath, ItemPaging,
        ("If-None-Match" = Option<String>, Header, nullable = false, description = "Answer 304 if the source still has this ETag."),
    ),
    responses(
        (
            status = 200, description = "The items, in the order first written.", body = Page<StoredItem>,
            headers(("ETag" = String, description = "The source's revision.")),
        ),
        (status = 304, description = "The source has not changed."),
    ),
)]
pub async fn list_items(
    plugin: Plugin,
    Path(SourcePath { key }): Path<SourcePath>,
    paging: ItemPaging,
    preconditions: Preconditions,
) -> Result<Response> {
    let page = ItemPage::find(plugin, &Key::new(key)?, &paging).await?;
    let etag = [(ETAG, page.revision.to_string())];
    if preconditions.is_cached(&page.revision) {
        return Ok((StatusCode::NOT_MODIFIED, etag).into_response());
    }
    Ok((etag, [(CONTENT_TYPE, "application/json")], body_of(page).await?).into_response())
}

/// Reads the first window before answering. A later failure can only break the answer off.
async fn body_of(mut page: ItemPage) -> Result<Body> {
    let first = page.next_window().await?;
    if page.is_finished() {
        return Ok(first.into());
    }
    let rest = stream::try_unfold(page, async |mut page| {
        if page.is_finished() {
            return anyhow::Ok(None);
        }
        Ok(Some((page.next_window().await?, page)))
    });
    let rest = rest.inspect_err(|cause| tracing::error!(cause = describe(cause), "an answer broke off"));
    Ok(Body::from_stream(stream::iter([Ok(first)]).chain(rest)))
}

//! HTTP for the feed.

use axum::Json;
use axum::extract::State;
use axum::http::HeaderMap;
use axum::response::Response;
use excerpta_foundation::caller::Allowed;
use excerpta_foundation::paging::limit_of;
use excerpta_foundation::params::Filter;
use excerpta_foundation::{App, Result};
use serde::Deserialize;
use utoipa::{IntoParams, IntoResponses};

use super::cursor::Cursor;
use super::page::{self, ChangePage};
use super::{FollowChanges, stream as events};

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Start {
    /// A `nextCursor`, or `now` for only what changes from now on. With none, what exists is listed first.
    #[param(nullable = false)]
    cursor: Option<String>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Limit {
    /// The most items that the page may hold.
    #[param(value_type = u16, required = false, minimum = 1, maximum = 20_000, default = 1000)]
    limit: Option<String>,
}

#[derive(IntoResponses)]
#[response(status = 410)]
/// `cursor_expired`: it is too old, or the plugin may read more than it could. Start again with none.
struct Expired;

/// List what has changed
///
/// It never skips a committed change. A plugin is told of excerpts and notes with `materials:read`, and of
/// decks and cards with `flashcards:read`.
#[utoipa::path(
    get, path = "/v1/changes", operation_id = "listChanges", tag = "Changes",
    security(("userToken" = ["viewer"]), ("pluginToken" = ["materials:read"]), ("pluginToken" = ["flashcards:read"])),
    params(Start, Limit),
    responses((status = 200, description = "The things to read again.", body = ChangePage), Expired),
)]
pub async fn list(
    caller: Allowed<FollowChanges>,
    Filter(start): Filter<Start>,
    Filter(Limit { limit }): Filter<Limit>,
) -> Result<Json<ChangePage>> {
    let limit = limit_of(limit.as_deref(), 20_000, 1000)?;
    let mut cursor = Cursor::resolve(&caller, start.cursor.as_deref()).await?;
    page::next(&caller, &mut cursor, limit).await.map(Json)
}

/// Follow the changes as they come
///
/// Each message is a page of `listChanges`, with its `nextCursor` as its id. The first comes at once. When the
/// token is revoked, or the service cannot go on, a last event `closed` has the `code` and `detail`.
#[utoipa::path(
    get, path = "/v1/changes/stream", operation_id = "streamChanges", tag = "Changes",
    security(("userToken" = ["viewer"]), ("pluginToken" = ["materials:read"]), ("pluginToken" = ["flashcards:read"])),
    params(
        Start,
        ("Last-Event-ID" = Option<String>, Header, nullable = false, description = "Resumes there, whatever `cursor` says."),
    ),
    responses(
        (
            status = 200, description = "Server-sent events.", content_type = "text/event-stream", body = String,
            example = "id: EAGk8MJ7\ndata: {\"items\":[],\"nextCursor\":\"EAGk8MJ7\",\"hasMore\":false}\n\n",
        ),
        (status = 429, description = "`too_many_streams`: 32 are open for this member or token, or 256 for the workspace."),
        Expired,
    ),
)]
pub async fn stream(
    State(app): State<App>,
    caller: Allowed<FollowChanges>,
    Filter(start): Filter<Start>,
    headers: HeaderMap,
) -> Result<Response> {
    let resumed = headers.get("Last-Event-ID").filter(|id| !id.is_empty());
    let resumed = resumed.map(|id| String::from_utf8_lossy(id.as_bytes()).into_owned());
    let cursor = Cursor::resolve(&caller, resumed.or(start.cursor).as_deref()).await?;
    events::open(app, caller, cursor).await
}

//! The routes. They are Readwise's, so they are in no spec of ours, and ignore what they do not know.

use axum::extract::State;
use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::response::IntoResponse;
use axum::routing::get;
use axum::{Json, Router};
use excerpta_foundation::body::{Form, MAX_BATCH_BYTES, MAX_FORM_BYTES, Upload};
use excerpta_foundation::caller::READWISE_PATH;
use excerpta_foundation::params::{Filter, Path};
use excerpta_foundation::text::TextRule;
use excerpta_foundation::{App, Error, Result};
use serde::Deserialize;

use super::books::{self, BookFilter, Library, ListedBook};
use super::creating::{self, TouchedBook};
use super::export::Export;
use super::highlights::{self, HighlightFilter, ListedHighlight, Whole};
use super::paging::{Page, Paging};
use super::tags::{self, Tag};
use super::time::{Period, Time};
use super::{Client, changing, entry, mirror};

pub fn routes() -> Router<App> {
    let routes = [
        ("auth", get(async |_: Client| StatusCode::NO_CONTENT)),
        ("highlights", get(list_highlights).post(create_highlights)),
        ("highlights/{id}", get(get_highlight).patch(patch_highlight).delete(delete_highlight)),
        ("highlights/{id}/tags", get(list_tags).post(add_tag)),
        ("highlights/{id}/tags/{tag}", get(get_tag).patch(rename_tag).delete(delete_tag)),
        ("books", get(list_books)),
        ("books/{id}", get(get_book)),
        ("export", get(export)),
    ];
    routes.into_iter().fold(Router::new(), |router, (path, methods)| {
        router
            .route(&format!("{READWISE_PATH}/{path}"), methods.clone())
            .route(&format!("{READWISE_PATH}/{path}/"), methods)
    })
}

/// Text that is no number names nothing.
#[derive(Deserialize)]
#[serde(from = "String")]
struct Id(i64);

impl From<String> for Id {
    fn from(text: String) -> Self {
        Self(text.parse().unwrap_or(-1))
    }
}

async fn create_highlights(
    State(app): State<App>,
    client: Client,
    body: Upload<MAX_BATCH_BYTES>,
) -> Result<Json<Vec<TouchedBook>>> {
    creating::create(&app, &client, body).await.map(Json)
}

#[derive(Deserialize)]
struct HighlightParameters {
    book_id: Option<i64>,
    #[serde(rename = "updated__gt")]
    updated_after: Option<String>,
    #[serde(rename = "updated__lt")]
    updated_before: Option<String>,
    #[serde(rename = "highlighted_at__gt")]
    highlighted_after: Option<String>,
    #[serde(rename = "highlighted_at__lt")]
    highlighted_before: Option<String>,
}

async fn list_highlights(
    client: Client,
    paging: Paging,
    Filter(given): Filter<HighlightParameters>,
) -> Result<Json<Page<ListedHighlight>>> {
    let filter = HighlightFilter {
        updated: Period::of_parameters("updated", given.updated_after, given.updated_before)?,
        highlighted: Period::of_parameters(
            "highlighted_at",
            given.highlighted_after,
            given.highlighted_before,
        )?,
        with_deleted: false,
    };
    let (count, found) = highlights::list(&client, given.book_id, filter, &paging).await?;
    Ok(Json(paging.page(count, found.into_iter().map(Whole::listed))))
}

async fn get_highlight(client: Client, Path(Id(id)): Path<Id>) -> Result<Json<ListedHighlight>> {
    Ok(Json(highlights::one(&client, id).await?.listed()))
}

async fn patch_highlight(
    client: Client,
    Path(Id(id)): Path<Id>,
    body: Upload<MAX_FORM_BYTES>,
) -> Result<Json<ListedHighlight>> {
    let fields = body.decode().await?.0.read(entry::read_patch)?;
    changing::patch(&client, id, fields).await?;
    Ok(Json(highlights::one(&client, id).await?.listed()))
}

async fn delete_highlight(client: Client, Path(Id(id)): Path<Id>) -> Result<StatusCode> {
    changing::delete(&client, id).await.map(|()| StatusCode::NO_CONTENT)
}

async fn list_tags(client: Client, Path(Id(id)): Path<Id>, paging: Paging) -> Result<Json<Page<Tag>>> {
    let tags = highlights::one(&client, id).await?.tags;
    let count = i64::try_from(tags.len()).unwrap_or_default();
    let shown = paging.offset()..paging.offset() + paging.size;
    Ok(Json(
        paging.page(count, (0..).zip(tags).filter(|(place, _)| shown.contains(place)).map(|(_, tag)| tag)),
    ))
}

async fn get_tag(client: Client, Path((Id(id), Id(tag))): Path<(Id, Id)>) -> Result<Json<Tag>> {
    let tags = highlights::one(&client, id).await?.tags;
    tags.into_iter().find(|it| it.id == tag).map(Json).ok_or_else(|| Error::not_found("tag"))
}

async fn add_tag(client: Client, Path(Id(id)): Path<Id>, form: Form) -> Result<Json<Tag>> {
    let tag = Tag::read(&form)?;
    tags::replace(&client, id, None, Some(&tag.name)).await.map(|()| Json(tag))
}

async fn rename_tag(
    client: Client,
    Path((Id(id), Id(old))): Path<(Id, Id)>,
    form: Form,
) -> Result<Json<Tag>> {
    let tag = Tag::read(&form)?;
    tags::replace(&client, id, Some(old), Some(&tag.name)).await.map(|()| Json(tag))
}

async fn delete_tag(client: Client, Path((Id(id), Id(tag))): Path<(Id, Id)>) -> Result<StatusCode> {
    tags::replace(&client, id, Some(tag), None).await.map(|()| StatusCode::NO_CONTENT)
}

#[derive(Deserialize)]
struct BookParameters {
    category: Option<String>,
    source: Option<String>,
    #[serde(rename = "updated__gt")]
    updated_after: Option<String>,
    #[serde(rename = "updated__lt")]
    updated_before: Option<String>,
    #[serde(rename = "last_highlight_at__gt")]
    highlighted_after: Option<String>,
    #[serde(rename = "last_highlight_at__lt")]
    highlighted_before: Option<String>,
}

async fn list_books(
    State(app): State<App>,
    client: Client,
    paging: Paging,
    Filter(given): Filter<BookParameters>,
) -> Result<Json<Page<ListedBook>>> {
    const WORD: TextRule = TextRule::up_to(200);
    WORD.check_parameter("category", given.category.as_deref())?;
    WORD.check_parameter("source", given.source.as_deref())?;
    let filter = BookFilter {
        updated: Period::of_parameters("updated", given.updated_after, given.updated_before)?,
        last_highlighted: Period::of_parameters(
            "last_highlight_at",
            given.highlighted_after,
            given.highlighted_before,
        )?,
        category: given.category.as_deref(),
        source: given.source.as_deref(),
        offset: paging.offset(),
        limit: Some(paging.size),
        ..BookFilter::default()
    };
    let (found, library) = (books::list(&client, filter).await?, Library::of(&app, client.workspace_id()));
    Ok(Json(paging.page(found.count, found.books.into_iter().map(|book| book.listed(&library)))))
}

async fn get_book(
    State(app): State<App>,
    client: Client,
    Path(Id(id)): Path<Id>,
) -> Result<Json<ListedBook>> {
    let book = books::list(&client, BookFilter::of_ids(&[id])).await?.books.pop();
    Ok(Json(book.ok_or_else(|| Error::not_found("book"))?.listed(&Library::of(&app, client.workspace_id()))))
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ExportParameters {
    updated_after: Option<String>,
    ids: Option<String>,
    include_deleted: Option<String>,
    page_cursor: Option<String>,
}

async fn export(
    State(app): State<App>,
    client: Client,
    Filter(given): Filter<ExportParameters>,
) -> Result<impl IntoResponse> {
    let ids = given
        .ids
        .map(|ids| ids.split(',').map(str::trim).filter(|id| !id.is_empty()).map(str::parse).collect());
    let export = Export {
        library: Library::of(&app, client.workspace_id()),
        plugin_id: client.plugin_id().unwrap_or_default().into(),
        ids: ids
            .transpose()
            .map_err(|_| Error::bad_parameter("ids", "must be ids of books, with commas between"))?,
        updated_after: Time::of_parameter("updatedAfter", given.updated_after.as_deref())?,
        // Python spells it `True`.
        with_deleted: match given.include_deleted.map(|it| it.to_ascii_lowercase()).as_deref() {
            Some("true" | "1") => true,
            Some("false" | "0") | None => false,
            Some(_) => return Err(Error::bad_parameter("includeDeleted", "must be `true` or `false`")),
        },
        cursor: match given.page_cursor.as_deref() {
            None | Some("null" | "None") => 0,
            Some(cursor) => cursor
                .parse()
                .map_err(|_| Error::bad_parameter("pageCursor", "must be a `nextPageCursor`"))?,
        },
    };
    mirror::catch_up(&client).await?;
    let body = crate::export::spool(&client, move |snapshot, out| export.write(snapshot, out)).await?;
    Ok(([(CONTENT_TYPE, "application/json")], body))
}

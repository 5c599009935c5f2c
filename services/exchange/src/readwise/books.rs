//! Sources, as books.

use excerpta_foundation::{App, Result};
use serde::Serialize;
use sqlx::PgConnection;
use url::form_urlencoded;
use uuid::Uuid;

use super::tags::Tag;
use super::time::{Period, Time};
use super::{Client, mirror, only_plugin};

#[derive(sqlx::Type)]
#[sqlx(type_name = "readwise_book")]
pub struct Book {
    pub id: i64,
    updated_at: Time,
    last_highlight_at: Option<Time>,
    pub live_count: i32,
    is_deleted: bool,
    plugin_id: String,
    key: Option<String>,
    title: String,
    author: Option<String>,
    url: Option<String>,
    category: String,
    source: String,
    cover_url: Option<String>,
}

#[derive(Default)]
pub struct BookFilter<'a> {
    pub ids: Option<&'a [i64]>,
    pub plugin_id: Option<&'a str>,
    pub updated: Period,
    pub last_highlighted: Period,
    pub category: Option<&'a str>,
    pub source: Option<&'a str>,
    pub with_deleted: bool,
    /// Lists them by id, from this one on. Otherwise the oldest come first.
    pub first_id: Option<i64>,
    pub offset: i64,
    pub limit: Option<i64>,
}

impl<'a> BookFilter<'a> {
    pub fn of_ids(ids: &'a [i64]) -> Self {
        Self { ids: Some(ids), ..Self::default() }
    }
}

pub struct Found {
    /// On all pages.
    pub count: i64,
    pub books: Vec<Book>,
}

pub async fn list(client: &Client, filter: BookFilter<'_>) -> Result<Found> {
    mirror::catch_up(client).await?;
    let mut connection = client.tenant().warm_connection().await?;
    let filter = BookFilter { plugin_id: only_plugin(client), ..filter };
    let found = find(&mut connection, client.workspace_id(), &filter).await;
    connection.finish(found)
}

pub async fn find(
    connection: &mut PgConnection,
    workspace_id: Uuid,
    filter: &BookFilter<'_>,
) -> Result<Found> {
    let found = sqlx::query_file_as!(
        Found,
        "src/readwise/books.sql",
        workspace_id,
        filter.ids,
        filter.plugin_id,
        filter.updated.after as _,
        filter.updated.before as _,
        filter.last_highlighted.after as _,
        filter.last_highlighted.before as _,
        filter.category,
        filter.source,
        filter.with_deleted,
        filter.first_id,
        filter.offset,
        filter.limit,
    );
    Ok(found.fetch_one(connection).await?)
}

/// The web app, opened on a workspace's library.
pub struct Library(String);

impl Library {
    pub fn of(app: &App, workspace_id: Uuid) -> Self {
        Self(format!("{}/w/{workspace_id}/?", app.public_url()))
    }

    pub fn link(&self, query: &[(&str, &str)]) -> String {
        form_urlencoded::Serializer::for_suffix(self.0.clone(), self.0.len()).extend_pairs(query).finish()
    }
}

/// The fields that the lists and the export call the same.
#[derive(Serialize)]
struct Shared {
    title: String,
    author: Option<String>,
    category: String,
    source: String,
    cover_image_url: Option<String>,
    source_url: Option<String>,
    asin: (),
    document_note: &'static str,
}

#[derive(Serialize)]
pub struct ListedBook {
    id: i64,
    #[serde(flatten)]
    shared: Shared,
    num_highlights: i32,
    last_highlight_at: Option<Time>,
    updated: Time,
    highlights_url: String,
    tags: [Tag; 0],
}

/// Without its highlights.
#[derive(Serialize)]
pub struct ExportedBook {
    user_book_id: i64,
    is_deleted: bool,
    readable_title: String,
    #[serde(flatten)]
    shared: Shared,
    unique_url: Option<String>,
    book_tags: [Tag; 0],
    summary: (),
    readwise_url: String,
    external_id: (),
}

impl Book {
    pub fn listed(self, library: &Library) -> ListedBook {
        ListedBook {
            id: self.id,
            num_highlights: self.live_count,
            last_highlight_at: self.last_highlight_at,
            updated: self.updated_at,
            highlights_url: self.link(library),
            tags: [],
            shared: self.into_shared(),
        }
    }

    pub fn exported(self, library: &Library) -> ExportedBook {
        ExportedBook {
            user_book_id: self.id,
            is_deleted: self.is_deleted,
            readable_title: self.title.clone(),
            unique_url: self.url.clone(),
            book_tags: [],
            summary: (),
            readwise_url: self.link(library),
            external_id: (),
            shared: self.into_shared(),
        }
    }

    fn link(&self, library: &Library) -> String {
        library.link(&[("plugin", &self.plugin_id), ("source", self.key.as_deref().unwrap_or_default())])
    }

    fn into_shared(self) -> Shared {
        let Self { title, author, category, source, cover_url, url, .. } = self;
        Shared {
            title,
            author,
            category,
            source,
            cover_image_url: cover_url,
            source_url: url,
            asin: (),
            document_note: "",
        }
    }
}

//! HTTP for imports and exports.

use axum::Json;
use axum::body::Body;
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::response::{IntoResponse, Response};
use excerpta_flashcards::transfer::decks;
use excerpta_foundation::body::Upload;
use excerpta_foundation::caller::{Allowed, Editor, Viewer};
use excerpta_foundation::params::{Id, Path, Query};
use excerpta_foundation::{App, Error, Result};
use futures_util::TryStreamExt;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Deserialize;
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::export::{self, file_names};
use crate::import::{self, DateOrder, Format, MAX_FILE_BYTES, Options, Report};

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(import_file))
        .routes(routes!(export_workspace))
        .routes(routes!(export_deck))
}

#[derive(ToSchema)]
#[schema(value_type = String, format = Binary, examples("Highlight,Title\n\"Simplify, simplify.\",Walden\n"))]
#[expect(dead_code, reason = "only the spec reads it")]
struct File(Vec<u8>);

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
enum NamedFormat {
    Kindle,
    Csv,
    Koreader,
    Excerpta,
    Auto,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
struct ImportPath {
    /// `auto` tells it from the file.
    #[param(inline)]
    format: NamedFormat,
}

#[derive(Deserialize, IntoParams)]
#[serde(rename_all = "camelCase")]
#[into_params(parameter_in = Query)]
struct ImportOptions {
    /// Give the report, and write nothing.
    #[serde(default)]
    dry_run: bool,
    /// For dates in a CSV file that could be either. The default is what the rest of their column shows.
    #[param(inline, nullable = false)]
    date_order: Option<DateOrder>,
}

/// Import a file
///
/// It is one sync, all or nothing, which can be undone. It removes nothing, and the same file again changes nothing.
#[utoipa::path(
    post, path = "/v1/imports/{format}", operation_id = "importFile", tag = "Exchange",
    security(("userToken" = ["editor"])), params(ImportPath, ImportOptions),
    request_body(content = File, content_type = "application/octet-stream"),
    responses(
        (status = 200, description = "What came in, and what did not.", body = Report),
        (status = 409, description = "`other_origin`: a plugin of the export has another's id here."),
        (status = 413, description = "`body_too_large`: more than 1 GiB once decoded."),
        (status = 422, description = "`file_of_another_kind`, `file_not_utf8`, or `file_invalid` with its line."),
    ),
)]
async fn import_file(
    editor: Allowed<Editor>,
    Path(ImportPath { format }): Path<ImportPath>,
    Query(ImportOptions { dry_run, date_order }): Query<ImportOptions>,
    body: Upload<MAX_FILE_BYTES>,
) -> Result<Json<Report>> {
    let format = match format {
        NamedFormat::Kindle => Some(Format::Kindle),
        NamedFormat::Csv => Some(Format::Csv),
        NamedFormat::Koreader => Some(Format::Koreader),
        NamedFormat::Excerpta => Some(Format::Excerpta),
        NamedFormat::Auto => None,
    };
    import::import(&editor, body.streamed().await, Options { format, date_order, dry_run }).await.map(Json)
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
enum ExportFormat {
    Excerpta,
    Csv,
    Markdown,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
struct ExportPath {
    #[param(inline)]
    format: ExportFormat,
}

/// Export the workspace
///
/// `excerpta` holds its excerpts, notes, decks and cards, and your own reviews. `csv` holds the live excerpts, and
/// `markdown` is a ZIP with a file for each source and note. Each is of one moment.
#[utoipa::path(
    get, path = "/v1/exports/{format}", operation_id = "exportWorkspace", tag = "Exchange",
    security(("userToken" = ["viewer"])), params(ExportPath),
    responses((
        status = 200, description = "The file.",
        content((File = "application/octet-stream"), (File = "text/csv"), (File = "application/zip")),
    )),
)]
async fn export_workspace(
    member: Allowed<Viewer>,
    Path(ExportPath { format }): Path<ExportPath>,
) -> Result<Response> {
    let (body, media_type, extension) = match format {
        ExportFormat::Excerpta => {
            (export::stream(&member, export::archive::write).await?, "application/octet-stream", "jsonl")
        }
        ExportFormat::Csv => {
            (export::stream(&member, export::csv::write).await?, "text/csv; charset=utf-8", "csv")
        }
        ExportFormat::Markdown => {
            (export::stream(&member, export::markdown::write).await?, "application/zip", "zip")
        }
    };
    Ok(download(body, media_type, &format!("excerpta-{}.{extension}", jiff::Timestamp::now().strftime("%F"))))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
struct DeckPath {
    #[param(value_type = String)]
    id: Id,
}

/// Export a deck to Anki
///
/// Its cards are new there. Importing a later export into Anki updates their notes.
#[utoipa::path(
    get, path = "/v1/decks/{id}/export", operation_id = "exportDeck", tag = "Exchange",
    security(("userToken" = ["viewer"])), params(DeckPath),
    responses((status = 200, description = "An `.apkg` file.", body = File, content_type = "application/octet-stream")),
)]
async fn export_deck(member: Allowed<Viewer>, Path(DeckPath { id }): Path<DeckPath>) -> Result<Response> {
    let mut connection = member.tenant().warm_connection().await?;
    let found: Result<Vec<_>> = decks(&mut connection, member.workspace_id(), Some(*id)).try_collect().await;
    let deck = connection.finish(found)?.pop().ok_or_else(|| Error::not_found("deck"))?;
    let name = format!("{}.apkg", file_names::safe(&deck.name));
    let body =
        export::stream(&member, move |snapshot, out| export::anki::write(snapshot, &deck, out)).await?;
    Ok(download(body, "application/octet-stream", &name))
}

fn download(body: Body, media_type: &str, name: &str) -> Response {
    let plain = name.replace(|it: char| !it.is_ascii() || it == '%', "_");
    let disposition = format!(
        r#"attachment; filename="{plain}"; filename*=UTF-8''{}"#,
        utf8_percent_encode(name, NON_ALPHANUMERIC)
    );
    ([(CONTENT_TYPE, media_type), (CONTENT_DISPOSITION, &disposition)], body).into_response()
}

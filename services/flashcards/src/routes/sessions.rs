//! Card sessions.

use std::time::Duration;

use axum::Json;
use axum::extract::State;
use excerpta_foundation::body::{Field, Form};
use excerpta_foundation::caller::{Allowed, AnyPlugin, Editor};
use excerpta_foundation::error::Kind;
use excerpta_foundation::idempotency::{Answer, IdempotencyKey};
use excerpta_foundation::paging::{Page, PagingByName};
use excerpta_foundation::params::{Path, Query};
use excerpta_foundation::validation::Validate;
use excerpta_foundation::write::Lock;
use excerpta_foundation::{App, Error, Result, rights};
use serde::Deserialize;
use utoipa::{IntoParams, ToSchema};

use super::{IdPath, card_schemas, schemas};
use crate::content::passage::Passage;
use crate::generation::{self, Drafts};
use crate::sessions::{self, OpenCardSession, Session, SessionMode, SessionStatus};

const MAX_WAIT_SECONDS: u64 = 300;

rights! {
    /// A plugin reaches only its own sessions.
    pub UseSession = Editor or [];
}

/// Propose a passage to make cards from
///
/// Send the user to the `url`, and wait for the session. It is cancelled after an hour in which no user
/// touched it, and when the plugin is disabled. The mode `ai` needs `ai:flashcardGeneration`, and ends
/// with that grant.
#[utoipa::path(
    post, path = "/v1/card-sessions", operation_id = "openCardSession", tag = "Card sessions",
    security(("pluginToken" = [])), params(IdempotencyKey), request_body = schemas::NewCardSession,
    responses(
        (status = 201, description = "The session.", body = schemas::CardSession),
        (status = 409, description = "`session_already_open`: a plugin has one at a time."),
        (status = 422, description = "`content_blank`."),
    ),
)]
pub async fn open(
    plugin: Allowed<AnyPlugin>,
    State(app): State<App>,
    key: IdempotencyKey,
    body: Form,
) -> Result<Answer> {
    let (passage, mode) =
        Passage::from_form(&body, &["mode"], |body| body.optional("mode").and_then(Field::choice))?;
    let mode = mode.unwrap_or_default();
    key.attempt(&plugin, body.as_bytes())
        .write(Lock::Workspace, async |write| {
            Answer::created(&sessions::open(write, &app, passage, mode).await?)
        })
        .await
}

/// List the open card sessions
///
/// A plugin gets only its own, as it needs after a restart.
#[utoipa::path(
    get, path = "/v1/card-sessions", operation_id = "listCardSessions", tag = "Card sessions",
    security(("userToken" = ["editor"]), ("pluginToken" = [])), params(PagingByName),
    responses((status = 200, description = "The sessions, by plugin id.", body = Page<OpenCardSession>)),
)]
pub async fn list(caller: Allowed<UseSession>, paging: PagingByName) -> Result<Json<Page<OpenCardSession>>> {
    sessions::list_open(&caller, &paging).await.map(Json)
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Patience {
    /// Answer once the session is closed, or after this many seconds.
    #[serde(default)]
    #[param(maximum = 300)]
    wait: u64,
}

/// Read a card session, or wait for it to close
///
/// A plugin reads only its own. A session is kept for a day after it closes.
#[utoipa::path(
    get, path = "/v1/card-sessions/{id}", operation_id = "getCardSession", tag = "Card sessions",
    security(("userToken" = ["editor"]), ("pluginToken" = [])), params(IdPath, Patience),
    responses((status = 200, description = "The session, with the cards saved so far.", body = schemas::CardSession)),
)]
pub async fn get(
    mut caller: Allowed<UseSession>,
    State(app): State<App>,
    Path(path): Path<IdPath>,
    Query(Patience { wait }): Query<Patience>,
) -> Result<Json<Session>> {
    if wait > MAX_WAIT_SECONDS {
        return Err(Error::bad_parameter("wait", format!("must be at most {MAX_WAIT_SECONDS}")));
    }
    if wait > 0 {
        tokio::select! {
            () = sessions::until_closed(&caller, *path.id) => {}
            reason = caller.lost() => return Err(reason),
            () = tokio::time::sleep(Duration::from_secs(wait)) => {}
            () = app.stopping() => {}
        }
        caller = caller.renewed().await?;
    }
    Session::get(&caller, &app, *path.id).await.map(Json)
}

/// Have your model draft cards in a session
///
/// It counts against the plugin's quota, and is broken off if the session closes.
#[utoipa::path(
    post, path = "/v1/card-sessions/{id}/drafts", operation_id = "draftInCardSession", tag = "Card sessions",
    security(("userToken" = ["editor"])), params(IdPath),
    responses(
        (status = 200, description = "The drafts. Nothing is saved.", body = schemas::Drafts),
        (status = 409, description = "`session_closed`, `session_manual` or `model_not_assigned`."),
        schemas::GenerationFailures,
    ),
)]
pub async fn generate(
    editor: Allowed<Editor>,
    State(app): State<App>,
    Path(path): Path<IdPath>,
) -> Result<Json<Drafts>> {
    let session = Session::get(&editor, &app, *path.id).await?.require_open()?;
    if session.mode != SessionMode::Ai {
        return Err(Error::new(
            Kind::Conflict,
            "session_manual",
            "The plugin opened this session for manual cards.",
        ));
    }
    let passage = session.passage()?;
    tokio::select! {
        drafts = generation::generate(&app, &editor, &passage, Some(&session.plugin_id)) => drafts.map(Json),
        () = sessions::until_closed(&editor, *path.id) => Err(sessions::closed()),
    }
}

/// Save a card in a session
///
/// Without `deckId` or `references`, the card gets the session's.
#[utoipa::path(
    post, path = "/v1/card-sessions/{id}/cards", operation_id = "saveCardInSession", tag = "Card sessions",
    security(("userToken" = ["editor"])), params(IdPath, IdempotencyKey), request_body = card_schemas::NewCard,
    responses(
        (status = 201, description = "The card.", body = card_schemas::Card),
        (status = 409, description = "`session_closed`, or `session_full` after 100 cards."),
    ),
)]
pub async fn save(
    editor: Allowed<Editor>,
    State(app): State<App>,
    Path(path): Path<IdPath>,
    key: IdempotencyKey,
    card: Form,
) -> Result<Answer> {
    key.attempt(&editor, card.as_bytes())
        .write(Lock::Workspace, async |write| {
            let session =
                Session::find(write.connection, write.caller, &app, *path.id).await?.require_open()?;
            Answer::created_with_etag(&session.save(write, &card).await?)
        })
        .await
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"status": "cancelled"})))]
pub struct Closing {
    #[schema(inline)]
    status: Ending,
}

/// A plugin may only cancel.
#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
enum Ending {
    Completed,
    Cancelled,
}

impl Validate for Closing {}

/// Complete or cancel a card session
///
/// The cards that were saved stay.
#[utoipa::path(
    post, path = "/v1/card-sessions/{id}/close", operation_id = "closeCardSession", tag = "Card sessions",
    security(("userToken" = ["editor"]), ("pluginToken" = [])), params(IdPath), request_body = Closing,
    responses(
        (status = 200, description = "The session.", body = schemas::CardSession),
        (status = 409, description = "`session_closed`: it ended the other way."),
    ),
)]
pub async fn close(
    caller: Allowed<UseSession>,
    State(app): State<App>,
    Path(path): Path<IdPath>,
    body: Form,
) -> Result<Json<Session>> {
    let status = match body.valid::<Closing>()?.status {
        Ending::Completed => SessionStatus::Completed,
        Ending::Cancelled => SessionStatus::Cancelled,
    };
    let closed = caller.write(Lock::Workspace, async |write| {
        Session::find(write.connection, write.caller, &app, *path.id).await?.close(write, status).await
    });
    closed.await.map(Json)
}

//! Card sessions: a plugin proposes a passage, and the user makes the cards. So the plugin needs no
//! permission for cards, and sees only those that were saved here.

use excerpta_foundation::body::{Form, Object};
use excerpta_foundation::caller::{Caller, GenerateCards, Right, WATCH_INTERVAL};
use excerpta_foundation::database::Database;
use excerpta_foundation::error::Kind;
use excerpta_foundation::json::quoted;
use excerpta_foundation::paging::{Page, PagingByName};
use excerpta_foundation::write::Write;
use excerpta_foundation::{App, Error, Result};
use serde::{Deserialize, Serialize};
use sqlx::PgConnection;
use utoipa::ToSchema;
use uuid::Uuid;

use crate::cards::{self, Card};
use crate::content::NewCard;
use crate::content::passage::Passage;
use crate::json_text::JsonText;
use crate::rules::MAX_SESSION_CARDS;

pub const SESSION_PAGE_PATH: &str = "/card-sessions/{id}";

/// In `ai`, the user can also have their model draft the cards.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, ToSchema, sqlx::Type)]
#[serde(rename_all = "lowercase")]
#[sqlx(type_name = "card_session_mode", rename_all = "lowercase")]
pub enum SessionMode {
    #[default]
    Manual,
    Ai,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, ToSchema, sqlx::Type)]
#[serde(rename_all = "lowercase")]
#[sqlx(type_name = "card_session_status", rename_all = "lowercase")]
pub enum SessionStatus {
    Open,
    Completed,
    Cancelled,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Session {
    id: Uuid,
    url: String,
    status: SessionStatus,
    pub mode: SessionMode,
    pub plugin_id: String,
    title: Option<String>,
    content: JsonText,
    deck_id: Option<Uuid>,
    references: JsonText,
    cards: Vec<Card>,
}

pub async fn open(write: &mut Write<'_>, app: &App, passage: Passage, mode: SessionMode) -> Result<Session> {
    if mode == SessionMode::Ai {
        GenerateCards::check(write.caller)?;
    }
    passage.check(write).await?;
    write.reserve(1, passage.content.as_str().len() + passage.references.json.as_str().len()).await?;
    let plugin_id = write.caller.plugin_id();
    sqlx::query!("select from cancel_lapsed_sessions($1, $2)", write.workspace_id, plugin_id)
        .execute(&mut *write.connection)
        .await?;
    // With nothing to change, the update still gives the id of the session that is in the way.
    let id = Uuid::new_v4();
    let open = sqlx::query_scalar!(
        r#"insert into card_sessions (workspace_id, id, plugin_id, mode, deck_id, title, content, "references")
           select $1, $2, plugin_id, $4, $5, $6, $7, $8
           from installations where workspace_id = $1 and plugin_id = $3 for key share
           on conflict (workspace_id, plugin_id) where status = 'open' do update set status = 'open'
           returning id"#,
        write.workspace_id,
        id,
        plugin_id,
        mode as SessionMode,
        passage.deck_id.map(|id| *id),
        passage.title,
        passage.content.as_str(),
        passage.references.json.as_str(),
    );
    let open = open
        .fetch_optional(&mut *write.connection)
        .await?
        .ok_or_else(|| Error::not_found("installed plugin"))?;
    if open != id {
        let detail = format!("This plugin's card session {open} is still open. Wait for it, or cancel it.");
        return Err(Error::new(Kind::Conflict, "session_already_open", detail));
    }
    Session::find(write.connection, write.caller, app, id).await
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(examples(json!({"id": "9b2e6f1c-47ad-4c3e-8f50-2d71a6c0e94b", "pluginId": "example.reader", "title": "Mechanics"})))]
pub struct OpenCardSession {
    #[schema(value_type = String)]
    id: Uuid,
    plugin_id: String,
    #[schema(required)]
    title: Option<String>,
}

pub async fn list_open(caller: &Caller, paging: &PagingByName) -> Result<Page<OpenCardSession>> {
    let sessions = sqlx::query_as!(
        OpenCardSession,
        r#"select id as "id!", plugin_id as "plugin_id!", title from live_card_sessions
           where workspace_id = $1 and ($2::text is null or plugin_id = $2) and plugin_id > $3
           order by plugin_id limit $4"#,
        caller.workspace_id(),
        caller.plugin_id(),
        paging.after,
        paging.rows_to_fetch(),
    );
    Ok(paging.page(caller.tenant().fetch_all(sessions).await?, |session| session.plugin_id.clone()))
}

impl Session {
    /// A user's look at it counts as activity, and a plugin's does not.
    pub async fn get(caller: &Caller, app: &App, id: Uuid) -> Result<Self> {
        let mut connection = caller.tenant().warm_connection().await?;
        if caller.plugin_id().is_none() {
            touch(&mut connection, caller, id, &[]).await?;
        }
        let session = Self::find(&mut connection, caller, app, id).await;
        connection.finish(session)
    }

    pub async fn find(connection: &mut PgConnection, caller: &Caller, app: &App, id: Uuid) -> Result<Self> {
        let row = sqlx::query!(
            r#"select case
                       when status <> 'open' or exists (select from live_card_sessions where workspace_id = $1 and id = $2)
                       then status else 'cancelled'
                   end as "status!: SessionStatus",
                   mode as "mode: SessionMode", plugin_id, title, deck_id,
                   content as "content: JsonText", "references" as "references: JsonText", array(
                       select card from unnest(card_ids) as saved, lateral (
                           select cards as card from cards where workspace_id = $1 and id = saved limit 1
                       ) as found
                   ) as "cards!: Vec<Card>"
               from card_sessions where workspace_id = $1 and id = $2 and ($3::text is null or plugin_id = $3)"#,
            caller.workspace_id(),
            id,
            caller.plugin_id(),
        );
        let row = row.fetch_optional(connection).await?.ok_or_else(|| Error::not_found("card session"))?;
        let page = SESSION_PAGE_PATH.replace("{id}", &id.to_string());
        Ok(Self {
            id,
            url: format!("{}{page}?workspace={}", app.public_url(), caller.workspace_id()),
            status: row.status,
            mode: row.mode,
            plugin_id: row.plugin_id,
            title: row.title,
            content: row.content,
            deck_id: row.deck_id,
            references: row.references,
            cards: row.cards,
        })
    }

    pub fn require_open(self) -> Result<Self> {
        if self.status == SessionStatus::Open { Ok(self) } else { Err(closed()) }
    }

    /// What the plugin proposed.
    pub fn passage(&self) -> Result<Passage> {
        let title = self.title.as_deref().map_or_else(|| "null".into(), quoted);
        let (content, references) = (self.content.as_str(), self.references.as_str());
        let form =
            Form::new(&format!(r#"{{"title":{title},"content":{content},"references":{references}}}"#));
        let (passage, ()) = Passage::from_form(&form, &[], |_| ())?;
        Ok(Passage { deck_id: self.deck_id.map(Into::into), ..passage })
    }

    /// A card that names no deck or no references gets the session's.
    pub async fn save(self, write: &mut Write<'_>, card: &Form) -> Result<Card> {
        if self.cards.len() >= MAX_SESSION_CARDS {
            let detail = format!("A card session holds at most {MAX_SESSION_CARDS} cards.");
            return Err(Error::new(Kind::Conflict, "session_full", detail));
        }
        let deck_id = JsonText::of(&self.deck_id);
        let mut defaults = vec![("deckId", deck_id.as_str()), ("references", self.references.as_str())];
        let filled_in = card.read(|card: Object<'_>| {
            defaults.retain(|(name, _)| card.optional(name).is_none());
            Some(card.with(&defaults))
        });
        let card = cards::create(write, NewCard::from_json(&filled_in?)?, None).await?;
        if touch(write.connection, write.caller, self.id, &[card.id]).await? {
            Ok(card)
        } else {
            Err(closed())
        }
    }

    /// Closing it again in the same way changes nothing.
    pub async fn close(self, write: &mut Write<'_>, status: SessionStatus) -> Result<Self> {
        if write.caller.plugin_id().is_some() && status == SessionStatus::Completed {
            return Err(Error::permission_denied(
                "A plugin may cancel its card session, but only a user completes it.",
            ));
        }
        if self.status == status {
            return Ok(self);
        }
        let session = self.require_open()?;
        sqlx::query!(
            "update card_sessions set status = $3, active_at = now() where workspace_id = $1 and id = $2",
            write.workspace_id,
            session.id,
            status as SessionStatus,
        )
        .execute(&mut *write.connection)
        .await?;
        Ok(Self { status, ..session })
    }
}

/// Notes a user's activity, and any cards that it saved. It says whether the session is still open.
async fn touch(connection: &mut PgConnection, user: &Caller, id: Uuid, saved: &[Uuid]) -> Result<bool> {
    let touched = sqlx::query!(
        "update card_sessions set active_at = now(), card_ids = card_ids || $3::uuid[]
         where workspace_id = $1 and id = $2 and status = 'open'
             and exists (select from live_card_sessions where workspace_id = $1 and id = $2)",
        user.workspace_id(),
        id,
        saved,
    );
    Ok(touched.execute(connection).await?.rows_affected() > 0)
}

/// Waits until the session is no longer open, whichever node closes it. A look that the database cannot
/// answer is made again.
pub async fn until_closed(caller: &Caller, id: Uuid) {
    loop {
        let open = sqlx::query!(
            "select id from live_card_sessions
             where workspace_id = $1 and id = $2 and ($3::text is null or plugin_id = $3)",
            caller.workspace_id(),
            id,
            caller.plugin_id(),
        );
        if caller.tenant().fetch_all(open).await.is_ok_and(|open| open.is_empty()) {
            return;
        }
        tokio::time::sleep(WATCH_INTERVAL).await;
    }
}

pub async fn forget_old_sessions(database: &Database) -> Result<()> {
    sqlx::query!("delete from card_sessions where active_at < now() - interval '1 day'")
        .execute(database.pool())
        .await?;
    Ok(())
}

pub fn closed() -> Error {
    Error::new(Kind::Conflict, "session_closed", "The card session is no longer open.")
}

//! Decks, and what each holds for the member who asks.

use excerpta_foundation::caller::Caller;
use excerpta_foundation::changes::Subject;
use excerpta_foundation::error::Kind;
use excerpta_foundation::etag::{Preconditions, Versioned};
use excerpta_foundation::paging::{Page, PagingById};
use excerpta_foundation::secret::now_ms;
use excerpta_foundation::validation::{Validate, Violations};
use excerpta_foundation::write::Write;
use excerpta_foundation::{Error, Result};
use serde::{Deserialize, Serialize};
use sqlx::PgConnection;
use utoipa::ToSchema;
use uuid::Uuid;

use crate::rules::{DeckDescription, DeckName};

pub const MUST_BE_A_DECK: &str = "must be the id of a deck in this workspace";

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(examples(json!({
    "id": "01a4f2b2-88c1-7e05-a3d9-64f0b1c7e52a", "name": "Mechanics", "description": "", "cardCount": 40, "version": 1,
    "counts": {"due": 6, "new": 25, "newToday": 20, "suspended": 1},
    "createdAt": 1_798_408_000_000_i64, "updatedAt": 1_798_408_000_000_i64,
})))]
pub struct Deck {
    #[schema(value_type = String)]
    pub id: Uuid,
    name: String,
    description: String,
    card_count: i32,
    /// The calling member's own. A plugin gets none.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    counts: Option<DeckCounts>,
    /// Counts the edits of its name and description. In quotes, it is the ETag.
    version: i32,
    created_at: i64,
    updated_at: i64,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct DeckCounts {
    /// Cards that were reviewed before, and are due now.
    due: i64,
    /// Cards that are neither reviewed nor suspended.
    new: i32,
    /// As many of those as today's limit has room for. The deck's queue holds `due` and these.
    new_today: i32,
    suspended: i32,
}

impl Versioned for Deck {
    fn version(&self) -> i32 {
        self.version
    }
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"name": "Mechanics"})))]
pub struct NewDeck {
    #[schema(value_type = DeckName)]
    name: String,
    #[schema(value_type = Option<DeckDescription>)]
    description: Option<String>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"description": "Forces and motion"})))]
pub struct DeckChange {
    #[schema(value_type = Option<DeckName>)]
    name: Option<String>,
    #[schema(value_type = Option<DeckDescription>)]
    description: Option<String>,
}

impl Validate for NewDeck {
    fn validate(&self, violations: &mut Violations) {
        DeckChange { name: Some(self.name.clone()), description: self.description.clone() }
            .validate(violations);
    }
}

impl Validate for DeckChange {
    fn validate(&self, violations: &mut Violations) {
        violations.check("/name", DeckName::RULE.check_optional(self.name.as_deref()));
        violations.check("/description", DeckDescription::RULE.check_optional(self.description.as_deref()));
    }
}

pub async fn create(write: &mut Write<'_>, deck: NewDeck) -> Result<Deck> {
    write.reserve(1, deck.name.len() + deck.description.as_ref().map_or(0, String::len)).await?;
    let id = Uuid::now_v7();
    sqlx::query!(
        "insert into decks (workspace_id, id, name, description, created_at, updated_at)
         values ($1, $2, $3, $4, $5, $5)",
        write.workspace_id,
        id,
        deck.name,
        deck.description.unwrap_or_default(),
        now_ms(),
    )
    .execute(&mut *write.connection)
    .await?;
    write.changes.add(Subject::Deck, [id]);
    find(write.connection, write.caller, id).await
}

/// The oldest deck with this name, or else a new one.
pub async fn named(write: &mut Write<'_>, name: &str) -> Result<Uuid> {
    let name = DeckName::RULE.cut(name);
    let found = sqlx::query_scalar!(
        "select id from decks where workspace_id = $1 and name = $2 order by id limit 1",
        write.workspace_id,
        name,
    );
    match found.fetch_optional(&mut *write.connection).await? {
        Some(id) => Ok(id),
        None => Ok(create(write, NewDeck { name: name.into(), description: None }).await?.id),
    }
}

pub async fn exists(write: &mut Write<'_>, id: Uuid) -> Result<bool> {
    let found =
        sqlx::query!("select id from decks where workspace_id = $1 and id = $2", write.workspace_id, id);
    Ok(found.fetch_optional(&mut *write.connection).await?.is_some())
}

pub async fn update(
    write: &mut Write<'_>,
    id: Uuid,
    guard: &Preconditions,
    change: DeckChange,
) -> Result<Deck> {
    guard.check(find(write.connection, write.caller, id).await?.revision())?;
    sqlx::query!(
        "update decks
         set name = coalesce($3, name), description = coalesce($4, description), version = version + 1,
             updated_at = $5
         where workspace_id = $1 and id = $2",
        write.workspace_id,
        id,
        change.name,
        change.description,
        now_ms(),
    )
    .execute(&mut *write.connection)
    .await?;
    write.changes.add(Subject::Deck, [id]);
    find(write.connection, write.caller, id).await
}

pub async fn delete(write: &mut Write<'_>, id: Uuid, guard: &Preconditions, with_cards: bool) -> Result<()> {
    let deck = find(write.connection, write.caller, id).await?;
    guard.check(deck.revision())?;
    if deck.card_count > 0 && !with_cards {
        let detail =
            "The deck has cards. Move them, or add `?withCards=true` to delete them and their reviews.";
        return Err(Error::new(Kind::Conflict, "deck_not_empty", detail));
    }
    let cards = sqlx::query_scalar!(
        r#"with deck as (delete from decks where workspace_id = $1 and id = $2)
           select array(
               select id from cards, delete_card($1, id) where workspace_id = $1 and deck_id = $2
           ) as "cards!""#,
        write.workspace_id,
        id,
    );
    write.changes.add(Subject::Card, cards.fetch_one(&mut *write.connection).await?);
    write.changes.add(Subject::Deck, [id]);
    Ok(())
}

pub async fn get(caller: &Caller, id: Uuid) -> Result<Deck> {
    let mut connection = caller.tenant().warm_connection().await?;
    let deck = find(&mut connection, caller, id).await;
    connection.finish(deck)
}

pub async fn list(caller: &Caller, paging: &PagingById) -> Result<Page<Deck>> {
    let first = Uuid::from_u128(paging.after.as_u128().saturating_add(1));
    let mut connection = caller.tenant().warm_connection().await?;
    let decks = select(&mut connection, caller, [first, Uuid::max()], paging.rows_to_fetch()).await;
    Ok(paging.page(connection.finish(decks)?, |deck| deck.id))
}

async fn find(connection: &mut PgConnection, caller: &Caller, id: Uuid) -> Result<Deck> {
    select(connection, caller, [id, id], 1).await?.pop().ok_or_else(|| Error::not_found("deck"))
}

async fn select(
    connection: &mut PgConnection,
    caller: &Caller,
    [first, last]: [Uuid; 2],
    limit: i64,
) -> sqlx::Result<Vec<Deck>> {
    let member = caller.plugin_id().is_none().then(|| caller.user_id());
    let decks = sqlx::query!(
        r#"select d.id, name, description, card_count, version, created_at, updated_at,
               new_count as "new!", new_today as "new_today!", suspended_count as "suspended!", (
                   select coalesce(sum(count), 0) from due_days
                   where workspace_id = $1 and deck_id = d.id and user_id = $2 and day < day_of($6)
               ) + (
                   select count(*) from schedules
                   where workspace_id = $1 and user_id = $2 and deck_id = d.id and queued_for between day_of($6) and $6
               ) as "due!"
           from decks d, deck_standing($1, $2, d.id, d.card_count)
           where d.workspace_id = $1 and d.id between $3 and $4
           order by d.id limit $5"#,
        caller.workspace_id(),
        member,
        first,
        last,
        limit,
        now_ms(),
    );
    let decks = decks.map(|row| Deck {
        id: row.id,
        name: row.name,
        description: row.description,
        card_count: row.card_count,
        counts: member.map(|_| DeckCounts {
            due: row.due,
            new: row.new,
            new_today: row.new_today,
            suspended: row.suspended,
        }),
        version: row.version,
        created_at: row.created_at,
        updated_at: row.updated_at,
    });
    decks.fetch_all(connection).await
}

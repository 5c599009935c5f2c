//! Reads and lists cards.

use excerpta_foundation::caller::Caller;
use excerpta_foundation::paging::{Page, PagingOfTexts, Pair};
use excerpta_foundation::params::Id;
use excerpta_foundation::tags::Tag;
use excerpta_foundation::{Error, Result};
use serde::Deserialize;
use sqlx::PgConnection;
use utoipa::IntoParams;
use uuid::Uuid;

use super::Card;
use crate::content::CardType;

/// Its key is a card's id and the next position, because a deck is listed by position.
pub type CardPaging = PagingOfTexts<Pair<Uuid, i64>>;

#[derive(Deserialize, IntoParams)]
#[serde(rename_all = "camelCase")]
#[into_params(parameter_in = Query)]
pub struct CardFilter {
    /// Only the cards of this deck.
    #[param(value_type = String, required = false)]
    pub(super) deck_id: Option<Id>,
    /// Only cards with this tag.
    #[param(value_type = Tag, inline, required = false)]
    pub(super) tag: Option<String>,
    /// Only cards of this type.
    #[param(inline, nullable = false)]
    pub(super) r#type: Option<CardType>,
}

pub async fn find(connection: &mut PgConnection, workspace_id: Uuid, id: Uuid) -> Result<Card> {
    sqlx::query_scalar!(
        r#"select cards as "card!: Card" from cards where workspace_id = $1 and id = $2"#,
        workspace_id,
        id
    )
    .fetch_optional(connection)
    .await?
    .ok_or_else(|| Error::not_found("card"))
}

pub async fn get(caller: &Caller, id: Uuid) -> Result<Card> {
    let mut connection = caller.tenant().warm_connection().await?;
    let card = find(&mut connection, caller.workspace_id(), id).await;
    connection.finish(card)
}

pub async fn list(caller: &Caller, filter: CardFilter, paging: CardPaging) -> Result<Page<Card>> {
    Tag::RULE.check_parameter("tag", filter.tag.as_deref())?;
    let Pair(after, first_position) = paging.after;
    // One branch runs: the one whose index serves the first of deck, tag and type that is given.
    let cards = sqlx::query!(
        r#"(
               select cards as "card!: Card" from cards
               where workspace_id = $1 and deck_id = $2 and position >= $6
                   and ($3::text is null or $3 = any(tags)) and ($4::card_type is null or type = $4)
               order by position limit $7
           ) union all (
               select card from card_tags t, lateral (
                   select cards as card, type from cards where workspace_id = $1 and id = t.card_id limit 1
               ) as tagged
               where $2 is null and t.workspace_id = $1 and tag = $3 and card_id > $5 and ($4 is null or type = $4)
               order by card_id limit $7
           ) union all (
               select cards from cards
               where $2 is null and $3 is null and workspace_id = $1 and type = $4 and id > $5
               order by id limit $7
           ) union all (
               select cards from cards
               where $2 is null and $3 is null and $4 is null and workspace_id = $1 and id > $5
               order by id limit $7
           )"#,
        caller.workspace_id(),
        filter.deck_id.map(|id| *id),
        filter.tag,
        filter.r#type as Option<CardType>,
        after,
        first_position,
        paging.rows_to_fetch(),
    );
    let cards = cards.map(|row| (Pair(row.card.id, row.card.position + 1), row.card));
    paging.fetch(caller.tenant(), cards, Card::bytes).await
}

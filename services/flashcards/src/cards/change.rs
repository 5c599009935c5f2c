//! Edits, moves and deletes a card.

use excerpta_foundation::body::{Form, Object, read_fields};
use excerpta_foundation::changes::Subject;
use excerpta_foundation::etag::{Preconditions, Versioned};
use excerpta_foundation::secret::now_ms;
use excerpta_foundation::validation::Violations;
use excerpta_foundation::write::Write;
use excerpta_foundation::{Result, json};
use uuid::Uuid;

use super::{Card, create, find};
use crate::content::nodes::Nodes;
use crate::content::{self, CardType, NewCard};
use crate::decks::MUST_BE_A_DECK;
use crate::json_text::JsonText;

/// Each field of `change` takes the place of the card's own, and the result must be a good card.
pub async fn update(write: &mut Write<'_>, id: Uuid, guard: &Preconditions, change: &Form) -> Result<Card> {
    let old = find(write.connection, write.workspace_id, id).await?;
    guard.check(old.revision())?;
    let changed = changed(&old, change)?;

    let mut violations = Violations::default();
    changed.references.check(write, &old.cites, &mut violations).await?;
    let fresh = Card::new(write.workspace_id, old.position, now_ms(), changed);
    let card =
        Card { id, created_at: old.created_at, version: old.version + 1, made_from: old.made_from, ..fresh };
    if card.deck_id != old.deck_id && !move_to(write, &old, card.deck_id).await? {
        violations.add("/deckId", MUST_BE_A_DECK);
    }
    violations.into_result()?;
    write.reserve(1, card.bytes()).await?;
    write.changes.add(Subject::Card, [id]);
    if card.deck_id != old.deck_id {
        write.changes.add(Subject::Deck, [old.deck_id, card.deck_id]);
    }

    sqlx::query!(
        r#"with deck as (update decks set card_bytes = card_bytes + $5 where workspace_id = $1 and id = $4)
           update cards
           set (updated_at, version, type, difficulty, prompt, detail, data, "references", tags, cites) = (
               select updated_at, version, type, difficulty, prompt, detail, data, "references", tags, cites
               from (select ($3::cards).*) as changed
           )
           where workspace_id = $1 and id = $2"#,
        write.workspace_id,
        id,
        &card as &Card,
        card.deck_id,
        card.footprint() - old.footprint(),
    )
    .execute(&mut *write.connection)
    .await?;
    if (&card.tags, &card.cites) != (&old.tags, &old.cites) {
        sqlx::query!(
            "select from unindex_card($1, $2, $3, $4)",
            write.workspace_id,
            id,
            &old.tags,
            &old.cites
        )
        .execute(&mut *write.connection)
        .await?;
        create::index(write, std::slice::from_ref(&card)).await?;
    }
    Ok(card)
}

fn changed(old: &Card, change: &Form) -> Result<NewCard, Violations> {
    let stored = JsonText::of(old);
    let mut merged = change.read(|change| {
        let fields: Vec<_> = change.fields().map(|(name, field)| (name, field.json())).collect();
        read_fields(stored.as_str(), |stored| Some(stored.with(&fields))).ok()
    })?;
    if old.r#type == CardType::Cloze
        && let Ok(supplied) = read_fields(stored.as_str(), content::supplied_blanks_of)
        && let Ok(without) = read_fields(&merged, |card| without_blanks(card, &supplied))
    {
        merged = without;
    }
    NewCard::from_json(&merged)
}

/// Blanks that the old prompt supplied, and that the change leaves alone, are the new prompt's to supply.
fn without_blanks(card: Object<'_>, supplied: &JsonText) -> Option<String> {
    let data = card.optional("data")?.object()?;
    // A client that sends the card back may have put the keys in another order.
    let [sent, supplied] = [data.optional("blanks")?.json(), supplied.as_str()].map(json::parse_repaired);
    let has_blank_nodes = !Nodes::read(card.optional("prompt")?)?.blanks.is_empty();
    (sent == supplied && has_blank_nodes && card.optional("type")?.json() == r#""cloze""#)
        .then(|| card.with(&[("data", &data.with(&[("blanks", "null")]))]))
}

/// Whether there is such a deck.
async fn move_to(write: &mut Write<'_>, card: &Card, deck: Uuid) -> Result<bool> {
    let moved = sqlx::query_scalar!(
        r#"select move_card($1, $2, $3, $4) as "moved!""#,
        write.workspace_id,
        card.id,
        card.footprint(),
        deck
    );
    Ok(moved.fetch_one(&mut *write.connection).await?)
}

pub async fn delete(write: &mut Write<'_>, id: Uuid, guard: &Preconditions) -> Result<()> {
    let card = find(write.connection, write.workspace_id, id).await?;
    guard.check(card.revision())?;
    write.changes.add(Subject::Card, [id]);
    write.changes.add(Subject::Deck, [card.deck_id]);
    sqlx::query!("select from leave_deck($1, $2, $3)", write.workspace_id, id, card.footprint())
        .execute(&mut *write.connection)
        .await?;
    sqlx::query!("select from delete_card($1, $2)", write.workspace_id, id)
        .execute(&mut *write.connection)
        .await?;
    Ok(())
}

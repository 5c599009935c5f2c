//! Stores new cards, by `COPY` whatever their number.

use std::collections::BTreeMap;
use std::fmt;

use anyhow::Context;
use excerpta_foundation::Result;
use excerpta_foundation::changes::Subject;
use excerpta_foundation::copy::Copy;
use excerpta_foundation::secret::now_ms;
use excerpta_foundation::validation::Violations;
use excerpta_foundation::write::Write;
use excerpta_materials::citations::{self, CiterType};
use uuid::Uuid;

use super::Card;
use crate::content::NewCard;
use crate::decks::MUST_BE_A_DECK;

/// `made_from` is the excerpt that an action is making it from.
pub async fn create(write: &mut Write<'_>, card: NewCard, made_from: Option<Uuid>) -> Result<Card> {
    let placed = place(write, vec![card], None).await?.pop().context("a card was lost")?;
    let card = Card { made_from, ..placed };
    store(write, std::slice::from_ref(&card)).await.map(|()| card)
}

/// `list` names the cards' list in the request, if they were sent in one.
pub async fn create_all(write: &mut Write<'_>, cards: Vec<NewCard>, list: Option<&str>) -> Result<Vec<Card>> {
    let cards = place(write, cards, list).await?;
    store(write, &cards).await.map(|()| cards)
}

/// Checks the cards' decks and refs, and gives each an id and a position.
async fn place(write: &mut Write<'_>, cards: Vec<NewCard>, list: Option<&str>) -> Result<Vec<Card>> {
    let mut next_positions = take_positions(write, &cards).await?;
    let uncitable =
        citations::uncitable(write, cards.iter().flat_map(|card| card.references.refs()).collect()).await?;
    let (mut violations, now) = (Violations::default(), now_ms());
    let mut placed = Vec::with_capacity(cards.len());
    for (index, card) in cards.into_iter().enumerate() {
        let pointer = fmt::from_fn(|out| list.map_or(Ok(()), |list| write!(out, "/{list}/{index}")));
        card.references.refuse(&uncitable, &pointer, &mut violations);
        match next_positions.get_mut(&*card.deck_id.unwrap_or_default()) {
            Some(position) => {
                placed.push(Card::new(write.workspace_id, *position, now, card));
                *position += 1;
            }
            None => violations.add(format_args!("{pointer}/deckId"), MUST_BE_A_DECK),
        }
    }
    violations.into_result().map(|()| placed)
}

/// Gives the first new position in each of the cards' decks that exists.
pub(super) async fn take_positions(write: &mut Write<'_>, cards: &[NewCard]) -> Result<BTreeMap<Uuid, i64>> {
    let mut arrivals = BTreeMap::<Uuid, (i32, i64)>::new();
    for card in cards {
        let (count, bytes) = arrivals.entry(*card.deck_id.unwrap_or_default()).or_default();
        *count += 1;
        *bytes += card.footprint();
    }
    let (decks, (counts, bytes)): (Vec<_>, (Vec<_>, Vec<_>)) = arrivals.into_iter().unzip();
    let firsts = sqlx::query_scalar!(
        "select take_positions($1, deck, count, bytes)
         from unnest($2::uuid[], $3::integer[], $4::bigint[]) as arrivals (deck, count, bytes)",
        write.workspace_id,
        &decks,
        &counts,
        &bytes,
    );
    let firsts = firsts.fetch_all(&mut *write.connection).await?;
    write.changes.add(Subject::Deck, decks.iter().copied());
    Ok(decks.into_iter().zip(firsts).filter_map(|(deck, first)| Some((deck, first?))).collect())
}

pub(super) async fn store(write: &mut Write<'_>, cards: &[Card]) -> Result<()> {
    write.reserve(cards.len(), cards.iter().map(Card::bytes).sum()).await?;
    let statement = r#"copy cards (
        workspace_id, id, deck_id, position, created_at, updated_at, version, type, difficulty,
        prompt, detail, data, "references", tags, cites, made_from
    ) from stdin binary"#;
    let mut copy = Copy::start(write.connection, statement).await?;
    for card in cards {
        #[rustfmt::skip]
        copy.row(&[
            &card.workspace_id, &card.id, &card.deck_id, &card.position, &card.created_at, &card.updated_at,
            &card.version, &card.r#type, &card.difficulty,
            &card.prompt, &card.detail, &card.data, &card.references, &card.tags, &card.cites, &card.made_from,
        ]).await?;
    }
    copy.finish().await?;
    write.changes.add(Subject::Card, cards.iter().map(|card| card.id));
    index(write, cards).await
}

/// Adds the rows that find these cards by their tags and citations.
pub(super) async fn index(write: &mut Write<'_>, cards: &[Card]) -> Result<()> {
    let mut tagged: Vec<_> =
        cards.iter().flat_map(|card| card.tags.iter().map(|tag| (tag, card.id))).collect();
    if !tagged.is_empty() {
        tagged.sort_unstable();
        let statement = "copy card_tags (workspace_id, tag, card_id) from stdin binary";
        let mut copy = Copy::start(write.connection, statement).await?;
        for (tag, card_id) in &tagged {
            copy.row(&[&write.workspace_id, tag, card_id]).await?;
        }
        copy.finish().await?;
    }
    let cited = cards.iter().flat_map(|card| card.cites.iter().map(|cited| (*cited, card.id)));
    citations::add(write, CiterType::Card, cited.collect()).await
}

//! Cards as an export holds them.

use std::collections::{HashMap, HashSet};

use excerpta_foundation::body::{MAX_FORM_BYTES, parse, parse_valid};
use excerpta_foundation::transfer::Stamp;
use excerpta_foundation::write::Write;
use excerpta_foundation::{Error, Result};
use futures_util::stream::BoxStream;
use futures_util::{StreamExt, TryStreamExt};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use sqlx::PgConnection;
use uuid::Uuid;

use super::Card;
use super::create::{store, take_positions};
use crate::content::NewCard;
use crate::review::memory::{Memory, Rating};
use crate::review::transfer::{self, ExportedReview, Study, WrittenReview};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct CardRecord {
    /// As the API gives it.
    pub content: Card,
    made_from: Option<Uuid>,
    suspended: bool,
    reviews: Vec<ExportedReview>,
}

impl CardRecord {
    pub fn stamp(&self) -> Stamp {
        let Card { id, version, created_at, updated_at, .. } = self.content;
        Stamp { id, version, created_at, updated_at }
    }
}

/// A record that breaks no rule of its own.
pub struct ArrivingCard {
    stamp: Stamp,
    content: NewCard,
    made_from: Option<Uuid>,
    study: Option<Study>,
}

impl ArrivingCard {
    pub fn read(record: &str) -> Result<Self> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Written<'a> {
            #[serde(borrow)]
            content: &'a RawValue,
            made_from: Option<Uuid>,
            suspended: bool,
            reviews: Vec<WrittenReview>,
        }

        let Written { content, made_from, suspended, reviews } = parse(record)?;
        if content.get().len() > MAX_FORM_BYTES {
            return Err(Error::invalid("/content", format!("must be at most {MAX_FORM_BYTES} bytes")));
        }
        let within = |error: Error| error.under("/content");
        Ok(Self {
            stamp: parse_valid(content.get()).map_err(within)?,
            content: NewCard::from_json(content.get()).map_err(|broken| within(broken.into()))?,
            made_from,
            study: Study::replay(suspended, &reviews)?,
        })
    }
}

/// Those of this deck or else of all, in their decks' order, with this member's reviews.
pub fn cards(
    connection: &mut PgConnection,
    workspace_id: Uuid,
    member: Option<Uuid>,
    deck: Option<Uuid>,
) -> BoxStream<'_, Result<CardRecord>> {
    let cards = sqlx::query!(
        r#"select c as "card!: Card",
               (select suspended from schedules where workspace_id = $1 and card_id = c.id and user_id = $2),
               array(
                   select rating from reviews where workspace_id = $1 and card_id = c.id and user_id = $2 order by number
               ) as "ratings!: Vec<Rating>",
               array(
                   select memory from reviews where workspace_id = $1 and card_id = c.id and user_id = $2 order by number
               ) as "memories!: Vec<Memory>"
           from cards c where workspace_id = $1 and deck_id between $3 and $4 order by deck_id, position"#,
        workspace_id,
        member,
        deck.unwrap_or(Uuid::nil()),
        deck.unwrap_or(Uuid::max()),
    );
    let cards = cards.map(|row| CardRecord {
        made_from: row.card.made_from,
        content: row.card,
        suspended: row.suspended.unwrap_or(false),
        reviews: row
            .ratings
            .into_iter()
            .zip(row.memories)
            .map(|(rating, memory)| ExportedReview { rating, memory })
            .collect(),
    });
    cards.fetch(connection).err_into().boxed()
}

/// Adds the cards that the workspace lacks, and the reviews of those that the caller has not started. It gives the
/// number of each. `new_ref` gives an exported excerpt's ref here.
pub async fn add_cards(
    write: &mut Write<'_>,
    arriving: Vec<ArrivingCard>,
    new_ref: impl Fn(Uuid) -> Uuid,
    dry_run: bool,
) -> Result<(usize, usize)> {
    let (ids, origins): (Vec<_>, Vec<_>) =
        arriving.iter().map(|card| (card.stamp.id, card.made_from.map(&new_ref).unwrap_or_default())).unzip();
    let present = sqlx::query!(
        r#"select id as "id!", deck_id as "deck_id!", made_from,
               exists (select from schedules where workspace_id = $1 and card_id = found.id and user_id = $4) as "is_started!"
           from unnest($2::uuid[], $3::uuid[]) as wanted (card, origin), lateral (
               select id, deck_id, made_from from cards where workspace_id = $1 and id = card
               union all
               select id, deck_id, made_from from cards where workspace_id = $1 and made_from = origin
           ) as found"#,
        write.workspace_id,
        &ids,
        &origins,
        write.caller.user_id(),
    );
    let present = present.fetch_all(&mut *write.connection).await?;
    let mut decks: HashMap<Uuid, Uuid> = present.iter().map(|card| (card.id, card.deck_id)).collect();
    let mut started: HashSet<Uuid> =
        present.iter().filter(|card| card.is_started).map(|card| card.id).collect();
    let mut taken_origins: HashSet<Uuid> = present.iter().filter_map(|card| card.made_from).collect();

    let (mut stamps, mut contents, mut studies) = (Vec::new(), Vec::new(), Vec::new());
    for ArrivingCard { stamp, mut content, made_from, study } in arriving {
        let deck = *decks.entry(stamp.id).or_insert_with(|| {
            let deck = *content.deck_id.unwrap_or_default();
            content.references.rename(&new_ref);
            stamps.push((stamp, made_from.map(&new_ref).filter(|origin| taken_origins.insert(*origin))));
            contents.push(content);
            deck
        });
        studies.extend(study.filter(|_| started.insert(stamp.id)).map(|study| (stamp.id, deck, study)));
    }
    let counts = (contents.len(), studies.iter().map(|(.., study)| study.review_count()).sum());
    if !dry_run {
        store_stamped(write, stamps, contents).await?;
        transfer::store(write, &studies, counts.1).await?;
    }
    Ok(counts)
}

async fn store_stamped(
    write: &mut Write<'_>,
    stamps: Vec<(Stamp, Option<Uuid>)>,
    contents: Vec<NewCard>,
) -> Result<()> {
    let (mut next_positions, mut cards) = (take_positions(write, &contents).await?, Vec::new());
    for ((Stamp { id, version, created_at, updated_at }, made_from), content) in
        stamps.into_iter().zip(contents)
    {
        let position = next_positions.get_mut(&*content.deck_id.unwrap_or_default());
        let position = position
            .ok_or_else(|| Error::invalid("", format!("must hold the deck of the card {id} before it")))?;
        cards.push(Card {
            id,
            version,
            updated_at,
            made_from,
            ..Card::new(write.workspace_id, *position, created_at, content)
        });
        *position += 1;
    }
    store(write, &cards).await
}

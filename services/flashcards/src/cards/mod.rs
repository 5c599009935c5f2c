//! Stored cards.

mod change;
mod create;
mod read;
mod search;
pub mod transfer;

use excerpta_foundation::etag::Versioned;
use serde::Serialize;
use uuid::Uuid;

pub use self::change::{delete, update};
pub use self::create::{create, create_all};
pub use self::read::{CardFilter, CardPaging, find, get, list};
pub use self::search::{CARDS, SearchedCard, search};
use crate::content::{self, CardType, Difficulty, NewCard};
use crate::json_text::JsonText;

/// A row of `cards`, whose columns the migration explains.
#[derive(Debug, Serialize, sqlx::Type)]
#[serde(rename_all = "camelCase")]
#[sqlx(type_name = "cards")]
pub struct Card {
    #[serde(skip)]
    workspace_id: Uuid,
    pub id: Uuid,
    deck_id: Uuid,
    #[serde(skip)]
    position: i64,
    created_at: i64,
    updated_at: i64,
    version: i32,
    pub r#type: CardType,
    difficulty: Difficulty,
    prompt: JsonText,
    detail: Option<JsonText>,
    pub data: JsonText,
    references: JsonText,
    pub tags: Vec<String>,
    #[serde(skip)]
    cites: Vec<Uuid>,
    #[serde(skip)]
    made_from: Option<Uuid>,
}

impl Card {
    fn new(workspace_id: Uuid, position: i64, now: i64, card: NewCard) -> Self {
        Self {
            workspace_id,
            id: Uuid::now_v7(),
            deck_id: *card.deck_id.unwrap_or_default(),
            position,
            created_at: now,
            updated_at: now,
            version: 1,
            r#type: card.r#type,
            difficulty: card.difficulty,
            prompt: card.prompt,
            detail: card.detail,
            data: card.data,
            cites: card.references.refs().collect(),
            references: card.references.json,
            tags: card.tags,
            made_from: None,
        }
    }

    fn footprint(&self) -> i64 {
        content::footprint_of(self.bytes(), self.tags.len() + self.cites.len())
    }

    pub fn bytes(&self) -> usize {
        content::bytes_of([&self.prompt, &self.data, &self.references], self.detail.as_ref(), &self.tags)
    }
}

impl Versioned for Card {
    fn version(&self) -> i32 {
        self.version
    }
}

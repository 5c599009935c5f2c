//! What a card says, and the rules that it must keep.

pub mod batch;
mod data;
mod markdown;
pub mod nodes;
pub mod passage;
pub mod references;
pub mod words;

use excerpta_foundation::body::{Field, Object, read_fields};
use excerpta_foundation::params::Id;
use excerpta_foundation::tags::read_tags;
use excerpta_foundation::validation::Violations;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

pub use self::data::{BLANK_NODE, blanks_of, supplied_blanks_of};
use self::nodes::Nodes;
use self::references::References;
use crate::json_text::JsonText;
use crate::rules::MAX_CARD_BYTES;

const FIELDS: [&str; 8] = ["deckId", "type", "prompt", "detail", "data", "tags", "difficulty", "references"];
/// So that a card which was read can be sent again.
const READ_ONLY_FIELDS: [&str; 5] = ["id", "version", "createdAt", "updatedAt", "schedule"];

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, ToSchema, sqlx::Type)]
#[serde(rename_all = "kebab-case")]
#[sqlx(type_name = "card_type", rename_all = "kebab-case")]
pub enum CardType {
    Qa,
    Boolean,
    Cloze,
    SingleChoice,
    MultipleChoice,
}

#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize, ToSchema, sqlx::Type)]
#[serde(rename_all = "lowercase")]
#[sqlx(type_name = "card_difficulty", rename_all = "lowercase")]
pub enum Difficulty {
    Foundation,
    #[default]
    Standard,
    Advanced,
}

/// A card that breaks none of its own rules. Its deck and its refs are checked when it is stored.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct NewCard {
    /// Only a draft may have none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub deck_id: Option<Id>,
    pub r#type: CardType,
    pub prompt: JsonText,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub detail: Option<JsonText>,
    pub data: JsonText,
    pub tags: Vec<String>,
    pub difficulty: Difficulty,
    pub references: References,
}

impl NewCard {
    pub fn from_json(well_formed: &str) -> Result<Self, Violations> {
        read_fields(well_formed, Self::read)
    }

    pub fn read(card: Object<'_>) -> Option<Self> {
        card.required("deckId");
        Self::read_draft(card)
    }

    pub fn read_draft(card: Object<'_>) -> Option<Self> {
        card.allow_only(&FIELDS, &READ_ONLY_FIELDS);
        let deck_id = card.optional("deckId").and_then(read_id);
        let r#type = card.required("type").and_then(Field::choice);
        let prompt = card.required("prompt").and_then(read_prompt);
        let detail = card.optional("detail").and_then(Nodes::read);
        let data = r#type.and_then(|r#type| data::read(card, r#type, prompt.as_ref()));
        let tags = card.optional("tags").and_then(read_tags);
        let difficulty = card.optional("difficulty").and_then(Field::choice);
        let references = card.optional("references").and_then(References::read);
        let read = Self {
            deck_id,
            r#type: r#type?,
            prompt: prompt?.json,
            detail: detail.map(|detail| detail.json),
            data: data?,
            tags: tags.unwrap_or_default(),
            difficulty: difficulty.unwrap_or_default(),
            references: references.unwrap_or_default(),
        };
        if read.bytes() > MAX_CARD_BYTES {
            return card.0.refuse(too_large());
        }
        Some(read)
    }

    pub fn footprint(&self) -> i64 {
        footprint_of(self.bytes(), self.tags.len() + self.references.refs().count())
    }

    fn bytes(&self) -> usize {
        bytes_of([&self.prompt, &self.data, &self.references.json], self.detail.as_ref(), &self.tags)
    }
}

/// About what a card takes to store or send.
pub fn bytes_of(parts: [&JsonText; 3], detail: Option<&JsonText>, tags: &[String]) -> usize {
    parts.into_iter().chain(detail).map(|part| part.as_str().len()).chain(tags.iter().map(String::len)).sum()
}

/// What a card counts for in the quota: its text, its row, and a row for each tag and ref.
pub fn footprint_of(bytes: usize, links: usize) -> i64 {
    i64::try_from(bytes + 350 + 150 * links).unwrap_or(i64::MAX)
}

fn too_large() -> String {
    format!("must be at most {MAX_CARD_BYTES} bytes as compact JSON, with its Markdown as nodes")
}

fn read_id(id: Field<'_>) -> Option<Id> {
    id.string().map(|id| Id::new(&id))
}

fn read_prompt(prompt: Field<'_>) -> Option<Nodes<'_>> {
    let nodes = Nodes::read(prompt)?;
    if nodes.has_text || !nodes.blanks.is_empty() {
        Some(nodes)
    } else {
        prompt.refuse("must have text or a blank")
    }
}

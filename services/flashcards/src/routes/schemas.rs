//! The shapes of what holds cards or passages, for the spec. The handlers read and write them without
//! building these types.

#![expect(dead_code, reason = "only the spec reads them")]

use serde::Serialize;
use utoipa::{IntoResponses, ToSchema};

use super::card_schemas::{Card, NewCard, NewReference, Node, Reference, RichText};
use crate::generation::FailedDraft;
use crate::rules::ReferenceTitle;
use crate::sessions::{SessionMode, SessionStatus};

#[derive(Serialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"cards": [{
    "deckId": "01a4f2b2-88c1-7e05-a3d9-64f0b1c7e52a", "type": "boolean", "prompt": "Mass is a force.",
    "data": {"booleanAnswer": false},
}]})))]
pub struct CardBatch {
    #[schema(value_type = Vec<NewCard>, max_items = 20_000)]
    cards: (),
}

/// What to make cards from.
#[derive(ToSchema)]
pub struct PassageFields {
    /// Not blank.
    content: RichText,
    title: Option<ReferenceTitle>,
    /// What each card cites. Absent, it is `content` itself under `title`. `[]` is nothing.
    #[schema(max_items = 50)]
    references: Option<Vec<NewReference>>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(examples(json!({"title": "Mechanics", "content": "Force is mass times acceleration."})))]
pub struct Passage {
    #[serde(flatten)]
    #[schema(value_type = PassageFields)]
    fields: (),
    /// The deck for the cards.
    deck_id: Option<String>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(examples(json!({"deckId": "01a4f2b2-88c1-7e05-a3d9-64f0b1c7e52a", "content": "Force is mass times acceleration."})))]
pub struct PassageForDeck {
    #[serde(flatten)]
    #[schema(value_type = PassageFields)]
    fields: (),
    deck_id: String,
}

#[derive(Serialize, ToSchema)]
#[schema(examples(json!({"mode": "manual", "title": "Mechanics", "content": "Force is mass times acceleration."})))]
pub struct NewCardSession {
    #[serde(flatten)]
    #[schema(value_type = Passage)]
    passage: (),
    mode: Option<SessionMode>,
}

#[derive(ToSchema)]
#[schema(rename_all = "camelCase", examples(json!({
    "id": "9b2e6f1c-47ad-4c3e-8f50-2d71a6c0e94b", "status": "open", "mode": "manual", "pluginId": "example.reader",
    "url": "https://excerpta.example.com/card-sessions/9b2e6f1c-47ad-4c3e-8f50-2d71a6c0e94b", "title": null,
    "content": [{"type": "paragraph", "children": [{"type": "formatted", "text": "Force is mass times acceleration."}]}],
    "deckId": null, "references": [], "cards": [],
})))]
pub struct CardSession {
    id: String,
    /// The page for the user.
    url: String,
    status: SessionStatus,
    mode: SessionMode,
    plugin_id: String,
    #[schema(required)]
    title: Option<String>,
    content: Vec<Node>,
    #[schema(required)]
    deck_id: Option<String>,
    references: Vec<Reference>,
    /// Those that were saved in it and still exist.
    cards: Vec<Card>,
}

#[derive(ToSchema)]
#[schema(examples(json!({
    "drafts": [{"type": "qa", "prompt": "What is force?", "data": {"answer": "Mass times acceleration."}}], "failed": [],
})))]
pub struct Drafts {
    drafts: Vec<NewCard>,
    failed: Vec<FailedDraft>,
}

#[derive(ToSchema)]
#[schema(examples(json!({"cards": [], "failed": [{"index": 2, "message": "`/data/answer` must not be blank."}]})))]
pub struct SavedCards {
    cards: Vec<Card>,
    failed: Vec<FailedDraft>,
}

#[derive(IntoResponses)]
pub enum GenerationFailures {
    /// `quota_exhausted`: the plugin has used up today's requests. `model_busy`: 16 are under way.
    #[response(status = 429)]
    Quota,
    /// `model_failed`: its server could not be reached, refused or took too long. `model_answer_unusable`:
    /// it wrote no good card.
    #[response(status = 502)]
    Model,
}

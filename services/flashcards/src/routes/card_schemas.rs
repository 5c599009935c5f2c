//! The shapes of cards, for the spec. A card is a union of five flat objects that `type` tells apart,
//! which is the form that client generators handle best.

#![expect(dead_code, reason = "only the spec reads them")]

use excerpta_foundation::tags::Tag;
use excerpta_search::Match;
use serde::Serialize;
use serde_json::{Value, json};
use utoipa::openapi::{Discriminator, Object, OneOf, OpenApi, Ref, RefOr, Schema, Type};
use utoipa::{PartialSchema, ToSchema};

use crate::content::words::CardWords;
use crate::content::{CardType, Difficulty};
use crate::review::schedule::Schedule;
use crate::rules::{AnswerText, Markdown, OptionLabel, PartId, Placeholder, ReferenceTitle, Remark};

/// Each type, the start of its schemas' names, and the schema of its `data`.
const TYPES: [(&str, &str, &str); 5] = [
    ("qa", "Qa", "QaData"),
    ("boolean", "Boolean", "BooleanData"),
    ("cloze", "Cloze", "ClozeData"),
    ("single-choice", "SingleChoice", "ChoiceData"),
    ("multiple-choice", "MultipleChoice", "ChoiceData"),
];

#[derive(utoipa::OpenApi)]
#[openapi(components(schemas(
    QaData,
    BooleanData,
    ClozeData,
    CardWords,
    Match,
    ChoiceData,
    Difficulty,
    Reference,
    NewReference,
    RichText,
    Schedule,
    Tag,
)))]
struct Parts;

pub fn components() -> OpenApi {
    let mut spec = <Parts as utoipa::OpenApi>::openapi();
    let schemas = &mut spec.components.get_or_insert_default().schemas;
    for (prefix, shared) in [("", CardFields::schema()), ("New", NewCardFields::schema())] {
        let RefOr::T(Schema::Object(shared)) = shared else { continue };
        for (r#type, name, data) in TYPES {
            let mut card = shared.clone();
            let tag = Object::builder().schema_type(Type::String).enum_values(Some([r#type]));
            card.properties.insert_before(0, "type".into(), tag.into());
            card.properties.insert("data".into(), Ref::from_schema_name(data).into());
            card.required.push("type".into());
            card.required.extend((name != "Cloze" || prefix.is_empty()).then(|| "data".into()));
            schemas.insert(format!("{prefix}{name}Card"), card.into());
        }
    }
    spec
}

fn union_of(prefix: &str, example: Value) -> RefOr<Schema> {
    let mapping = TYPES.map(|(r#type, name, _)| (r#type, format!("#/components/schemas/{prefix}{name}Card")));
    let union = mapping.iter().fold(OneOf::builder(), |union, (_, target)| union.item(Ref::new(target)));
    union.discriminator(Some(Discriminator::with_mapping("type", mapping))).examples([example]).into()
}

pub enum Card {}

impl ToSchema for Card {}

impl PartialSchema for Card {
    fn schema() -> RefOr<Schema> {
        let prompt =
            json!([{"type": "paragraph", "children": [{"type": "formatted", "text": "What is force?"}]}]);
        union_of(
            "",
            json!({
                "id": "01a4f2b3-6c10-7d42-9a55-0e8b7c3f21d6", "deckId": "01a4f2b2-88c1-7e05-a3d9-64f0b1c7e52a",
                "type": "qa", "prompt": prompt, "detail": null, "data": {"answer": "Mass times acceleration."},
                "tags": [], "difficulty": "standard", "references": [], "version": 1,
                "createdAt": 1_798_408_000_000_i64, "updatedAt": 1_798_408_000_000_i64,
            }),
        )
    }
}

pub enum NewCard {}

impl ToSchema for NewCard {}

impl PartialSchema for NewCard {
    fn schema() -> RefOr<Schema> {
        union_of(
            "New",
            json!({
                "deckId": "01a4f2b2-88c1-7e05-a3d9-64f0b1c7e52a", "type": "qa", "prompt": "What is **force**?",
                "data": {"answer": "Mass times acceleration."},
            }),
        )
    }
}

#[derive(ToSchema)]
#[schema(rename_all = "camelCase")]
struct CardFields {
    id: String,
    deck_id: String,
    prompt: Vec<Node>,
    #[schema(required)]
    detail: Option<Vec<Node>>,
    tags: Vec<String>,
    difficulty: Difficulty,
    references: Vec<Reference>,
    /// Counts its edits. In quotes, it is the ETag.
    version: i32,
    created_at: i64,
    updated_at: i64,
    /// Only where a route of review gives the card.
    #[schema(nullable = false)]
    schedule: Option<Schedule>,
    /// Only in the results of a search.
    #[schema(nullable = false)]
    words: Option<CardWords>,
    /// Only in the results of a search: up to 200, in the fields of `words`.
    #[schema(nullable = false)]
    matches: Option<Vec<Match>>,
}

/// A field that is `null` is absent. In text, each NUL or unpaired surrogate is stored as U+FFFD.
#[derive(ToSchema)]
#[schema(rename_all = "camelCase")]
struct NewCardFields {
    /// Required, except in a draft and where a card session has a deck.
    deck_id: Option<String>,
    /// It must have text or a blank.
    prompt: RichText,
    detail: Option<RichText>,
    #[schema(max_items = 50)]
    tags: Option<Vec<Tag>>,
    difficulty: Option<Difficulty>,
    #[schema(max_items = 50)]
    references: Option<Vec<NewReference>>,
}

/// `null` clears a field that a card need not have.
#[derive(ToSchema)]
#[schema(rename_all = "camelCase", examples(json!({"tags": ["physics"], "difficulty": "foundation"})))]
pub struct CardChange {
    #[schema(nullable = false)]
    deck_id: Option<String>,
    #[schema(nullable = false)]
    r#type: Option<CardType>,
    #[schema(nullable = false)]
    prompt: Option<RichText>,
    detail: Option<RichText>,
    /// As the card's type has it.
    #[schema(value_type = Option<std::collections::HashMap<String, Value>>)]
    data: (),
    #[schema(max_items = 50)]
    tags: Option<Vec<Tag>>,
    difficulty: Option<Difficulty>,
    #[schema(max_items = 50)]
    references: Option<Vec<NewReference>>,
}

/// Markdown, or nodes: up to 256 KiB of them as compact JSON, and 30 elements deep.
#[derive(Serialize, ToSchema)]
#[serde(untagged)]
pub enum RichText {
    #[schema(value_type = Markdown)]
    Markdown(()),
    #[schema(value_type = Vec<Node>)]
    Nodes(()),
}

/// An element, which has a `type` and `children`, or inside one a leaf, which has `text`. Every type and
/// attribute is kept as sent. A cloze's blank is the element `flashcard-blank`, with `blankId` and `answer`.
#[derive(Serialize, ToSchema)]
pub struct Node {
    #[schema(nullable = false)]
    r#type: Option<String>,
    #[schema(nullable = false)]
    text: Option<String>,
    #[schema(no_recursion, nullable = false)]
    children: Option<Vec<Node>>,
    #[serde(flatten)]
    attributes: std::collections::HashMap<String, Value>,
}

/// A material that the card cites, or content that it carries itself.
#[derive(Serialize, ToSchema)]
#[serde(tag = "refType", rename_all = "lowercase")]
pub enum Reference {
    #[schema(title = "ContentReference")]
    #[serde(rename_all = "camelCase")]
    Content { content_ref: String, title: String },
    #[schema(title = "CustomReference")]
    #[serde(rename_all = "camelCase")]
    Custom { custom_content: Vec<Node>, title: String },
}

/// `contentRef` must be the ref of a material that the caller may read.
#[derive(Serialize, ToSchema)]
#[serde(tag = "refType", rename_all = "lowercase")]
pub enum NewReference {
    #[schema(title = "NewContentReference")]
    #[serde(rename_all = "camelCase")]
    Content {
        content_ref: String,
        #[schema(value_type = Option<ReferenceTitle>)]
        title: (),
    },
    #[schema(title = "NewCustomReference")]
    #[serde(rename_all = "camelCase")]
    Custom {
        custom_content: RichText,
        #[schema(value_type = Option<ReferenceTitle>)]
        title: (),
    },
}

/// Declares the `data` of a type. Fields that it does not name are kept.
macro_rules! data {
    ($(#[$doc:meta])* $name:ident { $($field:tt)* }) => {
        $(#[$doc])*
        #[derive(ToSchema)]
        #[schema(rename_all = "camelCase")]
        struct $name {
            $($field)*,
            explanation: Option<Remark>,
            hint: Option<Remark>,
            reference_notes: Option<Remark>,
        }
    };
}

data!(QaData { answer: AnswerText });
data!(BooleanData { boolean_answer: bool });
data!(ClozeData {
    /// Their ids are distinct. Absent, the prompt's `flashcard-blank` nodes supply them.
    #[schema(min_items = 1, max_items = 100)]
    blanks: Option<Vec<Blank>>
});
data!(ChoiceData {
    /// Their ids are distinct. Exactly one is correct in a single choice, and at least one in a multiple.
    #[schema(min_items = 2, max_items = 50)]
    options: Vec<ChoiceOption>
});

/// It is shown at its node in the prompt, else where its placeholder occurs, else after the prompt.
#[derive(ToSchema)]
#[schema(rename_all = "camelCase")]
struct Blank {
    id: PartId,
    placeholder: Option<Placeholder>,
    answer: AnswerText,
    #[schema(max_items = 50)]
    alternative_answers: Option<Vec<AnswerText>>,
}

#[derive(ToSchema)]
#[schema(rename_all = "camelCase")]
struct ChoiceOption {
    id: PartId,
    label: OptionLabel,
    is_correct: bool,
    explanation: Option<Remark>,
}

//! What a stored card says, as plain text.

use excerpta_foundation::body::{Field, Object, read_fields};
use serde::Serialize;
use utoipa::ToSchema;

use super::nodes::plain_text;
use crate::json_text::JsonText;

/// A card as plain text, which is what a search looks in.
#[derive(Default, Serialize, ToSchema)]
pub struct CardWords {
    pub prompt: String,
    /// Its answer, the answers of its blanks or the labels of its options, one to a line.
    pub answers: String,
    pub detail: String,
    /// Its explanations, hint and reference notes.
    pub remarks: String,
}

impl CardWords {
    pub fn of(prompt: &JsonText, detail: Option<&JsonText>, data: &JsonText) -> Self {
        let [prompt, detail, data] =
            [Some(prompt), detail, Some(data)].map(|json| json.map_or("null", JsonText::as_str));
        let read = |card: Object<'_>| {
            let text_of =
                |name| card.optional(name).and_then(plain_text).unwrap_or_default().trim_end().to_owned();
            let data = card.optional("data")?;
            Some(Self {
                prompt: text_of("prompt"),
                detail: text_of("detail"),
                answers: strings_in(data, &["answer", "blanks", "alternativeAnswers", "options", "label"])
                    .join("\n"),
                remarks: strings_in(data, &["explanation", "hint", "referenceNotes", "options"]).join("\n"),
            })
        };
        read_fields(&format!(r#"{{"prompt":{prompt},"detail":{detail},"data":{data}}}"#), read)
            .unwrap_or_default()
    }
}

/// Those that these names lead to. `data` keeps what it does not know, so any value may be of any type.
fn strings_in(value: Field<'_>, names: &[&str]) -> Vec<String> {
    let within = |inner| strings_in(inner, names);
    match value.json().as_bytes().first() {
        Some(b'"') => value.string().map(String::from).into_iter().collect(),
        Some(b'[') => value.list(usize::MAX).into_iter().flatten().flat_map(within).collect(),
        Some(b'{') => names.iter().filter_map(|name| Object(value).optional(name)).flat_map(within).collect(),
        _ => Vec::new(),
    }
}

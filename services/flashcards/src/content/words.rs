//! What a stored card says, as plain text.

use excerpta_foundation::body::{Field, Object, read_fields};
use serde::Serialize;
use utoipa::ToSchema;

use super::nodes::plain_text;
use crate::json_text::JsonText;
use crate::rules::MAX_BLANKS;

/// A card as plain text, which is what a search looks in.
#[derive(Default, Serialize, ToSchema)]
pub struct CardWords {
    /// With its blanks filled in.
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
                prompt: with_blanks_filled(text_of("prompt"), data),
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

fn with_blanks_filled(mut prompt: String, data: Field<'_>) -> String {
    let blanks = Object(data).optional("blanks").filter(|blanks| blanks.json().starts_with('['));
    for blank in blanks.and_then(|blanks| blanks.list(usize::MAX)).into_iter().flatten().take(MAX_BLANKS) {
        let [placeholder, answer] = ["placeholder", "answer"].map(|name| strings_in(blank, &[name]).concat());
        if !placeholder.is_empty() {
            prompt = prompt.replacen(&placeholder, &answer, 1);
        }
    }
    prompt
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

//! Reads a model's answer. Nothing in it is trusted: each draft passes the rules of any other card, and
//! its deck and references are the caller's.

use std::collections::HashSet;

use excerpta_foundation::body::read_fields;
use excerpta_foundation::error::Kind;
use excerpta_foundation::{Error, Result, json};
use serde::Serialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};
use utoipa::ToSchema;

use super::blanks;
use crate::content::passage::Passage;
use crate::content::{NewCard, nodes};

const MAX_DRAFTS: usize = 50;

#[derive(Default, Serialize)]
pub struct Drafts {
    pub drafts: Vec<NewCard>,
    pub failed: Vec<FailedDraft>,
}

/// A draft that broke a rule.
#[derive(Serialize, ToSchema)]
pub struct FailedDraft {
    /// Its place among all that the model wrote, from 0.
    index: usize,
    message: String,
}

impl Drafts {
    pub fn read(answer: &str, passage: &Passage) -> Result<Self> {
        let mut read = Self::default();
        for (index, written) in listed_in(answer).enumerate() {
            if index == MAX_DRAFTS {
                let message = format!("This draft and any after it are past the limit of {MAX_DRAFTS}.");
                read.failed.push(FailedDraft { index, message });
                break;
            }
            let written = written.ok_or_else(|| "The answer breaks off here, or is no longer JSON.".into());
            match written.and_then(|written| draft(written.get(), passage)) {
                Ok(draft) if read.drafts.iter().any(|earlier| is_same(earlier, &draft)) => {}
                Ok(draft) => read.drafts.push(draft),
                Err(message) => read.failed.push(FailedDraft { index, message }),
            }
        }
        if read.drafts.is_empty() {
            let cause = read.failed.first().map_or("It holds no list of cards.", |failure| &failure.message);
            let detail = format!("The model's answer has no usable card. {cause}");
            return Err(Error::new(Kind::Upstream, "model_answer_unusable", detail));
        }
        Ok(read)
    }
}

fn is_same(a: &NewCard, b: &NewCard) -> bool {
    (a.prompt.as_str(), a.data.as_str()) == (b.prompt.as_str(), b.data.as_str())
}

/// The entries of the answer's first list of objects, ending with a `None` if the list is not whole. So a
/// model may think aloud first, wrap its JSON in prose or a code fence, or run out of tokens.
fn listed_in(answer: &str) -> impl Iterator<Item = Option<&RawValue>> {
    let thoughts =
        answer.split_once("</think>").filter(|_| !answer.trim_start().starts_with(['{', '[', '`']));
    let answer = thoughts.map_or(answer, |(_, after)| after);
    let mut after_brackets = answer.match_indices('[').map(|(at, _)| &answer[at + 1..]);
    let mut rest = after_brackets.find(|rest| rest.trim_start().starts_with('{'));
    std::iter::from_fn(move || {
        let text = rest.take().filter(|text| !text.trim_start().starts_with(']'))?;
        let mut values = serde_json::Deserializer::from_str(text).into_iter();
        let value = values.next().and_then(Result::ok);
        let after = text[values.byte_offset()..].trim_start();
        rest = value.map(|_| after.strip_prefix(',').unwrap_or(after));
        Some(value)
    })
}

fn draft(written: &str, passage: &Passage) -> Result<NewCard, String> {
    let Some(Value::Object(mut fields)) = json::parse_repaired(written) else {
        return Err("The draft must be an object.".into());
    };
    fields.retain(|name, _| ["type", "prompt", "data", "tags", "difficulty"].contains(&&**name));
    let mut card = Value::Object(fields);
    card["deckId"] = json!(passage.deck_id);
    number(&mut card, "/data/options");
    number(&mut card, "/data/blanks");
    refuse_twin_options(&mut card)?;
    if let Some(mut prompt) = card["prompt"].as_str().map(String::from) {
        if card["type"] == "cloze" {
            prompt = blanks::place(prompt, entries(&mut card, "/data/blanks").collect())?;
        }
        // As Markdown, 2*3*4 would read 234.
        card["prompt"] = json!([nodes::paragraph(&[nodes::leaf(&prompt)])]);
    }

    let references = [("references", passage.references.json.as_str())];
    let cited = read_fields(&card.to_string(), |card| Some(card.with(&references)));
    cited.and_then(|cited| read_fields(&cited, NewCard::read_draft)).map_err(|violations| {
        violations.iter().map(|violation| format!("{violation}.")).collect::<Vec<_>>().join(" ")
    })
}

fn entries<'a>(card: &'a mut Value, list: &str) -> impl Iterator<Item = &'a mut Value> + use<'a> {
    card.pointer_mut(list)
        .and_then(Value::as_array_mut)
        .into_iter()
        .flatten()
        .filter(|entry| entry.is_object())
}

/// The model is not asked for ids, which it would only get wrong.
fn number(card: &mut Value, list: &str) {
    for (number, entry) in (1_u32..).zip(entries(card, list)) {
        if !entry["id"].is_string() {
            entry["id"] = number.to_string().into();
        }
    }
}

fn refuse_twin_options(card: &mut Value) -> Result<(), String> {
    let mut labels = HashSet::new();
    match entries(card, "/data/options").position(|option| !labels.insert(option["label"].to_string())) {
        Some(index) => Err(format!("`/data/options/{index}/label` must differ from the other labels.")),
        None => Ok(()),
    }
}

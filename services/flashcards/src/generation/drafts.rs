//! Reads a model's answer. Nothing in it is trusted: each draft passes the rules of any other card, and
//! its deck and references are the caller's.

use std::collections::HashSet;

use excerpta_foundation::body::Form;
use excerpta_foundation::error::Kind;
use excerpta_foundation::{Error, Result, json};
use serde::Serialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};
use utoipa::ToSchema;

use crate::content::NewCard;
use crate::content::passage::Passage;
use crate::rules::MAX_BLANKS;

const MAX_DRAFTS: usize = 50;
/// Models write blanks so, although they are asked for the whole sentence.
const RULED_BLANK: &str = "__";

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
        for (index, written) in listed_in(answer).take(MAX_DRAFTS).enumerate() {
            match draft(written.get(), passage) {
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

/// The entries of the answer's first list of objects, as far as they are whole. So a model may think
/// aloud first, wrap its JSON in prose or a code fence, or run out of tokens.
fn listed_in(answer: &str) -> impl Iterator<Item = &RawValue> {
    let answer = answer.rsplit_once("</think>").map_or(answer, |(_, after)| after);
    let mut after_brackets = answer.match_indices('[').map(|(at, _)| &answer[at + 1..]);
    let mut rest = after_brackets.find(|rest| rest.trim_start().starts_with('{'));
    std::iter::from_fn(move || {
        let mut values = serde_json::Deserializer::from_str(rest?).into_iter();
        let value = values.next()?.ok()?;
        rest = rest?[values.byte_offset()..].trim_start().strip_prefix(',');
        Some(value)
    })
}

fn draft(written: &str, passage: &Passage) -> Result<NewCard, String> {
    let mut card =
        json::parse_repaired(written).filter(Value::is_object).ok_or("The draft must be an object.")?;
    card["deckId"] = json!(passage.deck_id);
    if let Value::Object(fields) = &mut card {
        fields.retain(|name, _| {
            ["deckId", "type", "prompt", "detail", "data", "tags", "difficulty"].contains(&&**name)
        });
    }
    number(&mut card, "/data/options");
    number(&mut card, "/data/blanks");
    place_blanks(&mut card)?;
    refuse_twin_options(&mut card)?;

    let references = [("references", passage.references.json.as_str())];
    let cited = Form::new(&card.to_string()).read(|card| Some(card.with(&references)));
    cited.and_then(|cited| Form::new(&cited).read(NewCard::read_draft)).map_err(|violations| {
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

/// Puts a placeholder where the prompt has each blank's answer, or else a ruled line.
fn place_blanks(card: &mut Value) -> Result<(), String> {
    let Some(mut prompt) = card["prompt"].as_str().filter(|_| card["type"] == "cloze").map(String::from)
    else {
        return Ok(());
    };
    let is_alone = entries(card, "/data/blanks").count() == 1;
    for (index, blank) in entries(card, "/data/blanks").take(MAX_BLANKS).enumerate() {
        let answer = blank["answer"].as_str().unwrap_or_default().trim();
        if answer.is_empty() || blank["placeholder"].is_string() {
            continue;
        }
        let placeholder = format!("{{{{{}}}}}", index + 1);
        if let Some(start) = prompt.find(RULED_BLANK) {
            let end = prompt.len() - prompt[start..].trim_start_matches('_').len();
            prompt.replace_range(start..end, &placeholder);
        } else if prompt.trim() == answer {
            return Err(format!("`/data/blanks/{index}/answer` must not be the whole prompt."));
        } else if let Some(hidden) = hide(&prompt, answer, &placeholder) {
            prompt = hidden;
        } else if is_alone {
            // It is shown after the prompt, which is then a question.
            continue;
        } else {
            return Err(format!("`/data/blanks/{index}/answer` must occur in the prompt."));
        }
        blank["placeholder"] = placeholder.into();
    }
    card["prompt"] = prompt.into();
    Ok(())
}

/// Replaces `answer` wherever it is not part of a longer word or of an earlier placeholder.
fn hide(prompt: &str, answer: &str, placeholder: &str) -> Option<String> {
    let joins =
        |neighbour: Option<char>| neighbour.is_some_and(|it| it.is_ascii_alphanumeric() || "{}".contains(it));
    let (mut hidden, mut shown_from) = (String::new(), 0);
    for (start, _) in prompt.match_indices(answer).take(MAX_BLANKS) {
        let end = start + answer.len();
        if !joins(prompt[..start].chars().next_back()) && !joins(prompt[end..].chars().next()) {
            hidden.extend([&prompt[shown_from..start], placeholder]);
            shown_from = end;
        }
    }
    (shown_from > 0).then(|| hidden + &prompt[shown_from..])
}

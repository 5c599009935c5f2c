//! A card's `data`: the rules of each type. It is kept as sent, with any fields that no rule names.

use std::borrow::Cow;

use excerpta_foundation::body::{Field, Object, read_fields};
use serde::Serialize;

use super::CardType;
use super::nodes::{Nodes, kept};
use crate::json_text::JsonText;
use crate::rules::{
    AnswerText, MAX_ALTERNATIVES, MAX_BLANKS, MAX_OPTIONS, OptionLabel, PartId, Placeholder, Remark,
};

pub const BLANK_NODE: &str = "flashcard-blank";

#[derive(PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Blank {
    pub id: String,
    pub answer: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub alternative_answers: Vec<String>,
}

/// `prompt` is `None` if it broke a rule.
pub fn read(card: Object<'_>, r#type: CardType, prompt: Option<&Nodes<'_>>) -> Option<JsonText> {
    let blank_nodes = prompt.map_or(&[][..], |prompt| &prompt.blanks);
    let are_blanks_supplied = r#type == CardType::Cloze && !blank_nodes.is_empty();
    if are_blanks_supplied && card.optional("data").is_none() {
        return Some(JsonText::new(format!("{{\"blanks\":{}}}", supplied_blanks(blank_nodes)?.as_str())));
    }
    let data = card.required("data")?.object()?;
    for name in ["explanation", "hint", "referenceNotes"] {
        read_remark(data, name);
    }
    match r#type {
        CardType::Qa => drop(data.required("answer")?.text(&AnswerText::RULE)),
        CardType::Boolean => drop(data.required("booleanAnswer")?.boolean()),
        CardType::Cloze if are_blanks_supplied && data.optional("blanks").is_none() => {
            kept(data.0)?;
            return data
                .0
                .check(JsonText::checked(data.with(&[("blanks", supplied_blanks(blank_nodes)?.as_str())])));
        }
        CardType::Cloze => check_nodes_against(&read_blanks(data)?, blank_nodes),
        CardType::SingleChoice | CardType::MultipleChoice => read_options(data.required("options")?, r#type)?,
    }
    kept(data.0)
}

fn read_remark(object: Object<'_>, name: &str) {
    object.optional(name).and_then(|remark| remark.text(&Remark::RULE));
}

/// Reads the `id`s of a list, and refuses each that an earlier entry has.
#[derive(Default)]
struct DistinctIds<'a>(Vec<Cow<'a, str>>);

impl<'a> DistinctIds<'a> {
    fn read(&mut self, entry: Object<'a>) -> Option<Cow<'a, str>> {
        let field = entry.required("id")?;
        let id = field.text(&PartId::RULE)?;
        if self.0.contains(&id) {
            return field.refuse("must differ from every other id in its list");
        }
        self.0.push(id.clone());
        Some(id)
    }
}

fn read_options(options: Field<'_>, r#type: CardType) -> Option<()> {
    let mut ids = DistinctIds::default();
    let verdicts = options.list_of(MAX_OPTIONS, |option| {
        let option = option.object()?;
        ids.read(option);
        option.required("label").and_then(|label| label.text(&OptionLabel::RULE));
        read_remark(option, "explanation");
        option.required("isCorrect")?.boolean()
    })?;
    match verdicts.iter().filter(|is_correct| **is_correct).count() {
        _ if verdicts.len() < 2 => options.refuse("must have at least 2 entries"),
        1 => Some(()),
        _ if r#type == CardType::SingleChoice => options.refuse("must have exactly one correct option"),
        0 => options.refuse("must have at least one correct option"),
        _ => Some(()),
    }
}

fn read_blanks(data: Object<'_>) -> Option<Vec<Blank>> {
    let (list, mut ids) = (data.required("blanks")?, DistinctIds::default());
    let blanks = list.list_of(MAX_BLANKS, |blank| {
        let blank = blank.object()?;
        blank.optional("placeholder").and_then(|placeholder| placeholder.text(&Placeholder::RULE));
        read_answers(blank, ids.read(blank))
    })?;
    if blanks.is_empty() { list.refuse("must have at least 1 entry") } else { Some(blanks) }
}

fn read_answers(blank: Object<'_>, id: Option<Cow<'_, str>>) -> Option<Blank> {
    let read = |answer: Field<'_>| answer.text(&AnswerText::RULE).map(Cow::into_owned);
    let answer = blank.required("answer").and_then(read);
    let alternatives =
        blank.optional("alternativeAnswers").and_then(|list| list.list_of(MAX_ALTERNATIVES, read));
    Some(Blank { id: id?.into(), answer: answer?, alternative_answers: alternatives.unwrap_or_default() })
}

fn check_nodes_against(blanks: &[Blank], nodes: &[Object<'_>]) {
    for field in nodes.iter().filter_map(|node| node.required("blankId")) {
        if field.string().is_some_and(|id| blanks.iter().all(|blank| blank.id != id)) {
            field.refuse::<()>("must be the id of one of `data.blanks`");
        }
    }
}

/// The blanks that a prompt's nodes supply. One blank may be shown at several nodes.
fn supplied_blanks(nodes: &[Object<'_>]) -> Option<JsonText> {
    let mut blanks: Vec<Blank> = Vec::new();
    for &node in nodes {
        let id = node.required("blankId");
        let (Some(blank), Some(id)) = (read_answers(node, id.and_then(|id| id.text(&PartId::RULE))), id)
        else {
            continue;
        };
        match blanks.iter().find(|earlier| earlier.id == blank.id) {
            Some(earlier) if *earlier == blank => {}
            Some(_) => drop(id.refuse::<()>("must differ from the id of a blank with another answer")),
            None if blanks.len() == MAX_BLANKS => {
                return node.0.refuse(format!("is past the limit of {MAX_BLANKS} blanks"));
            }
            None => blanks.push(blank),
        }
    }
    Some(JsonText::of(&blanks))
}

/// The blanks of a stored cloze card.
pub fn blanks_of(data: &JsonText) -> Vec<Blank> {
    read_fields(data.as_str(), read_blanks).unwrap_or_default()
}

/// A stored card's blanks, if they are those that its prompt supplies.
pub fn supplied_blanks_of(card: Object<'_>) -> Option<JsonText> {
    let stored = card.optional("data")?.object()?.optional("blanks")?;
    supplied_blanks(&Nodes::read(card.optional("prompt")?)?.blanks)
        .filter(|blanks| blanks.as_str() == stored.json())
}

//! Grades what was typed into a cloze card's blanks.

use std::collections::BTreeMap;

use excerpta_foundation::error::Kind;
use excerpta_foundation::validation::{PointerStep, Validate, Violations};
use excerpta_foundation::{Error, Result};
use icu_casemap::CaseMapper;
use icu_normalizer::ComposingNormalizer;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::cards::Card;
use crate::content::{self, CardType};

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"answers": {"1": "acceleration"}})))]
pub struct TypedAnswers {
    /// By the id of the blank. One that is left out is wrong.
    answers: BTreeMap<String, String>,
}

impl Validate for TypedAnswers {}

#[derive(Serialize, ToSchema)]
#[schema(examples(json!({"correct": true, "blanks": [{"id": "1", "correct": true, "answer": "acceleration"}]})))]
pub struct Grade {
    /// Whether every blank is.
    correct: bool,
    blanks: Vec<GradedBlank>,
}

#[derive(Serialize, ToSchema)]
struct GradedBlank {
    id: String,
    correct: bool,
    /// The card's own.
    answer: String,
}

pub fn grade(card: &Card, TypedAnswers { mut answers }: TypedAnswers) -> Result<Grade> {
    if card.r#type != CardType::Cloze {
        return Err(Error::new(Kind::Conflict, "not_a_cloze", "Only a cloze card has blanks to grade."));
    }
    let blanks = content::blanks_of(&card.data).into_iter().map(|blank| {
        let typed = answers.remove(&blank.id).map(|typed| folded(&typed));
        let mut accepted = std::iter::once(&blank.answer).chain(&blank.alternative_answers);
        let correct = typed.is_some_and(|typed| accepted.any(|answer| folded(answer) == typed));
        GradedBlank { id: blank.id, correct, answer: blank.answer }
    });
    let blanks: Vec<_> = blanks.collect();
    let mut violations = Violations::default();
    for unknown in answers.keys() {
        violations
            .add(format_args!("/answers{}", PointerStep(unknown)), "must be for one of the card's blanks");
    }
    violations.into_result().map(|()| Grade { correct: blanks.iter().all(|blank| blank.correct), blanks })
}

/// Equal for answers that differ only in case, width, outer spaces or the curl of an apostrophe. Accents
/// count, and so do raised and lowered digits, which a full compatibility mapping would flatten: 10² is
/// not 102.
fn folded(answer: &str) -> String {
    let is_width_variant = |character: char| matches!(character, '\u{3000}' | '\u{ff01}'..='\u{ffee}');
    let mut narrow = String::with_capacity(answer.len());
    for character in answer.trim().replace('’', "'").chars() {
        match is_width_variant(character) {
            true => narrow.extend(ComposingNormalizer::new_nfkc().normalize_iter(std::iter::once(character))),
            false => narrow.push(character),
        }
    }
    ComposingNormalizer::new_nfc().normalize(&CaseMapper::new().fold_string(&narrow)).into()
}

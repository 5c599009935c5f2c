//! Has the user's model draft cards from a passage.

mod blanks;
mod drafts;

use excerpta_foundation::caller::{Allowed, Right};
use excerpta_foundation::{App, Result};
use excerpta_models::{Model, Purpose, Question};

pub use self::drafts::{Drafts, FailedDraft};
use crate::content::passage::Passage;

const INSTRUCTIONS: &str = include_str!("instructions.txt");
const SCHEMA: &str = include_str!("answer.schema.json");
/// Stands for the number of cards in both.
const ROOM: &str = "999";
const MOST_CARDS: usize = 12;
const BYTES_PER_CARD: usize = 150;

/// `for_plugin` is the plugin whose quota it counts against. If the caller loses its right meanwhile, the
/// request to the model is broken off.
pub async fn generate<R: Right>(
    app: &App,
    caller: &Allowed<R>,
    passage: &Passage,
    for_plugin: Option<&str>,
) -> Result<Drafts> {
    let model = Model::of(app, caller, Purpose::FlashcardGeneration).await?;
    let title = passage.title.as_deref().map(|title| format!("Title: {title}\n\n")).unwrap_or_default();
    // A small model fills whatever room it is given, with things that the passage does not say.
    let room = (2 + passage.text.len() / BYTES_PER_CARD).min(MOST_CARDS).to_string();
    let [instructions, schema] = [INSTRUCTIONS, SCHEMA].map(|text| text.replace(ROOM, &room));
    let question = Question { instructions: &instructions, text: &(title + &passage.text), schema: &schema };
    let answer = tokio::select! {
        answer = model.ask(&question, for_plugin) => answer?,
        reason = caller.lost() => return Err(reason),
    };
    caller.renewed().await?;
    Drafts::read(&answer, passage)
}

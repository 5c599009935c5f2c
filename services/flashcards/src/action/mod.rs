//! The action that makes a flashcard of an excerpt, with no model.

pub mod cloze;
mod function_words;

use excerpta_excerpts::Excerpt;
use excerpta_foundation::Result;
use excerpta_foundation::caller::{Caller, CreateCards, Right};
use excerpta_foundation::language::Language;
use excerpta_foundation::write::Write;
use excerpta_materials::actions::{Action, ActionCall, ActionResult};
use futures_util::future::BoxFuture;
use serde_json::{Value, json};
use uuid::Uuid;

use self::cloze::Cloze;
use crate::content::nodes::{leaf, paragraph};
use crate::content::references::Reference;
use crate::content::{BLANK_NODE, NewCard};
use crate::{cards, decks};

pub const TO_FLASHCARD: &dyn Action = &ToFlashcard;

struct ToFlashcard;

impl Action for ToFlashcard {
    fn id(&self) -> &'static str {
        "flashcard"
    }

    fn label(&self, language: Language) -> &'static str {
        language.pick("Make a flashcard", "转为闪卡")
    }

    fn permits(&self, caller: &Caller) -> Result<()> {
        CreateCards::check(caller)
    }

    fn run<'a>(
        &'a self,
        write: &'a mut Write<'_>,
        call: ActionCall<'a>,
    ) -> BoxFuture<'a, Result<ActionResult>> {
        Box::pin(async move {
            let earlier = sqlx::query_scalar!(
                "select id from cards where workspace_id = $1 and made_from = $2",
                write.workspace_id,
                call.excerpt.r#ref,
            );
            let earlier = earlier.fetch_optional(&mut *write.connection).await?;
            let (card_id, message) = match earlier {
                Some(id) => {
                    (id, call.language.pick("This excerpt has a flashcard already.", "这条摘录已有闪卡"))
                }
                None => {
                    (create(write, &call).await?, call.language.pick("Saved as a flashcard.", "已转为闪卡"))
                }
            };
            Ok(ActionResult { message, created: earlier.is_none(), card_id: Some(card_id), r#ref: None })
        })
    }
}

async fn create(
    write: &mut Write<'_>,
    ActionCall { excerpt, options, language }: &ActionCall<'_>,
) -> Result<Uuid> {
    let deck_id = match options.deck_id {
        Some(deck_id) => *deck_id,
        None => decks::named(write, excerpt.source.name()).await?,
    };
    let title = options.title().unwrap_or(excerpt.source.name()).into();
    let mut card = question_on(excerpt, *language);
    card["deckId"] = json!(deck_id);
    card["references"] = json!([Reference::Content { content_ref: excerpt.r#ref.into(), title }]);
    Ok(cards::create(write, NewCard::from_json(&card.to_string())?, Some(excerpt.r#ref)).await?.id)
}

/// The prompt is made of nodes, so that nothing in the excerpt is taken for Markdown.
fn question_on(Excerpt { item, source, .. }: &Excerpt, language: Language) -> Value {
    let quote = item.quote.trim();

    if let Some(comment) = item.comment().filter(|comment| *comment != quote) {
        return json!({"type": "qa", "prompt": [paragraph(&[leaf(comment)])], "data": {"answer": quote}});
    }
    if let Some(Cloze { before, answer, after }) = Cloze::of(quote) {
        let blank = json!({"type": BLANK_NODE, "blankId": "1", "answer": answer, "children": [leaf("")]});
        return json!({"type": "cloze", "prompt": [paragraph(&[leaf(before), blank, leaf(after)])]});
    }
    // A word or two, or so repetitive that every blank is given away.
    let question = language.pick("Where is this from?", "这出自哪里？");
    let place = [Some(source.name()), source.author.as_deref(), item.location.as_deref()];
    let place: Vec<_> = place.into_iter().flatten().filter(|part| !part.trim().is_empty()).collect();
    let prompt = [paragraph(&[leaf(quote)]), paragraph(&[leaf(question)])];
    json!({"type": "qa", "prompt": prompt, "data": {"answer": place.join(language.pick(", ", "，"))}})
}

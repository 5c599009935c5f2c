//! The actions that make a note of an excerpt.

use excerpta_excerpts::Item;
use excerpta_foundation::Result;
use excerpta_foundation::language::Language;
use excerpta_foundation::params::Id;
use excerpta_foundation::write::Write;
use futures_util::future::BoxFuture;

use super::{Action, ActionCall, ActionResult, quotation};
use crate::notes::{self, NoteFields, NoteKind};

/// In code points.
const HEADLINE_LENGTH: usize = 60;

pub const TO_CARD: &dyn Action = &ToNote(NoteKind::Card);
pub const TO_QUESTION: &dyn Action = &ToNote(NoteKind::Question);

struct ToNote(NoteKind);

impl Action for ToNote {
    fn id(&self) -> &'static str {
        match self.0 {
            NoteKind::Card => "card",
            NoteKind::Question => "question",
        }
    }

    fn label(&self, language: Language) -> &'static str {
        match self.0 {
            NoteKind::Card => language.pick("Make a note", "转为卡片"),
            NoteKind::Question => language.pick("Make a question", "转为问题"),
        }
    }

    fn run<'a>(
        &'a self,
        write: &'a mut Write<'_>,
        call: ActionCall<'a>,
    ) -> BoxFuture<'a, Result<ActionResult>> {
        Box::pin(async move {
            let earlier = notes::made_from(write, call.excerpt.r#ref, self.0).await?;
            let note = match earlier {
                Some(note) => note,
                None => notes::create(write, self.fields(&call), Some(call.excerpt.r#ref)).await?.r#ref,
            };
            let created = earlier.is_none();
            let message = self.message(created, call.language);
            Ok(ActionResult { message, created, r#ref: Some(note), ..ActionResult::default() })
        })
    }
}

impl ToNote {
    fn fields(&self, ActionCall { excerpt, options, .. }: &ActionCall<'_>) -> NoteFields {
        NoteFields {
            kind: Some(self.0),
            title: Some(options.title().map_or_else(|| headline(self.subject(&excerpt.item)), String::from)),
            markdown: Some(quotation::of(excerpt)),
            cites: Some(vec![Id::from(excerpt.r#ref)]),
            status: None,
        }
    }

    /// A question is best named by the reader's comment, which is usually what they wondered.
    fn subject<'a>(&self, item: &'a Item) -> &'a str {
        item.comment().filter(|_| self.0 == NoteKind::Question).unwrap_or(&item.quote)
    }

    fn message(&self, created: bool, language: Language) -> &'static str {
        match (self.0, created) {
            (NoteKind::Card, true) => language.pick("Saved as a note.", "已转为卡片"),
            (NoteKind::Card, false) => language.pick("This excerpt has a note already.", "这条摘录已有卡片"),
            (NoteKind::Question, true) => language.pick("Saved as an open question.", "已转为问题"),
            (NoteKind::Question, false) => {
                language.pick("This excerpt has a question already.", "这条摘录已有问题")
            }
        }
    }
}

/// The start of the text on one line, cut between words where it has spaces.
fn headline(text: &str) -> String {
    let line = quotation::one_line(text);
    let Some((end, _)) = line.char_indices().nth(HEADLINE_LENGTH) else { return line };
    let end = line[..end].rfind(' ').filter(|space| *space > end / 2).unwrap_or(end);
    format!("{}…", &line[..end])
}

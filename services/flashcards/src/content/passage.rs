//! What a card session or a model is to make cards from.

use excerpta_foundation::body::{Form, Object};
use excerpta_foundation::params::Id;
use excerpta_foundation::validation::Violations;
use excerpta_foundation::write::Write;
use excerpta_foundation::{Error, Result};

use super::nodes::{self, Nodes};
use super::read_id;
use super::references::{Reference, References};
use crate::decks;
use crate::json_text::JsonText;
use crate::rules::ReferenceTitle;

const FIELDS: [&str; 4] = ["content", "title", "deckId", "references"];

pub struct Passage {
    pub content: JsonText,
    /// The content's words.
    pub text: String,
    pub title: Option<String>,
    pub deck_id: Option<Id>,
    /// What each card is to cite.
    pub references: References,
}

impl Passage {
    /// `read_more` reads the body's other fields, whose names are `more`.
    pub fn from_form<T: Send>(
        form: &Form,
        more: &[&str],
        read_more: impl FnOnce(Object<'_>) -> T + Send,
    ) -> Result<(Self, T)> {
        let mut is_blank = false;
        let read = form.read(|body| {
            body.allow_only(&[&FIELDS, more].concat(), &[]);
            let (more, passage) = (read_more(body), Self::read(body, &mut is_blank));
            Some((passage?, more))
        });
        read.map_err(Error::from)
            .map_err(|error| if is_blank { error.with_code("content_blank") } else { error })
    }

    fn read(body: Object<'_>, is_blank: &mut bool) -> Option<Self> {
        let title = body.optional("title").and_then(|title| title.text(&ReferenceTitle::RULE));
        let deck_id = body.optional("deckId").and_then(read_id);
        let references = body.optional("references").and_then(References::read);
        let field = body.required("content")?;
        let content = Nodes::read(field)?;
        if !content.has_text {
            *is_blank = true;
            return field.refuse("must not be blank");
        }
        let itself = || {
            let title = title.clone().unwrap_or_default();
            References::of(&[Reference::Custom { custom_content: content.json.clone(), title }])
        };
        Some(Self {
            references: references.unwrap_or_else(itself),
            text: nodes::plain_text(field)?,
            content: content.json,
            title: title.map(String::from),
            deck_id,
        })
    }

    /// Checks its deck and its refs.
    pub async fn check(&self, write: &mut Write<'_>) -> Result<()> {
        let mut violations = Violations::default();
        if let Some(deck) = self.deck_id
            && !decks::exists(write, *deck).await?
        {
            violations.add("/deckId", decks::MUST_BE_A_DECK);
        }
        self.references.check(write, &[], &mut violations).await?;
        violations.into_result()
    }
}

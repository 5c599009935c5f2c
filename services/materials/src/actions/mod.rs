//! What can be done with an excerpt. An action joins by implementing [`Action`] and being put in the
//! list that the server assembles.

pub mod quotation;
mod to_note;

use excerpta_excerpts::Excerpt;
use excerpta_foundation::body::Form;
use excerpta_foundation::caller::{Allowed, Caller, Right};
use excerpta_foundation::language::Language;
use excerpta_foundation::params::Id;
use excerpta_foundation::validation::{Validate, Violations};
use excerpta_foundation::write::{Lock, Write};
use excerpta_foundation::{Error, Result, rights};
use futures_util::future::BoxFuture;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use uuid::Uuid;

pub use self::to_note::{TO_CARD, TO_QUESTION};
use crate::material::Material;
use crate::notes::NoteTitle;

pub type Actions = &'static [&'static dyn Action];

rights! {
    /// What every action needs. A plugin may act only on its own excerpts.
    pub Act = Editor or [];
}

pub trait Action: Sync {
    fn id(&self) -> &'static str;

    fn label(&self, language: Language) -> &'static str;

    /// What it needs beyond [`Act`].
    fn permits(&self, _caller: &Caller) -> Result<()> {
        Ok(())
    }

    /// Run again, it must give what it made the first time, while that exists.
    fn run<'a>(
        &'a self,
        write: &'a mut Write<'_>,
        call: ActionCall<'a>,
    ) -> BoxFuture<'a, Result<ActionResult>>;
}

pub struct ActionCall<'a> {
    pub excerpt: &'a Excerpt,
    pub options: ActionOptions,
    pub language: Language,
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[schema(examples(json!({})))]
pub struct ActionOptions {
    /// The note's title, or that of the flashcard's reference.
    #[schema(value_type = Option<NoteTitle>)]
    title: Option<String>,
    /// For a flashcard. The default is a deck named after the source.
    #[schema(value_type = Option<String>)]
    pub deck_id: Option<Id>,
}

impl ActionOptions {
    pub fn title(&self) -> Option<&str> {
        self.title.as_deref().filter(|title| !title.trim().is_empty())
    }
}

impl Validate for ActionOptions {
    fn validate(&self, violations: &mut Violations) {
        violations.check("/title", NoteTitle::RULE.check_optional(self.title.as_deref()));
    }
}

#[derive(Default, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(examples(json!({"message": "Saved as a note.", "created": true, "ref": "01a4f2b1-0d7e-7c39-b2a4-5f61e9c8d073"})))]
pub struct ActionResult {
    /// For the user, in the language of `Accept-Language`.
    pub message: &'static str,
    /// `false` if the action had been run before.
    pub created: bool,
    /// The note.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = String, required = false)]
    pub r#ref: Option<Uuid>,
    /// The flashcard.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = String, required = false)]
    pub card_id: Option<Uuid>,
}

pub async fn run(
    caller: &Allowed<Act>,
    all: Actions,
    material: Uuid,
    id: &str,
    options: &Form,
    language: Language,
) -> Result<ActionResult> {
    let material = Material::find(caller, material).await?;
    let (Material::Excerpt(excerpt), Some(&action)) =
        (&material, all.iter().find(|action| action.id() == id))
    else {
        return Err(Error::not_found("action on this material"));
    };
    let call = ActionCall { excerpt, options: options.valid()?, language };
    let result = caller.write(Lock::Workspace, async |write| {
        check(action, write.caller, excerpt)?;
        action.run(write, call).await
    });
    result.await
}

pub(crate) fn check(action: &dyn Action, caller: &Caller, excerpt: &Excerpt) -> Result<()> {
    Act::check(caller)?;
    if caller.plugin_id().is_some_and(|plugin| plugin != excerpt.plugin_id) {
        return Err(Error::permission_denied("A plugin may act only on its own excerpts."));
    }
    action.permits(caller)
}

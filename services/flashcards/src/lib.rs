//! Decks, cards, review, card sessions and generation. It uses `materials`, which cards cite, and `models`.
//!
//! Every card comes in through `content`, which holds the rules, and is stored by `cards`: one at a
//! time or in a batch, from a user, a plugin, an action or a model.

mod action;
mod cards;
mod content;
mod decks;
#[cfg(feature = "fuzzing")]
pub mod fuzzing;
mod generation;
mod json_text;
mod review;
mod routes;
mod rules;
mod sessions;
pub mod transfer;

pub use action::TO_FLASHCARD;
pub use cards::{CARDS, create as create_card};
pub use content::NewCard;
pub use decks::{create as create_deck, list as list_decks};
pub use routes::routes;
pub use sessions::{SESSION_PAGE_PATH, forget_old_sessions};

//! Materials: the excerpts and notes that a ref can name, what cites them, and the actions on them.
//! It uses `excerpts`. Cards cite materials, so `flashcards` brings its own action.

pub mod actions;
pub mod citations;
mod material;
pub mod notes;
mod routes;
mod search;
pub mod transfer;

pub use material::Material;
pub use routes::routes;
pub use search::{NOTES, SearchedNote, search as search_notes};

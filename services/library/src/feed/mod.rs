//! The change feed: what exists, and from then on the change log.
//!
//! It names things and carries none. Whoever reads each thing after its name ends up with the current state,
//! even if it changed again in between.

mod cursor;
mod page;
pub mod routes;
mod stream;
mod watchers;

use excerpta_foundation::caller::{Caller, ReadAllMaterials, ReadCards};
use excerpta_foundation::changes::Subject;
use excerpta_foundation::rights;

pub use self::watchers::watch_logs;

rights! {
    pub FollowChanges = Viewer or [MaterialsRead, FlashcardsRead, FlashcardsManage];
}

/// What the caller may see, in the order in which it is first listed.
fn visible_to(caller: &Caller) -> Vec<Subject> {
    let materials = caller.may::<ReadAllMaterials>().then_some([Subject::Excerpt, Subject::Note]);
    let cards = caller.may::<ReadCards>().then_some([Subject::Deck, Subject::Card]);
    materials.into_iter().chain(cards).flatten().collect()
}

//! The Readwise API. Writes are imports by a plugin, and keep nothing for each highlight. Reads go by a `mirror`
//! of the excerpts, which follows the change log when somebody asks.

mod books;
mod changing;
mod creating;
pub(crate) mod entry;
mod errors;
mod export;
mod highlights;
mod identity;
mod links;
mod mirror;
mod paging;
mod routes;
mod tags;
mod time;

use excerpta_foundation::caller::{Allowed, AnyPlugin, Caller, ReadAllMaterials};
use uuid::Uuid;

pub use self::errors::reshape_errors;
pub use self::routes::routes;

type Client = Allowed<AnyPlugin>;

/// JavaScript counts exactly up to here.
const MAX_ID: i64 = (1 << 53) - 1;

/// Refs and the ids of sources are hashes, so a part of one is an id that needs no table and never changes.
fn id_of(uuid: Uuid) -> i64 {
    uuid.as_u64_pair().1.cast_signed() & MAX_ID
}

/// The plugin whose books alone the caller may read, if it may not read them all.
fn only_plugin(caller: &Caller) -> Option<&str> {
    caller.plugin_id().filter(|_| !caller.may::<ReadAllMaterials>())
}

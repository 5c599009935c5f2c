//! This crate's parsers, for `make fuzz`. Each takes any input, and panics only on a fault.

use serde_json::value::RawValue;
use uuid::Uuid;

use crate::batch::{Batch, digest_of_stored};
use crate::provider::Ids;

/// Only JSON is accepted, and an item that is read back and sent again is no change.
pub fn sync(text: &str) {
    let ids = Ids::keyed_by(Uuid::nil());
    for batch in [Batch::replacing(text, Uuid::nil(), ids), Batch::patching(text, ids)].into_iter().flatten()
    {
        assert!(serde_json::from_str::<&RawValue>(text).is_ok());
        for item in batch.items() {
            let again =
                Batch::page(&format!(r#"{{"items":[{}]}}"#, String::from_utf8_lossy(&item.text)), ids);
            assert!(again.is_ok_and(|again| again.items()[0].digest == item.digest));
            assert_eq!(digest_of_stored(&item.text).ok(), Some(item.digest));
        }
    }
}

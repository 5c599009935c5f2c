//! What a note, deck or card keeps when it goes to another workspace.

use serde::{Deserialize, Serialize};
use uuid::Uuid;

use crate::validation::{Validate, Violations};

/// In the year 9999.
const LATEST_TIME: i64 = 253_402_214_400_000;
const HIGHEST_VERSION: i32 = 1_000_000_000;

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Stamp {
    pub id: Uuid,
    pub version: i32,
    pub created_at: i64,
    pub updated_at: i64,
}

impl Validate for Stamp {
    fn validate(&self, violations: &mut Violations) {
        if self.id.get_version_num() != 7 {
            violations.add("/id", "must be a UUID of version 7");
        }
        if !(1..=HIGHEST_VERSION).contains(&self.version) {
            violations.add("/version", format!("must be from 1 to {HIGHEST_VERSION}"));
        }
        for (pointer, time) in [("/createdAt", self.created_at), ("/updatedAt", self.updated_at)] {
            if !(0..=LATEST_TIME).contains(&time) {
                violations.add(pointer, "must be in milliseconds since 1970");
            }
        }
    }
}

//! How much a workspace may store.
//!
//! Measuring a workspace reads much of it, so a node does not do that for each write. It takes a part of the
//! room that it found as its allowance, and measures again when that is spent or old.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use serde::Serialize;
use sqlx::PgConnection;
use utoipa::ToSchema;
use uuid::Uuid;

use crate::error::Kind;
use crate::{Error, Result};

/// With its index entries, its place in the change log and its history.
pub const BYTES_OF_A_ROW: usize = 400;
const MEGABYTE: i64 = 1_000_000;
/// Other nodes take their parts too, and what a write will take is only a guess.
const PARTS_OF_THE_ROOM: i64 = 8;
/// In times what it took. A plugin that keeps trying must not keep the database measuring.
const REST_AFTER_MEASURING: u32 = 10;
/// So that a quota which the operator has lowered takes hold.
const ALLOWANCE_LASTS: Duration = Duration::from_secs(60);
const REMEMBERED_WORKSPACES: usize = 200_000;

pub struct Quota {
    usual_megabytes: i32,
    standings: Mutex<HashMap<Uuid, Standing>>,
}

enum Standing {
    Allowance { bytes: i64, until: Instant },
    Full { usage: Usage, until: Instant },
}

#[derive(Clone, Copy, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(examples(json!({"storedBytes": 12_400_000, "quotaBytes": 10_000_000_000_i64})))]
pub struct Usage {
    /// About what the workspace takes in the database, with its history and its search index.
    stored_bytes: i64,
    quota_bytes: i64,
}

impl Quota {
    pub fn of(usual_megabytes: i32) -> Self {
        Self { usual_megabytes, standings: Mutex::default() }
    }

    pub(crate) async fn usage(&self, connection: &mut PgConnection, workspace_id: Uuid) -> Result<Usage> {
        let found = sqlx::query!(
            r#"select stored_bytes_of($1) as "stored_bytes!", quota_megabytes from workspaces where id = $1"#,
            workspace_id
        );
        let found = found.fetch_optional(connection).await?.ok_or_else(|| Error::not_found("workspace"))?;
        let megabytes = found.quota_megabytes.unwrap_or(self.usual_megabytes);
        Ok(Usage { stored_bytes: found.stored_bytes, quota_bytes: i64::from(megabytes) * MEGABYTE })
    }

    pub(crate) async fn reserve(
        &self,
        connection: &mut PgConnection,
        workspace_id: Uuid,
        bytes: usize,
    ) -> Result<()> {
        let bytes = i64::try_from(bytes).unwrap_or(i64::MAX);
        match self.standings().get_mut(&workspace_id) {
            Some(Standing::Allowance { bytes: allowance, until })
                if *allowance >= bytes && Instant::now() < *until =>
            {
                *allowance -= bytes;
                return Ok(());
            }
            Some(Standing::Full { usage, until }) if usage.room() < bytes && Instant::now() < *until => {
                return Err(usage.refuse(bytes));
            }
            _ => {}
        }
        let started = Instant::now();
        let usage = self.usage(connection, workspace_id).await?;
        let (standing, verdict) = match usage.room() - bytes {
            // A workspace that is nearly full is not measured for every write.
            room @ 0.. => {
                let bytes = (room / PARTS_OF_THE_ROOM).max(usage.quota_bytes / 1000);
                (Standing::Allowance { bytes, until: started + ALLOWANCE_LASTS }, Ok(()))
            }
            _ => (
                Standing::Full { usage, until: started + started.elapsed() * REST_AFTER_MEASURING },
                Err(usage.refuse(bytes)),
            ),
        };
        let mut standings = self.standings();
        if standings.len() >= REMEMBERED_WORKSPACES {
            standings.clear();
        }
        standings.insert(workspace_id, standing);
        verdict
    }

    fn standings(&self) -> MutexGuard<'_, HashMap<Uuid, Standing>> {
        self.standings.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Usage {
    fn room(self) -> i64 {
        self.quota_bytes - self.stored_bytes
    }

    fn refuse(self, bytes: i64) -> Error {
        let [stored, quota, wanted] =
            [self.stored_bytes, self.quota_bytes, bytes].map(|bytes| bytes as f64 / MEGABYTE as f64);
        let detail = format!(
            "The workspace holds {stored:.1} MB of its {quota} MB, and has no room for {wanted:.1} MB more. An owner \
             can erase sources or delete cards, or ask the operator for more."
        );
        Error::new(Kind::Conflict, "storage_full", detail)
    }
}

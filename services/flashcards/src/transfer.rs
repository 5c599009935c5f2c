//! Decks and cards as an export holds them, with their ids and times and one member's reviews.

use std::collections::HashSet;

use excerpta_foundation::Result;
use excerpta_foundation::changes::Subject;
use excerpta_foundation::transfer::Stamp;
use excerpta_foundation::validation::{Validate, Violations};
use excerpta_foundation::write::Write;
use futures_util::stream::BoxStream;
use futures_util::{StreamExt, TryStreamExt};
use serde::{Deserialize, Serialize};
use sqlx::PgConnection;
use uuid::Uuid;

pub use crate::cards::transfer::{ArrivingCard, CardRecord, add_cards, cards};
use crate::rules::{DeckDescription, DeckName};

#[derive(Serialize, Deserialize)]
pub struct DeckRecord {
    #[serde(flatten)]
    pub stamp: Stamp,
    pub name: String,
    pub description: String,
}

impl Validate for DeckRecord {
    fn validate(&self, violations: &mut Violations) {
        self.stamp.validate(violations);
        violations.check("/name", DeckName::RULE.check(&self.name));
        violations.check("/description", DeckDescription::RULE.check(&self.description));
    }
}

/// This one, or else all.
pub fn decks(
    connection: &mut PgConnection,
    workspace_id: Uuid,
    only: Option<Uuid>,
) -> BoxStream<'_, Result<DeckRecord>> {
    let decks = sqlx::query!(
        "select id, version, created_at, updated_at, name, description from decks
         where workspace_id = $1 and id between $2 and $3 order by id",
        workspace_id,
        only.unwrap_or(Uuid::nil()),
        only.unwrap_or(Uuid::max()),
    );
    let decks = decks.map(|row| DeckRecord {
        stamp: Stamp {
            id: row.id,
            version: row.version,
            created_at: row.created_at,
            updated_at: row.updated_at,
        },
        name: row.name,
        description: row.description,
    });
    decks.fetch(connection).err_into().boxed()
}

/// Adds those that the workspace lacks, and gives their number.
pub async fn add_decks(write: &mut Write<'_>, mut decks: Vec<DeckRecord>, dry_run: bool) -> Result<usize> {
    let ids: Vec<Uuid> = decks.iter().map(|deck| deck.stamp.id).collect();
    let present = sqlx::query_scalar!(
        "select id from decks where workspace_id = $1 and id = any($2)",
        write.workspace_id,
        &ids
    );
    let mut taken: HashSet<Uuid> = present.fetch_all(&mut *write.connection).await?.into_iter().collect();
    decks.retain(|deck| taken.insert(deck.stamp.id));
    if dry_run {
        return Ok(decks.len());
    }
    for DeckRecord { stamp, name, description } in &decks {
        write.reserve(1, name.len() + description.len()).await?;
        sqlx::query!(
            "insert into decks (workspace_id, id, version, created_at, updated_at, name, description)
             values ($1, $2, $3, $4, $5, $6, $7)",
            write.workspace_id,
            stamp.id,
            stamp.version,
            stamp.created_at,
            stamp.updated_at,
            name,
            description,
        )
        .execute(&mut *write.connection)
        .await?;
        write.changes.add(Subject::Deck, [stamp.id]);
    }
    Ok(decks.len())
}

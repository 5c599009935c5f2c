//! The change log. Every write to an excerpt, note, deck or card ends by naming it here, and the feed
//! and the search index follow.

use serde::{Deserialize, Serialize};
use sqlx::PgConnection;
use utoipa::ToSchema;
use uuid::Uuid;

/// As many as fit in one page of Postgres.
pub const ENTRIES_PER_RUN: u16 = 400;
const ENTRY_BYTES: usize = 20;

#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Hash, Serialize, Deserialize, ToSchema, sqlx::Type,
)]
#[serde(rename_all = "lowercase")]
#[sqlx(type_name = "change_subject", rename_all = "lowercase")]
pub enum Subject {
    Excerpt,
    Note,
    Deck,
    Card,
}

/// Where a thing is kept. An excerpt's group is its source, so one that moves changes at two locators.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Locator {
    pub group: Uuid,
    pub place: i32,
    pub id: Uuid,
}

/// For what is found by its id alone.
impl From<Uuid> for Locator {
    fn from(id: Uuid) -> Self {
        Self { id, ..Self::default() }
    }
}

/// A row of `changes`.
#[derive(Debug, sqlx::Type)]
#[sqlx(type_name = "change_run")]
pub struct Run {
    pub subject: Subject,
    pub group_id: Uuid,
    pub entries: Vec<u8>,
    pub is_searched: bool,
}

impl Run {
    pub fn locators(&self) -> impl ExactSizeIterator<Item = Locator> {
        self.entries.as_chunks::<ENTRY_BYTES>().0.iter().map(|&[a, b, c, d, id @ ..]| Locator {
            group: self.group_id,
            place: i32::from_be_bytes([a, b, c, d]),
            id: Uuid::from_bytes(id),
        })
    }
}

/// What a transaction has changed so far.
#[derive(Default)]
pub struct Changes(Vec<Run>);

impl Changes {
    pub fn add(&mut self, subject: Subject, changed: impl IntoIterator<Item = impl Into<Locator>>) {
        for Locator { group, place, id } in changed.into_iter().map(Into::into) {
            let has_room = |run: &mut Run| {
                (run.subject, run.group_id) == (subject, group)
                    && run.locators().len() < ENTRIES_PER_RUN.into()
            };
            let mut run = self.0.pop_if(has_room).unwrap_or(Run {
                subject,
                group_id: group,
                entries: Vec::new(),
                is_searched: true,
            });
            run.entries.extend(place.to_be_bytes());
            run.entries.extend(id.as_bytes());
            self.0.push(run);
        }
    }

    pub fn append(&mut self, later: Self) {
        self.0.extend(later.0);
    }

    /// For changes that the search index need not hear of.
    pub fn only_for_the_feed(mut self) -> Self {
        self.0.iter_mut().for_each(|run| run.is_searched = false);
        self
    }

    pub fn runs(&self) -> &[Run] {
        &self.0
    }

    /// The workspace's other writes cannot commit from here on, so the commit should come next.
    pub async fn log(&self, transaction: &mut PgConnection, workspace_id: Uuid) -> sqlx::Result<()> {
        if !self.0.is_empty() {
            let statement =
                sqlx::query!("select from log_changes($1, $2)", workspace_id, self.runs() as &[Run]);
            statement.execute(transaction).await?;
        }
        Ok(())
    }
}

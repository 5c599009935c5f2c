//! Replace and patch: all or nothing, and as if concurrent calls ran one after another.
//!
//! A sync reads without a lock, plans, and stores its plan only if no source in it has changed
//! since. That fails when another node wrote in between, or when an id that looked new belongs to
//! another source. The sync then starts again under the provider's lock, where it cannot fail so.

use excerpta_foundation::Result;
use excerpta_foundation::body::{Document, MAX_BATCH_BYTES, Upload};
use excerpta_foundation::database::WarmConnection;
use excerpta_foundation::etag::{Preconditions, Revision};
use excerpta_foundation::heavy::{Turn, run_heavy};
use sqlx::{Connection, PgConnection};
use uuid::Uuid;

use crate::batch::{self, Batch};
use crate::erasure;
use crate::plan::{Counts, Plan, Survey};
use crate::provider::Provider;
use crate::roster::Roster;
use crate::source::Key;
use crate::store::survey;
use crate::store::write::{self, Author};

/// Planning for fewer places than this is quicker than handing a thread over.
pub const HEAVY_PLACES: usize = 2000;

/// A call to change one source.
pub struct SyncCall {
    pub provider: Provider,
    pub key: Key,
    pub dry_run: bool,
    pub preconditions: Preconditions,
}

pub struct Outcome {
    pub counts: Counts,
    pub sync_id: Option<Uuid>,
    pub revision: Revision<Uuid>,
}

impl SyncCall {
    pub async fn replace(&self, body: Upload<MAX_BATCH_BYTES>) -> Result<Outcome> {
        let _front = self.provider.ids.wait_in_line().await;
        let (body, turn) = body.decode().await?;
        let mut connection = self.provider.connect().await?;
        let outcome = self.replace_on(&mut connection, body).await;
        disconnect(connection, turn, outcome)
    }

    pub async fn patch(&self, body: Upload<MAX_BATCH_BYTES>) -> Result<Outcome> {
        let _front = self.provider.ids.wait_in_line().await;
        let (body, mut turn) = body.decode().await?;
        let batch = body.read(|text| Batch::patching(text, self.provider.ids))?;
        // A small body can name many ids, and each may bring a block of its own.
        if turn.is_none() && batch.named_count() > HEAVY_PLACES {
            turn = Some(Turn::wait().await?);
        }
        let mut connection = self.provider.connect().await?;
        let outcome = self.patch_on(&mut connection, &batch).await;
        disconnect(connection, turn, outcome)
    }

    async fn replace_on(&self, connection: &mut PgConnection, body: Document) -> Result<Outcome> {
        let fingerprint = body.inspect(batch::digest);
        let survey = survey::target(connection, &self.provider, &self.key, Some(fingerprint)).await?;
        if survey.target.source.fingerprint == Some(fingerprint) {
            return Ok(Outcome::unwritten(Counts::default(), self.matching_revision(&survey)?));
        }
        let batch = body.read(|text| Batch::replacing(text, fingerprint, self.provider.ids))?;
        // Only a write finds out by itself that an id is a move.
        let survey = if self.dry_run { self.survey_all(connection, &batch).await? } else { survey };
        self.apply(connection, &batch, survey).await
    }

    async fn patch_on(&self, connection: &mut PgConnection, batch: &Batch) -> Result<Outcome> {
        let survey = self.survey_all(connection, batch).await?;
        self.apply(connection, batch, survey).await
    }

    async fn apply(&self, connection: &mut PgConnection, batch: &Batch, survey: Survey) -> Result<Outcome> {
        if let Some(outcome) = self.attempt(connection, batch, survey).await? {
            return Ok(outcome);
        }
        let mut transaction = connection.begin().await?;
        self.provider.lock(&mut transaction).await?;
        let outcome = self.apply_under_lock(&mut transaction, batch).await?;
        transaction.commit().await?;
        Ok(outcome)
    }

    /// Replaces the source as a part of the caller's transaction.
    pub async fn replace_in(&self, transaction: &mut PgConnection, batch: &Batch) -> Result<Outcome> {
        self.provider.lock(transaction).await?;
        if !self.dry_run {
            let survey = survey::target(transaction, &self.provider, &self.key, None).await?;
            let mut savepoint = transaction.begin().await?;
            if let Some(outcome) = self.attempt(&mut savepoint, batch, survey).await? {
                return savepoint.commit().await.map(|()| outcome).map_err(Into::into);
            }
            savepoint.rollback().await?;
        }
        self.apply_under_lock(transaction, batch).await
    }

    async fn apply_under_lock(&self, transaction: &mut PgConnection, batch: &Batch) -> Result<Outcome> {
        let survey = self.survey_all(transaction, batch).await?;
        let outcome = self.attempt(transaction, batch, survey).await?;
        Ok(outcome.ok_or_else(|| anyhow::anyhow!("a sync was overtaken under its lock"))?)
    }

    /// Gives `None`, having written nothing, if the survey turns out to be wrong.
    async fn attempt(
        &self,
        connection: &mut PgConnection,
        batch: &Batch,
        survey: Survey,
    ) -> Result<Option<Outcome>> {
        let revision = self.matching_revision(&survey)?;
        let is_heavy = survey.target.places_at_hand() + batch.items().len() > HEAVY_PLACES;
        let plan = run_heavy(is_heavy, || Plan::new(survey, batch));
        let (counts, is_sync) = (plan.counts, plan.changes_excerpts());
        if self.dry_run || !(is_sync || plan.rosters.iter().any(Roster::is_renamed)) {
            return Ok(Some(Outcome::unwritten(counts, revision)));
        }
        if plan.needs_room() {
            self.provider.plugin.tenant.reserve(connection, plan.bytes()).await?;
        }
        let rows = run_heavy(is_heavy, || write::Rows::of(plan))?;
        let stored = rows.store(connection, &Author::of(&self.provider)).await?;
        self.provider.plugin.tenant.announce_changes();
        Ok(stored.map(|id| Outcome { counts, sync_id: is_sync.then_some(id), revision: Revision(Some(id)) }))
    }

    async fn survey_all(&self, connection: &mut PgConnection, batch: &Batch) -> Result<Survey> {
        survey::all_named(connection, &self.provider, &self.key, batch).await
    }

    fn matching_revision(&self, survey: &Survey) -> Result<Revision<Uuid>> {
        if survey.target.source.is_erased {
            return Err(erasure::blocked());
        }
        let revision = Revision(survey.target.source.revision);
        self.preconditions.check(revision).map(|()| revision)
    }
}

pub fn disconnect<T>(
    mut connection: WarmConnection<'_>,
    turn: Option<Turn>,
    outcome: Result<T>,
) -> Result<T> {
    if turn.is_some() {
        connection.shrink_buffers();
    }
    connection.finish(outcome)
}

impl Outcome {
    fn unwritten(counts: Counts, revision: Revision<Uuid>) -> Self {
        Self { counts, sync_id: None, revision }
    }
}

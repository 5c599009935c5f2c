//! Transactions on what a workspace's users keep: notes, decks, cards and reviews.
//!
//! Each starts by taking its [`Lock`], so its statements need no locks of their own and cannot
//! deadlock. Nothing may take a second connection inside one.

use sqlx::{AssertSqlSafe, Executor, PgConnection};
use uuid::Uuid;

use crate::Result;
use crate::caller::{Allowed, Caller, Right};
use crate::changes::Changes;
use crate::queue::{self, Front};
use crate::quota::BYTES_OF_A_ROW;

#[derive(Clone, Copy)]
pub enum Lock {
    /// For what the members share. It excludes every other write.
    Workspace,
    /// For what is the caller's own. Other members go on beside it, and what they share holds still.
    Member,
}

/// An open transaction, and the caller as it was last checked.
pub struct Write<'a> {
    pub connection: &'a mut PgConnection,
    pub caller: &'a Caller,
    pub workspace_id: Uuid,
    /// Logged just before the commit.
    pub changes: Changes,
}

impl<R: Right> Allowed<R> {
    /// Commits what `work` does, or nothing if it fails.
    pub async fn write<T>(
        &self,
        lock: Lock,
        work: impl AsyncFnOnce(&mut Write<'_>) -> Result<T>,
    ) -> Result<T> {
        let workspace_id = self.workspace_id();
        let (_fronts, begin) = lock.wait(workspace_id, self.user_id()).await;
        let renewed = if self.tenant().is_due_for_a_check() { Some(self.renewed().await?) } else { None };
        let caller = renewed.as_ref().unwrap_or(self);

        let mut connection = self.tenant().warm_connection().await?;
        connection.execute(AssertSqlSafe(begin)).await?;
        let mut write =
            Write { connection: &mut connection, caller, workspace_id, changes: Changes::default() };
        let outcome = work(&mut write).await;
        match &outcome {
            Ok(_) => write.commit().await?,
            Err(error) if error.is_refusal() => connection.execute("rollback").await.map(drop)?,
            // The connection may be in any state. Dropping it closes it, which rolls back.
            Err(_) => return outcome,
        }
        connection.keep();
        outcome
    }
}

impl Write<'_> {
    /// Refuses to store this many rows, with this much text between them, if the workspace has no room.
    pub async fn reserve(&mut self, rows: usize, text_bytes: usize) -> Result<()> {
        self.caller.tenant().reserve(self.connection, rows * BYTES_OF_A_ROW + text_bytes).await
    }

    async fn commit(self) -> Result<()> {
        self.changes.log(self.connection, self.workspace_id).await?;
        self.connection.execute("commit").await?;
        if !self.changes.runs().is_empty() {
            self.caller.tenant().announce_changes();
        }
        Ok(())
    }
}

impl Lock {
    /// Waits for this node's other writes, without a connection. The statement that it gives begins the
    /// transaction, and waits for other nodes'.
    async fn wait(self, workspace_id: Uuid, user_id: Uuid) -> (Vec<Front>, String) {
        let member = Uuid::from_u128(workspace_id.as_u128() ^ user_id.as_u128());
        let [workspace_key, member_key] = [workspace_id, member].map(advisory_key);
        match self {
            Self::Workspace => (
                vec![queue::wait("write", workspace_id).await],
                format!("begin; select pg_advisory_xact_lock({workspace_key})"),
            ),
            Self::Member => (
                vec![queue::wait("write", member).await, queue::wait_to_share("write", workspace_id).await],
                format!(
                    "begin; select pg_advisory_xact_lock_shared({workspace_key}), \
                     pg_advisory_xact_lock({member_key})"
                ),
            ),
        }
    }
}

/// Takes [`Lock::Workspace`] in a transaction that has begun otherwise.
pub async fn exclude_writers(transaction: &mut PgConnection, workspace_id: Uuid) -> Result<()> {
    sqlx::query!("select from pg_advisory_xact_lock($1::bigint)", advisory_key(workspace_id))
        .execute(transaction)
        .await?;
    Ok(())
}

/// For deleting what may be very large. Under the usual limit it would fail in the same way each time.
pub async fn lift_time_limit(transaction: &mut PgConnection) -> Result<()> {
    Ok(transaction.execute("set local statement_timeout = 0").await.map(drop)?)
}

fn advisory_key(id: Uuid) -> i64 {
    (id.as_u64_pair().1 >> 1).cast_signed()
}

//! Transactions on what a workspace's users keep: notes, decks, cards and reviews.
//!
//! Each starts by taking its [`Lock`], so its statements need no locks of their own and cannot
//! deadlock. Nothing may take a second connection inside one.

use sqlx::{AssertSqlSafe, Executor, PgConnection};
use uuid::Uuid;

use crate::Result;
use crate::caller::{Allowed, Caller, Right};
use crate::queue::{self, Front};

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
        let outcome = work(&mut Write { connection: &mut connection, caller, workspace_id }).await;
        match &outcome {
            Ok(_) => connection.execute("commit").await?,
            Err(error) if error.is_refusal() => connection.execute("rollback").await?,
            // The connection may be in any state. Dropping it closes it, which rolls back.
            Err(_) => return outcome,
        };
        connection.keep();
        outcome
    }
}

impl Lock {
    /// Waits for this node's other writes, without a connection. The statement that it gives begins the
    /// transaction, and waits for other nodes'.
    async fn wait(self, workspace_id: Uuid, user_id: Uuid) -> (Vec<Front>, String) {
        let member = Uuid::from_u128(workspace_id.as_u128() ^ user_id.as_u128());
        let [workspace_key, member_key] = [workspace_id, member].map(|id| id.as_u64_pair().1 >> 1);
        match self {
            Self::Workspace => (
                vec![queue::wait(workspace_id).await],
                format!("begin; select pg_advisory_xact_lock({workspace_key})"),
            ),
            Self::Member => (
                vec![queue::wait(member).await, queue::wait_to_share(workspace_id).await],
                format!(
                    "begin; select pg_advisory_xact_lock_shared({workspace_key}), \
                     pg_advisory_xact_lock({member_key})"
                ),
            ),
        }
    }
}

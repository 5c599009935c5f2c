//! A turn: steps of the model and calls of tools, until the model has no more to call. It runs on the node that began
//! it, which renews a lease. It may be dropped at any point, since [`Log::end_turn`] ends whatever is open.

use std::panic::AssertUnwindSafe;
use std::time::{Duration, Instant};

use excerpta_foundation::caller::{Caller, WATCH_INTERVAL};
use excerpta_foundation::error::Kind;
use excerpta_foundation::slots::Slot;
use excerpta_foundation::{Error, Result};
use futures_util::FutureExt;
use uuid::Uuid;

use super::event::{EndReason, NodeId};
use super::log::{LEASE_SECONDS, Log};
use crate::tools::built_in::Context;
use crate::wake::Waiter;

const MAX_STEPS: u8 = 12;
const RENEWAL_INTERVAL: Duration = Duration::from_secs(2);

pub struct Turn {
    pub context: Context,
    pub conversation: Uuid,
    pub id: NodeId,
}

impl Turn {
    /// It goes on with the turns of the messages that wait.
    pub fn spawn(mut self, slot: Option<Slot>) {
        tokio::spawn(async move {
            let _slot = slot;
            // After a failure here the lease runs out, and the conversation's next reader ends the turn.
            while let Ok(Some(next)) = self.run().await.map_err(|error| error.logged("ending a turn")) {
                self.id = next;
            }
        });
    }

    async fn run(&self) -> Result<Option<NodeId>> {
        let ended = tokio::select! {
            ended = AssertUnwindSafe(self.take_steps()).catch_unwind() => {
                ended.unwrap_or_else(|_| Err(anyhow::anyhow!("a turn panicked").into()))
            }
            ended = self.watch() => ended,
            () = self.context.caller.tenant().app().stopping() => return self.hold(0.0).await.map(|()| None),
        };
        let mut log = self.log().await?;
        let next = match ended {
            Ok(reason) => log.end_turn(reason, None).await?,
            Err(error) => log.end_turn(EndReason::Failed, Some(error.logged("a turn"))).await?,
        };
        log.commit().await.map(|()| next)
    }

    async fn take_steps(&self) -> Result<EndReason> {
        for step in 1..=MAX_STEPS {
            if !self.take_step(step).await? {
                return Ok(EndReason::Completed);
            }
        }
        Ok(EndReason::StepLimit)
    }

    /// Keeps the lease until the turn is cancelled, or is no longer this node's to run.
    async fn watch(&self) -> Result<EndReason> {
        let (caller, mut waiter, mut renewed_at) =
            (&self.context.caller, Waiter::on(self.conversation), Instant::now());
        loop {
            let look = async {
                if renewed_at.elapsed() > RENEWAL_INTERVAL {
                    renewed_at = Instant::now();
                    self.caller().await?;
                    self.hold(LEASE_SECONDS).await?;
                }
                let state = sqlx::query!(
                    "select is_cancelled from conversations where workspace_id = $1 and id = $2 and turn = $3",
                    caller.workspace_id(),
                    self.conversation,
                    self.id,
                );
                caller.tenant().fetch_all(state).await?.pop().map(|state| state.is_cancelled).ok_or_else(over)
            };
            match look.await {
                Ok(true) => return Ok(EndReason::Cancelled),
                Err(error) if error.is_refusal() => return Err(error),
                _ => waiter.wait(WATCH_INTERVAL).await,
            }
        }
    }

    async fn hold(&self, seconds: f64) -> Result<()> {
        let tenant = self.context.caller.tenant();
        sqlx::query!(
            "update conversations set leased_until = now() + $4 * interval '1 second' where workspace_id = $1 and id = $2 and turn = $3",
            tenant.workspace_id(),
            self.conversation,
            self.id,
            seconds,
        )
        .execute(tenant.pool())
        .await?;
        Ok(())
    }

    /// As the member is now: they may have lost their session or their role.
    pub async fn caller(&self) -> Result<Caller> {
        self.context.caller.authenticate_again().await
    }

    /// It refuses once another node has ended the turn.
    pub async fn log(&self) -> Result<Log<'_>> {
        Some(Log::open(&self.context.caller, self.conversation).await?)
            .filter(|log| log.state.turn == Some(self.id))
            .ok_or_else(over)
    }
}

fn over() -> Error {
    Error::new(Kind::Conflict, "turn_over", "The turn is over.")
}

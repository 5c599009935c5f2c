//! The state that all requests share.

use std::sync::Arc;

use tokio::sync::{SetOnce, watch};

use crate::database::Database;
use crate::outbound::Outbound;
use crate::quota::Quota;
use crate::secret::Secret;

#[derive(Clone)]
pub struct App(Arc<Shared>);

struct Shared {
    database: Database,
    secret: Secret,
    public_url: String,
    signup: Signup,
    outbound: Outbound,
    quota: Quota,
    stopping: SetOnce<()>,
    changes: watch::Sender<()>,
}

/// Who may create an account.
#[derive(Clone, Copy, PartialEq)]
pub enum Signup {
    ByInvitation,
    Open,
}

impl App {
    pub fn new(
        database: Database,
        secret: Secret,
        public_url: String,
        signup: Signup,
        outbound: Outbound,
        quota: Quota,
    ) -> Self {
        let (stopping, changes) = Default::default();
        Self(Arc::new(Shared { database, secret, public_url, signup, outbound, quota, stopping, changes }))
    }

    /// For users and sessions, which belong to no workspace, and for checking tokens. A workspace's
    /// data is reached through the caller's [`Tenant`](crate::caller::Tenant).
    pub fn site_database(&self) -> &Database {
        &self.0.database
    }

    pub fn secret(&self) -> &Secret {
        &self.0.secret
    }

    /// The start of every link, with no slash at its end.
    pub fn public_url(&self) -> &str {
        &self.0.public_url
    }

    pub fn signup(&self) -> Signup {
        self.0.signup
    }

    pub fn outbound(&self) -> &Outbound {
        &self.0.outbound
    }

    pub(crate) fn quota(&self) -> &Quota {
        &self.0.quota
    }

    /// Fires after this node has logged changes. It only saves waiting: those of other nodes are polled for.
    pub fn local_changes(&self) -> watch::Receiver<()> {
        self.0.changes.subscribe()
    }

    pub(crate) fn announce_changes(&self) {
        self.0.changes.send_replace(());
    }

    pub fn begin_to_stop(&self) {
        self.0.stopping.set(()).ok();
    }

    /// Ends when the service begins to stop, which a long poll should not hold up.
    pub async fn stopping(&self) {
        self.0.stopping.wait().await;
    }
}

//! The state that all requests share.

use std::sync::Arc;

use crate::database::Database;
use crate::secret::Secret;

#[derive(Clone)]
pub struct App(Arc<Shared>);

struct Shared {
    database: Database,
    secret: Secret,
    public_url: String,
    signup: Signup,
}

/// Who may create an account.
#[derive(Clone, Copy, PartialEq)]
pub enum Signup {
    ByInvitation,
    Open,
}

impl App {
    pub fn new(database: Database, secret: Secret, public_url: String, signup: Signup) -> Self {
        Self(Arc::new(Shared { database, secret, public_url, signup }))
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
}

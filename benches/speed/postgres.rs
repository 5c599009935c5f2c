//! A connection straight to Postgres, for the side that has no service in front.

use std::cell::RefCell;
use std::time::Duration;

use sqlx::postgres::{PgArguments, PgRow};
use sqlx::query::Query;
use sqlx::{Connection, Executor, PgConnection};
use tokio::runtime::Runtime;

use crate::contender::timed;

pub struct Postgres {
    runtime: Runtime,
    connection: RefCell<PgConnection>,
}

impl Postgres {
    pub fn connect(url: &str, setup: &'static str) -> Self {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        let mut connection = runtime.block_on(PgConnection::connect(url)).unwrap();
        runtime.block_on(connection.execute(setup)).unwrap();
        Self { runtime, connection: connection.into() }
    }

    /// The query's parameters are encoded already, and its rows are not decoded yet.
    pub fn time(&self, query: Query<'_, sqlx::Postgres, PgArguments>) -> (Duration, Vec<PgRow>) {
        timed(|| self.runtime.block_on(query.fetch_all(&mut *self.connection.borrow_mut())).unwrap())
    }
}

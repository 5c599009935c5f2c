//! Holds a workspace's indexer back and lets it go, so that a search can be tried in either state.

use crate::{Server, User};

impl Server {
    pub fn pause_indexer(&self, workspace_id: &str) {
        self.sql(&format!(
            "insert into change_logs (workspace_id, last, index_due_at) values ('{workspace_id}', 0, 'infinity')
             on conflict (workspace_id) do update set index_due_at = 'infinity'"
        ));
    }

    /// Ends a pause, and waits until nothing is left to index.
    pub fn index(&self, user: &User) {
        let log = format!("workspace_id = '{}'", user.workspace_id);
        self.sql(&format!(
            "update change_logs set index_due_at = now() where {log} and index_due_at = 'infinity'"
        ));
        self.wait_for_indexer(&log);
    }

    /// `logs` is a condition on `change_logs`.
    pub fn wait_for_indexer(&self, logs: &str) {
        self.sql(&format!(
            "set statement_timeout = '2min';
             do $$ begin
                 while exists (select from change_logs where index_due_at is not null and {logs}) loop
                     perform pg_sleep(0.005);
                 end loop;
             end $$"
        ));
    }
}

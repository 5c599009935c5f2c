//! Wakes what waits on this node for a conversation, a connection or a call. Several ids share a bell, so a waiter
//! may wake for nothing.

use std::sync::LazyLock;
use std::time::Duration;

use tokio::sync::watch;
use uuid::Uuid;

static BELLS: LazyLock<[watch::Sender<()>; 256]> =
    LazyLock::new(|| std::array::from_fn(|_| watch::Sender::default()));

/// Make it before the first look, so that no ring falls in between.
pub struct Waiter(watch::Receiver<()>);

fn bell(id: Uuid) -> &'static watch::Sender<()> {
    &BELLS[usize::from(id.as_bytes()[15])]
}

pub fn ring(id: Uuid) {
    bell(id).send_replace(());
}

impl Waiter {
    pub fn on(id: Uuid) -> Self {
        Self(bell(id).subscribe())
    }

    pub async fn wait(&mut self, at_most: Duration) {
        tokio::time::timeout(at_most, self.0.changed()).await.ok();
    }
}

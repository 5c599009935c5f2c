//! An export is written on a thread of its own, from one snapshot, as fast as its reader takes it.

pub mod anki;
pub mod archive;
pub mod csv;
pub mod file_names;
pub mod markdown;
mod zip;

use std::io::{self, BufWriter, Write};
use std::time::Duration;

use axum::body::{Body, Bytes};
use excerpta_excerpts::{Walk, Walked};
use excerpta_foundation::body::busy;
use excerpta_foundation::caller::{Allowed, ReadAllMaterials, Right};
use excerpta_foundation::database::BEGIN_SNAPSHOT;
use excerpta_foundation::error::describe;
use excerpta_foundation::heavy::Slice;
use excerpta_foundation::write::lift_time_limit;
use excerpta_foundation::{Result, queue};
use futures_util::stream::{self, BoxStream};
use futures_util::{StreamExt, TryStreamExt};
use sqlx::PgConnection;
use tokio::runtime::Handle;
use tokio::sync::{Semaphore, mpsc};
use tokio::time::timeout;
use uuid::Uuid;

const CHUNK_BYTES: usize = 256 << 10;
/// For each chunk. A reader holds a connection and a snapshot until it has the last.
const PATIENCE: Duration = Duration::from_secs(30);
const MAX_WAIT: Duration = Duration::from_secs(60);

static EXPORTS: Semaphore = Semaphore::const_new(4);

pub struct Snapshot<'a> {
    pub connection: &'a mut PgConnection,
    pub workspace_id: Uuid,
    pub user_id: Uuid,
    /// As of when the wait for it ended.
    pub may_read_all: bool,
}

impl Snapshot<'_> {
    pub fn each_excerpt(
        &mut self,
        mut visit: impl FnMut(Walked) -> anyhow::Result<()>,
    ) -> anyhow::Result<()> {
        let mut walk = wait(Walk::begin(self.connection, self.workspace_id, None))?;
        while let Some(window) = wait(walk.next(self.connection))? {
            window.into_iter().try_for_each(&mut visit)?;
        }
        Ok(())
    }
}

pub fn wait<T>(work: impl Future<Output = T>) -> T {
    Handle::current().block_on(work)
}

pub fn each<T>(
    mut rows: BoxStream<'_, Result<T>>,
    mut visit: impl FnMut(T) -> anyhow::Result<()>,
) -> anyhow::Result<()> {
    while let Some(row) = wait(rows.try_next())? {
        visit(row)?;
    }
    Ok(())
}

struct Chunks {
    sender: mpsc::Sender<Bytes>,
    slice: Slice,
}

impl Write for Chunks {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let chunk = Bytes::copy_from_slice(&bytes[..bytes.len().min(CHUNK_BYTES)]);
        let length = chunk.len();
        wait(std::mem::replace(&mut self.slice, Slice::begin()).give_way());
        wait(self.sender.send_timeout(chunk, PATIENCE))
            .map_err(|_| io::Error::other("its reader left or stalled"))?;
        self.slice = Slice::begin();
        Ok(length)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// It answers once the first chunk is there. A later failure can only break the answer off.
pub async fn stream(
    caller: &Allowed<impl Right>,
    export: impl FnOnce(&mut Snapshot<'_>, &mut dyn Write) -> anyhow::Result<()> + Send + 'static,
) -> Result<Body> {
    let (workspace_id, user_id) = (caller.workspace_id(), caller.user_id());
    let turn =
        timeout(MAX_WAIT, async { (queue::wait("export", workspace_id).await, EXPORTS.acquire().await) });
    let turn = turn.await.map_err(|_| busy())?;
    let may_read_all = caller.renewed().await?.may::<ReadAllMaterials>();
    let mut transaction = caller.tenant().pool().begin_with(BEGIN_SNAPSHOT).await?;
    lift_time_limit(&mut transaction).await?;

    let (sender, mut receiver) = mpsc::channel(2);
    let writing = tokio::task::spawn_blocking(move || {
        let (_turn, mut out) =
            (turn, BufWriter::with_capacity(CHUNK_BYTES, Chunks { sender, slice: Slice::begin() }));
        let written = export(
            &mut Snapshot { connection: &mut transaction, workspace_id, user_id, may_read_all },
            &mut out,
        );
        let written = written.and_then(|()| Ok(out.flush()?));
        drop(out.into_parts());
        written
    });
    let end = async { writing.await.map_err(anyhow::Error::from).flatten().map(|()| Bytes::new()) };
    let mut chunks =
        stream::poll_fn(move |context| receiver.poll_recv(context)).map(Ok).chain(stream::once(end)).boxed();
    let first = chunks.try_next().await.map_err(|error| match error.downcast::<sqlx::Error>() {
        Ok(error) => excerpta_foundation::Error::from(error),
        Err(error) => error.into(),
    })?;
    let rest = chunks.inspect_err(|cause| tracing::warn!(cause = describe(cause), "an export broke off"));
    Ok(Body::from_stream(stream::iter(first.map(Ok)).chain(rest)))
}

//! An export is written on a thread of its own, from one snapshot, as fast as its reader takes it.

pub mod anki;
pub mod archive;
pub mod csv;
pub mod file_names;
pub mod markdown;
mod zip;

use std::io::{self, BufWriter, Seek, Write};
use std::time::Duration;

use axum::body::{Body, Bytes};
use excerpta_excerpts::{Walk, Walked};
use excerpta_foundation::body::busy;
use excerpta_foundation::caller::{Allowed, ReadAllMaterials, Right};
use excerpta_foundation::database::BEGIN_SNAPSHOT;
use excerpta_foundation::error::describe;
use excerpta_foundation::heavy::Slice;
use excerpta_foundation::write::lift_time_limit;
use excerpta_foundation::{Error, Result, queue};
use futures_util::stream::{self, BoxStream};
use futures_util::{StreamExt, TryStreamExt};
use sqlx::PgConnection;
use tempfile::{SpooledData, SpooledTempFile};
use tokio::runtime::Handle;
use tokio::sync::{Semaphore, mpsc};
use tokio::task::JoinHandle;
use tokio::time::timeout;
use tokio_util::io::ReaderStream;
use uuid::Uuid;

const CHUNK_BYTES: usize = 256 << 10;
/// For each chunk. A reader holds a connection and a snapshot until it has the last.
const PATIENCE: Duration = Duration::from_secs(30);
const MAX_WAIT: Duration = Duration::from_secs(60);

static EXPORTS: Semaphore = Semaphore::const_new(4);
static PAGES: Semaphore = Semaphore::const_new(2);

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

/// Waits for the workspace's other exports of this kind and for a place, and then writes one on a thread of its own.
async fn begin<Out: Write + Send + 'static>(
    caller: &Allowed<impl Right>,
    (kind, places): (&'static str, &'static Semaphore),
    out: Out,
    export: impl FnOnce(&mut Snapshot<'_>, &mut dyn Write) -> anyhow::Result<()> + Send + 'static,
) -> Result<JoinHandle<anyhow::Result<Out>>> {
    let (workspace_id, user_id) = (caller.workspace_id(), caller.user_id());
    let turn = timeout(MAX_WAIT, async { (queue::wait(kind, workspace_id).await, places.acquire().await) });
    let turn = turn.await.map_err(|_| busy())?;
    let may_read_all = caller.renewed().await?.may::<ReadAllMaterials>();
    let mut transaction = caller.tenant().pool().begin_with(BEGIN_SNAPSHOT).await?;
    lift_time_limit(&mut transaction).await?;
    Ok(tokio::task::spawn_blocking(move || {
        let (_turn, mut out) = (turn, BufWriter::with_capacity(CHUNK_BYTES, out));
        let written = export(
            &mut Snapshot { connection: &mut transaction, workspace_id, user_id, may_read_all },
            &mut out,
        );
        let written = written.and_then(|()| Ok(out.flush()?));
        let (out, _) = out.into_parts();
        written.map(|()| out)
    }))
}

fn explain(error: anyhow::Error) -> Error {
    error.downcast::<sqlx::Error>().map_or_else(Error::from, Error::from)
}

/// For a page of an export. It is written whole first, so that a slow reader holds nobody up.
pub async fn spool(
    caller: &Allowed<impl Right>,
    export: impl FnOnce(&mut Snapshot<'_>, &mut dyn Write) -> anyhow::Result<()> + Send + 'static,
) -> Result<Body> {
    let writing = begin(caller, ("export's page", &PAGES), SpooledTempFile::new(CHUNK_BYTES), export).await?;
    Ok(match writing.await.map_err(anyhow::Error::from).flatten().map_err(explain)?.into_inner() {
        SpooledData::InMemory(bytes) => bytes.into_inner().into(),
        SpooledData::OnDisk(mut file) => {
            file.rewind().map_err(anyhow::Error::from)?;
            Body::from_stream(ReaderStream::with_capacity(tokio::fs::File::from_std(file), CHUNK_BYTES))
        }
    })
}

/// It answers once the first chunk is there. A later failure can only break the answer off.
pub async fn stream(
    caller: &Allowed<impl Right>,
    export: impl FnOnce(&mut Snapshot<'_>, &mut dyn Write) -> anyhow::Result<()> + Send + 'static,
) -> Result<Body> {
    let (sender, mut receiver) = mpsc::channel(2);
    let writing =
        begin(caller, ("export", &EXPORTS), Chunks { sender, slice: Slice::begin() }, export).await?;
    // The chunks end only once their sender is dropped.
    let writing = tokio::spawn(async { writing.await.map_err(anyhow::Error::from).flatten().map(drop) });
    let end = async { writing.await.map_err(anyhow::Error::from).flatten().map(|()| Bytes::new()) };
    let mut chunks =
        stream::poll_fn(move |context| receiver.poll_recv(context)).map(Ok).chain(stream::once(end)).boxed();
    let first = chunks.try_next().await.map_err(explain)?;
    let rest = chunks.inspect_err(|cause| tracing::warn!(cause = describe(cause), "an export broke off"));
    Ok(Body::from_stream(stream::iter(first.map(Ok)).chain(rest)))
}

//! Accepts connections, and on a signal finishes the requests under way.

use std::net::SocketAddr;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::extract::{ConnectInfo, Request};
use axum::serve::Listener;
use hyper::body::Incoming;
use hyper::server::conn::{http1, http2};
use hyper::service::service_fn;
use hyper_util::rt::{TokioExecutor, TokioIo, TokioTimer};
use hyper_util::server::graceful::{GracefulShutdown, Watcher};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::Notify;
use tokio::time::timeout;
use tokio_io_timeout::TimeoutWriter;
use tokio_util::io::InspectWriter;
use tower::ServiceExt;

use super::tls::{HTTP2, Tls};

const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(10);
/// Also how long an idle connection stays open.
const HEADER_TIMEOUT: Duration = Duration::from_secs(20);
/// Bounds the headers, and how much of one body is read before other requests get their turn.
const READ_BUFFER_BYTES: u32 = 128 << 10;
const MAX_STREAMS: u32 = 128;
/// How long a client may leave an answer unread.
const WRITE_TIMEOUT: Duration = Duration::from_secs(10);
const SHUTDOWN_TIMEOUT: Duration = Duration::from_secs(25);

pub async fn serve(
    mut listener: TcpListener,
    tls: Option<Tls>,
    router: Router,
    stop_requested: impl Future<Output = ()>,
) {
    let connections = GracefulShutdown::new();
    let mut stop_requested = pin!(stop_requested);
    loop {
        let (stream, peer) = tokio::select! {
            // Axum's `accept` waits out errors such as too many open files.
            accepted = Listener::accept(&mut listener) => accepted,
            () = &mut stop_requested => break,
        };
        let connection = Connection { router: router.clone(), peer, shutdown: connections.watcher() };
        tokio::spawn(connection.serve(stream, tls.clone()));
    }

    drop(listener);
    tracing::info!("finishing the requests under way");
    if timeout(SHUTDOWN_TIMEOUT, connections.shutdown()).await.is_err() {
        tracing::warn!("some requests did not finish in time");
    }
}

struct Connection {
    router: Router,
    peer: SocketAddr,
    shutdown: Watcher,
}

trait Stream: AsyncRead + AsyncWrite + Unpin + Send + 'static {}
impl<T: AsyncRead + AsyncWrite + Unpin + Send + 'static> Stream for T {}

impl Connection {
    async fn serve(self, stream: TcpStream, tls: Option<Tls>) {
        stream.set_nodelay(true).ok();
        let mut stream = TimeoutWriter::new(stream);
        stream.set_timeout(Some(WRITE_TIMEOUT));
        let stream = Box::pin(stream);
        let Some(acceptor) = tls.map(|tls| tls.borrow().clone()) else {
            return self.serve_http1(stream).await;
        };
        match timeout(HANDSHAKE_TIMEOUT, acceptor.accept(stream)).await {
            Ok(Ok(stream)) if stream.get_ref().1.alpn_protocol() == Some(HTTP2) => {
                self.serve_http2(stream).await
            }
            Ok(Ok(stream)) => self.serve_http1(stream).await,
            _ => {}
        }
    }

    async fn serve_http1(self, stream: impl Stream) {
        let service = service_fn(move |request| self.router.clone().oneshot(from_peer(request, self.peer)));
        let connection = http1::Builder::new()
            .timer(TokioTimer::new())
            .header_read_timeout(HEADER_TIMEOUT)
            .max_buf_size(READ_BUFFER_BYTES as usize)
            .serve_connection(TokioIo::new(stream), service);
        self.shutdown.watch(connection).await.ok();
    }

    /// Here a client can leave an answer unread while its socket stays writable. So the connection is closed
    /// once nothing is being worked out for it and nothing has been written for a while.
    async fn serve_http2(self, stream: impl Stream) {
        let (written, requests) = (Arc::new(Notify::new()), Arc::new(()));
        let under_way = Arc::downgrade(&requests);
        let stream = InspectWriter::new(stream, {
            let written = written.clone();
            move |_: &[u8]| written.notify_one()
        });
        let service = service_fn(move |request| {
            let (answer, held) =
                (self.router.clone().oneshot(from_peer(request, self.peer)), under_way.upgrade());
            async move {
                let _held = held;
                answer.await
            }
        });
        let connection = http2::Builder::new(TokioExecutor::new())
            .max_concurrent_streams(MAX_STREAMS)
            .max_header_list_size(READ_BUFFER_BYTES)
            .serve_connection(TokioIo::new(stream), service);
        let gone_quiet = async {
            while timeout(HEADER_TIMEOUT, written.notified()).await.is_ok()
                || Arc::strong_count(&requests) > 1
            {}
        };
        tokio::select! {
            biased;
            _ = self.shutdown.watch(connection) => {}
            () = gone_quiet => {}
        }
    }
}

fn from_peer(mut request: Request<Incoming>, peer: SocketAddr) -> Request<Incoming> {
    request.extensions_mut().insert(ConnectInfo(peer));
    request
}

//! Accepts connections, and on a signal finishes the requests under way.

use std::pin::pin;
use std::time::Duration;

use axum::Router;
use axum::extract::{ConnectInfo, Request};
use axum::serve::Listener;
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::server::graceful::GracefulShutdown;
use tokio::net::TcpListener;
use tokio_io_timeout::TimeoutWriter;
use tower::ServiceExt;

/// Also how long an idle connection stays open.
const HEADER_TIMEOUT: Duration = Duration::from_secs(20);
/// Bounds the headers, and how much of one body is read before other requests get their turn.
const READ_BUFFER_BYTES: usize = 128 << 10;
/// How long a client may leave an answer unread.
const WRITE_TIMEOUT: Duration = Duration::from_secs(10);
const SHUTDOWN_TIMEOUT: Duration = Duration::from_secs(25);

pub async fn serve(mut listener: TcpListener, router: Router, stop_requested: impl Future<Output = ()>) {
    let mut protocol = http1::Builder::new();
    protocol.timer(TokioTimer::new()).header_read_timeout(HEADER_TIMEOUT).max_buf_size(READ_BUFFER_BYTES);
    let connections = GracefulShutdown::new();
    let mut stop_requested = pin!(stop_requested);
    loop {
        let (stream, client) = tokio::select! {
            // Axum's `accept` waits out errors such as too many open files.
            accepted = Listener::accept(&mut listener) => accepted,
            () = &mut stop_requested => break,
        };
        stream.set_nodelay(true).ok();
        let mut stream = TimeoutWriter::new(stream);
        stream.set_timeout(Some(WRITE_TIMEOUT));
        let router = router.clone();
        let service = service_fn(move |mut request: Request<Incoming>| {
            request.extensions_mut().insert(ConnectInfo(client));
            router.clone().oneshot(request)
        });
        tokio::spawn(connections.watch(protocol.serve_connection(TokioIo::new(Box::pin(stream)), service)));
    }

    drop(listener);
    tracing::info!("finishing the requests under way");
    if tokio::time::timeout(SHUTDOWN_TIMEOUT, connections.shutdown()).await.is_err() {
        tracing::warn!("some requests did not finish in time");
    }
}

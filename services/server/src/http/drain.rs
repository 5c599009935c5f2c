//! Reads and discards the rest of a body that was refused early.
//!
//! Most clients send their whole body before they read anything. If the connection closed under
//! them, they would see a broken pipe instead of the 401 or 413 that explains it.

use std::pin::Pin;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use axum::body::{Body, Bytes, HttpBody};
use axum::extract::Request;
use futures_util::TryStreamExt;
use http_body::{Frame, SizeHint};

const DRAIN_TIMEOUT: Duration = Duration::from_secs(10);

pub fn unread_body(request: Request) -> Request {
    request.map(|body| Body::new(DrainedOnDrop(body)))
}

struct DrainedOnDrop(Body);

impl HttpBody for DrainedOnDrop {
    type Data = Bytes;
    type Error = axum::Error;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, axum::Error>>> {
        let frame = ready!(Pin::new(&mut self.0).poll_frame(context));
        if !matches!(frame, Some(Ok(_))) {
            self.0 = Body::empty();
        }
        Poll::Ready(frame)
    }

    fn size_hint(&self) -> SizeHint {
        self.0.size_hint()
    }
}

impl Drop for DrainedOnDrop {
    fn drop(&mut self) {
        if !self.0.is_end_stream() {
            let rest = std::mem::take(&mut self.0).into_data_stream();
            tokio::spawn(tokio::time::timeout(DRAIN_TIMEOUT, rest.try_for_each(|_| async { Ok(()) })));
        }
    }
}

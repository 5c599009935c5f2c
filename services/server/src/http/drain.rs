//! Reads and discards the rest of a body that was refused early.
//!
//! Most clients send their whole body before they read anything. If the connection closed under
//! them, they would see a broken pipe instead of the 401 or 413 that explains it.

use std::pin::Pin;
use std::task::{Context, Poll};
use std::time::Duration;

use axum::body::{Body, Bytes, HttpBody};
use axum::extract::Request;
use futures_util::TryStreamExt;
use http_body::{Frame, SizeHint};

const DRAIN_TIMEOUT: Duration = Duration::from_secs(10);

pub fn unread_body(request: Request) -> Request {
    request.map(|body| Body::new(DrainedOnDrop { body, is_stalled: false }))
}

struct DrainedOnDrop {
    body: Body,
    /// A body that is dropped while it is being waited for was given up on.
    is_stalled: bool,
}

impl HttpBody for DrainedOnDrop {
    type Data = Bytes;
    type Error = axum::Error;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, axum::Error>>> {
        let frame = Pin::new(&mut self.body).poll_frame(context);
        self.is_stalled = frame.is_pending();
        if matches!(frame, Poll::Ready(None | Some(Err(_)))) {
            self.body = Body::empty();
        }
        frame
    }

    fn size_hint(&self) -> SizeHint {
        self.body.size_hint()
    }
}

impl Drop for DrainedOnDrop {
    fn drop(&mut self) {
        if !self.is_stalled && !self.body.is_end_stream() {
            let rest = std::mem::take(&mut self.body).into_data_stream();
            tokio::spawn(tokio::time::timeout(DRAIN_TIMEOUT, rest.try_for_each(|_| async { Ok(()) })));
        }
    }
}

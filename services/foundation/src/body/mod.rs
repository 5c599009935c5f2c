//! Request bodies: received within limits of size, time and memory, then decoded.

mod form;
mod spool;
mod stream;
mod typed;

use std::io::Read;
use std::time::{Duration, Instant};

use axum::body::{Body, HttpBody};
use axum::extract::{FromRequest, Request};
use axum::http::HeaderMap;
use axum::http::header::CONTENT_ENCODING;
use flate2::bufread::MultiGzDecoder;
use futures_util::StreamExt;

pub use self::form::{Field, Form, MAX_FORM_BYTES, Object, read_fields};
use self::spool::Spool;
pub use self::stream::Streamed;
pub use self::typed::{Valid, parse, parse_valid};
use crate::error::Kind;
use crate::heavy::{Turn, run_heavy};
use crate::{Error, Result};

/// The limit on routes that take a batch.
pub const MAX_BATCH_BYTES: usize = 64 << 20;
/// The limit on routes that take neither a batch nor a [`Form`]. A body this small never waits in a queue.
pub const MAX_SMALL_BYTES: usize = 256 << 10;

const GZIP_MAGIC: &[u8] = b"\x1f\x8b";

/// How long a client may stall. Each byte that it sends earns some of this time back.
const PATIENCE: Duration = Duration::from_secs(10);
const SLOWEST_BYTES_PER_SECOND: f64 = 8192.0;

/// A body of at most `LIMIT` bytes that has arrived whole, and may still be compressed.
pub struct Upload<const LIMIT: usize> {
    spool: Spool,
    gzipped: bool,
}

/// A decoded body. Reading it frees its memory.
pub struct Document(Vec<u8>);

impl<S: Sync, const LIMIT: usize> FromRequest<S> for Upload<LIMIT> {
    type Rejection = Error;

    async fn from_request(request: Request, _: &S) -> Result<Self> {
        let gzipped = is_gzipped(request.headers())?;
        Ok(Self { spool: receive(request.into_body(), LIMIT).await?, gzipped })
    }
}

impl<const LIMIT: usize> Upload<LIMIT> {
    /// A body that turns out to be large waits for a turn, to be held until the work on it is done.
    pub async fn decode(self) -> Result<(Document, Option<Turn>)> {
        match self.spool.small() {
            Some(_) if !self.gzipped => return Ok((Document(self.spool.into_bytes().await?), None)),
            Some(compressed) if let Some(bytes) = inflate(compressed, MAX_SMALL_BYTES)? => {
                return Ok((Document(bytes), None));
            }
            _ if LIMIT <= MAX_SMALL_BYTES => return Err(too_large(LIMIT)),
            _ => {}
        }
        let turn = Turn::wait().await?;
        let mut bytes = self.spool.into_bytes().await?;
        if self.gzipped {
            bytes = run_heavy(true, || inflate(&bytes, LIMIT))?.ok_or_else(|| too_large(LIMIT))?;
        }
        Ok((Document(bytes), Some(turn)))
    }

    /// For a body that may be too large to hold in memory.
    pub async fn streamed(self) -> Streamed {
        Streamed { saved: self.spool.save().await, gzipped: self.gzipped, limit: LIMIT }
    }
}

impl Document {
    pub fn into_bytes(self) -> Vec<u8> {
        self.0
    }

    pub fn inspect<T: Send>(&self, look: impl FnOnce(&[u8]) -> T + Send) -> T {
        run_heavy(self.0.len() > MAX_SMALL_BYTES, || look(&self.0))
    }

    /// Gives `parse` the body as text, without a byte-order mark.
    pub fn read<T: Send>(self, parse: impl FnOnce(&str) -> Result<T> + Send) -> Result<T> {
        self.inspect(|bytes| {
            let text = simdutf8::compat::from_utf8(bytes).map_err(|error| {
                let hint = if bytes.starts_with(GZIP_MAGIC) {
                    " Did you mean `Content-Encoding: gzip`?"
                } else {
                    ""
                };
                malformed(format!("The body is not UTF-8: see byte {}.{hint}", error.valid_up_to()))
            })?;
            parse(text.strip_prefix('\u{feff}').unwrap_or(text))
        })
    }
}

fn is_gzipped(headers: &HeaderMap) -> Result<bool> {
    let Some(encoding) = headers.get(CONTENT_ENCODING) else { return Ok(false) };
    match encoding.as_bytes().to_ascii_lowercase().as_slice() {
        b"gzip" | b"x-gzip" => Ok(true),
        b"identity" => Ok(false),
        _ => {
            let detail = "`Content-Encoding` must be `gzip`, or absent.";
            Err(Error::new(Kind::UnsupportedEncoding, "unsupported_encoding", detail))
        }
    }
}

async fn receive(body: Body, limit: usize) -> Result<Spool> {
    let announced = usize::try_from(body.size_hint().lower()).unwrap_or(usize::MAX);
    if announced > limit {
        return Err(too_large(limit));
    }
    let mut pieces = body.into_data_stream();
    let mut spool = Spool::expecting(announced);
    let mut patience = PATIENCE;
    loop {
        let waiting_since = Instant::now();
        let piece = match tokio::time::timeout(patience, pieces.next()).await {
            Ok(Some(Ok(piece))) => piece,
            Ok(None) => return Ok(spool),
            Ok(Some(Err(_))) => return Err(malformed("The body broke off before its end.".into())),
            Err(_) => {
                let detail = "The body stopped arriving, or came too slowly.";
                return Err(Error::new(Kind::TooSlow, "body_timeout", detail));
            }
        };
        let earned = Duration::from_secs_f64(piece.len() as f64 / SLOWEST_BYTES_PER_SECOND);
        patience = (patience.saturating_sub(waiting_since.elapsed()) + earned).min(PATIENCE);

        if spool.len() + piece.len() > limit {
            return Err(too_large(limit));
        }
        spool.append(&piece).await?;
    }
}

/// Gives `None` as soon as the output passes `limit`.
fn inflate(compressed: &[u8], limit: usize) -> Result<Option<Vec<u8>>> {
    let mut bytes = Vec::new();
    MultiGzDecoder::new(compressed)
        .take(limit as u64 + 1)
        .read_to_end(&mut bytes)
        .map_err(|error| malformed(format!("The body is not valid gzip: {error}.")))?;
    Ok((bytes.len() <= limit).then_some(bytes))
}

fn too_large(limit: usize) -> Error {
    let detail = format!("The body must be at most {limit} bytes once decoded.");
    Error::new(Kind::TooLarge, "body_too_large", detail)
}

pub fn busy() -> Error {
    Error::new(Kind::Unavailable, "busy", "Too many large requests are waiting. Try again shortly.")
}

pub(crate) fn malformed(detail: String) -> Error {
    Error::new(Kind::Malformed, "malformed_body", detail)
}

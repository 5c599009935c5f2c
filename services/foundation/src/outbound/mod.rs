//! The one HTTP client for URLs that users supply.
//!
//! It connects only to public addresses and to those that the operator allows. A name is checked by
//! the resolver whose answer the connection uses, so it cannot point elsewhere after the check. The
//! client follows no redirect and uses no proxy.

mod address;

use std::error::Error;
use std::fmt::{self, Display};
use std::net::SocketAddr;
use std::sync::OnceLock;
use std::time::Duration;

use bytes::Bytes;
use futures_util::{Stream, StreamExt, TryStreamExt};
use reqwest::dns::{Addrs, Name, Resolve, Resolving};
use reqwest::header::HeaderMap;
use reqwest::{Client, Method, Response, StatusCode};
use url::{Host, Url};

pub use self::address::{AllowList, is_public};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const VETTING_TIMEOUT: Duration = Duration::from_secs(2);

pub struct Outbound {
    allowed: AllowList,
    /// Built on first use, because that reads the system's certificates.
    for_public: OnceLock<Client>,
    for_allowed: OnceLock<Client>,
}

pub struct Limits {
    /// For the whole exchange.
    pub time: Duration,
    pub answer_bytes: usize,
}

/// An answer whose body has yet to be read.
pub struct Arriving {
    response: Response,
    room: usize,
}

pub struct Reply {
    pub status: StatusCode,
    pub body: Vec<u8>,
}

#[derive(Debug)]
pub enum Failure {
    NotPublic,
    /// Nothing was sent.
    Unreachable(anyhow::Error),
    BrokeOff,
    TooSlow,
    TooLarge,
}

impl Outbound {
    pub fn new(allowed: AllowList) -> Self {
        Self { allowed, for_public: OnceLock::new(), for_allowed: OnceLock::new() }
    }

    /// Whether a call would be refused, as far as can be told now. This is for an early error when a URL
    /// is saved: each call checks for itself.
    pub async fn refuses(&self, url: &Url) -> bool {
        match url.host() {
            _ if self.allowed.has(url) => false,
            Some(Host::Domain(name)) => {
                let resolved = tokio::time::timeout(VETTING_TIMEOUT, public_addresses_of(name)).await;
                resolved.is_ok_and(|addresses| addresses.is_err_and(|error| error.is::<NotPublic>()))
            }
            _ => names_private_address(url),
        }
    }

    pub async fn post_json(
        &self,
        url: &Url,
        bearer: Option<&str>,
        body: String,
        limits: &Limits,
    ) -> Result<Arriving, Failure> {
        let mut request = self.client_for(url)?.post(url.clone()).timeout(limits.time).body(body);
        if let Some(token) = bearer {
            request = request.bearer_auth(token);
        }
        let response = request.header("Content-Type", "application/json").send().await?;
        Ok(Arriving { response, room: limits.answer_bytes })
    }

    pub async fn send(
        &self,
        method: Method,
        url: &Url,
        headers: HeaderMap,
        body: Vec<u8>,
        limits: &Limits,
    ) -> Result<Arriving, Failure> {
        let request =
            self.client_for(url)?.request(method, url.clone()).headers(headers).timeout(limits.time);
        Ok(Arriving { response: request.body(body).send().await?, room: limits.answer_bytes })
    }

    /// For a library that makes its own requests. It must make them to this URL alone.
    pub fn client_for(&self, url: &Url) -> Result<&Client, Failure> {
        let is_allowed = self.allowed.has(url);
        // An address in the URL never reaches the resolver.
        if !is_allowed && names_private_address(url) {
            return Err(Failure::NotPublic);
        }
        let slot = if is_allowed { &self.for_allowed } else { &self.for_public };
        if let Some(client) = slot.get() {
            return Ok(client);
        }
        let builder = Client::builder()
            .user_agent(concat!("Excerpta/", env!("CARGO_PKG_VERSION")))
            .redirect(reqwest::redirect::Policy::none())
            .no_proxy()
            .connect_timeout(CONNECT_TIMEOUT);
        let client = if is_allowed { builder } else { builder.dns_resolver(PublicOnly) }.build()?;
        Ok(slot.get_or_init(|| client))
    }
}

impl Arriving {
    pub fn status(&self) -> StatusCode {
        self.response.status()
    }

    pub fn headers(&self) -> &HeaderMap {
        self.response.headers()
    }

    pub fn is_event_stream(&self) -> bool {
        let media_type = self.response.headers().get("Content-Type");
        media_type.is_some_and(|it| it.as_bytes().starts_with(b"text/event-stream"))
    }

    pub fn pieces(self) -> impl Stream<Item = Result<Bytes, Failure>> {
        let Self { response, mut room } = self;
        response.bytes_stream().map(move |piece| {
            let piece = piece?;
            room = room.checked_sub(piece.len()).ok_or(Failure::TooLarge)?;
            Ok(piece)
        })
    }

    pub async fn whole(self) -> Result<Reply, Failure> {
        let status = self.status();
        let append = async |mut body: Vec<u8>, piece: Bytes| {
            body.extend_from_slice(&piece);
            Ok(body)
        };
        Ok(Reply { status, body: self.pieces().try_fold(Vec::new(), append).await? })
    }
}

fn names_private_address(url: &Url) -> bool {
    match url.host() {
        Some(Host::Ipv4(address)) => !is_public(address.into()),
        Some(Host::Ipv6(address)) => !is_public(address.into()),
        Some(Host::Domain(_)) | None => false,
    }
}

struct PublicOnly;

impl Resolve for PublicOnly {
    fn resolve(&self, name: Name) -> Resolving {
        Box::pin(async move { Ok(Box::new(public_addresses_of(name.as_str()).await?.into_iter()) as Addrs) })
    }
}

async fn public_addresses_of(name: &str) -> Result<Vec<SocketAddr>, Box<dyn Error + Send + Sync>> {
    let resolved = tokio::net::lookup_host((name, 0)).await?;
    let public: Vec<_> = resolved.filter(|address| is_public(address.ip())).collect();
    if public.is_empty() { Err(NotPublic.into()) } else { Ok(public) }
}

#[derive(Debug)]
struct NotPublic;

impl Display for NotPublic {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("the name has no public address")
    }
}

impl Error for NotPublic {}

impl From<reqwest::Error> for Failure {
    fn from(error: reqwest::Error) -> Self {
        let (never_left, is_timeout) = (error.is_connect() || error.is_builder(), error.is_timeout());
        let error = anyhow::Error::from(error.without_url());
        match error {
            _ if error.chain().any(|cause| cause.is::<NotPublic>()) => Self::NotPublic,
            _ if never_left => Self::Unreachable(error),
            _ if is_timeout => Self::TooSlow,
            _ => Self::BrokeOff,
        }
    }
}

//! Who is let in, and how fast. It is counted in each node's memory, so a refusal costs the database nothing.

use std::collections::HashMap;
use std::net::IpAddr;
use std::num::NonZeroU32;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::time::Duration;

use axum::extract::{Request, State};
use axum::http::request::Parts;
use axum::middleware::Next;
use axum::response::Response;
use excerpta_foundation::error::Kind;
use excerpta_foundation::throttle::network_of;
use excerpta_foundation::{App, Error, Result, caller};
use governor::clock::Clock;
use governor::{DefaultKeyedRateLimiter, Quota};
use uuid::Uuid;

use super::proxies::Proxies;
use crate::settings::{Limits, Settings};

/// A caller who has rested may spend this many seconds' worth at once.
const BURST_SECONDS: NonZeroU32 = NonZeroU32::new(10).expect("it is not zero");
/// No user or workspace may have more than this part of the requests under way.
const SHARES: usize = 8;
const PRUNING_INTERVAL: Duration = Duration::from_secs(10);
const PROBES: [&str; 2] = ["/healthz", "/readyz"];

pub struct Gate {
    app: App,
    proxies: Proxies,
    is_encrypted: bool,
    tokens: DefaultKeyedRateLimiter<Uuid>,
    addresses: DefaultKeyedRateLimiter<IpAddr>,
    max_requests: usize,
    under_way: Mutex<UnderWay>,
}

/// Whose share a request counts against.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Party {
    Holder(Uuid),
    Stranger(IpAddr),
}

#[derive(Default)]
struct UnderWay {
    total: usize,
    by_party: HashMap<Party, usize>,
}

/// A request's place among those under way, until it is dropped.
struct Place<'a>(&'a Gate, Party);

pub async fn check(State(gate): State<Arc<Gate>>, request: Request, next: Next) -> Result<Response> {
    if PROBES.contains(&request.uri().path()) {
        return Ok(next.run(request).await);
    }
    let (mut parts, body) = request.into_parts();
    let _place = gate.enter(gate.pace(&mut parts)?)?;
    Ok(next.run(Request::from_parts(parts, body)).await)
}

impl Gate {
    pub fn new(app: &App, settings: &Settings) -> Arc<Self> {
        let Limits { token_rate, address_rate, max_requests, .. } = settings.limits;
        let quota =
            |rate: NonZeroU32| Quota::per_second(rate).allow_burst(rate.saturating_mul(BURST_SECONDS));
        let gate = Arc::new(Self {
            app: app.clone(),
            proxies: settings.network.trusted_proxies.clone().unwrap_or_default(),
            is_encrypted: settings.network.tls_cert.is_some(),
            tokens: DefaultKeyedRateLimiter::keyed(quota(token_rate)),
            addresses: DefaultKeyedRateLimiter::keyed(quota(address_rate)),
            max_requests: max_requests.get(),
            under_way: Mutex::default(),
        });
        tokio::spawn(prune(Arc::downgrade(&gate)));
        gate
    }

    fn pace(&self, request: &mut Parts) -> Result<Party> {
        let address = network_of(self.proxies.identify_client(request, self.is_encrypted)?);
        let (verdict, party, who) = match caller::signed_claims(request, &self.app) {
            Some(claims) => {
                (self.tokens.check_key(&claims.id), Party::Holder(claims.holder.id()), "this token")
            }
            None => {
                (self.addresses.check_key(&address), Party::Stranger(address), "this address without a token")
            }
        };
        verdict.map(|()| party).map_err(|refusal| {
            let wait = refusal.wait_time_from(self.tokens.clock().now());
            too_fast(wait, format!("There are too many requests from {who}. Slow down."))
        })
    }

    fn enter(&self, party: Party) -> Result<Place<'_>> {
        let mut under_way = self.under_way();
        let share = self.max_requests.div_ceil(SHARES);
        if under_way.by_party.get(&party).is_some_and(|count| *count >= share) {
            return Err(too_fast(
                Duration::ZERO,
                format!("You have {share} requests under way. Wait for their answers."),
            ));
        }
        if under_way.total >= self.max_requests {
            return Err(Error::new(
                Kind::Unavailable,
                "busy",
                "Too many requests are under way. Try again shortly.",
            ));
        }
        under_way.total += 1;
        *under_way.by_party.entry(party).or_default() += 1;
        Ok(Place(self, party))
    }

    pub fn requests_under_way(&self) -> usize {
        self.under_way().total
    }

    fn under_way(&self) -> MutexGuard<'_, UnderWay> {
        self.under_way.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Place<'_> {
    fn drop(&mut self) {
        let mut under_way = self.0.under_way();
        under_way.total -= 1;
        if let Some(count @ 2..) = under_way.by_party.remove(&self.1) {
            under_way.by_party.insert(self.1, count - 1);
        }
    }
}

fn too_fast(wait: Duration, detail: String) -> Error {
    Error::new(Kind::Throttled { retry_after: wait + Duration::from_secs(1) }, "rate_limited", detail)
}

/// Forgets the callers who have rested.
async fn prune(gate: Weak<Gate>) {
    while let Some(gate) = gate.upgrade() {
        gate.tokens.retain_recent();
        gate.addresses.retain_recent();
        drop(gate);
        tokio::time::sleep(PRUNING_INTERVAL).await;
    }
}

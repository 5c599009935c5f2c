//! `Idempotency-Key`. An answer is stored in the transaction that earned it, so a request that is
//! sent again finds either both or neither.

use anyhow::Context;
use axum::body::{Body, Bytes};
use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde::Serialize;
use sqlx::PgExecutor;
use utoipa::IntoParams;
use uuid::Uuid;
use xxhash_rust::xxh3::{xxh3_64, xxh3_128_with_seed};

use crate::caller::{Allowed, Caller, Right};
use crate::database::Database;
use crate::etag::Versioned;
use crate::queue;
use crate::write::{Lock, Write};
use crate::{Error, Result};

const HEADER: &str = "Idempotency-Key";
const MAX_KEY_BYTES: usize = 255;

#[derive(IntoParams)]
#[into_params(parameter_in = Header)]
pub struct IdempotencyKey {
    /// The same request with the same key, within a day, gets the first successful answer and changes
    /// nothing. Another request with that key is a 422, `idempotency_key_reused`.
    #[param(rename = "Idempotency-Key", value_type = String, required = false, min_length = 1, max_length = 255)]
    key: Option<HeaderValue>,
    #[param(ignore)]
    path: String,
}

/// A request that may have been made before.
pub struct Attempt<'a, R> {
    caller: &'a Allowed<R>,
    claim: Option<Claim>,
}

struct Claim {
    workspace_id: Uuid,
    key: Uuid,
    fingerprint: Uuid,
}

/// A successful answer, in the form that is stored.
pub struct Answer {
    status: StatusCode,
    etag: Option<String>,
    body: Bytes,
}

impl<S: Sync> FromRequestParts<S> for IdempotencyKey {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self> {
        let key = parts.headers.get(HEADER).cloned();
        if key.as_ref().is_some_and(|key| key.is_empty() || key.len() > MAX_KEY_BYTES) {
            return Err(Error::bad_parameter(HEADER, format!("must be 1 to {MAX_KEY_BYTES} bytes long")));
        }
        Ok(Self { key, path: parts.uri.path().into() })
    }
}

impl IdempotencyKey {
    pub fn attempt<'a, R>(&self, caller: &'a Allowed<R>, body: &[u8]) -> Attempt<'a, R> {
        let claim = self.key.as_ref().map(|key| Claim {
            workspace_id: caller.workspace_id(),
            key: scoped_to(caller, key.as_bytes()),
            fingerprint: Uuid::from_u128(xxh3_128_with_seed(body, xxh3_64(self.path.as_bytes()))),
        });
        Attempt { caller, claim }
    }
}

/// A plugin is the same caller whichever of its tokens it sends.
fn scoped_to(caller: &Caller, key: &[u8]) -> Uuid {
    let who =
        caller.plugin_id().map_or_else(|| format!("user {}", caller.user_id()), |id| format!("plugin {id}"));
    let named = [caller.workspace_id().as_bytes(), who.as_bytes(), b" ", key].concat();
    let digest = aws_lc_rs::digest::digest(&aws_lc_rs::digest::SHA256, &named);
    Uuid::from_bytes(*digest.as_ref().first_chunk().expect("SHA-256 gives 32 bytes"))
}

impl<R: Right> Attempt<'_, R> {
    /// Does `work` in a transaction, unless the request was answered before.
    pub async fn write(
        &self,
        lock: Lock,
        work: impl AsyncFnOnce(&mut Write<'_>) -> Result<Answer>,
    ) -> Result<Answer> {
        let once = async |write: &mut Write<'_>| {
            let Some(claim) = &self.claim else { return work(write).await };
            if let Some(answer) = claim.find(&mut *write.connection).await? {
                return Ok(answer);
            }
            let answer = work(write).await?;
            claim.store(write, &answer).await.map(|()| answer)
        };
        self.caller.write(lock, once).await
    }

    /// Like [`Self::write`], after slow or costly work that must be outside the transaction. An attempt that
    /// is under way on this node is waited for, so that `prepare` is not done twice.
    pub async fn prepare_and_write<T>(
        &self,
        prepare: impl Future<Output = Result<T>>,
        lock: Lock,
        work: impl AsyncFnOnce(&mut Write<'_>, T) -> Result<Answer>,
    ) -> Result<Answer> {
        let mut _front = None;
        if let Some(claim) = &self.claim {
            _front = Some(queue::wait("idempotency", claim.key).await);
            if let Some(answer) = claim.find(self.caller.tenant().pool()).await? {
                return Ok(answer);
            }
        }
        let prepared = prepare.await?;
        self.write(lock, async |write| work(write, prepared).await).await
    }
}

impl Claim {
    async fn find(&self, database: impl PgExecutor<'_>) -> Result<Option<Answer>> {
        let found = sqlx::query!(
            "select fingerprint, status, etag, body from stored_answers
             where workspace_id = $1 and key = $2 and expires_at > now()",
            self.workspace_id,
            self.key,
        )
        .fetch_optional(database)
        .await?;
        let Some(found) = found else { return Ok(None) };
        if found.fingerprint != self.fingerprint {
            let cause = format!("or the route differs from the first request with this `{HEADER}`");
            return Err(Error::invalid("", cause).with_code("idempotency_key_reused"));
        }
        let status = StatusCode::from_u16(found.status.cast_unsigned()).context("reading a stored answer")?;
        Ok(Some(Answer { status, etag: found.etag, body: found.body.into() }))
    }

    async fn store(&self, write: &mut Write<'_>, answer: &Answer) -> Result<()> {
        sqlx::query!(
            "insert into stored_answers (workspace_id, key, fingerprint, status, etag, body, expires_at)
             values ($1, $2, $3, $4, $5, $6, now() + interval '1 day')
             on conflict (workspace_id, key) do update
             set fingerprint = $3, status = $4, etag = $5, body = $6, expires_at = excluded.expires_at",
            self.workspace_id,
            self.key,
            self.fingerprint,
            answer.status.as_u16().cast_signed(),
            answer.etag,
            &*answer.body,
        )
        .execute(&mut *write.connection)
        .await?;
        Ok(())
    }
}

impl Answer {
    pub fn ok(body: &impl Serialize) -> Result<Self> {
        let body = serde_json::to_vec(body).context("writing an answer")?.into();
        Ok(Self { status: StatusCode::OK, etag: None, body })
    }

    pub fn no_content(etag: String) -> Self {
        Self { status: StatusCode::NO_CONTENT, etag: Some(etag), body: Bytes::new() }
    }

    pub fn created(body: &impl Serialize) -> Result<Self> {
        Ok(Self { status: StatusCode::CREATED, ..Self::ok(body)? })
    }

    pub fn created_with_etag(body: &impl Versioned) -> Result<Self> {
        Ok(Self { etag: Some(body.revision().to_string()), ..Self::created(body)? })
    }
}

impl IntoResponse for Answer {
    fn into_response(self) -> Response {
        let etag = self.etag.map(|etag| [(header::ETAG, etag)]);
        let content_type = (!self.body.is_empty()).then_some([(header::CONTENT_TYPE, "application/json")]);
        (self.status, etag, content_type, Body::from(self.body)).into_response()
    }
}

pub async fn forget_expired(database: &Database) -> Result<()> {
    sqlx::query!("delete from stored_answers where expires_at < now()").execute(database.pool()).await?;
    Ok(())
}

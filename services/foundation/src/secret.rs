//! The site's secret, and the tokens, proofs and ciphertexts that are made with it.

use std::time::{SystemTime, UNIX_EPOCH};

use anyhow::{Context, ensure};
use aws_lc_rs::aead::{AES_256_GCM, Aad, NONCE_LEN, RandomizedNonceKey};
use aws_lc_rs::{constant_time, hmac};
use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use jsonwebtoken::{Algorithm, DecodingKey, EncodingKey, Header, Validation};
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use crate::Result;

const MIN_LENGTH: usize = 32;

pub struct Secret {
    root: hmac::Key,
    signing: EncodingKey,
    verifying: DecodingKey,
    validation: Validation,
    sealing: RandomizedNonceKey,
}

/// The row that a token names. A token is worth nothing once that row is gone.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Holder {
    User(Uuid),
    /// A plugin in this workspace.
    PluginIn(Uuid),
    /// A publishing token of this user's.
    PublisherFor(Uuid),
}

#[derive(Serialize, Deserialize)]
pub struct Claims {
    #[serde(rename = "jti")]
    pub id: Uuid,
    pub holder: Holder,
    /// In seconds, for clients to read. The row's own expiry is the one that counts.
    #[serde(rename = "exp", skip_serializing_if = "Option::is_none")]
    expires_at: Option<i64>,
}

impl Secret {
    pub fn new(secret: &str) -> anyhow::Result<Self> {
        ensure!(
            secret.chars().count() >= MIN_LENGTH,
            "the secret must be at least {MIN_LENGTH} characters long"
        );
        let root = hmac::Key::new(hmac::HMAC_SHA256, secret.as_bytes());
        let token_key = hmac::sign(&root, b"tokens");
        let mut validation = Validation::new(Algorithm::HS256);
        validation.required_spec_claims.clear();
        validation.validate_exp = false;
        Ok(Self {
            signing: EncodingKey::from_secret(token_key.as_ref())?,
            verifying: DecodingKey::from_secret(token_key.as_ref())?,
            validation,
            sealing: RandomizedNonceKey::new(&AES_256_GCM, hmac::sign(&root, b"sealing").as_ref())?,
            root,
        })
    }

    pub fn sign_token(&self, id: Uuid, holder: Holder, expires_at_ms: Option<i64>) -> Result<String> {
        let claims = Claims { id, holder, expires_at: expires_at_ms.map(|ms| ms / 1000) };
        let token = jsonwebtoken::encode(&Header::new(Algorithm::HS256), &claims, &self.signing);
        Ok(token.map_err(anyhow::Error::from)?)
    }

    pub(crate) fn verify_token(&self, token: &str) -> Option<Claims> {
        let verified = jsonwebtoken::decode(token, &self.verifying, &self.validation);
        verified.ok().map(|token| token.claims)
    }

    /// URL-safe text that only a holder of the secret can make for this statement.
    pub fn proof(&self, statement: &str) -> String {
        URL_SAFE_NO_PAD.encode(hmac::sign(&self.root, format!("proof of {statement}").as_bytes()))
    }

    pub fn is_proof(&self, candidate: &str, statement: &str) -> bool {
        let proof = self.proof(statement);
        constant_time::verify_slices_are_equal(candidate.as_bytes(), proof.as_bytes()).is_ok()
    }

    /// Encrypts `text`, so that it opens only with this secret and for this `purpose`.
    pub fn seal(&self, text: &str, purpose: &str) -> Result<Vec<u8>> {
        let mut sealed = text.as_bytes().to_vec();
        let nonce =
            self.sealing.seal_in_place_append_tag(Aad::from(purpose), &mut sealed).context("sealing")?;
        Ok([nonce.as_ref(), &sealed[..]].concat())
    }

    pub fn open(&self, mut sealed: Vec<u8>, purpose: &str) -> Option<String> {
        let (nonce, ciphertext) = sealed.split_first_chunk_mut::<NONCE_LEN>()?;
        let text = self.sealing.open_in_place((&*nonce).into(), Aad::from(purpose), ciphertext).ok()?;
        String::from_utf8(text.to_vec()).ok()
    }
}

/// 122 random bits as 32 hex digits, for a generated password or part of a secret.
pub fn random_text() -> String {
    Uuid::new_v4().simple().to_string()
}

pub fn now_ms() -> i64 {
    let since_epoch = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
    i64::try_from(since_epoch.as_millis()).unwrap_or(i64::MAX)
}

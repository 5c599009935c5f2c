//! The site's secret, and the tokens, proofs and ciphertexts that are made with it.

use std::sync::atomic::{AtomicU64, Ordering};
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

/// What is new is made with the current secret. While there is an old one, what it made still counts.
pub struct Secret {
    current: Keys,
    old: Option<Keys>,
    old_token_uses: AtomicU64,
    validation: Validation,
}

struct Keys {
    root: hmac::Key,
    signing: EncodingKey,
    verifying: DecodingKey,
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
    /// A member's MCP client in this workspace.
    ClientIn(Uuid),
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Claims {
    #[serde(rename = "jti")]
    pub id: Uuid,
    pub holder: Holder,
    /// In seconds, for clients to read. The row's own expiry is the one that counts.
    #[serde(rename = "exp", skip_serializing_if = "Option::is_none")]
    expires_at: Option<i64>,
}

impl Holder {
    /// Of the user or the workspace.
    pub fn id(self) -> Uuid {
        let (Self::User(id) | Self::PluginIn(id) | Self::PublisherFor(id) | Self::ClientIn(id)) = self;
        id
    }
}

impl Secret {
    pub fn new(current: &str, old: Option<&str>) -> anyhow::Result<Self> {
        let mut validation = Validation::new(Algorithm::HS256);
        validation.required_spec_claims.clear();
        validation.validate_exp = false;
        let (current, old) = (Keys::of(current)?, old.map(Keys::of).transpose()?);
        Ok(Self { current, old, old_token_uses: AtomicU64::new(0), validation })
    }

    pub fn has_old(&self) -> bool {
        self.old.is_some()
    }

    pub fn old_token_uses(&self) -> u64 {
        self.old_token_uses.load(Ordering::Relaxed)
    }

    pub fn sign_token(&self, id: Uuid, holder: Holder, expires_at_ms: Option<i64>) -> Result<String> {
        let claims = Claims { id, holder, expires_at: expires_at_ms.map(|ms| ms / 1000) };
        let token = jsonwebtoken::encode(&Header::new(Algorithm::HS256), &claims, &self.current.signing);
        Ok(token.map_err(anyhow::Error::from)?)
    }

    pub(crate) fn verify_token(&self, token: &str) -> Option<Claims> {
        let verify =
            |keys: &Keys| Some(jsonwebtoken::decode(token, &keys.verifying, &self.validation).ok()?.claims);
        verify(&self.current).or_else(|| {
            let claims = verify(self.old.as_ref()?)?;
            self.old_token_uses.fetch_add(1, Ordering::Relaxed);
            Some(claims)
        })
    }

    /// URL-safe text that only a holder of the secret can make for this statement.
    pub fn proof(&self, statement: &str) -> String {
        self.current.proof(statement)
    }

    /// All that count.
    pub fn proofs(&self, statement: &str) -> Vec<String> {
        self.keys().map(|keys| keys.proof(statement)).collect()
    }

    pub fn is_proof(&self, candidate: &str, statement: &str) -> bool {
        let is_equal = |proof: &String| {
            constant_time::verify_slices_are_equal(candidate.as_bytes(), proof.as_bytes()).is_ok()
        };
        self.proofs(statement).iter().any(is_equal)
    }

    /// Encrypts `text`, so that it opens only with this secret and for this `purpose`.
    pub fn seal(&self, text: &str, purpose: &str) -> Result<Vec<u8>> {
        let mut sealed = text.as_bytes().to_vec();
        let nonce = self
            .current
            .sealing
            .seal_in_place_append_tag(Aad::from(purpose), &mut sealed)
            .context("sealing")?;
        Ok([nonce.as_ref(), &sealed[..]].concat())
    }

    pub fn open(&self, sealed: &[u8], purpose: &str) -> Option<String> {
        self.keys().find_map(|keys| keys.open(sealed, purpose))
    }

    /// What the old secret sealed, under the current one. It gives nothing for anything else.
    pub fn reseal(&self, sealed: &[u8], purpose: &str) -> Result<Option<Vec<u8>>> {
        let text = self.old.as_ref().and_then(|old| old.open(sealed, purpose));
        text.map(|text| self.seal(&text, purpose)).transpose()
    }

    fn keys(&self) -> impl Iterator<Item = &Keys> {
        [&self.current].into_iter().chain(&self.old)
    }
}

impl Keys {
    fn of(secret: &str) -> anyhow::Result<Self> {
        ensure!(
            secret.chars().count() >= MIN_LENGTH,
            "the secret must be at least {MIN_LENGTH} characters long"
        );
        let root = hmac::Key::new(hmac::HMAC_SHA256, secret.as_bytes());
        let token_key = hmac::sign(&root, b"tokens");
        Ok(Self {
            signing: EncodingKey::from_secret(token_key.as_ref())?,
            verifying: DecodingKey::from_secret(token_key.as_ref())?,
            sealing: RandomizedNonceKey::new(&AES_256_GCM, hmac::sign(&root, b"sealing").as_ref())?,
            root,
        })
    }

    fn proof(&self, statement: &str) -> String {
        URL_SAFE_NO_PAD.encode(hmac::sign(&self.root, format!("proof of {statement}").as_bytes()))
    }

    fn open(&self, sealed: &[u8], purpose: &str) -> Option<String> {
        let (nonce, ciphertext) = sealed.split_first_chunk::<NONCE_LEN>()?;
        let mut opened = ciphertext.to_vec();
        let text = self.sealing.open_in_place(nonce.into(), Aad::from(purpose), &mut opened).ok()?;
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

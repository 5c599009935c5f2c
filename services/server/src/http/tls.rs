//! The certificate, which is read again whenever its files change.

use std::fs;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use excerpta_foundation::error::describe;
use tokio::sync::watch;
use tokio_rustls::TlsAcceptor;
use tokio_rustls::rustls::ServerConfig;
use tokio_rustls::rustls::crypto::aws_lc_rs;
use tokio_rustls::rustls::pki_types::pem::PemObject;
use tokio_rustls::rustls::pki_types::{CertificateDer, PrivateKeyDer};

pub const HTTP2: &[u8] = b"h2";
const LOOK_INTERVAL: Duration = Duration::from_secs(2);

/// Holds the acceptor for the latest good certificate.
pub type Tls = watch::Receiver<TlsAcceptor>;

pub struct CertificateFiles {
    pub chain: PathBuf,
    pub key: PathBuf,
}

#[derive(PartialEq)]
struct Pem {
    chain: Vec<u8>,
    key: Vec<u8>,
}

impl CertificateFiles {
    pub fn follow(self) -> Result<Tls> {
        let pem = self.read()?;
        let (sender, tls) = watch::channel(pem.acceptor()?);
        tokio::spawn(self.keep_current(Some(pem), sender));
        Ok(tls)
    }

    fn read(&self) -> Result<Pem> {
        let read = |setting, path: &PathBuf| {
            fs::read(path).with_context(|| format!("cannot read {setting}, {}", path.display()))
        };
        Ok(Pem { chain: read("EXCERPTA_TLS_CERT", &self.chain)?, key: read("EXCERPTA_TLS_KEY", &self.key)? })
    }

    /// A renewal writes one file after the other, so a pair that does not fit leaves the last good one in use.
    async fn keep_current(self, mut seen: Option<Pem>, sender: watch::Sender<TlsAcceptor>) {
        loop {
            tokio::time::sleep(LOOK_INTERVAL).await;
            let found = self.read();
            if found.as_ref().ok() == seen.as_ref() {
                continue;
            }
            seen = None;
            match found.and_then(|pem| seen.insert(pem).acceptor()) {
                Ok(acceptor) => {
                    sender.send_replace(acceptor);
                    tracing::info!("the new certificate is in use");
                }
                Err(error) => tracing::warn!(cause = describe(&error), "the old certificate stays in use"),
            }
        }
    }
}

impl Pem {
    fn acceptor(&self) -> Result<TlsAcceptor> {
        let chain: Result<Vec<_>, _> = CertificateDer::pem_slice_iter(&self.chain).collect();
        let chain = chain.context("EXCERPTA_TLS_CERT is not PEM")?;
        ensure!(!chain.is_empty(), "EXCERPTA_TLS_CERT holds no certificate in PEM");
        let key = PrivateKeyDer::from_pem_slice(&self.key)
            .context("EXCERPTA_TLS_KEY must hold a private key in PEM, with no passphrase")?;
        let mut config = ServerConfig::builder_with_provider(aws_lc_rs::default_provider().into())
            .with_safe_default_protocol_versions()?
            .with_no_client_auth()
            .with_single_cert(chain, key)
            .context("EXCERPTA_TLS_KEY is not the key of the first certificate in EXCERPTA_TLS_CERT")?;
        config.alpn_protocols = vec![HTTP2.into(), b"http/1.1".into()];
        Ok(Arc::new(config).into())
    }
}

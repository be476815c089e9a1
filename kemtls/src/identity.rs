//! A server's certificates.

use std::sync::Arc;

use aws_lc_rs::digest::{Digest, SHA256, digest};
use rustls::pki_types::CertificateDer;
use rustls_pq::{CertificateInfo, KemPublicKey};

use crate::Error;
use crate::key::{Key, StandIn};
use crate::wire::Message;

/// A server's chain, parsed but not verified, and what the handshake needs of it.
#[derive(Debug)]
pub(crate) struct Identity {
    /// Never empty.
    pub(crate) chain: Vec<CertificateDer<'static>>,
    pub(crate) key: Key<KemPublicKey>,
    /// The chain as a Certificate message.
    pub(crate) message: Message,
    /// What KEMTLS-PDK calls the leaf.
    pub(crate) fingerprint: Digest,
    /// The size of the chain's public keys and signatures.
    pub(crate) auth_bytes: usize,
}

impl Identity {
    pub(crate) fn new(
        chain: Vec<CertificateDer<'static>>,
        stand_in: Option<Arc<dyn StandIn>>,
    ) -> Result<Self, Error> {
        let message = Message::certificate(&chain)?;
        let parsed: Result<Vec<_>, _> = chain.iter().map(CertificateInfo::from_der).collect();
        let parsed = parsed.map_err(Error::CertificateUnfit)?;
        let leaf = (parsed.first()).ok_or(Error::EmptyChain)?;
        let key = match stand_in {
            Some(kem) => Ok(Key::StandIn(kem)),
            None => KemPublicKey::from_der(&leaf.public_key.der).map(Key::Real),
        };
        Ok(Self {
            key: key.map_err(Error::CertificateUnfit)?,
            message,
            fingerprint: digest(&SHA256, &chain[0]),
            auth_bytes: (parsed.iter())
                .map(|info| info.public_key.len + info.signature_len)
                .sum(),
            chain,
        })
    }
}

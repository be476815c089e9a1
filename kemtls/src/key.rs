//! The server's certified key.

use std::fmt::Debug;
use std::sync::Arc;

use rustls::crypto::SharedSecret;
use rustls_pq::{Kem, KemPublicKey, KemSecretKey};

/// What an experiment puts in the place of the certified key's KEM. It travels under ML-KEM-768's code point.
pub trait StandIn: Debug + Send + Sync {
    /// A ciphertext, and its secret.
    fn encapsulate(&self) -> (Vec<u8>, SharedSecret);

    /// The secret of a ciphertext.
    fn decapsulate(&self, ciphertext: &[u8]) -> SharedSecret;
}

#[derive(Debug)]
pub(crate) enum Key<K> {
    Real(K),
    StandIn(Arc<dyn StandIn>),
}

impl Key<KemPublicKey> {
    pub(crate) fn kem(&self) -> Kem {
        match self {
            Self::Real(key) => key.kem(),
            Self::StandIn(_) => Kem::MlKem768,
        }
    }

    pub(crate) fn encapsulate(&self) -> Result<(Vec<u8>, SharedSecret), rustls_pq::Error> {
        match self {
            Self::Real(key) => key.encapsulate(),
            Self::StandIn(kem) => Ok(kem.encapsulate()),
        }
    }
}

impl Key<KemSecretKey> {
    pub(crate) fn decapsulate(&self, ciphertext: &[u8]) -> Result<SharedSecret, rustls_pq::Error> {
        match self {
            Self::Real(key) => key.decapsulate(ciphertext),
            Self::StandIn(kem) => Ok(kem.decapsulate(ciphertext)),
        }
    }
}

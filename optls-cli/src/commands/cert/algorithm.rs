//! The kinds of key that a leaf can have.

use clap::builder::{PossibleValuesParser, TypedValueParser};
use rustls_optls::nike::{KeyKind, PublicKey, Set};
use rustls_pq::{Kem, PublicKeyInfo, SignatureAlgorithm};

#[derive(Clone, Copy, PartialEq)]
pub enum Algorithm {
    Optls(Set, KeyKind),
    Kem(Kem),
    Signature(SignatureAlgorithm),
}

impl Algorithm {
    /// What makes keys like `key`.
    pub fn of(key: &PublicKeyInfo) -> Option<Self> {
        if let Ok(ours) = PublicKey::from_spki_der(&key.der) {
            return Some(Self::Optls(ours.set(), ours.key_kind()));
        }
        if let Ok(kem) = key.algorithm.parse() {
            return Some(Self::Kem(kem));
        }
        // The name of an RSA key's algorithm leaves out its size.
        let is_like = |each: &SignatureAlgorithm| {
            each.name().starts_with(&key.algorithm) && each.public_key_len() == key.len
        };
        SignatureAlgorithm::ALL
            .iter()
            .copied()
            .find(is_like)
            .map(Self::Signature)
    }

    /// Parses the name of a KEM or of a signature algorithm.
    pub fn parser() -> impl TypedValueParser<Value = Self> {
        let kems = Kem::ALL.iter().map(|kem| kem.name());
        let signatures = SignatureAlgorithm::ALL.iter().map(|each| each.name());
        PossibleValuesParser::new(kems.chain(signatures)).try_map(|name| {
            (name.parse().map(Self::Kem)).or_else(|_| name.parse().map(Self::Signature))
        })
    }
}

//! What a handshake needs of an identity of any kind.

use std::net::IpAddr;
use std::sync::Arc;
use std::time::SystemTime;

use rustls::Side;
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};

use super::chain::{AddressFit, Chain, Fit};
use super::key_in;
use crate::nike::{PublicKey, SecretKey, Set};
use crate::{ConfigError, Error, KeyKind};

/// A chain, leaf first, and the secret key of that leaf. Clones are cheap.
#[derive(Clone, Debug)]
pub(crate) struct Credential(Arc<Parts>);

#[derive(Debug)]
struct Parts {
    chain: Chain,
    secret: SecretKey,
}

impl Credential {
    pub(super) fn new(
        chain: Vec<CertificateDer<'static>>,
        secret: SecretKey,
    ) -> Result<Self, ConfigError> {
        let chain = find_leaf(&chain, &secret)?;
        warn(chain.check_dates());
        warn(chain.check_key_agreement());
        Ok(Self(Arc::new(Parts { chain, secret })))
    }

    pub(crate) fn chain(&self) -> &[CertificateDer<'static>] {
        &self.0.chain.der
    }

    pub(crate) fn secret(&self) -> &SecretKey {
        &self.0.secret
    }

    pub(crate) fn set(&self) -> Set {
        self.0.secret.set()
    }

    pub(crate) fn key_kind(&self) -> KeyKind {
        self.0.secret.key_kind()
    }

    pub(crate) fn expires(&self) -> SystemTime {
        *self.0.chain.period.end()
    }

    /// How well it suits a server that is asked for `name`.
    pub(crate) fn fit(&self, name: Option<&ServerName<'_>>, now: UnixTime) -> Fit {
        self.0.chain.fit(name, now)
    }

    /// How well it suits a server that is asked for no name, at the address `reached`.
    pub(crate) fn address_fit(&self, reached: Option<IpAddr>) -> AddressFit {
        self.0.chain.address_fit(reached)
    }

    pub(crate) fn is_valid_at(&self, now: UnixTime) -> bool {
        self.0.chain.is_valid_at(now)
    }

    /// Whether a server would take it of a client, as far as its key usages go.
    pub(crate) fn is_for_clients(&self) -> bool {
        self.0.chain.serves(Side::Client)
    }

    /// Whether one of the CAs that a server names has issued a certificate of the chain. No hints give `false`.
    pub(crate) fn is_issued_by_any(&self, hints: &[&[u8]]) -> bool {
        self.0.chain.is_issued_by_any(hints)
    }

    /// For a builder, since peers that pin the key take any certificate.
    pub(crate) fn warn_unless_for(&self, side: Side) {
        warn(self.0.chain.check_role(side));
    }

    /// Refuses a credential in the place of `old` that peers would refuse.
    ///
    /// One that is in force passes, so that its expiry holds up no new revocation list.
    pub(crate) fn check_usable(&self, side: Side, old: &[Self]) -> Result<(), ConfigError> {
        if self.is_among(old) {
            return Ok(());
        }
        let chain = &self.0.chain;
        chain.check_dates()?;
        chain.check_key_agreement()?;
        chain.check_role(side)
    }

    /// Also refuses a chain that has lost an intermediate of `old`, as a file does that is cut short.
    pub(crate) fn check_succeeds(&self, side: Side, old: &[Self]) -> Result<(), ConfigError> {
        if self.is_among(old) {
            return Ok(());
        }
        self.check_usable(side, old)?;
        old.iter()
            .try_for_each(|old| self.0.chain.check_complete(&old.0.chain))
    }

    fn is_among(&self, others: &[Self]) -> bool {
        others.iter().any(|other| other.chain() == self.chain())
    }
}

/// `chain` with the certificate for `secret` first. Of several, as after a renewal, it is the first that is valid now.
fn find_leaf(chain: &[CertificateDer<'static>], secret: &SecretKey) -> Result<Chain, ConfigError> {
    let mut keys = Vec::from_iter(chain.iter().map(key_in));
    if keys.iter().all(Result::is_err) {
        return Err(match keys.drain(..).find_map(Result::err) {
            None => ConfigError::NoCertificate,
            Some(Error::InvalidCertifiedKey(cause)) => ConfigError::Leaf(cause.into()),
            Some(other) => ConfigError::Leaf(other.into()),
        });
    }
    let is_of_set = |key: &PublicKey| key.set() == secret.set();
    if !keys.iter().flatten().any(is_of_set) {
        return Err(ConfigError::KeyMismatch);
    }
    let public = secret.public_key().map_err(ConfigError::Computation)?;
    let mut leaves = Vec::new();
    for (place, key) in keys.iter().enumerate() {
        if key.as_ref().is_ok_and(|key| *key == public) {
            // A chain that is wholly reversed comes out in the order that TLS asks for.
            let mut ordered = chain.to_vec();
            ordered[..=place].reverse();
            leaves.push(Chain::new(ordered)?);
        }
    }
    let now = UnixTime::now();
    let best = leaves
        .into_iter()
        .min_by_key(|chain| !chain.is_valid_at(now));
    best.ok_or(ConfigError::KeyMismatch)
}

fn warn(check: Result<(), ConfigError>) {
    if let Err(defect) = check {
        tracing::warn!("{defect}");
    }
}

#[cfg(test)]
mod tests;

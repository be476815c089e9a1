//! A certificate chain with its secret key.

mod chain;
mod load;
#[cfg(test)]
mod tests;

use std::sync::Arc;
use std::time::SystemTime;

use optls_files::x509::Certificate;
use rustls::pki_types::{CertificateDer, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{CertificateError, Side};
use x509_cert::ext::pkix::KeyUsages;

use chain::Chain;
pub use chain::check_fallback_chain;

use crate::nike::{PublicKey, SecretKey, Set};
use crate::{ConfigError, Error, HybridSecretKey, KeyKind};

/// What a server or a client proves its name with: a certificate chain, and the secret key of its leaf.
///
/// The key is plain or [hybrid](KeyKind::Hybrid). Making an identity computes the public key, to
/// find its certificate in the chain, and so blocks for about one derivation. A certificate that is not valid now gives a
/// warning through `tracing`. Clones are cheap.
#[derive(Clone, Debug)]
pub struct Identity(Arc<Parts>);

#[derive(Debug)]
struct Parts {
    chain: Chain,
    secret: SecretKey,
}

impl Identity {
    /// Pairs `key` with `chain`: its certificate and any intermediates.
    ///
    /// # Errors
    ///
    /// - [`ConfigError::NoCertificate`] if `chain` is empty.
    /// - [`ConfigError::Leaf`] if none of its certificates holds a key for OPTLS, or the one for `key` is malformed.
    /// - [`ConfigError::KeyMismatch`] if none of them is for `key`.
    /// - [`ConfigError::ChainTooDeep`] or [`ConfigError::ChainTooLarge`] if no peer could take the chain.
    /// - [`ConfigError::Computation`] if computing the public key fails.
    pub fn new(
        chain: Vec<CertificateDer<'static>>,
        key: impl Into<SecretKey>,
    ) -> Result<Self, ConfigError> {
        let secret = key.into();
        let chain = find_leaf(&chain, &secret)?;
        warn(chain.check_dates());
        warn(chain.check_key_agreement());
        Ok(Self(Arc::new(Parts { chain, secret })))
    }

    /// Pairs a hybrid `key` with `chain`: its certificate and any intermediates.
    ///
    /// # Errors
    ///
    /// Those of [`new`](Self::new).
    pub fn hybrid(
        chain: Vec<CertificateDer<'static>>,
        key: HybridSecretKey,
    ) -> Result<Self, ConfigError> {
        Self::new(chain, key)
    }

    /// The parameter set of the key.
    pub fn set(&self) -> Set {
        self.0.secret.set()
    }

    /// Whether the key is plain or hybrid.
    pub fn key_kind(&self) -> KeyKind {
        self.0.secret.key_kind()
    }

    /// The leaf, then its intermediates.
    pub fn chain(&self) -> &[CertificateDer<'static>] {
        &self.0.chain.der
    }

    /// When the leaf ends, or an intermediate above it if that is sooner.
    pub fn expires(&self) -> SystemTime {
        *self.0.chain.period.end()
    }

    pub(crate) fn secret(&self) -> &SecretKey {
        &self.0.secret
    }

    /// What its chain says of itself.
    pub(crate) fn claims(&self) -> &Chain {
        &self.0.chain
    }

    /// For a builder, since peers that pin the key take any certificate.
    pub(crate) fn warn_unless_for(&self, side: Side) {
        warn(self.0.chain.check_role(side));
    }

    /// Refuses an identity in the place of `old` that peers would refuse.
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

/// The key in a peer's certificate, if the certificate lets it be used for key agreement.
pub(crate) fn certified_key(leaf: &CertificateDer<'_>) -> Result<PublicKey, Error> {
    let key = key_in(leaf)?;
    let certificate =
        Certificate::parse(leaf).map_err(|_| Error::Tls(CertificateError::BadEncoding.into()))?;
    if !certificate.allows(KeyUsages::KeyAgreement) {
        return Err(Error::NoKeyAgreement);
    }
    Ok(key)
}

fn key_in(leaf: &CertificateDer<'_>) -> Result<PublicKey, Error> {
    let info = ParsedCertificate::try_from(leaf)?.subject_public_key_info();
    let key = PublicKey::from_spki_der(&info).map_err(Error::InvalidCertifiedKey)?;
    key.check_certifiable()
        .map_err(Error::InvalidCertifiedKey)?;
    Ok(key)
}

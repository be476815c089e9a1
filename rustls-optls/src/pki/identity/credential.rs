//! What a handshake needs of an identity of any kind.

use std::sync::Arc;
use std::time::SystemTime;

use csidh_nike::ParameterSet;
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};

use super::claims::{Claims, Fit};
use super::key_in;
use crate::keys::{CertifiedKey, CertifiedSecret};
use crate::pki::x509::show_time;
use crate::{ConfigError, Error, KeyKind};

/// A chain, leaf first, and the secret key of that leaf. Clones are cheap.
#[derive(Clone, Debug)]
pub(crate) struct Credential(Arc<Parts>);

#[derive(Debug)]
struct Parts {
    chain: Vec<CertificateDer<'static>>,
    secret: CertifiedSecret,
    claims: Claims,
}

impl Credential {
    pub(super) fn new(
        mut chain: Vec<CertificateDer<'static>>,
        secret: CertifiedSecret,
    ) -> Result<Self, ConfigError> {
        let (place, claims) = find_leaf(&chain, &secret)?;
        // A chain that is wholly reversed comes out in the order that TLS asks for.
        chain[..=place].reverse();
        warn_of_defects(&claims);
        Ok(Self(Arc::new(Parts {
            chain,
            secret,
            claims,
        })))
    }

    pub(crate) fn chain(&self) -> &[CertificateDer<'static>] {
        &self.0.chain
    }

    pub(crate) fn secret(&self) -> &CertifiedSecret {
        &self.0.secret
    }

    pub(crate) fn set(&self) -> Option<ParameterSet> {
        self.0.secret.set()
    }

    pub(crate) fn key_kind(&self) -> KeyKind {
        self.0.secret.key_kind()
    }

    pub(crate) fn expires(&self) -> SystemTime {
        *self.0.claims.period.end()
    }

    /// How well it suits a server that is asked for `name`.
    pub(crate) fn fit(&self, name: Option<&ServerName<'_>>, now: UnixTime) -> Fit {
        self.0.claims.fit(&self.0.chain[0], name, now)
    }

    pub(crate) fn is_valid_at(&self, now: UnixTime) -> bool {
        self.0.claims.is_valid_at(now)
    }

    /// Whether a server would take it of a client, as far as its key usages go.
    pub(crate) fn is_for_clients(&self) -> bool {
        self.0.claims.for_clients && self.0.claims.agrees_keys
    }

    /// Whether one of the CAs that a server names has issued a certificate of the chain. No hints give `false`.
    pub(crate) fn is_issued_by_any(&self, hints: &[&[u8]]) -> bool {
        let mut issuers = self.0.claims.issuers.iter();
        issuers.any(|issuer| hints.contains(&&issuer[..]))
    }

    /// For a server to call when it takes this credential.
    pub(crate) fn warn_unless_for_servers(&self) {
        self.warn_unless(self.0.claims.for_servers, "server", "clients");
    }

    /// For a client to call when it takes this credential.
    pub(crate) fn warn_unless_for_clients(&self) {
        self.warn_unless(self.0.claims.for_clients, "client", "servers");
    }

    fn warn_unless(&self, fits: bool, side: &str, peers: &str) {
        if !fits {
            let subject = &self.0.claims.subject;
            tracing::warn!(
                "the certificate of {subject} is not a {side}'s, so {peers} that verify it will refuse it"
            );
        }
    }
}

/// The place of the certificate for `secret`. Of several, as after a renewal, it is the first that is valid now.
fn find_leaf(
    chain: &[CertificateDer<'_>],
    secret: &CertifiedSecret,
) -> Result<(usize, Claims), ConfigError> {
    let mut keys = Vec::from_iter(chain.iter().map(key_in));
    if keys.iter().all(Result::is_err) {
        return Err(match keys.drain(..).find_map(Result::err) {
            None => ConfigError::NoCertificate,
            Some(Error::InvalidCertifiedKey(cause)) => ConfigError::Leaf(cause.into()),
            Some(other) => ConfigError::Leaf(other.into()),
        });
    }
    let is_of_set = |key: &CertifiedKey| key.set() == secret.set();
    if !keys.iter().flatten().any(is_of_set) {
        return Err(ConfigError::KeyMismatch);
    }
    let public = secret.public_key().map_err(ConfigError::Computation)?;
    let mut leaves = Vec::new();
    for (place, key) in keys.iter().enumerate() {
        if key.as_ref().is_ok_and(|key| *key == public) {
            let others = [&chain[..place], &chain[place + 1..]].concat();
            let claims = Claims::of(&chain[place], &others)
                .map_err(|cause| ConfigError::Leaf(cause.into()))?;
            leaves.push((place, claims));
        }
    }
    let now = UnixTime::now();
    (leaves
        .into_iter()
        .min_by_key(|(_, claims)| !claims.is_valid_at(now)))
    .ok_or(ConfigError::KeyMismatch)
}

fn warn_of_defects(claims: &Claims) {
    let (subject, now) = (&claims.subject, SystemTime::now());
    let (&start, &end) = (claims.period.start(), claims.period.end());
    if now > end {
        tracing::warn!(
            "the certificate chain of {subject} expired at {}",
            show_time(end)
        );
    } else if now < start {
        tracing::warn!(
            "the certificate chain of {subject} is not valid before {}",
            show_time(start)
        );
    }
    if !claims.agrees_keys {
        tracing::warn!(
            "the key usage in the certificate of {subject} lacks keyAgreement, so peers will refuse it"
        );
    }
}

#[cfg(test)]
mod tests;

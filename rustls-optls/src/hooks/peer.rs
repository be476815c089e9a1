//! What is known of a peer between its Certificate and its MAC.

use rustls::pki_types::CertificateDer;

use crate::error::Error;
use crate::nike::{KeyKind, PublicKey, Secret};
use crate::suite::{Group, Suite};

/// A peer whose chain the policy has accepted. It has yet to show that it holds the key.
pub(crate) struct Claimant {
    pub chain: Vec<CertificateDer<'static>>,
    pub key: PublicKey,
    /// The negotiated group, with the kind of this key.
    pub suite: Suite,
}

/// A [`Claimant`] with the secret under which its MAC must be.
pub(crate) struct Peer {
    pub claimant: Claimant,
    pub secret: Secret,
}

impl Claimant {
    /// Refuses a `key` that does not go with `group`, or is of a kind that we did not offer.
    pub fn new(
        chain: Vec<CertificateDer<'static>>,
        key: PublicKey,
        group: Group,
        allowed: &[KeyKind],
    ) -> Result<Self, Error> {
        if key.set() != group.set {
            return Err(Error::SetMismatch(group.set));
        }
        let suite = group
            .with(key.key_kind())
            .filter(|suite| allowed.contains(&suite.key_kind()));
        let suite = suite.ok_or(Error::SuiteMismatch)?;
        Ok(Self { chain, key, suite })
    }
}

//! Which peers to accept.

mod chains;
mod list;
mod load;
mod reminder;
mod revocation;
mod successor;
mod verifier;

use std::sync::Arc;
use std::time::SystemTime;

use optls_files::TrustSettings;
use rustls::RootCertStore;
use rustls::pki_types::{CertificateDer, CertificateRevocationListDer, TrustAnchor};

use crate::nike::PublicKey;
use crate::pki::identity::certified_key;
use crate::pki::names;
use crate::{ConfigError, Error, PinnedKey, Suite};
use revocation::Revocation;

/// Decides which certificates to accept: a client's view of servers, or a server's of clients.
///
/// It can demand a chain up to a trusted root, a *pinned* key that was exchanged beforehand, or both. It can also check
/// chains against revocation lists.
///
/// ```no_run
/// use rustls_optls::{PinnedKey, Trust};
///
/// let key = PinnedKey::decode(&std::fs::read("server-public.pem")?, None)?;
/// let this_key_under_this_ca = Trust::from_file("ca.pem")?.with_pinned_keys([key.clone()]);
/// let this_key_in_any_certificate = Trust::pinned_keys([key]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
///
/// A trust is checked when a builder or a reload takes it. One that cannot work is refused there:
///
/// - [`ConfigError::Trust`] if its store of roots is empty, or [`ConfigError::NoPinnedKeys`] if its list of keys is.
/// - [`ConfigError::ListsWithoutRoots`] if it has revocation lists but no roots.
/// - [`ConfigError::RootsRejected`] if the trust settings in its files reject every root for this side of TLS.
#[derive(Clone, Debug)]
pub struct Trust {
    /// Each root, and whom it may vouch for.
    roots: Option<Vec<(TrustAnchor<'static>, TrustSettings)>>,
    revocation: Revocation,
    pins: Option<Vec<PublicKey>>,
    /// Whether it was read from files or PEM, which may have been cut short.
    is_from_files: bool,
    /// Roots that reloads have removed. Their lists may go in a later one.
    former_roots: Vec<TrustAnchor<'static>>,
}

impl Trust {
    /// Accepts chains that webpki verifies up to one of `roots`.
    pub fn roots(roots: impl Into<Arc<RootCertStore>>) -> Self {
        let roots = Arc::unwrap_or_clone(roots.into()).roots.into_iter();
        Self::new(Some(
            roots.map(|root| (root, TrustSettings::default())).collect(),
        ))
    }

    /// Accepts any certificate for one of `keys`, whatever its issuer, names and dates.
    pub fn pinned_keys(keys: impl IntoIterator<Item = impl Into<PinnedKey>>) -> Self {
        Self::new(None).with_pinned_keys(keys)
    }

    /// Also demands that the leaf holds one of `keys`, or of those pinned before.
    #[must_use]
    pub fn with_pinned_keys(
        mut self,
        keys: impl IntoIterator<Item = impl Into<PinnedKey>>,
    ) -> Self {
        let pins = self.pins.get_or_insert_default();
        pins.extend(keys.into_iter().map(|key| key.into().0));
        self
    }

    /// Refuses revoked certificates.
    ///
    /// The lists may come in any order. Of those that an issuer has signed, the newest counts. As in rustls, every
    /// issuer in a chain then needs a list, and a warning names the one that has none.
    ///
    /// # Errors
    ///
    /// [`ConfigError::Version1List`], [`ConfigError::DeltaList`] or [`ConfigError::UnusableList`].
    pub fn with_revocation_lists(
        mut self,
        lists: impl IntoIterator<Item = CertificateRevocationListDer<'static>>,
    ) -> Result<Self, ConfigError> {
        for der in lists {
            self.revocation.every_issuer_needs_one = true;
            self.revocation.add(&der)?;
        }
        Ok(self)
    }

    /// Sets whether a peer is refused once the list of one of its issuers is past its next update. By default it is.
    ///
    /// Either way there is a warning each day, from five days before.
    #[must_use]
    pub fn refuse_overdue_lists(mut self, refuse: bool) -> Self {
        self.revocation.allow_overdue(!refuse);
        self
    }

    /// The earliest time at which a CA's newest revocation list becomes overdue. `None` if there are no lists.
    ///
    /// This takes the lists at their word, since their signatures can only be checked against a peer's chain.
    pub fn lists_expire(&self) -> Option<SystemTime> {
        self.revocation.latest().map(|list| list.next_update).min()
    }

    /// Whether the holder of a verified `chain` has one of the `allowed` names, and its CAs may vouch for that.
    pub(crate) fn has_name(&self, chain: &[CertificateDer<'_>], allowed: &[String]) -> bool {
        let own = names::vouched(chain, self.anchors()).names;
        own.iter()
            .any(|own| allowed.iter().any(|name| own.is_spelt(name)))
    }

    pub(crate) fn has_pins(&self) -> bool {
        self.pins.is_some()
    }

    /// Those of `suites` in which a pinned key could be, so that a peer with several keys is asked for that one.
    /// If there is none, all are left, and the peer's key is refused as not pinned.
    pub(crate) fn narrow(&self, mut suites: Vec<Suite>) -> Vec<Suite> {
        let is_pinned = |suite: &Suite| {
            let mut pins = self.pins.iter().flatten();
            pins.any(|pin| (pin.set(), pin.key_kind()) == (suite.set(), suite.key_kind()))
        };
        if suites.iter().any(is_pinned) {
            suites.retain(is_pinned);
        }
        suites
    }

    pub(crate) fn check_pins(&self, leaf: &CertificateDer<'_>) -> Result<(), Error> {
        match &self.pins {
            Some(pins) if !pins.contains(&certified_key(leaf)?) => Err(Error::NotPinned),
            _ => Ok(()),
        }
    }

    pub(crate) fn anchors(&self) -> impl Iterator<Item = &TrustAnchor<'static>> {
        self.roots.iter().flatten().map(|(anchor, _)| anchor)
    }

    fn new(roots: Option<Vec<(TrustAnchor<'static>, TrustSettings)>>) -> Self {
        Self {
            roots,
            revocation: Revocation::default(),
            pins: None,
            is_from_files: false,
            former_roots: Vec::new(),
        }
    }
}

impl From<RootCertStore> for Trust {
    fn from(roots: RootCertStore) -> Self {
        Self::roots(roots)
    }
}

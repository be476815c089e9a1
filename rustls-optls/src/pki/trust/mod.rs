//! Which peers to accept.

mod chains;
mod list;
mod load;
mod revocation;
mod successor;
mod verifier;

use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::Arc;
use std::time::SystemTime;

use rustls::pki_types::{CertificateDer, CertificateRevocationListDer};
use rustls::{CertRevocationListError, RootCertStore};

#[cfg(doc)]
use crate::ConfigError;
use crate::keys::CertifiedKey;
use crate::pki::identity::certified_key;
use crate::{Error, PinnedKey, Suite};
use list::List;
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
/// - [`ConfigError::Trust`] if its store of roots is empty, or a revocation list is unusable.
/// - [`ConfigError::Settings`] if its list of pinned keys is empty, if it has revocation lists but no roots, or if
///   the trust settings in its files reject every root for this side of TLS.
#[derive(Clone, Debug)]
pub struct Trust {
    roots: Option<Roots>,
    revocation: Revocation,
    /// What is wrong with a list that was added by a call that cannot fail.
    unusable_list: Option<CertRevocationListError>,
    pins: Option<Vec<CertifiedKey>>,
    /// Whether it was read from files or PEM, which may have been cut short.
    is_from_files: bool,
}

// rustls's error may hold a `dyn Error`, which would take these away. Nothing changes it once it is stored.
impl UnwindSafe for Trust {}
impl RefUnwindSafe for Trust {}

/// The two differ only where a file's trust settings reject a root for one purpose.
#[derive(Clone, Debug)]
struct Roots {
    of_servers: Store,
    of_clients: Store,
}

#[derive(Clone, Debug)]
struct Store {
    trusted: Arc<RootCertStore>,
    /// A warning for each root that was left out, to give if this store is used.
    rejections: Vec<String>,
}

impl Trust {
    /// Accepts chains that webpki verifies up to one of `roots`.
    pub fn roots(roots: impl Into<Arc<RootCertStore>>) -> Self {
        Self::new(Some(roots.into().into()))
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
    #[must_use]
    pub fn with_revocation_lists(
        mut self,
        lists: impl IntoIterator<Item = CertificateRevocationListDer<'static>>,
    ) -> Self {
        for der in lists {
            self.revocation.every_issuer_needs_one = true;
            match List::parse(&der) {
                Ok(list) => self.revocation.lists.push(list.into()),
                Err(unusable) => self.unusable_list = Some(unusable.error),
            }
        }
        self
    }

    /// Refuses a peer once the list of one of its issuers is past its next update. By default that gives a warning.
    #[must_use]
    pub fn refuse_overdue_lists(mut self, refuse: bool) -> Self {
        self.revocation.refuse_overdue = refuse;
        self
    }

    /// The earliest time at which a CA's newest revocation list becomes overdue. `None` if there are no lists.
    ///
    /// This takes the lists at their word, since their signatures can only be checked against a peer's chain.
    pub fn lists_expire(&self) -> Option<SystemTime> {
        self.revocation.latest().map(|list| list.next_update).min()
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

    fn new(roots: Option<Roots>) -> Self {
        Self {
            roots,
            revocation: Revocation::default(),
            unusable_list: None,
            pins: None,
            is_from_files: false,
        }
    }
}

impl From<RootCertStore> for Trust {
    fn from(roots: RootCertStore) -> Self {
        Self::roots(roots)
    }
}

impl From<Arc<RootCertStore>> for Roots {
    fn from(roots: Arc<RootCertStore>) -> Self {
        let store = Store {
            trusted: roots,
            rejections: Vec::new(),
        };
        Self {
            of_servers: store.clone(),
            of_clients: store,
        }
    }
}

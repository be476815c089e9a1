//! Noticing that a file of revocation lists has lost its end, by what the trust before it held.

use rustls::pki_types::TrustAnchor;

use super::Trust;
use super::list::List;
use crate::ConfigError;

impl Trust {
    /// Refuses a trust from files that would take back a revocation list of `old`.
    ///
    /// A missing root proves nothing: removing one looks the same, and must never be held up.
    pub(crate) fn check_succeeds(&self, old: &Self) -> Result<(), ConfigError> {
        if !self.is_from_files {
            return Ok(());
        }
        let drops_a_root = old
            .anchors()
            .any(|root| self.anchors().all(|kept| kept != root));
        let is_needed = |list: &&List| {
            let mut same_name = old
                .anchors()
                .filter(|root| list.bears_name_of(root))
                .peekable();
            match same_name.peek() {
                Some(_) => same_name.all(|root| self.anchors().any(|kept| kept == root)),
                // An intermediate may have gone with its root, or have stopped issuing lists.
                None => !drops_a_root && list.next_update.elapsed().is_err(),
            }
        };
        let is_kept = |list: &List| {
            let mut new = self.revocation.lists.iter();
            new.any(|new| new.claims_same_source(list) && !list.replaces(new))
        };
        match (old.revocation.latest().filter(is_needed)).find(|list| !is_kept(list)) {
            Some(lost) => Err(ConfigError::LostRevocationList(lost.issuer.clone())),
            None => Ok(()),
        }
    }

    fn anchors(&self) -> impl Iterator<Item = &TrustAnchor<'static>> {
        let stores = self
            .roots
            .iter()
            .flat_map(|roots| [&roots.of_servers, &roots.of_clients]);
        stores.flat_map(|store| &store.trusted.roots)
    }
}

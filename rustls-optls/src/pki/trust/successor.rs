//! Whether a reloaded trust keeps the revocations of the one before it.

use optls_files::x509::{Algorithms, show_name};
use rustls::crypto::CryptoProvider;
use rustls::pki_types::TrustAnchor;

use super::Trust;
use super::list::List;
use super::revocation::{current_by_claim, key_of};
use crate::ConfigError;

impl Trust {
    /// Takes over from `old`, unless that would take back one of its revocation lists.
    ///
    /// A missing root proves nothing: removing one looks the same, and must never be held up.
    pub(crate) fn succeed(
        &mut self,
        old: &Self,
        provider: &CryptoProvider,
    ) -> Result<(), ConfigError> {
        let algorithms = provider.signature_verification_algorithms.all;
        let dropped = Vec::from_iter(
            old.anchors()
                .filter(|root| self.anchors().all(|kept| kept != *root)),
        );
        let former_roots = old.former_roots.iter().chain(dropped.iter().copied());
        self.former_roots = Vec::from_iter(
            former_roots
                .filter(|root| self.anchors().all(|kept| kept != *root))
                .cloned(),
        );
        let new_lists = self.lists_in_force(algorithms);
        for list in old.lists_in_force(algorithms) {
            let is_by = |root: &TrustAnchor<'_>| is_by(list, root, algorithms);
            let mut successors = new_lists
                .iter()
                .filter(|new| {
                    new.claims_same_source(list) && new.may_share_signer(list, algorithms)
                })
                .peekable();
            let is_gone = successors.peek().is_none();
            if successors.any(|new| new.succeeds(list)) || dropped.iter().copied().any(is_by) {
                continue;
            }
            if !is_gone {
                return Err(ConfigError::OlderRevocationList(show_name(&list.issuer)));
            }
            // An intermediate may have gone with its root. If it has only stopped issuing lists, its peers must stay out.
            let has_retired = self.revocation.every_issuer_needs_one
                && (list.next_update.elapsed().is_ok() || self.former_roots.iter().any(is_by));
            let is_excused = !old.anchors().any(is_by) && (!dropped.is_empty() || has_retired);
            if self.is_from_files && !is_excused {
                return Err(ConfigError::LostRevocationList(show_name(&list.issuer)));
            }
        }
        Ok(())
    }

    /// The newest lists, apart from those that bear a root's name without its signature.
    fn lists_in_force(&self, algorithms: &Algorithms) -> Vec<&List> {
        let may_be_genuine = |list: &&List| {
            self.anchors()
                .all(|root| *root.subject != *list.issuer.value())
                || self.anchors().any(|root| is_by(list, root, algorithms))
        };
        current_by_claim(&Vec::from_iter(
            self.revocation.lists().filter(may_be_genuine),
        ))
    }
}

fn is_by(list: &List, root: &TrustAnchor<'_>, algorithms: &Algorithms) -> bool {
    *root.subject == *list.issuer.value()
        && key_of(root).is_ok_and(|key| list.is_signed_by(&key, algorithms))
}

//! Checking a chain against revocation lists.
//!
//! webpki takes the first list that bears the issuer's name. Here the newest one that the issuer's key signed counts,
//! and its signature is checked once, not in each handshake.

use std::cell::RefCell;
use std::iter;
use std::sync::{Arc, OnceLock};
use std::time::UNIX_EPOCH;

use der::Decode;
use optls_files::x509::{Algorithms, Certificate, Signed, show_name};
use rustls::pki_types::{CertificateDer, TrustAnchor, UnixTime};
use rustls::{CertRevocationListError, CertificateError, Error};
use webpki::{EndEntityCert, KeyUsage, VerifiedPath, spki_for_anchor};
use x509_cert::ext::pkix::KeyUsages;
use x509_cert::spki::SubjectPublicKeyInfoOwned;

use super::list::List;
use super::reminder::Reminder;
use crate::ConfigError;

/// The lists of a [`Trust`](crate::Trust), and how strictly they apply.
#[derive(Clone, Debug, Default)]
pub(super) struct Revocation {
    lists: Vec<Arc<List>>,
    /// Whether an issuer without a list is a reason to refuse.
    pub(super) every_issuer_needs_one: bool,
    allows_overdue: bool,
    /// The certificates of the roots that are intermediates of another CA, which can revoke them.
    subordinate_roots: Vec<(Signed, Certificate)>,
    /// Clones share it for as long as they agree.
    reminder: Arc<OnceLock<Reminder>>,
}

/// One verification of a chain.
pub(super) struct Check<'a> {
    pub(super) revocation: &'a Revocation,
    pub(super) roots: &'a [TrustAnchor<'static>],
    pub(super) algorithms: &'a Algorithms,
    pub(super) now: UnixTime,
}

/// What the lists say of a certificate that they do not refuse.
#[derive(PartialEq)]
enum Status {
    NotRevoked,
    NoList,
}

impl Revocation {
    pub(super) fn add(&mut self, list: &[u8]) -> Result<(), ConfigError> {
        self.lists.push(List::parse(list)?.into());
        self.reminder = Arc::default();
        Ok(())
    }

    pub(super) fn allow_overdue(&mut self, allow: bool) {
        self.allows_overdue = allow;
        self.reminder = Arc::default();
    }

    pub(super) fn note_root(&mut self, der: &[u8]) {
        if let (Ok(signed), Ok(certificate)) = (Signed::from_der(der), Certificate::parse(der))
            && !certificate.is_self_issued()
        {
            self.subordinate_roots.push((signed, certificate));
        }
    }

    pub(super) fn start_reminder(&self) {
        if !self.lists.is_empty() {
            (self.reminder).get_or_init(|| Reminder::start(self.latest(), !self.allows_overdue));
        }
    }

    pub(super) fn lists(&self) -> impl Iterator<Item = &List> {
        self.lists.iter().map(Arc::as_ref)
    }

    /// For each CA, by what the lists say of themselves, the current list that is due last.
    pub(super) fn latest(&self) -> impl Iterator<Item = &List> {
        let current = current_by_claim(&Vec::from_iter(self.lists()));
        let is_due_later = |other: &List, list: &List| {
            other.claims_same_source(list) && other.next_update > list.next_update
        };
        unrivalled(&current, is_due_later).into_iter()
    }
}

impl Check<'_> {
    /// Accepts a chain that webpki has verified, if it has a path to a root on which nothing is revoked.
    pub(super) fn chain(
        &self,
        leaf: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        usage: KeyUsage,
    ) -> Result<(), Error> {
        if self.revocation.lists.is_empty() {
            return Ok(());
        }
        let refusal = RefCell::new(None);
        let check_path = |path: &VerifiedPath<'_>| {
            self.path(path).map_err(|error| {
                refusal.borrow_mut().get_or_insert(error);
                // Any error that lets webpki try the next path.
                webpki::Error::CertRevoked
            })
        };
        let leaf = EndEntityCert::try_from(leaf).map_err(malformed)?;
        match leaf.verify_for_usage(
            self.algorithms,
            self.roots,
            intermediates,
            self.now,
            usage,
            None,
            Some(&check_path),
        ) {
            Ok(_) => Ok(()),
            Err(_) => Err(refusal
                .take()
                .unwrap_or(CertificateError::UnknownIssuer.into())),
        }
    }

    fn path(&self, path: &VerifiedPath<'_>) -> Result<(), Error> {
        self.above_root(path.anchor())?;
        let mut issuer_key = key_of(path.anchor()).map_err(malformed)?;
        let mut issuer_may_sign_lists = true;
        let intermediates = path.intermediate_certificates().map(|ca| ca.der());
        let chain = Vec::from_iter(iter::once(path.end_entity().der()).chain(intermediates));
        // From the top, since the list of a revoked CA means nothing.
        for (depth, der) in chain.iter().enumerate().rev() {
            let certificate = Certificate::parse(der).map_err(malformed)?;
            match self.status(&certificate, &issuer_key, depth == 0)? {
                Status::NoList if self.revocation.every_issuer_needs_one => {
                    let issuer = show_name(&certificate.issuer);
                    tracing::warn!(
                        "there is no revocation list of \"{issuer}\", so what it issued is refused"
                    );
                    return Err(CertificateError::UnknownRevocationStatus.into());
                }
                Status::NotRevoked if !issuer_may_sign_lists => {
                    return Err(CertRevocationListError::IssuerInvalidForCrl.into());
                }
                _ => issuer_may_sign_lists = certificate.allows(KeyUsages::CRLSign),
            }
            issuer_key = certificate.public_key;
        }
        Ok(())
    }

    /// Refuses a root that a CA above it has revoked, as when a file holds an intermediate.
    fn above_root(&self, root: &TrustAnchor<'_>) -> Result<(), Error> {
        let subordinates = &self.revocation.subordinate_roots;
        let mut key = key_of(root).map_err(malformed)?;
        // One pass for each certificate is enough, and ends a cycle.
        for _ in subordinates {
            let Some((signed, certificate)) =
                subordinates.iter().find(|(_, ca)| ca.public_key == key)
            else {
                break;
            };
            let namesakes = self
                .roots
                .iter()
                .filter(|root| *root.subject == *certificate.issuer.value());
            let parent = namesakes
                .flat_map(key_of)
                .find(|key| signed.is_by(key, self.algorithms) == Some(true));
            let Some(parent) = parent else {
                return self.unverified_status(certificate);
            };
            self.status(certificate, &parent, false)?;
            key = parent;
        }
        Ok(())
    }

    /// Without the issuer's key, its lists are taken at their word. That can only refuse a peer.
    fn unverified_status(&self, ca: &Certificate) -> Result<(), Error> {
        let claimed = self
            .revocation
            .lists()
            .filter(|list| list.covers(ca, false) && !list.names_another_key(ca));
        self.verdict(&Vec::from_iter(claimed), ca).map(drop)
    }

    fn status(
        &self,
        certificate: &Certificate,
        issuer_key: &SubjectPublicKeyInfoOwned,
        is_leaf: bool,
    ) -> Result<Status, Error> {
        let lists = self.revocation.lists();
        let (genuine, mut forged): (Vec<_>, Vec<_>) = lists
            .filter(|list| list.covers(certificate, is_leaf))
            .partition(|list| list.is_signed_by(issuer_key, self.algorithms));
        forged.retain(|list| !list.names_another_key(certificate));
        forged.iter().for_each(|list| list.warn_forged());

        if genuine.is_empty() && !forged.is_empty() {
            return Err(CertRevocationListError::BadSignature.into());
        }
        self.verdict(&genuine, certificate)
    }

    /// What the `lists` of its issuer say of `certificate`.
    fn verdict(&self, lists: &[&List], certificate: &Certificate) -> Result<Status, Error> {
        let current = unrivalled(lists, List::replaces);
        if current.iter().any(|list| list.revokes(certificate)) {
            return Err(CertificateError::Revoked.into());
        }
        let Some(due) = current.iter().map(|list| list.next_update).max() else {
            return Ok(Status::NoList);
        };
        let next_update =
            UnixTime::since_unix_epoch(due.duration_since(UNIX_EPOCH).unwrap_or_default());
        if self.now >= next_update && !self.revocation.allows_overdue {
            let time = self.now;
            return Err(
                CertificateError::ExpiredRevocationListContext { time, next_update }.into(),
            );
        }
        Ok(Status::NotRevoked)
    }
}

/// The lists that no other replaces which says that it is from the same source.
pub(super) fn current_by_claim<'a>(lists: &[&'a List]) -> Vec<&'a List> {
    unrivalled(lists, |other, list| {
        other.claims_same_source(list) && other.replaces(list)
    })
}

pub(super) fn key_of(root: &TrustAnchor<'_>) -> der::Result<SubjectPublicKeyInfoOwned> {
    SubjectPublicKeyInfoOwned::from_der(&spki_for_anchor(root))
}

/// Those of `lists` that no other `beats`.
fn unrivalled<'a>(lists: &[&'a List], beats: impl Fn(&List, &List) -> bool) -> Vec<&'a List> {
    let is_unbeaten = |list: &&List| !lists.iter().any(|other| beats(other, list));
    lists.iter().copied().filter(is_unbeaten).collect()
}

fn malformed<E>(_: E) -> Error {
    CertificateError::BadEncoding.into()
}

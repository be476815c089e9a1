//! Checking a chain against revocation lists.
//!
//! webpki takes the first list that bears the issuer's name. Here the newest one that the issuer's key signed counts.

use std::cell::RefCell;
use std::iter;
use std::sync::Arc;
use std::time::{SystemTime, UNIX_EPOCH};

use der::Decode;
use rustls::pki_types::{CertificateDer, SubjectPublicKeyInfoDer, TrustAnchor, UnixTime};
use rustls::{CertRevocationListError, CertificateError, Error};
use webpki::{EndEntityCert, KeyUsage, VerifiedPath, spki_for_anchor};
use x509_cert::ext::pkix::KeyUsages;

use super::list::List;
use crate::pki::x509::{Algorithms, Certificate, Signed, show_name};

/// The lists of a [`Trust`](crate::Trust), and how strictly they apply.
#[derive(Clone, Debug, Default)]
pub(super) struct Revocation {
    pub(super) lists: Vec<Arc<List>>,
    /// Whether an issuer without a list is a reason to refuse.
    pub(super) every_issuer_needs_one: bool,
    pub(super) refuse_overdue: bool,
    /// The certificates of the roots that are intermediates of another CA, which can revoke them.
    pub(super) subordinate_roots: Vec<CertificateDer<'static>>,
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
    /// For each CA, by what the lists say of themselves, the current list that is due last.
    pub(super) fn latest(&self) -> impl Iterator<Item = &List> {
        let mut sources = Vec::<Vec<&List>>::new();
        for list in &self.lists {
            match sources
                .iter_mut()
                .find(|known| known[0].claims_same_source(list))
            {
                Some(known) => known.push(list),
                None => sources.push(vec![list]),
            }
        }
        sources
            .into_iter()
            .filter_map(|lists| due_last(&current(&lists)))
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
        let (algorithms, roots) = (self.algorithms, self.roots);
        match leaf.verify_for_usage(
            algorithms,
            roots,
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
        let above = || path.intermediate_certificates();
        let chain =
            Vec::from_iter(iter::once(path.end_entity().der()).chain(above().map(|ca| ca.der())));
        let keys = (above().map(|ca| ca.subject_public_key_info()))
            .chain([spki_for_anchor(path.anchor())]);

        self.above_root(path.anchor())?;
        let mut issuer_may_sign_lists = true;
        // From the top, since the list of a revoked CA means nothing.
        for (depth, (der, issuer_key)) in Vec::from_iter(chain.iter().zip(keys))
            .iter()
            .enumerate()
            .rev()
        {
            let certificate = Certificate::parse(der).map_err(malformed)?;
            match self.status(&certificate, issuer_key, depth == 0)? {
                Status::NoList if self.revocation.every_issuer_needs_one => {
                    let issuer = show_name(certificate.issuer);
                    tracing::warn!(
                        "there is no revocation list of {issuer}, so what it issued is refused"
                    );
                    return Err(CertificateError::UnknownRevocationStatus.into());
                }
                Status::NotRevoked if !issuer_may_sign_lists => {
                    return Err(CertRevocationListError::IssuerInvalidForCrl.into());
                }
                _ => issuer_may_sign_lists = certificate.allows(KeyUsages::CRLSign),
            }
        }
        Ok(())
    }

    /// Refuses a root that a CA above it has revoked, as when a file holds an intermediate and its root.
    fn above_root(&self, root: &TrustAnchor<'_>) -> Result<(), Error> {
        let mut root = root;
        // One pass for each certificate is enough, and ends a cycle.
        for _ in &self.revocation.subordinate_roots {
            let Some((certificate, parent)) = self.parent_of(root) else {
                break;
            };
            self.status(&certificate, &spki_for_anchor(parent), false)?;
            root = parent;
        }
        Ok(())
    }

    /// The certificate of `root`, and the other root that signed it.
    fn parent_of(
        &self,
        root: &TrustAnchor<'_>,
    ) -> Option<(Certificate<'_>, &TrustAnchor<'static>)> {
        self.revocation.subordinate_roots.iter().find_map(|der| {
            let (signed, certificate) =
                (Signed::from_der(der).ok()?, Certificate::parse(der).ok()?);
            let is_of_root = *root.subject == *certificate.subject.value()
                && *root.subject_public_key_info == *certificate.public_key.value();
            let parent = self.roots.iter().find(|parent| {
                is_of_root
                    && *parent.subject == *certificate.issuer.value()
                    && signed.is_by(&spki_for_anchor(parent), self.algorithms)
            })?;
            Some((certificate, parent))
        })
    }

    fn status(
        &self,
        certificate: &Certificate<'_>,
        issuer_key: &SubjectPublicKeyInfoDer<'_>,
        is_leaf: bool,
    ) -> Result<Status, Error> {
        let lists = self.revocation.lists.iter().map(Arc::as_ref);
        let (genuine, mut forged): (Vec<_>, Vec<_>) = lists
            .filter(|list| list.covers(certificate, is_leaf))
            .partition(|list| list.is_signed_by(issuer_key, self.algorithms));
        forged.retain(|list| !list.names_another_key(certificate));
        forged.iter().for_each(|list| list.warn_forged());

        let current = current(&genuine);
        if current.iter().any(|list| list.revokes(certificate)) {
            return Err(CertificateError::Revoked.into());
        }
        match due_last(&current) {
            Some(list) => self.check_due_date(list).map(|()| Status::NotRevoked),
            None if forged.is_empty() => Ok(Status::NoList),
            None => Err(CertRevocationListError::BadSignature.into()),
        }
    }

    fn check_due_date(&self, list: &List) -> Result<(), Error> {
        let (time, next_update) = (self.now, unix_time(list.next_update));
        if time < next_update {
            return Ok(());
        }
        list.warn_overdue();
        if self.revocation.refuse_overdue {
            return Err(
                CertificateError::ExpiredRevocationListContext { time, next_update }.into(),
            );
        }
        Ok(())
    }
}

/// Those of one issuer's lists that none of the others replaces.
fn current<'a>(lists: &[&'a List]) -> Vec<&'a List> {
    let is_current = |list: &&List| !lists.iter().any(|other| other.replaces(list));
    lists.iter().copied().filter(is_current).collect()
}

fn due_last<'a>(lists: &[&'a List]) -> Option<&'a List> {
    lists.iter().copied().max_by_key(|list| list.next_update)
}

fn unix_time(time: SystemTime) -> UnixTime {
    UnixTime::since_unix_epoch(time.duration_since(UNIX_EPOCH).unwrap_or_default())
}

fn malformed<E>(_: E) -> Error {
    CertificateError::BadEncoding.into()
}

//! One revocation list: whom it speaks for, and whether another has replaced it.

use std::cmp::Ordering;
use std::collections::BTreeSet;
use std::fmt;
use std::sync::{Once, OnceLock};
use std::time::SystemTime;

use der::Decode;
use der::asn1::{Any, OctetString, Uint};
use optls_files::x509::{Algorithms, Certificate, RevocationList, Signed, show_name};
use webpki::OwnedCertRevocationList;
use x509_cert::ext::pkix::crl::dp::DistributionPoint;
use x509_cert::ext::pkix::name::DistributionPointName::FullName;
use x509_cert::ext::pkix::{CrlDistributionPoints, CrlNumber, IssuingDistributionPoint};
use x509_cert::spki::SubjectPublicKeyInfoOwned;

use crate::ConfigError;
use crate::config_error::show_time;

pub(super) struct List {
    signed: Signed,
    revoked: BTreeSet<Vec<u8>>,
    pub(super) issuer: Any,
    key_id: Option<OctetString>,
    scope: Option<IssuingDistributionPoint>,
    number: Option<Uint>,
    this_update: SystemTime,
    pub(super) next_update: SystemTime,
    /// The key that its signature was found to be by, so that a long list is hashed once.
    signer: OnceLock<SubjectPublicKeyInfoOwned>,
    forgery_warning: Once,
}

impl List {
    pub(super) fn parse(der: &[u8]) -> Result<Self, ConfigError> {
        let signed = Signed::from_der(der).map_err(unusable)?;
        let content: RevocationList = signed.content.decode_as().map_err(unusable)?;
        content.version.ok_or(ConfigError::Version1List)?;
        let next_update = content
            .next_update
            .ok_or_else(|| unusable("it names no next update"))?;
        // webpki knows the forms that cannot be applied, such as lists that speak for other CAs.
        OwnedCertRevocationList::from_der(der).map_err(|error| match error {
            webpki::Error::UnsupportedDeltaCrl => ConfigError::DeltaList,
            other => unusable(other),
        })?;
        let number = content.extension::<CrlNumber>().map_err(unusable)?;
        Ok(Self {
            signed,
            revoked: content.serial_numbers().map(Vec::from).collect(),
            key_id: content.issuer_key_id(),
            scope: content.extension().map_err(unusable)?,
            number: number.map(|number| number.0),
            this_update: content.this_update.to_system_time(),
            next_update: next_update.to_system_time(),
            issuer: content.issuer,
            signer: OnceLock::new(),
            forgery_warning: Once::new(),
        })
    }

    /// Whether it bears the name of `certificate`'s issuer, and would list the certificate if that were revoked.
    pub(super) fn covers(&self, certificate: &Certificate, is_leaf: bool) -> bool {
        self.issuer == certificate.issuer
            && (self.scope.as_ref()).is_none_or(|scope| is_in_scope(scope, certificate, is_leaf))
    }

    /// Whether it says that it is by another key than `certificate`'s issuer has, as a namesake's list does.
    pub(super) fn names_another_key(&self, certificate: &Certificate) -> bool {
        let both = self.key_id.as_ref().zip(certificate.issuer_key_id());
        both.is_some_and(|(ours, theirs)| *ours != theirs)
    }

    pub(super) fn is_signed_by(
        &self,
        key: &SubjectPublicKeyInfoOwned,
        algorithms: &Algorithms,
    ) -> bool {
        if self.signer.get() == Some(key) {
            return true;
        }
        let genuine = self.signed.is_by(key, algorithms) == Some(true);
        if genuine {
            self.signer.get_or_init(|| key.clone());
        }
        genuine
    }

    /// Whether it bears the signature of the key that signed `other`, if a handshake has shown that key.
    pub(super) fn may_share_signer(&self, other: &Self, algorithms: &Algorithms) -> bool {
        (other.signer.get()).is_none_or(|key| self.is_signed_by(key, algorithms))
    }

    /// Whether it is newer than `other`, a list of the same scope, by number or by date and older by neither.
    ///
    /// The two disagree after a CA has restarted its numbers or set its clock back. Then neither list is dropped.
    pub(super) fn replaces(&self, other: &Self) -> bool {
        let by_date = self.this_update.cmp(&other.this_update);
        let by_number = self.by_number(other);
        self.scope == other.scope
            && by_number.min(by_date).is_ge()
            && by_number.max(by_date).is_gt()
    }

    /// Whether a reload may take it for `old`. Only a higher number lifts a revocation, since a CA that has lost its
    /// list starts again with a later date.
    pub(super) fn succeeds(&self, old: &Self) -> bool {
        match self.by_number(old) {
            Ordering::Greater => true,
            Ordering::Equal => {
                self.this_update >= old.this_update && self.revoked.is_superset(&old.revoked)
            }
            Ordering::Less => false,
        }
    }

    /// Whether both say that they are of one issuer and scope. Only a chain can prove that.
    pub(super) fn claims_same_source(&self, other: &Self) -> bool {
        self.issuer == other.issuer && self.key_id == other.key_id && self.scope == other.scope
    }

    pub(super) fn revokes(&self, certificate: &Certificate) -> bool {
        self.revoked.contains(certificate.serial_number.value())
    }

    pub(super) fn warn_forged(&self) {
        self.forgery_warning
            .call_once(|| tracing::warn!("{self:?} is ignored: that CA did not sign it"));
    }

    /// Dates stand in where a list has no number.
    fn by_number(&self, other: &Self) -> Ordering {
        match (&self.number, &other.number) {
            (Some(ours), Some(theirs)) => magnitude(ours).cmp(&magnitude(theirs)),
            _ => self.this_update.cmp(&other.this_update),
        }
    }
}

impl fmt::Debug for List {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let issuer = show_name(&self.issuer);
        write!(
            f,
            "the revocation list of \"{issuer}\" dated {}",
            show_time(&self.this_update)
        )
    }
}

/// RFC 5280, 6.3.3 (b). webpki has already refused indirect lists, and those of some reasons only.
fn is_in_scope(scope: &IssuingDistributionPoint, certificate: &Certificate, is_leaf: bool) -> bool {
    if (is_leaf && scope.only_contains_ca_certs) || (!is_leaf && scope.only_contains_user_certs) {
        return false;
    }
    let is_ours =
        |point: &DistributionPoint| match (&point.distribution_point, &scope.distribution_point) {
            (Some(FullName(theirs)), Some(FullName(ours))) => {
                point.crl_issuer.is_none()
                    && point.reasons.is_none()
                    && theirs.iter().any(|name| ours.contains(name))
            }
            _ => false,
        };
    let points = certificate.extension::<CrlDistributionPoints>();
    points.is_ok_and(|points| points.is_none_or(|points| points.0.iter().any(is_ours)))
}

/// Orders numbers of any length, which have no leading zeros.
fn magnitude(number: &Uint) -> (usize, &[u8]) {
    (number.as_bytes().len(), number.as_bytes())
}

fn unusable(cause: impl Into<crate::files::Cause>) -> ConfigError {
    ConfigError::UnusableList(cause.into())
}

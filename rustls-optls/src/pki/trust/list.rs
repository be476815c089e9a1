//! One revocation list: whom it speaks for, and whether another has replaced it.

use std::fmt;
use std::sync::{Once, OnceLock};
use std::time::SystemTime;

use der::asn1::{AnyRef, OctetString, Uint};
use der::{Decode, Sequence};
use rustls::CertRevocationListError;
use rustls::pki_types::{SubjectPublicKeyInfoDer, TrustAnchor};
use webpki::{CertRevocationList, OwnedCertRevocationList};
use x509_cert::ext::Extension;
use x509_cert::ext::pkix::crl::dp::DistributionPoint;
use x509_cert::ext::pkix::name::DistributionPointName::FullName;
use x509_cert::ext::pkix::{
    AuthorityKeyIdentifier, CrlDistributionPoints, CrlNumber, IssuingDistributionPoint,
};
use x509_cert::time::Time;

use crate::pki::x509::{Algorithms, Certificate, Signed, find_extension, show_name, show_time};

pub(super) struct List {
    der: Vec<u8>,
    entries: CertRevocationList<'static>,
    /// The issuer's name, for messages.
    pub(super) issuer: String,
    key_id: Option<OctetString>,
    scope: Option<IssuingDistributionPoint>,
    number: Option<Uint>,
    this_update: SystemTime,
    pub(super) next_update: SystemTime,
    /// The key that its signature was found to be by, so that a long list is hashed once.
    signer: OnceLock<SubjectPublicKeyInfoDer<'static>>,
    overdue_warning: Once,
    forgery_warning: Once,
}

/// Why a list cannot be used.
#[derive(Clone, Debug, thiserror::Error)]
#[error("the revocation list {reason}")]
pub(super) struct Unusable {
    reason: &'static str,
    pub(super) error: CertRevocationListError,
}

#[derive(Sequence)]
struct Content<'a> {
    version: Option<u8>,
    algorithm: AnyRef<'a>,
    issuer: AnyRef<'a>,
    this_update: Time,
    next_update: Option<Time>,
    entries: Option<Vec<AnyRef<'a>>>,
    #[asn1(context_specific = "0", optional = "true")]
    extensions: Option<Vec<Extension>>,
}

impl List {
    pub(super) fn parse(der: &[u8]) -> Result<Self, Unusable> {
        use CertRevocationListError::{ParseError, UnsupportedCrlVersion};
        let content: Content = Signed::from_der(der)?.content.decode_as()?;
        if content.version.is_none() {
            let reason = "is of version 1, and only version 2 is supported (OpenSSL writes that if its configuration names a crlnumber file)";
            return Err(Unusable::new(reason, UnsupportedCrlVersion));
        }
        let (Some(next_update), Some(extensions)) = (content.next_update, content.extensions)
        else {
            let reason = "lacks a next update or extensions, which RFC 5280 demands";
            return Err(Unusable::new(reason, ParseError));
        };
        let authority = find_extension::<AuthorityKeyIdentifier>(&extensions);
        Ok(Self {
            der: der.to_vec(),
            entries: OwnedCertRevocationList::from_der(der)?.into(),
            issuer: show_name(content.issuer),
            key_id: key_id(authority),
            scope: find_extension(&extensions)?,
            number: find_extension::<CrlNumber>(&extensions)?.map(|number| number.0),
            this_update: content.this_update.to_system_time(),
            next_update: next_update.to_system_time(),
            signer: OnceLock::new(),
            overdue_warning: Once::new(),
            forgery_warning: Once::new(),
        })
    }

    /// Whether it bears the name of `certificate`'s issuer, and would list the certificate if that were revoked.
    pub(super) fn covers(&self, certificate: &Certificate<'_>, is_leaf: bool) -> bool {
        self.entries.issuer() == certificate.issuer.value()
            && (self.scope.as_ref()).is_none_or(|scope| is_in_scope(scope, certificate, is_leaf))
    }

    /// Whether it says that it is by another key than `certificate`'s issuer has, as a namesake's list does.
    pub(super) fn names_another_key(&self, certificate: &Certificate<'_>) -> bool {
        matches!((&self.key_id, key_id(certificate.extension())), (Some(ours), Some(theirs)) if *ours != theirs)
    }

    pub(super) fn is_signed_by(
        &self,
        key: &SubjectPublicKeyInfoDer<'_>,
        algorithms: &Algorithms,
    ) -> bool {
        if self.signer.get() == Some(key) {
            return true;
        }
        let genuine = Signed::from_der(&self.der).is_ok_and(|signed| signed.is_by(key, algorithms));
        if genuine {
            self.signer.get_or_init(|| key.clone().into_owned());
        }
        genuine
    }

    /// Whether it is newer than `other`, a list of the same scope, by number or by date and older by neither.
    ///
    /// The two disagree after a CA has restarted its numbers or set its clock back. Then neither list is dropped.
    pub(super) fn replaces(&self, other: &Self) -> bool {
        let by_date = self.this_update.cmp(&other.this_update);
        let by_number = match (&self.number, &other.number) {
            (Some(ours), Some(theirs)) => magnitude(ours).cmp(&magnitude(theirs)),
            _ => by_date,
        };
        self.scope == other.scope
            && by_number.min(by_date).is_ge()
            && by_number.max(by_date).is_gt()
    }

    /// Whether both say that they are of one issuer and scope. Only a chain can prove that.
    pub(super) fn claims_same_source(&self, other: &Self) -> bool {
        self.entries.issuer() == other.entries.issuer()
            && self.key_id == other.key_id
            && self.scope == other.scope
    }

    pub(super) fn bears_name_of(&self, root: &TrustAnchor<'_>) -> bool {
        self.entries.issuer() == &*root.subject
    }

    pub(super) fn revokes(&self, certificate: &Certificate<'_>) -> bool {
        !matches!(
            self.entries.find_serial(certificate.serial_number.value()),
            Ok(None)
        )
    }

    pub(super) fn warn_overdue(&self) {
        self.overdue_warning.call_once(|| {
            let (issuer, due) = (&self.issuer, show_time(self.next_update));
            tracing::warn!(
                "the revocation list of {issuer} is overdue: the next one was due at {due}"
            );
        });
    }

    pub(super) fn warn_forged(&self) {
        self.forgery_warning.call_once(|| {
            let (issuer, date) = (&self.issuer, show_time(self.this_update));
            tracing::warn!(
                "the revocation list of {issuer} dated {date} is ignored: that CA did not sign it"
            );
        });
    }
}

impl fmt::Debug for List {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "List({}, {})", self.issuer, show_time(self.this_update))
    }
}

/// RFC 5280, 6.3.3 (b). webpki has already refused indirect lists, and those of some reasons only.
fn is_in_scope(
    scope: &IssuingDistributionPoint,
    certificate: &Certificate<'_>,
    is_leaf: bool,
) -> bool {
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

fn key_id(extension: der::Result<Option<AuthorityKeyIdentifier>>) -> Option<OctetString> {
    extension.ok()??.key_identifier
}

/// Orders numbers of any length, which have no leading zeros.
fn magnitude(number: &Uint) -> (usize, &[u8]) {
    (number.as_bytes().len(), number.as_bytes())
}

impl Unusable {
    fn new(reason: &'static str, error: CertRevocationListError) -> Self {
        Self { reason, error }
    }
}

impl From<der::Error> for Unusable {
    fn from(_: der::Error) -> Self {
        Self::new("is malformed", CertRevocationListError::ParseError)
    }
}

impl From<webpki::Error> for Unusable {
    fn from(error: webpki::Error) -> Self {
        use {CertRevocationListError as List, webpki::Error as Found};
        let (reason, error) = match error {
            Found::UnsupportedDeltaCrl => (
                "is a delta list, and only complete ones are supported",
                List::UnsupportedDeltaCrl,
            ),
            Found::UnsupportedIndirectCrl => (
                "speaks for other CAs, which is not supported",
                List::UnsupportedIndirectCrl,
            ),
            Found::UnsupportedCriticalExtension => (
                "has an unknown critical extension",
                List::UnsupportedCriticalExtension,
            ),
            Found::UnsupportedRevocationReason => {
                ("gives an unknown reason", List::UnsupportedRevocationReason)
            }
            Found::UnsupportedCrlVersion => ("is not of version 2", List::UnsupportedCrlVersion),
            Found::InvalidCrlNumber => ("has an invalid number", List::InvalidCrlNumber),
            Found::InvalidSerialNumber => (
                "holds an invalid serial number",
                List::InvalidRevokedCertSerialNumber,
            ),
            _ => (
                "is malformed, or of a form that is not supported",
                List::ParseError,
            ),
        };
        Self::new(reason, error)
    }
}

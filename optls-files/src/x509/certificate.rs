//! The content of a certificate.

use std::ops::RangeInclusive;
use std::time::SystemTime;

use der::asn1::{Any, BitString, ObjectIdentifier, OctetString};
use der::oid::AssociatedOid;
use der::{Decode, DecodeOwned, Sequence};
use x509_cert::ext::Extension;
use x509_cert::ext::pkix::{
    BasicConstraints, ExtendedKeyUsage, KeyUsage, KeyUsages, SubjectAltName,
};
use x509_cert::spki::SubjectPublicKeyInfoOwned;
use x509_cert::time::Validity;

use super::name::HolderName;
use super::signed::{self, Signed};

/// What a certificate says: RFC 5280's `TBSCertificate`.
#[derive(Clone, Debug, Sequence)]
#[expect(missing_docs, reason = "the fields are those of the RFC")]
pub struct Certificate {
    #[asn1(context_specific = "0", optional = "true")]
    pub version: Option<u8>,
    pub serial_number: Any,
    pub algorithm: Any,
    pub issuer: Any,
    pub validity: Validity,
    pub subject: Any,
    pub public_key: SubjectPublicKeyInfoOwned,
    #[asn1(context_specific = "1", tag_mode = "IMPLICIT", optional = "true")]
    pub issuer_id: Option<BitString>,
    #[asn1(context_specific = "2", tag_mode = "IMPLICIT", optional = "true")]
    pub subject_id: Option<BitString>,
    #[asn1(context_specific = "3", optional = "true")]
    pub extensions: Option<Vec<Extension>>,
}

impl Certificate {
    /// Reads a signed certificate, and verifies nothing.
    ///
    /// # Errors
    ///
    /// If it is malformed.
    pub fn parse(der: &[u8]) -> der::Result<Self> {
        Signed::from_der(der)?.content.decode_as()
    }

    /// From the first to the last second at which it holds.
    pub fn period(&self) -> RangeInclusive<SystemTime> {
        self.validity.not_before.to_system_time()..=self.validity.not_after.to_system_time()
    }

    /// Whether its subject is also its issuer, as a root's is.
    pub fn is_self_issued(&self) -> bool {
        self.subject == self.issuer
    }

    /// Whether it says that it is a CA's.
    pub fn is_authority(&self) -> bool {
        matches!(
            self.extension(),
            Ok(Some(BasicConstraints { ca: true, .. }))
        )
    }

    /// A certificate that states no key usage allows every one, and one that states a malformed one allows none.
    pub fn allows(&self, usage: KeyUsages) -> bool {
        (self.extension::<KeyUsage>())
            .is_ok_and(|stated| stated.is_none_or(|all| all.0.contains(usage)))
    }

    /// The same for an extended key usage.
    pub fn is_for(&self, purpose: ObjectIdentifier) -> bool {
        (self.extension::<ExtendedKeyUsage>())
            .is_ok_and(|stated| stated.is_none_or(|all| all.0.contains(&purpose)))
    }

    /// Its DNS names, addresses and URIs. Without alternative names, its common name.
    pub fn names(&self) -> Vec<HolderName> {
        match self.extension::<SubjectAltName>() {
            Ok(Some(names)) => names.0.iter().filter_map(HolderName::alternative).collect(),
            Ok(None) => Vec::from_iter(HolderName::common(&self.subject)),
            Err(_) => Vec::new(),
        }
    }

    /// The identifier of the key that it says it is signed by.
    pub fn issuer_key_id(&self) -> Option<OctetString> {
        signed::issuer_key_id(self.extensions.as_deref())
    }

    /// Its extension of type `T`, if it has one.
    ///
    /// # Errors
    ///
    /// If that is malformed.
    pub fn extension<T>(&self) -> der::Result<Option<T>>
    where
        T: AssociatedOid + DecodeOwned<Error = der::Error>,
    {
        signed::find(self.extensions.as_deref())
    }
}

//! The content of a revocation list.

use der::asn1::{Any, OctetString};
use der::oid::AssociatedOid;
use der::{DecodeOwned, Sequence};
use x509_cert::ext::Extension;
use x509_cert::time::Time;

use super::signed;

/// What a revocation list says: RFC 5280's `TBSCertList`. One of version 1 states no version.
#[derive(Clone, Debug, Sequence)]
#[expect(missing_docs, reason = "the fields are those of the RFC")]
pub struct RevocationList {
    pub version: Option<u8>,
    pub algorithm: Any,
    pub issuer: Any,
    pub this_update: Time,
    pub next_update: Option<Time>,
    pub entries: Option<Vec<Entry>>,
    #[asn1(context_specific = "0", optional = "true")]
    pub extensions: Option<Vec<Extension>>,
}

/// One revoked certificate.
#[derive(Clone, Debug, Sequence)]
#[expect(missing_docs, reason = "the fields are those of the RFC")]
pub struct Entry {
    pub serial_number: Any,
    pub date: Time,
    pub extensions: Option<Vec<Extension>>,
}

impl RevocationList {
    /// The serial numbers of the revoked certificates, big-endian.
    pub fn serial_numbers(&self) -> impl Iterator<Item = &[u8]> {
        (self.entries.iter().flatten()).map(|entry| entry.serial_number.value())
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

//! The fields of certificates and revocation lists that webpki does not give out.
//!
//! Each field stays encoded until it is needed, so that an oddity elsewhere refuses nothing that webpki accepts.

use std::time::SystemTime;

use der::asn1::{AnyRef, BitStringRef};
use der::oid::AssociatedOid;
use der::{Decode, DecodeOwned, Encode, Sequence};
use rustls::pki_types::{SignatureVerificationAlgorithm, SubjectPublicKeyInfoDer};
use x509_cert::ext::Extension;
use x509_cert::ext::pkix::{KeyUsage, KeyUsages};
use x509_cert::name::Name;
use x509_cert::time::Validity;

pub(crate) type Algorithms = [&'static dyn SignatureVerificationAlgorithm];

/// A certificate or a revocation list, as content and signature.
#[derive(Sequence)]
pub(crate) struct Signed<'a> {
    pub(crate) content: AnyRef<'a>,
    algorithm: AnyRef<'a>,
    signature: BitStringRef<'a>,
}

impl Signed<'_> {
    pub(crate) fn is_by(&self, key: &SubjectPublicKeyInfoDer<'_>, algorithms: &Algorithms) -> bool {
        let key = webpki::RawPublicKeyEntity::try_from(key);
        let (Ok(key), Ok(content)) = (key, self.content.to_der()) else {
            return false;
        };
        let signature = self.signature.as_bytes().unwrap_or_default();
        (algorithms.iter())
            .filter(|algorithm| *algorithm.signature_alg_id() == *self.algorithm.value())
            .any(|&algorithm| key.verify_signature(algorithm, &content, signature).is_ok())
    }
}

/// The content of a certificate. Names are compared as bytes, as webpki does.
#[derive(Sequence)]
pub(crate) struct Certificate<'a> {
    #[asn1(context_specific = "0", optional = "true")]
    version: Option<u8>,
    pub(crate) serial_number: AnyRef<'a>,
    algorithm: AnyRef<'a>,
    pub(crate) issuer: AnyRef<'a>,
    validity: AnyRef<'a>,
    pub(crate) subject: AnyRef<'a>,
    pub(crate) public_key: AnyRef<'a>,
    #[asn1(context_specific = "1", tag_mode = "IMPLICIT", optional = "true")]
    issuer_id: Option<BitStringRef<'a>>,
    #[asn1(context_specific = "2", tag_mode = "IMPLICIT", optional = "true")]
    subject_id: Option<BitStringRef<'a>>,
    #[asn1(context_specific = "3", optional = "true")]
    extensions: Option<Vec<Extension>>,
}

impl<'a> Certificate<'a> {
    pub(crate) fn parse(der: &'a [u8]) -> der::Result<Self> {
        Signed::from_der(der)?.content.decode_as()
    }

    /// The first and the last second at which it holds.
    pub(crate) fn period(&self) -> der::Result<[SystemTime; 2]> {
        let ends: Validity = self.validity.decode_as()?;
        Ok([ends.not_before, ends.not_after].map(|end| end.to_system_time()))
    }

    pub(crate) fn is_self_issued(&self) -> bool {
        self.subject == self.issuer
    }

    /// A certificate that states no key usage allows every one, and one that states a malformed one allows none.
    pub(crate) fn allows(&self, usage: KeyUsages) -> bool {
        (self.extension::<KeyUsage>())
            .is_ok_and(|stated| stated.is_none_or(|all| all.0.contains(usage)))
    }

    pub(crate) fn extension<T: AssociatedOid + DecodeOwned<Error = der::Error>>(
        &self,
    ) -> der::Result<Option<T>> {
        find_extension(self.extensions.as_deref().unwrap_or_default())
    }
}

pub(crate) fn find_extension<T>(extensions: &[Extension]) -> der::Result<Option<T>>
where
    T: AssociatedOid + DecodeOwned<Error = der::Error>,
{
    let found = extensions.iter().find(|found| found.extn_id == T::OID);
    (found.map(|found| T::from_der(found.extn_value.as_bytes()))).transpose()
}

/// A subject or an issuer, safe to put into a message.
pub(crate) fn show_name(name: AnyRef<'_>) -> String {
    match name.decode_as::<Name>() {
        Ok(name) => format!("\"{}\"", optls_files::escaped(&name.to_string())),
        Err(_) => "an unreadable name".into(),
    }
}

/// A time of a certificate or a list, in RFC 3339 form.
pub(crate) fn show_time(time: SystemTime) -> String {
    der::DateTime::from_system_time(time)
        .map_or_else(|_| "an unreadable time".into(), |time| time.to_string())
}

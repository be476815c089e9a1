//! What certificates and revocation lists have in common: a signature, and extensions.

use der::asn1::{Any, BitString, OctetString};
use der::oid::AssociatedOid;
use der::{DecodeOwned, Encode, Sequence};
use rustls_pki_types::SignatureVerificationAlgorithm;
use x509_cert::ext::Extension;
use x509_cert::ext::pkix::AuthorityKeyIdentifier;
use x509_cert::spki::SubjectPublicKeyInfoOwned;

/// The signature algorithms of a crypto provider.
pub type Algorithms = [&'static dyn SignatureVerificationAlgorithm];

/// A certificate or a revocation list, as content and signature.
#[derive(Clone, Debug, Sequence)]
pub struct Signed {
    /// What is signed.
    pub content: Any,
    /// The identifier of the signature's algorithm.
    pub algorithm: Any,
    /// The issuer's signature.
    pub signature: BitString,
}

impl Signed {
    /// Whether `key` made the signature. `None` if none of `algorithms` could have made it.
    pub fn is_by(&self, key: &SubjectPublicKeyInfoOwned, algorithms: &Algorithms) -> Option<bool> {
        let mut known = algorithms.to_vec();
        known.retain(|known| *known.signature_alg_id() == *self.algorithm.value());
        known.first()?;
        let key_algorithm = Any::encode_from(&key.algorithm).ok()?;
        known.retain(|known| *known.public_key_alg_id() == *key_algorithm.value());

        let key = key.subject_public_key.raw_bytes();
        let content = self.content.to_der().ok()?;
        let signature = self.signature.as_bytes().unwrap_or_default();
        let mut verdicts =
            (known.iter()).map(|known| known.verify_signature(key, &content, signature));
        Some(verdicts.any(|verdict| verdict.is_ok()))
    }
}

pub(super) fn find<T>(extensions: Option<&[Extension]>) -> der::Result<Option<T>>
where
    T: AssociatedOid + DecodeOwned<Error = der::Error>,
{
    let mut all = extensions.unwrap_or_default().iter();
    let found = all.find(|found| found.extn_id == T::OID);
    (found.map(|found| T::from_der(found.extn_value.as_bytes()))).transpose()
}

pub(super) fn issuer_key_id(extensions: Option<&[Extension]>) -> Option<OctetString> {
    find::<AuthorityKeyIdentifier>(extensions)
        .ok()??
        .key_identifier
}

//! The DER containers of keys: SubjectPublicKeyInfo and PKCS#8.

use der::asn1::{AnyRef, BitStringRef, ObjectIdentifier, OctetStringRef};
use der::{Decode, Encode, TagNumber, Tagged};
use pkcs8::PrivateKeyInfoRef;
use rustls::pki_types::{PrivateKeyDer, SubjectPublicKeyInfoDer};
use x509_cert::spki::{AlgorithmIdentifierRef, SubjectPublicKeyInfoRef};
use zeroize::Zeroizing;

use crate::{Error, MAX_DER_LEN};

const FITS_DER: &str = "a key is far below DER's size limit";

/// Parses untrusted DER, after checking its size.
pub(crate) fn decode<'a, T>(what: &'static str, der: &'a [u8]) -> Result<T, Error>
where
    T: Decode<'a, Error: ToString>,
{
    Error::check_size(what, der.len(), MAX_DER_LEN)?;
    T::from_der(der).map_err(|cause| Error::malformed(what, cause))
}

pub(crate) fn encode_public(oid: ObjectIdentifier, key: &[u8]) -> SubjectPublicKeyInfoDer<'static> {
    let info = SubjectPublicKeyInfoRef {
        algorithm: without_parameters(oid),
        subject_public_key: BitStringRef::from_bytes(key).expect(FITS_DER),
    };
    info.to_der().expect(FITS_DER).into()
}

/// Wraps `key` in an OCTET STRING of its own, as ML-KEM's `expandedKey` form does.
pub(crate) fn encode_secret(oid: ObjectIdentifier, key: &[u8]) -> PrivateKeyDer<'static> {
    let inner = OctetStringRef::new(key).and_then(|key| key.to_der());
    let inner = Zeroizing::new(inner.expect(FITS_DER));
    let outer = OctetStringRef::new(&inner).expect(FITS_DER);
    let info = PrivateKeyInfoRef::new(without_parameters(oid), outer);
    PrivateKeyDer::Pkcs8(info.to_der().expect(FITS_DER).into())
}

/// The inverse of [`encode_secret`], for a key of `len` bytes.
pub(crate) fn secret_bytes<'a>(
    info: &PrivateKeyInfoRef<'a>,
    len: usize,
) -> Result<&'a [u8], Error> {
    match <&OctetStringRef>::from_der(info.private_key.as_bytes()) {
        Ok(key) if key.as_bytes().len() == len => Ok(key.as_bytes()),
        _ => Err(Error::malformed(
            "secret key",
            format!("it holds no key of {len} bytes"),
        )),
    }
}

/// The seed in ML-KEM's two other forms of a key, and the expanded key if that follows it.
pub(crate) fn seed<'a>(info: &PrivateKeyInfoRef<'a>) -> Option<(&'a [u8], Option<&'a [u8]>)> {
    let key = AnyRef::from_der(info.private_key.as_bytes()).ok()?;
    if key.tag() == TagNumber(0).context_specific(false) {
        return Some((key.value(), None));
    }
    let both: Vec<&OctetStringRef> = key.decode_as().ok()?;
    let [seed, expanded] = both.try_into().ok()?;
    Some((seed.as_bytes(), Some(expanded.as_bytes())))
}

fn without_parameters(oid: ObjectIdentifier) -> AlgorithmIdentifierRef<'static> {
    AlgorithmIdentifierRef {
        oid,
        parameters: None,
    }
}

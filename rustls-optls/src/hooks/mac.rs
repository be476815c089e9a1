//! The MAC that CertificateVerify holds in place of a signature.

use rustls::crypto::CryptoProvider;
use rustls::crypto::hash::HashAlgorithm;
use rustls::crypto::hmac::Tag;
use rustls::{SupportedCipherSuite, Tls13CipherSuite};
use subtle::ConstantTimeEq;

use crate::Error;
use crate::error::misplaced_hook;

/// rustls asks for a signature over 64 spaces, a context string, a zero, and the transcript hash.
const HASH_OFFSET: usize = 64 + "TLS 1.3, server CertificateVerify".len() + 1;
const LABEL: &[u8] = b"tls13 finished";

/// Whether [`compute`] can tell the suite's hash from the length of a transcript hash.
pub(super) fn supports(suite: &Tls13CipherSuite) -> bool {
    let hash = suite.common.hash_provider.algorithm();
    matches!(hash, HashAlgorithm::SHA256 | HashAlgorithm::SHA384)
}

/// HMAC(Expand-Label(Extract(0, `secret`), "finished"), the transcript hash in `to_sign`).
pub(super) fn compute(
    provider: &CryptoProvider,
    secret: &[u8],
    to_sign: &[u8],
) -> Result<Tag, rustls::Error> {
    let hash = to_sign.get(HASH_OFFSET..).ok_or_else(misplaced_hook)?;
    let mut suites = provider
        .cipher_suites
        .iter()
        .filter_map(SupportedCipherSuite::tls13);
    let hkdf = suites
        .find(|suite| suite.common.hash_provider.output_len() == hash.len())
        .ok_or_else(misplaced_hook)?
        .hkdf_provider;
    let length = (hash.len() as u16).to_be_bytes();
    let info = [&length, &[LABEL.len() as u8][..], LABEL, &[0]];
    let key = hkdf.extract_from_secret(None, secret).expand_block(&info);
    Ok(hkdf.hmac_sign(&key, hash))
}

pub(super) fn verify(
    provider: &CryptoProvider,
    secret: &[u8],
    signed: &[u8],
    claimed: &[u8],
) -> Result<(), Error> {
    let expected = compute(provider, secret, signed)?;
    let equal = bool::from(expected.as_ref().ct_eq(claimed));
    equal.then_some(()).ok_or(Error::WrongMac)
}

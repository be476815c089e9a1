//! What the object identifiers of keys and signatures stand for.

use der::asn1::ObjectIdentifier;
use optls_files::key::Algorithm;

/// What a key can do, which decides the key usage of its certificate.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum KeyKind {
    /// It signs: `digitalSignature`.
    Signature,
    /// It is a KEM key: `keyEncipherment`.
    Encapsulation,
    /// It is the key of a NIKE, such as CSIDH or Diffie-Hellman: `keyAgreement`.
    Agreement,
    /// Its algorithm is not known here, so its certificate gets no key usage.
    Unknown,
}

/// Kyber and Falcon are listed in every build, so that any build can certify and describe them.
const KNOWN: &[(&str, &str, KeyKind)] = {
    use KeyKind::{Agreement, Encapsulation, Signature};
    &[
        ("1.2.840.10045.2.1", "ecdsa", Signature),
        ("1.2.840.10045.4.3.2", "ecdsa-sha256", Signature),
        ("1.2.840.10045.4.3.3", "ecdsa-sha384", Signature),
        ("1.2.840.10045.4.3.4", "ecdsa-sha512", Signature),
        ("1.2.840.113549.1.1.1", "rsa", Signature),
        ("1.2.840.113549.1.1.10", "rsa-pss", Signature),
        ("1.2.840.113549.1.1.11", "rsa-sha256", Signature),
        ("1.2.840.113549.1.1.12", "rsa-sha384", Signature),
        ("1.2.840.113549.1.1.13", "rsa-sha512", Signature),
        ("1.3.101.110", "x25519", Agreement),
        ("1.3.101.111", "x448", Agreement),
        ("1.3.101.112", "ed25519", Signature),
        ("1.3.101.113", "ed448", Signature),
        ("1.3.6.1.4.1.2.267.8.2.2", "kyber512", Encapsulation),
        ("1.3.6.1.4.1.2.267.8.3.3", "kyber768", Encapsulation),
        ("1.3.9999.3.16", "falcon512", Signature),
        ("1.3.9999.3.19", "falcon1024", Signature),
        ("2.16.840.1.101.3.4.3.17", "mldsa44", Signature),
        ("2.16.840.1.101.3.4.3.18", "mldsa65", Signature),
        ("2.16.840.1.101.3.4.3.19", "mldsa87", Signature),
        ("2.16.840.1.101.3.4.4.1", "mlkem512", Encapsulation),
        ("2.16.840.1.101.3.4.4.2", "mlkem768", Encapsulation),
        ("2.16.840.1.101.3.4.4.3", "mlkem1024", Encapsulation),
    ]
};

/// A short name, or the dotted identifier of an unknown algorithm.
pub(crate) fn algorithm_name(oid: ObjectIdentifier) -> String {
    look_up(oid).map_or_else(|| oid.to_string(), |(name, _)| name.to_owned())
}

pub(crate) fn key_kind(oid: ObjectIdentifier) -> KeyKind {
    look_up(oid).map_or(KeyKind::Unknown, |(_, kind)| kind)
}

fn look_up(oid: ObjectIdentifier) -> Option<(&'static str, KeyKind)> {
    if let Some(Algorithm { hybrid, set_id }) = Algorithm::from_oid(oid) {
        let name = match (hybrid, set_id) {
            (false, _) => "nike",
            (true, 0) => "x25519-optls",
            (true, _) => "x25519-nike",
        };
        return Some((name, KeyKind::Agreement));
    }
    let dotted = oid.to_string();
    let &(_, name, kind) = KNOWN.iter().find(|known| known.0 == dotted)?;
    Some((name, kind))
}

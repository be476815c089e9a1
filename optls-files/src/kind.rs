//! Telling what a PEM block or a DER document is.

use std::fmt;

use der::asn1::AnyRef;
use der::{Decode, Tag, Tagged};

/// What a file holds.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FileKind {
    /// An unencrypted secret key.
    SecretKey,
    /// A secret key under a password.
    EncryptedSecretKey,
    /// A public key.
    PublicKey,
    /// An X.509 certificate.
    Certificate,
    /// A PEM block with this label, such as `RSA PRIVATE KEY`.
    OtherPem(String),
    /// A certificate revocation list.
    RevocationList,
    /// A PKCS#10 certificate request.
    CertificateRequest,
    /// A PKCS#7 bundle, usually named `.p7b`.
    Pkcs7,
    /// A PKCS#12 archive, usually named `.p12` or `.pfx`.
    Pkcs12,
}

impl FileKind {
    /// How to turn a file of this kind into one that can be used.
    pub fn remedy(&self) -> Option<&'static str> {
        Some(match self {
            Self::EncryptedSecretKey => "`openssl pkey -in FILE` decrypts it",
            Self::CertificateRequest => "`openssl req -in FILE -noout -pubkey` extracts its key",
            Self::Pkcs7 => {
                "`openssl pkcs7 -in FILE -print_certs` converts it, with `-inform DER` if it is binary"
            }
            Self::Pkcs12 => "`openssl pkcs12 -in FILE -nodes` converts it",
            _ => return None,
        })
    }

    pub(crate) fn of_label(label: &str) -> Self {
        match label {
            "PRIVATE KEY" | "RSA PRIVATE KEY" | "EC PRIVATE KEY" => Self::SecretKey,
            "ENCRYPTED PRIVATE KEY" => Self::EncryptedSecretKey,
            "PUBLIC KEY" => Self::PublicKey,
            "CERTIFICATE" | "X509 CERTIFICATE" | "TRUSTED CERTIFICATE" => Self::Certificate,
            "X509 CRL" => Self::RevocationList,
            "CERTIFICATE REQUEST" | "NEW CERTIFICATE REQUEST" => Self::CertificateRequest,
            "PKCS7" | "CMS" => Self::Pkcs7,
            "PKCS12" => Self::Pkcs12,
            other => Self::OtherPem(other.into()),
        }
    }
}

impl fmt::Display for FileKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::SecretKey => "a secret key",
            Self::EncryptedSecretKey => "a key encrypted with a password",
            Self::PublicKey => "a public key",
            Self::Certificate => "a certificate",
            Self::RevocationList => "a revocation list",
            Self::CertificateRequest => "a certificate request",
            Self::Pkcs7 => "a PKCS#7 bundle",
            Self::Pkcs12 => "a PKCS#12 archive",
            Self::OtherPem(label) => return write!(f, "a PEM block labelled {label:?}"),
        })
    }
}

/// The label that a complete DER document would have in PEM, judged by the tags of its outer fields.
pub(crate) fn label_of_der(der: &[u8]) -> Option<&'static str> {
    use Tag::{BitString, Integer, ObjectIdentifier, OctetString, Sequence};
    // Browsers export these two with BER's indefinite length, which a DER parser refuses.
    match der {
        [0x30, 0x80, 0x02, 0x01, 0x03, 0x30, ..] => return Some("PKCS12"),
        [0x30, 0x80, 0x06, 0x09, 0x2a, 0x86, ..] => return Some("PKCS7"),
        _ => {}
    }
    let fields = Vec::<AnyRef>::from_der(der).ok()?;
    Some(match tags(&fields)[..] {
        [Integer, Sequence, OctetString, ..] => "PRIVATE KEY",
        [Integer, OctetString, ..] => "EC PRIVATE KEY",
        [Integer, Integer, Integer, Integer, ..] => "RSA PRIVATE KEY",
        [Integer, Sequence] | [Integer, Sequence, Sequence] => "PKCS12",
        [ObjectIdentifier, Tag::ContextSpecific { .. }] => "PKCS7",
        [Sequence, OctetString] => "ENCRYPTED PRIVATE KEY",
        [Sequence, BitString] => "PUBLIC KEY",
        [Sequence, Sequence, BitString] => label_of_signed(fields[0]),
        _ => return None,
    })
}

fn label_of_signed(content: AnyRef<'_>) -> &'static str {
    let tags = tags(&content.decode_as::<Vec<AnyRef>>().unwrap_or_default());
    match tags[..] {
        _ if tags.contains(&Tag::UtcTime) || tags.contains(&Tag::GeneralizedTime) => "X509 CRL",
        [Tag::Integer, _, _] | [Tag::Integer, _, _, _] => "CERTIFICATE REQUEST",
        _ => "CERTIFICATE",
    }
}

fn tags(fields: &[AnyRef<'_>]) -> Vec<Tag> {
    fields.iter().map(Tagged::tag).collect()
}

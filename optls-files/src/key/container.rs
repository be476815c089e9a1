//! PKCS#8 and SubjectPublicKeyInfo.

use der::asn1::{BitStringRef, OctetStringRef};
use der::{Decode, Encode};
use pkcs8::PrivateKeyInfoRef;
use pkcs8::spki::{AlgorithmIdentifierRef, SubjectPublicKeyInfoRef};
use subtle::ConstantTimeEq;
use zeroize::Zeroizing;

use super::algorithm::{ARC, Algorithm};
use super::role::Role;
use crate::FormatError;
use crate::kind::label_of_der;
use crate::limits::MAX_KEY_FILE_LEN;

/// A key as a file holds it.
pub struct StoredKey {
    /// The algorithm that the file names, or that the length of a bare key implies.
    pub algorithm: Algorithm,
    /// The bare bytes.
    pub bytes: Zeroizing<Vec<u8>>,
}

impl Role {
    /// Wraps the bare bytes of a key in PKCS#8 or a SubjectPublicKeyInfo.
    ///
    /// The result is the only copy that this leaves in memory, so a caller can wipe a secret key.
    ///
    /// # Panics
    ///
    /// If `key` is too long for DER, which takes hundreds of megabytes.
    pub fn to_der(self, algorithm: Algorithm, key: &[u8]) -> Vec<u8> {
        let algorithm = AlgorithmIdentifierRef {
            oid: algorithm.oid(),
            parameters: None,
        };
        let der = match self {
            Self::Secret => OctetStringRef::new(key)
                .and_then(|key| PrivateKeyInfoRef::new(algorithm, key).to_der()),
            Self::Public => BitStringRef::from_bytes(key).and_then(|subject_public_key| {
                let info = SubjectPublicKeyInfoRef {
                    algorithm,
                    subject_public_key,
                };
                info.to_der()
            }),
        };
        der.expect("a key is far below DER's size limit")
    }

    /// Puts the result of [`to_der`](Self::to_der) into PEM.
    pub fn to_pem(self, der: &[u8]) -> String {
        crate::to_pem(self.label(), der)
    }
}

impl StoredKey {
    /// Unwraps a PKCS#8 key or a SubjectPublicKeyInfo.
    ///
    /// # Errors
    ///
    /// - [`FormatError::TooLarge`] above [`MAX_KEY_FILE_LEN`].
    /// - [`FormatError::WrongKind`] if `der` is another document than `role` asks for, such as a certificate.
    /// - [`FormatError::Malformed`] if it is damaged.
    /// - [`FormatError::OtherAlgorithm`] if the key's OID is not below this project's arc.
    pub fn from_der(role: Role, der: &[u8]) -> Result<Self, FormatError> {
        check_size(der)?;
        if let Some(label) = label_of_der(der) {
            role.check_label(label)?;
        }
        let (identifier, key) = match role {
            Role::Secret => {
                let info = PrivateKeyInfoRef::from_der(der).map_err(malformed)?;
                (info.algorithm, Some(info.private_key.as_bytes()))
            }
            Role::Public => {
                let info = SubjectPublicKeyInfoRef::from_der(der).map_err(malformed)?;
                (info.algorithm, info.subject_public_key.as_bytes())
            }
        };
        let algorithm = Algorithm::from_oid(identifier.oid)
            .ok_or_else(|| FormatError::OtherAlgorithm(identifier.oid.to_string()))?;
        if identifier.parameters.is_some() {
            return Err(malformed("this algorithm takes no parameters"));
        }
        let key = key.ok_or_else(|| malformed("the key is not a whole number of bytes"))?;
        let bytes = key.to_vec().into();
        Ok(Self { algorithm, bytes })
    }
}

/// Whether `bytes` has the header of a PKCS#8 key of its length, below 130 bytes. Takes constant time.
pub(super) fn starts_like_short_pkcs8(bytes: &[u8]) -> bool {
    let header = [
        0x30,
        bytes.len().wrapping_sub(2) as u8,
        0x02,
        0x01,
        0x00,
        0x30,
    ];
    bytes
        .get(..header.len())
        .is_some_and(|start| start.ct_eq(&header).into())
}

/// Whether our arc stands where a key's DER has it, so that the rest is damaged DER and no bare key.
pub(super) fn starts_like_a_key(bytes: &[u8]) -> bool {
    const LONGEST_HEADER: usize = 11;
    let mut rests = (0..=LONGEST_HEADER).filter_map(|start| bytes.get(start..));
    rests.any(|rest| rest.starts_with(ARC.as_bytes()))
}

pub(super) fn check_size(input: &[u8]) -> Result<(), FormatError> {
    if input.len() > MAX_KEY_FILE_LEN {
        return Err(FormatError::TooLarge);
    }
    Ok(())
}

fn malformed(cause: impl ToString) -> FormatError {
    FormatError::malformed("DER", cause)
}

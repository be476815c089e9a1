//! ML-KEM, from aws-lc-rs.

use aws_lc_rs::kem::{self, DecapsulationKey, EncapsulationKey};
use der::asn1::ObjectIdentifier;
use rustls::crypto::SharedSecret;
use zeroize::Zeroizing;

use super::{Backend, Parameters};

pub(super) static ML_KEM_512: Parameters = Parameters {
    oid: ObjectIdentifier::new_unwrap("2.16.840.1.101.3.4.4.1"),
    group: 0x0200,
    scheme: 0xffe2,
    rank: 2,
    backend: &MlKem {
        algorithm: &kem::ML_KEM_512,
        expand: expand::<::ml_kem::MlKem512>,
    },
};

pub(super) static ML_KEM_768: Parameters = Parameters {
    oid: ObjectIdentifier::new_unwrap("2.16.840.1.101.3.4.4.2"),
    group: 0x0201,
    scheme: 0xffe3,
    rank: 3,
    backend: &MlKem {
        algorithm: &kem::ML_KEM_768,
        expand: expand::<::ml_kem::MlKem768>,
    },
};

pub(super) static ML_KEM_1024: Parameters = Parameters {
    oid: ObjectIdentifier::new_unwrap("2.16.840.1.101.3.4.4.3"),
    group: 0x0202,
    scheme: 0xffe4,
    rank: 4,
    backend: &MlKem {
        algorithm: &kem::ML_KEM_1024,
        expand: expand::<::ml_kem::MlKem1024>,
    },
};

struct MlKem {
    algorithm: &'static kem::Algorithm,
    expand: fn(&[u8]) -> Option<Zeroizing<Vec<u8>>>,
}

impl Backend for MlKem {
    fn generate(&self) -> Option<Zeroizing<Vec<u8>>> {
        let expanded = DecapsulationKey::generate(self.algorithm)
            .ok()?
            .key_bytes()
            .ok()?;
        Some(Zeroizing::new(expanded.as_ref().to_vec()))
    }

    fn expand(&self, seed: &[u8]) -> Option<Zeroizing<Vec<u8>>> {
        (self.expand)(seed)
    }

    fn encapsulate(&self, public_key: &[u8]) -> Option<(Vec<u8>, SharedSecret)> {
        let key = EncapsulationKey::new(self.algorithm, public_key).ok()?;
        let (ciphertext, secret) = key.encapsulate().ok()?;
        Some((ciphertext.as_ref().to_vec(), secret.as_ref().into()))
    }

    fn decapsulate(&self, secret_key: &[u8], ciphertext: &[u8]) -> Option<SharedSecret> {
        let key = DecapsulationKey::new(self.algorithm, secret_key).ok()?;
        Some(key.decapsulate(ciphertext.into()).ok()?.as_ref().into())
    }
}

#[expect(deprecated, reason = "aws-lc-rs takes only the expanded form")]
fn expand<P>(seed: &[u8]) -> Option<Zeroizing<Vec<u8>>>
where
    P: ::ml_kem::kem::FromSeed<DecapsulationKey: ::ml_kem::ExpandedKeyEncoding>,
{
    use ::ml_kem::ExpandedKeyEncoding;
    let (key, _) = P::from_seed(seed.try_into().ok()?);
    Some(Zeroizing::new(key.to_expanded_bytes()).to_vec().into())
}

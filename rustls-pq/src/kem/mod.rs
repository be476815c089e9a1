//! Key encapsulation, for ephemeral key shares and for the certified keys of KEMTLS.

mod keys;
#[cfg(feature = "kyber")]
mod kyber;
mod ml_kem;

use der::asn1::ObjectIdentifier;
use rustls::crypto::SharedSecret;
use rustls::{NamedGroup, SignatureScheme};
use strum::{Display, IntoStaticStr, VariantArray};
use zeroize::Zeroizing;

pub use keys::{KemPublicKey, KemSecretKey};

use crate::Error;
use crate::algorithms::algorithm_name;
use crate::names::impl_named;

/// A key encapsulation mechanism (KEM).
///
/// Anyone can *encapsulate* to a KEM's public key, which gives a fresh secret and a ciphertext. Only the holder of the
/// secret key can *decapsulate* the ciphertext, and so get the same secret.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Display, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum Kem {
    /// ML-KEM-512 (FIPS 203).
    MlKem512,
    /// ML-KEM-768 (FIPS 203).
    MlKem768,
    /// Kyber512 of NIST's third round, the forerunner of ML-KEM-512.
    #[cfg(feature = "kyber")]
    Kyber512,
    /// Kyber768 of NIST's third round, the forerunner of ML-KEM-768.
    #[cfg(feature = "kyber")]
    Kyber768,
    /// ML-KEM-1024 (FIPS 203).
    MlKem1024,
}

impl Kem {
    /// The size of a public key, in bytes.
    pub fn public_key_len(self) -> usize {
        self.parameters().rank * POLYNOMIAL_LEN + SEED_LEN
    }

    /// The size of a ciphertext, in bytes.
    pub fn ciphertext_len(self) -> usize {
        // A polynomial has 256 coefficients, of which a ciphertext keeps this many bits (FIPS 203, Table 2).
        let rank = self.parameters().rank;
        let (u_bits, v_bits) = if rank < 4 { (10, 4) } else { (11, 5) };
        (rank * u_bits + v_bits) * 256 / 8
    }

    /// The private-use code point with which a KEMTLS client accepts a certified key of this KEM.
    pub fn scheme(self) -> SignatureScheme {
        self.parameters().scheme.into()
    }

    pub(crate) fn named_group(self) -> NamedGroup {
        self.parameters().group.into()
    }

    pub(crate) fn from_oid(oid: ObjectIdentifier) -> Option<Self> {
        let mut all = Self::ALL.iter().copied();
        all.find(|kem| kem.parameters().oid == oid)
    }

    fn of_key(oid: ObjectIdentifier) -> Result<Self, Error> {
        Self::from_oid(oid).ok_or_else(|| Error::WrongKeyType {
            expected: "a KEM key",
            found: algorithm_name(oid),
        })
    }

    fn parameters(self) -> &'static Parameters {
        match self {
            Self::MlKem512 => &ml_kem::ML_KEM_512,
            Self::MlKem768 => &ml_kem::ML_KEM_768,
            Self::MlKem1024 => &ml_kem::ML_KEM_1024,
            #[cfg(feature = "kyber")]
            Self::Kyber512 => &kyber::KYBER_512,
            #[cfg(feature = "kyber")]
            Self::Kyber768 => &kyber::KYBER_768,
        }
    }
}

impl_named!(Kem, "KEM");

/// 256 coefficients of 12 bits.
const POLYNOMIAL_LEN: usize = 256 * 12 / 8;
const SEED_LEN: usize = 32;

struct Parameters {
    oid: ObjectIdentifier,
    group: u16,
    scheme: u16,
    /// The number of polynomials in a vector, k.
    rank: usize,
    backend: &'static dyn Backend,
}

/// A library's operations on bare bytes. Secret keys are in the expanded form.
trait Backend: Sync {
    fn generate(&self) -> Option<Zeroizing<Vec<u8>>>;
    /// `None` if the KEM has no seeds of this length.
    fn expand(&self, _seed: &[u8]) -> Option<Zeroizing<Vec<u8>>> {
        None
    }
    fn encapsulate(&self, public_key: &[u8]) -> Option<(Vec<u8>, SharedSecret)>;
    fn decapsulate(&self, secret_key: &[u8], ciphertext: &[u8]) -> Option<SharedSecret>;
}

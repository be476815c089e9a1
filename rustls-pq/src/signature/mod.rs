//! The signature algorithms of certificates and of TLS 1.3's CertificateVerify.

#[cfg(feature = "falcon")]
pub(crate) mod falcon;
mod key;

use rustls::SignatureScheme;
use strum::{Display, IntoStaticStr, VariantArray};

use crate::names::impl_named;
pub use key::SigningKey;

/// A signature algorithm for which this crate makes keys.
///
/// The default is ML-DSA-44, which stock rustls verifies with its aws-lc-rs provider.
#[derive(
    Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Display, IntoStaticStr, VariantArray,
)]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum SignatureAlgorithm {
    /// ML-DSA-44 (FIPS 204), the standard form of Dilithium2.
    #[default]
    MlDsa44,
    /// ML-DSA-65.
    MlDsa65,
    /// ML-DSA-87.
    MlDsa87,
    /// Ed25519, which is not post-quantum.
    Ed25519,
    /// ECDSA on P-256 with SHA-256, which is not post-quantum but which every client verifies.
    #[strum(to_string = "p256")]
    EcdsaP256,
    /// Falcon-512 with signatures padded to a fixed size.
    #[cfg(feature = "falcon")]
    Falcon512,
    /// Falcon-1024 with signatures padded to a fixed size.
    #[cfg(feature = "falcon")]
    Falcon1024,
    /// ECDSA on P-384 with SHA-384, which is not post-quantum.
    #[strum(to_string = "p384")]
    EcdsaP384,
    /// RSA with 2048 bits, which is not post-quantum. It signs handshakes with PSS, and certificates with PKCS #1 v1.5.
    Rsa2048,
    /// RSA with 3072 bits.
    Rsa3072,
    /// RSA with 4096 bits.
    Rsa4096,
}

impl SignatureAlgorithm {
    /// The TLS code point.
    pub fn scheme(self) -> SignatureScheme {
        self.parameters().scheme.into()
    }

    /// The size of a public key, in bytes.
    pub fn public_key_len(self) -> usize {
        self.parameters().public_key_len
    }

    /// The size of a signature, in bytes. ECDSA's can be a few bytes shorter.
    pub fn signature_len(self) -> usize {
        self.parameters().signature_len
    }

    fn parameters(self) -> Parameters {
        let (scheme, public_key_len, signature_len) = match self {
            Self::MlDsa44 => (0x0904, 1312, 2420),
            Self::MlDsa65 => (0x0905, 1952, 3309),
            Self::MlDsa87 => (0x0906, 2592, 4627),
            Self::Ed25519 => (0x0807, 32, 64),
            Self::EcdsaP256 => (0x0403, 65, 72),
            Self::EcdsaP384 => (0x0503, 97, 104),
            // rustls prefers PSS with SHA-512. A key is the modulus and 14 bytes of exponent and DER.
            Self::Rsa2048 => (0x0806, 256 + 14, 256),
            Self::Rsa3072 => (0x0806, 384 + 14, 384),
            Self::Rsa4096 => (0x0806, 512 + 14, 512),
            #[cfg(feature = "falcon")]
            Self::Falcon512 => (0xfedc, 897, 666),
            #[cfg(feature = "falcon")]
            Self::Falcon1024 => (0xfedf, 1793, 1280),
        };
        Parameters {
            scheme,
            public_key_len,
            signature_len,
        }
    }
}

impl_named!(SignatureAlgorithm, "signature algorithm");

struct Parameters {
    scheme: u16,
    public_key_len: usize,
    signature_len: usize,
}

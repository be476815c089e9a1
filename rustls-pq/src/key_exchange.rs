//! The TLS 1.3 key exchanges, by name.

use rustls::crypto::aws_lc_rs::kx_group;
use rustls::crypto::{ActiveKeyExchange, CompletedKeyExchange, SharedSecret, SupportedKxGroup};
use rustls::{NamedGroup, PeerMisbehaved, ProtocolVersion};
use strum::{Display, IntoStaticStr, VariantArray};

use crate::names::impl_named;
use crate::{Kem, KemPublicKey, KemSecretKey};

/// A key exchange for the `key_share` extension of TLS 1.3.
///
/// ```
/// let exchange: rustls_pq::KeyExchange = "ML-KEM-512".parse()?;
/// assert_eq!(exchange.name(), "mlkem512");
/// assert_eq!(exchange.public_key_len() + exchange.ciphertext_len(), 1568);
/// # Ok::<(), rustls_pq::Error>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Display, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum KeyExchange {
    /// The hybrid of X25519 and ML-KEM-768.
    X25519MlKem768,
    /// X25519, which is not post-quantum.
    X25519,
    /// ML-KEM-512.
    MlKem512,
    /// ML-KEM-768.
    MlKem768,
    /// Kyber512 of NIST's third round.
    #[cfg(feature = "kyber")]
    Kyber512,
    /// Kyber768 of NIST's third round.
    #[cfg(feature = "kyber")]
    Kyber768,
    /// ML-KEM-1024.
    MlKem1024,
    /// Diffie-Hellman on P-256, which is not post-quantum.
    P256,
    /// Diffie-Hellman on P-384, which is not post-quantum.
    P384,
    /// The hybrid of P-256 and ML-KEM-768, which TLS calls SecP256r1MLKEM768.
    P256MlKem768,
    /// The hybrid of P-384 and ML-KEM-1024, which TLS calls SecP384r1MLKEM1024.
    P384MlKem1024,
}

const X25519_LEN: usize = 32;
/// An uncompressed point is a tag and two coordinates.
const P256_LEN: usize = 1 + 2 * 32;
const P384_LEN: usize = 1 + 2 * 48;

impl KeyExchange {
    /// The implementation, for a `CryptoProvider`'s `kx_groups`.
    pub fn group(self) -> &'static dyn SupportedKxGroup {
        self.parts().group
    }

    /// The size of the client's key share, in bytes.
    pub fn public_key_len(self) -> usize {
        let Parts { point_len, kem, .. } = self.parts();
        point_len + kem.map_or(0, Kem::public_key_len)
    }

    /// The size of the server's key share, in bytes.
    pub fn ciphertext_len(self) -> usize {
        let Parts { point_len, kem, .. } = self.parts();
        point_len + kem.map_or(0, Kem::ciphertext_len)
    }

    fn parts(self) -> Parts {
        use Kem::{MlKem512, MlKem768, MlKem1024};
        use kx_group::*;
        let with_curve = |group, point_len, kem| Parts {
            group,
            point_len,
            kem,
        };
        let alone = |kem, group| with_curve(group, 0, Some(kem));
        match self {
            Self::X25519 => with_curve(X25519, X25519_LEN, None),
            Self::P256 => with_curve(SECP256R1, P256_LEN, None),
            Self::P384 => with_curve(SECP384R1, P384_LEN, None),
            Self::X25519MlKem768 => with_curve(X25519MLKEM768, X25519_LEN, Some(MlKem768)),
            Self::P256MlKem768 => with_curve(SECP256R1MLKEM768, P256_LEN, Some(MlKem768)),
            Self::P384MlKem1024 => with_curve(SECP384R1MLKEM1024, P384_LEN, Some(MlKem1024)),
            Self::MlKem512 => alone(MlKem512, &KemGroup(MlKem512)),
            Self::MlKem768 => alone(MlKem768, MLKEM768),
            Self::MlKem1024 => alone(MlKem1024, MLKEM1024),
            #[cfg(feature = "kyber")]
            Self::Kyber512 => alone(Kem::Kyber512, &KemGroup(Kem::Kyber512)),
            #[cfg(feature = "kyber")]
            Self::Kyber768 => alone(Kem::Kyber768, &KemGroup(Kem::Kyber768)),
        }
    }
}

struct Parts {
    group: &'static dyn SupportedKxGroup,
    /// Of the elliptic curve's share, or 0 if there is none.
    point_len: usize,
    kem: Option<Kem>,
}

impl_named!(KeyExchange, "key exchange");

impl From<Kem> for KeyExchange {
    fn from(kem: Kem) -> Self {
        match kem {
            Kem::MlKem512 => Self::MlKem512,
            Kem::MlKem768 => Self::MlKem768,
            Kem::MlKem1024 => Self::MlKem1024,
            #[cfg(feature = "kyber")]
            Kem::Kyber512 => Self::Kyber512,
            #[cfg(feature = "kyber")]
            Kem::Kyber768 => Self::Kyber768,
        }
    }
}

/// A KEM as a TLS group: the client's share is a public key, and the server's a ciphertext.
#[derive(Debug)]
struct KemGroup(Kem);

impl SupportedKxGroup for KemGroup {
    fn start(&self) -> Result<Box<dyn ActiveKeyExchange>, rustls::Error> {
        let key = KemSecretKey::generate(self.0)
            .map_err(|error| rustls::Error::General(error.to_string()))?;
        Ok(Box::new(AwaitingCiphertext(key)))
    }

    fn start_and_complete(&self, share: &[u8]) -> Result<CompletedKeyExchange, rustls::Error> {
        let (ciphertext, secret) = KemPublicKey::new(self.0, share)
            .and_then(|key| key.encapsulate())
            .map_err(|_| PeerMisbehaved::InvalidKeyShare)?;
        Ok(CompletedKeyExchange {
            group: self.name(),
            pub_key: ciphertext,
            secret,
        })
    }

    fn name(&self) -> NamedGroup {
        self.0.named_group()
    }

    fn usable_for_version(&self, version: ProtocolVersion) -> bool {
        version == ProtocolVersion::TLSv1_3
    }
}

struct AwaitingCiphertext(KemSecretKey);

impl ActiveKeyExchange for AwaitingCiphertext {
    fn complete(self: Box<Self>, ciphertext: &[u8]) -> Result<SharedSecret, rustls::Error> {
        let secret = self.0.decapsulate(ciphertext);
        Ok(secret.map_err(|_| PeerMisbehaved::InvalidKeyShare)?)
    }

    fn pub_key(&self) -> &[u8] {
        self.0.public_key().as_bytes()
    }

    fn group(&self) -> NamedGroup {
        self.0.kem().named_group()
    }
}

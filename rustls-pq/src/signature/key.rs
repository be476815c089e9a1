//! Signing keys: making them, reading them, and signing X.509 structures with them.

use std::fmt;
use std::sync::Arc;

use aws_lc_rs::encoding::AsDer;
use aws_lc_rs::rsa::KeySize;
use aws_lc_rs::signature::{self as lc, EcdsaKeyPair, Ed25519KeyPair, PqdsaKeyPair, RsaKeyPair};
use pkcs8::PrivateKeyInfoRef;
use rustls::SignatureScheme;
use rustls::crypto::aws_lc_rs::sign::any_supported_type;
use rustls::pki_types::{AlgorithmIdentifier, PrivateKeyDer, SubjectPublicKeyInfoDer, alg_id};
use rustls::sign::Signer;
use zeroize::Zeroizing;

use super::SignatureAlgorithm;
#[cfg(feature = "falcon")]
use super::falcon::{self, FALCON_512, FALCON_1024};
use crate::algorithms::{algorithm_name, key_kind};
use crate::{Error, KeyKind, MAX_DER_LEN, key_format};

/// The secret key of an authority, or of a TLS 1.3 server or client. It is wiped when dropped.
pub struct SigningKey {
    der: Zeroizing<PrivateKeyDer<'static>>,
    public_key: SubjectPublicKeyInfoDer<'static>,
    key: Arc<dyn rustls::sign::SigningKey>,
}

impl SigningKey {
    /// Makes a key from the operating system's randomness.
    ///
    /// # Errors
    ///
    /// [`Error::Crypto`] if the cryptographic library fails to make one.
    pub fn generate(algorithm: SignatureAlgorithm) -> Result<Self, Error> {
        let ml_dsa = |size| PqdsaKeyPair::generate(size)?.to_pkcs8v1();
        let ecdsa = |curve| EcdsaKeyPair::generate(curve)?.to_pkcs8v1();
        let document = match algorithm {
            SignatureAlgorithm::MlDsa44 => ml_dsa(&lc::ML_DSA_44_SIGNING),
            SignatureAlgorithm::MlDsa65 => ml_dsa(&lc::ML_DSA_65_SIGNING),
            SignatureAlgorithm::MlDsa87 => ml_dsa(&lc::ML_DSA_87_SIGNING),
            SignatureAlgorithm::Ed25519 => {
                Ed25519KeyPair::generate().and_then(|key| key.to_pkcs8v1())
            }
            SignatureAlgorithm::EcdsaP256 => ecdsa(&lc::ECDSA_P256_SHA256_ASN1_SIGNING),
            SignatureAlgorithm::EcdsaP384 => ecdsa(&lc::ECDSA_P384_SHA384_ASN1_SIGNING),
            SignatureAlgorithm::Rsa2048 => return Self::generate_rsa(KeySize::Rsa2048),
            SignatureAlgorithm::Rsa3072 => return Self::generate_rsa(KeySize::Rsa3072),
            SignatureAlgorithm::Rsa4096 => return Self::generate_rsa(KeySize::Rsa4096),
            #[cfg(feature = "falcon")]
            SignatureAlgorithm::Falcon512 => return Self::from_der(&FALCON_512.generate()),
            #[cfg(feature = "falcon")]
            SignatureAlgorithm::Falcon1024 => return Self::from_der(&FALCON_1024.generate()),
        };
        let document = document.map_err(|_| Error::Crypto("key generation"))?;
        Self::from_der(&PrivateKeyDer::Pkcs8(document.as_ref().into()))
    }

    /// Reads a key of any [`SignatureAlgorithm`], or another RSA key or a P-521 key made elsewhere.
    ///
    /// # Errors
    ///
    /// - [`Error::TooLarge`] if `der` is longer than [`MAX_DER_LEN`].
    /// - [`Error::WrongKeyType`] if the key is of an algorithm that does not sign.
    /// - [`Error::Malformed`] if it is damaged, or this build does not support its algorithm, size or curve.
    /// - [`Error::Crypto`] if the cryptographic library cannot give out its public half.
    pub fn from_der(der: &PrivateKeyDer<'_>) -> Result<Self, Error> {
        let key = load(der)?;
        let public_key = key.public_key().ok_or(Error::Crypto("key export"))?;
        Ok(Self {
            der: Zeroizing::new(der.clone_key()),
            public_key: public_key.into_owned(),
            key,
        })
    }

    /// The key in the encoding that it was read from, or PKCS#8. The caller should wipe it.
    pub fn to_der(&self) -> PrivateKeyDer<'static> {
        self.der.clone_key()
    }

    /// The public half, as a certificate holds it.
    pub fn public_key(&self) -> SubjectPublicKeyInfoDer<'static> {
        self.public_key.clone()
    }

    /// The key as rustls takes it, for a `CertifiedKey`.
    pub fn to_rustls(&self) -> Arc<dyn rustls::sign::SigningKey> {
        Arc::clone(&self.key)
    }

    /// A signer for certificates and revocation lists, and the algorithm that they must name.
    pub(crate) fn x509_signer(&self) -> Result<(Box<dyn Signer>, AlgorithmIdentifier), Error> {
        use SignatureScheme as Scheme;
        [
            (Scheme::ML_DSA_44, alg_id::ML_DSA_44),
            (Scheme::ML_DSA_65, alg_id::ML_DSA_65),
            (Scheme::ML_DSA_87, alg_id::ML_DSA_87),
            (Scheme::ED25519, alg_id::ED25519),
            (Scheme::ECDSA_NISTP256_SHA256, alg_id::ECDSA_SHA256),
            (Scheme::ECDSA_NISTP384_SHA384, alg_id::ECDSA_SHA384),
            (Scheme::ECDSA_NISTP521_SHA512, alg_id::ECDSA_SHA512),
            (Scheme::RSA_PKCS1_SHA256, alg_id::RSA_PKCS1_SHA256),
            #[cfg(feature = "falcon")]
            (FALCON_512.algorithm.scheme(), FALCON_512.identifier),
            #[cfg(feature = "falcon")]
            (FALCON_1024.algorithm.scheme(), FALCON_1024.identifier),
        ]
        .into_iter()
        .find_map(|(scheme, identifier)| Some((self.key.choose_scheme(&[scheme])?, identifier)))
        .ok_or(Error::Crypto("choosing a signature scheme"))
    }

    fn generate_rsa(size: KeySize) -> Result<Self, Error> {
        let document = RsaKeyPair::generate(size).and_then(|key| key.as_der());
        let document = document.map_err(|_| Error::Crypto("key generation"))?;
        Self::from_der(&PrivateKeyDer::Pkcs8(document.as_ref().into()))
    }
}

impl fmt::Debug for SigningKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SigningKey").finish_non_exhaustive()
    }
}

fn load(der: &PrivateKeyDer<'_>) -> Result<Arc<dyn rustls::sign::SigningKey>, Error> {
    Error::check_size("secret key", der.secret_der().len(), MAX_DER_LEN)?;
    if let PrivateKeyDer::Pkcs8(_) = der {
        let info: PrivateKeyInfoRef<'_> = key_format::decode("secret key", der.secret_der())?;
        let oid = info.algorithm.oid;
        #[cfg(feature = "falcon")]
        if let Some(falcon) = falcon::from_oid(oid) {
            return falcon.load(&info);
        }
        if key_kind(oid) != KeyKind::Signature {
            return Err(Error::WrongKeyType {
                expected: "a key that can sign",
                found: algorithm_name(oid),
            });
        }
    }
    any_supported_type(der).map_err(|_| {
        Error::malformed(
            "secret key",
            "it is damaged, or of an unsupported size or curve",
        )
    })
}

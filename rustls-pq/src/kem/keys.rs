//! The public and secret keys of a KEM.

use std::fmt;

use aws_lc_rs::constant_time::verify_slices_are_equal;
use pkcs8::PrivateKeyInfoRef;
use rustls::crypto::SharedSecret;
use rustls::pki_types::{PrivateKeyDer, SubjectPublicKeyInfoDer};
use x509_cert::spki::SubjectPublicKeyInfoRef;
use zeroize::Zeroizing;

use super::{Kem, POLYNOMIAL_LEN, SEED_LEN};
use crate::{Error, key_format};

/// A public key, to which anyone can encapsulate a secret.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct KemPublicKey {
    kem: Kem,
    bytes: Vec<u8>,
}

impl KemPublicKey {
    pub(crate) fn new(kem: Kem, bytes: &[u8]) -> Result<Self, Error> {
        check_len("KEM public key", bytes, kem.public_key_len())?;
        Ok(Self {
            kem,
            bytes: bytes.to_vec(),
        })
    }

    /// Reads a SubjectPublicKeyInfo.
    ///
    /// # Errors
    ///
    /// - [`Error::TooLarge`] if `der` is longer than [`MAX_DER_LEN`](crate::MAX_DER_LEN).
    /// - [`Error::WrongKeyType`] if the key is not of a [`Kem`] of this build.
    /// - [`Error::Malformed`] if it is damaged, or the key has the wrong length.
    pub fn from_der(der: &SubjectPublicKeyInfoDer<'_>) -> Result<Self, Error> {
        let info: SubjectPublicKeyInfoRef<'_> = key_format::decode("public key", der)?;
        let kem = Kem::of_key(info.algorithm.oid)?;
        match (
            info.algorithm.parameters,
            info.subject_public_key.as_bytes(),
        ) {
            (None, Some(bytes)) => Self::new(kem, bytes),
            _ => Err(Error::malformed(
                "KEM public key",
                "it has parameters or a partial byte",
            )),
        }
    }

    /// The SubjectPublicKeyInfo, as a certificate holds it.
    pub fn to_der(&self) -> SubjectPublicKeyInfoDer<'static> {
        key_format::encode_public(self.kem.parameters().oid, &self.bytes)
    }

    /// The key's algorithm.
    pub fn kem(&self) -> Kem {
        self.kem
    }

    /// The bare key.
    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// Makes a fresh secret, and the ciphertext from which the key's owner can recover it.
    ///
    /// # Errors
    ///
    /// [`Error::Malformed`] if the key fails the checks of ML-KEM, because a coefficient is out of range.
    pub fn encapsulate(&self) -> Result<(Vec<u8>, SharedSecret), Error> {
        (self.kem.parameters().backend.encapsulate(&self.bytes))
            .ok_or_else(|| Error::malformed("KEM public key", "a coefficient is out of range"))
    }
}

/// A secret key, which is wiped when dropped.
///
/// ```
/// use rustls_pq::{Kem, KemSecretKey};
///
/// let key = KemSecretKey::generate(Kem::MlKem768)?;
/// let (ciphertext, secret) = key.public_key().encapsulate()?;
/// assert_eq!(key.decapsulate(&ciphertext)?.secret_bytes(), secret.secret_bytes());
/// # Ok::<(), rustls_pq::Error>(())
/// ```
#[derive(Clone)]
pub struct KemSecretKey {
    /// The secret vector, the public key, its hash, and the seed for implicit rejection.
    expanded: Zeroizing<Vec<u8>>,
    public: KemPublicKey,
}

impl KemSecretKey {
    /// Makes a key from the operating system's randomness.
    ///
    /// # Errors
    ///
    /// [`Error::Crypto`] if the cryptographic library fails to make one.
    pub fn generate(kem: Kem) -> Result<Self, Error> {
        let expanded = kem.parameters().backend.generate();
        Self::from_expanded(kem, expanded.ok_or(Error::Crypto("key generation"))?)
    }

    /// Reads a PKCS#8 key that holds the seed, the expanded key or both, and checks that its parts belong together.
    ///
    /// # Errors
    ///
    /// - [`Error::TooLarge`] if `der` is longer than [`MAX_DER_LEN`](crate::MAX_DER_LEN).
    /// - [`Error::WrongKeyType`] if the key is not of a [`Kem`] of this build.
    /// - [`Error::Malformed`] if it is damaged, or its parts do not belong together.
    pub fn from_der(der: &PrivateKeyDer<'_>) -> Result<Self, Error> {
        let info: PrivateKeyInfoRef<'_> = key_format::decode("secret key", der.secret_der())?;
        let kem = Kem::of_key(info.algorithm.oid)?;
        let len = kem.parameters().rank * POLYNOMIAL_LEN + kem.public_key_len() + 2 * SEED_LEN;
        let expanded = match key_format::seed(&info) {
            Some((seed, stated)) => expand(kem, seed, stated)?,
            None => key_format::secret_bytes(&info, len)?.to_vec().into(),
        };
        let key = Self::from_expanded(kem, expanded)?;

        let (ciphertext, sent) = key.public.encapsulate()?;
        let received = key.decapsulate(&ciphertext)?;
        verify_slices_are_equal(sent.secret_bytes(), received.secret_bytes())
            .map_err(|_| Error::malformed("secret key", "it does not match its own public key"))?;
        Ok(key)
    }

    /// The key as PKCS#8. The caller should wipe it.
    pub fn to_der(&self) -> PrivateKeyDer<'static> {
        key_format::encode_secret(self.kem().parameters().oid, &self.expanded)
    }

    /// The key's algorithm.
    pub fn kem(&self) -> Kem {
        self.public.kem
    }

    /// The public half.
    pub fn public_key(&self) -> &KemPublicKey {
        &self.public
    }

    /// Recovers the secret. A forged ciphertext of the right size yields an unrelated secret.
    ///
    /// # Errors
    ///
    /// [`Error::Malformed`] if `ciphertext` has the wrong length, or the cryptographic library refuses the secret key.
    pub fn decapsulate(&self, ciphertext: &[u8]) -> Result<SharedSecret, Error> {
        check_len("ciphertext", ciphertext, self.kem().ciphertext_len())?;
        let backend = self.kem().parameters().backend;
        (backend.decapsulate(&self.expanded, ciphertext))
            .ok_or_else(|| Error::malformed("secret key", "its hash of the public key is wrong"))
    }

    fn from_expanded(kem: Kem, expanded: Zeroizing<Vec<u8>>) -> Result<Self, Error> {
        let public = &expanded[kem.parameters().rank * POLYNOMIAL_LEN..][..kem.public_key_len()];
        let public = KemPublicKey::new(kem, public)?;
        Ok(Self { expanded, public })
    }
}

impl fmt::Debug for KemSecretKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "KemSecretKey({})", self.kem())
    }
}

/// The key of `seed`, which must be the `stated` one if the file has that too.
fn expand(kem: Kem, seed: &[u8], stated: Option<&[u8]>) -> Result<Zeroizing<Vec<u8>>, Error> {
    let malformed = |cause| Error::malformed("secret key", cause);
    let expanded = kem.parameters().backend.expand(seed);
    let expanded = expanded.ok_or_else(|| malformed("its seed is not one of this KEM"))?;
    verify_slices_are_equal(&expanded, stated.unwrap_or(&expanded))
        .map_err(|_| malformed("its seed and its expanded key disagree"))?;
    Ok(expanded)
}

fn check_len(what: &'static str, bytes: &[u8], expected: usize) -> Result<(), Error> {
    match bytes.len() {
        len if len == expected => Ok(()),
        len => Err(Error::malformed(
            what,
            format!("it has {len} bytes instead of {expected}"),
        )),
    }
}

//! Secret keys, and the secrets that they share.

use std::fmt;

use subtle::ConstantTimeEq;
use zeroize::{ZeroizeOnDrop, Zeroizing};

use super::public::{PublicKey, ValidatedPublicKey};
use crate::backend::Backend;
use crate::engine::Engine;
use crate::error::{Error, Result};
use crate::set::ParameterSet;
use crate::taint::declassify;

/// A secret key: an integer below 2^e that is 3 modulo 8. It is wiped on drop, and `Debug` does not show it.
#[derive(Clone)]
pub struct SecretKey {
    set: ParameterSet,
    bytes: Zeroizing<Box<[u8]>>,
}

/// The secret that two parties share. It is wiped on drop, and `Debug` does not show it.
///
/// Pass it through a key derivation function that also takes both public keys, as TLS does through its transcript.
#[derive(Clone)]
pub struct SharedSecret(Box<Zeroizing<[u8; SharedSecret::LEN]>>);

impl SecretKey {
    /// Draws a uniformly random key from the operating system's random source.
    ///
    /// # Errors
    ///
    /// [`Error::Randomness`] if the random source fails.
    pub fn generate(set: ParameterSet) -> Result<Self> {
        let bytes = Zeroizing::new(vec![0; set.secret_key_len()].into());
        let mut key = Self { set, bytes };
        getrandom::fill(&mut key.bytes).map_err(|cause| Error::Randomness(cause.to_string()))?;
        key.clamp();
        Ok(key)
    }

    /// Loads the bytes of [`as_bytes`](Self::as_bytes).
    ///
    /// # Errors
    ///
    /// - [`Error::SecretKeyLength`] if the length is not [`ParameterSet::secret_key_len`].
    /// - [`Error::MalformedSecretKey`] if the bytes are not a key of the set.
    pub fn from_bytes(set: ParameterSet, bytes: &[u8]) -> Result<Self> {
        let expected = set.secret_key_len();
        let found = bytes.len();
        if found != expected {
            return Err(Error::SecretKeyLength { expected, found });
        }
        let mut key = Self {
            set,
            bytes: Zeroizing::new(bytes.into()),
        };
        key.clamp();
        if !declassify(key.bytes.ct_eq(bytes)) {
            return Err(Error::MalformedSecretKey);
        }
        Ok(key)
    }

    /// Computes the public key, in constant time.
    pub fn public_key(&self) -> PublicKey {
        self.public_key_with(self.set.fastest_engine())
    }

    /// [`public_key`](Self::public_key), on the given back end.
    ///
    /// # Errors
    ///
    /// [`Error::BackendUnavailable`].
    pub fn public_key_on(&self, backend: Backend) -> Result<PublicKey> {
        Ok(self.public_key_with(self.set.engine(backend)?))
    }

    /// Computes the secret that this key shares with the owner of `peer`, in constant time.
    ///
    /// # Errors
    ///
    /// - [`Error::SetMismatch`] if the keys are of different sets.
    /// - [`Error::ZeroDivisor`], which no known pair of keys causes.
    pub fn derive(&self, peer: &ValidatedPublicKey) -> Result<SharedSecret> {
        self.derive_with(peer, self.set.fastest_engine())
    }

    /// [`derive`](Self::derive), on the given back end.
    ///
    /// # Errors
    ///
    /// [`Error::BackendUnavailable`], or those of `derive`.
    pub fn derive_on(&self, peer: &ValidatedPublicKey, backend: Backend) -> Result<SharedSecret> {
        self.derive_with(peer, self.set.engine(backend)?)
    }

    /// The key's parameter set.
    pub fn set(&self) -> ParameterSet {
        self.set
    }

    /// The integer, little-endian. The bytes do not name the set.
    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// Sets the bits that all keys have in common.
    fn clamp(&mut self) {
        let length = self.bytes.len();
        self.bytes[length - 1] &= u8::MAX >> (8 * length - self.set.steps());
        self.bytes[0] = self.bytes[0] & !7 | 3;
    }

    fn public_key_with(&self, engine: &dyn Engine) -> PublicKey {
        PublicKey::new(self.set, &engine.public_key(&self.bytes))
    }

    fn derive_with(&self, peer: &ValidatedPublicKey, engine: &dyn Engine) -> Result<SharedSecret> {
        if peer.set() != self.set {
            return Err(Error::SetMismatch {
                expected: self.set.name(),
                found: peer.set().name(),
            });
        }
        let mut shared = SharedSecret(Box::default());
        engine.derive(&self.bytes, peer.curve(), &mut shared.0)?;
        Ok(shared)
    }
}

impl SharedSecret {
    /// The length in bytes, for every set.
    pub const LEN: usize = 32;

    /// The secret itself.
    pub fn as_bytes(&self) -> &[u8; Self::LEN] {
        &self.0
    }
}

impl ZeroizeOnDrop for SecretKey {}

impl ZeroizeOnDrop for SharedSecret {}

impl fmt::Debug for SecretKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "SecretKey({}, ..)", self.set)
    }
}

impl fmt::Debug for SharedSecret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("SharedSecret(..)")
    }
}

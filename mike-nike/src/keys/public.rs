//! Public keys, before and after validation.

use std::fmt;
use std::sync::Arc;

use crate::backend::Backend;
use crate::engine::{AnyCurve, Engine};
#[cfg(doc)]
use crate::error::Error;
use crate::error::{KeyDefect, Result};
use crate::set::ParameterSet;

/// A public key as it is sent and received: bytes of the right length, which have not been validated.
///
/// Applying a secret key to an invalid curve can reveal that key. So the bytes must go through
/// [`validate`](Self::validate) before they can be used:
///
/// ```compile_fail,E0308
/// # use mike_nike::{PublicKey, SecretKey};
/// fn exchange(own: &SecretKey, peer: &PublicKey) {
///     own.derive(peer);
/// }
/// ```
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct PublicKey {
    set: ParameterSet,
    bytes: Arc<[u8]>,
}

/// A public key that has passed validation, with the points that validation found on its curve. Clones are cheap.
///
/// Validation proves that the key is safe to use. It does not prove whose key it is.
#[derive(Clone)]
pub struct ValidatedPublicKey {
    key: PublicKey,
    curve: Arc<AnyCurve>,
}

impl PublicKey {
    /// Loads the bytes of a key. Checks only their length.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidPublicKey`] with [`KeyDefect::Length`] if the length is not [`ParameterSet::public_key_len`].
    pub fn from_bytes(set: ParameterSet, bytes: &[u8]) -> Result<Self> {
        let expected = set.public_key_len();
        let found = bytes.len();
        if found != expected {
            return Err(KeyDefect::Length { expected, found }.into());
        }
        Ok(Self::new(set, bytes))
    }

    /// Checks that the key is the normal form of a supersingular curve. The time depends on the key, within a bound.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidPublicKey`], with the first defect found.
    pub fn validate(&self) -> Result<ValidatedPublicKey> {
        self.validate_with(self.set.fastest_engine())
    }

    /// [`validate`](Self::validate), on the given back end.
    ///
    /// # Errors
    ///
    /// [`Error::BackendUnavailable`], or those of `validate`.
    pub fn validate_on(&self, backend: Backend) -> Result<ValidatedPublicKey> {
        self.validate_with(self.set.engine(backend)?)
    }

    /// The key's parameter set.
    pub fn set(&self) -> ParameterSet {
        self.set
    }

    /// The bytes, which do not name the set.
    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub(super) fn new(set: ParameterSet, bytes: &[u8]) -> Self {
        let bytes = bytes.into();
        Self { set, bytes }
    }

    fn validate_with(&self, engine: &dyn Engine) -> Result<ValidatedPublicKey> {
        let curve = engine.validate_vartime(&self.bytes)?;
        let key = self.clone();
        Ok(ValidatedPublicKey { key, curve })
    }
}

impl ValidatedPublicKey {
    /// The key's parameter set.
    pub fn set(&self) -> ParameterSet {
        self.key.set
    }

    /// The bytes, which do not name the set.
    pub fn as_bytes(&self) -> &[u8] {
        &self.key.bytes
    }

    pub(super) fn curve(&self) -> &AnyCurve {
        &*self.curve
    }
}

impl From<ValidatedPublicKey> for PublicKey {
    fn from(validated: ValidatedPublicKey) -> Self {
        validated.key
    }
}

impl fmt::Debug for PublicKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let start = base16ct::HexDisplay(&self.bytes[..6]);
        write!(f, "PublicKey({}, {start:x}..)", self.set)
    }
}

impl fmt::Debug for ValidatedPublicKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Validated{:?}", self.key)
    }
}

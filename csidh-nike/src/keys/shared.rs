//! Shared secrets, and keys derived from them.

use std::fmt;

use zeroize::{ZeroizeOnDrop, Zeroizing};

use super::public::PublicKey;
#[cfg(doc)]
use crate::Error;
use crate::error::require_set;
use crate::{ParameterSet, Result};

/// The secret that two parties share: a hash of the curve that both arrive at.
///
/// It is wiped on drop, and `Debug` does not show it.
///
/// Different pairs of public keys can give the same secret, so a protocol must hash the public keys in as well. TLS
/// does that through its transcript. Other callers should use [`derive_key`](Self::derive_key).
#[derive(Clone)]
pub struct SharedSecret {
    set: ParameterSet,
    bytes: Zeroizing<Vec<u8>>,
}

impl SharedSecret {
    pub(crate) fn new(set: ParameterSet, bytes: &[u8]) -> Self {
        let bytes = Zeroizing::new(bytes.to_vec());
        Self { set, bytes }
    }

    /// The secret itself, of [`ParameterSet::shared_secret_len`] bytes.
    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// Fills `output` with a key bound to both parties' public keys, given in either order, and to `label`.
    ///
    /// The output is SHAKE256 of six fields, each after its length, and then the length of `output`. Lengths count
    /// bytes, and are 64-bit big-endian integers. The fields are `csidh-nike key derivation v1`, the set's name, the
    /// lexicographically smaller public key, the larger, the label, and this secret.
    ///
    /// The same inputs always give the same key: put the direction and a nonce in the label where that matters.
    ///
    /// # Errors
    ///
    /// [`Error::SetMismatch`] if one of the public keys is of another set than this secret. `output` is then unchanged.
    pub fn derive_key(
        &self,
        public_keys: [&PublicKey; 2],
        label: &[u8],
        output: &mut [u8],
    ) -> Result<()> {
        for key in public_keys {
            require_set(self.set, key.set())?;
        }
        let keys = public_keys.map(PublicKey::as_bytes);
        nike_runtime::derive_key(self.set.name(), keys, label, &self.bytes, output);
        Ok(())
    }
}

impl ZeroizeOnDrop for SharedSecret {}

impl fmt::Debug for SharedSecret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "SharedSecret({}, ..)", self.set)
    }
}

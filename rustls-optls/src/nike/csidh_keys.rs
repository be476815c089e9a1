//! The way in for programs that hold the sets and keys of `csidh-nike`.

use std::ops::Deref;

use csidh_nike::{ParameterSet, UnvalidatedPublicKey};

use super::algorithm::Result;
use super::kind::{KeyKind, Shape};
use super::part::{PublicPart, SecretPart};
use super::public::PublicKey;
use super::secret::SecretKey;
use super::set::Set;

/// A [`SecretKey`] that is known to be hybrid.
#[derive(Clone, Debug)]
pub struct HybridSecretKey(SecretKey);

/// A [`PublicKey`] that is known to be hybrid.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct HybridPublicKey(PublicKey);

/// A public key as [`Trust`](crate::Trust) pins it. Every type of public key converts into one.
///
/// A pin matches the whole key: that of a plain key does not match a hybrid key with the same part.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PinnedKey(pub(crate) PublicKey);

impl HybridSecretKey {
    /// Draws a key of X25519 and CSIDH.
    ///
    /// # Errors
    ///
    /// Those of [`SecretKey::generate`].
    pub fn generate(set: ParameterSet) -> Result<Self> {
        SecretKey::generate(set.into(), KeyKind::Hybrid).map(Self)
    }

    /// Loads the contents of a key file.
    ///
    /// # Errors
    ///
    /// Those of [`SecretKey::decode`], also for a plain key.
    pub fn decode(file: &[u8], set: Option<ParameterSet>) -> Result<Self> {
        let key = SecretKey::decode(file, set.map(Into::into))?;
        require_hybrid(key.shape).map(|()| Self(key))
    }

    /// As [`SecretKey::with_fault_checks`].
    #[must_use]
    pub fn with_fault_checks(self, enabled: bool) -> Self {
        Self(self.0.with_fault_checks(enabled))
    }

    /// Computes the public key.
    ///
    /// # Errors
    ///
    /// Those of [`SecretKey::public_key`].
    pub fn public_key(&self) -> Result<HybridPublicKey> {
        self.0.public_key().map(HybridPublicKey)
    }
}

impl HybridPublicKey {
    /// Loads the contents of a key file.
    ///
    /// # Errors
    ///
    /// Those of [`PublicKey::decode`], also for a plain key.
    pub fn decode(file: &[u8], set: Option<ParameterSet>) -> Result<Self> {
        let key = PublicKey::decode(file, set.map(Into::into))?;
        require_hybrid(key.shape).map(|()| Self(key))
    }

    /// Loads a SubjectPublicKeyInfo in DER.
    ///
    /// # Errors
    ///
    /// Those of [`PublicKey::from_spki_der`], also for a plain key.
    pub fn from_spki_der(der: &[u8]) -> Result<Self> {
        let key = PublicKey::from_spki_der(der)?;
        require_hybrid(key.shape).map(|()| Self(key))
    }
}

impl PinnedKey {
    /// Loads the contents of a public key file, of any set and kind. Only a bare CSIDH key needs `set`.
    ///
    /// # Errors
    ///
    /// Those of [`PublicKey::decode`].
    pub fn decode(file: &[u8], set: Option<ParameterSet>) -> Result<Self> {
        PublicKey::decode(file, set.map(Into::into)).map(Self)
    }
}

impl Deref for HybridSecretKey {
    type Target = SecretKey;

    fn deref(&self) -> &SecretKey {
        &self.0
    }
}

impl Deref for HybridPublicKey {
    type Target = PublicKey;

    fn deref(&self) -> &PublicKey {
        &self.0
    }
}

impl Deref for PinnedKey {
    type Target = PublicKey;

    fn deref(&self) -> &PublicKey {
        &self.0
    }
}

impl From<ParameterSet> for Set {
    fn from(set: ParameterSet) -> Self {
        Self::from_id(set.id()).expect("the table has every set of CSIDH")
    }
}

impl Set {
    /// The same set as `csidh-nike` knows it, if it is one of CSIDH.
    pub fn to_csidh(self) -> Option<ParameterSet> {
        ParameterSet::from_id(self.id())
    }
}

impl From<csidh_nike::SecretKey> for SecretKey {
    fn from(key: csidh_nike::SecretKey) -> Self {
        let set = key.set().into();
        let bytes = key.as_bytes().to_vec().into();
        Self {
            shape: plain(set),
            parts: vec![SecretPart { set, bytes }],
            fault_checks: key.fault_checks(),
        }
    }
}

impl From<HybridSecretKey> for SecretKey {
    fn from(key: HybridSecretKey) -> Self {
        key.0
    }
}

impl<K: Into<UnvalidatedPublicKey>> From<K> for PinnedKey {
    fn from(key: K) -> Self {
        let key = key.into();
        let set = key.set().into();
        let part = PublicPart::new(set, key.as_bytes()).expect("it has its set's length");
        Self(PublicKey {
            shape: plain(set),
            parts: vec![part],
        })
    }
}

impl From<HybridPublicKey> for PinnedKey {
    fn from(key: HybridPublicKey) -> Self {
        Self(key.0)
    }
}

impl From<PublicKey> for PinnedKey {
    fn from(key: PublicKey) -> Self {
        Self(key)
    }
}

fn plain(set: Set) -> Shape {
    let kind = KeyKind::Plain;
    Shape { set, kind }
}

fn require_hybrid(shape: Shape) -> Result<()> {
    let kind = KeyKind::Hybrid;
    Shape { kind, ..shape }.require(shape)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_table_agrees_with_the_library() {
        for set in ParameterSet::all() {
            assert_eq!(Set::from(set).name(), set.name());
        }
        assert_eq!(Set::default().to_csidh(), Some(ParameterSet::default()));
    }
}

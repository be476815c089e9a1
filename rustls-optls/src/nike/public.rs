//! Public keys of any set and kind.

use nike_runtime::Options;
use optls_files::key::{Role, StoredKey};

use super::algorithm::Result;
use super::error::KeyError;
use super::kind::{KeyKind, Shape, find};
use super::part::{PublicPart, compute};
use super::set::Set;

/// The public half of a [`SecretKey`](super::SecretKey). Whatever computes with it validates it first.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PublicKey {
    pub(super) shape: Shape,
    pub(super) parts: Vec<PublicPart>,
}

impl PublicKey {
    /// Loads the contents of a key file, by the rules of [`SecretKey::decode`](super::SecretKey::decode).
    ///
    /// # Errors
    ///
    /// - [`KeyError::Format`] if the file is too large or damaged, or does not hold exactly one such key.
    /// - [`KeyError::SetMismatch`] if it names another set than `set`.
    /// - [`KeyError::InvalidPublicKey`] if the key has the wrong length.
    pub fn decode(file: &[u8], set: Option<Set>) -> Result<Self> {
        Self::from_stored(&find(Role::Public, file, set)?)
    }

    /// Loads a SubjectPublicKeyInfo in DER.
    ///
    /// # Errors
    ///
    /// - [`KeyError::Format`] if `der` is damaged, or holds a key of another algorithm.
    /// - [`KeyError::InvalidPublicKey`] if the key has the wrong length.
    pub fn from_spki_der(der: &[u8]) -> Result<Self> {
        Self::from_stored(&StoredKey::from_der(Role::Public, der)?)
    }

    /// Its parameter set.
    pub fn set(&self) -> Set {
        self.shape.set
    }

    /// Whether it is plain or hybrid.
    pub fn key_kind(&self) -> KeyKind {
        self.shape.kind
    }

    /// The bare bytes, which do not name the set.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.parts
            .iter()
            .flat_map(PublicPart::as_bytes)
            .copied()
            .collect()
    }

    /// The key as a SubjectPublicKeyInfo, in DER.
    pub fn to_spki_der(&self) -> Vec<u8> {
        Role::Public.to_der(self.shape.algorithm(), &self.to_bytes())
    }

    /// The key as a SubjectPublicKeyInfo, in PEM.
    pub fn to_spki_pem(&self) -> String {
        Role::Public.to_pem(&self.to_spki_der())
    }

    /// Proves that every part is valid, as a CA should before it certifies the key.
    ///
    /// # Errors
    ///
    /// [`KeyError::InvalidPublicKey`] if one is not, or another error if the computation fails.
    pub fn validate(&self, options: &Options) -> Result<()> {
        self.parts.iter().try_for_each(|part| {
            compute(part.set(), options, |nike| {
                nike.validate_strictly(part.as_bytes(), options)
            })
        })
    }

    /// Refuses a key that no certificate may hold.
    ///
    /// # Errors
    ///
    /// [`KeyError::NeedsHybrid`] if it is plain, and its set [needs X25519](Set::needs_x25519) beside it.
    pub fn check_certifiable(&self) -> Result<()> {
        if self.key_kind() == KeyKind::Plain && self.set().needs_x25519() {
            return Err(KeyError::NeedsHybrid(self.set().name()));
        }
        Ok(())
    }

    pub(crate) fn parts(&self) -> &[PublicPart] {
        &self.parts
    }

    /// Takes over the validation of those parts that are among `known`.
    pub(crate) fn recognise(&mut self, known: &[PublicPart]) {
        for part in &mut self.parts {
            if let Some(same) = known.iter().find(|known| *known == part) {
                *part = same.clone();
            }
        }
    }

    fn from_stored(key: &StoredKey) -> Result<Self> {
        let shape = Shape::of(key.algorithm)?;
        let parts = shape.split(&key.bytes, Set::public_key_len);
        let parts = parts.map_err(|defect| KeyError::InvalidPublicKey(defect.into()))?;
        let parts = parts
            .into_iter()
            .map(|(set, bytes)| PublicPart::new(set, bytes));
        let parts = parts.collect::<Result<_>>()?;
        Ok(Self { shape, parts })
    }
}

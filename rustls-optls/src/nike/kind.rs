//! The kinds of key, and how files name them.

use optls_files::FormatError;
use optls_files::key::{Algorithm, BareSet, Role, StoredKey};
use strum::{Display, EnumString, IntoStaticStr};

use super::algorithm::Result;
use super::error::{KeyError, WrongLength};
use super::set::Set;

/// What a key is made of. In comparisons, the stronger kind is the greater.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Display, EnumString, IntoStaticStr,
)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
#[non_exhaustive]
pub enum KeyKind {
    /// A key of one set alone.
    Plain,
    /// An X25519 key, and then a key of the set. An attacker must break both to pose as the holder.
    Hybrid,
}

impl KeyKind {
    /// Every kind, the strongest first.
    pub const ALL: &[Self] = &[Self::Hybrid, Self::Plain];

    /// `plain` or `hybrid`.
    pub fn name(self) -> &'static str {
        self.into()
    }
}

/// A kind of key in a set.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Shape {
    pub set: Set,
    pub kind: KeyKind,
}

impl Shape {
    pub fn parts(self) -> Vec<Set> {
        match self.kind {
            KeyKind::Plain => vec![self.set],
            KeyKind::Hybrid => self.set.beside_x25519(),
        }
    }

    pub fn algorithm(self) -> Algorithm {
        Algorithm {
            hybrid: self.kind == KeyKind::Hybrid,
            set_id: self.set.id(),
        }
    }

    pub fn of(algorithm: Algorithm) -> Result<Self> {
        let kind = if algorithm.hybrid {
            KeyKind::Hybrid
        } else {
            KeyKind::Plain
        };
        match Set::from_id(algorithm.set_id) {
            Some(set) if algorithm.hybrid || set != Set::X25519 => Ok(Self { set, kind }),
            _ => Err(FormatError::OtherAlgorithm(algorithm.oid().to_string()).into()),
        }
    }

    /// Cuts the bare bytes of a key into those of its parts.
    pub fn split(
        self,
        mut bytes: &[u8],
        len: impl Fn(Set) -> usize,
    ) -> std::result::Result<Vec<(Set, &[u8])>, WrongLength> {
        let expected = self.parts().into_iter().map(&len).sum();
        let found = bytes.len();
        if found != expected {
            return Err(WrongLength { expected, found });
        }
        let parts = self.parts().into_iter();
        Ok(parts
            .filter_map(|set| Some((set, bytes.split_off(..len(set))?)))
            .collect())
    }

    /// Refuses a key of another shape.
    pub fn require(self, found: Self) -> Result<()> {
        require_set(self.set, found.set)?;
        match found.kind {
            kind if kind == self.kind => Ok(()),
            KeyKind::Hybrid => Err(FormatError::HybridKey.into()),
            KeyKind::Plain => Err(FormatError::PlainKey.into()),
        }
    }
}

/// The one key in a file, which must be of `set` if that is given.
pub(super) fn find(role: Role, file: &[u8], set: Option<Set>) -> Result<StoredKey> {
    let bare = set.map(|set| BareSet {
        id: set.id(),
        secret_len: set.nike().secret_key_len(),
        public_len: set.public_key_len(),
    });
    let key = StoredKey::find(role, file, bare)?;
    let found = Shape::of(key.algorithm)?.set;
    require_set(set.unwrap_or(found), found)?;
    Ok(key)
}

fn require_set(expected: Set, found: Set) -> Result<()> {
    if expected == found {
        return Ok(());
    }
    Err(KeyError::SetMismatch {
        expected: expected.name(),
        found: found.name(),
    })
}

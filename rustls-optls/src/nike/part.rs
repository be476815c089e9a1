//! A key of one set. Every computation of a NIKE starts here.

use std::fmt;
use std::sync::{Arc, OnceLock};

use nike_runtime::{Options, executor};

use super::algorithm::{Nike, Result, Secret, ValidKey};
use super::error::{KeyError, WrongLength};
use super::set::Set;

/// A public key of its set's length. It is validated when it is first used, and clones share that work.
#[derive(Clone)]
pub(crate) struct PublicPart {
    set: Set,
    bytes: Arc<[u8]>,
    valid: Arc<OnceLock<Box<dyn ValidKey>>>,
}

/// A secret key, which is wiped on drop.
#[derive(Clone)]
pub(crate) struct SecretPart {
    pub(super) set: Set,
    pub(super) bytes: Secret,
}

impl PublicPart {
    pub fn new(set: Set, bytes: &[u8]) -> Result<Self> {
        let expected = set.public_key_len();
        let found = bytes.len();
        if found != expected {
            return Err(KeyError::InvalidPublicKey(
                WrongLength { expected, found }.into(),
            ));
        }
        Ok(Self {
            set,
            bytes: bytes.into(),
            valid: Arc::default(),
        })
    }

    pub fn set(&self) -> Set {
        self.set
    }

    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub fn validate(&self, options: &Options) -> Result<()> {
        self.validated(options).map(drop)
    }

    pub(super) fn validated(&self, options: &Options) -> Result<&dyn ValidKey> {
        if let Some(valid) = self.valid.get() {
            return Ok(&**valid);
        }
        let valid = compute(self.set, options, |nike| {
            nike.validate(&self.bytes, options)
        })?;
        Ok(&**self.valid.get_or_init(|| valid))
    }
}

impl SecretPart {
    pub(super) fn generate(set: Set) -> Result<Self> {
        let bytes = set.nike().generate()?;
        Ok(Self { set, bytes })
    }

    pub fn set(&self) -> Set {
        self.set
    }

    pub(super) fn public_key(&self, options: &Options) -> Result<PublicPart> {
        let bytes = compute(self.set, options, |nike| {
            nike.public_key(&self.bytes, options)
        })?;
        PublicPart::new(self.set, &bytes)
    }

    /// The secret that it shares with `peer`, which must be of the same set.
    pub(super) fn derive(&self, peer: &PublicPart, options: &Options) -> Result<Secret> {
        assert_eq!(self.set, peer.set);
        compute(self.set, options, |nike| {
            if let Some(valid) = peer.valid.get() {
                return valid.derive(&self.bytes, options);
            }
            let (valid, secret) = nike.validate_and_derive(&self.bytes, &peer.bytes, options)?;
            peer.valid.get_or_init(|| valid);
            Ok(secret)
        })
    }
}

/// Runs `work`, and lets the executor know if it takes a core for long.
pub(super) fn compute<T>(
    set: Set,
    options: &Options,
    work: impl FnOnce(&dyn Nike) -> Result<T>,
) -> Result<T> {
    if !set.is_slow() {
        return work(set.nike());
    }
    executor::occupy(|| {
        executor::give_way(|| options.is_cancelled());
        if options.is_cancelled() {
            return Err(KeyError::Cancelled);
        }
        work(set.nike())
    })
}

impl PartialEq for PublicPart {
    fn eq(&self, other: &Self) -> bool {
        self.set == other.set && self.bytes == other.bytes
    }
}

impl Eq for PublicPart {}

impl fmt::Debug for PublicPart {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{} {:02x?}..",
            self.set,
            &self.bytes[..self.bytes.len().min(4)]
        )
    }
}

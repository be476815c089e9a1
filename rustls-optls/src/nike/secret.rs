//! Secret keys of any set and kind.

use std::fmt;

use nike_runtime::Options;
use optls_files::key::Role;
use zeroize::{ZeroizeOnDrop, Zeroizing};

use super::algorithm::{Result, Secret};
use super::error::KeyError;
use super::kind::{KeyKind, Shape, find};
use super::part::{PublicPart, SecretPart};
use super::public::PublicKey;
use super::set::Set;

const HYBRID_LABEL: &[u8] = b"hybrid key derivation v1";

/// A long-term secret key, plain or hybrid. It is wiped on drop, and `Debug` does not show it.
#[derive(Clone)]
pub struct SecretKey {
    pub(super) shape: Shape,
    pub(super) parts: Vec<SecretPart>,
    pub(super) fault_checks: bool,
}

impl SecretKey {
    /// Draws every part from the operating system's random source.
    ///
    /// # Errors
    ///
    /// - [`KeyError::Computation`] if that source fails.
    /// - [`KeyError::Format`] for a plain key of the classical baseline, which has none.
    pub fn generate(set: Set, kind: KeyKind) -> Result<Self> {
        let shape = Shape::of(Shape { set, kind }.algorithm())?;
        let parts = shape.parts().into_iter().map(SecretPart::generate);
        Ok(Self::new(shape, parts.collect::<Result<_>>()?))
    }

    /// Loads the contents of a key file: PKCS#8 in PEM or DER, or the bare bytes, raw or in hex.
    ///
    /// Bare bytes need `set`, and their length tells the kind. A file that names its set must agree with `set`, if that
    /// is given.
    ///
    /// # Errors
    ///
    /// - [`KeyError::Format`] if the file is too large, damaged or encrypted, or does not hold exactly one such key.
    /// - [`KeyError::SetMismatch`] if it names another set than `set`.
    /// - [`KeyError::InvalidSecretKey`] if its bytes are not a key of the set.
    pub fn decode(file: &[u8], set: Option<Set>) -> Result<Self> {
        let stored = find(Role::Secret, file, set)?;
        let shape = Shape::of(stored.algorithm)?;
        let parts = shape.split(&stored.bytes, |set| set.nike().secret_key_len());
        let parts = parts.map_err(|defect| KeyError::InvalidSecretKey(defect.into()))?;
        let parts = parts.into_iter().map(|(set, bytes)| {
            set.nike().check_secret_key(bytes)?;
            let bytes = bytes.to_vec().into();
            Ok(SecretPart { set, bytes })
        });
        Ok(Self::new(shape, parts.collect::<Result<_>>()?))
    }

    /// With `true`, every computation with this key has [fault checks](Options::fault_checks).
    #[must_use]
    pub fn with_fault_checks(mut self, enabled: bool) -> Self {
        self.fault_checks = enabled;
        self
    }

    /// Its parameter set.
    pub fn set(&self) -> Set {
        self.shape.set
    }

    /// Whether it is plain or hybrid.
    pub fn key_kind(&self) -> KeyKind {
        self.shape.kind
    }

    /// The key as unencrypted PKCS#8, in DER.
    pub fn to_pkcs8_der(&self) -> Zeroizing<Vec<u8>> {
        let parts = Vec::from_iter(self.parts.iter().map(|part| &part.bytes[..]));
        let bytes = Secret::new(parts.concat());
        Role::Secret.to_der(self.shape.algorithm(), &bytes).into()
    }

    /// The key as unencrypted PKCS#8, in PEM.
    pub fn to_pkcs8_pem(&self) -> Zeroizing<String> {
        Role::Secret.to_pem(&self.to_pkcs8_der()).into()
    }

    /// Computes the public key, with the default options.
    ///
    /// # Errors
    ///
    /// If the computation fails.
    pub fn public_key(&self) -> Result<PublicKey> {
        self.public_key_on(&Options::default())
    }

    /// Computes the public key.
    ///
    /// # Errors
    ///
    /// If the computation fails, is cancelled, or cannot run on the back end that `options` force.
    pub fn public_key_on(&self, options: &Options) -> Result<PublicKey> {
        let options = self.guard(options);
        let parts = self.parts.iter().map(|part| part.public_key(&options));
        Ok(PublicKey {
            shape: self.shape,
            parts: parts.collect::<Result<_>>()?,
        })
    }

    /// Validates `peer`, and computes the secrets of the parts, one after another.
    ///
    /// Do not use these bytes as a key. [`derive_key`](Self::derive_key) makes one from them.
    ///
    /// # Errors
    ///
    /// - [`KeyError::InvalidPublicKey`] if a part of `peer` is invalid.
    /// - [`KeyError::SetMismatch`] or [`KeyError::Format`] if `peer` is of another set or kind.
    /// - Those of [`public_key_on`](Self::public_key_on).
    pub fn shared_secret(&self, options: &Options, peer: &PublicKey) -> Result<Zeroizing<Vec<u8>>> {
        Ok(join(&self.secrets(peer, options)?))
    }

    /// Validates `peer`, and fills `output` with a key that depends on every secret, both public keys and `label`.
    ///
    /// # Errors
    ///
    /// Those of [`shared_secret`](Self::shared_secret).
    pub fn derive_key(
        &self,
        options: &Options,
        peer: &PublicKey,
        label: &[u8],
        output: &mut [u8],
    ) -> Result<()> {
        let secrets = self.secrets(peer, options)?;
        let own = self.public_key_on(options)?;
        let keys = |part: usize| [&own, peer].map(|key| key.parts[part].as_bytes());
        let last = secrets.len() - 1;
        // The parts before the last enter through the label.
        let mut fields = Vec::new();
        for (part, secret) in secrets[..last].iter().enumerate() {
            let [one, other] = keys(part);
            fields.extend([HYBRID_LABEL, one.min(other), one.max(other), secret]);
        }
        fields.push(label);
        let label = Secret::new(fields.concat());
        nike_runtime::derive_key(
            self.set().name(),
            keys(last),
            &label,
            &secrets[last],
            output,
        );
        Ok(())
    }

    pub(crate) fn parts(&self) -> &[SecretPart] {
        &self.parts
    }

    /// The secret that `own`, which is one of its parts, shares with `peer`.
    pub(crate) fn derive(
        &self,
        own: &SecretPart,
        peer: &PublicPart,
        options: &Options,
    ) -> Result<Secret> {
        own.derive(peer, &self.guard(options))
    }

    fn secrets(&self, peer: &PublicKey, options: &Options) -> Result<Vec<Secret>> {
        self.shape.require(peer.shape)?;
        let pairs = self.parts.iter().zip(&peer.parts);
        pairs
            .map(|(own, peer)| self.derive(own, peer, options))
            .collect()
    }

    fn guard(&self, options: &Options) -> Options {
        Options {
            fault_checks: options.fault_checks || self.fault_checks,
            ..options.clone()
        }
    }

    fn new(shape: Shape, parts: Vec<SecretPart>) -> Self {
        Self {
            shape,
            parts,
            fault_checks: false,
        }
    }
}

/// The secrets one after another, in a buffer that never moves.
pub(crate) fn join(secrets: &[Secret]) -> Secret {
    let parts = Vec::from_iter(secrets.iter().map(|secret| &secret[..]));
    parts.concat().into()
}

impl ZeroizeOnDrop for SecretKey {}

impl fmt::Debug for SecretKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "SecretKey({} {}, ..)", self.key_kind(), self.set())
    }
}

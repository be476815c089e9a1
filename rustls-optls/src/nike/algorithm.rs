//! What an adapter must tell of its NIKE.
//!
//! Keys are bytes here. Callers have checked their lengths, and every secret key has come from
//! [`generate`](Nike::generate) or has passed [`check_secret_key`](Nike::check_secret_key).

use std::panic::{RefUnwindSafe, UnwindSafe};
use std::time::Duration;

use nike_runtime::{Backend, Options};
use zeroize::Zeroizing;

use super::error::KeyError;

pub(crate) type Secret = Zeroizing<Vec<u8>>;
pub(super) type Result<T> = std::result::Result<T, KeyError>;

/// A NIKE with its parameters. The provided methods are for one that can do better than they do.
pub(super) trait Nike: Sync + RefUnwindSafe {
    /// The name of the set, such as `dctidh-2048`.
    fn name(&self) -> &'static str;

    fn secret_key_len(&self) -> usize;

    fn public_key_len(&self) -> usize;

    /// The measured time of a derivation, on one core of a server with AVX2.
    fn cost(&self) -> Duration;

    /// The back ends that can run on this CPU, the fastest first.
    fn backends(&self) -> Vec<Backend> {
        vec![Backend::Portable]
    }

    /// Draws a secret key from the operating system's random source.
    fn generate(&self) -> Result<Secret>;

    /// Refuses stored bytes that are no secret key.
    fn check_secret_key(&self, secret_key: &[u8]) -> Result<()>;

    fn public_key(&self, secret_key: &[u8], options: &Options) -> Result<Vec<u8>>;

    /// Refuses a public key that is not safe to derive a secret with.
    fn validate(&self, public_key: &[u8], options: &Options) -> Result<Box<dyn ValidKey>>;

    /// Also refuses what no derivation relies on, as a CA does.
    fn validate_strictly(&self, public_key: &[u8], options: &Options) -> Result<()> {
        self.validate(public_key, options).map(drop)
    }

    fn validate_and_derive(
        &self,
        secret_key: &[u8],
        public_key: &[u8],
        options: &Options,
    ) -> Result<(Box<dyn ValidKey>, Secret)> {
        let peer = self.validate(public_key, options)?;
        let secret = peer.derive(secret_key, options)?;
        Ok((peer, secret))
    }

    /// Public keys for handshakes, which need not pass [`validate_strictly`](Self::validate_strictly).
    fn ephemeral_keys(&self, secret_keys: &[&[u8]], options: &Options) -> Result<Vec<Vec<u8>>> {
        let public_key = |secret_key: &&[u8]| self.public_key(secret_key, options);
        secret_keys.iter().map(public_key).collect()
    }

    /// How many of `count` keys are best computed together.
    fn batch_len(&self, count: usize, _: &Options) -> usize {
        count.min(1)
    }
}

/// A public key that has passed validation. No other can meet a secret key.
pub(super) trait ValidKey: Send + Sync + UnwindSafe + RefUnwindSafe {
    /// The secret that it shares with `secret_key`.
    fn derive(&self, secret_key: &[u8], options: &Options) -> Result<Secret>;

    fn derive_each(&self, secret_keys: &[&[u8]], options: &Options) -> Result<Vec<Secret>> {
        let derive = |secret_key: &&[u8]| self.derive(secret_key, options);
        secret_keys.iter().map(derive).collect()
    }
}

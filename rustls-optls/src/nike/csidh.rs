//! CSIDH as a NIKE.

use std::time::Duration;

use csidh_nike::{Engine, Error, ParameterSet, PublicKey, SecretKey, UnvalidatedPublicKey};
use nike_runtime::{Backend, Options};

use super::algorithm::{Nike, Result, Secret, ValidKey};
use super::error::KeyError;

/// The name of a set, and the milliseconds of a derivation in it.
pub(super) struct Csidh(pub &'static str, pub u64);

impl Csidh {
    fn set(&self) -> ParameterSet {
        self.0.parse().expect("the table names the library's sets")
    }

    fn received(&self, public_key: &[u8]) -> Result<UnvalidatedPublicKey> {
        Ok(UnvalidatedPublicKey::from_bytes(self.set(), public_key)?)
    }
}

impl Nike for Csidh {
    fn name(&self) -> &'static str {
        self.0
    }

    fn secret_key_len(&self) -> usize {
        self.set().secret_key_len()
    }

    fn public_key_len(&self) -> usize {
        self.set().public_key_len()
    }

    fn cost(&self) -> Duration {
        Duration::from_millis(self.1)
    }

    fn backends(&self) -> Vec<Backend> {
        let mut backends = Vec::from_iter(self.set().backends());
        backends.sort_by_key(|&backend| backend != self.set().fastest_backend());
        backends
    }

    fn generate(&self) -> Result<Secret> {
        Ok(SecretKey::generate(self.set())?.as_bytes().to_vec().into())
    }

    fn check_secret_key(&self, secret_key: &[u8]) -> Result<()> {
        SecretKey::from_bytes(self.set(), secret_key)?;
        Ok(())
    }

    fn public_key(&self, secret_key: &[u8], options: &Options) -> Result<Vec<u8>> {
        let key = SecretKey::from_bytes(self.set(), secret_key)?;
        Ok(engine(options).public_key(&key)?.as_bytes().to_vec())
    }

    fn validate(&self, public_key: &[u8], options: &Options) -> Result<Box<dyn ValidKey>> {
        let key = engine(options).validate_curve(&self.received(public_key)?)?;
        Ok(Box::new(key))
    }

    /// A dCTIDH key ends in a point seed, which we do without.
    fn validate_strictly(&self, public_key: &[u8], options: &Options) -> Result<()> {
        engine(options).validate(&self.received(public_key)?)?;
        Ok(())
    }

    /// A dCTIDH action validates the curve on its way.
    fn validate_and_derive(
        &self,
        secret_key: &[u8],
        public_key: &[u8],
        options: &Options,
    ) -> Result<(Box<dyn ValidKey>, Secret)> {
        let key = SecretKey::from_bytes(self.set(), secret_key)?;
        let peer = self.received(public_key)?;
        let (peer, [secret]) = engine(options).validate_and_share([&key], &peer)?;
        Ok((Box::new(peer), secret.as_bytes().to_vec().into()))
    }

    fn ephemeral_keys(&self, secret_keys: &[&[u8]], options: &Options) -> Result<Vec<Vec<u8>>> {
        let keys = load(self.set(), secret_keys)?;
        let keys = engine(options).public_keys_without_seeds(&Vec::from_iter(&keys))?;
        Ok(keys.iter().map(|key| key.as_bytes().to_vec()).collect())
    }

    fn batch_len(&self, count: usize, options: &Options) -> usize {
        engine(options).batch_len(self.set(), count)
    }
}

impl ValidKey for PublicKey {
    fn derive(&self, secret_key: &[u8], options: &Options) -> Result<Secret> {
        Ok(self.derive_each(&[secret_key], options)?.remove(0))
    }

    fn derive_each(&self, secret_keys: &[&[u8]], options: &Options) -> Result<Vec<Secret>> {
        let keys = load(self.set(), secret_keys)?;
        let secrets = engine(options).share_with_each(&Vec::from_iter(&keys), self)?;
        let bytes = secrets.iter().map(|secret| secret.as_bytes().to_vec());
        Ok(bytes.map(Secret::new).collect())
    }
}

fn load(set: ParameterSet, secret_keys: &[&[u8]]) -> Result<Vec<SecretKey>> {
    let load = |key: &&[u8]| Ok(SecretKey::from_bytes(set, key)?);
    secret_keys.iter().map(load).collect()
}

fn engine(options: &Options) -> Engine {
    options.clone().into()
}

impl From<Error> for KeyError {
    fn from(error: Error) -> Self {
        match error {
            Error::InvalidPublicKey(defect) => Self::InvalidPublicKey(defect.into()),
            Error::SecretKeyOutOfBounds => {
                Self::InvalidSecretKey("its exponents are outside the set's bounds".into())
            }
            Error::BackendUnavailable(backend) => Self::BackendUnavailable(backend),
            Error::Cancelled => Self::Cancelled,
            Error::FaultDetected => Self::FaultDetected,
            other => Self::Computation(other.into()),
        }
    }
}

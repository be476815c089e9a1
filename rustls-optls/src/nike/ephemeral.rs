//! Keys for one handshake, and how pools make them.

use nike_runtime::Options;

use super::algorithm::{Result, Secret};
use super::error::KeyError;
use super::part::{PublicPart, SecretPart, compute};
use super::set::Set;

pub(crate) type Pool = nike_runtime::Pool<Recipe>;

pub(crate) struct EphemeralKey {
    secret: SecretPart,
    public: Vec<u8>,
    /// The secrets that it shares with the peers of its recipe.
    prepared: Vec<(PublicPart, Secret)>,
}

/// Keys of `set`. Those that are made ahead come with the secrets that they share with `peers`.
pub(crate) struct Recipe {
    pub set: Set,
    pub peers: Vec<PublicPart>,
}

impl EphemeralKey {
    pub fn generate(set: Set, options: &Options) -> Result<Self> {
        Ok(make(set, 1, options)?.remove(0))
    }

    pub fn set(&self) -> Set {
        self.secret.set
    }

    pub fn public_key(&self) -> &[u8] {
        &self.public
    }

    pub fn prepared_secret(&self, peer: &PublicPart) -> Option<&Secret> {
        let (_, secret) = self.prepared.iter().find(|(known, _)| known == peer)?;
        Some(secret)
    }

    /// The secret that it shares with `peer`, which must be of the same set.
    pub fn derive(&self, peer: &PublicPart, options: &Options) -> Result<Secret> {
        match self.prepared_secret(peer) {
            Some(secret) => Ok(secret.clone()),
            None => self.secret.derive(peer, options),
        }
    }
}

impl nike_runtime::Recipe for Recipe {
    type Key = EphemeralKey;
    type Error = KeyError;

    fn make_now(&self, options: &Options) -> Result<EphemeralKey> {
        EphemeralKey::generate(self.set, options)
    }

    fn make_ahead(&self, count: usize, options: &Options) -> Result<Vec<EphemeralKey>> {
        let mut keys = make(self.set, count, options)?;
        for peer in &self.peers {
            let valid = peer.validated(options)?;
            let secret_keys = Vec::from_iter(keys.iter().map(|key| &key.secret.bytes[..]));
            let secrets = compute(self.set, options, |_| {
                valid.derive_each(&secret_keys, options)
            })?;
            for (key, secret) in keys.iter_mut().zip(secrets) {
                key.prepared.push((peer.clone(), secret));
            }
        }
        Ok(keys)
    }

    fn batch_len(&self, missing: usize, options: &Options) -> usize {
        self.set.nike().batch_len(missing, options)
    }
}

fn make(set: Set, count: usize, options: &Options) -> Result<Vec<EphemeralKey>> {
    let secrets = (0..count).map(|_| SecretPart::generate(set));
    let secrets = secrets.collect::<Result<Vec<_>>>()?;
    let secret_keys = Vec::from_iter(secrets.iter().map(|secret| &secret.bytes[..]));
    // A key is used once, so a fault in its public half cannot be repeated to learn it.
    let options = Options {
        fault_checks: false,
        ..options.clone()
    };
    let public_keys = compute(set, &options, |nike| {
        nike.ephemeral_keys(&secret_keys, &options)
    })?;
    let keys = secrets
        .into_iter()
        .zip(public_keys)
        .map(|(secret, public)| EphemeralKey {
            secret,
            public,
            prepared: Vec::new(),
        });
    Ok(keys.collect())
}

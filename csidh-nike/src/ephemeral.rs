//! Key pairs for one exchange.

use std::sync::Arc;

use nike_runtime::Options;

use crate::{
    Engine, Error, ParameterSet, PublicKey, Result, SecretKey, SharedSecret, UnvalidatedPublicKey,
};

/// A key pair for one exchange. It cannot be cloned, and [`agree`](Self::agree) consumes it.
#[derive(Debug)]
pub struct EphemeralKey(pub(crate) Arc<Material>);

#[derive(Debug)]
pub(crate) struct Material {
    secret_key: SecretKey,
    public_key: PublicKey,
    prepared: Vec<(PublicKey, SharedSecret)>,
}

impl EphemeralKey {
    /// Makes a key pair now, without a pool.
    ///
    /// # Errors
    ///
    /// The [common errors](Engine#errors) of `engine`.
    pub fn generate(set: ParameterSet, engine: &Engine) -> Result<Self> {
        let material = Recipe::new(set).make_for(&[], 1, engine)?.remove(0);
        Ok(Self(material.into()))
    }

    /// The key to send to the peer.
    pub fn public_key(&self) -> &PublicKey {
        &self.0.public_key
    }

    /// Validates `peer`, and computes the secret shared with it. This is for an exchange that applies one key to
    /// several of its peer's, such as a key share and a certified key.
    ///
    /// # Errors
    ///
    /// - [`Error::SetMismatch`] if `peer` is of another set.
    /// - [`Error::InvalidPublicKey`], with the defect, if `peer` is not safe to use.
    /// - The [common errors](Engine#errors).
    pub fn validate_and_share(
        &self,
        engine: &Engine,
        peer: &UnvalidatedPublicKey,
    ) -> Result<(PublicKey, SharedSecret)> {
        let (peer, [secret]) = engine.validate_and_share([&self.0.secret_key], peer)?;
        Ok((peer, secret))
    }

    /// Computes the secret shared with `peer`, whose key is already validated, unless the pool has prepared it.
    ///
    /// # Errors
    ///
    /// - [`Error::SetMismatch`] if `peer` is of another set.
    /// - The [common errors](Engine#errors).
    pub fn share(&self, engine: &Engine, peer: &PublicKey) -> Result<SharedSecret> {
        match self.prepared_secret(peer) {
            Some(secret) => Ok(secret.clone()),
            None => engine.shared_secret(&self.0.secret_key, peer),
        }
    }

    /// The secret shared with `peer`, if the pool computed it ahead of time for
    /// [that peer](crate::KeyPoolBuilder::peer).
    pub fn prepared_secret(&self, peer: &PublicKey) -> Option<&SharedSecret> {
        let mut prepared = self.0.prepared.iter();
        prepared.find_map(|(prepared_for, secret)| (prepared_for == peer).then_some(secret))
    }

    /// Ends the exchange with the secret shared with `peer`, which the default [`Engine`] computes unless it was
    /// prepared.
    ///
    /// # Errors
    ///
    /// Those of [`SecretKey::shared_secret`].
    pub fn agree(self, peer: &PublicKey) -> Result<SharedSecret> {
        self.share(&Engine::default(), peer)
    }
}

/// How a pool makes its keys.
pub(crate) struct Recipe {
    pub set: ParameterSet,
    /// The keys with which secrets are prepared.
    pub peers: Vec<PublicKey>,
    pub fault_checks: bool,
    pub with_point_seeds: bool,
}

impl Recipe {
    pub fn new(set: ParameterSet) -> Self {
        Self {
            set,
            peers: Vec::new(),
            fault_checks: false,
            with_point_seeds: true,
        }
    }

    fn make_for(
        &self,
        peers: &[PublicKey],
        count: usize,
        options: &Options,
    ) -> Result<Vec<Material>> {
        let engine = Engine::from(options.clone());
        let secret_keys = (0..count).map(|_| SecretKey::generate(self.set));
        let secret_keys = secret_keys.collect::<Result<Vec<_>>>()?;
        let public_keys =
            engine.make_public_keys(&Vec::from_iter(&secret_keys), self.with_point_seeds)?;
        let guard = |key: SecretKey| key.with_fault_checks(self.fault_checks);
        let secret_keys: Vec<_> = secret_keys.into_iter().map(guard).collect();
        let with_each = |peer| engine.share_with_each(&Vec::from_iter(&secret_keys), peer);
        let secrets = peers.iter().map(|peer| Ok(with_each(peer)?.into_iter()));
        let mut secrets = secrets.collect::<Result<Vec<_>>>()?;

        let pairs = secret_keys.into_iter().zip(public_keys);
        let keys = pairs.map(|(secret_key, public_key)| Material {
            secret_key,
            public_key,
            prepared: peers
                .iter()
                .cloned()
                .zip(secrets.iter_mut().filter_map(Iterator::next))
                .collect(),
        });
        Ok(keys.collect())
    }
}

impl nike_runtime::Recipe for Recipe {
    type Key = Material;
    type Error = Error;

    fn make_now(&self, options: &Options) -> Result<Material> {
        Ok(self.make_for(&[], 1, options)?.remove(0))
    }

    fn make_ahead(&self, count: usize, options: &Options) -> Result<Vec<Material>> {
        self.make_for(&self.peers, count, options)
    }

    fn batch_len(&self, missing: usize, options: &Options) -> usize {
        Engine::from(options.clone()).batch_len(self.set, missing)
    }
}

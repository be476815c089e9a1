//! Running operations: the back end, batches, helper threads and cancellation.

mod second_core;
mod shortcuts;
mod spread;

use std::num::NonZeroUsize;
use std::ops::Deref;

use nike_runtime::{CancelToken, executor};
use zeroize::Zeroizing;

#[cfg(doc)]
use crate::Error;
use crate::error::require_set;
use crate::ffi::{Failure, Options, RawSet, Task};
use crate::{
    Backend, ParameterSet, PublicKey, Result, Scheme, SecretKey, SharedSecret, UnvalidatedPublicKey,
};

/// Runs operations on keys, with a choice of back end, a cap on threads, and a way to cancel.
///
/// An engine holds only settings, which never change a result, and is cheap to clone. Methods such as
/// [`SecretKey::shared_secret`] use the default one.
///
/// An operation runs on the calling thread. If cores are idle, meaning that no other operation of this process uses
/// them, it borrows them to finish sooner. Otherwise it spends as little CPU time as it can: where that pays, it
/// computes several keys as one batch, side by side in the CPU's vector registers.
///
/// ```
/// use csidh_nike::{CancelToken, Engine, Error, SecretKey};
///
/// let set = "ctidh-512".parse()?;
/// let (ephemeral, long_term) = (SecretKey::generate(set)?, SecretKey::generate(set)?);
/// let peer = SecretKey::generate(set)?.public_key()?;
///
/// let token = CancelToken::new();
/// let engine = Engine::default().with_cancel(token.clone());
/// let [first, second] = engine.shared_secrets([&ephemeral, &long_term], &peer)?;
/// assert_ne!(first.as_bytes(), second.as_bytes());
///
/// token.cancel();
/// assert_eq!(engine.public_key(&ephemeral), Err(Error::Cancelled));
/// # Ok::<(), Error>(())
/// ```
///
/// # Errors
///
/// Every operation has these *common errors*:
///
/// - [`Error::Cancelled`] if a [token](Self::with_cancel) is cancelled before or while it runs.
/// - [`Error::BackendUnavailable`] if this CPU cannot run the [forced back end](Self::with_backend) for the set.
/// - [`Error::OutOfMemory`] if its working memory cannot be allocated.
///
/// An operation that takes secret keys has two more:
///
/// - [`Error::Randomness`] if the operating system's random source fails.
/// - [`Error::FaultDetected`] if the computation contradicts itself, as after a hardware fault.
#[derive(Clone, Debug, Default)]
pub struct Engine(nike_runtime::Options);

impl From<nike_runtime::Options> for Engine {
    fn from(options: nike_runtime::Options) -> Self {
        Self(options)
    }
}

impl From<Engine> for nike_runtime::Options {
    fn from(engine: Engine) -> Self {
        engine.0
    }
}

impl Deref for Engine {
    type Target = nike_runtime::Options;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl Engine {
    /// Forces a back end. If this CPU cannot run it, operations fail with [`Error::BackendUnavailable`].
    #[must_use]
    pub fn with_backend(mut self, backend: Backend) -> Self {
        self.0.backend = Some(backend);
        self
    }

    /// Caps the threads of each operation, the calling thread included. With 1, no core is borrowed.
    #[must_use]
    pub fn with_max_threads(mut self, threads: NonZeroUsize) -> Self {
        self.0.max_threads = threads;
        self
    }

    /// Ends operations once `token`, or any token given before, is cancelled.
    #[must_use]
    pub fn with_cancel(self, token: CancelToken) -> Self {
        Self(self.0.with_cancel(token))
    }

    /// Proves that `key` is valid, its point seed included. The time depends on the key, which is public.
    ///
    /// # Errors
    ///
    /// - [`Error::InvalidPublicKey`], with the defect, if the key is not valid.
    /// - The [common errors](Engine#errors).
    pub fn validate(&self, key: &UnvalidatedPublicKey) -> Result<PublicKey> {
        self.validate_by(RawSet::validate_vartime, key)
    }

    /// Checks only what a derivation relies on, which is faster than [`validate`](Self::validate).
    ///
    /// It accepts a dCTIDH key with any point seed. The chance that it accepts an invalid curve is below 2^-128.
    ///
    /// # Errors
    ///
    /// - [`Error::InvalidPublicKey`], with the defect, if the key is not safe to use.
    /// - The [common errors](Engine#errors).
    pub fn validate_curve(&self, key: &UnvalidatedPublicKey) -> Result<PublicKey> {
        self.validate_by(RawSet::validate_curve_vartime, key)
    }

    /// Computes a public key.
    ///
    /// # Errors
    ///
    /// The [common errors](Engine#errors).
    pub fn public_key(&self, key: &SecretKey) -> Result<PublicKey> {
        Ok(self.public_keys(&[key])?.remove(0))
    }

    /// Computes the public keys of any number of secret keys of one set, in their order.
    ///
    /// # Errors
    ///
    /// - [`Error::SetMismatch`] if the keys are of several sets.
    /// - The [common errors](Engine#errors).
    pub fn public_keys(&self, keys: &[&SecretKey]) -> Result<Vec<PublicKey>> {
        self.make_public_keys(keys, true)
    }

    /// As [`public_keys`](Self::public_keys), but dCTIDH keys are *seedless*: their point seed is 0.
    ///
    /// The search for a point seed takes most of the time of making a key, so this suits ephemeral keys. Derivations
    /// and [`validate_curve`](Self::validate_curve) accept seedless keys. [`validate`](Self::validate) refuses them,
    /// and so does a peer whose library lacks this method.
    ///
    /// # Errors
    ///
    /// - [`Error::SetMismatch`] if the keys are of several sets.
    /// - The [common errors](Engine#errors).
    pub fn public_keys_without_seeds(&self, keys: &[&SecretKey]) -> Result<Vec<PublicKey>> {
        self.make_public_keys(keys, false)
    }

    /// Computes the secret that `key` shares with `peer`.
    ///
    /// # Errors
    ///
    /// - [`Error::SetMismatch`] if `key` and `peer` are of different sets.
    /// - The [common errors](Engine#errors).
    pub fn shared_secret(&self, key: &SecretKey, peer: &PublicKey) -> Result<SharedSecret> {
        self.shared_secrets([key], peer).map(|[secret]| secret)
    }

    /// Computes the secret that each of `keys` shares with `peer`, faster than one after another.
    ///
    /// # Errors
    ///
    /// - [`Error::SetMismatch`] if one of `keys` is of another set than `peer`.
    /// - The [common errors](Engine#errors).
    pub fn shared_secrets<const N: usize>(
        &self,
        keys: [&SecretKey; N],
        peer: &PublicKey,
    ) -> Result<[SharedSecret; N]> {
        self.share_with_each(&keys, peer).map(into_array)
    }

    /// Validates `peer` as [`validate_curve`](Self::validate_curve) does, and computes the secret that each of `keys`
    /// shares with it.
    ///
    /// No isogeny under one of `keys` starts before `peer` is known to be valid.
    ///
    /// # Errors
    ///
    /// - [`Error::SetMismatch`] if one of `keys` is of another set than `peer`.
    /// - [`Error::InvalidPublicKey`], with the defect, if `peer` is not safe to use.
    /// - The [common errors](Engine#errors).
    pub fn validate_and_share<const N: usize>(
        &self,
        keys: [&SecretKey; N],
        peer: &UnvalidatedPublicKey,
    ) -> Result<(PublicKey, [SharedSecret; N])> {
        let set = peer.set();
        require_all_of(set, &keys)?;
        // A dCTIDH action validates the curve by itself.
        if set.scheme() != Scheme::Dctidh || N == 0 {
            self.validate_curve(peer)?;
        }
        let secrets = self.act(&keys, peer)?;
        Ok((peer.clone().assume_valid(), into_array(secrets)))
    }

    /// As [`shared_secrets`](Self::shared_secrets), for any number of keys.
    ///
    /// # Errors
    ///
    /// Those of [`shared_secrets`](Self::shared_secrets).
    pub fn share_with_each(
        &self,
        keys: &[&SecretKey],
        peer: &PublicKey,
    ) -> Result<Vec<SharedSecret>> {
        require_all_of(peer.set(), keys)?;
        self.act(keys, &peer.clone().into())
    }

    pub(crate) fn make_public_keys(
        &self,
        keys: &[&SecretKey],
        with_point_seeds: bool,
    ) -> Result<Vec<PublicKey>> {
        let Some(set) = keys.first().map(|key| key.set()) else {
            return Ok(Vec::new());
        };
        require_all_of(set, keys)?;
        let task = if with_point_seeds {
            Task::PublicKeys
        } else {
            Task::SeedlessPublicKeys
        };
        executor::occupy(|| {
            self.spread(set, keys, move |engine, batch| {
                let bytes = engine.compute(set, task, batch)?;
                let load = |key| Ok(UnvalidatedPublicKey::from_bytes(set, key)?.assume_valid());
                bytes.chunks(set.public_key_len()).map(load).collect()
            })
        })
    }

    fn validate_by(
        &self,
        check: fn(RawSet, &[u8], Options) -> std::result::Result<(), Failure>,
        key: &UnvalidatedPublicKey,
    ) -> Result<PublicKey> {
        let check = |options: Options| check(key.set().raw(), key.as_bytes(), options);
        executor::occupy(|| self.call(&[], check))?;
        Ok(key.clone().assume_valid())
    }

    /// The actions, on a `peer` that is valid or of dCTIDH.
    fn act(&self, keys: &[&SecretKey], peer: &UnvalidatedPublicKey) -> Result<Vec<SharedSecret>> {
        let set = peer.set();
        let peer = peer.clone();
        executor::occupy(|| {
            self.spread(set, keys, move |engine, batch| {
                let task = match set.scheme() {
                    Scheme::Dctidh => Task::SharedSecrets(peer.as_bytes()),
                    _ => Task::SharedSecretsPrevalidated(peer.as_bytes()),
                };
                let bytes = engine.compute(set, task, batch)?;
                let secrets = bytes.chunks(set.shared_secret_len());
                Ok(secrets.map(|bytes| SharedSecret::new(set, bytes)).collect())
            })
        })
    }

    /// One call of the C library, on two cores if one is idle.
    fn compute(
        &self,
        set: ParameterSet,
        task: Task,
        batch: &[&SecretKey],
    ) -> Result<Zeroizing<Vec<u8>>> {
        self.call(batch, |options| {
            let may_borrow = self.max_threads.get() > 1 && !options.fault_checks;
            let helper = may_borrow.then(second_core::borrow).flatten();
            set.raw().compute(task, &pack(batch), options, helper)
        })
    }

    /// The keys of a batch share every step, so all are checked for faults if one asks for it.
    fn call<T>(
        &self,
        batch: &[&SecretKey],
        function: impl FnOnce(Options) -> std::result::Result<T, Failure>,
    ) -> Result<T> {
        let cancelled = || self.is_cancelled();
        let options = Options {
            backend: self.backend,
            fault_checks: batch
                .iter()
                .any(|key| self.fault_checks || key.fault_checks()),
            cancelled: &|| {
                executor::give_way(cancelled);
                cancelled()
            },
        };
        Ok(function(options)?)
    }
}

fn require_all_of(set: ParameterSet, keys: &[&SecretKey]) -> Result<()> {
    keys.iter().try_for_each(|key| require_set(set, key.set()))
}

/// The keys back to back, as the C library takes a batch.
fn pack(keys: &[&SecretKey]) -> Zeroizing<Vec<u8>> {
    let keys: Vec<_> = keys.iter().map(|key| key.as_bytes()).collect();
    Zeroizing::new(keys.concat())
}

fn into_array<const N: usize>(secrets: Vec<SharedSecret>) -> [SharedSecret; N] {
    secrets.try_into().expect("a secret for each key")
}

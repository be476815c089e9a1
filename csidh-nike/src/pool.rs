//! Ephemeral keys made ahead of time.

use std::fmt;

use nike_runtime::{KeyPolicy, Pool, PoolSettings, PoolStats, Refill};

#[cfg(doc)]
use crate::Error;
use crate::ephemeral::Recipe;
use crate::{Engine, EphemeralKey, ParameterSet, PublicKey, Result};

/// Makes ephemeral keys of one set ahead of time, so that an exchange need not wait for one.
///
/// The pool is refilled in the background. All pools of a process share a few threads, which compute only on cores that
/// no other operation needs.
///
/// Keys are wiped when they expire and when the pool is dropped. The child of a `fork` never gets a key that its parent
/// made.
///
/// ```
/// use csidh_nike::{Engine, KeyPool};
///
/// let pool = KeyPool::new("ctidh-512".parse()?);
/// let (alice, bob) = (pool.take(&Engine::default())?, pool.take(&Engine::default())?);
/// let (to_bob, to_alice) = (alice.public_key().clone(), bob.public_key().clone());
/// assert_eq!(alice.agree(&to_alice)?.as_bytes(), bob.agree(&to_bob)?.as_bytes());
/// # Ok::<(), csidh_nike::Error>(())
/// ```
pub struct KeyPool(Pool<Recipe>);

/// The settings of a [`KeyPool`].
#[must_use]
pub struct KeyPoolBuilder {
    recipe: Recipe,
    settings: PoolSettings,
}

impl KeyPool {
    /// A pool with the default [`KeyPolicy`]. It starts to fill at once.
    pub fn new(set: ParameterSet) -> Self {
        Self::builder(set).build()
    }

    /// The default settings, to be changed.
    pub fn builder(set: ParameterSet) -> KeyPoolBuilder {
        KeyPoolBuilder {
            recipe: Recipe::new(set),
            settings: PoolSettings::default(),
        }
    }

    /// The set of the pool's keys.
    pub fn set(&self) -> ParameterSet {
        self.0.recipe().set
    }

    /// Takes a waiting key. If none is waiting, it makes one now with `engine`, which has no [prepared
    /// secret](EphemeralKey::prepared_secret).
    ///
    /// # Errors
    ///
    /// The [common errors](Engine#errors) of `engine`, if a key has to be made.
    pub fn take(&self, engine: &Engine) -> Result<EphemeralKey> {
        self.0.take(engine).map(EphemeralKey)
    }

    /// Takes a waiting key. It never computes, so an async worker may call it.
    pub fn try_take(&self) -> Option<EphemeralKey> {
        self.0.try_take().map(EphemeralKey)
    }

    /// Makes the missing keys on the calling thread, even while the pool is paused.
    ///
    /// # Errors
    ///
    /// - [`Error::SetMismatch`] if a [peer's key](KeyPoolBuilder::peer) is of another set than the pool.
    /// - The [common errors](Engine#errors) of the pool's engine.
    pub fn fill(&self) -> Result<()> {
        self.0.fill()
    }

    /// Stops background refills, and returns once none is running. Waiting keys stay, and still expire.
    pub fn pause(&self) {
        self.0.pause();
    }

    /// Allows background refills again.
    pub fn resume(&self) {
        self.0.resume();
    }

    /// The pool's counters.
    pub fn stats(&self) -> PoolStats {
        self.0.stats()
    }
}

impl KeyPoolBuilder {
    /// Sets when keys are made, and how often each is handed out.
    pub fn policy(mut self, policy: KeyPolicy) -> Self {
        self.settings.policy = policy;
        self
    }

    /// Sets the engine of refills and of [`KeyPool::fill`].
    pub fn engine(mut self, engine: Engine) -> Self {
        self.settings.options = engine.into();
        self
    }

    /// Also computes each key's [secret shared with `peer`](EphemeralKey::prepared_secret) ahead of time.
    ///
    /// If `peer` is of another set, the pool stays empty and [`KeyPool::fill`] says so.
    pub fn peer(self, peer: PublicKey) -> Self {
        self.peers([peer])
    }

    /// As [`peer`](Self::peer), where any one of `peers` may answer. Each costs a group action for every key.
    pub fn peers(mut self, peers: impl IntoIterator<Item = PublicKey>) -> Self {
        self.recipe.peers = peers.into_iter().collect();
        self
    }

    /// Computes every secret of the pool's keys with [fault checks](crate::SecretKey::with_fault_checks), prepared
    /// ones included.
    pub fn fault_checks(mut self, enabled: bool) -> Self {
        self.recipe.fault_checks = enabled;
        self
    }

    /// Makes dCTIDH keys without a point seed, as [`Engine::public_keys_without_seeds`] does. Peers must accept those.
    pub fn without_seeds(mut self) -> Self {
        self.recipe.with_point_seeds = false;
        self
    }

    /// Hands each refill to `schedule`, so that it can count in the caller's own budget of computations.
    ///
    /// `schedule` is called on a background thread, which it may block. It may run the refill there, send it
    /// elsewhere, or drop it.
    pub fn refill_with(mut self, schedule: impl Fn(Refill) + Send + Sync + 'static) -> Self {
        self.settings.schedule = Some(Box::new(schedule));
        self
    }

    /// Starts the pool [paused](KeyPool::pause).
    pub fn paused(mut self) -> Self {
        self.settings.paused = true;
        self
    }

    /// Makes the pool, and returns without waiting for keys.
    pub fn build(self) -> KeyPool {
        KeyPool(Pool::new(self.recipe, self.settings))
    }
}

impl fmt::Debug for KeyPool {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "KeyPool({}, {:?})", self.set(), self.stats())
    }
}

impl fmt::Debug for KeyPoolBuilder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "KeyPoolBuilder({}, {:?})",
            self.recipe.set, self.settings.policy
        )
    }
}

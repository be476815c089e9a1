//! Ephemeral keys made ahead of time.

mod clock;
mod policy;
mod refill;
mod state;
mod stock;

use std::sync::{Arc, PoisonError};

pub use policy::KeyPolicy;
use refill::Shared;
pub use refill::{PoolSettings, Recipe, Refill};
use state::Progress;
pub use stock::PoolStats;

use crate::Options;

/// Makes keys by a [`Recipe`] ahead of time, so that an exchange need not wait for one.
///
/// The pool is refilled in the background. All pools of a process share a few threads, which compute only on cores that
/// no other operation needs.
///
/// Keys are dropped when they expire and when the pool is dropped. The child of a `fork` never gets a key that its
/// parent made. A key has several owners only under a policy of reuse.
pub struct Pool<R: Recipe>(Arc<Shared<R>>);

impl<R: Recipe> Pool<R> {
    /// Makes the pool, and returns without waiting for keys.
    pub fn new(recipe: R, settings: PoolSettings) -> Self {
        let shared = Arc::new(Shared::new(recipe, settings));
        shared.update(|_| ());
        Self(shared)
    }

    /// How its keys are made.
    pub fn recipe(&self) -> &R {
        &self.0.recipe
    }

    /// Takes a waiting key, or else makes one now.
    ///
    /// # Errors
    ///
    /// Those of [`Recipe::make_now`].
    pub fn take(&self, options: &Options) -> Result<Arc<R::Key>, R::Error> {
        if let Some(key) = self.try_take() {
            return Ok(key);
        }
        let key = Arc::new(self.0.recipe.make_now(options)?);
        self.0.update(|state| state.stock.record_miss(&key));
        Ok(key)
    }

    /// Takes a waiting key. It never computes, so an async worker may call it.
    pub fn try_take(&self) -> Option<Arc<R::Key>> {
        self.0.update(|state| state.stock.take())?
    }

    /// Makes the missing keys on the calling thread, even while the pool is paused.
    ///
    /// # Errors
    ///
    /// Those of [`Recipe::make_ahead`].
    pub fn fill(&self) -> Result<(), R::Error> {
        let missing = self.0.update(|state| state.stock.missing()).unwrap_or(0);
        let keys = self
            .0
            .recipe
            .make_ahead(missing, &self.0.settings.options)?;
        self.0.update(|state| state.stock.add(keys));
        Ok(())
    }

    /// Stops background refills, and returns once none is running. Waiting keys stay, and still expire.
    pub fn pause(&self) {
        let Some(mut state) = self.0.state.lock() else {
            return;
        };
        state.paused = true;
        state.refill.cancel();
        while state.paused && matches!(state.refill, Progress::Running(_)) {
            let woken = self.0.state.changed.wait(state);
            state = woken.unwrap_or_else(PoisonError::into_inner);
        }
    }

    /// Allows background refills again.
    pub fn resume(&self) {
        self.0.update(|state| state.paused = false);
    }

    /// The pool's counters.
    pub fn stats(&self) -> PoolStats {
        let stats = self.0.update(|state| state.stock.stats());
        stats.unwrap_or_default()
    }
}

impl<R: Recipe> Drop for Pool<R> {
    fn drop(&mut self) {
        self.0.update(|state| {
            state.closed = true;
            state.refill.cancel();
            state.stock.clear();
        });
    }
}

//! Keeping a pool filled: when it asks the executor for a refill, and the refill itself.

use std::fmt;
use std::num::NonZeroUsize;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::clock;
use super::policy::KeyPolicy;
use super::state::{Progress, State, StateLock};
use crate::{CancelToken, Options, executor};

/// The pause after a refill that was declined or failed.
const RETRY_DELAY: Duration = Duration::from_secs(1);

/// How a [`Pool`](crate::Pool) makes its keys.
pub trait Recipe: Send + Sync + 'static {
    /// A key pair, which wipes itself when it is dropped.
    type Key: Send + Sync;
    /// Why none could be made.
    type Error;

    /// Makes a key that somebody waits for.
    ///
    /// # Errors
    ///
    /// If the computation fails or is cancelled.
    fn make_now(&self, options: &Options) -> Result<Self::Key, Self::Error>;

    /// Makes `count` keys that nobody waits for, and so with all else that can be computed ahead.
    ///
    /// # Errors
    ///
    /// If the computation fails or is cancelled.
    fn make_ahead(&self, count: usize, options: &Options) -> Result<Vec<Self::Key>, Self::Error>;

    /// How many of the `missing` keys are best made together.
    fn batch_len(&self, missing: usize, options: &Options) -> usize;
}

/// When and where a [`Pool`](crate::Pool) makes its keys.
#[derive(Default)]
pub struct PoolSettings {
    /// When keys are made, and how often each is handed out.
    pub policy: KeyPolicy,
    /// How keys are made ahead of time.
    pub options: Options,
    /// Gets each refill, on a background thread that it may block. By default the executor runs them.
    pub schedule: Option<Box<dyn Fn(Refill) + Send + Sync>>,
    /// Whether the pool starts [paused](crate::Pool::pause).
    pub paused: bool,
}

/// A batch of keys that a pool wants made.
///
/// A pool has at most one at a time. If it is dropped without being run, the pool asks again a second later.
#[must_use = "the pool stays empty unless its refills are run"]
pub struct Refill {
    pool: Arc<dyn Refillable>,
    retry_delay: Duration,
}

impl Refill {
    /// Makes the keys on the calling thread alone. Returns early if the pool is paused or dropped.
    ///
    /// It stands still while other operations of this process need all its cores.
    pub fn run(mut self) {
        self.retry_delay = self.pool.clone().refill();
    }

    /// Declines this refill, and has the pool offer another at once.
    pub fn offer_again(mut self) {
        self.retry_delay = Duration::ZERO;
    }
}

impl Drop for Refill {
    fn drop(&mut self) {
        let pool = self.pool.clone();
        pool.offer_next_at(Instant::now() + self.retry_delay);
    }
}

impl fmt::Debug for Refill {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Refill").finish_non_exhaustive()
    }
}

/// A pool of any kind of key.
trait Refillable: Send + Sync {
    /// Returns the pause before the next refill.
    fn refill(self: Arc<Self>) -> Duration;

    fn offer_next_at(self: Arc<Self>, time: Instant);
}

/// What a pool's handle and its refills share.
pub(super) struct Shared<R: Recipe> {
    pub recipe: R,
    pub settings: PoolSettings,
    pub state: StateLock<R::Key>,
}

impl<R: Recipe> Refillable for Shared<R> {
    fn refill(self: Arc<Self>) -> Duration {
        let token = CancelToken::new();
        let missing = self.update(|state| {
            let wanted = state.wants_keys();
            state.refill = Progress::Running(token.clone());
            if wanted { state.stock.missing() } else { 0 }
        });
        let mut options = self.settings.options.clone().with_cancel(token.clone());
        options.max_threads = NonZeroUsize::MIN;
        let count = self.recipe.batch_len(missing.unwrap_or(0), &options);
        match executor::as_refill(|| self.recipe.make_ahead(count, &options)) {
            Ok(keys) => drop(self.update(|state| state.stock.add(keys))),
            Err(_) if token.is_cancelled() => {}
            // Whoever next finds the pool empty meets the same error, and can report it.
            Err(_) => return RETRY_DELAY,
        }
        Duration::ZERO
    }

    fn offer_next_at(self: Arc<Self>, time: Instant) {
        self.update(|state| state.refill = Progress::NotBefore(time));
    }
}

impl<R: Recipe> Shared<R> {
    pub fn new(recipe: R, settings: PoolSettings) -> Self {
        Self {
            state: StateLock::new(settings.policy, settings.paused),
            recipe,
            settings,
        }
    }

    /// Changes the state, and then arranges whatever the new state calls for.
    pub fn update<T>(self: &Arc<Self>, change: impl FnOnce(&mut State<R::Key>) -> T) -> Option<T> {
        let mut state = self.state.lock()?;
        let result = change(&mut state);
        let retry = self.offer_refill(&mut state);
        let expiry = state.stock.time_to_next_expiry();
        let expiry = expiry.and_then(|wait| Instant::now().checked_add(wait));
        self.set_alarm(&mut state, retry.into_iter().chain(expiry).min());
        self.state.changed.notify_all();
        Some(result)
    }

    /// Offers a refill if one is due. Otherwise tells when one will be, if that is only a matter of time.
    fn offer_refill(self: &Arc<Self>, state: &mut State<R::Key>) -> Option<Instant> {
        let (true, &Progress::NotBefore(time)) = (state.wants_keys(), &state.refill) else {
            return None;
        };
        if time > Instant::now() {
            return Some(time);
        }
        let pool = Arc::downgrade(self);
        let offer = move || {
            let Some(pool) = pool.upgrade() else { return };
            let refill = Refill {
                pool: pool.clone(),
                retry_delay: RETRY_DELAY,
            };
            match &pool.settings.schedule {
                Some(schedule) => schedule(refill),
                None => refill.run(),
            }
        };
        // The caller's schedule may block, so it must not hold up the refills of other pools.
        let offered = match self.settings.schedule {
            Some(_) => executor::spawn(offer),
            None => executor::queue_refill(offer),
        };
        // Without a thread a pool still works: it makes keys on demand.
        if offered {
            state.refill = Progress::Offered;
        }
        None
    }

    /// Makes sure that the pool is looked at again by `time`.
    fn set_alarm(self: &Arc<Self>, state: &mut State<R::Key>, time: Option<Instant>) {
        if let Some((set, due)) = state.alarm.zip(time)
            && set.time <= due
        {
            return;
        }
        if let Some(alarm) = state.alarm.take() {
            clock::cancel(alarm);
        }
        let pool = Arc::downgrade(self);
        let ring = move || {
            if let Some(pool) = pool.upgrade() {
                pool.update(|state| state.alarm.take().map(clock::cancel));
            }
        };
        state.alarm = time.map(|time| clock::set(time, ring));
    }
}

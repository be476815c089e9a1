//! Who has which of the process's cores.

use std::cell::Cell;
use std::num::NonZeroUsize;
use std::sync::{Condvar, LazyLock, Mutex, MutexGuard, PoisonError};
use std::thread::{self, LocalKey};
use std::time::Duration;

use crate::ProcessLocal;

/// How often a refill that stands still looks whether it was cancelled.
const CANCEL_POLL: Duration = Duration::from_millis(20);

pub(super) static COUNT: LazyLock<usize> =
    LazyLock::new(|| thread::available_parallelism().map_or(1, NonZeroUsize::get));
static CORES: ProcessLocal<Cores> = ProcessLocal::new();

thread_local! {
    static RANK: Cell<Rank> = const { Cell::new(Rank::Awaited) };
    static IS_COUNTED: Cell<bool> = const { Cell::new(false) };
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Rank {
    Awaited,
    Refill,
    Lent,
}

struct Cores {
    count: usize,
    /// The threads that compute, by [`Rank`].
    computing: Mutex<[usize; 3]>,
    freed: Condvar,
}

/// A core that counts as busy until this is dropped.
pub(super) struct Core<'a>(&'a Cores, Rank);

/// Counts the calling thread as computing during `work`, whether or not a core is idle. Nested calls count once.
pub fn occupy<T>(work: impl FnOnce() -> T) -> T {
    let _core = (!IS_COUNTED.get()).then(|| CORES.get().occupy(RANK.get()));
    with(&IS_COUNTED, true, work)
}

pub(super) fn claim_idle() -> Option<Core<'static>> {
    CORES.get().claim_idle()
}

/// How many cores no operation of this process uses.
pub fn idle_cores() -> usize {
    let cores = CORES.get();
    cores.count.saturating_sub(cores.lock().iter().sum())
}

/// Whether more threads compute than there are cores, so that a lent one should leave.
pub fn work_is_waiting() -> bool {
    let cores = CORES.get();
    cores.lock().iter().sum::<usize>() > cores.count
}

/// Whether somebody waits for this thread's operation, as nobody does for a refill.
pub fn is_awaited() -> bool {
    RANK.get() == Rank::Awaited
}

/// Gives the operations in `work` the rank of a refill.
pub fn as_refill<T>(work: impl FnOnce() -> T) -> T {
    with(&RANK, Rank::Refill, work)
}

/// In a refill, stands still while its core is needed, unless it is `cancelled`. Elsewhere it returns at once.
///
/// Operations call this from time to time, at points that depend on no secret.
pub fn give_way(cancelled: impl Fn() -> bool) {
    if RANK.get() == Rank::Refill {
        CORES.get().give_way(cancelled);
    }
}

/// Gives `variable` this `value` during `work`.
fn with<V: Copy, T>(variable: &'static LocalKey<Cell<V>>, value: V, work: impl FnOnce() -> T) -> T {
    let _restore = scopeguard::guard(variable.replace(value), |old| variable.set(old));
    work()
}

impl Default for Cores {
    fn default() -> Self {
        Self::new(*COUNT)
    }
}

impl Cores {
    fn new(count: usize) -> Self {
        Self {
            count,
            computing: Mutex::default(),
            freed: Condvar::new(),
        }
    }

    fn occupy(&self, rank: Rank) -> Core<'_> {
        self.lock()[rank as usize] += 1;
        Core(self, rank)
    }

    fn claim_idle(&self) -> Option<Core<'_>> {
        let mut computing = self.lock();
        (computing.iter().sum::<usize>() < self.count).then(|| {
            computing[Rank::Lent as usize] += 1;
            Core(self, Rank::Lent)
        })
    }

    fn give_way(&self, cancelled: impl Fn() -> bool) {
        let mut computing = self.lock();
        computing[Rank::Refill as usize] -= 1;
        while computing[Rank::Awaited as usize] + computing[Rank::Refill as usize] >= self.count
            && !cancelled()
        {
            let woken = self.freed.wait_timeout(computing, CANCEL_POLL);
            computing = woken.unwrap_or_else(PoisonError::into_inner).0;
        }
        computing[Rank::Refill as usize] += 1;
    }

    fn lock(&self) -> MutexGuard<'_, [usize; 3]> {
        self.computing
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Core<'_> {
    fn drop(&mut self) {
        self.0.lock()[self.1 as usize] -= 1;
        self.0.freed.notify_all();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_idle_cores_are_lent() {
        let cores = Cores::new(3);
        let (_handshake, refill) = (cores.occupy(Rank::Awaited), cores.occupy(Rank::Refill));
        let _lent = cores.claim_idle().unwrap();
        assert!(cores.claim_idle().is_none());
        drop(refill);
        assert!(cores.claim_idle().is_some());
    }

    #[test]
    fn a_refill_stands_still_until_a_handshake_leaves_it_a_core() {
        let cores = Cores::new(2);
        let _first = cores.occupy(Rank::Awaited);
        let _refill = cores.occupy(Rank::Refill);
        cores.give_way(|| unreachable!("it has a core"));

        let second = cores.occupy(Rank::Awaited);
        thread::scope(|scope| {
            let refill = scope.spawn(|| cores.give_way(|| false));
            while cores.lock()[Rank::Refill as usize] > 0 {
                assert!(!refill.is_finished());
                thread::yield_now();
            }
            drop(second);
        });
        assert_eq!(*cores.lock(), [1, 1, 0]);
    }

    #[test]
    fn a_cancelled_refill_does_not_wait_for_a_core() {
        let cores = Cores::new(1);
        let _both = [Rank::Awaited, Rank::Refill].map(|rank| cores.occupy(rank));
        let polls = Cell::new(0);
        cores.give_way(|| polls.replace(polls.get() + 1) == 2);
        assert_eq!(polls.get(), 3);
    }
}

//! Load control. A computation needs one of a fixed number of permits, and waits in a queue if none is free.

mod queue;

use std::collections::HashSet;
use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::{mem, thread};

use nike_runtime::{ProcessLocal, Refill};
use tokio::sync::oneshot;
use tracing::debug_span;

pub(crate) use queue::Claim;
use queue::Queue;
#[cfg(feature = "listener")]
pub(crate) use queue::network;

use crate::Error;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Limits {
    pub(crate) computations: usize,
    pub(crate) queue: usize,
    pub(crate) queue_per_source: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            computations: thread::available_parallelism().map_or(1, NonZeroUsize::get),
            queue: 128,
            queue_per_source: 32,
        }
    }
}

/// Decides which of one side's computations may start. It runs none of them.
pub(crate) struct Budget {
    limits: Limits,
    /// With a permit for every core, a handshake need not wait for a refill: the executor makes that stand still.
    refills_give_way: bool,
    /// The threads that hold permits do not exist in the child of a `fork`.
    state: ProcessLocal<Mutex<State>>,
    next_id: AtomicU64,
}

#[derive(Default)]
struct State {
    /// The ids of the permits in use, by handshakes and by refills.
    running: HashSet<u64>,
    refilling: HashSet<u64>,
    /// Refills that found no permit to spare.
    put_off: Vec<Refill>,
    /// Empty unless every permit is taken.
    queue: Queue,
}

/// A permit, or a place in the queue, until it is dropped.
pub(crate) struct Permit {
    budget: Arc<Budget>,
    id: u64,
}

impl Budget {
    pub(crate) fn new(limits: Limits) -> Arc<Self> {
        Arc::new(Self {
            limits,
            refills_give_way: limits.computations >= Limits::default().computations,
            state: ProcessLocal::new(),
            next_id: AtomicU64::new(0),
        })
    }

    /// Waits for a permit. It fails at once if there is no room to wait, and later if a source with
    /// fewer waiters takes its place.
    pub(crate) async fn admit(self: &Arc<Self>, claim: Claim) -> Result<Permit, Error> {
        let (permit, turn) = self.enter(claim)?;
        if let Some(turn) = turn {
            turn.await.map_err(|_| Error::Overloaded)?;
        }
        Ok(permit)
    }

    /// Runs `refill` in a permit that no handshake wants, or has it offered again when there is one.
    pub(crate) fn refill(self: &Arc<Self>, refill: Refill) {
        let mut state = self.lock();
        if !self.has_spare_permit(&state) {
            return state.put_off.push(refill);
        }
        let _permit = self.occupy(&mut state.refilling);
        drop(state);
        debug_span!("refill").in_scope(|| refill.run());
    }

    /// The number of permits that are taken, and of handshakes that wait.
    pub(crate) fn load(&self) -> (usize, usize) {
        let state = self.lock();
        let busy = state.running.len() + state.refilling.len();
        (busy.min(self.limits.computations), state.queue.len())
    }

    fn enter(
        self: &Arc<Self>,
        claim: Claim,
    ) -> Result<(Permit, Option<oneshot::Receiver<()>>), Error> {
        let mut state = self.lock();
        if self.has_free_permit(&state) {
            return Ok((self.occupy(&mut state.running), None));
        }
        let id = self.next_id.fetch_add(1, Relaxed);
        let turn = state
            .queue
            .join(id, claim, self.limits.queue, self.limits.queue_per_source)?;
        Ok((self.permit(id), Some(turn)))
    }

    fn has_free_permit(&self, state: &State) -> bool {
        let refills = usize::from(!self.refills_give_way) * state.refilling.len();
        state.running.len() + refills < self.limits.computations
    }

    /// A refill takes the last permit only if it is the only one.
    fn has_spare_permit(&self, state: &State) -> bool {
        state.running.len() + state.refilling.len() < (self.limits.computations - 1).max(1)
    }

    fn occupy(self: &Arc<Self>, permits: &mut HashSet<u64>) -> Permit {
        let id = self.next_id.fetch_add(1, Relaxed);
        permits.insert(id);
        self.permit(id)
    }

    fn permit(self: &Arc<Self>, id: u64) -> Permit {
        let budget = self.clone();
        Permit { budget, id }
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        let state = self.state.get().lock();
        state.unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Permit {
    fn drop(&mut self) {
        let mut state = self.budget.lock();
        if !state.running.remove(&self.id) && !state.refilling.remove(&self.id) {
            state.queue.leave(self.id);
        } else if self.budget.has_free_permit(&state)
            && let Some(next) = state.queue.serve_next()
        {
            // If that waiter has just given up, its own `Permit` is about to pass this one on.
            state.running.insert(next);
        } else if self.budget.has_spare_permit(&state) {
            let put_off = mem::take(&mut state.put_off);
            drop(state);
            put_off.into_iter().for_each(Refill::offer_again);
        }
    }
}

#[cfg(test)]
mod tests;

//! Alarms, on one thread for the whole process.

use std::collections::BTreeMap;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::Instant;

use crate::ProcessLocal;

static CLOCK: ProcessLocal<Clock> = ProcessLocal::new();

type Ring = Box<dyn FnOnce() + Send>;

#[derive(Default)]
struct Clock {
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    alarms: BTreeMap<Alarm, Ring>,
    next_id: u64,
    running: bool,
}

/// An alarm that was set.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Alarm {
    pub time: Instant,
    id: u64,
}

/// Calls `ring`, which must not block, at `time`. If the clock's thread cannot start, the next alarm tries again.
pub(super) fn set(time: Instant, ring: impl FnOnce() + Send + 'static) -> Alarm {
    let clock = CLOCK.get();
    let mut state = clock.lock();
    state.next_id += 1;
    let id = state.next_id;
    state.alarms.insert(Alarm { time, id }, Box::new(ring));
    let builder = thread::Builder::new().name("nike-clock".into());
    state.running = state.running || builder.spawn(|| clock.run()).is_ok();
    clock.changed.notify_one();
    Alarm { time, id }
}

pub(super) fn cancel(alarm: Alarm) {
    let clock = CLOCK.get();
    clock.lock().alarms.remove(&alarm);
    clock.changed.notify_one();
}

impl Clock {
    fn run(&self) {
        while let Some(ring) = self.next_due() {
            ring();
        }
    }

    /// `None` once no alarm is left.
    fn next_due(&self) -> Option<Ring> {
        let mut state = self.lock();
        while let Some(first) = state.alarms.first_entry() {
            let wait = first.key().time.saturating_duration_since(Instant::now());
            if wait.is_zero() {
                return Some(first.remove());
            }
            let woken = self.changed.wait_timeout(state, wait);
            state = woken.unwrap_or_else(PoisonError::into_inner).0;
        }
        state.running = false;
        None
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

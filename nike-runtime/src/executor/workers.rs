//! The executor's threads. They start on demand, and end when they have been idle for a while.

use std::collections::VecDeque;
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::Duration;

use super::cores;
use crate::ProcessLocal;

const IDLE_LIFETIME: Duration = Duration::from_secs(10);

static WORKERS: ProcessLocal<Workers> = ProcessLocal::new();

type Job = Box<dyn FnOnce() + Send>;

#[derive(Default)]
struct Workers {
    state: Mutex<State>,
    job_added: Condvar,
}

#[derive(Default)]
struct State {
    /// Each of these has a worker on its way.
    jobs: VecDeque<Job>,
    idle: usize,
    refills: VecDeque<Job>,
    /// The workers that take refills, one after another.
    refilling: usize,
}

/// Starts `job` on a thread that has nothing else to do. `false` if there is none, and none can be started.
pub(crate) fn spawn(job: impl FnOnce() + Send + 'static) -> bool {
    let workers = WORKERS.get();
    workers.start(&mut workers.lock(), Box::new(job))
}

/// Runs `refill` in its turn. Refills leave one core free, unless there is only one.
///
/// `false` if no thread can be started.
pub(crate) fn queue_refill(refill: impl FnOnce() + Send + 'static) -> bool {
    let workers = WORKERS.get();
    let mut state = workers.lock();
    if state.refilling < (*cores::COUNT - 1).max(1)
        && workers.start(&mut state, Box::new(|| workers.take_refills()))
    {
        state.refilling += 1;
    }
    let served = state.refilling > 0;
    if served {
        state.refills.push_back(Box::new(refill));
    }
    served
}

impl Workers {
    fn start(&'static self, state: &mut State, job: Job) -> bool {
        let builder = thread::Builder::new().name("nike-worker".into());
        let served = state.idle > state.jobs.len() || builder.spawn(|| self.work()).is_ok();
        if served {
            state.jobs.push_back(job);
            self.job_added.notify_one();
        }
        served
    }

    fn work(&self) {
        while let Some(job) = self.next_job() {
            run(job);
        }
    }

    fn next_job(&self) -> Option<Job> {
        let mut state = self.lock();
        state.idle += 1;
        let woken = self
            .job_added
            .wait_timeout_while(state, IDLE_LIFETIME, |state| state.jobs.is_empty());
        let mut state = woken.unwrap_or_else(PoisonError::into_inner).0;
        state.idle -= 1;
        state.jobs.pop_front()
    }

    fn take_refills(&self) {
        while let Some(refill) = self.next_refill() {
            run(refill);
        }
    }

    fn next_refill(&self) -> Option<Job> {
        let mut state = self.lock();
        let refill = state.refills.pop_front();
        state.refilling -= usize::from(refill.is_none());
        refill
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A panic, which the panic hook has reported, must not cost other pools their worker.
fn run(job: Job) {
    let _ = panic::catch_unwind(AssertUnwindSafe(job));
}

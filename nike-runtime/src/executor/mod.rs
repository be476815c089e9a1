//! The one scheduler of a process's computing.
//!
//! Work has three ranks:
//!
//! 1. An operation that somebody waits for, such as a handshake's, runs at once, on the thread that calls it.
//! 2. Refills of key pools run on the executor's threads. They stand still while the first rank needs their cores.
//! 3. A core that is still idle may be lent to an operation, for a part of its work.

mod cores;
mod workers;

use std::panic::{self, AssertUnwindSafe};
use std::sync::{Arc, Mutex, PoisonError, mpsc};

pub use cores::{as_refill, give_way, idle_cores, is_awaited, occupy, work_is_waiting};
pub(crate) use workers::{queue_refill, spawn};

/// Runs `job` on an idle core, if there is one.
///
/// The operating system may still start the job late, so the caller must not wait for it to begin.
pub fn lend_idle_core(job: impl FnOnce() + Send + 'static) -> bool {
    cores::claim_idle().is_some_and(|core| {
        spawn(move || {
            let _core = core;
            job();
        })
    })
}

/// Runs `own` here and `other` on an idle core. If no core has begun `other` by the time that `own` is done, it runs
/// here too.
///
/// # Panics
///
/// If one of the two does.
pub fn join<A, B: Send + 'static>(
    own: impl FnOnce() -> A,
    other: impl FnOnce() -> B + Send + 'static,
) -> (A, B) {
    let unclaimed = Arc::new(Mutex::new(Some(other)));
    let claim = move || {
        let mut job = unclaimed.lock().unwrap_or_else(PoisonError::into_inner);
        job.take()
    };
    let (sender, receiver) = mpsc::channel();
    let claim_there = claim.clone();
    lend_idle_core(move || {
        if let Some(job) = claim_there() {
            let _ = sender.send(panic::catch_unwind(AssertUnwindSafe(job)));
        }
    });

    let first = own();
    let second = match claim() {
        Some(job) => job(),
        None => receiver
            .recv()
            .expect("whoever claims a job reports on it")
            .unwrap_or_else(|payload| panic::resume_unwind(payload)),
    };
    (first, second)
}

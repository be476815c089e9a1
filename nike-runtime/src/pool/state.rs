//! A pool's changing state, its lock, and what becomes of both after a fork.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use super::clock::Alarm;
use super::policy::KeyPolicy;
use super::stock::Stock;
use crate::{CancelToken, process};

pub(super) struct StateLock<Key> {
    /// The process that the state belongs to.
    owner: AtomicU64,
    state: Mutex<State<Key>>,
    pub changed: Condvar,
}

pub(super) struct State<Key> {
    pub stock: Stock<Key>,
    pub refill: Progress,
    /// When the next key expires, or a declined refill is due again.
    pub alarm: Option<Alarm>,
    pub paused: bool,
    pub closed: bool,
}

/// Where a pool's one refill stands.
pub(super) enum Progress {
    NotBefore(Instant),
    Offered,
    Running(CancelToken),
}

impl<Key> StateLock<Key> {
    pub fn new(policy: KeyPolicy, paused: bool) -> Self {
        let state = State {
            stock: Stock::new(policy),
            refill: Progress::NotBefore(Instant::now()),
            alarm: None,
            paused,
            closed: false,
        };
        Self {
            owner: AtomicU64::new(process::identity()),
            state: Mutex::new(state),
            changed: Condvar::new(),
        }
    }

    /// Locks the state. The first call after a fork wipes the parent's keys, and forgets its refill and its alarm.
    ///
    /// A thread that held the lock during the fork does not exist in the child, and never releases it. So the child
    /// does not wait: it gets `None`, and makes its keys on demand.
    pub fn lock(&self) -> Option<MutexGuard<'_, State<Key>>> {
        let process = process::identity();
        if self.owner.load(Ordering::Acquire) == process {
            return Some(self.state.lock().unwrap_or_else(PoisonError::into_inner));
        }
        let mut state = self.state.try_lock().ok()?;
        if self.owner.swap(process, Ordering::AcqRel) != process {
            state.stock.clear();
            state.refill = Progress::NotBefore(Instant::now());
            state.alarm = None;
        }
        Some(state)
    }
}

impl<Key> State<Key> {
    pub fn wants_keys(&mut self) -> bool {
        self.stock.missing() > 0 && !self.paused && !self.closed
    }
}

impl Progress {
    pub fn cancel(&self) {
        if let Self::Running(token) = self {
            token.cancel();
        }
    }
}

//! How to compute, and when to stop.

use std::num::NonZeroUsize;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::Backend;

/// The settings of a computation. None of them changes a result.
#[derive(Clone, Debug)]
pub struct Options {
    /// The back end to force. By default the fastest runs.
    pub backend: Option<Backend>,
    /// The most threads for one operation, the calling thread included. By default it may borrow any idle core.
    pub max_threads: NonZeroUsize,
    /// Whether an operation with a secret key checks itself for injected faults.
    pub fault_checks: bool,
    /// An operation ends early once one of these is cancelled.
    pub cancel: Vec<CancelToken>,
}

/// A flag that ends operations early. Clones share the flag.
///
/// An operation polls it at points that depend on no secret, and leaves no output once it has seen it.
#[derive(Clone, Debug, Default)]
pub struct CancelToken(Arc<AtomicBool>);

impl Options {
    /// Also ends operations once `token` is cancelled.
    #[must_use]
    pub fn with_cancel(mut self, token: CancelToken) -> Self {
        self.cancel.push(token);
        self
    }

    /// Whether one of the tokens is cancelled.
    pub fn is_cancelled(&self) -> bool {
        self.cancel.iter().any(CancelToken::is_cancelled)
    }
}

impl Default for Options {
    fn default() -> Self {
        Self {
            backend: None,
            max_threads: NonZeroUsize::MAX,
            fault_checks: false,
            cancel: Vec::new(),
        }
    }
}

impl CancelToken {
    /// A token that is not cancelled.
    pub fn new() -> Self {
        Self::default()
    }

    /// Cancels running and future operations. It cannot be undone.
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    /// Whether [`cancel`](Self::cancel) has been called.
    pub fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

//! When ephemeral keys are made, and how long they live.

use std::time::Duration;

/// When a pool makes its keys, and how often it hands each out.
///
/// The default is [`pooled`](Self::pooled), with 8 keys that expire after 10 minutes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct KeyPolicy {
    pub(super) size: usize,
    pub(super) max_uses: u64,
    pub(super) max_age: Duration,
}

impl KeyPolicy {
    /// Each key is made when it is asked for, and used once. No key waits in memory.
    pub const fn fresh() -> Self {
        Self {
            size: 0,
            max_uses: 1,
            max_age: Duration::ZERO,
        }
    }

    /// Up to `size` keys are made ahead of time. Each is used once, or wiped after `max_age`.
    ///
    /// A zero for either is [`fresh`](Self::fresh).
    pub const fn pooled(size: usize, max_age: Duration) -> Self {
        Self::new(size, 1, max_age)
    }

    /// One key is handed out `max_uses` times, or until `max_age` after it was made. Its successor waits ready.
    ///
    /// **Reuse has a price.** All exchanges under one key can be linked, and lose their forward secrecy together.
    /// In OPTLS, whoever learns a client's ephemeral key can pose as any server to that client for as long as the
    /// key is in use; a server's does the same for clients that authenticate.
    ///
    /// A zero for either is [`fresh`](Self::fresh).
    pub const fn reused(max_uses: u64, max_age: Duration) -> Self {
        Self::new(2, max_uses, max_age)
    }

    const fn new(size: usize, max_uses: u64, max_age: Duration) -> Self {
        if size == 0 || max_uses == 0 || max_age.is_zero() {
            return Self::fresh();
        }
        Self {
            size,
            max_uses,
            max_age,
        }
    }
}

impl Default for KeyPolicy {
    fn default() -> Self {
        Self::pooled(8, Duration::from_mins(10))
    }
}

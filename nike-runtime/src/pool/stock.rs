//! The keys that a pool holds, and the rules by which they leave.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use super::policy::KeyPolicy;
use crate::Timestamp;

/// A pool's counters.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct PoolStats {
    /// Keys that are waiting now.
    pub ready: usize,
    /// Times that a waiting key was handed out.
    pub hits: u64,
    /// Times that a key was made on demand.
    pub misses: u64,
    /// Keys made, ahead of time or on demand.
    pub generated: u64,
    /// Keys wiped because of their age.
    pub expired: u64,
}

/// Waiting keys, the oldest first.
pub(super) struct Stock<Key> {
    policy: KeyPolicy,
    entries: VecDeque<Entry<Key>>,
    stats: PoolStats,
}

struct Entry<Key> {
    key: Arc<Key>,
    uses_left: u64,
    made: Timestamp,
}

impl<Key> Stock<Key> {
    pub fn new(policy: KeyPolicy) -> Self {
        Self {
            policy,
            entries: VecDeque::new(),
            stats: PoolStats::default(),
        }
    }

    pub fn take(&mut self) -> Option<Arc<Key>> {
        self.expire();
        let mut entry = self.entries.pop_front()?;
        self.stats.hits += 1;
        entry.uses_left -= 1;
        if entry.uses_left == 0 {
            return Some(entry.key);
        }
        let key = entry.key.clone();
        self.entries.push_front(entry);
        Some(key)
    }

    /// Adds keys that were made ahead of time.
    pub fn add(&mut self, keys: Vec<Key>) {
        for key in keys {
            self.stats.generated += 1;
            self.keep(key.into(), self.policy.max_uses);
        }
    }

    /// Counts a key that was made on demand, and keeps it if the policy allows more uses.
    pub fn record_miss(&mut self, key: &Arc<Key>) {
        self.stats.misses += 1;
        self.stats.generated += 1;
        if self.policy.max_uses > 1 {
            self.keep(key.clone(), self.policy.max_uses - 1);
        }
    }

    pub fn clear(&mut self) {
        self.entries.clear();
    }

    pub fn missing(&mut self) -> usize {
        self.expire();
        self.policy.size - self.entries.len()
    }

    pub fn time_to_next_expiry(&self) -> Option<Duration> {
        let oldest = self.entries.front()?;
        Some(self.policy.max_age.saturating_sub(oldest.made.age()))
    }

    pub fn stats(&mut self) -> PoolStats {
        self.expire();
        self.stats.ready = self.entries.len();
        self.stats
    }

    fn keep(&mut self, key: Arc<Key>, uses_left: u64) {
        if self.missing() > 0 {
            self.entries.push_back(Entry {
                key,
                uses_left,
                made: Timestamp::now(),
            });
        }
    }

    fn expire(&mut self) {
        while self.time_to_next_expiry() == Some(Duration::ZERO) {
            self.entries.pop_front();
            self.stats.expired += 1;
        }
    }
}

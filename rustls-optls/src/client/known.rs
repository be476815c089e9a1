//! The servers that a client has met, and the secrets it has prepared for them.

use std::num::NonZeroUsize;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use lru::LruCache;
use rustls::pki_types::ServerName;

use crate::nike::{Pool, PublicPart, Recipe};
use crate::settings::Settings;

/// How many keys are kept for one name, whose replicas may each have their own. Each makes refills dearer.
pub(super) const MAX_KEYS: usize = 4;
/// A key that this many full handshakes in a row have not met is taken to be retired.
const MAX_ABSENCES: u8 = 16;

type Servers = LruCache<ServerName<'static>, KnownServer>;

/// A cache that saves computations and round trips, and decides nothing: every handshake verifies its own chain.
pub(super) struct KnownServers(Option<Mutex<Servers>>);

struct KnownServer {
    keys: Keys,
    /// Its keys come with the secrets that they share with the server's.
    pool: Arc<Pool>,
}

impl KnownServers {
    pub fn new(capacity: usize) -> Self {
        let servers = NonZeroUsize::new(capacity).map(LruCache::sparse);
        Self(servers.map(Mutex::new))
    }

    pub fn pool(&self, name: &ServerName<'_>) -> Option<Arc<Pool>> {
        Some(self.lock()?.peek(&name.to_owned())?.pool.clone())
    }

    /// Notes that `name` has just authenticated with `parts`. Only slow ones, which are all of one set, are kept.
    pub fn remember(&self, name: &ServerName<'static>, parts: &[PublicPart], settings: &Settings) {
        let met = Vec::from_iter(parts.iter().filter(|part| part.set().is_slow()).cloned());
        let Some((mut servers, set)) = self.lock().zip(met.first().map(PublicPart::set)) else {
            return;
        };
        let old = servers.pop(name).filter(|old| old.pool.recipe().set == set);
        let (keys, pool) = old.map(|old| (old.keys, old.pool)).unzip();
        let mut keys = keys.unwrap_or(Keys(Vec::new()));
        keys.note(met);
        let peers = Vec::from_iter(keys.0.iter().map(|(key, _)| key.clone()));
        let pool = pool
            .filter(|pool| pool.recipe().peers == peers)
            .unwrap_or_else(|| Pool::new(Recipe { set, peers }, settings.for_pools()).into());
        servers.put(name.clone(), KnownServer { keys, pool });
    }

    /// Each server with its pool, the one used last first.
    pub fn all(&self) -> Vec<(ServerName<'static>, Arc<Pool>)> {
        let Some(servers) = self.lock() else {
            return Vec::new();
        };
        let pools = servers
            .iter()
            .map(|(name, server)| (name.clone(), server.pool.clone()));
        pools.collect()
    }

    pub fn capacity(&self) -> usize {
        self.lock().map_or(0, |servers| servers.cap().get())
    }

    pub fn keys_ready(&self) -> usize {
        self.all().iter().map(|(_, pool)| pool.stats().ready).sum()
    }

    fn lock(&self) -> Option<MutexGuard<'_, Servers>> {
        let servers = self.0.as_ref()?.lock();
        Some(servers.unwrap_or_else(PoisonError::into_inner))
    }
}

/// The keys of one name, each with the number of full handshakes since it was last met.
struct Keys<Key = PublicPart>(Vec<(Key, u8)>);

impl<Key: PartialEq> Keys<Key> {
    /// A new key waits for a free place. If it took another's, more replicas than places would have the pool made anew
    /// at nearly every handshake.
    fn note(&mut self, met: Vec<Key>) {
        self.0.retain_mut(|(key, absences)| {
            *absences = if met.contains(key) { 0 } else { *absences + 1 };
            *absences < MAX_ABSENCES
        });
        for key in met {
            if self.0.len() < MAX_KEYS && self.0.iter().all(|(known, _)| *known != key) {
                self.0.push((key, 0));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_new_key_gets_the_place_of_a_retired_one() {
        let mut keys = Keys(Vec::new());
        let mut meet = |key| {
            keys.note(vec![key]);
            Vec::from_iter(keys.0.iter().map(|(key, _)| *key))
        };
        assert_eq!([1, 2, 3, 4, 5].map(&mut meet)[4], [1, 2, 3, 4]);
        for _ in 0..3 {
            assert_eq!([2, 3, 4].map(&mut meet)[2], [1, 2, 3, 4]);
        }
        assert_eq!([5, 5, 5].map(&mut meet)[2], [2, 3, 4, 5]);
    }
}

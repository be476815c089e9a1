//! A server's pools of ephemeral keys.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use nike_runtime::PoolSettings;

use super::policy::Policy;
use crate::driver::Budget;
use crate::nike::{Pool, Recipe};
use crate::settings::Settings;

#[derive(Default)]
pub(super) struct Pools(Mutex<Vec<Arc<Pool>>>);

impl Pools {
    /// Keeps one pool for each set in which `policy` may need slow keys. Their refills count in `budget`.
    pub fn follow(&self, policy: &Policy, settings: &Settings, budget: &Arc<Budget>) {
        let groups = policy.suites(settings).map(|suite| suite.group);
        let groups = groups.filter(|group| group.has_server_key(policy.clients.is_some()));
        let needed = Vec::from_iter(groups.map(|group| group.set).filter(|set| set.is_slow()));
        let mut pools = self.lock();
        pools.retain(|pool| needed.contains(&pool.recipe().set));
        for set in needed {
            if pools.iter().all(|pool| pool.recipe().set != set) {
                let budget = budget.clone();
                let settings = PoolSettings {
                    schedule: Some(Box::new(move |refill| budget.refill(refill))),
                    ..settings.for_pools()
                };
                let peers = Vec::new();
                pools.push(Pool::new(Recipe { set, peers }, settings).into());
            }
        }
    }

    pub fn all(&self) -> Vec<Arc<Pool>> {
        self.lock().clone()
    }

    fn lock(&self) -> MutexGuard<'_, Vec<Arc<Pool>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

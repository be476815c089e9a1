//! What the handshakes of one acceptor share.

use std::sync::{Arc, PoisonError, RwLock};

use super::policy::Policy;
use super::pools::Pools;
use super::tickets::Issuer;
use crate::driver::Budget;
use crate::events::Event;
use crate::settings::Settings;

pub(super) struct Server {
    pub settings: Arc<Settings>,
    pub policy: RwLock<Arc<Policy>>,
    pub tickets: Option<Issuer>,
    pub budget: Arc<Budget>,
    pub pools: Pools,
}

impl Server {
    /// Adapts the pools and the metrics to a new policy.
    pub fn follow(&self, policy: &Policy) {
        self.pools.follow(policy, &self.settings, &self.budget);
        self.settings.events.report(Event::Policy {
            suites: &Vec::from_iter(policy.suites(&self.settings)),
            credentials: &policy.credentials,
            trust: policy.clients.as_ref().map(|clients| &clients.trust),
        });
    }

    pub fn policy(&self) -> Arc<Policy> {
        let policy = self.policy.read();
        policy.unwrap_or_else(PoisonError::into_inner).clone()
    }
}

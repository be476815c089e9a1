//! What the handshakes of one connector share.

use std::sync::{Arc, PoisonError, RwLock};
use std::time::Duration;

use super::known::KnownServers;
use super::policy::{Offer, Policy};
use crate::driver::Budget;
use crate::nike::Pool;
use crate::settings::Settings;

pub(super) struct Client {
    pub settings: Arc<Settings>,
    pub offer: Offer,
    /// The deadline of a handshake until the server's certificate is known.
    pub timeout: Duration,
    pub policy: RwLock<Arc<Policy>>,
    pub known_servers: KnownServers,
    /// For the first set only, so that no unauthenticated server can start background work in another.
    pub pool: Option<Arc<Pool>>,
    /// A burst of handshakes computes in turn, so that the first do not wait for the last.
    pub budget: Arc<Budget>,
}

impl Client {
    pub fn policy(&self) -> Arc<Policy> {
        let policy = self.policy.read();
        policy.unwrap_or_else(PoisonError::into_inner).clone()
    }
}

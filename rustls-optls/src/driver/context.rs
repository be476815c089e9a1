//! What the computations of one handshake need, on whichever thread they run.

use std::sync::Arc;
use std::time::Instant;

use crate::error::Error;
use crate::events::{Event, Phase};
use crate::hooks::{Claimant, Peer};
use crate::nike::{CancelToken, EphemeralKey, Options, Pool, Secret, SecretKey, Set};
use crate::settings::Settings;
use crate::suite::{OwnShare, PeerShare};

#[derive(Clone)]
pub(crate) struct Context {
    pub settings: Arc<Settings>,
    pub options: Options,
}

impl Context {
    pub(super) fn new(settings: Arc<Settings>, cancel: CancelToken) -> Self {
        let options = settings.options.clone().with_cancel(cancel);
        Self { settings, options }
    }

    pub fn time<R>(&self, phase: Phase, work: impl FnOnce(&Options) -> R) -> R {
        self.settings.events.time(phase, || work(&self.options))
    }

    /// A key from the first of `pools` that has one. It never computes.
    pub fn pooled_key(&self, set: Set, pools: &[Arc<Pool>]) -> Option<Arc<EphemeralKey>> {
        let start = Instant::now();
        let key = of_set(pools, set).find_map(|pool| pool.try_take())?;
        let events = &self.settings.events;
        events.report(Event::EphemeralKey { pooled: true });
        events.report(Event::Phase(Phase::EphemeralKey, start..Instant::now()));
        Some(key)
    }

    /// A key from `pools`, or else a new one.
    pub fn ephemeral_key(&self, set: Set, pools: &[Arc<Pool>]) -> Result<Arc<EphemeralKey>, Error> {
        if let Some(key) = self.pooled_key(set, pools) {
            return Ok(key);
        }
        let make = |options: &Options| match of_set(pools, set).next_back() {
            // Under a policy of reuse, a pool keeps the key that it makes.
            Some(pool) => pool.take(options),
            None => EphemeralKey::generate(set, options).map(Arc::new),
        };
        let key = if set.is_slow() {
            self.settings
                .events
                .report(Event::EphemeralKey { pooled: false });
            self.time(Phase::EphemeralKey, make)
        } else {
            make(&self.options)
        };
        key.map_err(Error::Computation)
    }

    /// Computes ES.
    pub fn exchange(&self, own: &mut OwnShare, peer: &PeerShare) -> Result<Secret, Error> {
        if !own.group().is_slow() {
            return own.exchange(peer, &self.options);
        }
        self.time(Phase::KeyExchange, |options| own.exchange(peer, options))
    }

    /// Computes SS for our own MAC.
    pub fn prove(&self, key: &SecretKey, peer: &PeerShare) -> Result<Secret, Error> {
        self.time(Phase::KeyExchange, |options| peer.secret_with(key, options))
    }

    /// Computes SS, under which the MAC of `claimant` must be.
    pub fn challenge(&self, claimant: Claimant, own: OwnShare) -> Result<Peer, Error> {
        if own.is_prepared_for(&claimant.key) {
            self.settings.events.report(Event::PreparedSecret);
        }
        let secret = self.time(Phase::Authentication, |options| {
            own.secret_with(&claimant.key, options)
        })?;
        Ok(Peer { claimant, secret })
    }
}

fn of_set(pools: &[Arc<Pool>], set: Set) -> impl DoubleEndedIterator<Item = &Arc<Pool>> {
    pools.iter().filter(move |pool| pool.recipe().set == set)
}

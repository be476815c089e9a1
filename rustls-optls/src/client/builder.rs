//! A client's settings.

use std::collections::HashSet;
use std::fmt;
use std::sync::{Arc, RwLock};
use std::time::Duration;

use rustls::client::Resumption;
use rustls::client::danger::ServerCertVerifier;
use rustls::crypto::{CryptoProvider, aws_lc_rs};
use rustls::{ClientConfig, RootCertStore};

use super::Connector;
use super::authentication::Fallback;
use super::burst::Bursts;
use super::known::KnownServers;
use super::policy::{Offer, Policy};
use super::shared::Client;
use crate::driver::{Budget, Limits};
use crate::nike::{KeyPolicy, Pool, Recipe, Set};
use crate::settings::{Settings, common_setters};
use crate::suite::Group;
use crate::{ConfigError, Identity, Suite, Trust};

/// The settings of a [`Connector`].
#[must_use]
pub struct ConnectorBuilder {
    settings: Settings,
    trust: Trust,
    sets: Option<Vec<Set>>,
    credentials: Vec<Identity>,
    fallback: Option<Arc<dyn ServerCertVerifier>>,
    known_servers: usize,
    ticket_wait: Duration,
}

impl ConnectorBuilder {
    pub(super) fn new(trust: Trust) -> Self {
        Self {
            settings: Settings::new(KeyPolicy::pooled(2, Duration::from_mins(10))),
            trust,
            sets: None,
            credentials: Vec::new(),
            fallback: None,
            known_servers: 16,
            ticket_wait: Duration::from_secs(2),
        }
    }

    /// Offers these parameter sets, and sends a key share for the first.
    ///
    /// A server that wants another of them asks for it, which costs a round trip and a new key. The default deadline
    /// allows for the slowest of them, so name only the sets that you need.
    ///
    /// The default is the CSIDH sets of our identities, then the default set, and then all other CSIDH sets of 2048
    /// bits or more. A set of MIKE is offered only if it is named here.
    pub fn sets(mut self, sets: impl IntoIterator<Item = impl Into<Set>>) -> Self {
        self.sets = Some(sets.into_iter().map(Into::into).collect());
        self
    }

    /// Adds a client certificate, for servers that ask for one in its set. Of several, a server gets
    /// one from a CA that it names.
    pub fn identity(mut self, identity: Identity) -> Self {
        self.credentials.push(identity);
        self
    }

    /// Also accepts ordinary TLS 1.3 from servers that `verifier` accepts.
    ///
    /// Whoever can forge such a certificate can then pose as the server, so check
    /// [`Negotiated`](crate::Negotiated) where it matters. These connections carry no client
    /// certificate, and are never resumed.
    pub fn allow_fallback(mut self, verifier: Arc<dyn ServerCertVerifier>) -> Self {
        self.fallback = Some(verifier);
        self
    }

    /// Sets how many servers the connector remembers. The default is 16, and 0 remembers none.
    ///
    /// For each server that it has used lately, it keeps the certified key and a pool of ephemeral keys. It computes
    /// the secrets between them in the background, so that the next full handshake need not. One name may have up to
    /// four keys, since its replicas may each have their own.
    pub fn known_servers(mut self, count: usize) -> Self {
        self.known_servers = count;
        self
    }

    /// Sets how long a connection without a ticket may wait for one from another handshake with the same server.
    ///
    /// Many connections that start together then cost one full handshake, and the rest are resumed. Each handshake that
    /// fails lets one more connection start.
    ///
    /// The default is 2 s, and zero turns it off. More than 5 s count as 5, since a server waits only 10 s for a hello.
    /// Under [`connect_with`](Connector::connect_with), the time counts only while no connection starts. Blocking
    /// connections never wait.
    pub fn wait_for_tickets(mut self, limit: Duration) -> Self {
        self.ticket_wait = limit;
        self
    }

    common_setters!();

    /// Makes the connector, whose pool for the first set starts to fill in the background.
    ///
    /// # Errors
    ///
    /// - [`ConfigError::NoSuite`] or [`ConfigError::NeedsX25519`] if the sets, exchanges and kinds of key leave no
    ///   suite to offer.
    /// - [`ConfigError::FallbackWithPins`] if a fallback is allowed although keys are pinned.
    /// - [`ConfigError::NoCipherSuite`] if the crypto provider has none that OPTLS can use.
    /// - [`ConfigError::AlpnName`] if an ALPN name is empty or longer than 255 bytes.
    /// - Those of [a trust that cannot work](Trust#errors).
    pub fn build(self) -> Result<Connector, ConfigError> {
        let offer = Offer {
            suites: self.suites()?,
            fallback: self.fallback.map(Fallback::new),
        };
        let settings = self.settings.checked("client")?;
        let policy = Policy::new(self.trust, self.credentials, &offer, &settings)?;
        policy.report(&offer, &settings);
        let first = offer.suites[0].set();
        // A HelloRetryRequest is not authenticated, so it must not buy time for a set that nobody has named.
        let slowest = self.sets.into_iter().flatten().max_by_key(|set| set.cost());
        let peers = Vec::new();
        let pool = first
            .is_slow()
            .then(|| Pool::new(Recipe { set: first, peers }, settings.for_pools()));
        let wait = self.ticket_wait.min(settings.timeout(Set::X25519) / 2);
        Ok(Connector {
            bursts: (settings.resumption && !wait.is_zero()).then(|| Bursts::new(wait).into()),
            streams: Arc::new(idle_config()?).into(),
            client: Arc::new(Client {
                timeout: settings.timeout(slowest.unwrap_or(first)),
                policy: RwLock::new(Arc::new(policy)),
                known_servers: KnownServers::new(self.known_servers),
                pool: pool.map(Arc::new),
                budget: Budget::new(Limits::default()),
                settings,
                offer,
            }),
        })
    }

    /// The preferred exchange in every set comes before the next exchange in any.
    fn suites(&self) -> Result<Vec<Suite>, ConfigError> {
        let sets = (self.sets.clone()).unwrap_or_else(|| default_sets(&self.credentials));
        let in_sets = |&exchange| sets.iter().map(move |&set| Group { exchange, set });
        let groups = self.settings.exchanges.iter().flat_map(in_sets);
        let mut suites = Vec::from_iter(groups.flat_map(Group::suites));
        let mut seen = HashSet::new();
        suites.retain(|&suite| self.settings.allows(suite) && seen.insert(suite));
        if suites.is_empty() {
            return Err(ConfigError::NoSuite.or_cause_in(sets));
        }
        Ok(suites)
    }
}

impl fmt::Debug for ConnectorBuilder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ConnectorBuilder")
            .field("sets", &self.sets)
            .finish_non_exhaustive()
    }
}

fn default_sets(credentials: &[Identity]) -> Vec<Set> {
    let own = credentials.iter().map(Identity::set);
    own.filter(|set| !set.needs_x25519())
        .chain(Set::offered_by_default())
        .collect()
}

/// The cheapest config to start a connection with that is replaced before it sends a byte.
fn idle_config() -> Result<ClientConfig, rustls::Error> {
    let provider = CryptoProvider {
        kx_groups: vec![aws_lc_rs::kx_group::X25519],
        ..aws_lc_rs::default_provider()
    };
    let mut config = ClientConfig::builder_with_provider(provider.into())
        .with_safe_default_protocol_versions()?
        .with_root_certificates(RootCertStore::empty())
        .with_no_client_auth();
    config.resumption = Resumption::disabled();
    Ok(config)
}

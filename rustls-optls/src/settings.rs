//! The settings that servers and clients have in common.

use std::sync::Arc;
use std::time::Duration;

use nike_runtime::PoolSettings;
use rustls::crypto::{CryptoProvider, aws_lc_rs};
use rustls::{KeyLog, NoKeyLog};

use crate::config_error::ConfigError;
use crate::events::Events;
use crate::hooks;
use crate::nike::{KeyKind, KeyPolicy, Options, Set};
use crate::suite::{Exchange, Suite};

/// The time for the network.
const BASE_TIMEOUT: Duration = Duration::from_secs(10);
/// A handshake has up to six computations in a row, which may run on machines five times slower than ours.
const OWN_DERIVATIONS: u32 = 30;
/// A key takes up to two derivations, on such a machine.
const KEY_DERIVATIONS: u32 = 10;
/// A server's queue of 128, where each handshake has two.
const QUEUED_DERIVATIONS: u32 = 256;
const MAX_QUEUE_TIME: Duration = Duration::from_secs(50);

pub(crate) struct Settings {
    pub(crate) provider: Arc<CryptoProvider>,
    pub(crate) alpn_protocols: Vec<Vec<u8>>,
    pub(crate) key_log: Arc<dyn KeyLog>,
    pub(crate) options: Options,
    pub(crate) key_policy: KeyPolicy,
    pub(crate) background_refill: bool,
    pub(crate) exchanges: Vec<Exchange>,
    pub(crate) key_kinds: Vec<KeyKind>,
    pub(crate) resumption: bool,
    pub(crate) max_resumption_age: Duration,
    pub(crate) timeout: Option<Duration>,
    pub(crate) events: Events,
}

impl Settings {
    pub(crate) fn new(key_policy: KeyPolicy) -> Self {
        Self {
            provider: Arc::new(aws_lc_rs::default_provider()),
            alpn_protocols: Vec::new(),
            key_log: Arc::new(NoKeyLog),
            options: Options::default(),
            key_policy,
            background_refill: true,
            exchanges: Exchange::DEFAULT.to_vec(),
            key_kinds: KeyKind::ALL.to_vec(),
            resumption: true,
            max_resumption_age: Duration::from_hours(12),
            timeout: None,
            events: Events::default(),
        }
    }

    /// Puts the hooks into the cipher suites that OPTLS can use, and refuses what cannot work.
    pub(crate) fn checked(mut self, side: &'static str) -> Result<Arc<Self>, ConfigError> {
        self.events.start(side);
        let suites = &mut Arc::make_mut(&mut self.provider).cipher_suites;
        *suites = hooks::cipher_suites(suites);
        if suites.is_empty() {
            return Err(ConfigError::NoCipherSuite);
        }
        if self
            .alpn_protocols
            .iter()
            .any(|name| !(1..=255).contains(&name.len()))
        {
            return Err(ConfigError::AlpnName);
        }
        Ok(Arc::new(self))
    }

    pub(crate) fn allows(&self, suite: Suite) -> bool {
        self.exchanges.contains(&suite.exchange()) && self.key_kinds.contains(&suite.key_kind())
    }

    /// How long a handshake in `set` may take.
    pub(crate) fn timeout(&self, set: Set) -> Duration {
        let queue = MAX_QUEUE_TIME.min(QUEUED_DERIVATIONS * set.cost());
        self.timeout
            .unwrap_or(BASE_TIMEOUT + queue + OWN_DERIVATIONS * set.cost())
    }

    /// How long a server waits for a hello. A client may connect first, and only then make its key of `set`.
    pub(crate) fn hello_timeout(&self, set: Set) -> Duration {
        self.timeout
            .unwrap_or(BASE_TIMEOUT + KEY_DERIVATIONS * set.cost())
    }

    pub(crate) fn for_pools(&self) -> PoolSettings {
        PoolSettings {
            policy: self.key_policy,
            options: self.options.clone(),
            schedule: None,
            paused: !self.background_refill,
        }
    }
}

/// The builder methods for a field `settings`.
macro_rules! common_setters {
    () => {
        /// Sets the ALPN protocols, the preferred one first.
        pub fn alpn_protocols(
            mut self,
            protocols: impl IntoIterator<Item = impl AsRef<[u8]>>,
        ) -> Self {
            let names = protocols.into_iter().map(|name| name.as_ref().to_vec());
            self.settings.alpn_protocols = names.collect();
            self
        }

        /// Allows only these exchanges. A client prefers them in this order, and a server follows the client.
        /// The default is [all but `csidh`](crate::Exchange::DEFAULT).
        pub fn exchanges(
            mut self,
            exchanges: impl IntoIterator<Item = $crate::suite::Exchange>,
        ) -> Self {
            self.settings.exchanges = exchanges.into_iter().collect();
            self
        }

        /// Allows only certified keys of these kinds, on both sides. The default is both kinds.
        pub fn key_kinds(mut self, kinds: impl IntoIterator<Item = $crate::nike::KeyKind>) -> Self {
            self.settings.key_kinds = kinds.into_iter().collect();
            self
        }

        /// Hands each connection's traffic secrets to `log`, such as a [`rustls::KeyLogFile`].
        pub fn key_log(mut self, log: std::sync::Arc<dyn rustls::KeyLog>) -> Self {
            self.settings.key_log = log;
            self
        }

        /// Takes cipher suites, TLS's randomness and the algorithms that verify chains from
        /// `provider`, in place of rustls's aws-lc-rs provider.
        pub fn crypto_provider(
            mut self,
            provider: impl Into<std::sync::Arc<rustls::crypto::CryptoProvider>>,
        ) -> Self {
            self.settings.provider = provider.into();
            self
        }

        /// Computes with these [`Options`](crate::nike::Options), or as a `csidh_nike::Engine` would. They can cap
        /// each computation's threads or force a back end.
        pub fn engine(mut self, engine: impl Into<$crate::nike::Options>) -> Self {
            let checked = self.settings.options.fault_checks;
            self.settings.options = engine.into();
            self.settings.options.fault_checks |= checked;
            self
        }

        /// Checks the computation of each secret of a handshake, which protects a certified key from injected
        /// faults. A detected fault ends the handshake.
        pub fn fault_checks(mut self, enabled: bool) -> Self {
            self.settings.options.fault_checks = enabled;
            self
        }

        /// Sets when ephemeral keys are made. By default each is used once, and a server's pools
        /// hold 8 and a client's 2, for at most 10 minutes.
        pub fn key_policy(mut self, policy: $crate::nike::KeyPolicy) -> Self {
            self.settings.key_policy = policy;
            self
        }

        /// With `false`, only `prepare` fills the pools, and nothing computes between calls.
        pub fn background_refill(mut self, enabled: bool) -> Self {
            self.settings.background_refill = enabled;
            self
        }

        /// With `false`, no ticket is issued or used, and every OPTLS handshake is a full one.
        pub fn resumption(mut self, enabled: bool) -> Self {
            self.settings.resumption = enabled;
            self
        }

        /// Resumes only within this time of the last full handshake with the peer, however often its tickets
        /// were renewed. The default is 12 hours.
        pub fn max_resumption_age(mut self, age: std::time::Duration) -> Self {
            self.settings.max_resumption_age = age;
            self
        }

        /// Limits a handshake's time. The default is 10 s, and more by the [cost](crate::nike::Set::cost) of the set
        /// in a full handshake: 50 s in all for the default set.
        pub fn handshake_timeout(mut self, timeout: std::time::Duration) -> Self {
            self.settings.timeout = Some(timeout);
            self
        }

        /// Gives all metrics the label `name`, which tells them from those of other acceptors or connectors.
        #[cfg(feature = "metrics")]
        pub fn metrics_name(mut self, name: impl Into<std::sync::Arc<str>>) -> Self {
            self.settings.events.export.set_name(name.into());
            self
        }

        /// Tells `observer` when each phase of each handshake began and ended. It must not block.
        pub fn on_phase(
            mut self,
            observer: impl Fn($crate::events::Phase, std::ops::Range<std::time::Instant>)
            + Send
            + Sync
            + 'static,
        ) -> Self {
            self.settings.events.observer = Some(Box::new(observer));
            self
        }
    };
}
pub(crate) use common_setters;

//! A server's settings.

use std::fmt;
use std::num::NonZeroUsize;
use std::sync::{Arc, RwLock};

use rustls::crypto::aws_lc_rs;
use rustls::pki_types::CertificateDer;
use rustls::server::{ProducesTickets, ResolvesServerCertUsingSni};
use rustls::{ServerConfig, Side};

use super::Acceptor;
use super::policy::{ClientPolicy, ClientRules, Policy};
use super::pools::Pools;
use super::shared::Server;
use super::tickets::Issuer;
use crate::driver::{Budget, Limits};
use crate::nike::KeyPolicy;
use crate::settings::{Settings, common_setters};
use crate::{ConfigError, Identity, Trust};

/// The settings of an [`Acceptor`].
#[must_use]
pub struct AcceptorBuilder {
    settings: Settings,
    credentials: Vec<Identity>,
    client_trust: Option<Trust>,
    client_rules: ClientRules,
    fallback: Option<Arc<ServerConfig>>,
    ticketer: Option<Arc<dyn ProducesTickets>>,
    ticket_count: usize,
    limits: Limits,
}

impl AcceptorBuilder {
    pub(super) fn new(credential: Identity) -> Self {
        Self {
            settings: Settings::new(KeyPolicy::default()),
            credentials: vec![credential],
            client_trust: None,
            client_rules: ClientRules::default(),
            fallback: None,
            ticketer: None,
            ticket_count: 2,
            limits: Limits::default(),
        }
    }

    /// Adds another certificate.
    ///
    /// For each client, the server ranks the certificates that cover the name it asks for. It prefers, in this order:
    ///
    /// 1. A server's certificate that is valid now.
    /// 2. An exact name over a wildcard. If the client asks for no name, the [address that it reached](Acceptor::accept_at)
    ///    and then any address.
    /// 3. An exchange and set for which the client has sent a key share, and then those that it lists first.
    /// 4. A hybrid key over a plain one.
    /// 5. The certificate that was added first.
    pub fn identity(mut self, identity: Identity) -> Self {
        self.credentials.push(identity);
        self
    }

    /// Serves ordinary TLS, with `config`, to clients that offer none of our OPTLS suites, such as browsers.
    ///
    /// That config governs those connections, including their ALPN, key log and client certificates. There is one
    /// exception. A server that asks for client certificates resumes none of these connections, since rustls would not
    /// verify the chain again.
    pub fn fallback(mut self, config: impl Into<Arc<ServerConfig>>) -> Self {
        self.fallback = Some(config.into());
        self
    }

    /// Demands of each OPTLS client a certificate with a key of the negotiated set.
    ///
    /// A connection of the [`fallback`](Self::fallback) is then refused too, unless that config
    /// has verified a client certificate.
    pub fn require_client_certificates(mut self, trust: impl Into<Trust>) -> Self {
        self.client_trust = Some(trust.into());
        self.client_rules.mandatory = true;
        self
    }

    /// Asks for a client certificate, and also serves clients that send none, unless [names](Self::allow_client_names)
    /// are demanded.
    pub fn request_client_certificates(mut self, trust: impl Into<Trust>) -> Self {
        self.client_trust = Some(trust.into());
        self.client_rules.mandatory = false;
        self
    }

    /// Admits a client with a certificate only if `admits` returns `true` for it, once its chain is verified.
    ///
    /// It is also asked at each resumption, and of the clients of the [`fallback`](Self::fallback). It is not asked
    /// of anonymous clients. It must not block.
    pub fn authorize_clients(
        mut self,
        admits: impl Fn(&CertificateDer<'_>) -> bool + Send + Sync + 'static,
    ) -> Self {
        self.client_rules.authorize = Some(Arc::new(admits));
        self
    }

    /// Admits a client only if it has a certificate with one of `names`, and if
    /// [`authorize_clients`](Self::authorize_clients) agrees too.
    ///
    /// A certificate's names are its DNS names, IP addresses and URIs, or its common name if it has no alternative
    /// names. They must match exactly, but for the case of a DNS name, and `*` is no wildcard. Below a CA with name
    /// constraints, only the DNS names and addresses count that those permit.
    pub fn allow_client_names(
        mut self,
        names: impl IntoIterator<Item = impl Into<String>>,
    ) -> Self {
        self.client_rules.names = Some(names.into_iter().map(Into::into).collect());
        self
    }

    /// Issues this many tickets after each handshake. A client uses each for one connection. The default is 2.
    ///
    /// Each holds the client's chain, so there are no more than fit into 56 KiB, and none for a chain of 24 KiB.
    pub fn tickets(mut self, count: u8) -> Self {
        self.ticket_count = count.into();
        self
    }

    /// Seals tickets with `ticketer` in place of rustls's, whose keys stay in this process.
    ///
    /// Acceptors that share a ticketer resume each other's clients, as far as each one's own settings
    /// would accept them.
    pub fn ticketer(mut self, ticketer: Arc<dyn ProducesTickets>) -> Self {
        self.ticketer = Some(ticketer);
        self
    }

    /// Limits how many handshakes and refills of key pools compute at once. The default is the number of cores.
    pub fn max_computations(mut self, count: NonZeroUsize) -> Self {
        self.limits.computations = count.get();
        self
    }

    /// Limits how many handshakes may wait for their turn to compute.
    ///
    /// `total` is the limit for all clients, and `per_source` for one IPv4 address or IPv6 /64. The defaults are 128
    /// and 32. A further handshake is refused within 20 ms. When the queue is full, a source can still take the place
    /// of one that has more handshakes waiting.
    pub fn max_queue(mut self, total: usize, per_source: usize) -> Self {
        self.limits.queue = total;
        self.limits.queue_per_source = per_source;
        self
    }

    common_setters!();

    /// Makes the acceptor, whose pools start to fill in the background.
    ///
    /// # Errors
    ///
    /// - [`ConfigError::NoUsableIdentity`] or [`ConfigError::NeedsX25519`] if no identity goes with the exchanges and
    ///   kinds of key that are allowed.
    /// - [`ConfigError::NoClientCertificates`] if there is a rule for clients' certificates but the server asks for none.
    /// - [`ConfigError::NoCipherSuite`] if the crypto provider has none that OPTLS can use.
    /// - [`ConfigError::AlpnName`] if an ALPN name is empty or longer than 255 bytes.
    /// - Those of [a trust that cannot work](Trust#errors), for the trust in clients.
    /// - [`ConfigError::Tls`] if the system gives no randomness for a ticket key.
    pub fn build(self) -> Result<Acceptor, ConfigError> {
        let settings = self.settings.checked("server")?;
        let rules = self.client_rules;
        if self.client_trust.is_none() && (rules.names.is_some() || rules.authorize.is_some()) {
            return Err(ConfigError::NoClientCertificates);
        }
        let clients = (self.client_trust).map(|trust| ClientPolicy::new(trust, rules, &settings));
        let policy = Policy {
            credentials: self.credentials,
            clients: clients.transpose()?.map(Arc::new),
            fallback: self.fallback,
        };
        policy.check(&settings)?;
        (policy.credentials.iter()).for_each(|own| own.warn_unless_for(Side::Server));
        let ticketer = match self.ticketer {
            _ if !settings.resumption => None,
            Some(ticketer) => ticketer.enabled().then_some(ticketer),
            None => Some(aws_lc_rs::Ticketer::new()?),
        };
        let idle = ServerConfig::builder_with_provider(aws_lc_rs::default_provider().into())
            .with_safe_default_protocol_versions()?
            .with_no_client_auth()
            .with_cert_resolver(Arc::new(ResolvesServerCertUsingSni::new()));
        let count = self.ticket_count;
        let server = Server {
            policy: RwLock::new(Arc::new(policy)),
            tickets: ticketer.map(|ticketer| Issuer { ticketer, count }),
            budget: Budget::new(self.limits),
            pools: Pools::default(),
            settings,
        };
        server.follow(&server.policy());
        Ok(Acceptor {
            server: Arc::new(server),
            streams: Arc::new(idle).into(),
        })
    }
}

impl fmt::Debug for AcceptorBuilder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("AcceptorBuilder")
            .field("limits", &self.limits)
            .finish_non_exhaustive()
    }
}

//! The server's side.

mod builder;
#[cfg(test)]
mod divergence_tests;
mod handshake;
mod hello;
mod outbox;
mod policy;
mod pools;
mod reload;
mod replay;
mod resumption;
mod route;
mod shared;
mod stage;
mod tickets;

use std::fmt;
use std::io::{Read, Write};
use std::net::IpAddr;
use std::sync::Arc;

use rustls::pki_types::{CertificateDer, UnixTime};
use rustls::{ServerConnection, StreamOwned};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio_rustls::TlsAcceptor;
use tokio_rustls::server::TlsStream;
use tracing::{Instrument, debug_span};

pub use builder::AcceptorBuilder;
use handshake::Handshake;
pub(crate) use handshake::ShownCertificate;
use shared::Server;

use crate::driver::{Blocking, Tokio, Transport, block_on};
use crate::nike::KeyError;
use crate::pki::names;
use crate::{Error, Identity, Stats};

/// Runs the server's side of handshakes, as tokio-rustls's `TlsAcceptor` does for ordinary TLS.
///
/// Make one for the whole server, and clone it for each connection. Clones share their certificates, pools of ephemeral
/// keys, limits and counters. A `Listener` runs the loop below for you, with limits on its connections.
///
/// ```no_run
/// use rustls_optls::{Acceptor, Identity};
/// use tokio::io::AsyncWriteExt;
///
/// # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
/// let acceptor = Acceptor::builder(Identity::from_files("cert.pem", "key.pem")?).build()?;
/// let listener = tokio::net::TcpListener::bind("127.0.0.1:8443").await?;
/// loop {
///     let Ok((socket, address)) = listener.accept().await else {
///         // The process may be out of files for a moment.
///         tokio::time::sleep(std::time::Duration::from_millis(50)).await;
///         continue;
///     };
///     let acceptor = acceptor.clone();
///     tokio::spawn(async move {
///         let mut stream = acceptor.accept(socket, address.ip()).await?;
///         stream.write_all(b"hello\n").await?;
///         stream.shutdown().await
///     });
/// }
/// # }
/// ```
#[derive(Clone)]
pub struct Acceptor {
    server: Arc<Server>,
    /// Only wraps finished connections as streams.
    streams: TlsAcceptor,
}

impl Acceptor {
    /// Starts the settings of a server that presents `identity`.
    ///
    /// If [more identities](AcceptorBuilder::identity) are added, a client gets this one when no other suits it better,
    /// as when none covers the name that it asks for.
    pub fn builder(identity: Identity) -> AcceptorBuilder {
        AcceptorBuilder::new(identity)
    }

    /// Runs a handshake on `io`, and returns the encrypted stream.
    ///
    /// `source` is the client's address, or `None` if it has none. When handshakes have to queue for the CPU, the
    /// sources take turns.
    ///
    /// Slow computations run on tokio's blocking threads. They stop when the client leaves or this future is dropped.
    /// The server sends its messages in several writes, so set `TCP_NODELAY` on a socket.
    ///
    /// # Errors
    ///
    /// The client has been sent an alert, where that was possible.
    ///
    /// - [`Error::Io`], [`Error::Closed`] or [`Error::TimedOut`] if the transport fails, ends, or misses the
    ///   [deadline](AcceptorBuilder::handshake_timeout).
    /// - [`Error::Overloaded`] if the [queue](AcceptorBuilder::max_queue) has no room for this handshake.
    /// - [`Error::NoCommonSet`] if the client offers none of our suites, and there is no fallback.
    /// - [`Error::Tls`] if rustls refuses a message, or the client sends an alert.
    /// - [`Error::TooLarge`], [`Error::MalformedShare`] or [`Error::InvalidShare`] if the client sends too much, or a
    ///   bad key share.
    /// - Those of [`check_client`](Self::check_client), if the client's certificate is refused.
    /// - [`Error::SetMismatch`], [`Error::SuiteMismatch`] or [`Error::WrongMac`] if the client does not prove that it
    ///   holds a key of the negotiated suite.
    /// - [`Error::Computation`] or [`Error::Diverged`] after a failure on our own side.
    ///
    /// # Panics
    ///
    /// If it is polled outside a tokio runtime, or in one whose timers are not enabled.
    pub async fn accept<IO: AsyncRead + AsyncWrite + Unpin>(
        &self,
        io: IO,
        source: impl Into<Option<IpAddr>>,
    ) -> Result<TlsStream<IO>, Error> {
        self.accept_at(io, source, None).await
    }

    /// Does what [`accept`](Self::accept) does, for a client that has connected to our address `reached`.
    ///
    /// If the client asks for no name, it gets a certificate for that address where there is one.
    ///
    /// # Errors
    ///
    /// Those of [`accept`](Self::accept).
    pub async fn accept_at<IO: AsyncRead + AsyncWrite + Unpin>(
        &self,
        mut io: IO,
        source: impl Into<Option<IpAddr>>,
        reached: impl Into<Option<IpAddr>>,
    ) -> Result<TlsStream<IO>, Error> {
        let shown = ShownCertificate::default();
        let finished =
            Box::pin(self.handshake(Tokio(&mut io), source.into(), reached.into(), shown)).await?;
        Ok(self
            .streams()
            .accept_with(io, |unused| *unused = finished)
            .await?)
    }

    /// Runs a handshake on the calling thread, under the same limits as [`accept`](Self::accept).
    ///
    /// It cannot interrupt a read or a computation, and checks the deadline only between them. So give the socket
    /// timeouts of its own.
    ///
    /// # Errors
    ///
    /// Those of [`accept`](Self::accept). A timeout of the socket is [`Error::TimedOut`] too.
    pub fn accept_blocking<IO: Read + Write>(
        &self,
        mut io: IO,
        source: impl Into<Option<IpAddr>>,
    ) -> Result<StreamOwned<ServerConnection, IO>, Error> {
        let shown = ShownCertificate::default();
        let finished = block_on(self.handshake(Blocking(&mut io), source.into(), None, shown))?;
        Ok(StreamOwned::new(finished, io))
    }

    /// Tells whether an OPTLS client with `chain` would be admitted now. An anonymous client's chain is empty.
    ///
    /// # Errors
    ///
    /// - [`Error::Tls`] if the chain does not verify or is revoked, or is empty where a certificate is required.
    /// - [`Error::NotPinned`] if keys are pinned, and the leaf holds none of them.
    /// - [`Error::InvalidCertifiedKey`] or [`Error::NoKeyAgreement`] if the leaf holds no key for OPTLS, or its key
    ///   usage forbids key agreement.
    /// - [`Error::NotAuthorized`] if the server's [own rule](AcceptorBuilder::authorize_clients) refuses the client.
    /// - [`Error::SuiteMismatch`] if the key is of a kind that is not [allowed](AcceptorBuilder::key_kinds).
    pub fn check_client(&self, chain: &[CertificateDer<'_>]) -> Result<(), Error> {
        self.check_client_at(chain, UnixTime::now())
    }

    /// Tells whether a client whose handshake began at `time` may stay connected under today's settings.
    ///
    /// A revocation counts, but an expiry since then does not: the client may well have renewed its certificate.
    ///
    /// # Errors
    ///
    /// Those of [`check_client`](Self::check_client).
    pub fn check_client_at(
        &self,
        chain: &[CertificateDer<'_>],
        time: UnixTime,
    ) -> Result<(), Error> {
        self.server
            .policy()
            .check_client(chain, time, &self.server.settings)
    }

    /// The names of a client that was admitted with `chain`, as [`allow_client_names`](AcceptorBuilder::allow_client_names)
    /// counts them.
    pub fn client_names(&self, chain: &[CertificateDer<'_>]) -> Vec<String> {
        self.vouched(chain).shown()
    }

    pub(crate) fn vouched(&self, chain: &[CertificateDer<'_>]) -> names::Vouched {
        let policy = self.server.policy();
        let roots = policy
            .clients
            .iter()
            .flat_map(|clients| clients.trust.anchors());
        names::vouched(chain, roots)
    }

    /// Fills the pools of ephemeral keys on the calling thread, so that the first handshakes find keys ready.
    ///
    /// This work does not count towards [`max_computations`](AcceptorBuilder::max_computations).
    ///
    /// # Errors
    ///
    /// If making a key fails.
    pub fn prepare(&self) -> Result<(), KeyError> {
        self.server
            .pools
            .all()
            .iter()
            .try_for_each(|pool| pool.fill())
    }

    /// The counters, as they are now.
    pub fn stats(&self) -> Stats {
        let mut stats = self.server.settings.events.stats();
        (stats.computing, stats.queued) = self.server.budget.load();
        let pools = self.server.pools.all();
        stats.keys_ready = pools.iter().map(|pool| pool.stats().ready).sum();
        stats
    }

    /// Sets the gauges of the queue and the pools. Call it before each scrape; all other metrics are recorded as things
    /// happen.
    ///
    /// Every metric's name starts with `optls_`. It has the label `side`, and `name` if the builder was given a
    /// [`metrics_name`](crate::AcceptorBuilder::metrics_name).
    ///
    /// | Name | Meaning |
    /// |---|---|
    /// | `handshakes_total` | Finished handshakes, by `suite` and by `kind`: `full`, `resumed` or `fallback` |
    /// | `handshake_failures_total` | Failed handshakes, by `cause` |
    /// | `empty_connections_total` | Clients that left before their first byte, as health checks do |
    /// | `handshake_duration_seconds` | A histogram of the times of finished handshakes, by `kind` |
    /// | `phase_duration_seconds` | A histogram of the time in each [`phase`](crate::Phase) |
    /// | `ephemeral_keys_total` | Ephemeral keys, by `source`: taken from a `pool`, or made in a `handshake` |
    /// | `keys_ready` | Ephemeral keys that wait in pools |
    /// | `handshakes_queued`, `computations` | What waits in a server's queue, and what it is computing |
    /// | `certificate_expiry_timestamp_seconds` | When the first of our certificates expires, or infinity |
    /// | `revocation_list_expiry_timestamp_seconds` | When the first list becomes overdue, or infinity |
    ///
    /// | `cause` | Why the handshake failed |
    /// |---|---|
    /// | `overloaded`, `timed_out`, `closed` | The queue was full, the deadline passed, or the connection ended |
    /// | `no_common_suite` | The two sides share no suite |
    /// | `no_certificate`, `unknown_issuer`, `expired`, `revoked`, `bad_certificate` | The peer's chain was missing or refused |
    /// | `not_allowed` | The peer's name or key is not among those allowed |
    /// | `invalid_share`, `wrong_mac`, `protocol` | The peer broke the protocol |
    /// | `peer_alert`, `internal` | The peer refused the handshake, or a computation on this side failed |
    #[cfg(feature = "metrics")]
    pub fn record_metrics(&self) {
        self.server.settings.events.export.load(&self.stats());
    }

    /// What wraps a finished connection as a stream.
    pub(crate) fn streams(&self) -> &TlsAcceptor {
        &self.streams
    }

    pub(crate) async fn handshake(
        &self,
        transport: impl Transport,
        source: Option<IpAddr>,
        reached: Option<IpAddr>,
        shown: ShownCertificate,
    ) -> Result<ServerConnection, Error> {
        let mut handshake = Handshake::new(self.server.clone(), source, transport);
        handshake.reached = reached;
        handshake.shown = shown;
        let span = debug_span!("accept", ?source);
        handshake.run(|_| {}).instrument(span).await
    }
}

/// Judging open connections of the fallback.
#[cfg(feature = "listener")]
impl Acceptor {
    pub(crate) fn trusts_chain(&self, chain: &[CertificateDer<'_>], time: UnixTime) -> bool {
        let clients = &self.server.policy().clients;
        (clients.as_ref()).is_some_and(|clients| clients.verify(chain, time).is_ok())
    }

    /// A chain that [was trusted](Self::trusts_chain) must still be.
    pub(crate) fn check_fallback_at(
        &self,
        chain: &[CertificateDer<'_>],
        was_trusted: bool,
        time: UnixTime,
    ) -> Result<(), Error> {
        let Some(clients) = &self.server.policy().clients else {
            return Ok(());
        };
        if was_trusted {
            clients.verify(chain, time)?;
        }
        clients.check_fallback(chain, time)
    }
}

impl fmt::Debug for Acceptor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Acceptor").field(&self.stats()).finish()
    }
}

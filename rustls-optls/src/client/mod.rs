//! The client's side.

mod authentication;
mod builder;
mod burst;
mod config;
mod handshake;
mod known;
mod policy;
mod saved;
mod shared;
mod tickets;

use std::fmt;
use std::io::{self, Read, Write};
use std::sync::{Arc, PoisonError};

use rustls::client::danger::ServerCertVerifier;
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::{ClientConnection, StreamOwned};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio_rustls::TlsConnector;
use tokio_rustls::client::TlsStream;
use tracing::{Instrument, debug_span};

pub use builder::ConnectorBuilder;
use burst::{Bursts, Socket, Turn};
use handshake::Handshake;
use policy::Policy;
use shared::Client;
use tickets::Ticket;

use crate::driver::{Blocking, Tokio, Transport, block_on};
use crate::nike::KeyError;
use crate::{ConfigError, Error, Identity, Stats, Trust};

/// Runs the client's side of handshakes, as tokio-rustls's `TlsConnector` does for ordinary TLS.
///
/// Keep one for many connections, since it learns from each. Clones share their pools of ephemeral keys, tickets, known
/// servers and counters.
///
/// ```no_run
/// use rustls_optls::{Connector, Trust};
/// use tokio::io::AsyncReadExt;
///
/// # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
/// let connector = Connector::builder(Trust::from_file("ca.pem")?).build()?;
/// let socket = tokio::net::TcpStream::connect("localhost:8443").await?;
/// let mut stream = connector.connect("localhost".try_into()?, socket).await?;
/// let mut greeting = String::new();
/// stream.read_to_string(&mut greeting).await?;
/// # Ok(()) }
/// ```
#[derive(Clone)]
pub struct Connector {
    client: Arc<Client>,
    /// `None` if connections do not wait for tickets.
    bursts: Option<Arc<Bursts>>,
    /// Only wraps finished connections as streams.
    streams: TlsConnector,
}

impl Connector {
    /// Starts the settings of a client that accepts the servers of `trust`. By default it accepts only OPTLS.
    pub fn builder(trust: impl Into<Trust>) -> ConnectorBuilder {
        ConnectorBuilder::new(trust.into())
    }

    /// Runs a handshake with the server `name` on `io`, and returns the encrypted stream.
    ///
    /// Without a ticket, it may first [wait for one](ConnectorBuilder::wait_for_tickets). Slow computations run on
    /// tokio's blocking threads, and stop when this future is dropped.
    ///
    /// As always in TLS 1.3, a server that refuses our certificate may say so only in the first read from the stream.
    ///
    /// # Errors
    ///
    /// - [`Error::Io`], [`Error::Closed`] or [`Error::TimedOut`] if the transport fails, ends, or misses the
    ///   [deadline](ConnectorBuilder::handshake_timeout).
    /// - [`Error::Tls`] if rustls refuses a message, or the server sends an alert. [`Error::is_overloaded`] then tells
    ///   whether trying again may help, and [`Error::is_no_common_set`] whether it cannot.
    /// - [`Error::NoCommonSet`] if the server answers with ordinary TLS, and no fallback is allowed.
    /// - [`Error::TooLarge`], [`Error::MalformedShare`] or [`Error::InvalidShare`] if the server sends too much, or a
    ///   bad key share.
    /// - Those of [`check_server`](Self::check_server), if the server's certificate is refused.
    /// - [`Error::SetMismatch`], [`Error::SuiteMismatch`] or [`Error::WrongMac`] if the server does not prove that it
    ///   holds a key of the negotiated suite.
    /// - [`Error::PeerFailed`] or [`Error::Computation`] after a failure on the server's side or on ours.
    ///
    /// # Panics
    ///
    /// If it is polled outside a tokio runtime, or in one whose timers are not enabled.
    pub async fn connect<IO: AsyncRead + AsyncWrite + Unpin>(
        &self,
        name: ServerName<'static>,
        io: IO,
    ) -> Result<TlsStream<IO>, Error> {
        let turn = self.wait_for_ticket(&name, Socket::Open).await;
        self.connect_in_turn(name, io, turn).await
    }

    /// As [`connect`](Self::connect), but has `dial` open the connection, after any wait for a ticket.
    ///
    /// No server waits for us meanwhile, so thousands of connections can share the tickets of one full handshake.
    ///
    /// # Errors
    ///
    /// Those of [`connect`](Self::connect). An error of `dial` is [`Error::Io`].
    pub async fn connect_with<IO, Dialling>(
        &self,
        name: ServerName<'static>,
        dial: impl FnOnce() -> Dialling,
    ) -> Result<TlsStream<IO>, Error>
    where
        IO: AsyncRead + AsyncWrite + Unpin,
        Dialling: Future<Output = io::Result<IO>>,
    {
        let turn = self.wait_for_ticket(&name, Socket::Unopened).await;
        self.connect_in_turn(name, dial().await?, turn).await
    }

    /// Runs a handshake on the calling thread.
    ///
    /// It cannot interrupt a read or a computation, and checks the deadline only between them. So give the socket
    /// timeouts of its own.
    ///
    /// # Errors
    ///
    /// Those of [`connect`](Self::connect). A timeout of the socket is [`Error::TimedOut`] too.
    pub fn connect_blocking<IO: Read + Write>(
        &self,
        name: ServerName<'static>,
        mut io: IO,
    ) -> Result<StreamOwned<ClientConnection, IO>, Error> {
        let finished = block_on(self.handshake(name, None, Blocking(&mut io)))?;
        Ok(StreamOwned::new(finished, io))
    }

    /// Replaces which servers are accepted, and all client certificates.
    ///
    /// Handshakes under way finish with the old settings. Tickets are dropped if our certificates change, and else used
    /// only for servers that the new trust accepts. Open connections stay open:
    /// [`check_server_at`](Self::check_server_at) tells which to close. A fallback keeps its verifier until it is
    /// [replaced](Self::replace_fallback).
    ///
    /// # Errors
    ///
    /// Nothing has changed after an error.
    ///
    /// - Those of [a trust that cannot work](Trust#errors).
    /// - [`ConfigError::FallbackWithPins`] if `trust` pins keys, and this connector allows a fallback.
    /// - Those of [`Acceptor::reload`](crate::Acceptor::reload) for a chain or a list that is worse than the one in
    ///   force, with [`ConfigError::NotForClients`] for a certificate of the wrong role.
    pub fn reload(
        &self,
        trust: impl Into<Trust>,
        identities: impl IntoIterator<Item = Identity>,
    ) -> Result<(), ConfigError> {
        let credentials = Vec::from_iter(identities);
        let Client {
            offer, settings, ..
        } = &*self.client;
        let mut policy = Policy::new(trust.into(), credentials, offer, settings)?;
        let mut current = (self.client.policy.write()).unwrap_or_else(PoisonError::into_inner);
        policy.succeed(&current, settings)?;
        policy.inherit_tickets(&current);
        policy.report(offer, settings);
        *current = Arc::new(policy);
        Ok(())
    }

    /// Replaces the verifier of [`allow_fallback`](ConnectorBuilder::allow_fallback). A connector without one goes on
    /// demanding OPTLS.
    pub fn replace_fallback(&self, verifier: Arc<dyn ServerCertVerifier>) {
        if let Some(fallback) = &self.client.offer.fallback {
            fallback.replace(verifier);
        }
    }

    /// Tells whether an OPTLS server with `chain` would now be accepted as `name`.
    ///
    /// # Errors
    ///
    /// - [`Error::Tls`] if the chain is empty, does not verify for `name`, or is revoked.
    /// - [`Error::NotPinned`] if keys are pinned, and the leaf holds none of them.
    /// - [`Error::InvalidCertifiedKey`] or [`Error::NoKeyAgreement`] if the leaf holds no key for OPTLS, or its key
    ///   usage forbids key agreement.
    pub fn check_server(
        &self,
        name: &ServerName<'_>,
        chain: &[CertificateDer<'_>],
    ) -> Result<(), Error> {
        self.check_server_at(name, chain, UnixTime::now())
    }

    /// Tells whether a connection whose handshake began at `time` may stay open under today's settings.
    ///
    /// A revocation counts, but an expiry since then does not: the server may well have renewed its certificate.
    ///
    /// # Errors
    ///
    /// Those of [`check_server`](Self::check_server).
    pub fn check_server_at(
        &self,
        name: &ServerName<'_>,
        chain: &[CertificateDer<'_>],
        time: UnixTime,
    ) -> Result<(), Error> {
        self.client
            .policy()
            .check_server_at(name, chain, time)
            .map(drop)
    }

    /// Fills the pool of ephemeral keys for the next handshake with `name`, on the calling thread.
    ///
    /// For a [known server](ConnectorBuilder::known_servers), it also computes the secret between each new key and the
    /// server's.
    ///
    /// # Errors
    ///
    /// If making a key fails.
    pub fn prepare(&self, name: &ServerName<'_>) -> Result<(), KeyError> {
        let known = self.client.known_servers.pool(name);
        known
            .or(self.client.pool.clone())
            .map_or(Ok(()), |pool| pool.fill())
    }

    /// The counters, as they are now.
    pub fn stats(&self) -> Stats {
        let mut stats = self.client.settings.events.stats();
        let ready = self
            .client
            .pool
            .as_ref()
            .map_or(0, |pool| pool.stats().ready);
        stats.keys_ready = ready + self.client.known_servers.keys_ready();
        stats
    }

    /// Sets the gauge of the pools. Call it before each scrape; all other metrics are recorded as things happen.
    /// [`Acceptor::record_metrics`](crate::Acceptor::record_metrics) lists them.
    #[cfg(feature = "metrics")]
    pub fn record_metrics(&self) {
        self.client.settings.events.export.load(&self.stats());
    }

    async fn wait_for_ticket(
        &self,
        name: &ServerName<'static>,
        socket: Socket,
    ) -> Option<(Turn, Option<Ticket>)> {
        let take_ticket = || self.client.policy().tickets.take(name);
        Some(self.bursts.as_ref()?.join(name, socket, take_ticket).await)
    }

    async fn connect_in_turn<IO: AsyncRead + AsyncWrite + Unpin>(
        &self,
        name: ServerName<'static>,
        mut io: IO,
        turn: Option<(Turn, Option<Ticket>)>,
    ) -> Result<TlsStream<IO>, Error> {
        let (turn, ticket) = turn.unzip();
        let handshake = self.handshake(name.clone(), ticket.flatten(), Tokio(&mut io));
        let finished = Box::pin(handshake).await?;
        let stream = self
            .streams
            .connect_with(name, io, |unused| *unused = finished);
        let mut stream = stream.await?;
        if let Some(turn) = turn {
            turn.serve_waiters(&mut stream).await?;
        }
        Ok(stream)
    }

    pub(crate) async fn handshake(
        &self,
        name: ServerName<'static>,
        ticket: Option<Ticket>,
        transport: impl Transport,
    ) -> Result<ClientConnection, Error> {
        let span = debug_span!("connect", server = %name.to_str());
        let handshake = Handshake::new(self.client.clone(), name, transport);
        handshake.run(ticket).instrument(span).await
    }
}

impl fmt::Debug for Connector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Connector").field(&self.stats()).finish()
    }
}

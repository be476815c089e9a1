//! What a server knows of a client.

use std::net::SocketAddr;
use std::sync::Arc;

use optls_files::x509::{Certificate, show_name};
use rustls::ServerConnection;
use rustls::pki_types::{CertificateDer, UnixTime};

use crate::pki::names::Vouched;
use crate::{Acceptor, Error, Negotiated};

/// What a handler can know of its client. Under axum, take `ConnectInfo<Peer>`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Peer {
    /// The client's address, or the one that its proxy named. `0.0.0.0:0` on a Unix socket.
    pub address: SocketAddr,
    /// Whether the connection is OPTLS, and how the client was authenticated.
    pub negotiated: Negotiated,
    /// The client's verified chain, leaf first. Empty if it is anonymous.
    pub certificates: Arc<[CertificateDer<'static>]>,
    /// The name that the client asked for (SNI).
    pub server_name: Option<Arc<str>>,
    /// The application protocol that was agreed (ALPN).
    pub alpn_protocol: Option<Arc<[u8]>>,
    vouched: Arc<Vouched>,
}

impl Peer {
    /// Without the `acceptor` that admitted the client, its roots are unknown, and so no name counts.
    pub(super) fn new(
        address: SocketAddr,
        connection: &ServerConnection,
        acceptor: Option<&Acceptor>,
    ) -> Self {
        let chain = connection.peer_certificates().unwrap_or_default();
        let vouched = acceptor.map(|acceptor| acceptor.vouched(chain));
        Self {
            address,
            negotiated: connection.into(),
            certificates: chain.into(),
            vouched: vouched.unwrap_or_default().into(),
            server_name: connection.server_name().map(Arc::from),
            alpn_protocol: connection.alpn_protocol().map(Arc::from),
        }
    }

    /// The DNS names, IP addresses and URIs in the client's certificate, as far as its CAs may vouch for them.
    ///
    /// A certificate without alternative names has its common name. An anonymous client has none.
    pub fn names(&self) -> Vec<String> {
        self.vouched.shown()
    }

    /// The subject of the client's certificate, such as `CN=alice`. It is for logs: no name constraint applies to it.
    pub fn subject(&self) -> Option<String> {
        let leaf = Certificate::parse(self.certificates.first()?).ok()?;
        Some(show_name(&leaf.subject))
    }

    /// The common name in that subject, such as `alice`.
    ///
    /// Below a CA with name constraints there is none, unless it repeats one of the [`names`](Self::names).
    pub fn common_name(&self) -> Option<String> {
        self.vouched.common_name.clone()
    }
}

/// What it takes to judge an admitted client again, under new settings.
pub(super) struct Admission {
    pub(super) peer: Peer,
    pub(super) route: Route,
    /// When its handshake began.
    time: UnixTime,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Route {
    Optls,
    /// A fallback may have roots of its own, so the acceptor's trust need not have known the client's CA.
    Fallback {
        was_trusted: bool,
    },
}

impl Admission {
    pub(super) fn new(peer: Peer, time: UnixTime, acceptor: &Acceptor) -> Self {
        let route = match peer.negotiated.suite {
            Some(_) => Route::Optls,
            None => Route::Fallback {
                was_trusted: acceptor.trusts_chain(&peer.certificates, time),
            },
        };
        Self { peer, route, time }
    }

    pub(super) fn check(&self, acceptor: &Acceptor) -> Result<(), Error> {
        let chain = &self.peer.certificates;
        match self.route {
            Route::Optls => acceptor.check_client_at(chain, self.time),
            Route::Fallback { was_trusted } => {
                acceptor.check_fallback_at(chain, was_trusted, self.time)
            }
        }
    }
}

//! What a server knows of a client.

use std::net::SocketAddr;
use std::sync::Arc;

use optls_files::x509::{Certificate, show_name};
use rustls::ServerConnection;
use rustls::pki_types::{CertificateDer, UnixTime};
use x509_cert::name::Name;

use crate::pki::names;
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
    names: Arc<[String]>,
}

impl Peer {
    pub(super) fn new(
        address: SocketAddr,
        connection: &ServerConnection,
        acceptor: Option<&Acceptor>,
    ) -> Self {
        let chain = connection.peer_certificates().unwrap_or_default();
        let names = acceptor.map_or_else(
            || names::shown(chain, [].iter()),
            |acceptor| acceptor.client_names(chain),
        );
        Self {
            address,
            negotiated: connection.into(),
            certificates: chain.into(),
            names: names.into(),
            server_name: connection.server_name().map(Arc::from),
            alpn_protocol: connection.alpn_protocol().map(Arc::from),
        }
    }

    /// The DNS names, IP addresses and URIs in the client's certificate, as far as its CAs may vouch for them.
    ///
    /// A certificate without alternative names has its common name. An anonymous client has none.
    ///
    /// Under axum, [`Listener::new`](super::Listener::new) cannot heed the name constraints of a root. Use
    /// [`Listener::tcp`](super::Listener::tcp) or [`Acceptor::client_names`] if a root has any.
    pub fn names(&self) -> Vec<String> {
        self.names.to_vec()
    }

    /// The subject of the client's certificate, such as `CN=alice`.
    pub fn subject(&self) -> Option<String> {
        let leaf = Certificate::parse(self.certificates.first()?).ok()?;
        Some(show_name(&leaf.subject))
    }

    /// The common name in that subject, such as `alice`. No name constraint applies to it, as one does to
    /// [`names`](Self::names).
    pub fn common_name(&self) -> Option<String> {
        let leaf = Certificate::parse(self.certificates.first()?).ok()?;
        let subject: Name = leaf.subject.decode_as().ok()?;
        Some(subject.common_name().ok()??.value().into_owned())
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

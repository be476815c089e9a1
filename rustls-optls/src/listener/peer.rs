//! What a server knows of a client.

use std::net::SocketAddr;
use std::sync::Arc;

use rustls::ServerConnection;
use rustls::pki_types::CertificateDer;
use tokio_rustls::server::TlsStream;

use super::Socket;
use crate::Negotiated;
use crate::pki::names;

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
}

impl Peer {
    pub(super) fn new(address: SocketAddr, connection: &ServerConnection) -> Self {
        Self {
            address,
            negotiated: connection.into(),
            certificates: connection.peer_certificates().unwrap_or_default().into(),
            server_name: connection.server_name().map(Arc::from),
            alpn_protocol: connection.alpn_protocol().map(Arc::from),
        }
    }

    pub(super) fn is_optls(&self) -> bool {
        self.negotiated.suite.is_some()
    }

    /// The DNS names, IP addresses and URIs in the client's certificate.
    ///
    /// A certificate without alternative names has its common name. An anonymous client has none.
    pub fn names(&self) -> Vec<String> {
        (self.certificates.first()).map_or_else(Vec::new, names::names)
    }

    /// The subject of the client's certificate, such as `CN=alice`.
    pub fn subject(&self) -> Option<String> {
        names::subject(self.certificates.first()?)
    }
}

impl From<&TlsStream<Socket>> for Peer {
    fn from(stream: &TlsStream<Socket>) -> Self {
        let (socket, connection) = stream.get_ref();
        Self::new(socket.client_address(), connection)
    }
}

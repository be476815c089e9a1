//! What a finished handshake came to.

use std::fmt;

use rustls::{ClientConnection, CommonState, HandshakeKind, ServerConnection};

use crate::hooks::suite_of;
use crate::pki::identity::certified_key;
use crate::suite::{Exchange, Group, Note, Suite};

/// Whether a connection is OPTLS, and how the peer was authenticated.
///
/// It is read from the rustls connection, which also tells the ALPN protocol, the cipher suite and
/// the peer's certificates.
///
/// ```
/// use rustls_optls::{Negotiated, tokio_rustls::server::TlsStream};
///
/// fn is_optls<IO>(stream: &TlsStream<IO>) -> bool {
///     Negotiated::from(stream.get_ref().1).suite.is_some()
/// }
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Negotiated {
    /// The suite's set as `csidh-nike` knows it, if it is one of CSIDH. [`Suite::set`] tells that of any NIKE.
    pub set: Option<csidh_nike::ParameterSet>,
    /// The suite of the OPTLS handshake that was run or resumed. `None` for ordinary TLS.
    pub suite: Option<Suite>,
    /// Whether a ticket was accepted.
    pub resumed: bool,
    /// How the peer proved who it is.
    pub peer: Authentication,
}

/// How a peer proved who it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Authentication {
    /// It did not. It is a client without a certificate.
    Anonymous,
    /// With a MAC under its certified key.
    Mac,
    /// With a signature, in ordinary TLS.
    Signature,
    /// With a ticket from an earlier connection, on which it had proved who it is.
    Ticket,
}

impl Negotiated {
    fn new(state: &CommonState, suite: Option<Suite>) -> Self {
        let resumed = is_resumed(state);
        let peer = match (state.peer_certificates(), suite) {
            (None, _) => Authentication::Anonymous,
            _ if resumed => Authentication::Ticket,
            (_, Some(_)) => Authentication::Mac,
            (_, None) => Authentication::Signature,
        };
        Self {
            set: suite.and_then(|suite| suite.set().to_csidh()),
            suite,
            resumed,
            peer,
        }
    }
}

fn is_resumed(state: &CommonState) -> bool {
    state.handshake_kind() == Some(HandshakeKind::Resumed)
}

impl From<&ServerConnection> for Negotiated {
    fn from(connection: &ServerConnection) -> Self {
        let suite = match connection.received_resumption_data() {
            Some(note) => Note::from_bytes(note).map(|note| note.suite),
            None => (connection.negotiated_key_exchange_group()).and_then(suite_of),
        };
        Self::new(connection, suite)
    }
}

impl From<&ClientConnection> for Negotiated {
    fn from(connection: &ClientConnection) -> Self {
        let suite = || {
            let group = connection.negotiated_key_exchange_group()?;
            let Some(group) = Group::named(group.name()) else {
                return suite_of(group).filter(|_| is_resumed(connection));
            };
            let key = certified_key(connection.peer_certificates()?.first()?).ok()?;
            // A ticket may be resumed in another group than the one that authenticated.
            let exchanges = [group.exchange, Exchange::X25519Csidh];
            (exchanges.into_iter())
                .find_map(|exchange| Suite::new(key.set(), exchange, key.key_kind()))
        };
        Self::new(connection, suite())
    }
}

/// Such as `OPTLS with dctidh-2048, resumed` or `ordinary TLS`.
impl fmt::Display for Negotiated {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.suite {
            Some(suite) => write!(f, "OPTLS with {}", suite.set())?,
            None => f.write_str("ordinary TLS")?,
        }
        f.write_str(if self.resumed { ", resumed" } else { "" })
    }
}

impl fmt::Display for Authentication {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Anonymous => "anonymous",
            Self::Mac => "authenticated by a MAC",
            Self::Signature => "authenticated by a signature",
            Self::Ticket => "authenticated by a ticket",
        })
    }
}

//! Handshakes that the caller steps through, without sockets or threads. For tests, fuzzers and
//! experiments: any release may change this.

use rustls::pki_types::ServerName;
use rustls::{ClientConnection, ServerConnection};

use crate::client::Connector;
pub use crate::driver::stepped::{Side, Status};
pub use crate::nike::modelled::NikeModel;
use crate::nike::{Set, modelled};
use crate::server::Acceptor;

/// A client that is about to begin.
pub fn client(connector: &Connector, name: ServerName<'static>) -> Side<ClientConnection> {
    let connector = connector.clone();
    Side::new(async move |wire| connector.handshake(name, None, wire).await)
}

/// A server that waits for a hello.
pub fn server(acceptor: &Acceptor) -> Side<ServerConnection> {
    let acceptor = acceptor.clone();
    Side::new(async move |wire| {
        acceptor
            .handshake(wire, None, None, Default::default())
            .await
    })
}

/// The set `modelled`, which this process's keys and handshakes accept from now on. It protects nothing.
///
/// Call it before the first handshake. The first `model` stays. [`Set::all`] and parsing never yield the set.
pub fn modelled_set(model: &'static dyn NikeModel) -> Set {
    Set::from_id(modelled::fill(model)).expect("a filled place is a set")
}

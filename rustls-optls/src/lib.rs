#![doc = include_str!("../README.md")]

#[cfg(test)]
mod toy_tests;

// Each layer imports only from those after it.
#[cfg(feature = "unstable-lab")]
#[doc(hidden)]
pub mod lab;

#[cfg(feature = "hyper")]
mod https;
#[cfg(feature = "listener")]
mod listener;

#[cfg(any(feature = "hyper", feature = "listener"))]
mod tcp;

mod client;
mod server;

mod driver;

mod settings;

mod events;

mod negotiated;

mod hooks;

mod records;

mod ticket_keys;

mod stored;

mod pki;

mod files;

mod suite;

mod config_error;
mod error;

pub mod nike;

/// What the `optls` command shares with [`Listener`]. Any release may change it.
#[cfg(feature = "listener")]
#[doc(hidden)]
pub mod net {
    pub use crate::listener::{
        Closure, Connections, Ends, History, Limits, Port, Throttle, read_proxy_header,
    };
    pub use crate::tcp::connect;
}

pub use client::{Connector, ConnectorBuilder};
pub use config_error::ConfigError;
pub use error::{Error, ShareDefect};
pub use events::{Phase, Stats};
#[cfg(feature = "hyper")]
pub use https::{HttpsConnector, HttpsStream, TcpTransport};
#[cfg(feature = "tonic")]
pub use listener::GrpcStream;
#[cfg(feature = "listener")]
pub use listener::{
    Listener, ListenerHandle, Peer, Socket, Unserved, UnservedCause, UnverifiedClient,
};
pub use negotiated::{Authentication, Negotiated};
pub use nike::{HybridPublicKey, HybridSecretKey, KeyKind, PinnedKey};
pub use pki::identity::{Identity, check_fallback_chain};
pub use pki::trust::Trust;
pub use server::{Acceptor, AcceptorBuilder};
pub use suite::{Exchange, Suite};
pub use ticket_keys::TicketKeys;
pub use {csidh_nike, rustls, tokio_rustls};

#![doc = include_str!("../README.md")]

mod budget;
mod client;
mod code_points;
mod config_error;
mod driver;
mod error;
#[cfg(feature = "metrics")]
mod export;
mod files;
mod handshake;
#[cfg(feature = "hyper")]
mod https;
mod keys;
#[cfg(feature = "unstable-lab")]
#[doc(hidden)]
pub mod lab;
#[cfg(feature = "listener")]
mod listener;
mod metrics;
mod negotiated;
mod nike;
mod pki;
mod server;
mod settings;
mod shares;
mod stored;
mod suite;
#[cfg(any(feature = "hyper", feature = "listener"))]
mod tcp;
mod ticket_keys;

/// What the `optls` command shares with [`Listener`]. Any release may change it.
#[cfg(feature = "listener")]
#[doc(hidden)]
pub mod net {
    pub use crate::listener::{Connections, Ends, Limits, Port, Throttle, read_proxy_header};
    pub use crate::tcp::connect;
}

pub use client::{Connector, ConnectorBuilder};
pub use code_points::{named_group, signature_scheme};
pub use config_error::ConfigError;
pub use error::{Error, ShareDefect};
#[cfg(feature = "hyper")]
pub use https::{HttpsConnector, HttpsStream, TcpTransport};
pub use keys::{ClassicalSecretKey, HybridPublicKey, HybridSecretKey, KeyKind, PinnedKey};
#[cfg(feature = "tonic")]
pub use listener::GrpcStream;
#[cfg(feature = "listener")]
pub use listener::{Listener, ListenerHandle, Peer, Socket};
pub use metrics::{Phase, Stats};
pub use negotiated::{Authentication, Negotiated};
pub use pki::identity::{ClassicalIdentity, Identity, check_fallback_chain};
pub use pki::trust::Trust;
pub use server::{Acceptor, AcceptorBuilder};
pub use suite::{Exchange, Suite};
pub use ticket_keys::TicketKeys;
pub use {csidh_nike, rustls, tokio_rustls};

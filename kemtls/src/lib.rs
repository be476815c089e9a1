#![doc = include_str!("../README.md")]

mod config;
mod connection;
mod error;
mod handshake;
mod identity;
mod key;
mod key_schedule;
mod record;
mod stream;
mod wire;

pub use config::{ClientConfig, ServerConfig};
pub use connection::Connection;
pub use error::Error;
pub use handshake::Summary;
#[cfg(feature = "unstable-lab")]
pub use key::StandIn;
pub use stream::Stream;

/// The size of the largest handshake message, in bytes. A larger one is refused at its header.
pub const MAX_MESSAGE_LEN: usize = 64 * 1024;

//! The ends of a link.

use std::net::Ipv4Addr;

/// One end of a link.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Side {
    /// The end that connects.
    Client,
    /// The end that listens.
    Server,
}

impl Side {
    pub(crate) const BOTH: [Self; 2] = [Self::Client, Self::Server];

    /// This end's address, which exists only inside a testbed.
    pub fn address(self) -> Ipv4Addr {
        // From the range that RFC 2544 reserves for benchmarks.
        Ipv4Addr::new(198, 18, 0, self as u8 + 1)
    }

    /// The opposite end.
    pub fn peer(self) -> Self {
        match self {
            Self::Client => Self::Server,
            Self::Server => Self::Client,
        }
    }
}

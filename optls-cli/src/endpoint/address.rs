//! Where to listen or connect: `HOST:PORT`, or `unix:PATH`.

use std::fmt;
use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, ensure};
use rustls::pki_types::ServerName;

const UNIX_PREFIX: &str = "unix:";

#[derive(Clone)]
pub enum Address {
    /// `HOST:PORT`, as typed. It is resolved at each use.
    Tcp(String),
    Unix(PathBuf),
}

impl Address {
    pub fn parse(text: &str) -> Result<Self> {
        match text.strip_prefix(UNIX_PREFIX) {
            // A host may be called `unix`.
            Some(path) if path.parse::<u16>().is_err() => {
                ensure!(!path.is_empty(), "expected unix:PATH");
                Ok(Self::Unix(path.into()))
            }
            _ => host(text).map(|_| Self::Tcp(text.into())),
        }
    }

    /// Parses an address to connect to, where a mistake would otherwise show only with the first client.
    pub fn remote(text: &str) -> Result<Self> {
        let address = Self::parse(text)?;
        if let Self::Tcp(text) = &address {
            parse_name(host(text)?)?;
        }
        Ok(address)
    }

    /// The name that a server at this address has, unless the user gives another.
    pub fn server_name(&self) -> Option<ServerName<'static>> {
        match self {
            Self::Tcp(text) => host(text).and_then(parse_name).ok(),
            Self::Unix(_) => None,
        }
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Tcp(text) => f.write_str(text),
            Self::Unix(path) => write!(f, "{UNIX_PREFIX}{}", path.display()),
        }
    }
}

/// Parses a DNS name or an IP address, which may stand in brackets as in a URL.
pub fn parse_name(name: &str) -> Result<ServerName<'static>> {
    let inside = (name.strip_prefix('[')).and_then(|name| name.strip_suffix(']'));
    ServerName::try_from(inside.unwrap_or(name).to_owned())
        .map_err(|_| anyhow!("{name:?} is neither a DNS name nor an IP address"))
}

fn host(address: &str) -> Result<&str> {
    let (host, _) = address
        .rsplit_once(':')
        .filter(|(_, port)| port.parse::<u16>().is_ok())
        .context("expected HOST:PORT, such as localhost:8443 or [::1]:8443, or unix:PATH")?;
    Ok(host)
}

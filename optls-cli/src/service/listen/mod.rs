//! Where a service listens: on a TCP or Unix socket of its own, or on one from systemd.

mod handover;
mod unix;

use std::fmt;
use std::io::{self, ErrorKind};
use std::net::{SocketAddr, ToSocketAddrs};

use anyhow::{Context, Result, ensure};
use rustls_optls::net::Port;
use socket2::{Domain, Socket, Type};
use tokio::net::{TcpListener, UnixListener};
use tokio_util::sync::CancellationToken;

use super::systemd::PassedSockets;
use crate::endpoint::Address;
use crate::exit::Usage;
use handover::Handover;
use unix::{Permissions, SocketFile};

const SYSTEMD_PREFIX: &str = "systemd:";
/// How many connections may wait to be accepted. The system may allow fewer.
const BACKLOG: i32 = 4096;

#[derive(Clone)]
pub enum ListenAddress {
    Own(Address),
    /// A socket's `FileDescriptorName=`.
    Systemd(String),
}

#[derive(clap::Args, Clone)]
pub struct SocketArgs {
    /// Let a successor listen on the same ports before this process stops
    #[arg(long)]
    reuse_port: bool,
    #[command(flatten)]
    permissions: Permissions,
}

/// A socket with an address. It takes no connection yet, so a start that fails takes none from a predecessor.
pub struct Bound {
    socket: Socket,
    tcp_address: Option<SocketAddr>,
    address: ListenAddress,
    file: Option<SocketFile>,
    is_reused: bool,
}

/// What must be done before a port closes.
pub struct Listening {
    /// With the port that the system chose for port 0.
    pub address: ListenAddress,
    file: Option<SocketFile>,
    handover: Option<Handover>,
}

impl ListenAddress {
    pub fn parse(text: &str) -> Result<Self> {
        match text.strip_prefix(SYSTEMD_PREFIX) {
            // A host may be called `systemd`.
            Some(name) if name.parse::<u16>().is_err() => {
                ensure!(
                    !name.is_empty(),
                    "expected systemd:NAME, with the socket's FileDescriptorName="
                );
                Ok(Self::Systemd(name.into()))
            }
            _ => Address::parse(text).map(Self::Own),
        }
    }
}

impl fmt::Display for ListenAddress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Own(address) => address.fmt(f),
            Self::Systemd(name) => write!(f, "{SYSTEMD_PREFIX}{name}"),
        }
    }
}

impl SocketArgs {
    /// Refuses a flag that would not do what it says.
    pub fn check(&self, addresses: &[&ListenAddress]) -> Result<(), Usage> {
        let is_tcp = |it: &&&ListenAddress| matches!(it, ListenAddress::Own(Address::Tcp(_)));
        let is_unix = |it: &&ListenAddress| matches!(it, ListenAddress::Own(Address::Unix(_)));
        if let Some(other) = (addresses.iter()).find(|it| self.reuse_port && !is_tcp(it)) {
            return Err(Usage(format!("--reuse-port needs HOST:PORT, not {other}")));
        }
        if self.permissions.are_given() && !addresses.iter().any(is_unix) {
            let problem =
                "--socket-mode and --socket-group need unix:PATH in --listen or --metrics";
            return Err(Usage(problem.into()));
        }
        Ok(())
    }

    pub fn bind(&self, address: &ListenAddress, passed: &mut PassedSockets) -> Result<Bound> {
        let mut bind = || {
            let (socket, file) = match address {
                ListenAddress::Systemd(name) => (passed.take(name)?, None),
                ListenAddress::Own(Address::Tcp(name)) => (self.bind_tcp(name)?, None),
                ListenAddress::Own(Address::Unix(path)) => {
                    let (socket, file) = unix::bind(path, &self.permissions)?;
                    (socket, Some(file))
                }
            };
            let local = socket.local_addr()?;
            let tcp_address = local.as_socket();
            ensure!(
                tcp_address.is_some() || local.is_unix(),
                "it is neither a TCP nor a Unix socket"
            );
            Ok(Bound {
                socket,
                tcp_address,
                address: address.clone(),
                file,
                is_reused: self.reuse_port,
            })
        };
        bind().with_context(|| format!("cannot listen on {address}"))
    }

    /// Takes the first of the name's addresses that works.
    fn bind_tcp(&self, name: &str) -> io::Result<Socket> {
        let bind = |address: SocketAddr| {
            let socket = Socket::new(Domain::for_address(address), Type::STREAM, None)?;
            socket.set_reuse_address(true)?;
            socket.set_reuse_port(self.reuse_port)?;
            socket.bind(&address.into())?;
            Ok(socket)
        };
        let mut outcome = Err(ErrorKind::AddrNotAvailable.into());
        for address in name.to_socket_addrs()? {
            outcome = outcome.or_else(|_| bind(address));
        }
        outcome
    }
}

impl Bound {
    /// Its address, if other machines may reach it.
    pub fn public_address(&self) -> Option<SocketAddr> {
        (self.tcp_address).filter(|address| !address.ip().to_canonical().is_loopback())
    }

    /// Under `--reuse-port` the system would let both listen, and mix their clients.
    pub fn collides_with(&self, other: &Self) -> bool {
        self.tcp_address.is_some() && self.tcp_address == other.tcp_address
    }

    /// Listens until `stopping` is cancelled.
    pub fn listen(self, stopping: CancellationToken) -> Result<(Port, Listening)> {
        let failure = format!("cannot listen on {}", self.address);
        self.into_port(stopping).context(failure)
    }

    fn into_port(self, stopping: CancellationToken) -> io::Result<(Port, Listening)> {
        let socket = self.socket;
        let is_passed = matches!(self.address, ListenAddress::Systemd(_));
        if !is_passed {
            socket.listen(BACKLOG)?;
        }
        socket.set_nonblocking(true)?;
        let copy = self.is_reused.then(|| socket.try_clone()).transpose()?;
        let mut port = match self.tcp_address {
            Some(_) => Port::tcp(TcpListener::from_std(socket.into())?, stopping),
            None => Port::unix(UnixListener::from_std(socket.into())?, stopping),
        };
        if is_passed {
            port.leave_backlog();
        }
        let chosen = |it: SocketAddr| ListenAddress::Own(Address::Tcp(it.to_string()));
        let listening = Listening {
            address: self.tcp_address.map_or(self.address, chosen),
            file: self.file,
            handover: copy.map(|socket| Handover::new(socket, port.connections().clone())),
        };
        Ok((port, listening))
    }
}

impl Listening {
    /// Gives the address up. Call it before the port closes, or its file might by then be a successor's.
    pub async fn leave(self) {
        drop(self.file);
        if let Some(handover) = self.handover
            && let Err(error) = handover.run().await
        {
            tracing::warn!("cannot steer new connections to a successor: {error}");
        }
    }
}

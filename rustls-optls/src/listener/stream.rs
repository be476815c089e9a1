//! Listening sockets and their connections, TCP and Unix alike.

use std::io;
use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::task::{Context, Poll};

use socket2::SockRef;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::{TcpListener, TcpStream};
#[cfg(unix)]
use tokio::net::{UnixListener, UnixStream};

use super::proxy::Ends;
use crate::tcp;

/// Stands for either end of a Unix socket.
pub(super) const NO_ADDRESS: SocketAddr = SocketAddr::new(IpAddr::V4(Ipv4Addr::UNSPECIFIED), 0);
pub(super) const NO_ENDS: Ends = Ends {
    client: NO_ADDRESS,
    server: NO_ADDRESS,
};

#[derive(Debug)]
pub(super) enum Listening {
    Tcp(TcpListener),
    #[cfg(unix)]
    Unix(UnixListener),
}

#[derive(Debug)]
pub(super) enum Stream {
    Tcp(TcpStream),
    #[cfg(unix)]
    Unix(UnixStream),
}

pub(super) trait Io: AsyncRead + AsyncWrite + Unpin {}

impl<T: AsyncRead + AsyncWrite + Unpin> Io for T {}

impl Listening {
    pub(super) fn poll_accept(
        &self,
        context: &mut Context<'_>,
    ) -> Poll<io::Result<(Stream, Ends)>> {
        match self {
            Self::Tcp(port) => (port.poll_accept(context)).map_ok(|(it, client)| tcp(it, client)),
            #[cfg(unix)]
            Self::Unix(port) => port.poll_accept(context).map_ok(|(it, _)| unix(it)),
        }
    }

    /// Asks the kernel itself. tokio accepts only once it has been told of a connection.
    pub(super) fn try_accept(&self) -> io::Result<(Stream, Ends)> {
        let (socket, client) = match self {
            Self::Tcp(port) => SockRef::from(port).accept()?,
            #[cfg(unix)]
            Self::Unix(port) => SockRef::from(port).accept()?,
        };
        socket.set_nonblocking(true)?;
        Ok(match self {
            Self::Tcp(_) => {
                let client = client.as_socket().unwrap_or(NO_ADDRESS);
                tcp(TcpStream::from_std(socket.into())?, client)
            }
            #[cfg(unix)]
            Self::Unix(_) => unix(UnixStream::from_std(socket.into())?),
        })
    }

    pub(super) fn local_addr(&self) -> io::Result<SocketAddr> {
        match self {
            Self::Tcp(port) => port.local_addr(),
            #[cfg(unix)]
            Self::Unix(_) => Ok(NO_ADDRESS),
        }
    }
}

impl Stream {
    pub(super) fn io(&mut self) -> &mut dyn Io {
        match self {
            Self::Tcp(stream) => stream,
            #[cfg(unix)]
            Self::Unix(stream) => stream,
        }
    }

    pub(super) fn raw(&self) -> SockRef<'_> {
        match self {
            Self::Tcp(stream) => stream.into(),
            #[cfg(unix)]
            Self::Unix(stream) => stream.into(),
        }
    }
}

fn tcp(stream: TcpStream, client: SocketAddr) -> (Stream, Ends) {
    let ends = Ends::new(client, stream.local_addr().unwrap_or(NO_ADDRESS));
    (Stream::Tcp(tcp::tuned(stream)), ends)
}

#[cfg(unix)]
fn unix(stream: UnixStream) -> (Stream, Ends) {
    (Stream::Unix(stream), NO_ENDS)
}

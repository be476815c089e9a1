//! Listening sockets and their connections, TCP and Unix alike.

use std::io;
use std::net::{IpAddr, Ipv4Addr, SocketAddr};

use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::{TcpListener, TcpStream};
#[cfg(unix)]
use tokio::net::{UnixListener, UnixStream};

/// Stands for either end of a Unix socket.
pub(super) const NO_ADDRESS: SocketAddr = SocketAddr::new(IpAddr::V4(Ipv4Addr::UNSPECIFIED), 0);

#[derive(Debug)]
pub(super) enum Port {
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

/// Where a connection came from, and where it went.
#[derive(Clone, Copy, Debug)]
pub(super) struct Ends {
    pub(super) client: SocketAddr,
    pub(super) server: SocketAddr,
}

pub(super) trait Io: AsyncRead + AsyncWrite + Unpin {}

impl<T: AsyncRead + AsyncWrite + Unpin> Io for T {}

impl Port {
    pub(super) async fn accept(&self) -> io::Result<(Stream, Ends)> {
        match self {
            Self::Tcp(port) => port.accept().await.map(tcp),
            #[cfg(unix)]
            Self::Unix(port) => port.accept().await.map(|(stream, _)| unix(stream)),
        }
    }

    /// Stops listening. Returns up to `limit` connections that the kernel has already completed,
    /// which it would otherwise reset.
    pub(super) fn close(self, limit: usize) -> io::Result<Vec<(Stream, Ends)>> {
        // tokio accepts only once it has been told of a connection, so ask the kernel itself.
        let accept: Box<dyn Fn() -> io::Result<_>> = match self {
            Self::Tcp(port) => {
                let port = port.into_std()?;
                Box::new(move || {
                    let (stream, client) = port.accept()?;
                    stream.set_nonblocking(true)?;
                    Ok(tcp((stream.try_into()?, client)))
                })
            }
            #[cfg(unix)]
            Self::Unix(port) => {
                let port = port.into_std()?;
                Box::new(move || {
                    let (stream, _) = port.accept()?;
                    stream.set_nonblocking(true)?;
                    Ok(unix(stream.try_into()?))
                })
            }
        };
        Ok((0..limit).map_while(|_| accept().ok()).collect())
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
}

impl Ends {
    /// The address by which load is shared out.
    pub(super) fn source(&self) -> Option<IpAddr> {
        (self.client != NO_ADDRESS).then(|| self.client.ip())
    }
}

/// Whether the process or the system has no file left for a new connection.
pub(super) fn is_out_of_files(error: &io::Error) -> bool {
    matches!(error.raw_os_error(), Some(libc::EMFILE | libc::ENFILE))
}

fn tcp((stream, client): (TcpStream, SocketAddr)) -> (Stream, Ends) {
    // A flight is written whole, so Nagle's algorithm could only delay it.
    let _ = stream.set_nodelay(true);
    let server = stream.local_addr().unwrap_or(NO_ADDRESS);
    (Stream::Tcp(stream), Ends { client, server })
}

#[cfg(unix)]
fn unix(stream: UnixStream) -> (Stream, Ends) {
    let (client, server) = (NO_ADDRESS, NO_ADDRESS);
    (Stream::Unix(stream), Ends { client, server })
}

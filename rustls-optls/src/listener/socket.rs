//! A connection that its listener can close.

use std::fmt;
use std::io::{self, IoSlice};
use std::net::SocketAddr;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};
use std::time::Duration;

use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::net::TcpStream;
use tokio_rustls::server::TlsStream;

use super::connections::Connections;
use super::entry::Direction::{Read, Write};
use super::entry::{Closure, Entry};
use super::peer::Peer;
use super::proxy::Ends;
use super::stream::{NO_ENDS, Stream};

/// A TCP or Unix connection that its [`Listener`](super::Listener) can close.
///
/// Once it has, reads and writes fail with [`io::ErrorKind::ConnectionAborted`].
pub struct Socket {
    pub(super) entry: Arc<Entry>,
    /// `None` if no port accepted it.
    among: Option<Connections>,
}

/// What has become of a [`Socket`]. It outlives the socket.
pub struct History(Arc<Entry>);

impl History {
    /// The time since the connection was accepted.
    pub fn age(&self) -> Duration {
        self.0.opened.elapsed()
    }

    /// Why it was closed, if it was.
    pub fn closure(&self) -> Option<Closure> {
        self.0.closure()
    }
}

impl Socket {
    /// The client's address, as in [`Peer::address`].
    pub fn client_address(&self) -> SocketAddr {
        self.entry.ends().client
    }

    /// The address that the client connected to. Under the PROXY protocol it is the proxy's.
    pub fn server_address(&self) -> SocketAddr {
        self.entry.ends().server
    }

    /// Waits until the listener closes this connection or it is dropped, and says why.
    ///
    /// It is for a task that may be waiting on something else than this socket.
    pub fn closed(&self) -> impl Future<Output = io::Error> + Send + use<> {
        let entry = self.entry.clone();
        async move { entry.closed().await.into() }
    }

    /// Like [`net`](crate::net), this may change.
    #[doc(hidden)]
    pub fn history(&self) -> History {
        History(self.entry.clone())
    }

    /// Lends the system's socket, unless it has been closed. Like [`net`](crate::net), this may change.
    #[doc(hidden)]
    pub fn with_raw<T>(&self, work: impl FnOnce(&socket2::Socket) -> T) -> Option<T> {
        self.entry.inspect(|stream| work(&stream.raw())).ok()
    }

    pub(super) fn accepted(stream: Stream, ends: Ends, among: &Connections) -> Self {
        let entry = Arc::new(Entry::new(stream, ends));
        among.add(&entry);
        let among = Some(among.clone());
        Self { entry, among }
    }

    /// `None` if it has been closed, or is not TCP.
    pub(super) fn into_tcp(self) -> Option<TcpStream> {
        match self.entry.close(Closure::Dropped)? {
            Stream::Tcp(stream) => Some(stream),
            #[cfg(unix)]
            Stream::Unix(_) => None,
        }
    }

    fn alone(stream: Stream) -> Self {
        let entry = Arc::new(Entry::new(stream, NO_ENDS));
        Self { entry, among: None }
    }
}

#[doc(hidden)]
impl From<TcpStream> for Socket {
    fn from(stream: TcpStream) -> Self {
        Self::alone(Stream::Tcp(stream))
    }
}

#[cfg(unix)]
#[doc(hidden)]
impl From<tokio::net::UnixStream> for Socket {
    fn from(stream: tokio::net::UnixStream) -> Self {
        Self::alone(Stream::Unix(stream))
    }
}

impl From<&TlsStream<Socket>> for Peer {
    fn from(stream: &TlsStream<Socket>) -> Self {
        let (socket, connection) = stream.get_ref();
        match socket.entry.admission.get() {
            Some(admission) => admission.peer.clone(),
            None => Self::new(socket.client_address(), connection, None),
        }
    }
}

impl Drop for Socket {
    fn drop(&mut self) {
        self.entry.close(Closure::Dropped);
        if let Some(connections) = &self.among {
            connections.remove(&self.entry);
        }
    }
}

/// As with the standard library's sockets, a shared reference is enough to read and write.
macro_rules! read_and_write {
    ($($socket:ty),+) => {$(
        impl AsyncRead for $socket {
            fn poll_read(
                self: Pin<&mut Self>,
                context: &mut Context<'_>,
                buffer: &mut ReadBuf<'_>,
            ) -> Poll<io::Result<()>> {
                self.entry.poll(Read, context, |io, context| io.poll_read(context, buffer))
            }
        }

        impl AsyncWrite for $socket {
            fn poll_write(
                self: Pin<&mut Self>,
                context: &mut Context<'_>,
                bytes: &[u8],
            ) -> Poll<io::Result<usize>> {
                self.entry.poll(Write, context, |io, context| io.poll_write(context, bytes))
            }

            fn poll_write_vectored(
                self: Pin<&mut Self>,
                context: &mut Context<'_>,
                slices: &[IoSlice<'_>],
            ) -> Poll<io::Result<usize>> {
                self.entry.poll(Write, context, |io, context| io.poll_write_vectored(context, slices))
            }

            fn is_write_vectored(&self) -> bool {
                true
            }

            /// Sockets hold nothing back, and a flush must not count as activity.
            fn poll_flush(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<()>> {
                Poll::Ready(Ok(()))
            }

            fn poll_shutdown(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
                self.entry.poll(Write, context, |io, context| io.poll_shutdown(context))
            }
        }
    )+};
}

read_and_write!(Socket, &Socket);

impl fmt::Debug for Socket {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Socket").field(&self.entry.ends()).finish()
    }
}

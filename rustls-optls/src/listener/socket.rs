//! A connection that its listener can close.

use std::io::{self, IoSlice};
use std::net::SocketAddr;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};

use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};

use super::entry::Direction::{Read, Write};
use super::entry::Entry;
use super::port::Stream;
use super::registry::Registration;

/// A TCP or Unix connection that its [`Listener`](super::Listener) can close.
///
/// Once it has, reads and writes fail with [`io::ErrorKind::ConnectionAborted`].
pub struct Socket(Arc<Registration>);

impl Socket {
    pub(super) fn new(stream: Stream, registration: &Arc<Registration>) -> Self {
        registration.entry.hold(stream);
        Self(registration.clone())
    }

    /// The client's address, as in [`Peer::address`](super::Peer::address).
    pub fn client_address(&self) -> SocketAddr {
        self.entry().ends().client
    }

    /// The address that the client connected to. Under the PROXY protocol it is the proxy's.
    pub fn server_address(&self) -> SocketAddr {
        self.entry().ends().server
    }

    /// Waits until the listener closes this connection or it is dropped, and says why.
    ///
    /// It is for a task that may be waiting on something else than this socket.
    pub fn closed(&self) -> impl Future<Output = io::Error> + Send + use<> {
        let entry = self.0.entry.clone();
        async move { entry.closed().await.into() }
    }

    pub(super) fn entry(&self) -> &Entry {
        &self.0.entry
    }
}

impl AsyncRead for Socket {
    fn poll_read(
        self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        (self.entry()).poll(Read, context, |io, context| io.poll_read(context, buffer))
    }
}

impl AsyncWrite for Socket {
    fn poll_write(
        self: Pin<&mut Self>,
        context: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        self.poll_write_vectored(context, &[IoSlice::new(bytes)])
    }

    fn poll_write_vectored(
        self: Pin<&mut Self>,
        context: &mut Context<'_>,
        slices: &[IoSlice<'_>],
    ) -> Poll<io::Result<usize>> {
        self.entry().poll(Write, context, |io, context| {
            io.poll_write_vectored(context, slices)
        })
    }

    fn is_write_vectored(&self) -> bool {
        true
    }

    /// Sockets hold nothing back, and a flush must not count as activity.
    fn poll_flush(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }

    fn poll_shutdown(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        (self.entry()).poll(Write, context, |io, context| io.poll_shutdown(context))
    }
}

impl std::fmt::Debug for Socket {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Socket").field(&self.entry().ends()).finish()
    }
}

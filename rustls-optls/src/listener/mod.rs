//! Accepting connections, and running their handshakes concurrently.

mod arrival;
#[cfg(feature = "axum")]
mod axum;
mod connections;
mod crowd;
mod entry;
#[cfg(feature = "tonic")]
mod grpc;
mod handle;
mod peer;
mod port;
mod proxy;
mod socket;
mod spares;
mod stream;
mod throttle;
mod unserved;

use std::net::SocketAddr;
use std::num::NonZeroUsize;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::{fmt, io};

use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinSet;
use tokio::time::Instant;
use tokio_rustls::server::TlsStream;
use tokio_util::sync::{CancellationToken, DropGuard};

use arrival::{Arrival, Outcome};
pub use connections::{Connections, Limits};
pub use entry::Closure;
#[cfg(feature = "tonic")]
pub use grpc::GrpcStream;
pub use handle::ListenerHandle;
pub use peer::Peer;
pub use port::Port;
pub use proxy::{Ends, read_proxy_header};
pub use socket::{History, Socket};
pub use throttle::Throttle;
use unserved::Witness;
pub use unserved::{Unserved, UnservedCause, UnverifiedClient};

use crate::{Acceptor, Error};

const DEFAULT_MAX_HANDSHAKES: usize = 4096;
const SPARE_FILES: usize = 16;

type ErrorObserver = Box<dyn Fn(SocketAddr, &Error) + Send + Sync>;

/// Accepts connections on a socket, runs their handshakes concurrently, and hands over those that succeed.
///
/// It sets `TCP_NODELAY` and keepalive, and outlasts failures to accept. When it reaches a limit, or the process runs
/// out of files, it may *displace* a connection to make room. It takes the IPv4 address or IPv6 /64 that has the most,
/// and closes the one that has been silent longest. A client that has not finished its handshake displaces only its
/// like. Displacements and failed handshakes are logged as `tracing` warnings, at a limited rate.
///
/// With the cargo feature `axum`, it is also a listener for `axum::serve`.
///
/// ```no_run
/// use rustls_optls::{Acceptor, Identity, Listener};
/// use tokio::io::AsyncWriteExt;
///
/// # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
/// let acceptor = Acceptor::builder(Identity::from_files("cert.pem", "key.pem")?).build()?;
/// let socket = tokio::net::TcpListener::bind("127.0.0.1:8443").await?;
/// let mut listener = Listener::tcp(socket, acceptor);
/// while let Some((mut stream, peer)) = listener.next().await {
///     tokio::spawn(async move {
///         stream.write_all(format!("hello, {}\n", peer.address).as_bytes()).await?;
///         stream.shutdown().await
///     });
/// }
/// # Ok(()) }
/// ```
pub struct Listener<S = TcpStream> {
    port: Port,
    handle: ListenerHandle,
    /// Ends a handle's wait if the listener is dropped.
    _stopped: DropGuard,
    handshakes: JoinSet<Outcome>,
    convert: fn(Socket) -> Option<S>,
    last_handed_over: Option<Instant>,
    is_proxied: bool,
    on_error: ErrorObserver,
    on_unserved: Option<unserved::Observer>,
    failure_log: Throttle,
}

impl Listener<Socket> {
    /// Serves the connections of a TCP socket.
    pub fn tcp(socket: TcpListener, acceptor: Acceptor) -> Self {
        Self::on(Port::tcp(socket, CancellationToken::new()), acceptor)
    }

    /// Serves the connections of a Unix socket. Its clients all count as one address.
    #[cfg(unix)]
    pub fn unix(socket: tokio::net::UnixListener, acceptor: Acceptor) -> Self {
        Self::on(Port::unix(socket, CancellationToken::new()), acceptor)
    }

    /// Like [`net`](crate::net), this may change.
    #[doc(hidden)]
    pub fn on(port: Port, acceptor: Acceptor) -> Self {
        Self::converting(port, acceptor, Some)
    }

    /// Limits the connections that have finished their handshake. By default only files do.
    ///
    /// At the limit, a client that finishes displaces a connection of an address that holds at least two more than its
    /// own. If there is none, it waits up to 10 s for a place, and is then closed.
    #[must_use]
    pub fn max_connections(self, count: NonZeroUsize) -> Self {
        (self.port.connections()).limit(|limits| limits.established = count.get());
        self
    }

    /// A handle with which other tasks shut this listener down, or close its connections.
    pub fn handle(&self) -> ListenerHandle {
        self.handle.clone()
    }
}

impl Listener<TcpStream> {
    /// As [`Listener::tcp`], but hands over each bare [`TcpStream`].
    ///
    /// It can therefore displace only unfinished handshakes, and has no [`ListenerHandle`].
    pub fn new(socket: TcpListener, acceptor: Acceptor) -> Self {
        let port = Port::tcp(socket, CancellationToken::new());
        Self::converting(port, acceptor, Socket::into_tcp)
    }
}

impl<S: AsyncRead + AsyncWrite + Unpin + Send + 'static> Listener<S> {
    fn converting(port: Port, acceptor: Acceptor, convert: fn(Socket) -> Option<S>) -> Self {
        port.connections().limit(|limits| {
            limits.unfinished = DEFAULT_MAX_HANDSHAKES;
            limits.spare_files = SPARE_FILES;
        });
        let shared = handle::Shared {
            acceptor,
            connections: port.connections().clone(),
            stopping: port.stopping().clone(),
            stopped: CancellationToken::new(),
            sweeps: AtomicU64::new(0),
        };
        Self {
            port,
            _stopped: shared.stopped.clone().drop_guard(),
            handle: ListenerHandle(Arc::new(shared)),
            handshakes: JoinSet::new(),
            convert,
            last_handed_over: None,
            is_proxied: false,
            on_error: Box::new(|_, _| {}),
            on_unserved: None,
            failure_log: Throttle::default(),
        }
    }

    /// Whether each connection must start with a header of the PROXY protocol, version 1 or 2.
    ///
    /// The header's address then stands for the client's. Whoever can connect can claim any
    /// address, so let only the proxy reach the socket.
    #[must_use]
    pub fn proxy_protocol(mut self, is_required: bool) -> Self {
        self.is_proxied = is_required;
        self
    }

    /// Beyond `count` unfinished handshakes, each new connection displaces one of them. The default is 4096.
    #[must_use]
    pub fn max_handshakes(self, count: NonZeroUsize) -> Self {
        (self.port.connections()).limit(|limits| limits.unfinished = count.get());
        self
    }

    /// Tells `observer` of each failed handshake. It must not block.
    ///
    /// A client that leaves before its first byte, as a health check does, has not failed.
    #[must_use]
    pub fn on_error(
        mut self,
        observer: impl Fn(SocketAddr, &Error) + Send + Sync + 'static,
    ) -> Self {
        self.on_error = Box::new(observer);
        self
    }

    /// Tells `observer` of each connection that is accepted and never handed over, and of who its client claimed to be.
    /// It must not block.
    ///
    /// A client that leaves before its first byte, as a health check does, is left out.
    #[must_use]
    pub fn on_unserved(mut self, observer: impl Fn(&Unserved<'_>) + Send + Sync + 'static) -> Self {
        self.on_unserved = Some(Arc::new(observer));
        self
    }

    /// The address that it listens on. `0.0.0.0:0` for a Unix socket.
    ///
    /// # Errors
    ///
    /// - [`io::ErrorKind::NotConnected`] if the listener has been shut down.
    /// - The system's error, if that cannot tell the address.
    pub fn local_addr(&self) -> io::Result<SocketAddr> {
        self.port.local_addr()
    }

    /// Waits for the next connection whose handshake succeeds. Cancelling the wait loses none.
    ///
    /// After [`ListenerHandle::shut_down`] it returns the handshakes in flight, and then `None`.
    /// Dropping the listener ends them instead.
    ///
    /// # Panics
    ///
    /// If it is polled outside a tokio runtime, or in one whose timers are not enabled.
    pub async fn next(&mut self) -> Option<(TlsStream<S>, Peer)> {
        let connection = self.next_connection().await;
        if connection.is_none() {
            self.handle.0.stopped.cancel();
        }
        connection
    }

    async fn next_connection(&mut self) -> Option<(TlsStream<S>, Peer)> {
        loop {
            let joined = tokio::select! {
                Some(socket) = self.port.accept() => {
                    let listener = self.handle.clone();
                    let witness = Witness::new(socket.entry.clone(), self.on_unserved.clone());
                    let arrival = Arrival { listener, socket, is_proxied: self.is_proxied, witness };
                    self.handshakes.spawn(arrival.run());
                    continue;
                }
                Some(joined) = self.handshakes.join_next() => joined,
                else => return None,
            };
            match joined {
                Ok(Outcome::Established(socket, connection, peer, witness)) => {
                    let Some(io) = (self.convert)(socket) else {
                        continue;
                    };
                    // A finished connection is only wrapped, which neither waits nor fails.
                    let streams = self.handle.0.acceptor.streams();
                    let wrapping = streams.accept_with(io, |unused| *unused = *connection);
                    self.last_handed_over = Some(Instant::now());
                    if let Ok(stream) = wrapping.await {
                        witness.dismiss();
                        return Some((stream, peer));
                    }
                }
                Ok(Outcome::Failed(witness)) => self.report_failure(&witness),
                Ok(Outcome::Gone) => {}
                Err(error) => tracing::error!(%error, "a handshake's task died"),
            }
        }
    }

    fn report_failure(&mut self, witness: &Witness) {
        let Some(error) = &witness.error else {
            return;
        };
        let client = witness.entry.ends().client;
        let claim = witness.unverified().map(|claim| format!(" ({claim})"));
        let claim = claim.unwrap_or_default();
        (self.failure_log).warn(format_args!(
            "the handshake with {client} failed: {error}{claim}"
        ));
        (self.on_error)(client, error);
    }
}

impl<S> fmt::Debug for Listener<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let address = self.port.local_addr().ok();
        f.debug_tuple("Listener").field(&address).finish()
    }
}

//! Accepting connections, and running their handshakes concurrently.

mod accept;
mod arrival;
#[cfg(feature = "axum")]
mod axum;
mod entry;
#[cfg(feature = "tonic")]
mod grpc;
mod handle;
mod peer;
mod port;
mod proxy;
mod registry;
mod socket;
mod throttle;

use std::net::SocketAddr;
use std::num::NonZeroUsize;
use std::sync::atomic::AtomicU64;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::{fmt, io};

use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::watch;
use tokio::task::JoinSet;
use tokio::time::Instant;
use tokio_rustls::server::TlsStream;

use arrival::Outcome;
#[cfg(feature = "tonic")]
pub use grpc::GrpcStream;
pub use handle::ListenerHandle;
pub use peer::Peer;
use port::{Port, Stream};
use registry::{Registration, Registry};
pub use socket::Socket;
use throttle::Throttle;

use crate::{Acceptor, Error};

const DEFAULT_MAX_HANDSHAKES: usize = 4096;

type ErrorObserver = Box<dyn Fn(SocketAddr, &Error) + Send + Sync>;

/// Accepts connections on a socket, runs their handshakes concurrently, and hands over those that succeed.
///
/// When it reaches a limit, or the process runs out of files, it *displaces* a connection to make room. It takes the
/// IPv4 address or IPv6 /64 that has the most connections, and closes the one that has been silent longest.
/// Displacements and failed handshakes are logged as `tracing` warnings, at a limited rate.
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
    /// `None` once it has been shut down.
    port: Option<Port>,
    wrap: fn(Stream, &Arc<Registration>) -> S,
    shared: Arc<Shared>,
    /// Dropped when the last handshake has been handed over, which ends a handle's wait.
    stopping: Option<watch::Receiver<bool>>,
    handshakes: JoinSet<Outcome<S>>,
    paused_until: Option<Instant>,
    last_handed_over: Option<Instant>,
    is_proxied: bool,
    max_handshakes: usize,
    max_connections: usize,
    on_error: ErrorObserver,
    failure_log: Throttle,
    overload_log: Throttle,
}

struct Shared {
    acceptor: Acceptor,
    registry: Arc<Registry>,
    stopping: watch::Sender<bool>,
    /// How often open connections have been checked against the acceptor's policy.
    sweeps: AtomicU64,
}

impl Listener<Socket> {
    /// Serves the connections of a TCP socket.
    pub fn tcp(socket: TcpListener, acceptor: Acceptor) -> Self {
        Self::on(Port::Tcp(socket), acceptor, Socket::new)
    }

    /// Serves the connections of a Unix socket. Its clients all count as one address.
    #[cfg(unix)]
    pub fn unix(socket: tokio::net::UnixListener, acceptor: Acceptor) -> Self {
        Self::on(Port::Unix(socket), acceptor, Socket::new)
    }

    /// Beyond `count` open connections, each new one displaces one. By default only files limit them.
    #[must_use]
    pub fn max_connections(mut self, count: NonZeroUsize) -> Self {
        self.max_connections = count.get();
        self
    }

    /// A handle with which other tasks shut this listener down, or close its connections.
    pub fn handle(&self) -> ListenerHandle {
        ListenerHandle(self.shared.clone())
    }
}

impl Listener<TcpStream> {
    /// As [`Listener::tcp`], but hands over each bare [`TcpStream`].
    ///
    /// It can therefore displace only unfinished handshakes, and has no [`ListenerHandle`].
    pub fn new(socket: TcpListener, acceptor: Acceptor) -> Self {
        Self::on(Port::Tcp(socket), acceptor, |stream, _| match stream {
            Stream::Tcp(stream) => stream,
            #[cfg(unix)]
            Stream::Unix(_) => unreachable!("a TCP port accepted a Unix connection"),
        })
    }
}

impl<S: AsyncRead + AsyncWrite + Unpin + Send + 'static> Listener<S> {
    fn on(port: Port, acceptor: Acceptor, wrap: fn(Stream, &Arc<Registration>) -> S) -> Self {
        let (stop, stopping) = watch::channel(false);
        let shared = Shared {
            acceptor,
            registry: Arc::default(),
            stopping: stop,
            sweeps: AtomicU64::new(0),
        };
        Self {
            port: Some(port),
            wrap,
            shared: Arc::new(shared),
            stopping: Some(stopping),
            handshakes: JoinSet::new(),
            paused_until: None,
            last_handed_over: None,
            is_proxied: false,
            max_handshakes: DEFAULT_MAX_HANDSHAKES,
            max_connections: usize::MAX,
            on_error: Box::new(|_, _| {}),
            failure_log: Throttle::default(),
            overload_log: Throttle::default(),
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

    /// Beyond `count` unfinished handshakes, each new one displaces one. The default is 4096.
    #[must_use]
    pub fn max_handshakes(mut self, count: NonZeroUsize) -> Self {
        self.max_handshakes = count.get();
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

    /// The address that it listens on. `0.0.0.0:0` for a Unix socket.
    ///
    /// # Errors
    ///
    /// - [`io::ErrorKind::NotConnected`] if the listener has been shut down.
    /// - The system's error, if that cannot tell the address.
    pub fn local_addr(&self) -> io::Result<SocketAddr> {
        let port = self.port.as_ref();
        port.ok_or(io::ErrorKind::NotConnected)?.local_addr()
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
            self.stopping = None;
        }
        connection
    }
}

impl<S> fmt::Debug for Listener<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Listener").field(&self.port).finish()
    }
}

/// No code under these locks leaves its data half changed.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

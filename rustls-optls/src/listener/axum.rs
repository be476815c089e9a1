//! A listener under `axum::serve`.

use std::any::Any;
use std::cell::RefCell;
use std::io;
use std::net::SocketAddr;
use std::time::Duration;

use axum::Router;
use axum::extract::connect_info::{Connected, IntoMakeServiceWithConnectInfo};
use axum::extract::{ConnectInfo, Request};
use axum::middleware::{AddExtension, map_request};
use axum::serve::{IncomingStream, Serve};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio_rustls::server::TlsStream;

use super::{Listener, Peer, Socket};

/// axum's shutdown closes a connection whose first request it has not yet read.
const FIRST_REQUEST_WAIT: Duration = Duration::from_secs(1);

thread_local! {
    /// A bare stream has no room for its peer. axum asks for that right after `accept`, without yielding.
    static LAST_ACCEPTED: RefCell<Option<Peer>> = const { RefCell::new(None) };
}

type MakeService = IntoMakeServiceWithConnectInfo<Router, Peer>;
type Service = AddExtension<Router, ConnectInfo<Peer>>;

impl<S: AsyncRead + AsyncWrite + Unpin + Send + 'static> Listener<S> {
    /// Calls `axum::serve` so that handlers can take `ConnectInfo<SocketAddr>` and `ConnectInfo<Peer>`.
    ///
    /// ```no_run
    /// use axum::{Router, extract::ConnectInfo, routing::get};
    /// use rustls_optls::{Acceptor, Identity, Listener, Peer};
    ///
    /// # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
    /// let acceptor = Acceptor::builder(Identity::from_files("cert.pem", "key.pem")?).build()?;
    /// let socket = tokio::net::TcpListener::bind("127.0.0.1:8443").await?;
    /// let greet = async |ConnectInfo(peer): ConnectInfo<Peer>| peer.negotiated.to_string();
    /// let app = Router::new().route("/", get(greet));
    /// Listener::tcp(socket, acceptor).serve(app).await?;
    /// # Ok(()) }
    /// ```
    pub fn serve(self, app: Router) -> Serve<Self, MakeService, Service> {
        let app = app.layer(map_request(add_address));
        axum::serve(self, app.into_make_service_with_connect_info())
    }
}

/// Only axum may implement `Connected` for `SocketAddr`, and does so for its own listeners.
async fn add_address(ConnectInfo(peer): ConnectInfo<Peer>, mut request: Request) -> Request {
    request.extensions_mut().insert(ConnectInfo(peer.address));
    request
}

impl<S: AsyncRead + AsyncWrite + Unpin + Send + 'static> axum::serve::Listener for Listener<S> {
    type Io = TlsStream<S>;
    type Addr = SocketAddr;

    async fn accept(&mut self) -> (Self::Io, Self::Addr) {
        if let Some((stream, peer)) = self.next_connection().await {
            let address = peer.address;
            LAST_ACCEPTED.set(Some(peer));
            return (stream, address);
        }
        if let Some(last) = self.last_handed_over {
            tokio::time::sleep_until(last + FIRST_REQUEST_WAIT).await;
        }
        self.handle.0.stopped.cancel();
        std::future::pending().await
    }

    fn local_addr(&self) -> io::Result<SocketAddr> {
        self.local_addr()
    }
}

impl<S> Connected<IncomingStream<'_, Listener<S>>> for Peer
where
    S: AsyncRead + AsyncWrite + Unpin + Send + 'static,
{
    fn connect_info(stream: IncomingStream<'_, Listener<S>>) -> Self {
        if let Some(stream) = (stream.io() as &dyn Any).downcast_ref::<TlsStream<Socket>>() {
            return stream.into();
        }
        let nameless = Self::new(*stream.remote_addr(), stream.io().get_ref().1, None);
        let is_same = |last: &Self| {
            last.address == nameless.address && last.certificates == nameless.certificates
        };
        let last = LAST_ACCEPTED.with_borrow(Clone::clone);
        last.filter(is_same).unwrap_or(nameless)
    }
}

//! A connector for hyper-util's pooled client, and for tonic's channels.

use std::io::{self, IoSlice};
use std::pin::Pin;
use std::task::{Context, Poll};

use hyper::Uri;
use hyper::http::uri::Scheme;
use hyper::rt::{Read, ReadBufCursor, Write};
use hyper_util::client::legacy::connect::{Connected, Connection};
use hyper_util::rt::TokioIo;
use rustls::pki_types::ServerName;
use tokio::net::TcpStream;
use tokio_rustls::client::TlsStream;
use tower_service::Service;

use crate::{Connector, Negotiated, tcp};

const HTTPS_PORT: u16 = 443;

type Opening<T, E> = Pin<Box<dyn Future<Output = Result<T, E>> + Send>>;
type BoxError = Box<dyn std::error::Error + Send + Sync>;

/// Opens `https://` URIs with OPTLS, for hyper-util's pooled client and for tonic's `Channel`.
///
/// The client speaks HTTP/2 where ALPN chose `h2`, and puts the [`Negotiated`] of the connection among
/// the extensions of each response. Any other scheme is refused, so nothing leaves in plain text.
/// A failed handshake is an [`Error`](crate::Error) among the sources of the client's error.
///
/// ```no_run
/// use hyper_util::{client::legacy::Client, rt::TokioExecutor};
/// use rustls_optls::{Connector, HttpsConnector, Trust};
///
/// # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
/// let connector = Connector::builder(Trust::from_file("ca.pem")?)
///     .alpn_protocols(["h2", "http/1.1"])
///     .build()?;
/// let client = Client::builder(TokioExecutor::new()).build::<_, String>(HttpsConnector::new(connector));
/// let response = client.get("https://localhost:8443/".parse()?).await?;
/// # Ok(()) }
/// ```
#[derive(Clone, Debug)]
pub struct HttpsConnector<T = TcpTransport> {
    connector: Connector,
    transport: T,
    server_name: Option<ServerName<'static>>,
}

impl HttpsConnector {
    /// Connects over [TCP](TcpTransport).
    pub fn new(connector: Connector) -> Self {
        Self::over(TcpTransport, connector)
    }
}

impl<T> HttpsConnector<T> {
    /// Connects over what `transport` opens for each URI, such as a proxy's tunnel. hyper-util's
    /// `HttpConnector` needs `enforce_http(false)`.
    pub fn over(transport: T, connector: Connector) -> Self {
        Self {
            connector,
            transport,
            server_name: None,
        }
    }

    /// Asks for and verifies `name`, whatever the URI's host is.
    #[must_use]
    pub fn server_name(mut self, name: ServerName<'static>) -> Self {
        self.server_name = Some(name);
        self
    }

    fn name_for(&self, uri: &Uri) -> io::Result<ServerName<'static>> {
        let refuse = |cause: String| io::Error::new(io::ErrorKind::InvalidInput, cause);
        if uri.scheme() != Some(&Scheme::HTTPS) {
            return Err(refuse("OPTLS needs a URI that starts with https://".into()));
        }
        if let Some(name) = &self.server_name {
            return Ok(name.clone());
        }
        let host = host(uri);
        ServerName::try_from(host.to_owned())
            .map_err(|_| refuse(format!("{host:?} is neither a DNS name nor an IP address")))
    }
}

impl<T> Service<Uri> for HttpsConnector<T>
where
    T: Service<Uri>,
    T::Response: Read + Write + Send + Unpin + 'static,
    T::Error: Into<BoxError>,
    T::Future: Send + 'static,
{
    type Response = HttpsStream<T::Response>;
    type Error = BoxError;
    type Future = Opening<Self::Response, BoxError>;

    fn poll_ready(&mut self, context: &mut Context<'_>) -> Poll<Result<(), BoxError>> {
        self.transport.poll_ready(context).map_err(Into::into)
    }

    fn call(&mut self, uri: Uri) -> Self::Future {
        let name = match self.name_for(&uri) {
            Ok(name) => name,
            Err(error) => return Box::pin(async { Err(error.into()) }),
        };
        let connector = self.connector.clone();
        let opening = self.transport.call(uri);
        Box::pin(async move {
            let mut unopened = None;
            let dial = || async {
                opening.await.map(TokioIo::new).map_err(|error| {
                    unopened = Some(error.into());
                    io::ErrorKind::NotConnected.into()
                })
            };
            let stream = connector.connect_with(name, dial).await;
            let stream = stream.map_err(|error| unopened.unwrap_or_else(|| error.into()))?;
            Ok(HttpsStream(TokioIo::new(stream)))
        })
    }
}

/// Opens TCP connections with `TCP_NODELAY` and keepalive. It races a name's addresses, as in RFC 8305.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TcpTransport;

impl Service<Uri> for TcpTransport {
    type Response = TokioIo<TcpStream>;
    type Error = io::Error;
    type Future = Opening<Self::Response, io::Error>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, uri: Uri) -> Self::Future {
        let port = uri.port_u16().unwrap_or(HTTPS_PORT);
        Box::pin(async move { tcp::connect((host(&uri), port)).await.map(TokioIo::new) })
    }
}

/// Without the brackets of an IPv6 address.
fn host(uri: &Uri) -> &str {
    uri.host().unwrap_or_default().trim_matches(['[', ']'])
}

/// A connection that an [`HttpsConnector`] has opened.
#[derive(Debug)]
pub struct HttpsStream<IO>(TokioIo<TlsStream<TokioIo<IO>>>);

impl<IO: Connection> Connection for HttpsStream<IO> {
    fn connected(&self) -> Connected {
        let (io, tls) = self.0.inner().get_ref();
        let connected = io.inner().connected().extra(Negotiated::from(tls));
        match tls.alpn_protocol() {
            Some(b"h2") => connected.negotiated_h2(),
            _ => connected,
        }
    }
}

impl<IO: Read + Write + Unpin> Read for HttpsStream<IO> {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: ReadBufCursor<'_>,
    ) -> Poll<io::Result<()>> {
        Pin::new(&mut self.0).poll_read(context, buffer)
    }
}

impl<IO: Read + Write + Unpin> Write for HttpsStream<IO> {
    fn poll_write(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.0).poll_write(context, bytes)
    }

    fn poll_write_vectored(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        slices: &[IoSlice<'_>],
    ) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.0).poll_write_vectored(context, slices)
    }

    fn is_write_vectored(&self) -> bool {
        self.0.is_write_vectored()
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.0).poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.0).poll_shutdown(context)
    }
}

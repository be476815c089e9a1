//! What the tests share.

pub mod foreign;
pub mod link;
pub mod pki;
pub mod probes;
pub mod stepped;
pub mod warnings;
#[allow(dead_code, reason = "the helpers belong to the tests of kemtls")]
#[path = "../../../../kemtls/tests/kemtls/wiretap.rs"]
pub mod wiretap;

use std::io;
use std::time::Duration;

use csidh_nike::KeyPolicy;
use rustls::AlertDescription;
use rustls::pki_types::ServerName;
use rustls_optls::{
    Acceptor, AcceptorBuilder, Connector, ConnectorBuilder, Error, Exchange, Negotiated,
};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};

use link::Link;

pub type ClientStream = tokio_rustls::client::TlsStream<Link>;
pub type ServerStream = tokio_rustls::server::TlsStream<Link>;

pub const LONG: Duration = Duration::from_hours(1);
/// Saves a key generation in each of a test's many handshakes.
pub const REUSED: KeyPolicy = KeyPolicy::reused(u64::MAX, LONG);

pub fn localhost() -> ServerName<'static> {
    "localhost".try_into().unwrap()
}

/// A server that allows every exchange, computes only when asked, and outlasts a busy machine.
pub fn server() -> AcceptorBuilder {
    server_as(pki::server_identity())
}

pub fn server_as(identity: rustls_optls::Identity) -> AcceptorBuilder {
    Acceptor::builder(identity)
        .exchanges(Exchange::ALL.iter().copied())
        .background_refill(false)
        .handshake_timeout(LONG)
}

/// A client that computes only when asked, and runs only full handshakes.
pub fn client() -> ConnectorBuilder {
    client_trusting(pki::roots())
}

pub fn client_trusting(trust: impl Into<rustls_optls::Trust>) -> ConnectorBuilder {
    let builder = Connector::builder(trust)
        .sets([pki::set()])
        .exchanges(Exchange::ALL.iter().copied())
        .resumption(false);
    builder.background_refill(false).handshake_timeout(LONG)
}

/// A server without CSIDH, for tests of what surrounds it.
pub fn classical_server() -> AcceptorBuilder {
    Acceptor::builder(pki::classical(&pki::server_leaf())).handshake_timeout(LONG)
}

/// Unlike [`client`], it resumes.
pub fn classical_client() -> ConnectorBuilder {
    client()
        .sets([rustls_optls::nike::Set::X25519])
        .resumption(true)
}

pub async fn attempt(
    connector: &Connector,
    acceptor: &Acceptor,
) -> (Result<ClientStream, Error>, Result<ServerStream, Error>) {
    attempt_over(connector, acceptor, Link::pair()).await
}

pub async fn attempt_over(
    connector: &Connector,
    acceptor: &Acceptor,
    (near, far): (Link, Link),
) -> (Result<ClientStream, Error>, Result<ServerStream, Error>) {
    tokio::join!(
        connector.connect(localhost(), near),
        acceptor.accept(far, None)
    )
}

/// Streams that have carried data both ways, and so any tickets.
pub async fn connect(connector: &Connector, acceptor: &Acceptor) -> (ClientStream, ServerStream) {
    connect_over(connector, acceptor, Link::pair()).await
}

pub async fn connect_over(
    connector: &Connector,
    acceptor: &Acceptor,
    links: (Link, Link),
) -> (ClientStream, ServerStream) {
    match attempt_over(connector, acceptor, links).await {
        (Ok(mut client), Ok(mut server)) => {
            talk(&mut client, &mut server).await;
            (client, server)
        }
        (client, server) => panic!("client: {:?}, server: {:?}", client.err(), server.err()),
    }
}

/// What the client, then the server, says was negotiated.
pub async fn negotiate(connector: &Connector, acceptor: &Acceptor) -> [Negotiated; 2] {
    let (client, server) = connect(connector, acceptor).await;
    [client.get_ref().1.into(), server.get_ref().1.into()]
}

pub async fn talk(
    a: &mut (impl AsyncRead + AsyncWrite + Unpin),
    b: &mut (impl AsyncRead + AsyncWrite + Unpin),
) {
    say(a, b).await;
    say(b, a).await;
}

async fn say(from: &mut (impl AsyncWrite + Unpin), to: &mut (impl AsyncRead + Unpin)) {
    from.write_u32(0x0123_4567).await.unwrap();
    from.flush().await.unwrap();
    assert_eq!(to.read_u32().await.unwrap(), 0x0123_4567);
}

/// The alert that ended a handshake, or the first read after it.
pub async fn alert(
    outcome: Result<impl AsyncRead + Unpin, impl Into<io::Error>>,
) -> AlertDescription {
    let error = match outcome {
        Ok(mut stream) => stream.read_u8().await.unwrap_err(),
        Err(error) => error.into(),
    };
    match error.get_ref().and_then(|cause| cause.downcast_ref()) {
        Some(rustls::Error::AlertReceived(alert)) => *alert,
        _ => panic!("no alert, but {error:?}"),
    }
}

/// Waits for something that another thread or task brings about.
pub async fn until(condition: impl Fn() -> bool) {
    let poll = async {
        while !condition() {
            tokio::time::sleep(Duration::from_millis(1)).await;
        }
    };
    tokio::time::timeout(Duration::from_mins(2), poll)
        .await
        .expect("it never happened");
}

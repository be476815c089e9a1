//! hyper-util's pooled client.

use std::error::Error as _;
use std::net::SocketAddr;

use axum::routing::get;
use http_body_util::BodyExt;
use hyper::Version;
use hyper_util::client::legacy::{self, Client};
use hyper_util::rt::TokioExecutor;
use rustls_optls::{Acceptor, ConnectorBuilder, Error, HttpsConnector, Listener, Negotiated};
use rustls_pq::Leaf;
use tokio::net::TcpListener;

use crate::support::*;

pub type Pooled = Client<HttpsConnector, String>;

pub async fn serve(acceptor: &Acceptor) -> SocketAddr {
    let socket = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = socket.local_addr().unwrap();
    let app = axum::Router::new().route("/", get(async || "hello"));
    tokio::spawn(axum::serve(Listener::new(socket, acceptor.clone()), app).into_future());
    address
}

/// A client that asks for `localhost` at any address.
pub fn pooled(builder: ConnectorBuilder) -> Pooled {
    let connector = HttpsConnector::new(builder.build().unwrap());
    Client::builder(TokioExecutor::new()).build(connector.server_name(localhost()))
}

pub async fn fetch(
    client: Pooled,
    server: SocketAddr,
) -> Result<(Version, Negotiated), legacy::Error> {
    let response = client
        .get(format!("https://{server}/").parse().unwrap())
        .await?;
    let seen = (response.version(), *response.extensions().get().unwrap());
    assert_eq!(response.collect().await.unwrap().to_bytes(), "hello");
    Ok(seen)
}

#[tokio::test]
async fn alpn_chooses_the_version_of_http() {
    for (protocol, expected) in [("h2", Version::HTTP_2), ("http/1.1", Version::HTTP_11)] {
        let address = serve(&server().alpn_protocols([protocol]).build().unwrap()).await;
        let client = pooled(client().alpn_protocols(["h2", "http/1.1"]));
        let (version, negotiated) = tokio::spawn(fetch(client, address)).await.unwrap().unwrap();
        assert_eq!((version, negotiated.set), (expected, Some(pki::set())));
    }
}

#[tokio::test]
async fn requests_share_a_connection() {
    let acceptor = server().alpn_protocols(["h2"]).build().unwrap();
    let address = serve(&acceptor).await;
    let client = pooled(client().alpn_protocols(["h2"]));
    for _ in 0..3 {
        fetch(client.clone(), address).await.unwrap();
    }
    assert_eq!(acceptor.stats().full, 1);
}

#[tokio::test]
async fn the_host_of_the_uri_is_verified() {
    let connector = HttpsConnector::new(client().build().unwrap());
    let client: Pooled = Client::builder(TokioExecutor::new()).build(connector);

    let by_address = pki::issue(&pki::CA, &Leaf::server(["127.0.0.1"]).unwrap(), pki::set());
    let address = serve(&server_as(by_address).build().unwrap()).await;
    fetch(client.clone(), address).await.unwrap();

    let address = serve(&server().build().unwrap()).await;
    let error = fetch(client, address).await.unwrap_err();
    let cause = error.source().and_then(|cause| cause.downcast_ref());
    assert!(
        matches!(
            cause,
            Some(Error::Tls(rustls::Error::InvalidCertificate(_)))
        ),
        "{error:?}"
    );
}

#[tokio::test]
async fn plain_http_is_refused_before_connecting() {
    let socket = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    socket.set_nonblocking(true).unwrap();
    let uri = format!("http://{}/", socket.local_addr().unwrap());
    let error = pooled(client())
        .get(uri.parse().unwrap())
        .await
        .unwrap_err();
    assert!(error.source().unwrap().to_string().contains("https://"));
    assert!(socket.accept().is_err());
}

#[tokio::test]
async fn a_refused_connection_is_the_transports_error() {
    let closed = tokio::net::TcpSocket::new_v4().unwrap();
    closed.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let error = fetch(pooled(client()), closed.local_addr().unwrap()).await;
    let error = error.unwrap_err();
    let cause = error.source().unwrap().downcast_ref::<std::io::Error>();
    assert_eq!(cause.unwrap().kind(), std::io::ErrorKind::ConnectionRefused);
}

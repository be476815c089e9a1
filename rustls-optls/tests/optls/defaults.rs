//! With no settings, a handshake is never weaker than today's TLS, nor than the first one with its server.

use std::time::Duration;

use rustls_optls::nike::Set;
use rustls_optls::{Acceptor, Connector, Error, Exchange, Suite};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::time::Instant;

use crate::support::link::Link;
use crate::support::stepped::Handshake;
use crate::support::*;

fn suite_of(connector: &Connector, acceptor: &Acceptor) -> Suite {
    Handshake::run(connector, acceptor).negotiated()[0]
        .suite
        .unwrap()
}

#[test]
fn neither_side_takes_csidh_alone_unless_it_is_named() {
    let default_client = Connector::builder(pki::roots()).sets([pki::set()]);
    let default_server = Acceptor::builder(pki::server_identity());
    for (client, server) in [
        (default_client, server().exchanges([Exchange::Csidh])),
        (client().exchanges([Exchange::Csidh]), default_server),
    ] {
        let handshake = Handshake::run(&client.build().unwrap(), &server.build().unwrap());
        assert!(handshake.server.error().unwrap().is_no_common_set());
    }
}

#[test]
fn a_remembered_server_gets_the_stronger_set_and_exchange_once_it_has_them() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("known.pem");
    let stronger = pki::issue(&pki::CA, &pki::server_leaf(), pki::other_set());
    let before = server().exchanges([Exchange::Csidh]).build().unwrap();
    let after = server().identity(stronger).build().unwrap();
    let [first, next] = [(); 2].map(|()| {
        client()
            .sets([pki::other_set(), pki::set()])
            .build()
            .unwrap()
    });

    let weak = suite_of(&first, &before);
    assert_eq!(
        (weak.set(), weak.exchange()),
        (pki::set().into(), Exchange::Csidh)
    );
    first.save_known_servers(&path).unwrap();
    assert_eq!(next.load_known_servers(&path).unwrap(), 1);
    for connector in [first, next] {
        let suite = suite_of(&connector, &after);
        assert_eq!(
            (suite.set(), suite.exchange()),
            (pki::other_set().into(), Exchange::MlKem)
        );
    }
}

#[test]
fn a_remembered_set_that_is_no_weaker_saves_the_retry() {
    let stronger = pki::issue(&pki::CA, &pki::server_leaf(), pki::other_set());
    let acceptor = server_as(stronger).build().unwrap();
    let connector = client()
        .sets([pki::set(), pki::other_set()])
        .build()
        .unwrap();
    let kinds = [(); 2].map(|()| {
        Handshake::run(&connector, &acceptor)
            .client
            .connection()
            .handshake_kind()
    });
    use rustls::HandshakeKind::{Full, FullWithHelloRetryRequest};
    assert_eq!(kinds, [Some(FullWithHelloRetryRequest), Some(Full)]);
}

/// A HelloRetryRequest that answers `hello`, and asks for `mlkem` in `set`.
fn retry_request(hello: &[u8], set: Set) -> Vec<u8> {
    let random = "cf21ad74e59a6111be1d8c021e65b891c2a211167abb8c5e079e09e2c8a8339c";
    let session_id = &hello[43..76];
    let rest = format!("130200000c002b0002030400330002{:04x}", 0xfec0 + set.id());
    let hex = |text: &str| hex::decode(text).unwrap();
    let body = [&[3, 3], &hex(random)[..], session_id, &hex(&rest)].concat();
    let len = body.len() as u8;
    [&[22, 3, 3, 0, len + 4, 2, 0, 0, len], &body[..]].concat()
}

#[tokio::test]
async fn a_retry_request_does_not_stretch_the_deadline() {
    let connector = Connector::builder(pki::roots()).background_refill(false);
    let connector = connector.build().unwrap();
    let (near, mut far) = Link::pair();
    let connecting = tokio::spawn(async move { connector.connect(localhost(), near).await });
    let mut hello = [0; 4096];
    assert!(far.read(&mut hello).await.unwrap() > 76);
    // This set's own deadline is over a minute.
    far.write_all(&retry_request(&hello, "dctidh-4096".parse().unwrap()))
        .await
        .unwrap();
    assert!(far.read(&mut hello).await.unwrap() > 1024, "a second hello");

    tokio::time::pause();
    let start = Instant::now();
    assert!(matches!(connecting.await.unwrap(), Err(Error::TimedOut)));
    assert!(start.elapsed() < Duration::from_secs(51));
}

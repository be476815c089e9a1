//! MIKE, which is used only when it is named and only beside X25519.

use rustls::AlertDescription::{BadCertificate, IllegalParameter};
use rustls_optls::KeyKind::{Hybrid, Plain};
use rustls_optls::nike::{KeyError, KeyPolicy, SecretKey, Set};
use rustls_optls::{ConfigError, Connector, Error, Exchange, Identity};

use crate::alerts::Ours;
use crate::support::foreign::Foreign;
use crate::support::link::Link;
use crate::support::pki::{self, Vectors};
use crate::support::*;

fn set() -> Set {
    "mike-fast-1".parse().unwrap()
}

fn server_identity() -> Identity {
    pki::issue_kind(&pki::server_leaf(), set(), Hybrid)
}

fn client_identity() -> Identity {
    pki::issue_kind(&pki::client_leaf(), set(), Hybrid)
}

/// Each side under each exchange, with client certificates.
fn all_sides() -> impl Iterator<Item = (Ours, Exchange)> {
    Exchange::DEFAULT.iter().flat_map(|&exchange| {
        let client = client().sets([set()]).exchanges([exchange]);
        let server = server_as(server_identity()).require_client_certificates(pki::roots());
        [
            Ours::Client(client.identity(client_identity()).build().unwrap()),
            Ours::Server(server.build().unwrap()),
        ]
        .map(|ours| (ours, exchange))
    })
}

fn peer(ours: &Ours, exchange: Exchange) -> Foreign {
    let mut peer = Foreign::in_suite(set(), &ours.peer_leaf(), exchange, Hybrid);
    peer.demands_certificate = true;
    peer
}

#[tokio::test]
async fn it_interoperates_with_a_peer_written_from_the_protocol() {
    for (ours, exchange) in all_sides() {
        let peer = peer(&ours, exchange);
        let (near, far) = Link::pair();
        match ours {
            Ours::Client(connector) => {
                let ends = tokio::join!(connector.connect(localhost(), near), peer.accept(far));
                talk(&mut ends.0.unwrap(), &mut ends.1.unwrap()).await;
            }
            Ours::Server(acceptor) => {
                let ends = tokio::join!(acceptor.accept(near, None), peer.connect(far));
                talk(&mut ends.0.unwrap(), &mut ends.1.unwrap()).await;
            }
        }
    }
}

#[tokio::test]
async fn each_invalid_key_is_refused_in_a_share() {
    for (ours, exchange) in all_sides() {
        for (name, key) in Vectors::of(set()).invalid_keys() {
            let has_key_len = key.len() == set().public_key_len();
            let mut peer = peer(&ours, exchange);
            peer.share = key;
            let (error, alert) = ours.refusal(peer).await;
            assert_eq!(alert, IllegalParameter, "{exchange}, {name}: {error}");
            match error {
                Error::InvalidShare(cause) => assert!(cause.is::<mike_nike::KeyDefect>()),
                Error::MalformedShare(_) if !has_key_len => {}
                other => panic!("{exchange}, {name}: {other}"),
            }
        }
    }
}

#[tokio::test]
async fn each_invalid_key_is_refused_in_a_certificate() {
    for (ours, exchange) in all_sides() {
        for (name, key) in Vectors::of(set()).invalid_keys() {
            let mut peer = peer(&ours, exchange);
            peer.chain = pki::certify_hybrid(&ours.peer_leaf(), set(), &[9; 32], &key);
            let refusal = ours.refusal(peer).await;
            assert!(
                matches!(
                    refusal,
                    (
                        Error::InvalidCertifiedKey(KeyError::InvalidPublicKey(_)),
                        BadCertificate
                    )
                ),
                "{exchange}, {name}: {refusal:?}"
            );
        }
    }
}

#[tokio::test]
async fn a_plain_key_is_in_no_certificate_of_ours_or_of_a_peer() {
    let key = SecretKey::generate(set(), Plain).unwrap();
    let public = key.public_key().unwrap().to_bytes();
    let chain = pki::certify_bytes(&pki::server_leaf(), set(), &public);
    let message = Identity::new(chain, key).unwrap_err().to_string();
    assert!(message.contains("only beside X25519"), "{message}");

    for (ours, exchange) in all_sides() {
        let mut peer = peer(&ours, exchange);
        peer.chain = pki::certify_bytes(&ours.peer_leaf(), set(), &public);
        let refusal = ours.refusal(peer).await;
        assert!(
            matches!(
                refusal,
                (
                    Error::InvalidCertifiedKey(KeyError::NeedsHybrid(_)),
                    BadCertificate
                )
            ),
            "{exchange}: {refusal:?}"
        );
    }
}

#[tokio::test]
async fn a_client_certificate_does_not_make_a_client_offer_it() {
    let client = Connector::builder(pki::roots()).identity(client_identity());
    let connector = client.background_refill(false).build().unwrap();
    let acceptor = server_as(server_identity()).build().unwrap();
    let (client, server) = attempt(&connector, &acceptor).await;
    assert!(client.unwrap_err().is_no_common_set());
    assert!(matches!(server, Err(Error::NoCommonSet)));
}

#[test]
fn settings_that_leave_out_x25519_are_refused_with_that_cause() {
    let client = || client().sets([set()]);
    let server = || server_as(server_identity());
    for error in [
        client().exchanges([Exchange::Csidh]).build().unwrap_err(),
        client().key_kinds([Plain]).build().unwrap_err(),
        server().exchanges([Exchange::Csidh]).build().unwrap_err(),
        server().key_kinds([Plain]).build().unwrap_err(),
    ] {
        assert!(matches!(error, ConfigError::NeedsX25519(_)), "{error}");
    }
}

#[tokio::test]
async fn a_saved_server_is_known_to_the_next_process() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("known.pem");
    let acceptor = server_as(server_identity()).build().unwrap();
    let [first, next] = [(); 2].map(|()| {
        let client = client().key_policy(KeyPolicy::pooled(1, LONG));
        client.sets([set()]).build().unwrap()
    });
    connect(&first, &acceptor).await;
    first.save_known_servers(&path).unwrap();

    assert_eq!(next.load_known_servers(&path).unwrap(), 1);
    next.prepare(&localhost()).unwrap();
    connect(&next, &acceptor).await;
    assert_eq!(next.stats().prepared_secrets, 1);

    let not_naming_it = client().build().unwrap();
    assert_eq!(not_naming_it.load_known_servers(&path).unwrap(), 0);
}

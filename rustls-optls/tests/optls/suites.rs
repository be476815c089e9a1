//! Every exchange with every kind of key, and how the two sides agree on one.

use csidh_nike::{KeyPolicy, ParameterSet};
use rustls::HandshakeKind;
use rustls_optls::Exchange::{self, Csidh, MlKem, X25519Csidh};
use rustls_optls::KeyKind::{self, Hybrid, Plain};
use rustls_optls::nike::Set;
use rustls_optls::{Acceptor, Authentication, Connector, Error, Identity, PinnedKey, Trust};

use crate::support::foreign::Foreign;
use crate::support::link::Link;
use crate::support::pki::{self, SUITES};
use crate::support::stepped::{Handshake, resumes};
use crate::support::*;

fn suite_of(connector: &Connector, acceptor: &Acceptor) -> (Exchange, KeyKind) {
    let [client, server] = Handshake::run(connector, acceptor).negotiated();
    assert_eq!(client.suite, server.suite);
    let suite = client.suite.unwrap();
    (suite.exchange(), suite.key_kind())
}

fn was_retried(connector: &Connector, acceptor: &Acceptor) -> bool {
    let kind = (Handshake::run(connector, acceptor).client.connection()).handshake_kind();
    kind == Some(HandshakeKind::FullWithHelloRetryRequest)
}

#[tokio::test]
async fn each_suite_interoperates_with_a_peer_written_from_the_protocol() {
    for (exchange, kind) in SUITES {
        let [of_server, of_client] = pki::identities(kind);
        let foreign = |leaf| Foreign::in_suite(pki::set(), &leaf, exchange, kind);
        for mutual in [false, true] {
            let connector = client().exchanges([exchange]).identity(of_client.clone());
            let mut peer = foreign(pki::server_leaf());
            peer.demands_certificate = mutual;
            let (connector, (near, far)) = (connector.build().unwrap(), Link::pair());
            let (ours, theirs) =
                tokio::join!(connector.connect(localhost(), near), peer.accept(far));
            talk(&mut ours.unwrap(), &mut theirs.unwrap()).await;

            let mut builder = server_as(of_server.clone());
            if mutual {
                builder = builder.require_client_certificates(pki::roots());
            }
            let (acceptor, (near, far)) = (builder.build().unwrap(), Link::pair());
            let peer = foreign(pki::client_leaf());
            let (ours, theirs) = tokio::join!(acceptor.accept(near, None), peer.connect(far));
            talk(&mut ours.unwrap(), &mut theirs.unwrap()).await;
        }
    }
}

/// A retry, client certificates, pins, a fallback that must stay unused, a prepared secret and a ticket.
fn go_through_every_feature(set: impl Into<Set>, exchange: Exchange, kind: KeyKind) {
    let set = set.into();
    let [of_server, of_client] =
        [pki::server_leaf(), pki::client_leaf()].map(|leaf| pki::issue_kind(&leaf, set, kind));
    let pinning = |identity| Trust::roots(pki::roots()).with_pinned_keys([pin(identity)]);
    let acceptor = server_as(of_server.clone())
        .exchanges([exchange])
        .require_client_certificates(pinning(&of_client))
        .fallback(pki::ordinary_server("localhost"))
        .build()
        .unwrap();
    let connector = client_trusting(pinning(&of_server))
        .sets([pki::other_set().into(), set])
        .key_policy(KeyPolicy::pooled(1, LONG))
        .identity(of_client.clone())
        .resumption(true)
        .build()
        .unwrap();

    for peer in [Authentication::Mac, Authentication::Ticket] {
        for side in Handshake::run(&connector, &acceptor).negotiated() {
            let suite = side.suite.unwrap();
            assert_eq!((suite.exchange(), suite.key_kind()), (exchange, kind));
            assert_eq!((suite.set(), side.peer), (set, peer));
        }
    }
    // Another list of certificates drops the tickets, and keeps the known server.
    connector
        .reload(pinning(&of_server), [of_client.clone(), of_client.clone()])
        .unwrap();
    connector.prepare(&localhost()).unwrap();
    assert!(!resumes(&connector, &acceptor));
    assert_eq!(connector.stats().prepared_secrets, 1);
}

fn pin(identity: &Identity) -> PinnedKey {
    let info = rustls_pq::CertificateInfo::from_der(&identity.chain()[0]).unwrap();
    PinnedKey::decode(&info.public_key.der, None).unwrap()
}

#[test]
fn each_suite_works_with_every_feature() {
    for (exchange, kind) in SUITES {
        go_through_every_feature(pki::set(), exchange, kind);
    }
}

#[test]
fn each_young_set_works_with_every_feature() {
    for set in Set::all().filter(|set| set.needs_x25519()) {
        for &exchange in Exchange::DEFAULT {
            go_through_every_feature(set, exchange, Hybrid);
        }
    }
}

#[test]
fn the_default_set_works_and_its_shares_have_no_point_seed() {
    go_through_every_feature(ParameterSet::default(), MlKem, Hybrid);
    let identity = pki::issue_kind(&pki::server_leaf(), ParameterSet::default(), Plain);
    let acceptor = server_as(identity).exchanges([Csidh]);
    let connector = client().sets([ParameterSet::default()]).build().unwrap();
    let handshake = Handshake::run(&connector, &acceptor.build().unwrap());
    // The point seed ends the share of the second hello.
    let hello = &handshake.client.sent.concat();
    let len = ParameterSet::default().public_key_len();
    let header = [[0xfe, 0x8f], (len as u16).to_be_bytes()].concat();
    let end = hello.windows(4).position(|w| w == header).unwrap() + 4 + len;
    assert_eq!(hello[end - 2..end], [0, 0]);
    assert_eq!(handshake.negotiated()[0].peer, Authentication::Mac);
}

#[test]
#[ignore = "takes minutes; the release checks run it"]
fn release_each_set_completes_a_handshake() {
    for set in ParameterSet::all() {
        // The larger sets take too long for more than the first suite, whose shares and keys are the longest.
        let count = if set.prime_bits() <= 2048 {
            SUITES.len()
        } else {
            1
        };
        for &(exchange, kind) in &SUITES[..count] {
            let acceptor = server_as(pki::issue_kind(&pki::server_leaf(), set, kind));
            let connector = client().sets([set]).exchanges([exchange]).build().unwrap();
            let found = suite_of(&connector, &acceptor.build().unwrap());
            assert_eq!(found, (exchange, kind), "{set}");
        }
    }
}

#[test]
fn the_strongest_suite_that_both_allow_is_chosen() {
    let ([plain, _], [hybrid, _]) = (pki::identities(Plain), pki::identities(Hybrid));
    let both = || server_as(plain.clone()).identity(hybrid.clone());
    let pinning_plain = client_trusting(Trust::pinned_keys([pin(&plain)]));
    for (connector, acceptor, expected) in [
        (client(), both(), (MlKem, Hybrid)),
        (client(), server(), (MlKem, Plain)),
        (client().exchanges([Csidh, MlKem]), both(), (Csidh, Plain)),
        (client().key_kinds([Plain]), both(), (MlKem, Plain)),
        (pinning_plain, both(), (MlKem, Plain)),
        (
            client(),
            both().exchanges([Csidh, X25519Csidh]),
            (X25519Csidh, Hybrid),
        ),
        (
            client().exchanges([Csidh, MlKem]),
            both().key_kinds([Hybrid]),
            (MlKem, Hybrid),
        ),
    ] {
        let found = suite_of(&connector.build().unwrap(), &acceptor.build().unwrap());
        assert_eq!(found, expected);
    }
}

#[test]
fn without_a_suite_in_common_both_sides_say_so() {
    let [hybrid, _] = pki::identities(Hybrid);
    for (connector, acceptor) in [
        (client().key_kinds([Hybrid]), server()),
        (client().exchanges([Csidh]), server_as(hybrid)),
        (client().exchanges([MlKem]), server().exchanges([Csidh])),
        (client(), classical_server()),
        (classical_client(), server()),
    ] {
        let handshake = Handshake::run(&connector.build().unwrap(), &acceptor.build().unwrap());
        for error in [handshake.client.error(), handshake.server.error()].map(Option::unwrap) {
            assert!(
                error.is_no_common_set() && !error.is_overloaded(),
                "{error}"
            );
        }
    }
    assert!(server().key_kinds([Hybrid]).build().is_err());
    let impossible = client().key_kinds([Hybrid]).exchanges([Csidh]);
    assert!(impossible.build().is_err());
}

#[test]
fn a_server_that_wants_hybrid_keys_gets_no_plain_client_certificate() {
    let [hybrid, _] = pki::identities(Hybrid);
    let strict = server_as(hybrid).key_kinds([Hybrid]);
    let acceptor = (strict.require_client_certificates(pki::roots()).build()).unwrap();
    let connector = client().identity(pki::client_identity()).build().unwrap();
    let (handshake, warned) = warnings::during(|| Handshake::run(&connector, &acceptor));
    assert!(matches!(
        handshake.server.error(),
        Some(Error::Tls(rustls::Error::NoCertificatesPresented))
    ));
    assert!(warned.contains("none of ours is in the negotiated set, ctidh-512"));
    assert!(
        acceptor
            .check_client(pki::client_identity().chain())
            .is_err()
    );
}

#[test]
fn a_retry_keeps_the_clients_key() {
    let acceptor = server().exchanges([Csidh]).build().unwrap();
    let connector = client().build().unwrap();
    assert!(was_retried(&connector, &acceptor));
    assert_eq!(connector.stats().pool_misses, 1);
}

#[test]
fn under_ml_kem_a_server_makes_a_key_only_for_a_clients_certificate() {
    let connector = client().build().unwrap();
    for (builder, keys) in [
        (server(), 0),
        (server().request_client_certificates(pki::roots()), 1),
    ] {
        let acceptor = builder.build().unwrap();
        assert!(!resumes(&connector, &acceptor));
        assert_eq!(acceptor.stats().pool_misses, keys);
    }
    let acceptor = server().exchanges([MlKem]).build().unwrap();
    acceptor.prepare().unwrap();
    assert_eq!(acceptor.stats().keys_ready, 0);
}

#[test]
fn the_classical_baseline_has_no_set_and_is_still_optls() {
    let acceptor = classical_server().require_client_certificates(pki::roots());
    let connector = classical_client().identity(pki::classical(&pki::client_leaf()));
    let (connector, acceptor) = (connector.build().unwrap(), acceptor.build().unwrap());
    for expected in ["OPTLS with x25519", "OPTLS with x25519, resumed"] {
        for side in Handshake::run(&connector, &acceptor).negotiated() {
            assert_eq!((side.to_string().as_str(), side.set), (expected, None));
        }
    }
}

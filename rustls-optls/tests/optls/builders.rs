//! What users of rustls expect of a config.

use csidh_nike::{ParameterSet, SecretKey};
use rustls::crypto::{CryptoProvider, aws_lc_rs};
use rustls::{AlertDescription, HandshakeKind, RootCertStore};
use rustls_optls::{Authentication, ConfigError, Connector, Error, Identity, Phase, Trust};
use rustls_pq::{Leaf, SigningKey, Validity};

use crate::support::foreign::Foreign;
use crate::support::link::Link;
use crate::support::pki::CA;
use crate::support::probes::Phases;
use crate::support::*;

fn assert_presented(stream: &ClientStream, identity: &Identity) {
    assert_eq!(
        stream.get_ref().1.peer_certificates(),
        Some(identity.chain())
    );
}

#[tokio::test]
async fn both_sides_tell_what_was_negotiated() {
    let [client, server] = negotiate(&client().build().unwrap(), &server().build().unwrap()).await;
    assert_eq!(client.to_string(), "OPTLS with ctidh-512");
    assert_eq!(
        (client.peer, server.peer),
        (Authentication::Mac, Authentication::Anonymous)
    );
    assert_eq!((server.set, server.resumed), (Some(pki::set()), false));
}

#[tokio::test]
async fn the_defaults_agree_on_the_default_set() {
    let identity = pki::issue(&CA, &pki::server_leaf(), ParameterSet::default());
    let connector = Connector::builder(pki::roots())
        .background_refill(false)
        .handshake_timeout(LONG);
    let (stream, _) = connect(
        &connector.build().unwrap(),
        &server_as(identity).build().unwrap(),
    )
    .await;
    assert_eq!(
        stream.get_ref().1.handshake_kind(),
        Some(HandshakeKind::Full)
    );
}

#[tokio::test]
async fn each_cipher_suite_interoperates_with_a_foreign_peer() {
    let stock = aws_lc_rs::default_provider();
    for &suite in stock
        .cipher_suites
        .iter()
        .filter(|suite| suite.tls13().is_some())
    {
        let provider = CryptoProvider {
            cipher_suites: vec![suite],
            ..stock.clone()
        };
        let client = client()
            .crypto_provider(provider.clone())
            .identity(pki::client_identity());
        let mut peer = Foreign::new(pki::set(), &pki::server_leaf());
        peer.demands_certificate = true;
        let (connector, (near, far)) = (client.build().unwrap(), Link::pair());
        let (ours, theirs) = tokio::join!(connector.connect(localhost(), near), peer.accept(far));
        let mut ours = ours.unwrap();
        talk(&mut ours, &mut theirs.unwrap()).await;
        assert_eq!(ours.get_ref().1.negotiated_cipher_suite(), Some(suite));

        let server = server()
            .crypto_provider(provider)
            .require_client_certificates(pki::roots());
        let peer = Foreign::new(pki::set(), &pki::client_leaf());
        let (acceptor, (near, far)) = (server.build().unwrap(), Link::pair());
        let (ours, theirs) = tokio::join!(acceptor.accept(near, None), peer.connect(far));
        let mut ours = ours.unwrap();
        talk(&mut ours, &mut theirs.unwrap()).await;
        assert_eq!(ours.get_ref().1.negotiated_cipher_suite(), Some(suite));
    }
}

#[tokio::test]
async fn alpn_follows_the_servers_order() {
    let connector = client().alpn_protocols(["http/1.1", "h2"]).build().unwrap();
    let acceptor = server().alpn_protocols(["h2", "http/1.1"]).build().unwrap();
    let (client, server) = connect(&connector, &acceptor).await;
    assert_eq!(client.get_ref().1.alpn_protocol(), Some(&b"h2"[..]));
    assert_eq!(server.get_ref().1.alpn_protocol(), Some(&b"h2"[..]));
}

#[tokio::test]
async fn the_name_and_the_clients_sets_choose_the_certificate() {
    let (small, large) = (pki::set(), pki::other_set());
    let wildcard = Leaf::server(["*.example.com"]).unwrap();
    let identities = [
        pki::issue(&CA, &Leaf::server(["127.0.0.1"]).unwrap(), small),
        pki::issue(&CA, &wildcard, small),
        pki::issue(&CA, &wildcard, large),
    ];
    let server = server_as(identities[0].clone()).identity(identities[1].clone());
    let acceptor = server.identity(identities[2].clone()).build().unwrap();
    for (name, sets, expected) in [
        ("127.0.0.1", [small, large], 0),
        ("WWW.example.com", [small, large], 1),
        ("www.example.com", [large, small], 2),
    ] {
        let (connector, (near, far)) = (client().sets(sets).build().unwrap(), Link::pair());
        let (client, _server) = tokio::join!(
            connector.connect(name.try_into().unwrap(), near),
            acceptor.accept(far, None)
        );
        assert_presented(&client.unwrap(), &identities[expected]);
    }
}

#[tokio::test]
async fn a_small_set_is_offered_only_when_named() {
    let connector = Connector::builder(pki::roots())
        .background_refill(false)
        .handshake_timeout(LONG);
    let (client, server) = attempt(&connector.build().unwrap(), &server().build().unwrap()).await;
    assert!(matches!(server, Err(Error::NoCommonSet)));
    assert_eq!(alert(client).await, AlertDescription::HandshakeFailure);
}

#[tokio::test]
async fn intermediates_are_sent_and_verified() {
    let key = SigningKey::generate(Default::default()).unwrap();
    let issuing = CA
        .intermediate(key, "Issuing CA", Validity::days(1).unwrap())
        .unwrap();
    let identity = pki::issue(&issuing, &pki::server_leaf(), pki::set());
    assert_eq!(identity.chain().len(), 2);
    let acceptor = server_as(identity.clone()).build().unwrap();
    assert_presented(
        &connect(&client().build().unwrap(), &acceptor).await.0,
        &identity,
    );
}

#[tokio::test]
async fn a_pinned_key_needs_no_authority_unless_roots_are_given() {
    let identity = pki::issue(
        &pki::authority("Unknown CA"),
        &pki::server_leaf(),
        pki::set(),
    );
    let pins = [pki::key_of(&identity)];
    let acceptor = server_as(identity).build().unwrap();
    connect(
        &client_trusting(Trust::pinned_keys(pins.clone()))
            .build()
            .unwrap(),
        &acceptor,
    )
    .await;

    let both = client_trusting(Trust::roots(pki::roots()).with_pinned_keys(pins));
    let (_, server) = attempt(&both.build().unwrap(), &acceptor).await;
    assert_eq!(alert(server).await, AlertDescription::UnknownCA);
}

#[tokio::test]
async fn a_swap_affects_only_later_handshakes() {
    let phases = Phases::default();
    let (connector, acceptor) = (
        client().build().unwrap(),
        server().on_phase(phases.observer()).build().unwrap(),
    );
    let renewed = pki::issue(&CA, &pki::server_leaf(), pki::set());
    phases.hold(Phase::KeyExchange);
    let swap = async {
        until(|| phases.count(Phase::KeyExchange) == 1).await;
        acceptor.set_identities([renewed.clone()]).unwrap();
        phases.hold(None);
    };
    let ((during, _), ()) = tokio::join!(connect(&connector, &acceptor), swap);
    assert_presented(&during, &pki::server_identity());

    assert!(matches!(
        acceptor.set_identities([]),
        Err(ConfigError::NoCertificate)
    ));
    assert_presented(&connect(&connector, &acceptor).await.0, &renewed);
}

#[test]
fn an_identity_needs_its_own_csidh_key() {
    let new = |chain: &[_], set| {
        Identity::new(chain.to_vec(), SecretKey::generate(set).unwrap()).unwrap_err()
    };
    let identity = pki::server_identity();
    assert!(matches!(
        new(identity.chain(), pki::set()),
        ConfigError::KeyMismatch
    ));
    assert!(matches!(
        new(identity.chain(), pki::other_set()),
        ConfigError::KeyMismatch
    ));
    assert!(matches!(new(&CA.chain(), pki::set()), ConfigError::Leaf(_)));
    assert!(matches!(new(&[], pki::set()), ConfigError::NoCertificate));
}

#[test]
fn settings_that_cannot_work_are_refused() {
    let pinned = Trust::pinned_keys([pki::key_of(&pki::server_identity())]);
    let list = CA.revoke(
        &pki::server_identity().chain()[..1],
        None,
        Validity::days(1).unwrap(),
    );
    let no_suites = CryptoProvider {
        cipher_suites: vec![],
        ..aws_lc_rs::default_provider()
    };
    for (builder, cause) in [
        (client().sets(Vec::<ParameterSet>::new()), "no suite"),
        (client().alpn_protocols([""]), "ALPN"),
        (client().crypto_provider(no_suites), "cipher suite"),
        (client_trusting(RootCertStore::empty()), "no root"),
        (
            client_trusting(Trust::pinned_keys(Vec::<csidh_nike::PublicKey>::new())),
            "keys is empty",
        ),
        (
            client_trusting(pinned.clone().with_revocation_lists(list).unwrap()),
            "need roots",
        ),
        (
            client_trusting(pinned).allow_fallback(pki::ordinary_verifier()),
            "pinned keys",
        ),
    ] {
        let message = builder.build().unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}

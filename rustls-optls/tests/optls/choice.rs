//! Which of several certificates each side presents.

use std::time::{Duration, SystemTime};

use rustls_optls::{Connector, Identity, KeyKind};
use rustls_pq::{Leaf, Validity};

use crate::support::link::Link;
use crate::support::pki::{self, CA};
use crate::support::stepped::Handshake;
use crate::support::*;

fn expired(leaf: Leaf) -> Leaf {
    let days_ago = |days: u64| SystemTime::now() - Duration::from_hours(24 * days);
    leaf.with_validity(Validity::between(days_ago(2), days_ago(1)).unwrap())
}

#[tokio::test]
async fn a_server_presents_the_better_certificate_in_either_order() {
    let name = "www.example.com";
    let [exact, wildcard] = [name, "*.example.com"].map(|name| Leaf::server([name]).unwrap());
    let issue = |leaf: &Leaf| pki::issue(&CA, leaf, pki::set());
    let in_other_set = pki::issue(&CA, &exact, pki::other_set());
    let stale = issue(&expired(exact.clone()));
    let exact = issue(&exact);
    let wildcard = issue(&wildcard);
    for (better, worse) in [
        (&exact, &wildcard),
        (&exact, &stale),
        (&wildcard, &stale),
        (&in_other_set, &stale),
    ] {
        for (first, second) in [(better, worse), (worse, better)] {
            let acceptor = server_as(first.clone()).identity(second.clone());
            let connector = client().sets([pki::set(), pki::other_set()]);
            let connector = connector.build().unwrap();
            let acceptor = acceptor.build().unwrap();
            let ((near, far), name) = (Link::pair(), name.try_into().unwrap());
            let (client, _) =
                tokio::join!(connector.connect(name, near), acceptor.accept(far, None));
            let (_, connection) = client.unwrap().into_inner();
            assert_eq!(connection.peer_certificates(), Some(better.chain()));
        }
    }
}

#[test]
fn a_client_presents_a_valid_certificate_of_a_ca_that_the_server_names() {
    let other_ca = pki::authority("Another CA");
    let foreign = pki::issue(&other_ca, &pki::client_leaf(), pki::set());
    let stale = pki::issue(&CA, &expired(pki::client_leaf()), pki::set());
    let ([_, plain], [_, hybrid]) = (
        pki::identities(KeyKind::Plain),
        pki::identities(KeyKind::Hybrid),
    );
    let holding = |identities: &[&Identity]| -> Connector {
        let identities = identities.iter().copied().cloned();
        (identities
            .fold(client(), |builder, own| builder.identity(own))
            .build())
        .unwrap()
    };
    for (identities, roots, expected) in [
        ([&foreign, &stale, &plain], pki::roots(), &plain),
        (
            [&plain, &stale, &foreign],
            other_ca.root_store().unwrap(),
            &foreign,
        ),
        ([&plain, &hybrid, &foreign], pki::roots(), &hybrid),
    ] {
        let acceptor = server().require_client_certificates(roots).build().unwrap();
        let handshake = Handshake::run(&holding(&identities), &acceptor);
        let presented = handshake.server.connection().peer_certificates();
        assert_eq!(presented, Some(expected.chain()));
    }
}

#[test]
fn each_side_warns_of_a_certificate_that_is_for_the_other() {
    let [of_server, of_client] = pki::identities(KeyKind::Plain);
    let (_, warned) = warnings::during(|| server_as(of_client).build().unwrap());
    assert!(warned.contains("is not a server's"), "{warned}");
    let (_, warned) = warnings::during(|| client().identity(of_server).build().unwrap());
    assert!(warned.contains("is not a client's"), "{warned}");
}

#[tokio::test]
async fn a_client_without_a_name_gets_the_certificate_of_the_address_that_it_reached() {
    let addresses = ["192.0.2.1", "192.0.2.2"];
    let [first, second] =
        addresses.map(|name| pki::issue(&CA, &Leaf::server([name]).unwrap(), pki::set()));
    let acceptor = server().identity(first).identity(second).build().unwrap();
    for (name, reached) in [
        ("192.0.2.2", "192.0.2.2".parse().ok()),
        ("192.0.2.2", "::ffff:192.0.2.2".parse().ok()),
        ("192.0.2.1", None::<std::net::IpAddr>),
        ("localhost", "192.0.2.2".parse().ok()),
    ] {
        let (near, far) = Link::pair();
        let connector = client().build().unwrap();
        let connecting = connector.connect(name.try_into().unwrap(), near);
        let (client, _) = tokio::join!(connecting, acceptor.accept_at(far, None, reached));
        assert!(client.is_ok(), "{name} at {reached:?}: {:?}", client.err());
    }
}

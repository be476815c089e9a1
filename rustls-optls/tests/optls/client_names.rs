//! Letting clients in by name.

use std::sync::Arc;

use rustls::AlertDescription;
use rustls_optls::{AcceptorBuilder, Error, TicketKeys};
use rustls_pq::{Authority, Leaf, SignatureAlgorithm, SigningKey, Validity};
use x509_cert::ext::pkix::NameConstraints;
use x509_cert::ext::pkix::constraints::name::GeneralSubtree;
use x509_cert::ext::pkix::name::GeneralName;

use crate::support::*;

fn allowing(names: &[&str]) -> AcceptorBuilder {
    let builder = server().require_client_certificates(pki::roots());
    builder.allow_client_names(names.iter().copied())
}

#[test]
fn a_name_must_be_the_certificates_own() {
    let key = csidh_nike::SecretKey::generate(pki::set()).unwrap();
    let key = key.public_key().unwrap().to_spki_der().into();
    let admits = |allowed: &[&str], leaf: &Leaf| {
        let chain = pki::CA.issue(leaf, &key).unwrap();
        match allowing(allowed).build().unwrap().check_client(&chain) {
            Err(Error::NotAuthorized) => false,
            outcome => outcome.map(|()| true).unwrap(),
        }
    };
    assert!(admits(&["bob", "alice"], &pki::client_leaf()));
    for others in [&["bob"][..], &["alic"], &["CN=alice"], &["*"], &[]] {
        assert!(!admits(others, &pki::client_leaf()), "{others:?}");
    }

    let person = Leaf::client("Alice Smith").unwrap();
    assert!(admits(&["Alice Smith"], &person) && !admits(&["alice smith"], &person));

    let host = format!("{:060}.example", 0);
    for long in [
        format!("spiffe://{host}/alice"),
        host,
        "spiffe://a/b".into(),
    ] {
        assert!(admits(&[&long], &Leaf::client(&long).unwrap()));
    }

    for (own, allowed, expected) in [
        ("db.example.com", "DB.Example.com", true),
        ("db.example.com", "example.com", false),
        ("db.example.com", "*.example.com", false),
        ("*.example.com", "db.example.com", false),
        ("::1", "0:0:0:0:0:0:0:1", true),
    ] {
        let leaf = Leaf::client(own).unwrap();
        assert_eq!(admits(&[allowed], &leaf), expected, "{own}, {allowed}");
    }
}

#[test]
fn names_and_a_hook_must_both_agree_in_either_order() {
    let strict = || server().require_client_certificates(pki::roots());
    for builder in [
        allowing(&["alice"]).authorize_clients(|_| false),
        allowing(&["bob"]).authorize_clients(|_| true),
        strict()
            .authorize_clients(|_| false)
            .allow_client_names(["alice"]),
    ] {
        let outcome = builder
            .build()
            .unwrap()
            .check_client(pki::client_identity().chain());
        assert!(matches!(outcome, Err(Error::NotAuthorized)));
    }
    assert!(server().allow_client_names(["alice"]).build().is_err());
}

#[tokio::test]
async fn a_shared_ticket_gets_nobody_past_another_servers_names() {
    let keys = Arc::new(TicketKeys::generate().unwrap());
    let replica = |name| allowing(&[name]).ticketer(keys.clone()).build().unwrap();
    let alice = client().resumption(true).identity(pki::client_identity());
    let alice = alice.build().unwrap();
    connect(&alice, &replica("alice")).await;
    assert!(negotiate(&alice, &replica("alice")).await[1].resumed);

    let (client, server) = attempt(&alice, &replica("bob")).await;
    assert!(matches!(server, Err(Error::NotAuthorized)));
    assert_eq!(alert(client).await, AlertDescription::AccessDenied);
}

#[tokio::test]
async fn a_list_of_names_admits_no_anonymous_client() {
    let builder = server().request_client_certificates(pki::roots());
    let builder = builder.fallback(pki::ordinary_server("localhost"));
    let acceptor = builder.allow_client_names(["alice"]).build().unwrap();
    assert!(acceptor.check_client(&[]).is_err());
    let (_, outcome) = attempt(&client().build().unwrap(), &acceptor).await;
    assert!(outcome.is_err());

    let (near, far) = link::Link::pair();
    let ordinary = pki::ordinary_client(&rustls::version::TLS13);
    let (_, outcome) = tokio::join!(
        ordinary.connect(localhost(), near),
        acceptor.accept(far, None)
    );
    assert!(outcome.is_err());
    connect(
        &client().identity(pki::client_identity()).build().unwrap(),
        &acceptor,
    )
    .await;
}

pub fn subtree(name: &str) -> Vec<GeneralSubtree> {
    vec![GeneralSubtree {
        base: GeneralName::DnsName(der::asn1::Ia5String::new(name).unwrap()),
        minimum: 0,
        maximum: None,
    }]
}

/// An intermediate below the tests' CA.
pub fn constrained(constraints: &NameConstraints) -> Authority {
    let key = SigningKey::generate(SignatureAlgorithm::Ed25519).unwrap();
    let free = pki::CA
        .intermediate(key, "Team", Validity::days(1).unwrap())
        .unwrap();
    let certificate = pki::edited(free.certificate(), |content| {
        let extension = x509_cert::ext::Extension {
            extn_id: <NameConstraints as der::oid::AssociatedOid>::OID,
            critical: true,
            extn_value: der::asn1::OctetString::new(der::Encode::to_der(constraints).unwrap())
                .unwrap(),
        };
        content.extensions.get_or_insert_default().push(extension);
    });
    let key = SigningKey::from_der(&free.key().to_der()).unwrap();
    Authority::load(&[certificate], key).unwrap()
}

#[test]
fn below_name_constraints_only_the_names_count_that_they_vouch_for() {
    let only_team = constrained(&NameConstraints {
        permitted_subtrees: Some(subtree("team.example")),
        excluded_subtrees: None,
    });
    let all_but_corp = constrained(&NameConstraints {
        permitted_subtrees: None,
        excluded_subtrees: Some(subtree("corp.example")),
    });
    let key = csidh_nike::SecretKey::generate(pki::set()).unwrap();
    let key = key.public_key().unwrap().to_spki_der().into();
    let uri = format!("spiffe://corp.example/{:060}", 0);
    for (ca, name, counts) in [
        (&only_team, "db.team.example", true),
        (&only_team, "admin@corp.example", false),
        (&only_team, "192.0.2.1", false),
        (&only_team, &uri, false),
        (&all_but_corp, "db.team.example", true),
        (&all_but_corp, "192.0.2.1", true),
        (&all_but_corp, "admin@corp.example", false),
    ] {
        let chain = ca.issue(&Leaf::client(name).unwrap(), &key).unwrap();
        // A client may leave out the CA that the server trusts.
        for (roots, chain) in [
            (pki::roots(), &chain[..]),
            (ca.root_store().unwrap(), &chain[..1]),
        ] {
            let builder = server().require_client_certificates(roots);
            let acceptor = builder.allow_client_names([name]).build().unwrap();
            let refused = matches!(acceptor.check_client(chain), Err(Error::NotAuthorized));
            assert_eq!(refused, !counts, "{name}");
            assert_eq!(acceptor.client_names(chain) == [name], counts, "{name}");
        }
    }
}

#[test]
fn a_serial_number_of_22_bytes_is_named_and_revoked() {
    let key = csidh_nike::SecretKey::generate(pki::set()).unwrap();
    let key = key.public_key().unwrap().to_spki_der().into();
    let chain = [pki::edited(
        &pki::CA.issue(&pki::client_leaf(), &key).unwrap()[0],
        |content| {
            content.serial_number = der::Any::new(der::Tag::Integer, [0x11; 22]).unwrap();
        },
    )];
    allowing(&["alice"])
        .build()
        .unwrap()
        .check_client(&chain)
        .unwrap();

    let day = Validity::days(1).unwrap();
    let list = pki::CA.revoke(&chain, None, day).unwrap();
    let renewed = pki::CA.revoke(&[], Some(&list), day).unwrap();
    let trust = rustls_optls::Trust::roots(pki::roots()).with_revocation_lists([renewed]);
    let acceptor = server()
        .require_client_certificates(trust.unwrap())
        .build()
        .unwrap();
    let revoked = rustls::CertificateError::Revoked.into();
    assert!(matches!(acceptor.check_client(&chain), Err(Error::Tls(error)) if error == revoked));
}

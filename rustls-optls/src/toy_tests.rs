//! The toy NIKE has an adapter and a row in the table, and nothing else. These tests show what that gives it.

use std::time::Duration;

use rustls_pq::{Authority, Leaf, SignatureAlgorithm};

use crate::nike::{KeyError, KeyPolicy, Options, PublicKey, SecretKey, Set};
use crate::{Acceptor, Authentication, Connector, Exchange, Identity, KeyKind, Negotiated};

fn toy() -> Set {
    "toy".parse().unwrap()
}

/// A certificate and its key, which have both been through their files.
fn certify(ca: &Authority, leaf: &Leaf, kind: KeyKind) -> Result<Identity, crate::ConfigError> {
    let key = SecretKey::generate(toy(), kind).unwrap();
    let public = key.public_key().unwrap().to_spki_pem();
    let public = PublicKey::decode(public.as_bytes(), None).unwrap();
    public.validate(&Options::default()).unwrap();
    let chain = ca.issue(leaf, &public.to_spki_der().into()).unwrap();
    Identity::from_pem(
        optls_files::to_pem("CERTIFICATE", &chain[0]),
        key.to_pkcs8_pem(),
    )
}

fn authority() -> Authority {
    Authority::generate(SignatureAlgorithm::Ed25519, "CA").unwrap()
}

#[tokio::test]
async fn it_is_certified_pooled_and_remembered_in_each_exchange() {
    let ca = authority();
    let server = certify(&ca, &Leaf::server(["localhost"]).unwrap(), KeyKind::Hybrid).unwrap();
    let client = certify(&ca, &Leaf::client("alice").unwrap(), KeyKind::Hybrid).unwrap();
    for &exchange in Exchange::DEFAULT {
        let acceptor = Acceptor::builder(server.clone())
            .require_client_certificates(ca.root_store().unwrap())
            .background_refill(false);
        let acceptor = acceptor.build().unwrap();
        let connector = Connector::builder(ca.root_store().unwrap())
            .sets([toy()])
            .exchanges([exchange])
            .identity(client.clone())
            .key_policy(KeyPolicy::pooled(1, Duration::from_hours(1)))
            .background_refill(false)
            .resumption(false);
        let connector = connector.build().unwrap();
        let name = rustls::pki_types::ServerName::try_from("localhost").unwrap();
        acceptor.prepare().unwrap();
        for _ in 0..2 {
            connector.prepare(&name).unwrap();
            let (near, far) = tokio::io::duplex(1 << 16);
            let both = tokio::try_join!(
                connector.connect(name.clone(), near),
                acceptor.accept(far, None)
            );
            let negotiated = Negotiated::from(both.unwrap().1.get_ref().1);
            assert_eq!(negotiated.peer, Authentication::Mac);
            assert_eq!(
                negotiated.suite.unwrap().to_string(),
                format!("toy, {exchange}, hybrid key")
            );
        }
        let stats = connector.stats();
        assert_eq!(
            (stats.pool_hits, stats.pool_misses, stats.prepared_secrets),
            (2, 0, 1)
        );
        assert_eq!(acceptor.stats().pool_hits, 2);
    }
}

#[test]
fn its_row_keeps_it_beside_x25519_and_out_of_the_default_offer() {
    let ca = authority();
    let refusal = certify(&ca, &Leaf::server(["localhost"]).unwrap(), KeyKind::Plain);
    assert!(
        refusal
            .unwrap_err()
            .to_string()
            .contains("only beside X25519")
    );
    let alone = Connector::builder(ca.root_store().unwrap()).sets([toy()]);
    assert!(alone.exchanges([Exchange::Csidh]).build().is_err());
    assert!(!Set::offered_by_default().contains(&toy()));
}

#[test]
fn its_invalid_keys_are_refused() {
    let key = SecretKey::generate(toy(), KeyKind::Plain).unwrap();
    let invalid = PublicKey::decode(b"00000001", Some(toy())).unwrap();
    let refusal = key.shared_secret(&Options::default(), &invalid);
    assert!(matches!(refusal, Err(KeyError::InvalidPublicKey(_))));
}

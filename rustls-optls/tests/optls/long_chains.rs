//! Every chain that can be issued and loaded works.

use optls_files::x509::{MAX_CHAIN_LEN, MAX_INTERMEDIATES};
use rustls_optls::{Acceptor, ConfigError, Identity};
use rustls_pq::{Authority, Error, Leaf, SignatureAlgorithm, SigningKey, Validity};

use crate::support::*;

fn below(ca: &Authority, name: &str) -> Result<Authority, Error> {
    let key = SigningKey::generate(SignatureAlgorithm::MlDsa87).unwrap();
    ca.intermediate(key, name, Validity::days(1).unwrap())
}

/// Connects twice, and says whether the second time was resumed.
async fn connect_under(ca: &Authority, server_leaf: &Leaf) -> bool {
    let roots = ca.root_store().unwrap();
    let acceptor = Acceptor::builder(pki::classical_under(ca, server_leaf))
        .require_client_certificates(roots.clone())
        .tickets(8)
        .handshake_timeout(LONG);
    let connector = (client_trusting(roots)
        .sets([rustls_optls::nike::Set::X25519])
        .resumption(true))
    .identity(pki::classical_under(ca, &pki::client_leaf()));
    let acceptor = acceptor.build().unwrap();
    let connector = connector.build().unwrap();
    connect(&connector, &acceptor).await;
    negotiate(&connector, &acceptor).await[1].resumed
}

#[tokio::test]
async fn both_sides_work_at_every_depth_that_is_issued() {
    let mut ca = Authority::generate(SignatureAlgorithm::MlDsa87, "Root").unwrap();
    for depth in 1..=MAX_INTERMEDIATES {
        ca = below(&ca, &format!("Level {depth}")).unwrap();
        assert_eq!(connect_under(&ca, &pki::server_leaf()).await, depth <= 2);
    }
    assert_eq!(below(&ca, "Too deep").err(), Some(Error::ChainTooDeep));

    // Each of these names takes 64 bytes.
    let leaf = |count| {
        let names = (0..count).map(|number| format!("{number:054}.example"));
        Leaf::server(["localhost".into()].into_iter().chain(names)).unwrap()
    };
    let key = rustls_optls::nike::SecretKey::generate(
        rustls_optls::nike::Set::X25519,
        rustls_optls::KeyKind::Hybrid,
    )
    .unwrap();
    let issue = |leaf| ca.issue(&leaf, &key.public_key().unwrap().to_spki_der().into());
    let len: usize = issue(leaf(10)).unwrap().iter().map(|der| der.len()).sum();
    let most = 10 + (MAX_CHAIN_LEN - len) / 64;
    connect_under(&ca, &leaf(most)).await;
    assert!(matches!(issue(leaf(most + 1)), Err(Error::TooLarge { .. })));
}

#[test]
fn a_longer_chain_from_elsewhere_is_not_loaded() {
    // An authority that does not know what is above it can go on issuing.
    let mut ca = pki::authority("Root");
    let mut intermediates = Vec::new();
    for depth in 0..=MAX_INTERMEDIATES {
        let key = SigningKey::generate(SignatureAlgorithm::Ed25519).unwrap();
        let copy = SigningKey::from_der(&key.to_der()).unwrap();
        let next = ca.intermediate(key, &format!("Level {depth}"), Validity::days(1).unwrap());
        intermediates.insert(0, next.unwrap().certificate().clone());
        ca = Authority::load(&intermediates[..1], copy).unwrap();
    }
    let load = |rest: &[_]| {
        let key = rustls_optls::nike::SecretKey::generate(
            rustls_optls::nike::Set::X25519,
            rustls_optls::KeyKind::Hybrid,
        )
        .unwrap();
        let chain = ca.issue(
            &pki::server_leaf(),
            &key.public_key().unwrap().to_spki_der().into(),
        );
        Identity::new([&chain.unwrap()[..1], rest].concat(), key)
    };
    assert!(matches!(
        load(&intermediates),
        Err(ConfigError::ChainTooDeep(7))
    ));
    let padding = vec![pki::CA.certificate().clone(); 20];
    assert!(matches!(load(&padding), Err(ConfigError::ChainTooLarge(_))));
}

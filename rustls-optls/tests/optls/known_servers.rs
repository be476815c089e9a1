//! Secrets prepared for servers that a client has met.

use csidh_nike::{KeyPolicy, SecretKey};
use rustls::AlertDescription;
use rustls_optls::{Acceptor, Connector, Identity};

use crate::support::link::Link;
use crate::support::*;

/// `localhost`, with the key of `alice` in the known answers.
const FILE_V1: &str = include_str!("../fixtures/known-servers-v1.pem");
const INVALID_KEY_V1: &str = include_str!("../fixtures/known-servers-invalid-key.pem");

fn remembering(count: usize) -> Connector {
    client()
        .key_policy(KeyPolicy::pooled(1, LONG))
        .known_servers(count)
        .build()
        .unwrap()
}

#[tokio::test]
async fn a_prepared_secret_is_used_once_and_only_if_servers_are_remembered() {
    let acceptor = server().build().unwrap();
    for (count, prepared) in [(1, 1), (0, 0)] {
        let connector = remembering(count);
        connect(&connector, &acceptor).await;
        connector.prepare(&localhost()).unwrap();
        for _ in 0..2 {
            connect(&connector, &acceptor).await;
        }
        let stats = connector.stats();
        assert_eq!(
            (stats.prepared_secrets, stats.pool_hits, stats.pool_misses),
            (prepared, 1, 2)
        );
    }
}

#[tokio::test]
async fn secrets_are_prepared_in_the_background() {
    let client = client()
        .key_policy(KeyPolicy::pooled(1, LONG))
        .background_refill(true);
    let (connector, acceptor) = (client.build().unwrap(), server().build().unwrap());
    connect(&connector, &acceptor).await;
    until(|| connector.stats().keys_ready == 2).await;
    connect(&connector, &acceptor).await;
    assert_eq!(connector.stats().prepared_secrets, 1);
}

#[tokio::test]
async fn a_changed_certificate_is_a_first_contact_and_then_known() {
    let (connector, acceptor) = (remembering(1), server().build().unwrap());
    connect(&connector, &acceptor).await;
    acceptor
        .set_identities([pki::issue(&pki::CA, &pki::server_leaf(), pki::set())])
        .unwrap();
    for prepared in [0, 1] {
        connector.prepare(&localhost()).unwrap();
        connect(&connector, &acceptor).await;
        assert_eq!(connector.stats().prepared_secrets, prepared);
    }
}

#[tokio::test]
async fn the_chain_of_a_known_key_is_verified_all_the_same() {
    let key = SecretKey::generate(pki::set()).unwrap();
    let public = key.public_key().unwrap().to_spki_der().into();
    let under = |ca: &rustls_pq::Authority| {
        let identity = Identity::new(ca.issue(&pki::server_leaf(), &public).unwrap(), key.clone());
        server_as(identity.unwrap()).build().unwrap()
    };
    let connector = remembering(1);
    connect(&connector, &under(&pki::CA)).await;
    connector.prepare(&localhost()).unwrap();
    let (_, server) = attempt(&connector, &under(&pki::authority("Another CA"))).await;
    assert_eq!(alert(server).await, AlertDescription::UnknownCA);
}

#[tokio::test]
async fn the_server_used_longest_ago_is_forgotten() {
    let leaf = rustls_pq::Leaf::server(["localhost", "example.com"]).unwrap();
    let acceptor = server_as(pki::issue(&pki::CA, &leaf, pki::set()))
        .build()
        .unwrap();
    let connector = remembering(1);
    connect(&connector, &acceptor).await;
    connector.prepare(&localhost()).unwrap();
    assert_eq!(connector.stats().keys_ready, 1);

    let ((near, far), other) = (Link::pair(), "example.com".try_into().unwrap());
    let (client, _server) =
        tokio::join!(connector.connect(other, near), acceptor.accept(far, None));
    assert!(client.is_ok());
    assert_eq!(connector.stats().keys_ready, 0);
}

/// Servers of one name, each with a key of its own.
fn replicas<const COUNT: usize>() -> [Acceptor; COUNT] {
    let identity = || pki::issue(&pki::CA, &pki::server_leaf(), pki::set());
    [(); COUNT].map(|()| server_as(identity()).build().unwrap())
}

async fn is_prepared_for(connector: &Connector, acceptor: &Acceptor) -> bool {
    let before = connector.stats().prepared_secrets;
    connector.prepare(&localhost()).unwrap();
    connect(connector, acceptor).await;
    connector.stats().prepared_secrets > before
}

#[tokio::test]
async fn a_secret_is_ready_for_whichever_replica_answers() {
    let (connector, [one, other]) = (remembering(1), replicas());
    connect(&connector, &one).await;
    connect(&connector, &other).await;
    for acceptor in [&one, &one, &other] {
        assert!(is_prepared_for(&connector, acceptor).await);
    }
}

#[tokio::test]
async fn saved_servers_are_known_to_the_next_process() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("known.pem");
    let (first, replicas) = (remembering(1), replicas::<2>());
    assert_eq!(first.load_known_servers(&path).unwrap(), 0);
    for acceptor in &replicas {
        connect(&first, acceptor).await;
        first.save_known_servers(&path).unwrap();
    }

    let next = remembering(1);
    assert_eq!(next.load_known_servers(&path).unwrap(), 1);
    for acceptor in &replicas {
        assert!(is_prepared_for(&next, acceptor).await);
    }

    let in_another_set = client().sets([pki::other_set()]).build().unwrap();
    for connector in [in_another_set, remembering(0)] {
        assert_eq!(connector.load_known_servers(&path).unwrap(), 0);
    }
    let distrustful = client_trusting(pki::authority("Another CA").root_store().unwrap());
    let distrustful = distrustful.build().unwrap();
    assert_eq!(distrustful.load_known_servers(&path).unwrap(), 1);
    assert!(attempt(&distrustful, &replicas[0]).await.0.is_err());
}

#[test]
fn a_bad_file_is_refused_and_only_one_of_known_servers_is_replaced() {
    let folder = tempfile::tempdir().unwrap();
    let (path, connector) = (folder.path().join("known.pem"), remembering(1));
    let secret_key = include_str!("../fixtures/key.pem");
    for (contents, cause, is_replaced) in [
        (&FILE_V1[..100], "cut short", true),
        (INVALID_KEY_V1, "invalid", true),
        (secret_key, "this is a secret key", false),
    ] {
        std::fs::write(&path, contents).unwrap();
        let message = connector.load_known_servers(&path).unwrap_err().to_string();
        assert!(
            message.contains("known.pem: ") && message.contains(cause),
            "{message}"
        );
        assert_eq!(connector.save_known_servers(&path).is_ok(), is_replaced);
        assert_eq!(
            std::fs::read_to_string(&path).unwrap() != contents,
            is_replaced
        );
    }
    assert!(
        connector
            .save_known_servers(folder.path().join("no/folder"))
            .is_err()
    );
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);
}

#[tokio::test]
async fn version_1_still_opens() {
    let (connector, file) = (remembering(1), tempfile::NamedTempFile::new().unwrap());
    std::fs::write(&file, FILE_V1).unwrap();
    assert_eq!(connector.load_known_servers(&file).unwrap(), 1);

    let (key, public) = pki::Vectors::of(pki::set()).key_pair("alice");
    let chain = pki::certify_bytes(&pki::server_leaf(), pki::set(), &public);
    let acceptor = server_as(Identity::new(chain, key).unwrap());
    assert!(is_prepared_for(&connector, &acceptor.build().unwrap()).await);
}

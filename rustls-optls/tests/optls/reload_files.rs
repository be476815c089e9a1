//! Reloading from files that are whole, broken or half written.

use std::path::PathBuf;

use csidh_nike::SecretKey;
use optls_files::to_pem;
use rustls::AlertDescription;
use rustls_optls::{Acceptor, ConfigError, Connector, Identity, Trust};
use rustls_pq::{Authority, Leaf, SignatureAlgorithm, SigningKey, Validity};

use crate::support::*;

fn root(name: &str) -> Authority {
    Authority::generate(SignatureAlgorithm::Ed25519, name).unwrap()
}

fn below(ca: &Authority) -> Authority {
    let key = SigningKey::generate(SignatureAlgorithm::Ed25519).unwrap();
    ca.intermediate(key, "Issuing CA", Validity::days(30).unwrap())
        .unwrap()
}

fn root_pem(ca: &Authority) -> String {
    to_pem("CERTIFICATE", ca.certificate())
}

/// A list that revokes nobody, and its successor, which revokes `identity`.
fn lists(ca: &Authority, identity: &Identity) -> [String; 2] {
    let week = Validity::days(7).unwrap();
    let empty = ca.revoke(&[], None, week).unwrap();
    let later = ca
        .revoke(&identity.chain()[..1], Some(&empty), week)
        .unwrap();
    [empty, later].map(|list| to_pem("X509 CRL", &list))
}

/// The blocks of a chain, and its key.
fn issue(ca: &Authority, leaf: &Leaf) -> (Vec<String>, String) {
    let key = SecretKey::generate(pki::set()).unwrap();
    let chain = ca.issue(leaf, &key.public_key().unwrap().to_spki_der().into());
    let blocks = chain
        .unwrap()
        .into_iter()
        .map(|der| to_pem("CERTIFICATE", &der));
    (blocks.collect(), key.to_pkcs8_pem().to_string())
}

/// A server that demands client certificates, with its files.
struct Server {
    folder: tempfile::TempDir,
    acceptor: Acceptor,
}

impl Server {
    fn start(chain: &str, key: &str, trust: &str) -> Self {
        let acceptor = server_as(Identity::from_pem(chain, key).unwrap())
            .require_client_certificates(Trust::from_pem(trust).unwrap());
        let server = Self {
            folder: tempfile::tempdir().unwrap(),
            acceptor: acceptor.build().unwrap(),
        };
        for (name, contents) in [("cert.pem", chain), ("key.pem", key), ("ca.pem", trust)] {
            server.write(name, contents);
        }
        server
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn write(&self, name: &str, contents: &str) {
        std::fs::write(self.path(name), contents).unwrap();
    }

    fn reload(&self) -> Result<(), ConfigError> {
        let identity = Identity::from_files(self.path("cert.pem"), self.path("key.pem"))?;
        let trust = Trust::from_file(self.path("ca.pem"))?;
        self.acceptor.reload([identity], Some(trust))
    }

    #[track_caller]
    fn refuses(&self, name: &str, contents: &str, cause: &str) {
        let before = std::fs::read_to_string(self.path(name)).unwrap();
        self.write(name, contents);
        let message = self.reload().unwrap_err().to_string();
        assert!(message.contains(cause), "{message:?} lacks {cause:?}");
        self.write(name, &before);
    }
}

fn client_of(ca: &Authority, identity: Identity) -> Connector {
    let builder = client_trusting(ca.root_store().unwrap()).resumption(true);
    builder.identity(identity).build().unwrap()
}

#[tokio::test]
async fn a_bad_file_leaves_everything_as_it_was_and_says_why() {
    let ca = root("Root");
    let issuing = below(&ca);
    let [alice, mallory] = [(); 2].map(|()| pki::issue(&ca, &pki::client_leaf(), pki::set()));
    let [earlier_list, list] = lists(&ca, &mallory);
    let (old_chain, old_key) = issue(&issuing, &pki::server_leaf());
    let trust = root_pem(&ca) + &list;
    let server = Server::start(&old_chain.concat(), &old_key, &trust);

    // A renewal is under way: every other file is already new and good.
    let (chain, key) = issue(&issuing, &pki::server_leaf());
    server.write("cert.pem", &chain.concat());
    server.write("key.pem", &key);
    for (name, whole) in [
        ("cert.pem", &chain.concat()),
        ("key.pem", &key),
        ("ca.pem", &trust),
    ] {
        server.refuses(name, "", &format!("{name}: the file is empty"));
        server.refuses(name, &whole[..whole.len() - 40], "cut short");
    }
    server.refuses("key.pem", &old_key, "does not belong");
    server.refuses("cert.pem", &chain[0], "CN=Issuing CA");
    server.refuses("ca.pem", &root_pem(&ca), "revocation list of \"CN=Root");
    server.refuses(
        "ca.pem",
        &(root_pem(&ca) + &earlier_list),
        "revocation list of \"CN=Root",
    );

    let leaf_served = async || {
        let (stream, _) = connect(&client_of(&ca, alice.clone()), &server.acceptor).await;
        to_pem(
            "CERTIFICATE",
            &stream.get_ref().1.peer_certificates().unwrap()[0],
        )
    };
    assert_eq!(leaf_served().await, old_chain[0]);
    assert!(server.acceptor.check_client(mallory.chain()).is_err());
    server.reload().unwrap();
    assert_eq!(leaf_served().await, chain[0]);
}

#[test]
fn no_cut_of_a_trust_file_takes_back_a_revocation() {
    let ca = root("Root");
    let issuing = below(&ca);
    let revoked = pki::issue(&issuing, &pki::server_leaf(), pki::set());
    let whole = root_pem(&ca) + &lists(&issuing, &revoked).concat();
    let connector = client_trusting(Trust::from_pem(&whole).unwrap())
        .build()
        .unwrap();
    for len in 0..whole.trim_end().len() {
        let reloaded = Trust::from_pem(&whole[..len]).and_then(|trust| connector.reload(trust, []));
        assert!(reloaded.is_err(), "cut after {len} bytes");
    }
    assert!(
        connector
            .check_server(&localhost(), revoked.chain())
            .is_err()
    );
}

#[test]
fn a_clients_chain_may_not_lose_its_intermediate_either() {
    let (chain, key) = issue(&below(&root("Root")), &pki::client_leaf());
    let identity = |chain: &str| Identity::from_pem(chain, &key).unwrap();
    let connector = client()
        .identity(identity(&chain.concat()))
        .build()
        .unwrap();
    let refusal = connector.reload(pki::roots(), [identity(&chain[0])]);
    assert!(matches!(refusal, Err(ConfigError::LostIntermediate(_))));
}

#[test]
fn what_is_meant_is_not_held_up() {
    let kept = root("Kept");
    let retired = root("Retired");
    let alice = pki::issue(&retired, &pki::client_leaf(), pki::set());
    let [list, _] = lists(&retired, &alice);
    let (chain, key) = issue(&below(&kept), &pki::server_leaf());
    let trust = root_pem(&kept) + &root_pem(&retired) + &list;
    let server = Server::start(&chain.concat(), &key, &trust);
    let acceptor = &server.acceptor;
    assert!(acceptor.check_client(alice.chain()).is_ok());

    server.write("ca.pem", &root_pem(&kept));
    server.reload().unwrap();
    assert!(acceptor.check_client(alice.chain()).is_err());

    let leaf_alone = Identity::from_pem(&chain[0], &key).unwrap();
    acceptor.set_identities([leaf_alone]).unwrap();
    server.write("ca.pem", &trust);
    server.reload().unwrap();
    let from_no_file = Trust::roots(retired.root_store().unwrap());
    let whole = Identity::from_pem(chain.concat(), &key).unwrap();
    acceptor.reload([whole], Some(from_no_file)).unwrap();
}

#[tokio::test]
async fn tickets_outlive_a_renewal_but_not_a_revocation() {
    let ca = root("Root");
    let alice = pki::issue(&ca, &pki::client_leaf(), pki::set());
    let [nobody_revoked, alice_revoked] = lists(&ca, &alice);
    let (chain, key) = issue(&ca, &pki::server_leaf());
    let server = Server::start(&chain.concat(), &key, &(root_pem(&ca) + &nobody_revoked));
    let connector = client_of(&ca, alice);
    connect(&connector, &server.acceptor).await;

    let (chain, key) = issue(&ca, &pki::server_leaf());
    server.write("cert.pem", &chain.concat());
    server.write("key.pem", &key);
    server.reload().unwrap();
    assert!(negotiate(&connector, &server.acceptor).await[1].resumed);

    server.write("ca.pem", &(root_pem(&ca) + &alice_revoked));
    server.reload().unwrap();
    let (client, _) = attempt(&connector, &server.acceptor).await;
    assert_eq!(alert(client).await, AlertDescription::CertificateRevoked);
}

#[test]
fn neither_side_reloads_a_certificate_that_cannot_work() {
    use std::time::{Duration, SystemTime};

    let day = Duration::from_hours(24);
    let from = |start: SystemTime| Validity::between(start, start + day).unwrap();
    let certify = |leaf: Leaf| pki::issue(&pki::CA, &leaf, pki::set());
    let acceptor = server().build().unwrap();
    let connector = client().identity(pki::client_identity()).build().unwrap();
    let reload_server = |new| acceptor.reload([new], None);
    let set_identity = |new| acceptor.set_identities([new]);
    let reload_client = |new| connector.reload(pki::roots(), [new]);
    let sides: [(&dyn Fn(_) -> _, _, _); 3] = [
        (&reload_server, pki::server_leaf(), pki::client_identity()),
        (&set_identity, pki::server_leaf(), pki::client_identity()),
        (&reload_client, pki::client_leaf(), pki::server_identity()),
    ];
    for (reload, leaf, of_other_side) in sides {
        let dated = |start| certify(leaf.clone().with_validity(from(start)));
        let expired = reload(dated(SystemTime::now() - 2 * day));
        assert!(matches!(expired, Err(ConfigError::Expired(..))));
        let early = reload(dated(SystemTime::now() + day));
        assert!(matches!(early, Err(ConfigError::NotYetValid(..))));
        assert!(matches!(
            reload(of_other_side),
            Err(ConfigError::NotForServers(_) | ConfigError::NotForClients(_))
        ));
    }
    let handshake = stepped::Handshake::run(&connector, &acceptor);
    let served = handshake.client.connection().peer_certificates();
    assert_eq!(served, Some(pki::server_identity().chain()));

    // An expiry must not hold up the other files.
    let expired = certify(pki::server_leaf().with_validity(from(SystemTime::now() - 2 * day)));
    let acceptor = server_as(expired.clone()).build().unwrap();
    acceptor.reload([expired], None).unwrap();
}

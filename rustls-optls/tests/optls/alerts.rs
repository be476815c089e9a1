//! Each way for a peer to be wrong ends the handshake with its alert, and an error that names it.

use std::time::{Duration, SystemTime};

use csidh_nike::{ParameterSet, SecretKey};
use rustls::AlertDescription::{self, *};
use rustls_optls::{Acceptor, Connector, Error, Exchange, Identity, Trust};
use rustls_pq::{Leaf, Validity};

use crate::support::foreign::Foreign;
use crate::support::link::Link;
use crate::support::pki::{self, CA, Vectors};
use crate::support::*;

/// Our side of a handshake with a foreign peer.
pub enum Ours {
    Client(Connector),
    Server(Acceptor),
}

impl Ours {
    fn both(set: ParameterSet, trust: &Trust) -> [Self; 2] {
        let (key, public) = Vectors::of(set).key_pair("bob");
        let identity = Identity::new(pki::certify_bytes(&pki::server_leaf(), set, &public), key);
        let server = server_as(identity.unwrap()).require_client_certificates(trust.clone());
        let client = client_trusting(trust.clone())
            .sets([set])
            .exchanges([Exchange::Csidh]);
        [
            Self::Client(client.key_policy(REUSED).build().unwrap()),
            Self::Server(server.key_policy(REUSED).build().unwrap()),
        ]
    }

    pub fn peer_leaf(&self) -> Leaf {
        match self {
            Self::Client(_) => pki::server_leaf(),
            Self::Server(_) => pki::client_leaf(),
        }
    }

    fn peer(&self, set: ParameterSet) -> Foreign {
        Foreign::new(set, &self.peer_leaf())
    }

    /// Our error, and the alert that `peer` got.
    pub async fn refusal(&self, peer: Foreign) -> (Error, AlertDescription) {
        // Our end stays open, since the peer may write before it reads the alert.
        let (mut near, far) = Link::pair();
        match self {
            Self::Client(connector) => {
                let (ours, theirs) =
                    tokio::join!(connector.connect(localhost(), &mut near), peer.accept(far));
                (ours.unwrap_err(), alert(theirs).await)
            }
            Self::Server(acceptor) => {
                let (ours, theirs) =
                    tokio::join!(acceptor.accept(&mut near, None), peer.connect(far));
                (ours.unwrap_err(), alert(theirs).await)
            }
        }
    }
}

fn both_sides() -> [Ours; 2] {
    Ours::both(pki::set(), &pki::roots().into())
}

macro_rules! assert_refused {
    ($ours:expr, $peer:expr, $expected:pat) => {
        let refusal = $ours.refusal($peer).await;
        assert!(matches!(refusal, $expected), "{refusal:?}");
    };
}

#[tokio::test]
async fn a_wrong_mac_gets_decrypt_error() {
    let tamperings: [fn(&mut Vec<u8>); 4] = [
        |mac| mac[0] ^= 1,
        |mac| mac.truncate(16),
        |mac| mac.push(0),
        Vec::clear,
    ];
    for ours in both_sides() {
        for tamper in tamperings {
            let mut peer = ours.peer(pki::set());
            peer.tamper = tamper;
            assert_refused!(ours, peer, (Error::WrongMac, DecryptError));
        }
        let mut thief = ours.peer(pki::set());
        thief.certified = SecretKey::generate(pki::set()).unwrap().as_bytes().to_vec();
        assert_refused!(ours, thief, (Error::WrongMac, DecryptError));
    }
}

#[tokio::test]
async fn scheme_key_and_group_must_be_of_one_set() {
    for ours in both_sides() {
        let other = ours.peer(pki::other_set());
        let mut peer = ours.peer(pki::set());
        peer.scheme = other.scheme;
        assert_refused!(ours, peer, (Error::SetMismatch(_), IllegalParameter));

        let mut peer = ours.peer(pki::set());
        peer.chain = other.chain;
        assert_refused!(ours, peer, (Error::SetMismatch(_), IllegalParameter));

        let mut peer = ours.peer(pki::set());
        peer.chain = CA.issue(&ours.peer_leaf(), &CA.key().public_key()).unwrap();
        assert_refused!(ours, peer, (Error::InvalidCertifiedKey(_), BadCertificate));
    }
}

#[tokio::test]
async fn a_bad_chain_gets_the_alert_of_its_cause() {
    let (_, public) = Vectors::of(pki::set()).key_pair("bob");
    let certify = |leaf: &Leaf| pki::certify_bytes(leaf, pki::set(), &public);
    let days_ago = |days: u64| SystemTime::now() - Duration::from_hours(24 * days);
    let over = Validity::between(days_ago(2), days_ago(1)).unwrap();
    for ours in both_sides() {
        let leaf = ours.peer_leaf();
        let stranger = pki::issue(&pki::authority("Another CA"), &leaf, pki::set());
        let mut cases = vec![
            (stranger.chain().to_vec(), UnknownCA),
            (certify(&leaf.with_validity(over)), CertificateExpired),
        ];
        cases.push(match ours {
            Ours::Client(_) => (
                certify(&Leaf::server(["example.com"]).unwrap()),
                BadCertificate,
            ),
            Ours::Server(_) => (certify(&pki::server_leaf()), UnsupportedCertificate),
        });
        for (chain, expected) in cases {
            let mut peer = ours.peer(pki::set());
            peer.chain = chain;
            let (error, alert) = ours.refusal(peer).await;
            assert!(
                matches!(error, Error::Tls(rustls::Error::InvalidCertificate(_))),
                "{error}"
            );
            assert_eq!(alert, expected);
        }
    }
}

#[tokio::test]
async fn a_revoked_certificate_is_refused() {
    let peers =
        [pki::server_leaf(), pki::client_leaf()].map(|leaf| Foreign::new(pki::set(), &leaf));
    let leaves = peers.each_ref().map(|peer| peer.chain[0].clone());
    let list = CA
        .revoke(&leaves, None, Validity::days(1).unwrap())
        .unwrap();
    let trust = Trust::roots(pki::roots())
        .with_revocation_lists([list])
        .unwrap();
    for (ours, peer) in Ours::both(pki::set(), &trust).iter().zip(peers) {
        assert_refused!(ours, peer, (Error::Tls(_), CertificateRevoked));
    }
    connect(
        &client_trusting(trust).build().unwrap(),
        &server().build().unwrap(),
    )
    .await;
}

#[tokio::test]
async fn a_key_that_is_not_pinned_is_refused() {
    let pins = [pki::key_of(&pki::server_identity())];
    let with_roots = Trust::roots(pki::roots()).with_pinned_keys(pins.clone());
    for trust in [with_roots, Trust::pinned_keys(pins)] {
        for ours in Ours::both(pki::set(), &trust) {
            assert_refused!(
                ours,
                ours.peer(pki::set()),
                (Error::NotPinned, AccessDenied)
            );
        }
    }
}

/// A larger set takes too long for more than one. `csidh-nike`'s own slow tests have all of its keys.
fn invalid_keys(set: ParameterSet) -> Vec<(String, Vec<u8>)> {
    let vectors = Vectors::of(set);
    let keys = vectors.invalid_keys().into_iter();
    let mut keys = Vec::from_iter(keys.map(|(name, key)| (name.to_owned(), key)));
    if set.prime_bits() > 2048 {
        keys = Vec::from_iter(
            keys.into_iter()
                .rfind(|(name, _)| name.contains("ordinary")),
        );
    }
    assert!(!keys.is_empty(), "{set}");
    keys
}

async fn refuse_invalid_shares(set: ParameterSet, sides: &[Ours]) {
    for ours in sides {
        for (name, key) in invalid_keys(set) {
            let mut peer = ours.peer(set);
            let has_key_len = key.len() == set.public_key_len();
            (peer.share, peer.idle) = (key, true);
            let refusal = ours.refusal(peer).await;
            assert!(
                matches!(
                    (&refusal, has_key_len),
                    ((Error::InvalidShare(_), IllegalParameter), true)
                        | ((Error::MalformedShare(_), IllegalParameter), false)
                ),
                "{set}, {name}: {refusal:?}"
            );
        }
    }
}

async fn refuse_invalid_certified_keys(set: ParameterSet, sides: &[Ours]) {
    for ours in sides {
        for (name, key) in invalid_keys(set) {
            let mut peer = ours.peer(set);
            peer.chain = pki::certify_bytes(&ours.peer_leaf(), set, &key);
            let refusal = ours.refusal(peer).await;
            assert!(
                matches!(refusal, (Error::InvalidCertifiedKey(_), BadCertificate)),
                "{set}, {name}: {refusal:?}"
            );
        }
    }
}

#[tokio::test]
async fn each_invalid_share_gets_illegal_parameter() {
    refuse_invalid_shares(pki::set(), &both_sides()).await;
}

#[tokio::test]
async fn each_invalid_certified_key_gets_bad_certificate() {
    refuse_invalid_certified_keys(pki::set(), &both_sides()).await;
}

#[tokio::test]
async fn each_invalid_share_of_the_default_set_is_refused() {
    let set = ParameterSet::default();
    refuse_invalid_shares(set, &Ours::both(set, &pki::roots().into())).await;
}

/// `OPTLS_SET=NAME` picks one set.
#[tokio::test]
#[ignore = "takes minutes; the release checks run it"]
async fn release_invalid_keys_of_each_set_are_refused_everywhere() {
    let sets = match std::env::var("OPTLS_SET") {
        Ok(name) => vec![name.parse().unwrap()],
        Err(_) => ParameterSet::all().collect(),
    };
    for set in sets {
        let sides = Ours::both(set, &pki::roots().into());
        refuse_invalid_shares(set, &sides).await;
        refuse_invalid_certified_keys(set, &sides).await;
    }
}

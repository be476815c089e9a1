//! Bad shares and mixed suites get a typed error and their alert.

use csidh_nike::KeyDefect;
use rustls::AlertDescription::{BadCertificate, IllegalParameter};
use rustls_optls::Exchange::{self, Csidh, MlKem, X25519Csidh};
use rustls_optls::KeyKind::{self, Hybrid, Plain};
use rustls_optls::{Error, ShareDefect};

use crate::alerts::Ours;
use crate::support::foreign::Foreign;
use crate::support::pki::{self, Vectors};
use crate::support::*;

const CSIDH_LEN: usize = 64;

fn both_sides(exchange: Exchange, kind: KeyKind) -> [Ours; 2] {
    let [of_server, of_client] = pki::identities(kind);
    let client = client().exchanges([exchange]).identity(of_client);
    let server = server_as(of_server).require_client_certificates(pki::roots());
    [
        Ours::Client(client.key_policy(REUSED).build().unwrap()),
        Ours::Server(server.key_policy(REUSED).build().unwrap()),
    ]
}

fn peer(ours: &Ours, exchange: Exchange, kind: KeyKind) -> Foreign {
    let mut peer = Foreign::in_suite(pki::set(), &ours.peer_leaf(), exchange, kind);
    peer.demands_certificate = true;
    peer
}

async fn bad_share(ours: &Ours, peer: Foreign) -> Error {
    let (error, alert) = ours.refusal(peer).await;
    assert_eq!(alert, IllegalParameter, "{error}");
    error
}

#[tokio::test]
async fn each_part_of_a_share_is_checked() {
    type Case = (fn(&mut Vec<u8>), fn(&Error) -> bool);
    let cases: [Case; 5] = [
        (
            |share| share.truncate(31),
            |error| matches!(error, Error::MalformedShare(ShareDefect::Length)),
        ),
        (
            |share| share.push(0),
            |error| matches!(error, Error::MalformedShare(ShareDefect::Length)),
        ),
        (
            |share| share.truncate(share.len() - 1),
            |error| matches!(error, Error::MalformedShare(ShareDefect::Length)),
        ),
        (
            |share| {
                share
                    .iter_mut()
                    .rev()
                    .skip(CSIDH_LEN)
                    .take(32)
                    .for_each(|byte| *byte = 0)
            },
            |error| matches!(error, Error::InvalidShare(defect) if defect.to_string().contains("small order")),
        ),
        (
            |share| {
                share
                    .iter_mut()
                    .rev()
                    .take(CSIDH_LEN)
                    .for_each(|byte| *byte = 0)
            },
            |error| matches!(error, Error::InvalidShare(defect) if defect.downcast_ref() == Some(&KeyDefect::StartingCurve)),
        ),
    ];
    for exchange in [MlKem, X25519Csidh] {
        for ours in both_sides(exchange, Hybrid) {
            for (edit, expected) in cases {
                let mut peer = peer(&ours, exchange, Hybrid);
                peer.edit_share = edit;
                let error = bad_share(&ours, peer).await;
                assert!(expected(&error), "{exchange}: {error}");
            }
        }
    }
}

#[tokio::test]
async fn an_ml_kem_key_that_is_not_reduced_is_refused() {
    let [_, ours] = both_sides(MlKem, Plain);
    let mut peer = peer(&ours, MlKem, Plain);
    peer.edit_share = |share| share[..3].fill(0xff);
    let error = bad_share(&ours, peer).await;
    assert!(matches!(error, Error::MalformedShare(ShareDefect::MlKem)));
}

#[tokio::test]
async fn under_ml_kem_each_invalid_csidh_key_is_still_refused() {
    for ours in both_sides(MlKem, Plain) {
        for (name, key) in Vectors::of(pki::set()).invalid_keys() {
            let mut peer = peer(&ours, MlKem, Plain);
            let has_key_len = key.len() == CSIDH_LEN;
            peer.share = key;
            let error = bad_share(&ours, peer).await;
            assert!(
                matches!(
                    (&error, has_key_len),
                    (Error::InvalidShare(_), true) | (Error::MalformedShare(_), false)
                ),
                "{name}: {error}"
            );
        }
    }
}

#[tokio::test]
async fn a_servers_csidh_key_goes_with_a_certificate_request() {
    let [ours, _] = both_sides(MlKem, Plain);
    for (requests, defect) in [
        (true, ShareDefect::MissingKey),
        (false, ShareDefect::SurplusKey),
    ] {
        let mut peer = peer(&ours, MlKem, Plain);
        peer.demands_certificate = requests;
        peer.sends_csidh_key = Some(!requests);
        let error = bad_share(&ours, peer).await;
        assert!(matches!(error, Error::MalformedShare(found) if found == defect));
    }
}

#[tokio::test]
async fn a_key_must_fit_its_scheme_and_the_exchange() {
    for (exchange, kind) in [(MlKem, Plain), (MlKem, Hybrid), (Csidh, Plain)] {
        let other_kind = if kind == Plain { Hybrid } else { Plain };
        for ours in both_sides(exchange, kind) {
            let mut mixed = peer(&ours, exchange, kind);
            mixed.chain = peer(&ours, MlKem, other_kind).chain;
            let refusal = ours.refusal(mixed).await;
            assert!(
                matches!(refusal, (Error::SuiteMismatch, IllegalParameter)),
                "{exchange}, {kind}: {refusal:?}"
            );
        }
    }
}

#[tokio::test]
async fn a_hybrid_mac_takes_both_secret_keys() {
    for ours in both_sides(MlKem, Hybrid) {
        let [mut without_x25519, mut without_csidh, mut weak] =
            [(); 3].map(|()| peer(&ours, MlKem, Hybrid));
        without_x25519.certified_x25519 = [9; 32];
        [without_csidh.certified, _] = Vectors::of(pki::set()).bare_keys("alice");
        for thief in [without_x25519, without_csidh] {
            assert!(matches!(ours.refusal(thief).await.0, Error::WrongMac));
        }

        let (_, csidh) = Vectors::of(pki::set()).key_pair("bob");
        weak.chain = pki::certify_hybrid(&ours.peer_leaf(), pki::set(), &[0; 32], &csidh);
        assert!(matches!(
            ours.refusal(weak).await,
            (Error::InvalidCertifiedKey(_), BadCertificate)
        ));
    }
}

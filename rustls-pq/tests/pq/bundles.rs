//! Authorities from bundles in which certificates share a name or a key, or have expired.

use std::time::{Duration, SystemTime};

use rustls::client::WebPkiServerVerifier;
use rustls::client::danger::ServerCertVerifier;
use rustls::pki_types::UnixTime;
use rustls_pq::{Authority, CertificateInfo, Error, Leaf, SigningKey, Validity, provider};

use crate::support::{Chain, ca, day, localhost, small_key};

fn past() -> Validity {
    let now = SystemTime::now();
    let day = Duration::from_hours(24);
    Validity::between(now - 2 * day, now - day).unwrap()
}

fn key_of(authority: &Authority) -> SigningKey {
    SigningKey::from_der(&authority.key().to_der()).unwrap()
}

fn bundle(members: &[&Authority]) -> Chain {
    members
        .iter()
        .map(|each| each.certificate().clone())
        .collect()
}

/// Loads the first of `expected` from every rotation of the bundle, forwards and backwards.
#[track_caller]
fn assert_finds(expected: &[&Authority], decoys: &[&Authority]) {
    let mut certificates = bundle(&[expected, decoys].concat());
    for _ in 0..2 {
        for _ in 0..certificates.len() {
            let loaded = Authority::load(&certificates, key_of(expected[0])).unwrap();
            assert!(loaded.chain() == bundle(expected));
            let chain = loaded
                .issue(&localhost(), &small_key().public_key())
                .unwrap();
            let roots = expected.last().unwrap().root_store().unwrap().into();
            let verifier = WebPkiServerVerifier::builder_with_provider(roots, provider(&[]).into());
            let verifier = verifier.build().unwrap();
            let name = "localhost".try_into().unwrap();
            (verifier.verify_server_cert(&chain[0], &chain[1..], &name, &[], UnixTime::now()))
                .unwrap();
            certificates.rotate_left(1);
        }
        certificates.reverse();
    }
}

#[test]
fn namesakes_and_expired_twins_stay_out_of_the_chain() {
    let root = ca("Root");
    let middle = root.intermediate(small_key(), "Middle", day()).unwrap();
    let issuing = middle.intermediate(small_key(), "Issuing", day()).unwrap();
    let decoys = [
        &root
            .intermediate(small_key(), "Middle", Validity::days(9).unwrap())
            .unwrap(),
        &root
            .intermediate(key_of(&middle), "Middle", past())
            .unwrap(),
        &middle
            .intermediate(key_of(&issuing), "Issuing", past())
            .unwrap(),
        &ca("Root"),
    ];
    assert_finds(&[&issuing, &middle, &root], &decoys);
}

#[test]
fn of_one_key_the_certificate_that_reaches_a_root_and_lasts_longest_is_taken() {
    let root = ca("Root");
    let renewed = root
        .intermediate(small_key(), "Issuing", Validity::days(9).unwrap())
        .unwrap();
    let decoys = [
        &root
            .intermediate(key_of(&renewed), "Issuing", day())
            .unwrap(),
        &ca("Absent")
            .intermediate(key_of(&renewed), "Issuing", Validity::days(99).unwrap())
            .unwrap(),
    ];
    assert_finds(&[&renewed, &root], &decoys);

    let as_leaf = root
        .issue(&localhost(), &renewed.key().public_key())
        .unwrap();
    let loaded = Authority::load(&[as_leaf, renewed.chain()].concat(), key_of(&renewed));
    assert_eq!(loaded.unwrap().certificate(), renewed.certificate());
}

#[test]
fn authorities_that_all_certify_each_other_end_the_search() {
    let names = Vec::from_iter((0..12).map(|number| format!("CA {number}")));
    let roots = Vec::from_iter(names.iter().map(|name| ca(name)));
    let crossed = roots.iter().flat_map(|issuer| {
        let certify =
            |(subject, name): (_, &String)| issuer.intermediate(key_of(subject), name, day()).ok();
        roots.iter().zip(&names).filter_map(certify)
    });
    let certificates = Vec::from_iter(crossed.map(|each| each.certificate().clone()));
    assert_eq!(certificates.len(), 12 * 11);
    assert!(Authority::load(&certificates, key_of(&roots[0])).is_ok());
}

#[test]
fn an_expired_authority_is_not_loaded_and_signs_nothing() {
    let is_refused =
        |error| matches!(error, Some(Error::NotValidNow { subject, .. }) if subject == "CN=Old");
    let old = Authority::root(small_key(), "Old", past()).unwrap();
    assert!(is_refused(
        Authority::load(&old.chain(), key_of(&old)).err()
    ));
    assert!(is_refused(
        old.issue(&localhost(), &small_key().public_key()).err()
    ));
    assert!(is_refused(
        old.intermediate(small_key(), "Below", day()).err()
    ));
    assert!(is_refused(old.revoke(&[], None, day()).err()));

    let root = ca("Root");
    let once_valid = root.intermediate(small_key(), "Old", day()).unwrap();
    let issuing = once_valid
        .intermediate(small_key(), "Issuing", day())
        .unwrap();
    let expired = root
        .intermediate(key_of(&once_valid), "Old", past())
        .unwrap();
    assert!(is_refused(
        Authority::load(&bundle(&[&issuing, &expired, &root]), key_of(&issuing)).err()
    ));
}

#[test]
fn a_root_revokes_an_intermediate_but_not_itself() {
    let root = ca("Root");
    let middle = root.intermediate(small_key(), "Middle", day()).unwrap();
    assert!(root.revoke(&middle.intermediates(), None, day()).is_ok());
    assert_eq!(
        root.revoke(&root.chain(), None, day()),
        Err(Error::RevokingRoot)
    );
}

#[test]
fn a_name_cannot_steer_a_terminal() {
    let leaf = Leaf::client("a\u{202e}b\u{2028}é").unwrap();
    let chain = ca("CA").issue(&leaf, &small_key().public_key()).unwrap();
    assert_eq!(
        CertificateInfo::from_der(&chain[0]).unwrap().subject,
        r"CN=a\u{202e}b\u{2028}é"
    );
}

#[test]
fn a_list_with_a_changed_entry_is_not_signed_anew() {
    let root = ca("Root");
    let chain = root.issue(&localhost(), &small_key().public_key()).unwrap();
    let serial = CertificateInfo::from_der(&chain[0]).unwrap().serial_number;
    let mut list = root.revoke(&chain, None, day()).unwrap().to_vec();
    let place = list
        .windows(serial.len())
        .position(|window| window == serial)
        .unwrap();
    list[place + 1] ^= 1;
    let error = root.revoke(&[], Some(&list.into()), day()).unwrap_err();
    assert!(
        error.to_string().contains("its signature is wrong"),
        "{error}"
    );
}

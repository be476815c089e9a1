use std::time::Duration;

use rustls_pq::{Authority, Leaf, SignatureAlgorithm, SigningKey, Validity};

use super::*;

fn authority(name: &str) -> Authority {
    Authority::generate(SignatureAlgorithm::Ed25519, name).unwrap()
}

fn issue(ca: &Authority, leaf: &Leaf) -> Identity {
    let key = SecretKey::generate(Set::X25519, KeyKind::Hybrid).unwrap();
    let chain = ca
        .issue(leaf, &key.public_key().unwrap().to_spki_der().into())
        .unwrap();
    Identity::new(chain, key).unwrap()
}

#[test]
fn a_usable_certificate_comes_first_and_then_an_exact_name() {
    let day = Duration::from_hours(24);
    let past = Validity::between(SystemTime::now() - 2 * day, SystemTime::now() - day).unwrap();
    let server = |name| Leaf::server([name]).unwrap();
    let worst_first = [
        server("other.example.org"),
        Leaf::client("www.example.org").unwrap(),
        server("*.example.org").with_validity(past),
        server("www.example.org").with_validity(past),
        server("*.example.org"),
        Leaf::server(["*.example.org", "www.example.org"]).unwrap(),
    ];
    let ca = authority("CA");
    let credentials = worst_first.map(|leaf| issue(&ca, &leaf));
    for name in ["www.example.org", "WWW.Example.org."] {
        let name = name.try_into().unwrap();
        let fits = credentials
            .each_ref()
            .map(|each| each.claims().fit(Some(&name), UnixTime::now()));
        assert!(
            fits.is_sorted_by(|worse, better| worse < better),
            "{fits:?}"
        );
        assert!(!fits[0].covers_name() && fits[1].covers_name());
    }
    assert!(
        credentials[0]
            .claims()
            .fit(None, UnixTime::now())
            .covers_name()
    );
}

#[test]
fn a_hint_may_name_the_root_or_an_intermediate() {
    let root = authority("Root");
    let key = SigningKey::generate(SignatureAlgorithm::Ed25519).unwrap();
    let issuing = root
        .intermediate(key, "Issuing", Validity::days(1).unwrap())
        .unwrap();
    let credential = issue(&issuing, &Leaf::client("alice").unwrap());
    for (ca, expected) in [
        (&root, true),
        (&issuing, true),
        (&authority("Other"), false),
    ] {
        let mut store = rustls::RootCertStore::empty();
        store.add(ca.certificate().clone()).unwrap();
        assert_eq!(
            credential
                .claims()
                .is_issued_by_any(&[store.subjects()[0].as_ref()]),
            expected
        );
    }
}

#[test]
fn a_key_usage_without_key_agreement_is_refused() {
    let leaf = issue(&authority("CA"), &Leaf::client("alice").unwrap()).chain()[0].to_vec();
    let key_agreement = [
        0x55, 0x1d, 0x0f, 0x01, 0x01, 0xff, 0x04, 0x04, 0x03, 0x02, 0x03, 0x08,
    ];
    let at = leaf
        .windows(12)
        .position(|window| window == key_agreement)
        .unwrap();
    let edited = |offset: usize, bytes: &[u8]| {
        let mut leaf = leaf.clone();
        leaf[at + offset..][..bytes.len()].copy_from_slice(bytes);
        certified_key(&leaf.into())
    };
    assert!(edited(0, &[]).is_ok());
    let digital_signature = [0x07, 0x80];
    assert!(matches!(
        edited(10, &digital_signature),
        Err(Error::NoKeyAgreement)
    ));
    // Another extension in its place, and not a critical one: no key usage is stated.
    assert!(edited(2, &[0x10, 0x01, 0x01, 0x00]).is_ok());
}

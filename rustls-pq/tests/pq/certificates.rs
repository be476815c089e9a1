//! What an authority issues, as webpki judges it.

use std::time::{Duration, SystemTime};

use der::asn1::{Any, BitString, OctetString};
use der::{Decode, Encode};
use optls_files::x509::{Entry, RevocationList, Signed};
use rustls::client::{verify_server_cert_signed_by_trust_anchor, verify_server_name};
use rustls::pki_types::{CertificateRevocationListDer, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{CertificateError, RootCertStore};
use rustls_pq::SignatureAlgorithm::{Ed25519, Falcon512};
use rustls_pq::{
    Authority, CertificateInfo, Error, Kem, KemSecretKey, Leaf, RevocationListInfo, Role,
    SigningKey, Validity, provider,
};
use x509_cert::ext::Extension;

use crate::support::*;

pub fn verify(
    chain: &Chain,
    roots: &RootCertStore,
    name: &str,
    now: UnixTime,
) -> Result<(), rustls::Error> {
    let leaf = ParsedCertificate::try_from(&chain[0])?;
    let algorithms = provider(&[]).signature_verification_algorithms.all;
    verify_server_cert_signed_by_trust_anchor(&leaf, roots, &chain[1..], now, algorithms)?;
    verify_server_name(&leaf, &name.try_into().unwrap())
}

fn verify_now(chain: &Chain, ca: &Authority, name: &str) -> Result<(), rustls::Error> {
    verify(chain, &ca.root_store().unwrap(), name, UnixTime::now())
}

fn copy(key: &SigningKey) -> SigningKey {
    SigningKey::from_der(&key.to_der()).unwrap()
}

#[test]
fn a_leaf_holds_for_its_names_and_no_others() {
    let ca = ca("CA");
    let long = format!("{0}.{0}.example", "x".repeat(60));
    let names = [
        &long,
        "Example.COM.",
        "*.example.org",
        "192.0.2.1",
        "[2001:db8::1]",
    ];
    let (chain, _) = certified(&ca, &Leaf::server(names).unwrap(), Ed25519);
    for name in [
        &long,
        "example.com",
        "www.example.org",
        "192.0.2.1",
        "2001:db8::1",
    ] {
        assert_eq!(verify_now(&chain, &ca, name), Ok(()), "{name}");
    }
    for name in ["www.example.com", "example.org", "192.0.2.2"] {
        assert!(verify_now(&chain, &ca, name).is_err(), "{name}");
    }
}

#[test]
fn names_that_no_client_could_match_are_refused() {
    for name in [
        "",
        "a b",
        "https://a.org",
        "a.org:443",
        "*",
        "*.org",
        "a.*.org",
        "a..",
        "ü.org",
    ] {
        assert_eq!(
            Leaf::server([name]).err(),
            Some(Error::InvalidHostName(name.into()))
        );
    }
    assert_eq!(Leaf::server([""; 0]).err(), Some(Error::NoName));
    for name in [" ", "a\nb", &"x ".repeat(33)] {
        assert_eq!(
            Leaf::client(name).err(),
            Some(Error::InvalidCommonName(name.into()))
        );
    }
}

#[test]
fn the_key_usage_follows_the_key() {
    let csidh = crate::stored::certificate("csidh-leaf");
    let csidh = CertificateInfo::from_der(&csidh).unwrap().public_key.der;
    let kem = KemSecretKey::generate(Kem::Kyber512)
        .unwrap()
        .public_key()
        .to_der();
    for (key, bit) in [(small_key().public_key(), 0), (kem, 2), (csidh, 4)] {
        let leaf = &ca("CA").issue(&localhost(), &key).unwrap()[0];
        let critical_usage = [
            0x55,
            0x1d,
            0x0f,
            1,
            1,
            0xff,
            4,
            4,
            3,
            2,
            7 - bit,
            0x80 >> bit,
        ];
        assert!(
            leaf.windows(12).any(|bytes| bytes == critical_usage),
            "bit {bit}"
        );
    }
}

#[test]
fn a_changed_falcon_certificate_is_refused() {
    let ca = Authority::generate(Falcon512, "CA").unwrap();
    let (chain, _) = certified(&ca, &localhost(), Ed25519);
    assert_eq!(verify_now(&chain, &ca, "localhost"), Ok(()));
    // In the serial number, the signature, and its padding.
    for place in [20, chain[0].len() - 300, chain[0].len() - 1] {
        let mut changed = chain[0].to_vec();
        changed[place] ^= 1;
        let outcome = verify_now(&vec![changed.into()], &ca, "localhost");
        assert_eq!(outcome, Err(CertificateError::BadSignature.into()));
    }
}

#[test]
fn dates_on_both_sides_of_2050_get_their_own_encoding() {
    let ca = ca("CA");
    let validity = Validity::days(36_500).unwrap();
    let (chain, _) = certified(&ca, &localhost().with_validity(validity), Ed25519);
    let utc_time = [0x17, 13];
    let generalized_time = [0x18, 15];
    let mut windows = chain[0].windows(17);
    assert!(windows.any(|w| w.starts_with(&utc_time) && w.ends_with(&generalized_time)));
    assert_eq!(
        CertificateInfo::from_der(&chain[0]).unwrap().validity,
        validity
    );

    let now = SystemTime::now();
    let second = Duration::from_secs(1);
    for impossible in [
        Validity::days(0),
        Validity::days(u32::MAX),
        Validity::between(now, now - second),
    ] {
        assert_eq!(impossible, Err(Error::InvalidValidity));
    }
}

#[test]
fn an_intermediate_is_loaded_from_certificates_in_any_order() {
    let root = ca("Root");
    let upper = root.intermediate(small_key(), "Upper", day()).unwrap();
    let lower = upper.intermediate(small_key(), "Lower", day()).unwrap();
    let mut pile = lower.chain();
    pile.push(ca("Unrelated").certificate().clone());
    pile.reverse();

    let loaded = Authority::load(&pile, copy(lower.key())).unwrap();
    assert_eq!(loaded.chain(), lower.chain());
    let (chain, _) = certified(&loaded, &localhost(), Ed25519);
    assert_eq!(chain.len(), 3);
    assert_eq!(verify_now(&chain, &root, "localhost"), Ok(()));
}

#[test]
fn only_an_authority_with_its_own_key_is_loaded() {
    let root = ca("Root");
    assert_eq!(
        Authority::load(&root.chain(), small_key()).err(),
        Some(Error::KeyMismatch)
    );
    let (chain, key) = certified(&root, &localhost(), Ed25519);
    let error = Authority::load(&chain, key).err();
    assert_eq!(error, Some(Error::NotAnAuthority("CN=localhost".into())));
    let error = root.intermediate(small_key(), "Root", day()).err();
    assert_eq!(error, Some(Error::NameOfIssuer("Root".into())));
}

#[test]
fn a_list_revokes_its_certificates_and_keeps_earlier_ones() {
    let ca = ca("CA");
    let [alice, bob, carol] = ["alice", "bob", "carol"].map(|name| {
        certified(&ca, &Leaf::client(name).unwrap(), Ed25519)
            .0
            .remove(0)
    });
    assert_eq!(
        CertificateInfo::from_der(&alice).unwrap().roles,
        [Role::Client]
    );
    let first = ca
        .revoke(std::slice::from_ref(&alice), None, day())
        .unwrap();
    let second = ca
        .revoke(&[bob.clone(), bob.clone()], Some(&first), day())
        .unwrap();
    assert_eq!(
        RevocationListInfo::from_der(&second)
            .unwrap()
            .serial_numbers
            .len(),
        2
    );

    let verifier = client_verifier(&ca, Some(second));
    let verdicts =
        [&alice, &bob, &carol].map(|c| verifier.verify_client_cert(c, &[], UnixTime::now()).err());
    let revoked = Some(CertificateError::Revoked.into());
    assert_eq!(verdicts, [revoked.clone(), revoked, None]);
}

#[test]
fn an_authority_revokes_only_its_own() {
    let ours = ca("CA");
    let namesake = ca("CA");
    let (chain, _) = certified(&namesake, &localhost(), Ed25519);
    assert_eq!(
        ours.revoke(&chain, None, day()),
        Err(Error::OtherIssuer("certificate"))
    );
    let list = namesake.revoke(&[], None, day()).unwrap();
    assert_eq!(
        ours.revoke(&[], Some(&list), day()),
        Err(Error::OtherIssuer("revocation list"))
    );
}

/// A list of `ca` after `edit`, signed anew.
fn edited_list(
    ca: &Authority,
    edit: impl FnOnce(&mut RevocationList),
) -> CertificateRevocationListDer<'static> {
    let mut signed = Signed::from_der(&ca.revoke(&[], None, day()).unwrap()).unwrap();
    let mut content = signed.content.decode_as().unwrap();
    edit(&mut content);
    let signer = ca
        .key()
        .to_rustls()
        .choose_scheme(&[Ed25519.scheme()])
        .unwrap();
    let signature = signer.sign(&content.to_der().unwrap()).unwrap();
    signed.content = Any::encode_from(&content).unwrap();
    signed.signature = BitString::from_bytes(&signature).unwrap();
    signed.to_der().unwrap().into()
}

#[test]
fn a_list_that_is_not_complete_is_not_continued() {
    let ca = ca("CA");
    let delta = ("2.5.29.27", &[0x02, 1, 4][..]);
    let only_leaves = ("2.5.29.28", &[0x30, 3, 0x81, 1, 0xff][..]);
    for ((oid, value), critical) in [(delta, true), (only_leaves, true), (only_leaves, false)] {
        let list = edited_list(&ca, |list| {
            list.extensions.get_or_insert_default().push(Extension {
                extn_id: oid.parse().unwrap(),
                critical,
                extn_value: OctetString::new(value).unwrap(),
            });
        });
        assert_eq!(ca.revoke(&[], Some(&list), day()), Err(Error::PartialList));
    }
}

#[test]
fn a_list_grows_past_a_mebibyte() {
    let ca = ca("CA");
    let long = edited_list(&ca, |list| {
        let entry = |number: u128| Entry {
            serial_number: Any::encode_from(&(number | 1 << 126)).unwrap(),
            date: list.this_update,
            extensions: None,
        };
        list.entries = Some((0..31_000).map(entry).collect());
    });
    let (chain, _) = certified(&ca, &localhost(), Ed25519);
    let next = ca.revoke(&chain, Some(&long), day()).unwrap();
    let info = RevocationListInfo::from_der(&next).unwrap();
    assert!(next.len() > 1 << 20);
    assert_eq!((info.serial_numbers.len(), info.number), (31_001, Some(2)));
}

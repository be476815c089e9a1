//! The files in `data/`, which every version must go on reading, and damaged copies of them.

use std::path::Path;
use std::time::Duration;

use rustls::RootCertStore;
use rustls::pki_types::pem::{PemObject, SectionKind};
use rustls::pki_types::{CertificateDer, CertificateRevocationListDer, PrivateKeyDer, UnixTime};
use rustls_pq::{
    Authority, CertificateInfo, Error, KemPublicKey, KemSecretKey, KeyKind, PublicKeyInfo,
    RevocationListInfo, SigningKey,
};

use crate::certificates::verify;
use crate::support::{day, localhost, small_key};

const DATA: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data");

fn read<T: PemObject>(name: &str) -> T {
    T::from_pem_file(Path::new(DATA).join(name).with_extension("pem")).unwrap()
}

pub fn certificate(name: &str) -> CertificateDer<'static> {
    read(name)
}

fn key(name: &str) -> SigningKey {
    SigningKey::from_der(&read(&format!("{name}-key"))).unwrap()
}

/// A stored CA's name and key under a new certificate, since the stored one expires.
fn renewed(name: &str) -> Authority {
    let info = CertificateInfo::from_der(&certificate(name)).unwrap();
    assert_eq!(info.public_key.der, key(name).public_key());
    Authority::root(key(name), info.subject.strip_prefix("CN=").unwrap(), day()).unwrap()
}

/// Verifies `leaf` a minute before it expires.
fn verify_in_its_time(leaf: CertificateDer<'static>, roots: &RootCertStore) {
    let end = CertificateInfo::from_der(&leaf)
        .unwrap()
        .validity
        .not_after();
    let time = end.duration_since(std::time::UNIX_EPOCH).unwrap() - Duration::from_secs(60);
    verify(
        &vec![leaf],
        roots,
        "localhost",
        UnixTime::since_unix_epoch(time),
    )
    .unwrap();
}

#[test]
fn stored_certificates_verify_and_say_the_same() {
    for (leaf, ca, algorithm, kind) in [
        ("csidh-leaf", "mldsa44-ca", "nike", KeyKind::Agreement),
        (
            "kyber512-leaf",
            "falcon512-ca",
            "kyber512",
            KeyKind::Encapsulation,
        ),
    ] {
        let info = CertificateInfo::from_der(&certificate(leaf)).unwrap();
        assert_eq!(
            (&*info.public_key.algorithm, info.public_key.kind),
            (algorithm, kind)
        );
        assert_eq!(info.names, ["localhost", "127.0.0.1"]);
        let mut stored = RootCertStore::empty();
        stored.add(certificate(ca)).unwrap();
        for roots in [stored, renewed(ca).root_store().unwrap()] {
            verify_in_its_time(certificate(leaf), &roots);
        }
    }
}

#[test]
fn a_stored_list_is_continued() {
    let revoked = CertificateInfo::from_der(&certificate("csidh-leaf"))
        .unwrap()
        .serial_number;
    let list = renewed("mldsa44-ca")
        .revoke(&[], Some(&read("list")), day())
        .unwrap();
    assert_eq!(
        RevocationListInfo::from_der(&list).unwrap().serial_numbers,
        [revoked]
    );
}

/// Round 3 rejects with SHAKE256(z, SHA3-256(c)), and FIPS 203 with SHAKE256(z, c). The expected
/// value is the first, computed with Python's hashlib.
#[test]
fn kyber_is_that_of_round_3() {
    let key = KemSecretKey::from_der(&read("kyber512-key")).unwrap();
    let secret = key.decapsulate(&[7; 768]).unwrap();
    assert_eq!(
        hex::encode(secret.secret_bytes()),
        "6eb9073e87a9b332183e6180c4dd27624b827cabf39a1411b19f30cf3cc4365e"
    );
}

#[test]
fn a_seed_alone_gives_the_same_key_and_may_not_disagree() {
    use der::{Decode, Encode};
    let both: PrivateKeyDer<'_> = read("mlkem512-both-key");
    let info = pkcs8::PrivateKeyInfoRef::from_der(both.secret_der()).unwrap();
    let load = |inner: &[u8]| {
        let inner = der::asn1::OctetStringRef::new(inner).unwrap();
        let der = pkcs8::PrivateKeyInfoRef::new(info.algorithm, inner)
            .to_der()
            .unwrap();
        KemSecretKey::from_der(&PrivateKeyDer::Pkcs8(der.into())).map(|key| key.to_der())
    };
    // The seed stands behind the headers of a sequence and an OCTET STRING.
    let mut inner = info.private_key.as_bytes().to_vec();
    let (seed, expanded) = inner[6..].split_at(64);
    let expected = load(expanded).unwrap();
    assert_eq!(load(&inner).unwrap(), expected);
    assert_eq!(load(&[&[0x80, 64], seed].concat()).unwrap(), expected);
    assert!(load(&[&[0x80, 63], &seed[1..]].concat()).is_err());
    // Either half of the seed.
    for place in [6, 69] {
        inner[place] ^= 1;
        assert!(load(&inner).unwrap_err().to_string().contains("disagree"));
        inner[place] ^= 1;
    }
}

#[test]
fn a_signing_key_may_not_disagree_with_its_seed_either() {
    let key: PrivateKeyDer<'_> = read("openssl-mldsa44-ca-key");
    let mut der = key.secret_der().to_vec();
    let seed = der
        .windows(2)
        .position(|header| header == [0x04, 32])
        .unwrap()
        + 2;
    der[seed] ^= 1;
    assert!(SigningKey::from_der(&PrivateKeyDer::Pkcs8(der.into())).is_err());
}

#[test]
fn authorities_made_by_openssl_can_issue_within_their_constraints() {
    for name in ["openssl-mldsa44-ca", "openssl-rsa-ca"] {
        let ca = Authority::load(&[certificate(name)], key(name)).unwrap();
        let chain = ca.issue(&localhost(), &small_key().public_key()).unwrap();
        verify_in_its_time(chain[0].clone(), &ca.root_store().unwrap());
        let error = ca.intermediate(small_key(), "Below", day()).err();
        assert_eq!(error, Some(Error::PathTooLong("CN=OpenSSL,O=Test".into())));
        assert_eq!(
            ca.revoke(&[], None, day()),
            Err(Error::RevocationNotAllowed)
        );
    }
}

#[test]
fn damaged_files_are_refused_or_read_but_never_panic() {
    let accepted = |der: &[u8]| {
        let key = PrivateKeyDer::try_from(der).unwrap_or(PrivateKeyDer::Pkcs8(der.into()));
        CertificateInfo::from_der(&der.into()).is_ok()
            | RevocationListInfo::from_der(&CertificateRevocationListDer::from(der)).is_ok()
            | PublicKeyInfo::from_der(&der.into()).is_ok()
            | KemPublicKey::from_der(&der.into()).is_ok()
            | KemSecretKey::from_der(&key).is_ok()
            | SigningKey::from_der(&key).is_ok()
    };
    for file in std::fs::read_dir(DATA).unwrap() {
        let (_, der) = <(SectionKind, Vec<u8>)>::from_pem_file(file.unwrap().path()).unwrap();
        assert!(accepted(&der));
        let mut random = fastrand::Rng::with_seed(8);
        for _ in 0..100 {
            assert!(!accepted(&der[..random.usize(..der.len())]));
            let mut changed = der.clone();
            changed[random.usize(..der.len().min(400))] = random.u8(..);
            accepted(&changed);
        }
    }
}

//! The reader of certificate files, and all that a verifier, an identity and an authority do with what it finds.

#![no_main]

use std::sync::LazyLock;

use optls_files::{Documents, FileKind};
use rustls::pki_types::{PrivateKeyDer, UnixTime};
use rustls_optls::nike::{SecretKey, Set};
use rustls_optls::{Identity, KeyKind, Trust};
use rustls_pq::{
    Authority, CertificateInfo, Leaf, PublicKeyInfo, RevocationListInfo, SigningKey, Validity,
};

static CA: LazyLock<Authority> = LazyLock::new(|| {
    let certificate = include_bytes!("../seeds/certificates/ca.der");
    Authority::load(&[certificate[..].into()], key()).unwrap()
});

/// The key of the authority among the seeds.
fn key() -> SigningKey {
    let der = include_bytes!("../seeds/keys/ed25519.der");
    SigningKey::from_der(&PrivateKeyDer::Pkcs8(der[..].into())).unwrap()
}

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    let (day, leaf) = (Validity::days(1).unwrap(), Leaf::client("alice").unwrap());
    let Ok(documents) = Documents::parse(file) else {
        return;
    };
    let all = |kind| documents.of_kind(kind).map(|each| each.der());

    for der in all(FileKind::RevocationList).map(Into::into) {
        if let Ok(next) = CA.revoke(&[], Some(&der), day) {
            let serials = |der| RevocationListInfo::from_der(der).unwrap().serial_numbers;
            assert_eq!(serials(&next), serials(&der));
        }
    }
    for der in all(FileKind::PublicKey).map(Into::into) {
        if let Ok(chain) = CA.issue(&leaf, &der) {
            let certified = CertificateInfo::from_der(&chain[0]).unwrap().public_key;
            assert_eq!(certified, PublicKeyInfo::from_der(&der).unwrap());
        }
    }

    let certificates = Vec::from_iter(all(FileKind::Certificate).map(|der| der.to_vec().into()));
    for info in certificates.iter().flat_map(CertificateInfo::from_der) {
        let _ = (info.validity.to_string(), info.validity.not_after());
        assert!(!info.subject.contains(char::is_control));
    }
    let _ = CA.revoke(&certificates, None, day);
    if let Ok(authority) = Authority::load(&certificates, key()) {
        let _ = (
            authority.root_store(),
            authority.intermediate(key(), "Below", day),
        );
    }
    if let Ok(trust) = Trust::from_pem(file)
        && let Ok(verifier) = trust.client_verifier(&rustls_pq::provider(&[]).into(), true)
    {
        let _ = trust.lists_expire();
        let _ = verifier.verify_client_cert(&certificates[0], &certificates[1..], UnixTime::now());
    }
    let key = SecretKey::generate(Set::X25519, KeyKind::Hybrid).unwrap();
    let _ = Identity::new(certificates, key);
});

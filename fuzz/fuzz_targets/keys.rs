//! CSIDH and hybrid key files in every encoding, and KEM and signature keys in DER.
//!
//! A key that is read must come back unchanged from its own encoding.

#![no_main]

use csidh_nike::{ParameterSet, SecretKey, UnvalidatedPublicKey};
use rustls::pki_types::PrivateKeyDer;
use rustls_optls::{HybridPublicKey, HybridSecretKey, PinnedKey};
use rustls_pq::{KemPublicKey, KemSecretKey, SigningKey};

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    for set in ParameterSet::all().map(Some).chain([None]) {
        if let Ok(key) = SecretKey::decode(file, set) {
            let again = SecretKey::decode(key.to_pkcs8_pem().as_bytes(), None).unwrap();
            assert_eq!((again.set(), again.as_bytes()), (key.set(), key.as_bytes()));
            assert!(set.is_none_or(|set| set == key.set()));
        }
        if let Ok(key) = UnvalidatedPublicKey::decode(file, set) {
            assert_eq!(
                key.as_bytes().len(),
                set.unwrap_or(key.set()).public_key_len()
            );
            assert_eq!(PinnedKey::decode(file, set).unwrap(), key.into());
        }
        if let Ok(key) = HybridSecretKey::decode(file, set) {
            let again = HybridSecretKey::decode(key.to_pkcs8_pem().as_bytes(), None).unwrap();
            assert_eq!(again.to_pkcs8_der(), key.to_pkcs8_der());
            assert!(set.is_none_or(|set| key.set() == set.into()));
            assert!(SecretKey::decode(file, set).is_err());
        }
        if let Ok(key) = HybridPublicKey::decode(file, set) {
            assert_eq!(
                HybridPublicKey::from_spki_der(&key.to_spki_der()).unwrap(),
                key
            );
            assert_eq!(PinnedKey::decode(file, set).unwrap(), key.into());
        }
    }

    if let Ok(key) = KemPublicKey::from_der(&file.into()) {
        assert_eq!(*key.to_der(), *file);
        let _ = key.encapsulate();
    }
    let der = PrivateKeyDer::try_from(file).unwrap_or(PrivateKeyDer::Pkcs8(file.into()));
    if let Ok(key) = KemSecretKey::from_der(&der) {
        assert_eq!(
            KemSecretKey::from_der(&key.to_der()).unwrap().to_der(),
            key.to_der()
        );
    }
    let _ = SigningKey::from_der(&der);
});

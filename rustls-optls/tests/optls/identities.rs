//! Pairing chains with keys, and hybrid keys.

use std::time::{Duration, SystemTime};

use csidh_nike::{Engine, FormatError, SecretKey, UnvalidatedPublicKey};
use optls_files::to_pem;
use rustls_optls::nike::KeyError;
use rustls_optls::{ConfigError, HybridPublicKey, HybridSecretKey, Identity, KeyKind, PinnedKey};
use rustls_pq::{SigningKey, Validity};

use crate::support::pki::{self, CA, Chain, Vectors};
use crate::support::warnings;

const DAY: Duration = Duration::from_hours(24);

/// RFC 7748, 6.1: Alice's and Bob's secret and public keys, and what they share.
const X25519_KEYS: [[&str; 2]; 2] = [
    [
        "77076d0a7318a57d3c16c17251b26645df4c2f87ebc0992ab177fba51db92c2a",
        "8520f0098930a754748b7ddcb43ef75a0dbf3a0d26381af4eba4a98eaa9b4e6a",
    ],
    [
        "5dab087e624a8a4b79e17f8b83800ee66f3bb1292618b6fd1c2f8b27ff88e0eb",
        "de9edb7d7b7dc1b4d35b61c2ece435373f8343c85b78674dadfc7e146f882b4f",
    ],
];
const X25519_SHARED: &str = "4a5d9d5ba4ce2de1728e3bf480350f25e07e21c947d19e3376f09b3c1e161742";

/// The known answers of both schemes, joined.
fn known_pair(index: usize) -> (HybridSecretKey, HybridPublicKey) {
    let (secret, public) = Vectors::of(pki::set()).key_pair(["alice", "bob"][index]);
    let join =
        |half: usize, csidh: &[u8]| X25519_KEYS[index][half].to_owned() + &hex::encode(csidh);
    (
        HybridSecretKey::decode(join(0, secret.as_bytes()).as_bytes(), Some(pki::set())).unwrap(),
        HybridPublicKey::decode(join(1, &public).as_bytes(), Some(pki::set())).unwrap(),
    )
}

fn certify(key: &rustls_optls::nike::SecretKey, validity: Validity) -> Chain {
    let leaf = pki::server_leaf().with_validity(validity);
    CA.issue(&leaf, &key.public_key().unwrap().to_spki_der().into())
        .unwrap()
}

fn yesterday() -> Validity {
    Validity::between(SystemTime::now() - 2 * DAY, SystemTime::now() - DAY).unwrap()
}

#[test]
fn a_hybrid_key_is_the_known_keys_of_both_schemes() {
    let ((alice, alice_public), (bob, bob_public)) = (known_pair(0), known_pair(1));
    assert_eq!(alice.public_key().unwrap(), alice_public);
    let engine = Engine::default();
    let plain = SecretKey::from_bytes(
        pki::set(),
        Vectors::of(pki::set()).key_pair("alice").0.as_bytes(),
    )
    .unwrap();
    let peer = UnvalidatedPublicKey::from_bytes(pki::set(), &bob_public.to_bytes()[32..]).unwrap();
    let csidh = plain.shared_secret(&peer.validate().unwrap()).unwrap();
    assert_eq!(
        hex::encode(bob.shared_secret(&engine, &alice_public).unwrap()),
        X25519_SHARED.to_owned() + &hex::encode(csidh.as_bytes())
    );

    let mut keys = [[0; 32]; 3];
    alice
        .derive_key(&engine, &bob_public, b"label", &mut keys[0])
        .unwrap();
    bob.derive_key(&engine, &alice_public, b"label", &mut keys[1])
        .unwrap();
    let x25519 =
        hex::decode([X25519_KEYS[0][1], X25519_KEYS[1][1], X25519_SHARED].concat()).unwrap();
    let label = [b"hybrid key derivation v1", &x25519[..], b"label"].concat();
    let public_keys = [&plain.public_key().unwrap(), &peer.validate().unwrap()];
    csidh.derive_key(public_keys, &label, &mut keys[2]).unwrap();
    assert_eq!([keys[0], keys[1]], [keys[2]; 2]);
}

#[test]
fn either_invalid_part_spoils_a_hybrid_key() {
    let (secret, public) = known_pair(0);
    let engine = Engine::default();
    public.validate(&engine).unwrap();
    for (part, defect) in [(0..32, "small order"), (32..96, "starting curve")] {
        let mut bytes = public.to_bytes();
        bytes[part].fill(0);
        let key = HybridPublicKey::decode(&bytes, Some(pki::set())).unwrap();
        for refusal in [
            key.validate(&engine),
            secret.shared_secret(&engine, &key).map(drop),
        ] {
            assert!(
                matches!(refusal, Err(KeyError::InvalidPublicKey(cause)) if cause.to_string().contains(defect))
            );
        }
    }
}

#[test]
fn plain_and_hybrid_files_are_not_taken_for_each_other() {
    let (secret, public) = known_pair(0);
    let plain = SecretKey::generate(pki::set()).unwrap().to_pkcs8_pem();
    let hybrid = secret.to_pkcs8_pem();
    assert_eq!(
        SecretKey::decode(hybrid.as_bytes(), None).unwrap_err(),
        FormatError::HybridKey.into()
    );
    let refusal = HybridSecretKey::decode(plain.as_bytes(), None);
    assert!(matches!(
        refusal,
        Err(KeyError::Format(FormatError::PlainKey))
    ));
    let other_set = HybridSecretKey::decode(hybrid.as_bytes(), Some(pki::other_set()));
    assert!(matches!(other_set, Err(KeyError::SetMismatch { .. })));
    assert_eq!(
        format!("{secret:?}"),
        "HybridSecretKey(SecretKey(hybrid ctidh-512, ..))"
    );

    let pin = PinnedKey::decode(public.to_spki_pem().as_bytes(), None).unwrap();
    assert_eq!(
        (pin.key_kind(), pin.set()),
        (KeyKind::Hybrid, pki::set().into())
    );
    assert_eq!(pin, public.clone().into());
    assert_ne!(
        pin,
        PinnedKey::decode(&public.to_bytes()[32..], Some(pki::set())).unwrap()
    );
}

#[test]
fn a_hybrid_identity_needs_both_parts_of_its_key() {
    let (secret, public) = known_pair(0);
    let chain = CA
        .issue(&pki::server_leaf(), &public.to_spki_der().into())
        .unwrap();
    let identity =
        Identity::from_pem(to_pem("CERTIFICATE", &chain[0]), secret.to_pkcs8_pem()).unwrap();
    assert_eq!(
        (identity.key_kind(), identity.set()),
        (KeyKind::Hybrid, pki::set().into())
    );

    let csidh_part = Vectors::of(pki::set()).key_pair("alice").0;
    let other_x25519 = HybridSecretKey::decode(
        &[&[7; 32], csidh_part.as_bytes()].concat(),
        Some(pki::set()),
    );
    assert!(matches!(
        Identity::hybrid(chain.clone(), other_x25519.unwrap()),
        Err(ConfigError::KeyMismatch)
    ));
    assert!(matches!(
        Identity::new(chain, csidh_part),
        Err(ConfigError::KeyMismatch)
    ));
}

#[test]
fn the_leaf_is_found_by_its_key_and_an_intermediate_can_end_it() {
    let key = SigningKey::generate(Default::default()).unwrap();
    let validity = Validity::days(2).unwrap();
    let issuing = CA.intermediate(key, "Issuing CA", validity).unwrap();
    let (secret, public) = known_pair(0);
    let mut chain = issuing
        .issue(&pki::server_leaf(), &public.to_spki_der().into())
        .unwrap();
    chain.push(CA.certificate().clone());
    let reversed = chain.iter().rev().cloned().collect();
    let (identity, warned) = warnings::during(|| Identity::hybrid(reversed, secret).unwrap());
    assert_eq!((identity.chain(), &*warned), (&chain[..], ""));
    assert_eq!(identity.expires(), validity.not_after());
}

#[test]
fn an_expired_certificate_warns_and_yields_to_its_renewal() {
    let key = rustls_optls::nike::SecretKey::generate(
        rustls_optls::nike::Set::X25519,
        rustls_optls::KeyKind::Hybrid,
    )
    .unwrap();
    let expired = certify(&key, yesterday());
    let renewed = certify(&key, Validity::days(1).unwrap());
    let load = |chain: Chain| warnings::during(|| Identity::new(chain, key.clone()).unwrap());
    let (_, warned) = load(expired.clone());
    assert!(
        warned.contains("\"CN=localhost\" expired at 20"),
        "{warned}"
    );
    let (identity, warned) = load([expired, renewed.clone()].concat());
    assert_eq!((&identity.chain()[0], &*warned), (&renewed[0], ""));
}

use mike_nike::{Error, KeyDefect, ParameterSet, PublicKey, SecretKey};

use crate::backends;
use crate::vectors::{bytes, vectors};

/// Alice's coefficient is a square and Bob's is not, so the two directions cover both searches for a basis.
#[test]
fn every_set_and_back_end_gives_the_known_answers() {
    for set in ParameterSet::all() {
        let vector = vectors(set.name());
        for backend in backends() {
            for [own, peer] in [["alice", "bob"], ["bob", "alice"]] {
                let secret = SecretKey::from_bytes(set, &bytes(&vector[own]["secret"])).unwrap();
                let public = secret.public_key_on(backend).unwrap();
                assert_eq!(
                    public.as_bytes(),
                    bytes(&vector[own]["public"]),
                    "{set} on {backend}"
                );
                let peer = PublicKey::from_bytes(set, &bytes(&vector[peer]["public"])).unwrap();
                let shared = secret
                    .derive_on(&peer.validate_on(backend).unwrap(), backend)
                    .unwrap();
                assert_eq!(
                    shared.as_bytes()[..],
                    bytes(&vector["shared"]),
                    "{set} on {backend}"
                );
            }
        }
    }
}

#[test]
fn each_invalid_key_is_refused_for_its_own_defect() {
    for name in ["mike-fast-1", "mike-rigorous-1"] {
        let set: ParameterSet = name.parse().unwrap();
        let vector = vectors(name);
        let keys = vector["invalid"].as_object().unwrap();
        assert_eq!(keys.len(), 14);
        for (label, key) in keys {
            let key = bytes(key);
            let defect = match &label[..6] {
                "step 1" if label.contains("not reduced") => KeyDefect::NotReduced,
                "step 1" => KeyDefect::Length {
                    expected: set.public_key_len(),
                    found: key.len(),
                },
                "step 2" => KeyDefect::CoefficientInPrimeField,
                "step 3" => KeyDefect::NoBasis,
                "step 4" => KeyDefect::NotSupersingular,
                "step 5" => KeyDefect::NotNormal,
                _ => KeyDefect::InvariantInPrimeField,
            };
            for backend in backends() {
                let result =
                    PublicKey::from_bytes(set, &key).and_then(|key| key.validate_on(backend));
                assert_eq!(
                    result.err(),
                    Some(Error::InvalidPublicKey(defect)),
                    "{name} on {backend}: {label}"
                );
            }
        }
    }
}

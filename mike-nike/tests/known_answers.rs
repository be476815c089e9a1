//! The known answers, on every set and every back end that this CPU has.

use mike_nike::{Backend, ParameterSet, PublicKey, SecretKey};
use serde_json::Value;

fn bytes(hex: &Value) -> Vec<u8> {
    hex::decode(hex.as_str().unwrap()).unwrap()
}

#[test]
fn every_set_and_back_end_gives_the_known_answers() {
    let vectors: Value = serde_json::from_str(include_str!("vectors.json")).unwrap();
    for set in ParameterSet::all() {
        let vector = &vectors[set.name()];
        for backend in Backend::available() {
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

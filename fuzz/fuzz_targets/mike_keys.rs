//! MIKE's bare keys: a byte that picks the set, and then a key, which is also tried cut or padded to the right length.
//!
//! Every back end must give the same verdict, and an accepted key must work.

#![no_main]

use mike_nike::{Backend, ParameterSet, PublicKey, SecretKey};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((&choice, bytes)) = input.split_first() else {
        return;
    };
    // The larger sets run the same code, only more slowly.
    let name = ["mike-fast-1", "mike-rigorous-1"][usize::from(choice % 2)];
    let set: ParameterSet = name.parse().unwrap();
    if let Ok(key) = SecretKey::from_bytes(set, bytes) {
        assert_eq!(key.as_bytes(), bytes);
        assert!(key.public_key().validate().is_ok());
    }
    assert_eq!(
        PublicKey::from_bytes(set, bytes).is_ok(),
        bytes.len() == set.public_key_len()
    );

    let mut bytes = bytes.to_vec();
    bytes.resize(set.public_key_len(), 0);
    let key = PublicKey::from_bytes(set, &bytes).unwrap();
    let verdict = key.validate();
    for backend in Backend::available() {
        assert_eq!(key.validate_on(backend).err(), verdict.clone().err());
    }
    if let Ok(valid) = verdict {
        assert_eq!(valid.as_bytes(), bytes);
        assert!(SecretKey::generate(set).unwrap().derive(&valid).is_ok());
    }
});

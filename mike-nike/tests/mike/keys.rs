use mike_nike::{
    Backend, Error, KeyDefect, ParameterSet, PublicKey, SecretKey, SharedSecret, ValidatedPublicKey,
};

use crate::backends;

fn fast() -> ParameterSet {
    "mike-fast-1".parse().unwrap()
}

#[test]
fn the_sets_have_their_ids_and_sizes() {
    let rows = ParameterSet::all().map(|set| {
        (
            set.name(),
            set.id(),
            set.prime_bits(),
            set.public_key_len(),
            set.secret_key_len(),
        )
    });
    let expected = [
        ("mike-fast-1", 19, 318, 80, 29),
        ("mike-fast-3", 20, 484, 122, 43),
        ("mike-fast-5", 21, 637, 160, 57),
        ("mike-rigorous-1", 22, 381, 96, 47),
        ("mike-rigorous-3", 23, 573, 144, 71),
        ("mike-rigorous-5", 24, 764, 192, 95),
    ];
    assert_eq!(rows.collect::<Vec<_>>(), expected);
    assert_eq!(ParameterSet::from_id(22), Some(ParameterSet::default()));
    assert_eq!(ParameterSet::from_id(18), None);
    assert_eq!(
        "mike".parse::<ParameterSet>(),
        Err(Error::UnknownSet("mike".into()))
    );
}

/// The least key, 3, makes the ladders pass through the neutral element and end on a doubling.
#[test]
fn the_least_the_largest_and_a_random_key_agree_across_back_ends() {
    let set = fast();
    let mut least = [0; 29];
    least[0] = 3;
    let mut largest = [0xff; 29];
    largest[0] = 0xfb;
    largest[28] = 0x0f;
    let peer = SecretKey::generate(set).unwrap();
    let peer_public = peer.public_key().validate().unwrap();
    for bytes in [
        &least,
        &largest,
        SecretKey::generate(set).unwrap().as_bytes(),
    ] {
        let own = SecretKey::from_bytes(set, bytes).unwrap();
        let expected = peer.derive(&own.public_key().validate().unwrap()).unwrap();
        for backend in backends() {
            assert_eq!(own.public_key_on(backend).unwrap(), own.public_key());
            assert_eq!(
                own.derive_on(&peer_public, backend).unwrap().as_bytes(),
                expected.as_bytes()
            );
        }
    }
}

#[test]
fn a_secret_key_of_another_form_is_refused() {
    for set in ParameterSet::all() {
        let key = SecretKey::generate(set).unwrap();
        assert_ne!(key.as_bytes(), SecretKey::generate(set).unwrap().as_bytes());
        let length = set.secret_key_len();
        // In every set, the last byte holds four bits.
        for bit in [0, 1, 2].into_iter().chain(8 * length - 4..8 * length) {
            let mut bytes = key.as_bytes().to_vec();
            bytes[bit / 8] ^= 1 << (bit % 8);
            assert_eq!(
                SecretKey::from_bytes(set, &bytes).err(),
                Some(Error::MalformedSecretKey)
            );
        }
        let refusal = Error::SecretKeyLength {
            expected: length,
            found: length - 1,
        };
        assert_eq!(
            SecretKey::from_bytes(set, &key.as_bytes()[1..]).err(),
            Some(refusal)
        );
    }
}

#[test]
fn every_set_refuses_damaged_public_keys() {
    for set in ParameterSet::all() {
        let mut flipped = SecretKey::generate(set)
            .unwrap()
            .public_key()
            .as_bytes()
            .to_vec();
        flipped[0] ^= 1;
        let cases = [
            (flipped, KeyDefect::NotSupersingular),
            (
                vec![0; set.public_key_len()],
                KeyDefect::CoefficientInPrimeField,
            ),
            (vec![0xff; set.public_key_len()], KeyDefect::NotReduced),
        ];
        for (bytes, defect) in cases {
            let key = PublicKey::from_bytes(set, &bytes).unwrap();
            assert_eq!(key.validate().err(), Some(defect.into()), "{set}");
        }
    }
}

#[test]
fn keys_of_different_sets_do_not_mix() {
    let peer = SecretKey::generate(fast())
        .unwrap()
        .public_key()
        .validate()
        .unwrap();
    let own = SecretKey::generate(ParameterSet::default()).unwrap();
    let refusal = Error::SetMismatch {
        expected: "mike-rigorous-1",
        found: "mike-fast-1",
    };
    assert_eq!(own.derive(&peer).err(), Some(refusal));
}

#[test]
fn a_forced_back_end_runs_exactly_if_it_is_listed() {
    let key = SecretKey::generate(fast()).unwrap();
    for backend in Backend::all() {
        assert_eq!(backend.name().parse(), Ok(backend));
        let listed = Backend::available().any(|available| available == backend);
        let refusal = (!listed).then_some(Error::BackendUnavailable(backend.name()));
        assert_eq!(key.public_key_on(backend).err(), refusal);
    }
}

#[test]
fn debug_shows_no_secret() {
    let key = SecretKey::generate(fast()).unwrap();
    let shared = key.derive(&key.public_key().validate().unwrap()).unwrap();
    assert_eq!(
        format!("{key:?} {shared:?}"),
        "SecretKey(mike-fast-1, ..) SharedSecret(..)"
    );
}

const _: () = {
    const fn crosses_threads<T: Send + Sync>() {}
    crosses_threads::<(
        SecretKey,
        PublicKey,
        ValidatedPublicKey,
        SharedSecret,
        Error,
    )>();
};

use csidh_nike::{Backend, ParameterSet, Scheme};

use crate::support::Vectors;

#[test]
fn ids_and_oids_are_the_released_ones() {
    let released = "ctidh-512 ctidh-1024 ctidh-2048 ctidh-4096 ctidh-5120 ctidh-6144 ctidh-8192 ctidh-9216 \
        dcsidh-2048 dcsidh-4096 dcsidh-5120 dcsidh-6144 dcsidh-8192 dcsidh-9216 dctidh-2048 \
        dctidh-4096 dctidh-5120 dctidh-8192";
    let prefix =
        hex::decode("2a864886f71401be40937a81977e81877d81a30581803582fa7084de876081bab56f")
            .unwrap();
    for (id, name) in (1..).zip(released.split(' ')) {
        let set: ParameterSet = name.parse().unwrap();
        assert_eq!(set.oid(), [&prefix[..], &[id]].concat());
        assert_eq!(ParameterSet::from_id(id.into()), Some(set));
        assert_eq!(ParameterSet::from_oid(set.oid()), Some(set));
    }
    assert_eq!(ParameterSet::from_id(0), None);
    assert_eq!(ParameterSet::from_oid(&prefix), None);
}

#[test]
fn the_default_is_dctidh_2048() {
    assert_eq!(ParameterSet::default().name(), "dctidh-2048");
}

#[test]
fn descriptions_match_the_names_and_the_vectors() {
    for set in ParameterSet::all() {
        let scheme = match set.scheme() {
            Scheme::Ctidh => "ctidh",
            Scheme::Dcsidh => "dcsidh",
            Scheme::Dctidh => "dctidh",
            other => panic!("{other:?}"),
        };
        let size = set.prime_bits().next_multiple_of(64);
        assert_eq!(set.name(), format!("{scheme}-{size}"));
        assert!(set.key_space_bits() > 220.0, "{set}");
        let vectors = Vectors::of(set);
        assert_eq!(set.secret_key_len(), vectors.bob.secret.len());
        assert_eq!(set.public_key_len(), vectors.bob.public.len());
        assert_eq!(set.shared_secret_len(), vectors.shared.len());
    }
}

#[test]
fn a_mistyped_name_lists_the_valid_ones() {
    let message = "ctidh2048".parse::<ParameterSet>().unwrap_err().to_string();
    assert!(ParameterSet::all().all(|set| message.contains(set.name())));
    assert!("sse".parse::<Backend>().is_err());
}

#[test]
fn names_are_read_in_either_case() {
    assert_eq!("dCSIDH-2048".parse(), "dcsidh-2048".parse::<ParameterSet>());
    assert_eq!("AVX2".parse(), Ok(Backend::Avx2));
}

#[test]
fn the_portable_and_the_fastest_back_end_are_available() {
    for set in ParameterSet::all() {
        let available: Vec<_> = set.backends().collect();
        assert!(available.contains(&Backend::Portable), "{set}");
        assert!(available.contains(&set.fastest_backend()), "{set}");
    }
}

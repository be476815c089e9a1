use std::thread;
use std::time::Duration;

use csidh_nike::{Backend, CancelToken, Engine, Error, KeyDefect, SecretKey, SharedSecret};

use crate::support::{Vectors, one_thread, small_set};

#[test]
fn batches_of_any_length_equal_single_calls() {
    let vectors = Vectors::of(small_set());
    let (peer, received) = (
        vectors.public_key(&vectors.bob),
        vectors.received_key(&vectors.bob),
    );
    let keys = [(); 9].map(|()| SecretKey::generate(small_set()).unwrap());
    let keys = keys.each_ref();
    let public_keys = keys.map(|key| key.public_key().unwrap());
    let bytes = |secret: SharedSecret| secret.as_bytes().to_vec();
    let secrets = keys.map(|key| bytes(key.shared_secret(&peer).unwrap()));

    // Whether keys share a call depends on the back end, and AVX2 and IFMA do so in different ways.
    let avx2 = small_set()
        .backends()
        .find(|&backend| backend == Backend::Avx2);
    let batching = avx2.into_iter().fold(one_thread(), Engine::with_backend);
    for engine in [Engine::default(), one_thread(), batching] {
        for count in [0, 2, 3, 9] {
            assert_eq!(
                engine.public_keys(&keys[..count]).unwrap(),
                public_keys[..count]
            );
        }
        assert_eq!(
            engine.shared_secrets(keys, &peer).unwrap().map(bytes),
            secrets
        );
        let (_, all) = engine.validate_and_share(keys, &received).unwrap();
        assert_eq!(all.map(bytes), secrets);
        let (validated, two) = engine
            .validate_and_share([keys[0], keys[1]], &received)
            .unwrap();
        assert_eq!((&validated, &two.map(bytes)[..]), (&peer, &secrets[..2]));
    }
}

#[test]
fn fault_checks_change_no_result() {
    for vectors in ["ctidh-512", "dcsidh-2048", "dctidh-2048"].map(Vectors::of) {
        let checked = vectors.secret_key(&vectors.alice).with_fault_checks(true);
        assert_eq!(
            checked.public_key().unwrap().as_bytes(),
            vectors.alice.public
        );
        let plain = vectors.secret_key(&vectors.alice);
        let secrets =
            one_thread().shared_secrets([&plain, &checked], &vectors.public_key(&vectors.bob));
        for secret in secrets.unwrap() {
            assert_eq!(secret.as_bytes(), vectors.shared, "{}", vectors.set);
        }
    }
}

#[test]
fn an_invalid_key_gives_validations_error_and_no_secret() {
    for set in [small_set(), Default::default()] {
        let vectors = Vectors::of(set);
        let key = vectors.secret_key(&vectors.alice);
        let names = vectors.invalid_public.keys();
        for name in names.filter(|name| !name.starts_with("one byte") && !name.starts_with("seed"))
        {
            let peer = vectors.invalid_key(name);
            let cause = Some(peer.validate().unwrap_err());
            assert_eq!(one_thread().validate_curve(&peer).err(), cause);
            for engine in [Engine::default(), one_thread()] {
                assert_eq!(engine.validate_and_share([], &peer).err(), cause);
                assert_eq!(engine.validate_and_share([&key, &key], &peer).err(), cause);
            }
        }
    }
}

#[test]
fn a_dctidh_derivation_ignores_a_point_seed_that_validation_refuses() {
    let vectors = Vectors::of("dctidh-2048");
    let key = vectors.secret_key(&vectors.alice);
    let checked = key.clone().with_fault_checks(true);
    let names = vectors.invalid_public.keys();
    for name in names.filter(|name| name.starts_with("seed")) {
        let peer = vectors.invalid_key(name);
        assert!(peer.validate().is_err());
        assert_eq!(peer.lacks_seed(), name == "seed 0");
        let (peer, [secret]) = Engine::default().validate_and_share([&key], &peer).unwrap();
        if name == "seed 0" || name.contains("T+") {
            let again = checked.shared_secret(&peer).unwrap();
            assert_eq!(again.as_bytes(), secret.as_bytes(), "{name}");
        }
    }
}

#[test]
fn a_seedless_key_has_the_same_curve_and_secret() {
    for vectors in ["ctidh-512", "dctidh-2048"].map(Vectors::of) {
        let (engine, length) = (Engine::default(), vectors.set.shared_secret_len());
        let keys = engine.public_keys_without_seeds(&[&vectors.secret_key(&vectors.bob)]);
        let key = keys.unwrap().remove(0);
        assert_eq!(key.as_bytes()[..length], vectors.bob.public[..length]);
        assert_eq!(key.lacks_seed(), key.as_bytes().len() > length);

        let received = engine.validate_curve(&key.into()).unwrap();
        let secret = vectors.secret_key(&vectors.alice).shared_secret(&received);
        assert_eq!(secret.unwrap().as_bytes(), vectors.shared);
    }
}

#[test]
fn a_dcsidh_derivation_still_refuses_a_bad_point_seed() {
    let vectors = Vectors::of("dcsidh-2048");
    let (key, peer) = (
        vectors.secret_key(&vectors.alice),
        vectors.invalid_key("seed 0"),
    );
    let refusal = Some(KeyDefect::DegenerateSeed.into());
    assert_eq!(Engine::default().validate_curve(&peer).err(), refusal);
    assert_eq!(
        Engine::default().validate_and_share([&key], &peer).err(),
        refusal
    );
}

#[test]
fn a_batch_of_mixed_sets_is_refused() {
    let (expected, found) = (small_set(), "ctidh-1024".parse().unwrap());
    let keys = [expected, found].map(|set| SecretKey::generate(set).unwrap());
    let mismatch = Some(Error::SetMismatch { expected, found });
    let vectors = Vectors::of(expected);
    let peer = vectors.received_key(&vectors.bob);

    assert_eq!(one_thread().public_keys(&keys.each_ref()).err(), mismatch);
    let shared = one_thread().validate_and_share(keys.each_ref(), &peer);
    assert_eq!(shared.err(), mismatch);
}

#[test]
fn any_cancelled_token_stops_every_operation() {
    let vectors = Vectors::of(small_set());
    let key = vectors.secret_key(&vectors.alice);
    let (peer, received) = (
        vectors.public_key(&vectors.bob),
        vectors.received_key(&vectors.bob),
    );
    let token = CancelToken::new();
    let engine = Engine::default().with_cancel(token.clone());
    let engine = engine.with_cancel(CancelToken::new());
    token.cancel();

    let errors = [
        engine.validate(&received).err(),
        engine.public_key(&key).err(),
        engine.shared_secret(&key, &peer).err(),
        engine.validate_and_share([&key, &key], &received).err(),
    ];
    assert_eq!(errors, [const { Some(Error::Cancelled) }; 4]);
}

#[test]
fn a_running_operation_can_be_cancelled() {
    // Left alone, this one call takes most of a minute, so it cannot end before the token is cancelled.
    let key = SecretKey::generate("dcsidh-9216".parse().unwrap()).unwrap();
    let token = CancelToken::new();
    let engine = one_thread().with_backend(Backend::Portable);
    let engine = engine.with_cancel(token.clone());
    let running = thread::spawn(move || engine.public_key(&key));
    thread::sleep(Duration::from_millis(50));
    token.cancel();
    assert_eq!(running.join().unwrap(), Err(Error::Cancelled));
}

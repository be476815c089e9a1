//! The real code on primes that are small enough to try every key, against the model.

use sha3::{Digest, Sha3_256};

use super::model::{Curve, F, normal_form};
use super::vectors::{bytes, vectors};
use crate::set::{Tiny, Toy};
use crate::{Backend, Error, KeyDefect, ParameterSet, PublicKey, SecretKey};

const TOY: i64 = (5 << 14) - 1;
const TINY: i64 = (3 << 6) - 1;

/// The limbs of `ifma` are longer than these primes.
fn backends() -> impl Iterator<Item = Backend> {
    Backend::available().filter(|&backend| backend != Backend::Ifma)
}

fn secrets() -> impl Iterator<Item = i64> {
    (3..1 << 12).step_by(8)
}

fn secret_key(secret: i64) -> SecretKey {
    SecretKey::from_bytes(Toy::SET, &secret.to_le_bytes()[..2]).unwrap()
}

/// Validates on every back end, and returns the verdict, which must be the model's.
fn verdict<const P: i64>(set: ParameterSet, a: F<P>) -> Option<KeyDefect> {
    let expected = Curve(a).validate().err();
    let key = PublicKey::from_bytes(set, &a.encode()).unwrap();
    for backend in backends() {
        assert_eq!(
            key.validate_on(backend).err(),
            expected.map(Error::from),
            "{a:?} on {backend}"
        );
    }
    expected
}

#[test]
fn every_secret_has_the_known_public_key() {
    let vector = vectors("mike-toy");
    let mut hash = Sha3_256::new();
    let mut valid = 0;
    for secret in secrets() {
        let six = Curve::<TOY>::walk(secret);
        let a = normal_form(six);
        for backend in backends() {
            assert_eq!(
                secret_key(secret)
                    .public_key_on(backend)
                    .unwrap()
                    .as_bytes(),
                a.encode()
            );
        }
        hash.update(a.encode());
        valid += u64::from(verdict(Toy::SET, a).is_none());
        for other in six
            .into_iter()
            .chain(six.map(F::conj))
            .filter(|&other| other != a)
        {
            assert!(verdict(Toy::SET, other).is_some());
        }
    }
    assert_eq!(
        hash.finalize()[..],
        bytes(&vector["sha3_256_of_all_public_keys"])
    );
    assert_eq!(valid, vector["valid_public_keys"]);
}

/// This reaches the neutral element and the points of order 2 in every place where a hostile key can.
#[test]
fn every_curve_over_a_tiny_prime_gets_the_verdict_of_the_model() {
    let all = (0..TINY * TINY).map(|index| F::<TINY>(index / TINY, index % TINY));
    let verdicts: Vec<_> = all.map(|a| verdict(Tiny::SET, a)).collect();
    for defect in [
        KeyDefect::NoBasis,
        KeyDefect::NotSupersingular,
        KeyDefect::NotNormal,
        KeyDefect::InvariantInPrimeField,
    ] {
        assert!(verdicts.contains(&Some(defect)), "{defect}");
    }
    // Of the 17 supersingular j-invariants, 13 lie in F_p, and the rest form two conjugate pairs.
    assert_eq!(
        verdicts.iter().filter(|verdict| verdict.is_none()).count(),
        2
    );
}

/// The model doubles on every variety, so it meets each zero divisor that the real code does, and some more.
#[test]
fn every_secret_derives_as_the_model_does() {
    let mut agreed = 0;
    let mut failed = 0;
    for peer_secret in secrets().step_by(64) {
        let curve = Curve::<TOY>(normal_form(Curve::walk(peer_secret)));
        let Ok(peer) = secret_key(peer_secret).public_key().validate() else {
            continue;
        };
        for secret in secrets() {
            let own = secret_key(secret);
            let derive = |backend| {
                own.derive_on(&peer, backend)
                    .map(|shared| *shared.as_bytes())
            };
            let result = derive(Backend::Portable);
            assert!(backends().all(|backend| derive(backend) == result));
            if let Some(expected) = curve.derive(secret) {
                assert_eq!(result, Ok(expected), "{secret} with {peer_secret}");
                agreed += 1;
            }
            // No zero divisor may slip through as a wrong secret.
            let mirrored = own
                .public_key()
                .validate()
                .and_then(|public| secret_key(peer_secret).derive(&public));
            match (result, mirrored) {
                (Ok(shared), Ok(mirrored)) => assert_eq!(&shared, mirrored.as_bytes()),
                (Err(error), _) => failed += usize::from(error == Error::ZeroDivisor),
                _ => {}
            }
        }
    }
    assert!(
        agreed > 3000 && failed > 20,
        "{agreed} agreed and {failed} failed"
    );
}

#[test]
fn the_known_derivations_succeed_and_fail() {
    let vector = vectors("mike-toy");
    for backend in backends() {
        let derive = |secret, peer| {
            let peer = PublicKey::from_bytes(Toy::SET, &bytes(peer))?.validate_on(backend)?;
            SecretKey::from_bytes(Toy::SET, &bytes(secret))?.derive_on(&peer, backend)
        };
        let shared = derive(&vector["alice"]["secret"], &vector["bob"]["public"]).unwrap();
        assert_eq!(shared.as_bytes()[..], bytes(&vector["shared"]));
        for index in 0..3 {
            let case = &vector["zero_denominator"][index];
            assert_eq!(
                derive(&case["secret"], &case["peer"]).err(),
                Some(Error::ZeroDivisor)
            );
        }
    }
}

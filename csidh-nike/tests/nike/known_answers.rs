//! Every vector file, on threads with no more stack than the C library promises to need.

use std::fs;
use std::io::{self, Write};
use std::thread::{self, Scope};

use csidh_nike::{
    Backend, Engine, Error, KeyDefect, ParameterSet, SecretKey, UnvalidatedPublicKey,
};

use crate::support::{VECTOR_FOLDER, Vectors, one_thread};

const STACK_SIZE: usize = 256 << 10;
const LARGEST_QUICK_PRIME: u32 = 2048;

#[test]
fn every_vector_file_has_a_set_and_every_set_a_file() {
    let files = fs::read_dir(VECTOR_FOLDER).unwrap();
    assert_eq!(files.count(), ParameterSet::all().count());
    for set in ParameterSet::all() {
        assert_eq!(Vectors::of(set).set, set);
    }
}

#[test]
fn small_sets_on_the_portable_back_end() {
    small_sets_on(Backend::Portable);
}

#[test]
fn small_sets_on_the_mulx_back_end() {
    small_sets_on(Backend::Mulx);
}

#[test]
fn small_sets_on_the_avx2_back_end() {
    small_sets_on(Backend::Avx2);
}

#[test]
fn small_sets_on_the_ifma_back_end() {
    small_sets_on(Backend::Ifma);
}

#[test]
fn invalid_secret_keys_of_every_set_are_refused_with_their_cause() {
    for vectors in ParameterSet::all().map(Vectors::of) {
        for (name, key) in &vectors.invalid_secret {
            let (expected, found) = (vectors.set.secret_key_len(), key.0.len());
            let cause = if name.starts_with("one byte") {
                Error::SecretKeyLength { expected, found }
            } else {
                Error::SecretKeyOutOfBounds
            };
            let error = SecretKey::from_bytes(vectors.set, &key.0).err();
            assert_eq!(error, Some(cause), "{}: {name}", vectors.set);
        }
    }
}

#[test]
#[ignore = "takes minutes"]
fn slow_large_sets_on_the_fastest_back_end() {
    let large = ParameterSet::all().filter(|set| set.prime_bits() > LARGEST_QUICK_PRIME);
    large.for_each(|set| check_set(set, &one_thread()));
}

fn small_sets_on(backend: Backend) {
    let engine = one_thread().with_backend(backend);
    for set in ParameterSet::all().filter(|set| set.prime_bits() <= LARGEST_QUICK_PRIME) {
        if set.backends().any(|available| available == backend) {
            check_set(set, &engine);
            continue;
        }
        // Past the test harness's capture, which would hide it.
        let note = format!("NOT RUN: {set} on {backend}, which this CPU or build lacks\n");
        io::stderr().write_all(note.as_bytes()).unwrap();
        let refusal = engine.public_key(&SecretKey::generate(set).unwrap());
        assert_eq!(refusal, Err(Error::BackendUnavailable(backend)));
    }
}

/// Runs all of a set's checks at once, a thread each. They use both secret keys, at the price of two actions.
fn check_set(set: ParameterSet, engine: &Engine) {
    let vectors = &Vectors::of(set);
    let (alice, bob) = (&vectors.alice, &vectors.bob);
    thread::scope(|scope| {
        spawn_on_small_stack(scope, || {
            let key = engine.public_key(&vectors.secret_key(alice)).unwrap();
            assert_eq!(key.as_bytes(), alice.public, "{set}");
        });
        spawn_on_small_stack(scope, || {
            let (own, peer) = (vectors.secret_key(bob), vectors.received_key(alice));
            let (_, [secret]) = engine.validate_and_share([&own], &peer).unwrap();
            assert_eq!(secret.as_bytes(), vectors.shared, "{set}");
        });
        for (name, key) in &vectors.invalid_public {
            spawn_on_small_stack(scope, move || {
                let key = UnvalidatedPublicKey::from_bytes(set, &key.0);
                match key.and_then(|key| engine.validate(&key)) {
                    Err(Error::InvalidPublicKey(defect)) if names_the_cause(name, defect) => {}
                    other => panic!("{set}, {name}: {other:?}"),
                }
            });
        }
    });
}

fn spawn_on_small_stack<'s>(scope: &'s Scope<'s, '_>, check: impl FnOnce() + Send + 's) {
    let builder = thread::Builder::new().stack_size(STACK_SIZE);
    builder.spawn_scoped(scope, check).unwrap();
}

fn names_the_cause(name: &str, defect: KeyDefect) -> bool {
    let starts: &[&str] = match defect {
        KeyDefect::Length { .. } => &["one byte"],
        KeyDefect::NotReduced => &["a valid key plus p"],
        KeyDefect::StartingCurve => &["starting curve"],
        KeyDefect::SingularCurve => &["singular"],
        KeyDefect::FullTwoTorsion => &["A = -5/2", "supersingular but on"],
        KeyDefect::NotSupersingular => &["ordinary"],
        KeyDefect::DegenerateSeed => &["seed 0", "seed 1"],
        KeyDefect::SeedLacksDegree => &["seed that lacks", "seed whose"],
        _ => &[],
    };
    starts.iter().any(|start| name.starts_with(start))
}

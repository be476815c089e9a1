//! What a secret computation leaves on the stack.

use std::fs::File;
use std::hint::black_box;
use std::os::unix::fs::FileExt;

use mike_nike::{ParameterSet, SecretKey};

use crate::backends;

const SEARCHED: usize = 1 << 20;
/// The frames of the public methods themselves, which hold only pointers and public values.
const OUTER_FRAMES: usize = 2 << 10;
/// The wiping itself leaves a few return addresses, and more if it is not optimised.
const ALLOWED_BYTES: usize = if cfg!(optimised) { 32 } else { 128 };

#[test]
fn nothing_is_left_on_the_stack() {
    for set in ParameterSet::all() {
        let key = SecretKey::generate(set).unwrap();
        for backend in backends() {
            let peer = key.public_key_on(backend).unwrap().validate().unwrap();
            let left = bytes_left_by(&|| drop(key.public_key_on(backend).unwrap()));
            assert!(
                left <= ALLOWED_BYTES,
                "a public key of {set} on {backend} left {left} bytes"
            );
            let left = bytes_left_by(&|| drop(key.derive_on(&peer, backend).unwrap()));
            assert!(
                left <= ALLOWED_BYTES,
                "a derivation of {set} on {backend} left {left} bytes"
            );
        }
    }
}

#[test]
fn the_search_finds_what_validation_leaves() {
    let public = SecretKey::generate(ParameterSet::default())
        .unwrap()
        .public_key();
    assert!(bytes_left_by(&|| drop(public.validate())) > 100 * ALLOWED_BYTES);
}

/// Runs `work` on a zeroed stack, and counts the bytes that are no longer zero.
fn bytes_left_by(work: &dyn Fn()) -> usize {
    let memory = File::open("/proc/self/mem").unwrap();
    let mut stack = vec![0; SEARCHED - OUTER_FRAMES];
    zeroize::zeroize_stack::<{ SEARCHED + (64 << 10) }>();
    let top = run_lower(work);
    memory
        .read_exact_at(&mut stack, (top - SEARCHED) as u64)
        .unwrap();
    stack.iter().filter(|&&byte| byte != 0).count()
}

/// Runs `work` below the part of the stack that reading it will use. Returns the address at which it started.
#[inline(never)]
fn run_lower(work: &dyn Fn()) -> usize {
    let padding = [0_u8; 16 << 10];
    let top = black_box(&padding).as_ptr().addr();
    work();
    black_box(&padding);
    top
}

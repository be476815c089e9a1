//! The test of constant time, which `.ci/checks/mike-taint` runs under valgrind.
//!
//! `mike_taint BACK-END SET [branch | index]` uses a secret key that valgrind takes for undefined. The last argument
//! plants a leak after each computation, which valgrind must then find.

use std::hint::black_box;

use mike_nike::{Error, ParameterSet, PublicKey, Result, SecretKey, set_public};

fn main() -> Result<()> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let backend = match arguments[0].as_str() {
        #[cfg(feature = "unstable-lab")]
        "ifma-model" => mike_nike::Backend::IfmaModel,
        name => name.parse()?,
    };
    let set: ParameterSet = arguments[1].parse()?;
    let leak = arguments.get(2).map(String::as_str);

    let mut bytes = SecretKey::generate(set)?.as_bytes().to_vec();
    assert!(
        set_public(&mut bytes, false),
        "this must run under valgrind"
    );
    let secret = SecretKey::from_bytes(set, &bytes)?;

    // Only the verdict on a malformed secret key is public.
    bytes[0] ^= 1;
    assert_eq!(
        SecretKey::from_bytes(set, &bytes).err(),
        Some(Error::MalformedSecretKey)
    );

    // The methods that end in `_on` fail rather than run on another back end.
    let mut public = secret.public_key_on(backend)?.as_bytes().to_vec();
    plant(leak, public[0]);
    set_public(&mut public, true);

    let peer = PublicKey::from_bytes(set, &public)?.validate_on(backend)?;
    plant(leak, secret.derive_on(&peer, backend)?.as_bytes()[0]);

    // An invalid public key is refused before it meets a secret.
    public[0] ^= 1;
    let refusal = PublicKey::from_bytes(set, &public)?.validate_on(backend);
    assert!(matches!(refusal, Err(Error::InvalidPublicKey(_))));

    println!("{set} on {backend}");
    Ok(())
}

#[inline(always)]
fn plant(leak: Option<&str>, secret: u8) {
    match leak {
        Some("branch") if black_box(secret) & 1 == 1 => std::thread::yield_now(),
        Some("index") => _ = black_box(black_box(&[0_u8; 256])[usize::from(black_box(secret))]),
        _ => {}
    }
}

//! Prints the figures of ML-DSA-44 on this machine, as a plan's `[signatures.model]`.

use std::error::Error;
use std::time::Duration;

use cpu_time::ThreadTime;
use rustls_pq::{SignatureAlgorithm, SigningKey};

const ALGORITHM: SignatureAlgorithm = SignatureAlgorithm::MlDsa44;

fn main() -> Result<(), Box<dyn Error>> {
    let key = SigningKey::generate(ALGORITHM)?;
    let signer = key.to_rustls().choose_scheme(&[ALGORITHM.scheme()]);
    let signer = signer.ok_or("the key does not sign")?;
    let verifiers = rustls_pq::provider(&[]).signature_verification_algorithms;
    let found = (verifiers.mapping.iter()).find(|(scheme, _)| *scheme == ALGORITHM.scheme());
    let verifier = found.ok_or("there is no verifier")?.1[0];
    let key_info = key.public_key();
    let public_key = &key_info[key_info.len() - ALGORITHM.public_key_len()..];

    let message = [0; 146];
    let signature = signer.sign(&message)?;
    let sign = median(|| signer.sign(&message).is_ok());
    let verify = median(|| (verifier.verify_signature(public_key, &message, &signature)).is_ok());
    println!("[signatures.model]");
    println!("public_key = {}", public_key.len());
    println!("signature = {}", signature.len());
    println!("sign = \"{}us\"", sign.as_micros());
    println!("verify = \"{}us\"", verify.as_micros());
    Ok(())
}

fn median(succeeds: impl Fn() -> bool) -> Duration {
    let mut times = [(); 501].map(|()| {
        let start = ThreadTime::now();
        assert!(succeeds());
        start.elapsed()
    });
    times.sort_unstable();
    times[times.len() / 2]
}

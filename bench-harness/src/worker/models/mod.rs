//! Algorithms that send a model's bytes and spend its CPU time. They protect nothing.

pub(super) mod kem;
pub(super) mod nike;
pub(super) mod signature;

use aws_lc_rs::digest::{Context, Digest, SHA256};
use cpu_time::ThreadTime;
use der::asn1::{BitString, ObjectIdentifier};
use x509_cert::spki::{AlgorithmIdentifierOwned, SubjectPublicKeyInfoOwned};

use super::Outcome;

/// Runs `work`, and keeps the thread busy until it has used `seconds` of CPU time in all.
fn spend<T>(seconds: f64, work: impl FnOnce() -> T) -> T {
    let start = ThreadTime::now();
    let result = work();
    while start.elapsed().as_secs_f64() < seconds {}
    result
}

fn hash(parts: &[&[u8]]) -> Digest {
    let mut context = Context::new(&SHA256);
    parts.iter().for_each(|part| context.update(part));
    context.finish()
}

/// Bytes that follow from `parts`, and that no compressor can shorten.
fn expand(parts: &[&[u8]], len: usize) -> Vec<u8> {
    let seed = hash(parts).as_ref().first_chunk().copied();
    let mut bytes = vec![0; len];
    fastrand::Rng::with_seed(u64::from_le_bytes(seed.unwrap_or_default())).fill(&mut bytes);
    bytes
}

/// Bytes that no compressor can shorten.
pub(super) fn noise(len: usize) -> Vec<u8> {
    let mut bytes = vec![0; len];
    fastrand::fill(&mut bytes);
    bytes
}

/// An AlgorithmIdentifier's content: an OID under the experimental 1.3.9999, as long as those of ML-DSA and ML-KEM.
fn identifier(number: u8) -> [u8; 11] {
    [6, 9, 0x2b, 0xce, 0x0f, 99, 1, 1, 1, 1, number]
}

fn key_info(number: u8, key: &[u8]) -> Outcome<SubjectPublicKeyInfoOwned> {
    Ok(SubjectPublicKeyInfoOwned {
        algorithm: AlgorithmIdentifierOwned {
            oid: ObjectIdentifier::from_bytes(&identifier(number)[2..])
                .map_err(der::Error::from)?,
            parameters: None,
        },
        subject_public_key: BitString::from_bytes(key)?,
    })
}

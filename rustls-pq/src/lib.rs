#![doc = include_str!("../README.md")]

mod algorithms;
mod error;
mod kem;
mod key_exchange;
mod key_format;
mod names;
mod provider;
mod signature;
mod x509;

pub use algorithms::KeyKind;
pub use error::Error;
pub use kem::{Kem, KemPublicKey, KemSecretKey};
pub use key_exchange::KeyExchange;
pub use provider::provider;
pub use signature::{SignatureAlgorithm, SigningKey};
pub use x509::{
    Authority, CertificateInfo, Leaf, PublicKeyInfo, RevocationListInfo, Role, Validity,
};

/// The size of the largest key or certificate that this crate parses, in bytes of DER.
pub const MAX_DER_LEN: usize = 64 * 1024;

/// The size of the largest revocation list that this crate parses, in bytes of DER. That is over a million entries,
/// and in PEM still fits into a file that verifiers read.
pub const MAX_REVOCATION_LIST_LEN: usize = 40 << 20;

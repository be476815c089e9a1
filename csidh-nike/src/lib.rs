#![doc = include_str!("../README.md")]

mod cache;
mod engine;
mod ephemeral;
mod error;
#[allow(unsafe_code)]
mod ffi;
mod format;
mod keys;
#[cfg(feature = "unstable-lab")]
#[doc(hidden)]
pub mod lab;
mod names;
mod pool;
mod set;

pub use cache::ValidationCache;
pub use engine::Engine;
pub use ephemeral::EphemeralKey;
pub use error::{Error, KeyDefect, Result};
pub use keys::{PublicKey, SecretKey, SharedSecret, UnvalidatedPublicKey};
pub use nike_runtime::{Backend, CancelToken, KeyPolicy, PoolStats, Refill};
pub use optls_files::key::MAX_KEY_FILE_LEN;
pub use optls_files::{FileKind, FormatError};
pub use pool::{KeyPool, KeyPoolBuilder};
pub use set::{ParameterSet, Scheme};

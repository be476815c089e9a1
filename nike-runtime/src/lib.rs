#![doc = include_str!("../README.md")]

mod backend;
mod derivation;
pub mod executor;
mod options;
mod pool;
#[allow(unsafe_code)]
mod process;
mod timestamp;

pub use backend::Backend;
pub use derivation::derive_key;
pub use options::{CancelToken, Options};
pub use pool::{KeyPolicy, Pool, PoolSettings, PoolStats, Recipe, Refill};
pub use process::ProcessLocal;
pub use timestamp::Timestamp;

#![doc = include_str!("../README.md")]

mod backend;
mod curve;
mod derivation;
mod engine;
mod error;
mod field;
mod key_generation;
mod keys;
mod lanes;
mod set;
mod strategy;
mod taint;
#[cfg(test)]
mod tests;
mod validation;

pub use backend::Backend;
pub use error::{Error, KeyDefect, Result};
pub use keys::{PublicKey, SecretKey, SharedSecret, ValidatedPublicKey};
pub use set::ParameterSet;
#[doc(hidden)]
pub use taint::set_public;

//! Algorithms that are known only by their figures.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::case::Case;
use super::protocol::{Protocol, algorithm, checked_name};
use crate::Mistake;

/// A plan's `[signatures.NAME]`, `[kems.NAME]` and `[nikes.NAME]`, by their names as cases spell them.
///
/// Sizes are in bytes, and times are CPU times.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Models {
    pub signatures: BTreeMap<String, SignatureModel>,
    pub kems: BTreeMap<String, KemModel>,
    pub nikes: BTreeMap<String, NikeModel>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct SignatureModel {
    pub public_key: usize,
    pub signature: usize,
    pub sign_s: f64,
    pub verify_s: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct KemModel {
    pub public_key: usize,
    pub ciphertext: usize,
    pub keygen_s: f64,
    pub encapsulate_s: f64,
    pub decapsulate_s: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct NikeModel {
    pub public_key: usize,
    pub keygen_s: f64,
    /// With the validation of the peer's key.
    pub derive_s: f64,
}

impl Models {
    /// How a case spells this name of a signature algorithm or a KEM.
    pub fn algorithm_name(name: &str) -> Result<String, Mistake> {
        algorithm(name)
    }

    /// How a case spells this name of a NIKE.
    pub fn set_name(name: &str) -> Result<String, Mistake> {
        checked_name("the set", &name.to_lowercase())
    }

    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// Whether a case's figures rest on a model: of one of these algorithms, or of a slow client.
    pub(crate) fn bear_on(&self, case: &Case) -> bool {
        case.slowdown() > 1.0 || self.are_used_by(case)
    }

    /// Whether the case names one of these algorithms.
    pub fn are_used_by(&self, case: &Case) -> bool {
        let is_used = match &case.protocol {
            Protocol::Optls { set, .. } => self.nikes.contains_key(set),
            Protocol::Tls {
                exchange,
                signature,
                ..
            } => self.kems.contains_key(exchange) || self.signatures.contains_key(signature),
            Protocol::Kemtls { exchange, kem, .. } => {
                self.kems.contains_key(exchange) || self.kems.contains_key(kem)
            }
            Protocol::Outside(_) => false,
        };
        is_used || (case.authorities()).any(|name| self.signatures.contains_key(name))
    }

    /// Takes in `others`. The error is a name to which the two give different figures.
    pub(crate) fn join(&mut self, others: &Self) -> Result<(), String> {
        join(&mut self.signatures, &others.signatures)?;
        join(&mut self.kems, &others.kems)?;
        join(&mut self.nikes, &others.nikes)
    }
}

fn join<T: Copy + PartialEq>(
    own: &mut BTreeMap<String, T>,
    others: &BTreeMap<String, T>,
) -> Result<(), String> {
    for (name, model) in others {
        if own.entry(name.clone()).or_insert(*model) != model {
            return Err(name.clone());
        }
    }
    Ok(())
}

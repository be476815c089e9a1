//! The file that `optls speed --json` writes and reports read. A run's folder keeps it as `primitives.json`.
//!
//! Fields may be added, with a default for older files. Others change only with the format's version.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use crate::FORMAT_VERSION;

#[derive(Debug, Serialize, Deserialize)]
pub struct Speeds {
    format_version: u64,
    #[serde(default)]
    pub product_version: Cow<'static, str>,
    pub sets: Vec<SetRecord>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct SetRecord {
    pub set: Cow<'static, str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub prime_bits: Option<u32>,
    /// The back end of `operations`.
    pub backend: Cow<'static, str>,
    pub field: Vec<FieldRecord>,
    /// On one core.
    pub operations: Vec<OperationRecord>,
    /// Some of those operations, on one key, when they may borrow a second core. Empty on a machine with one.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub on_two_cores: Vec<TimeRecord>,
    /// Key generation by each algorithm for this set's prime, where there are others than the set's own.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub algorithms: Vec<OperationRecord>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct FieldRecord {
    pub backend: Cow<'static, str>,
    pub multiply_ns: f64,
    pub square_ns: f64,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct OperationRecord {
    pub operation: Cow<'static, str>,
    /// The secret keys in one call. Times and counts are those of the whole call.
    pub keys: usize,
    pub median_s: f64,
    pub runs_s: Vec<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub counts: Option<Counts>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct TimeRecord {
    pub operation: Cow<'static, str>,
    pub median_s: f64,
    pub runs_s: Vec<f64>,
}

/// Medians over the runs.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Counts {
    pub multiplications: f64,
    pub squarings: f64,
    pub dots: f64,
    pub dot_terms: f64,
    pub additions: f64,
    pub gcds: f64,
    pub lanes_used: f64,
}

impl Default for Speeds {
    fn default() -> Self {
        Self {
            format_version: FORMAT_VERSION,
            product_version: env!("CARGO_PKG_VERSION").into(),
            sets: Vec::new(),
        }
    }
}

impl SetRecord {
    /// A multiplication on the back end of the operations.
    pub fn multiply_ns(&self) -> Option<f64> {
        let is_used = |field: &&FieldRecord| field.backend == self.backend;
        Some(self.field.iter().find(is_used)?.multiply_ns)
    }

    /// The operation on one key.
    pub fn operation(&self, name: &str) -> Option<&OperationRecord> {
        self.operations
            .iter()
            .find(|record| record.operation == name && record.keys == 1)
    }
}

//! Reads `vectors.json`, in which keys and secrets are in hex.

use serde_json::Value;

pub fn vectors(set: &str) -> Value {
    let mut all: Value = serde_json::from_str(include_str!("vectors.json")).unwrap();
    all[set].take()
}

pub fn bytes(hex: &Value) -> Vec<u8> {
    hex::decode(hex.as_str().unwrap()).unwrap()
}

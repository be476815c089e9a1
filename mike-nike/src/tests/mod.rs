//! Tests that need a toy prime, the limbs, or the model of `ifma`. In this build, [`Fp`](crate::field::Fp) also
//! counts the terms of every sum. No count depends on the data or the set, so one run checks them all.

mod limbs;
mod model;
mod toy;
#[path = "../../tests/mike/vectors.rs"]
mod vectors;

//! The Montgomery curves y² = x³ + Ax² + x over F_p².

mod line;
mod normal_form;
mod point;

pub(crate) use line::{Line, Pair};
pub(crate) use normal_form::Coefficients;
pub(crate) use point::Point;

/// Bit `index` of a little-endian integer.
pub(crate) fn bit(scalar: &[u8], index: usize) -> u8 {
    scalar[index / 8] >> (index % 8) & 1
}

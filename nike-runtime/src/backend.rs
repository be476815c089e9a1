//! The implementations of a NIKE's arithmetic.

use strum::{Display, EnumString, IntoStaticStr, VariantArray};

/// An implementation of the field arithmetic. All give the same results.
///
/// The fastest is chosen at run time, unless [`Options::backend`](crate::Options::backend) forces one.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumString, IntoStaticStr, VariantArray,
)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
#[non_exhaustive]
pub enum Backend {
    /// For any CPU.
    Portable,
    /// For x86-64 with BMI2 and ADX.
    Mulx,
    /// For x86-64 with AVX2.
    Avx2,
    /// For x86-64 with AVX-512 IFMA.
    Ifma,
}

impl Backend {
    /// Every back end, whether or not this CPU can run it.
    pub fn all() -> impl Iterator<Item = Self> {
        Self::VARIANTS.iter().copied()
    }

    /// The name in lower case, such as `avx2`.
    pub fn name(self) -> &'static str {
        self.into()
    }
}

//! The choice of arithmetic.

use std::fmt;
use std::str::FromStr;

use crate::error::{Error, Result};
#[cfg(target_arch = "x86_64")]
use crate::lanes::x86::{Avx2, Ifma, Multiplier};

/// An implementation of the field arithmetic. All give the same results.
///
/// Operations run on the [fastest](Self::fastest), unless a method whose name ends in `_on` forces another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Backend {
    /// Scalar Rust, for any CPU.
    Portable,
    /// Four products at a time, for x86-64 with AVX2.
    Avx2,
    /// Four products at a time on wider limbs, for x86-64 with AVX-512 IFMA and VL.
    Ifma,
    /// `Ifma` on a slow model of its two instructions, for tests. It is never listed or chosen.
    #[cfg(feature = "unstable-lab")]
    #[doc(hidden)]
    IfmaModel,
}

impl Backend {
    /// Every back end, whether or not this CPU can run it. Faster ones come later.
    pub fn all() -> impl Iterator<Item = Self> {
        [Self::Portable, Self::Avx2, Self::Ifma].into_iter()
    }

    /// The back ends that this CPU can run. A build without optimisation has only the portable one.
    pub fn available() -> impl Iterator<Item = Self> {
        Self::all().filter(|backend| backend.is_available())
    }

    /// The back end that runs unless another is forced.
    pub fn fastest() -> Self {
        Self::available().last().unwrap_or(Self::Portable)
    }

    /// The name in lower case, such as `avx2`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Portable => "portable",
            Self::Avx2 => "avx2",
            Self::Ifma => "ifma",
            #[cfg(feature = "unstable-lab")]
            Self::IfmaModel => "ifma-model",
        }
    }

    fn is_available(self) -> bool {
        match self {
            Self::Portable => true,
            #[cfg(target_arch = "x86_64")]
            Self::Avx2 => Avx2::is_available(),
            #[cfg(target_arch = "x86_64")]
            Self::Ifma => Ifma::is_available(),
            #[cfg(feature = "unstable-lab")]
            Self::IfmaModel => Self::Avx2.is_available(),
            #[cfg(not(target_arch = "x86_64"))]
            _ => false,
        }
    }
}

impl FromStr for Backend {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let backend = Self::all().find(|backend| backend.name() == name);
        backend.ok_or_else(|| Error::UnknownBackend(name.into()))
    }
}

impl fmt::Display for Backend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

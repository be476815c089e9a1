//! The choice of arithmetic.

use std::fmt;
use std::str::FromStr;

use crate::error::{Error, Result};

/// An implementation of the field arithmetic. All give the same results.
///
/// Operations run on the [fastest](Self::fastest), unless a method whose name ends in `_on` forces another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Backend {
    /// Safe, scalar Rust, for any CPU.
    Portable,
}

impl Backend {
    /// Every back end, whether or not this CPU can run it. Faster ones come later.
    pub fn all() -> impl Iterator<Item = Self> {
        [Self::Portable].into_iter()
    }

    /// The back ends that this CPU can run.
    pub fn available() -> impl Iterator<Item = Self> {
        Self::all()
    }

    /// The back end that runs unless another is forced.
    pub fn fastest() -> Self {
        Self::available().last().unwrap_or(Self::Portable)
    }

    /// The name in lower case, such as `avx2`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Portable => "portable",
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

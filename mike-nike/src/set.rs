//! The parameter sets.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::str::FromStr;

use crate::backend::Backend;
use crate::engine::{Engine, EngineOn};
use crate::error::{Error, Result};
use crate::field::Parameters;
#[cfg(target_arch = "x86_64")]
use crate::lanes::x86;
use crate::lanes::{Lanes, Portable};

/// A named choice of a prime p = c·2^f − 1 and of the length e of a secret walk. Keys work only within one set.
///
/// The digit in the name is the NIST level aimed at. The `fast` sets walk less far, and so also assume that their keys
/// look like random supersingular curves. Prefer `mike-rigorous-1`, which is the default.
///
/// ```
/// let set: mike_nike::ParameterSet = "mike-fast-1".parse()?;
/// assert_eq!(set.public_key_len(), 80);
/// # Ok::<(), mike_nike::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct ParameterSet(&'static Row);

struct Row {
    name: &'static str,
    id: u16,
    prime_bits: usize,
    steps: usize,
    engine: fn(Backend) -> Option<&'static dyn Engine>,
}

/// Defines a set, with the number of limbs that each back end uses.
macro_rules! set {
    ($type:ident = $name:literal, id $id:literal, p = $c:literal * 2^$f:literal - 1, e = $e:literal;
     portable $portable:literal, avx2 $avx2:literal of $avx2_bits:literal bits $(, ifma $ifma:literal)?) => {
        #[derive(Clone, Copy)]
        pub(crate) struct $type;

        impl Parameters for $type {
            const C: u64 = $c;
            const F: usize = $f;
            const E: usize = $e;
            type Limbs = [i64; $portable];
        }

        #[cfg(test)]
        #[allow(dead_code)]
        impl $type {
            pub(crate) const AVX2_LIMBS: usize = $avx2;
            pub(crate) const AVX2_BITS: usize = $avx2_bits;
            $(pub(crate) const IFMA_LIMBS: usize = $ifma;)?
        }

        impl $type {
            pub(crate) const SET: ParameterSet = ParameterSet(&Row {
                name: $name,
                id: $id,
                prime_bits: Self::BITS,
                steps: $e,
                engine: |backend| match backend {
                    Backend::Portable => engine!(Portable<$type>),
                    #[cfg(target_arch = "x86_64")]
                    Backend::Avx2 => engine!(x86::Vectors<$type, x86::Avx2, $avx2, $avx2_bits>),
                    $(#[cfg(target_arch = "x86_64")]
                    Backend::Ifma => engine!(x86::Vectors<$type, x86::Ifma, $ifma, 52>),
                    #[cfg(all(target_arch = "x86_64", feature = "unstable-lab"))]
                    Backend::IfmaModel => engine!(x86::Vectors<$type, x86::IfmaModel, $ifma, 52>),)?
                    #[allow(unreachable_patterns)]
                    _ => None,
                },
            });
        }
    };
}

macro_rules! engine {
    ($lanes:ty) => {{
        static ENGINE: EngineOn<$lanes> = EngineOn::new();
        <$lanes>::is_available().then_some(&ENGINE)
    }};
}

set!(Fast1 = "mike-fast-1", id 19, p = 633 * 2^308 - 1, e = 228;
    portable 6, avx2 11 of 30 bits, ifma 7);
set!(Fast3 = "mike-fast-3", id 20, p = 593 * 2^474 - 1, e = 340;
    portable 9, avx2 17 of 29 bits, ifma 10);
set!(Fast5 = "mike-fast-5", id 21, p = 317 * 2^628 - 1, e = 452;
    portable 12, avx2 23 of 29 bits, ifma 13);
set!(Rigorous1 = "mike-rigorous-1", id 22, p = 117 * 2^374 - 1, e = 372;
    portable 7, avx2 13 of 30 bits, ifma 8);
set!(Rigorous3 = "mike-rigorous-3", id 23, p = 77 * 2^566 - 1, e = 564;
    portable 11, avx2 20 of 29 bits, ifma 12);
set!(Rigorous5 = "mike-rigorous-5", id 24, p = 41 * 2^758 - 1, e = 756;
    portable 14, avx2 27 of 29 bits, ifma 15);
#[cfg(test)]
set!(Toy = "mike-toy", id 0, p = 5 * 2^14 - 1, e = 12; portable 3, avx2 2 of 14 bits);
#[cfg(test)]
set!(Tiny = "mike-tiny", id 1, p = 3 * 2^6 - 1, e = 4; portable 4, avx2 3 of 6 bits);

impl ParameterSet {
    /// Every set, in the order of their ids.
    pub fn all() -> impl Iterator<Item = Self> {
        [
            Fast1::SET,
            Fast3::SET,
            Fast5::SET,
            Rigorous1::SET,
            Rigorous3::SET,
            Rigorous5::SET,
        ]
        .into_iter()
    }

    /// The set with this [id](Self::id).
    pub fn from_id(id: u16) -> Option<Self> {
        Self::all().find(|set| set.id() == id)
    }

    /// The name, such as `mike-rigorous-1`.
    pub fn name(self) -> &'static str {
        self.0.name
    }

    /// The number by which files and protocols name the set. A change of parameters gets a new name and id.
    pub fn id(self) -> u16 {
        self.0.id
    }

    /// The length of the prime, in bits.
    pub fn prime_bits(self) -> u32 {
        self.0.prime_bits as u32
    }

    /// The length of a secret key, in bytes.
    pub fn secret_key_len(self) -> usize {
        self.steps().div_ceil(8)
    }

    /// The length of a public key, in bytes.
    pub fn public_key_len(self) -> usize {
        2 * self.0.prime_bits.div_ceil(8)
    }

    /// e, which is also the length of a secret key in bits.
    pub(crate) fn steps(self) -> usize {
        self.0.steps
    }

    pub(crate) fn engine(self, backend: Backend) -> Result<&'static dyn Engine> {
        (self.0.engine)(backend).ok_or(Error::BackendUnavailable(backend.name()))
    }

    pub(crate) fn fastest_engine(self) -> &'static dyn Engine {
        let engines = Backend::all().filter_map(self.0.engine);
        engines
            .last()
            .expect("the portable back end runs everywhere")
    }
}

/// `mike-rigorous-1`.
impl Default for ParameterSet {
    fn default() -> Self {
        Rigorous1::SET
    }
}

impl FromStr for ParameterSet {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let set = Self::all().find(|set| set.name() == name);
        set.ok_or_else(|| Error::UnknownSet(name.into()))
    }
}

impl fmt::Display for ParameterSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl fmt::Debug for ParameterSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl PartialEq for ParameterSet {
    fn eq(&self, other: &Self) -> bool {
        self.id() == other.id()
    }
}

impl Eq for ParameterSet {}

impl Hash for ParameterSet {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.id().hash(state);
    }
}

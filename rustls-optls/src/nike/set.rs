//! A row of the table, as the rest of the code sees it.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::str::FromStr;
use std::time::Duration;

use nike_runtime::Backend;

use super::algorithm::Nike;
use super::table::{CLASSICAL, DEFAULT_ID, ROWS, Row, Standing};

/// Smaller sets are for comparisons.
const MIN_DEFAULT_BITS: u16 = 2048;
/// The longest that a thread which serves many connections may compute for one.
const MAX_QUICK_COST: Duration = Duration::from_micros(200);

/// A parameter set of some NIKE, such as `dctidh-2048`. Keys work only with keys of the same set.
#[derive(Clone, Copy)]
pub struct Set(&'static Row);

/// No parameter set has this name.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("unknown parameter set {0:?}; the sets are {all}", all = Vec::from_iter(Set::all().map(Set::name)).join(", "))]
pub struct UnknownSet(String);

impl Set {
    /// The classical baseline: OPTLS as Krawczyk and Wee defined it, with X25519 alone. It is not post-quantum, and
    /// serves measurements and tests. Its keys count as hybrid.
    pub const X25519: Self = Self(&CLASSICAL);

    /// Every post-quantum set, in the order of their ids.
    pub fn all() -> impl Iterator<Item = Self> + Clone {
        ROWS.iter().map(Self)
    }

    /// The name, such as `dctidh-2048`.
    pub fn name(self) -> &'static str {
        self.nike().name()
    }

    /// The number from which the OID and the TLS code points follow.
    pub fn id(self) -> u16 {
        self.0.0
    }

    /// The length of a plain public key, in bytes.
    pub fn public_key_len(self) -> usize {
        self.nike().public_key_len()
    }

    /// About how long a derivation takes on one core of a server with AVX2.
    pub fn cost(self) -> Duration {
        self.nike().cost()
    }

    /// The back ends that can run it on this CPU, the fastest first.
    pub fn backends(self) -> Vec<Backend> {
        self.nike().backends()
    }

    /// Whether certificates and handshakes may use it only beside X25519, because it rests on a young assumption.
    pub fn needs_x25519(self) -> bool {
        self.is_young() || self == Self::X25519
    }

    pub(crate) fn is_young(self) -> bool {
        self.bits().is_none()
    }

    pub(crate) fn with_classical() -> impl Iterator<Item = Self> + Clone {
        let sets = Self::all().chain([Self::X25519]);
        #[cfg(feature = "unstable-lab")]
        let sets = sets.chain(super::modelled::row().map(Self));
        sets
    }

    pub(crate) fn from_id(id: u16) -> Option<Self> {
        Self::with_classical().find(|set| set.id() == id)
    }

    /// The sets that a client offers unasked: the default, and then the others from the weakest up.
    pub(crate) fn offered_by_default() -> Vec<Self> {
        let mut sets =
            Vec::from_iter(Self::all().filter(|set| set.bits() >= Some(MIN_DEFAULT_BITS)));
        sets.sort_by_key(|&set| (set != Self::default(), set.bits(), set.cost()));
        sets
    }

    /// Whether it is known to be as strong as `other`.
    pub(crate) fn is_at_least(self, other: Self) -> bool {
        let bits = self.bits().zip(other.bits());
        self == other || bits.is_some_and(|(own, other)| own >= other)
    }

    /// Whether its keys are worth making ahead of time, and its derivations a thread of their own.
    pub(crate) fn is_slow(self) -> bool {
        self.cost() > MAX_QUICK_COST
    }

    /// X25519 and this set, which are one part in the classical baseline.
    pub(crate) fn beside_x25519(self) -> Vec<Self> {
        let mut parts = vec![Self::X25519, self];
        parts.dedup();
        parts
    }

    pub(super) fn nike(self) -> &'static dyn Nike {
        self.0.2
    }

    fn bits(self) -> Option<u16> {
        match self.0.1 {
            Standing::Bits(bits) => Some(bits),
            Standing::Young => None,
        }
    }
}

/// `dctidh-2048`.
impl Default for Set {
    fn default() -> Self {
        Self::from_id(DEFAULT_ID).expect("the table has the default set")
    }
}

/// Reads the name of one of [`all`](Self::all), in upper or lower case.
impl FromStr for Set {
    type Err = UnknownSet;

    fn from_str(name: &str) -> Result<Self, UnknownSet> {
        let found = Self::all().find(|set| set.name().eq_ignore_ascii_case(name));
        found.ok_or_else(|| UnknownSet(name.into()))
    }
}

impl fmt::Display for Set {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl fmt::Debug for Set {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl PartialEq for Set {
    fn eq(&self, other: &Self) -> bool {
        self.id() == other.id()
    }
}

impl Eq for Set {}

impl Hash for Set {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.id().hash(state);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_row_has_an_id_and_a_name_of_its_own() {
        for set in Set::all() {
            assert!(set.id() < 32);
            assert_eq!(Set::from_id(set.id()).unwrap().name(), set.name());
            assert_eq!(set.name().parse(), Ok(set));
            assert!(set.public_key_len() > 0 && !set.backends().is_empty());
        }
    }

    #[test]
    fn no_set_of_the_default_offer_comes_after_a_stronger_one() {
        let sets = Set::offered_by_default();
        assert_eq!((sets[0], sets.len()), (Set::default(), 16));
        assert!(sets.is_sorted_by(|earlier, later| later.is_at_least(*earlier)));
    }
}

//! Parameter sets, read from the C library's table.

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::LazyLock;

use optls_files::key::Algorithm;

use crate::Backend;
use crate::ffi::RawSet;

static TABLE: LazyLock<Vec<Entry>> =
    LazyLock::new(|| (0..).map_while(RawSet::at).map(Entry::new).collect());

/// A named choice of a scheme, a prime and a space of secret keys. Keys work only with keys of the same set.
///
/// The number in the name is about the length of the prime in bits. Larger primes resist quantum attacks better, and
/// are slower.
///
/// ```
/// use csidh_nike::ParameterSet;
///
/// let set: ParameterSet = "ctidh-2048".parse()?;
/// assert_eq!((set.prime_bits(), set.public_key_len()), (2047, 256));
/// # Ok::<(), csidh_nike::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct ParameterSet(&'static Entry);

/// The algorithm by which a secret key is applied to a curve. Each takes a time that does not depend on the key.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Scheme {
    /// CTIDH works in several rounds, each from two random points. Its time varies with that randomness.
    Ctidh,
    /// dCSIDH computes one isogeny of each degree, from points that the public key names. It is deterministic, and
    /// has no dummy operations.
    Dcsidh,
    /// dCTIDH groups degrees into bands as CTIDH does, and needs a single round as dCSIDH does. It is the fastest.
    Dctidh,
}

impl ParameterSet {
    /// Every set, in the order of their ids.
    pub fn all() -> impl Iterator<Item = Self> {
        TABLE.iter().map(Self)
    }

    /// The set with this [id](Self::id).
    pub fn from_id(id: u16) -> Option<Self> {
        Self::all().find(|set| set.id() == id)
    }

    /// The set with this [OID](Self::oid).
    pub fn from_oid(oid: &[u8]) -> Option<Self> {
        Self::all().find(|set| set.oid() == oid)
    }

    /// The name, such as `dctidh-2048`.
    pub fn name(self) -> &'static str {
        self.raw().name()
    }

    /// The number from which the OID and the TLS code points derive.
    pub fn id(self) -> u16 {
        self.0.id
    }

    /// The object identifier of the set's keys: the content of its DER encoding, without tag and length.
    pub fn oid(self) -> &'static [u8] {
        &self.0.oid
    }

    /// How secret keys act on curves.
    pub fn scheme(self) -> Scheme {
        match self.raw().info().scheme {
            csidh_sys::CSIDH_SCHEME_CTIDH => Scheme::Ctidh,
            csidh_sys::CSIDH_SCHEME_DCSIDH => Scheme::Dcsidh,
            csidh_sys::CSIDH_SCHEME_DCTIDH => Scheme::Dctidh,
            other => unreachable!("the C library has no scheme {other}"),
        }
    }

    /// The exact length of the prime in bits, which the name rounds up.
    pub fn prime_bits(self) -> u32 {
        self.raw().info().prime_bits
    }

    /// The base-2 logarithm of the number of secret keys.
    pub fn key_space_bits(self) -> f64 {
        self.raw().info().key_space_bits
    }

    /// The length of a secret key, in bytes.
    pub fn secret_key_len(self) -> usize {
        self.raw().info().secret_key_bytes
    }

    /// The length of a public key, in bytes.
    pub fn public_key_len(self) -> usize {
        self.raw().info().public_key_bytes
    }

    /// The length of a shared secret, in bytes.
    pub fn shared_secret_len(self) -> usize {
        self.raw().info().shared_secret_bytes
    }

    /// The back ends that can run it on this CPU.
    pub fn backends(self) -> impl Iterator<Item = Backend> {
        Backend::all().filter(move |&backend| self.raw().resolve(Some(backend)).is_some())
    }

    /// The back end that runs it on this CPU unless another is forced.
    pub fn fastest_backend(self) -> Backend {
        self.raw().resolve(None).unwrap_or(Backend::Portable)
    }

    pub(crate) fn raw(self) -> RawSet {
        self.0.raw
    }
}

/// `dctidh-2048`.
impl Default for ParameterSet {
    fn default() -> Self {
        let set = Self::all().find(|set| set.name() == "dctidh-2048");
        set.expect("the C library has the default set")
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

impl PartialOrd for ParameterSet {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// By id, which says nothing of strength.
impl Ord for ParameterSet {
    fn cmp(&self, other: &Self) -> Ordering {
        self.id().cmp(&other.id())
    }
}

impl Hash for ParameterSet {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.id().hash(state);
    }
}

struct Entry {
    raw: RawSet,
    id: u16,
    oid: Vec<u8>,
}

impl Entry {
    fn new(raw: RawSet) -> Self {
        let id = u16::try_from(raw.info().id).expect("an id fits a TLS code point");
        let oid = algorithm(id).oid().as_bytes().to_vec();
        Self { raw, id, oid }
    }
}

/// How files name the keys of a set.
pub(crate) fn algorithm(set_id: u16) -> Algorithm {
    Algorithm {
        hybrid: false,
        set_id,
    }
}

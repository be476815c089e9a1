//! Errors, by cause.

use csidh_sys as sys;
use optls_files::FormatError;

use crate::ffi::Failure;
use crate::{Backend, ParameterSet};

/// The result of this crate's operations.
pub type Result<T> = std::result::Result<T, Error>;

/// Why an operation failed. No error holds anything secret.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// No parameter set has this name.
    #[error("unknown parameter set {0:?}; the sets are {sets}", sets = list(ParameterSet::all()))]
    UnknownSet(String),
    /// This CPU or build lacks the back end that was forced.
    #[error("the {0} back end is not available for this set on this CPU")]
    BackendUnavailable(Backend),
    /// A public key is invalid, and must not be used.
    #[error("invalid public key: {0}")]
    InvalidPublicKey(KeyDefect),
    /// A secret key does not have its set's length.
    #[error("invalid secret key: its length is {found} bytes, not {expected}")]
    SecretKeyLength {
        /// The set's length, in bytes.
        expected: usize,
        /// The key's length, in bytes.
        found: usize,
    },
    /// A secret key lies outside its set's key space.
    #[error("invalid secret key: its exponents are outside the set's bounds")]
    SecretKeyOutOfBounds,
    /// Keys of different sets were used together.
    #[error("the key belongs to the parameter set {found}, not {expected}")]
    SetMismatch {
        /// The set that the operation works in.
        expected: ParameterSet,
        /// The set of the key that does not fit.
        found: ParameterSet,
    },
    /// A key file or its DER could not be read.
    #[error(transparent)]
    Format(#[from] FormatError),
    /// The [`CancelToken`](crate::CancelToken) was cancelled.
    #[error("the operation was cancelled")]
    Cancelled,
    /// The computation contradicted itself, and its result was withheld.
    #[error("a fault was detected in the computation")]
    FaultDetected,
    /// The operation's working memory could not be allocated.
    #[error("out of memory")]
    OutOfMemory,
    /// The random source failed, with this message.
    #[error("the random source failed: {0}")]
    Randomness(String),
    /// The C library returned a status that this crate has no name for.
    #[error("the CSIDH library failed with status {0}")]
    Library(u32),
}

/// What is wrong with a public key.
///
/// A public key encodes the coefficient A of the curve y² = x³ + Ax² + x. In dCSIDH and dCTIDH it also holds a *point
/// seed*, a small number that names two points.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum KeyDefect {
    /// The key does not have its set's length.
    #[error("its length is {found} bytes, not {expected}")]
    Length {
        /// The set's length, in bytes.
        expected: usize,
        /// The key's length, in bytes.
        found: usize,
    },
    /// The encoding is not below the prime.
    #[error("its encoding is not reduced modulo p")]
    NotReduced,
    /// The curve is the starting curve, A = 0. The shared secret would be the hash of one's own public key.
    #[error("it is the starting curve (A = 0)")]
    StartingCurve,
    /// A is 2 or -2, so the equation describes no elliptic curve.
    #[error("its curve is singular (A = 2 or -2)")]
    SingularCurve,
    /// A² - 4 is a square: the curve is ordinary, or supersingular but on the surface.
    #[error("its curve is ordinary or on the surface (A^2 - 4 is a square)")]
    FullTwoTorsion,
    /// The curve is ordinary, and CSIDH works only with supersingular curves.
    #[error("its curve is ordinary, not supersingular")]
    NotSupersingular,
    /// The point seed is 0 or 1, which names no points.
    #[error("its point seed is 0 or 1")]
    DegenerateSeed,
    /// A point that the point seed names lacks a degree that a secret key might use.
    #[error("its point seed names a point that lacks a degree")]
    SeedLacksDegree,
}

impl Error {
    pub(crate) fn randomness(cause: impl ToString) -> Self {
        Self::Randomness(cause.to_string())
    }
}

impl From<KeyDefect> for Error {
    fn from(defect: KeyDefect) -> Self {
        Self::InvalidPublicKey(defect)
    }
}

impl From<Failure> for Error {
    fn from(failure: Failure) -> Self {
        let status = match failure {
            Failure::BackendUnavailable(backend) => return Self::BackendUnavailable(backend),
            Failure::Randomness(cause) => return Self::randomness(cause),
            Failure::Status(status) => status,
        };
        match status {
            sys::CSIDH_OUT_OF_MEMORY => Self::OutOfMemory,
            sys::CSIDH_CANCELLED => Self::Cancelled,
            sys::CSIDH_SECRET_OUT_OF_BOUNDS => Self::SecretKeyOutOfBounds,
            sys::CSIDH_NOT_REDUCED => KeyDefect::NotReduced.into(),
            sys::CSIDH_STARTING_CURVE => KeyDefect::StartingCurve.into(),
            sys::CSIDH_SINGULAR_CURVE => KeyDefect::SingularCurve.into(),
            sys::CSIDH_FULL_TWO_TORSION => KeyDefect::FullTwoTorsion.into(),
            sys::CSIDH_NOT_SUPERSINGULAR => KeyDefect::NotSupersingular.into(),
            sys::CSIDH_DEGENERATE_SEED => KeyDefect::DegenerateSeed.into(),
            sys::CSIDH_SEED_LACKS_DEGREE => KeyDefect::SeedLacksDegree.into(),
            sys::CSIDH_FAULT_DETECTED => Self::FaultDetected,
            other => Self::Library(other),
        }
    }
}

/// Refuses a key whose set, `found`, is not the one `expected`.
pub(crate) fn require_set(expected: ParameterSet, found: ParameterSet) -> Result<()> {
    if expected == found {
        return Ok(());
    }
    Err(Error::SetMismatch { expected, found })
}

fn list(items: impl Iterator<Item: ToString>) -> String {
    let names: Vec<_> = items.map(|item| item.to_string()).collect();
    names.join(", ")
}

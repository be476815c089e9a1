//! Errors, by cause.

/// The result of this crate's operations.
pub type Result<T> = std::result::Result<T, Error>;

/// Why an operation failed. No error holds anything secret.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// No parameter set has this name.
    #[error("unknown MIKE parameter set {0:?}")]
    UnknownSet(String),
    /// No back end has this name.
    #[error("unknown MIKE back end {0:?}")]
    UnknownBackend(String),
    /// This CPU lacks the back end of this name, or the crate was built without optimisation.
    #[error("the {0} back end is not available on this CPU or in this build")]
    BackendUnavailable(&'static str),
    /// A public key is invalid, and must not be used.
    #[error("invalid public key: {0}")]
    InvalidPublicKey(#[from] KeyDefect),
    /// A secret key does not have its set's length.
    #[error("invalid secret key: its length is {found} bytes, not {expected}")]
    SecretKeyLength {
        /// The set's length, in bytes.
        expected: usize,
        /// The key's length, in bytes.
        found: usize,
    },
    /// A secret key is too large for its set, or is not 3 modulo 8.
    #[error("invalid secret key: it is too large, or is not 3 modulo 8")]
    MalformedSecretKey,
    /// Keys of different sets were used together.
    #[error("the key belongs to the parameter set {found}, not {expected}")]
    SetMismatch {
        /// The name of the secret key's set.
        expected: &'static str,
        /// The name of the public key's set.
        found: &'static str,
    },
    /// A derivation met a zero divisor, and gave no secret. With honest keys the estimated chance is 2⁻¹⁵⁰ or less.
    #[error("the derivation met a zero divisor")]
    ZeroDivisor,
    /// The random source failed, with this message.
    #[error("the random source failed: {0}")]
    Randomness(String),
}

/// What is wrong with a public key, which encodes the coefficient A of the curve y² = x³ + Ax² + x over F_p².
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
    /// A half of the encoding is not below the prime.
    #[error("its encoding is not reduced modulo p")]
    NotReduced,
    /// A lies in F_p, as it does for the starting curve and the singular curves.
    #[error("its coefficient lies in F_p")]
    CoefficientInPrimeField,
    /// None of the candidates for a basis lies on the curve.
    #[error("the search for a basis of its curve found no point")]
    NoBasis,
    /// The curve does not have (p + 1)² points.
    #[error("its curve is not supersingular with (p + 1)^2 points")]
    NotSupersingular,
    /// A is not the largest of the coefficients of its curve and the conjugate curve.
    #[error("its coefficient is not in normal form")]
    NotNormal,
    /// The curve is isomorphic to its conjugate.
    #[error("its curve's j-invariant lies in F_p")]
    InvariantInPrimeField,
}

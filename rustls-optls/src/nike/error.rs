//! Why an operation on keys failed.

use nike_runtime::Backend;
use optls_files::FormatError;

/// A cause in one NIKE's own terms. It can be downcast to that NIKE's type, or to [`WrongLength`].
pub type Cause = Box<dyn std::error::Error + Send + Sync>;

/// Why a key could not be read, made or used. No error holds anything secret.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum KeyError {
    /// A key file or its DER could not be read, or holds another kind of key.
    #[error(transparent)]
    Format(#[from] FormatError),
    /// Keys of different sets were used together.
    #[error("the key belongs to the parameter set {found}, not {expected}")]
    SetMismatch {
        /// The name of the set that the operation works in.
        expected: &'static str,
        /// The name of the set of the key that does not fit.
        found: &'static str,
    },
    /// A public key must not be used.
    #[error("invalid public key: {0}")]
    InvalidPublicKey(Cause),
    /// A secret key is none of its set.
    #[error("invalid secret key: {0}")]
    InvalidSecretKey(Cause),
    /// A certificate cannot hold a plain key of the set with this name.
    #[error("a certificate holds a key of {0} only beside X25519, as a hybrid key")]
    NeedsHybrid(&'static str),
    /// The back end that was forced cannot run here.
    #[error("the {0} back end is not available for this set on this CPU")]
    BackendUnavailable(Backend),
    /// A [`CancelToken`](nike_runtime::CancelToken) was cancelled.
    #[error("the operation was cancelled")]
    Cancelled,
    /// The computation contradicted itself, and its result was withheld.
    #[error("a fault was detected in the computation")]
    FaultDetected,
    /// The computation failed, as when the system gives no randomness or no memory.
    #[error(transparent)]
    Computation(Cause),
}

/// A key does not have its set's length.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("its length is {found} bytes, not {expected}")]
pub struct WrongLength {
    /// The set's length, in bytes.
    pub expected: usize,
    /// The key's length, in bytes.
    pub found: usize,
}
